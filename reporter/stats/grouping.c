#include "config.h"

#include "common/dates.h"
#include "common/jobname.h"
#include "common/units.h"
#include "reporter/stats/grouping.h"
#include "reporter/usage/config/report_toml.h"

#include <time.h>

const char *grouping_word(enum group_by by)
{
    static const char *const words[BY_COUNT] = {
        [BY_DAY] = "day",         [BY_MONTH] = "month",         [BY_USER] = "user",
        [BY_ACCOUNT] = "account", [BY_PARTITION] = "partition", [BY_APPLICATION] = "application",
        [BY_NAME] = "name"};
    return words[by];
}

bool grouping_is_by_date(enum group_by by)
{
    return by == BY_DAY || by == BY_MONTH;
}

static const char *date_of(double moment, enum group_by by, struct label *date)
{
    *date = units_moment(moment, by == BY_DAY ? "%F" : "%Y-%m");
    return same(date->text, "-") ? NULL : date->text;
}

static const char *application_of(struct families *families, const struct ended_job *job)
{
    if (!families)
        return job->name;
    const int family = families_match(families, job->name, job->work_dir);
    return family == USAGE_NONE ? NULL : families_labels(families).list[family].text;
}

static int32_t place_by_name(struct grouping *grouping, const struct ended_job *job)
{
    const enum group_by by = grouping->by;
    if (by == BY_NAME) {
        const struct jobname name =
            jobname_read(job->workflow_name ? job->workflow_name : job->name);
        return textset_add(&grouping->names, name.stem, strlen(name.stem), 0);
    }
    struct label date;
    const char *name = grouping_is_by_date(by) ? date_of(job->end_time, by, &date)
                       : by == BY_USER         ? job->user
                       : by == BY_ACCOUNT      ? job->account
                       : by == BY_PARTITION    ? job->partition
                       : by == BY_APPLICATION  ? application_of(grouping->families, job)
                                               : NULL;
    return textset_add(&grouping->names, name ? name : "", name ? strlen(name) : 0, 0);
}

/* Empty for a day on which the clocks change. */
static struct known_day day_around(double moment, int32_t group)
{
    struct tm now, first, last;
    if (!localtime_r(&(time_t){(time_t)moment}, &now))
        return (struct known_day){0};
    const time_t start =
        (time_t)moment - (now.tm_hour * HOUR_SECONDS + now.tm_min * 60 + now.tm_sec);
    if (start < 0 || !localtime_r(&start, &first) ||
        !localtime_r(&(time_t){start + DAY_SECONDS - 1}, &last) ||
        first.tm_gmtoff != now.tm_gmtoff || last.tm_gmtoff != now.tm_gmtoff)
        return (struct known_day){0};
    return (struct known_day){(double)start, (double)(start + DAY_SECONDS), group};
}

int32_t grouping_place(struct grouping *grouping, const struct ended_job *job)
{
    const double moment = job->end_time;
    if (grouping->by == BY_NOTHING && grouping->names.count > 0)
        return 0;
    if (!grouping_is_by_date(grouping->by) || !(moment >= 0 && moment < 1e10))
        return place_by_name(grouping, job);
    struct known_day *day =
        &grouping->days[(size_t)(moment / HOUR_SECONDS) % ARRAY_SIZE(grouping->days)];
    if (moment >= day->from && moment < day->to)
        return day->group;
    const int32_t group = place_by_name(grouping, job);
    *day = day_around(moment, group);
    return group;
}

const char *grouping_name(const struct grouping *grouping, size_t group)
{
    return grouping->names.texts[group];
}
