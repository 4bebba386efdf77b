#include "config.h"

#include "common/dates.h"
#include "reporter/stats/distribution.h"
#include "reporter/stats/median.h"

enum { MAX_BINS = 24 };

void distribution_add_statistics(cJSON *object, double *values, size_t count)
{
    double sum = 0, squares = 0, min = count ? values[0] : UNKNOWN, max = min;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        min = values[i] < min ? values[i] : min;
        max = values[i] > max ? values[i] : max;
    }
    const double mean = ratio(sum, (double)count);
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    json_add_figure(object, "count", (double)count);
    json_add_figure(object, "mean", mean);
    json_add_figure(object, "median", median_of(values, count));
    json_add_figure(object, "min", min);
    json_add_figure(object, "max", max);
    json_add_figure(object, "range", max - min);
    json_add_figure(object, "deviation", sqrt(ratio(squares, (double)count)));
}

/* Where a bin begins; UNKNOWN past the last, which has no end. */
static double bin_start(enum unit unit, size_t bin)
{
    /* clang-format off */
    static const double times[] = {
        0, 10, 60, 5 * 60, 15 * 60,
        HOUR_SECONDS, 2 * HOUR_SECONDS, 4 * HOUR_SECONDS, 8 * HOUR_SECONDS, 12 * HOUR_SECONDS,
        DAY_SECONDS, 2 * DAY_SECONDS, 4 * DAY_SECONDS, 7 * DAY_SECONDS, 14 * DAY_SECONDS};
    /* clang-format on */
    if (unit == UNIT_SECONDS)
        return bin < ARRAY_SIZE(times) ? times[bin] : UNKNOWN;
    if (unit == UNIT_SHARE)
        return bin <= 10 ? (double)bin / 10 : UNKNOWN;
    if (bin >= MAX_BINS)
        return UNKNOWN;
    return bin == 0 ? 0 : ldexp(unit == UNIT_BYTES ? 64 * MIB : 1, (int)bin - 1);
}

void distribution_add_histogram(cJSON *object, enum unit unit, const double *values, size_t count)
{
    double starts[MAX_BINS + 1];
    size_t jobs[MAX_BINS] = {0}, first = MAX_BINS, last = 0;
    for (size_t bin = 0; bin <= MAX_BINS; bin++)
        starts[bin] = bin_start(unit, bin);
    for (size_t i = 0; i < count; i++) {
        size_t bin = 0;
        while (bin + 1 < MAX_BINS && values[i] >= starts[bin + 1])
            bin++;
        jobs[bin]++;
        first = bin < first ? bin : first;
        last = bin > last ? bin : last;
    }
    cJSON *bins = cJSON_AddArrayToObject(object, "histogram");
    for (size_t bin = first; bin <= last; bin++) {
        cJSON *entry = json_append_object(bins);
        json_add_figure(entry, "from", starts[bin]);
        json_add_figure(entry, "below", starts[bin + 1]);
        json_add_figure(entry, "jobs", (double)jobs[bin]);
    }
}
