#include "config.h"

#include "common/clock.h"
#include "common/units.h"
#include "reporter/commands/filter.h"
#include "reporter/job/quantity.h"

static int take_date(struct job_filter *filter, const char *text, bool is_end, struct errtext *err)
{
    double *date = is_end ? &filter->to : &filter->from;
    *date = units_parse_date(text, is_end);
    /* "14:30" is no age, and neither is a bare 0. */
    if (!known(*date) && text[strspn(text, "0123456789:-")])
        *date = clock_now() - quantity_parse(UNIT_SECONDS, text);
    if (!known(*date))
        return errtext_set(err, "\"%.40s\" is not a date such as 2026-03-01, nor an age such as 3d",
                           text);
    return filter->from >= filter->to ? errtext_set(err, "--from must be before --to") : 0;
}

int filter_take_from(void *filter, const char *text, struct errtext *err)
{
    return take_date(filter, text, false, err);
}

int filter_take_to(void *filter, const char *text, struct errtext *err)
{
    return take_date(filter, text, true, err);
}
