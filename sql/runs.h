/* runs.h - which records belong together. Failures go to db_fail(). */
#ifndef NOMAD_RUNS_H
#define NOMAD_RUNS_H

#include "sql/db.h"

/* SQL for whether two clusters may be the same. A missing name matches any but those that report
 * to this hub from elsewhere. */
#define SAME_CLUSTER(a, b)                                                                         \
    " coalesce(" a " = " b ", coalesce(" a ", " b ", '') NOT IN other_clusters)"

/* The run for a record that spans these times, now listed in changed_runs. It is a new one if the
 * record matches none; if it matches several, they become one, but two of accounting's never do. */
int64_t runs_join(struct store *store, const struct record_job *job, double first_time,
                  double last_time);

/* Give each record with this run's raw id to the run in accounting that it overlaps most. One that
 * came early may have been taken for an earlier run's. All those runs are listed in changed_runs.
 */
void runs_share_out(struct store *store, int64_t run_id);

/* The run, and those of the other components if it is of a heterogeneous job. Columns: run_id and
 * raw_id. */
sqlite3_stmt *runs_components(struct store *store, int64_t run_id);

enum record_detail { RECORD_TOTALS, RECORD_WITH_SERIES };

/* Add the records of all runs_components() to set, in an order that is not that of arrival. */
void runs_load(struct store *store, int64_t run_id, enum record_detail detail,
               struct record_set *set);
/* record_from_text() for text that record_to_text() made. */
struct record *runs_parse_record(const char *text, enum record_detail detail, const char *label,
                                 struct errtext *err);

/* Of the runs with one of these raw ids, those submitted between two times or nobody knows when.
 * It spares a query the thousands of runs that a scrontab job has. */
#define RUNS_SUBMITTED(ids, from, to)                                                              \
    " run_id IN (SELECT run_id FROM jobs WHERE raw_id IN (" ids ") AND submit_time ISNULL"         \
    " UNION ALL SELECT run_id FROM jobs WHERE raw_id IN (" ids ") AND submit_time"                 \
    " BETWEEN coalesce(" from ", -1e99) AND coalesce(" to ", 1e99))"

#endif
