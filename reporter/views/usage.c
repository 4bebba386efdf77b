/* usage.c - the usage report in each of its formats. Only nomad.toml can name a file for it. */
#include "config.h"

#include "common/cause.h"
#include "common/clock.h"
#include "reporter/usage/output/publish.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/reading.h"
#include "reporter/usage/settings.h"
#include "reporter/views/views.h"

/* Ages are cut to whole days. The defaults are the command's: the year before today. */
static int take_period(struct usage_span *period, const struct job_filter *filter,
                       struct errtext *err)
{
    period->to = calendar_years_on(known_or(filter->to, clock_now()), 0);
    period->from = known(filter->from) ? calendar_years_on(fmax(filter->from, INT_MIN), 0)
                                       : calendar_years_on(period->to, -1);
    if (period->from >= period->to)
        return errtext_set(err, "a period is whole days, and ends yesterday unless it has an end");
    if (period->from < calendar_years_on(period->to, -USAGE_MAX_YEARS))
        return errtext_set(err, "a period may be %d years long at most", USAGE_MAX_YEARS);
    return 0;
}

static cJSON *make_report(const struct usage_request *request, struct errtext *err)
{
    struct reading reading;
    cJSON *document = NULL;
    if (reading_begin(&reading, request, err) == 0 && reading_finish(&reading, err) == 0)
        document =
            usage_bundle(&reading.data, reading.names, request, reading.config.min_cell, err);
    reading_clear(&reading);
    return document;
}

cJSON *view_usage(const struct view_request *request, struct errtext *err)
{
    const struct job_filter *filter = &request->options.filter;
    struct report_settings own;
    cJSON *document = NULL;
    /* A wrong period or setting, or names in the report. */
    cause_note(CAUSE_UNFIT);
    if (report_settings_load(&own, request->settings, err) == 0 &&
        take_period(&own.request.period, filter, err) == 0) {
        own.request.cluster = filter->cluster;
        document = make_report(&own.request, err);
    }
    toml_clear(&own.root);
    return document;
}
