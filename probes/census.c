#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "probes/census.h"
#include "probes/source.h"

#include <unistd.h>

void census_clear(struct census *census)
{
    free(census->by_pid);
    free(census->by_age);
    census->by_pid = NULL;
    census->by_age = NULL;
    census->count = 0;
}

static int add_process(struct census *census, pid_t pid)
{
    struct resident resident = {.pid = pid};
    const bool lives = process_read_stat(pid, NULL, &resident.stat) == 0;
    if (!lives || resident.stat.of_kernel)
        return 0;
    struct resident *grown = with_room(census->by_pid, census->count, sizeof(*grown));
    if (!grown)
        return -1;
    census->by_pid = grown;
    grown[census->count++] = resident;
    return 0;
}

static int compare_pids(const void *left, const void *right)
{
    const struct resident *a = left, *b = right;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static int compare_ages(const void *left, const void *right)
{
    const struct resident *a = *(struct resident *const *)left;
    const struct resident *b = *(struct resident *const *)right;
    const int order = (a->stat.born > b->stat.born) - (a->stat.born < b->stat.born);
    return order ? order : compare_pids(a, b);
}

static int put_in_order(struct census *census)
{
    if (census->count == 0)
        return 0;
    census->by_age = calloc(census->count, sizeof(struct resident *));
    if (!census->by_age)
        return -1;
    qsort(census->by_pid, census->count, sizeof(*census->by_pid), compare_pids);
    for (size_t i = 0; i < census->count; i++)
        census->by_age[i] = &census->by_pid[i];
    qsort(census->by_age, census->count, sizeof(struct resident *), compare_ages);
    return 0;
}

int census_take(struct census *census)
{
    census_clear(census);
    DIR *listing = source_list("/proc");
    if (!listing)
        return -1;
    census->booted = clock_now() - clock_read(CLOCK_BOOTTIME);
    int result = 0;
    for (const char *name; result == 0 && (name = files_next(listing));) {
        const pid_t pid = (pid_t)strtol(name, NULL, 10);
        result = pid > 0 ? add_process(census, pid) : 0;
    }
    closedir(listing);
    if (result == 0 && put_in_order(census) == 0)
        return 0;
    census_clear(census);
    return -1;
}

struct resident *census_find(const struct census *census, pid_t pid)
{
    const struct resident key = {.pid = pid};
    return census->count ? bsearch(&key, census->by_pid, census->count, sizeof(key), compare_pids)
                         : NULL;
}

double census_start_time(const struct census *census, const struct resident *resident)
{
    return census->booted + resident->stat.born / (double)sysconf(_SC_CLK_TCK);
}
