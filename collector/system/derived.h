/* derived.h - the callbacks of a gatherer that makes each of its rows from one row of a probe. */
#ifndef SYSTEM_DERIVED_H
#define SYSTEM_DERIVED_H

#include "collector/source.h"
#include "collector/system/history.h"

struct derived;

/* Borrows the probe, and the table that the rows are for. Returns NULL with the reason. */
struct derived *derived_create(const struct probe *probe, const struct table *table,
                               derive_f derive, struct errtext *why_not);
/* The same from the gatherer's probe and first table. */
void *derived_open(const struct gatherer *gatherer, const struct settings *settings,
                   struct errtext *why_not);
int derived_gather(void *state, double now, const struct row_sink *sink, struct errtext *note);
void derived_close(void *state); /* accepts NULL */

/* Levels as they are, and each counter as its rate. */
bool derive_rates(const struct table *raw, const struct change *change, double *values);

#endif
