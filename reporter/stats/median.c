#include "config.h"

#include "reporter/stats/median.h"

#include <stdint.h>

/* Bring those below limit, or with or_equal those not above it, to the front, and count them.
 * There is no branch on a value, since none could be predicted. */
static size_t gather_below(double *values, size_t count, double limit, bool or_equal)
{
    if (or_equal)
        limit = nextafter(limit, INFINITY);
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

/* Put the value of that rank in its place, with none greater before it. */
static void select_rank(double *values, size_t count, size_t rank)
{
    uint64_t chance = 1;
    while (count > 1) {
        chance = chance * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        const double pivot = values[(chance >> 33) % count];
        size_t passed = gather_below(values, count, pivot, false);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (!passed) {
            passed = gather_below(values, count, pivot, true);
            if (rank < passed || !passed)
                return;
        }
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

double median_of(double *values, size_t count)
{
    if (!count)
        return UNKNOWN;
    const size_t middle = count / 2;
    select_rank(values, count, middle);
    if (count % 2)
        return values[middle];
    double before = values[0];
    for (size_t i = 1; i < middle; i++)
        before = values[i] > before ? values[i] : before;
    return (before + values[middle]) / 2;
}
