/* pieces.h - which part of a span to read from a sample table's roll-ups, and which from its raw
 * rows. Failures go to db_fail(). */
#ifndef NOMAD_USAGE_PIECES_H
#define NOMAD_USAGE_PIECES_H

#include "sql/db.h"
#include "sql/rollup/rollup.h"

/* A day's row is stamped with the collector's midnight. Its noon is on the same date in a reader's
 * zone too. */
#define HALF_DAY (DAY_SECONDS / 2.0)

#define WITHIN " time >= ?2 AND time < ?3"

struct pieces {
    double from, to;
    bool has_rollups;
    double days_from, days_to; /* bounds for the times of the days that the span touches */
    double raw_from;           /* where the rolled-up hours end, within the span */
};

/* from and to may be infinite. */
struct pieces pieces_of(struct store *store, const char *table, double from, double to);

/* Start a query whose parameters are a cluster and WITHIN's bounds. */
sqlite3_stmt *pieces_query(struct store *store, const char *sql, const char *cluster, double from,
                           double to);
/* Fail the store unless a visit or an allocation succeeded. */
void pieces_require(struct store *store, bool has_memory);

#endif
