/* history.c - the parts of history.h that take one query or two. */
#include "config.h"

#include "sql/usage/history.h"
#include "sql/usage/pieces.h"
#include "sql/window.h"

struct days_seen {
    double first, last, end; /* end is that of the last day */
    int count;
};

static void see_times(struct days_seen *seen, const struct history_query *query, const char *table,
                      const struct pieces *pieces, bool daily)
{
    struct store *store = query->store;
    sqlite3_stmt *rows = db_prepare(
        store, "SELECT DISTINCT time FROM %s%s WHERE" OF_CLUSTER "AND" WITHIN " ORDER BY time",
        table, daily ? "_daily" : "");
    db_bind(store, rows,
            DB_VALUES(db_text(query->cluster),
                      db_figure(daily ? pieces->days_from : pieces->raw_from),
                      db_figure(daily ? pieces->days_to : pieces->to)));
    while (db_next(store, rows)) {
        const double time = sqlite3_column_double(rows, 0) + (daily ? HALF_DAY : 0);
        if (!(time < seen->end)) {
            seen->end = dates_midnight(time, 1);
            seen->count++;
        }
        if (!known(seen->first))
            seen->first = daily ? dates_midnight(time, 0) : rollup_hour_of(time);
        seen->last =
            daily ? fmin(seen->end, pieces->raw_from) : rollup_hour_of(time) + HOUR_SECONDS;
    }
    sqlite3_finalize(rows);
}

int history_coverage(const struct history_query *query, const char *table,
                     struct sample_coverage *coverage, struct errtext *err)
{
    struct store *store = query->store;
    struct days_seen seen = {UNKNOWN, UNKNOWN, UNKNOWN, 0};
    db_script(store, "SAVEPOINT reading");
    const struct pieces pieces = pieces_of(store, table, query->from, query->to);
    if (pieces.has_rollups)
        see_times(&seen, query, table, &pieces, true);
    see_times(&seen, query, table, &pieces, false);
    *coverage = (struct sample_coverage){.from = UNKNOWN, .to = UNKNOWN};
    if (seen.count > 0) {
        coverage->from = fmax(seen.first, query->from);
        coverage->to = fmin(seen.last, query->to);
        coverage->days_missed =
            (int)round((seen.end - dates_midnight(seen.first, 0)) / DAY_SECONDS) - seen.count;
    }
    coverage->has_late_rows =
        db_run(store, "SELECT 1 FROM rollup_queue WHERE name = ?1 AND" WITHIN,
               DB_VALUES(db_text(table), db_figure(pieces.from), db_figure(pieces.raw_from)));
    db_script(store, "RELEASE reading");
    return db_finish(store, err);
}

int history_totals(const struct history_query *query, totals_visit_f visit, void *context,
                   struct errtext *err)
{
    static const char sql[] =
        "SELECT 0 + substr(month, 1, 4), 0 + substr(month, 6), allocated_seconds, idle_seconds,"
        " planned_seconds, down_seconds + coalesce(planned_down_seconds, 0), reported_seconds,"
        " may_be_revised FROM slurm_usage WHERE cluster = ? AND resource = 'cpu'"
        " AND allocated_seconds NOT NULL AND strftime('%Y-%m', month || '-01') = month"
        " ORDER BY month";
    struct store *store = query->store;
    sqlite3_stmt *row = db_query(store, sql, DB_VALUES(db_text(query->cluster)));
    while (db_next(store, row)) {
        const struct month_totals totals = {sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                                            db_column_figure(row, 2),   db_column_figure(row, 3),
                                            db_column_figure(row, 4),   db_column_figure(row, 5),
                                            db_column_figure(row, 6),   sqlite3_column_int(row, 7)};
        pieces_require(store, visit(context, &totals));
    }
    return db_finish(store, err);
}

int history_meters(struct store *store, int64_t first_run, int64_t last_run, meters_visit_f visit,
                   void *context, struct errtext *err)
{
    /* job_records_by_run has all that this takes from job_records, so no record is touched. */
    static const char sql[] =
        "SELECT r.run_id, r.node, m.first_time, m.last_time, m.power, m.gpu FROM job_records AS r"
        " CROSS JOIN record_meters AS m ON m.record_id = r.record_id"
        " WHERE r.run_id BETWEEN ? AND ? ORDER BY r.run_id";
    sqlite3_stmt *row =
        db_query(store, sql, DB_VALUES(db_integer(first_run), db_integer(last_run)));
    while (db_next(store, row)) {
        const struct record_meters meters = {sqlite3_column_int64(row, 0), db_column_text(row, 1),
                                             db_column_figure(row, 2),     db_column_figure(row, 3),
                                             db_column_text(row, 4),       db_column_text(row, 5)};
        pieces_require(store, visit(context, &meters));
    }
    return db_finish(store, err);
}
