#include "config.h"

#include "reporter/demo/site.h"

#include "common/dates.h"

struct demo_site *demo_site_create(uint32_t seed, double now)
{
    struct demo_site *site = calloc(1, sizeof(*site));
    if (!site)
        return NULL;
    const struct tm today = dates_local(now);
    site->seed = seed;
    site->now = floor(now);
    site->first_year = today.tm_year + 1900 - DEMO_FULL_YEARS;
    site->start = demo_date(site, 0, 1, 1);
    demo_add_machines(site);
    demo_add_people(site);
    if (demo_submit_jobs(site) == 0 && demo_schedule_jobs(site) == 0)
        return site;
    demo_site_destroy(site);
    return NULL;
}

void demo_site_destroy(struct demo_site *site)
{
    if (site)
        free(site->jobs);
    free(site);
}

double demo_date(const struct demo_site *site, int year, int month, int day)
{
    return dates_start(site->first_year + year, month, day);
}

double demo_waited_until(const struct demo_job *job)
{
    return known_or(job->start, demo_ran_until(job));
}

double demo_ran_until(const struct demo_job *job)
{
    return known_or(job->end, INFINITY);
}
