/* session_hours.c - interactive sessions, hour by hour. */
#include "config.h"

#include "sql/usage/history.h"
#include "sql/usage/pieces.h"

#define KEY "cluster, node, user_name, kind, session"
#define NAMES "SELECT node || '/' || user_name || '/' || kind || '/' || session, user_name, kind,"
#define OF_SITE " WHERE ?1 IN (+cluster, +node) AND" WITHIN

static void visit_hours(const struct history_query *query, const char *sql, double from, double to,
                        session_visit_f visit, void *context)
{
    sqlite3_stmt *row = pieces_query(query->store, sql, query->cluster, from, to);
    while (db_next(query->store, row)) {
        const struct session_hour hour = {
            db_column_text(row, 0),   db_column_text(row, 1),   db_column_text(row, 2),
            db_column_figure(row, 3), db_column_figure(row, 4), db_column_figure(row, 5),
            db_column_figure(row, 6), db_column_figure(row, 7), db_column_figure(row, 8)};
        pieces_require(query->store, visit(context, &hour));
    }
}

int history_sessions(const struct history_query *query, session_visit_f visit, void *context,
                     struct errtext *err)
{
    /* A roll-up tells how long a session was seen in the hour, but not when. Where the samples do
     * not say how long they stand for, it lasts to the hour's end. */
#define OPENED "min(max(time, coalesce(start_time_min, 0)), time + 3599)"
    static const char hourly[] =
        NAMES OPENED ", min(time + 3600, " OPENED " + coalesce(seconds, 3600)),"
                     " memory_bytes, memory_bytes_max, busy_cpus, idle"
                     " FROM interactive_sessions_hourly" OF_SITE " ORDER BY " KEY ", time";
#define MEAN(figure)                                                                               \
    " coalesce(sum(" figure " * seconds) / sum((" figure " NOT NULL) * seconds), avg(" figure "))"
    /* clang-format off */
    static const char raw[] =
        NAMES " min(time - coalesce(seconds, 0)), max(time)," MEAN("memory_bytes") ","
        " max(memory_bytes)," MEAN("busy_cpus") "," MEAN("idle")
        " FROM interactive_sessions" OF_SITE " GROUP BY " KEY ", CAST(time / 3600 AS INTEGER)"
        " ORDER BY " KEY ", CAST(time / 3600 AS INTEGER)";
    /* clang-format on */
    struct store *store = query->store;
    db_script(store, "SAVEPOINT reading");
    const struct pieces pieces = pieces_of(store, "interactive_sessions", query->from, query->to);
    if (pieces.has_rollups)
        visit_hours(query, hourly, pieces.from, pieces.raw_from, visit, context);
    visit_hours(query, raw, pieces.raw_from, pieces.to, visit, context);
    db_script(store, "RELEASE reading");
    return db_finish(store, err);
}
