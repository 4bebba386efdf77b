/* rollup.h - raw samples become hourly and daily rows, and then expire. Both calls work in short
 * transactions of their own, may be killed at any moment, and return 0 or -1. */
#ifndef NOMAD_ROLLUP_H
#define NOMAD_ROLLUP_H

#include "common/dates.h"
#include "sql/store.h"

static inline double rollup_hour_of(double time)
{
    return floor(time / HOUR_SECONDS) * HOUR_SECONDS;
}

/* Roll up the hours that have ended by now, and those that late rows came for. A table that fails
 * does not hold up the others. Adds the hourly rows that it wrote to *rows. */
int rollup_update(struct store *store, double now, size_t *rows, struct errtext *err);
/* Delete the raw samples and log lines of the hours that ended by `before`, except what has yet to
 * be rolled up or shipped. Adds their number to *rows. */
int rollup_expire(struct store *store, double before, size_t *rows, struct errtext *err);

#endif
