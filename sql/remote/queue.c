#include "config.h"

#include "sql/remote/queue.h"

#include "common/clock.h"
#include "common/text.h"
#include "sql/remote/series.h"
#include "sql/rollup/tables.h"

/* Short enough for one step over 10,000 nodes to hold the lock only briefly. */
enum { STEP_SECONDS = 10, ENTRIES_PER_TURN = 20000 };

bool remote_queue_next_table(struct store *store, char **name)
{
    sqlite3_stmt *row = db_query(store,
                                 "SELECT name FROM remote_tables WHERE name > coalesce(?, '')"
                                 " AND queued_until NOT NULL"
                                 " AND name IN (SELECT name FROM sqlite_master) ORDER BY name",
                                 DB_VALUES(db_text(*name)));
    text_set(name, db_next(store, row) ? db_column_text(row, 0) : NULL);
    sqlite3_reset(row);
    return *name;
}

static char *checked(struct store *store, char *sql)
{
    if (!sql)
        db_fail(store, "out of memory");
    return sql;
}

/* The key that follows time and cluster, for the caller to free. */
static char *origin_of(struct store *store, const char *table)
{
    char *name = NULL;
    sqlite3_stmt *row = db_query(store,
                                 "SELECT name FROM pragma_table_info(?) WHERE pk > 1"
                                 " AND name != 'cluster' ORDER BY pk LIMIT 1",
                                 DB_VALUES(db_text(table)));
    while (db_next(store, row))
        text_set(&name, db_column_text(row, 0));
    return name;
}

/* A row's time, name, cluster and origin, as in remote_queue. row is "new" or an alias. */
static char *entry_sql(struct store *store, const char *table, const char *row)
{
    char *origin = origin_of(store, table);
    char *sql =
        remote_is_of_jobs(table)
            ? sqlite3_mprintf("%s.time, %Q, '', CAST(%s.record_id AS TEXT)", row, table, row)
            : sqlite3_mprintf("%s.time, %Q, %s.cluster, %s.\"%w\"", row, table, row, row, origin);
    free(origin);
    return checked(store, sql);
}

char *remote_queue_member_sql(struct store *store, const char *table)
{
    char *origin = origin_of(store, table);
    char *sql = sqlite3_mprintf("t.time = ?1 %s AND t.\"%w\" = ?3",
                                remote_is_of_jobs(table) ? "" : "AND t.cluster = ?2", origin);
    free(origin);
    return checked(store, sql);
}

char *remote_queue_held_sql(struct store *store, const char *table, double from, double to)
{
    if (!db_run(
            store,
            "SELECT queued_until < ?3 OR EXISTS"
            " (SELECT 1 FROM remote_refused WHERE name = ?1 AND time >= ?2 AND time < ?3)"
            " OR EXISTS (SELECT 1 FROM remote_queue WHERE name = ?1 AND time >= ?2 AND time < ?3)"
            " FROM remote_tables WHERE name = ?1",
            DB_VALUES(db_text(table), db_figure(from), db_figure(to))))
        return NULL;
    char *entry = entry_sql(store, table, "t");
    char *sql = sqlite3_mprintf(
        "(EXISTS (SELECT 1 FROM remote_tables WHERE name = %Q AND queued_until <= t.time)"
        " OR EXISTS (SELECT 1 FROM remote_refused WHERE (time, name, cluster, origin) = (%s))"
        " OR EXISTS (SELECT 1 FROM remote_queue WHERE (time, name, cluster, origin) = (%s)))",
        table, entry, entry);
    sqlite3_free(entry);
    return checked(store, sql);
}

static void add_trigger(struct store *store, const char *table, const char *event)
{
    char *entry = entry_sql(store, table, "new");
    /* No table's name has a space. */
    db_scriptf(
        store,
        "CREATE TRIGGER IF NOT EXISTS \"ship %s %w\" AFTER %s ON \"%w\""
        " WHEN new.time < (SELECT queued_until FROM remote_tables WHERE name = %Q) BEGIN"
        " INSERT INTO remote_queue (time, name, cluster, origin) VALUES (%s)"
        " ON CONFLICT (time, name, cluster, origin) DO UPDATE SET stamp = excluded.stamp; END",
        event, table, event, table, table, entry);
    sqlite3_free(entry);
}

static void start_table(struct store *store, const char *table)
{
    if (db_run(store, "SELECT 1 FROM sqlite_master WHERE name = 'ship INSERT ' || ?",
               DB_VALUES(db_text(table))))
        return;
    struct remote_shape shape;
    remote_shape_load(store, table, &shape);
    if (!shape.is_private) {
        db_script(store, "BEGIN IMMEDIATE");
        add_trigger(store, table, "INSERT");
        /* A job's row is filled by two probes in turn. */
        if (shape.is_of_jobs)
            add_trigger(store, table, "UPDATE");
        db_run(store,
               "INSERT INTO remote_tables (name, queued_until) VALUES (?, 0)"
               " ON CONFLICT (name) DO UPDATE SET queued_until = 0",
               DB_VALUES(db_text(table)));
        db_script(store, "COMMIT");
    }
    remote_shape_clear(&shape);
}

void remote_queue_start(struct store *store)
{
    start_table(store, "job_metrics");
    start_table(store, "job_io_samples");
    for (char *name = NULL; tables_next(store, &name);)
        start_table(store, name);
}

void remote_queue_stop(struct store *store)
{
    if (!db_run(store, "SELECT 1 FROM remote_tables WHERE queued_until NOT NULL", NULL))
        return;
    db_script(store, "BEGIN IMMEDIATE");
    for (char *name = NULL; remote_queue_next_table(store, &name);)
        db_scriptf(store,
                   "DROP TRIGGER IF EXISTS \"ship INSERT %w\";"
                   "DROP TRIGGER IF EXISTS \"ship UPDATE %w\"",
                   name, name);
    db_script(store,
              "DELETE FROM remote_queue; UPDATE remote_tables SET queued_until = NULL; COMMIT");
}

static double mark_of(struct store *store, const char *table)
{
    sqlite3_stmt *row = db_query(store, "SELECT queued_until FROM remote_tables WHERE name = ?",
                                 DB_VALUES(db_text(table)));
    const double mark = db_next(store, row) ? db_column_figure(row, 0) : UNKNOWN;
    sqlite3_reset(row);
    return mark;
}

double remote_queue_horizon(struct store *store)
{
    double first = UNKNOWN;
    for (char *name = NULL; remote_queue_next_table(store, &name);)
        first = fmin(first, tables_first_time(store, name, mark_of(store, name)));
    return first;
}

bool remote_queue_is_behind(struct store *store, double time)
{
    return db_run(store, "SELECT 1 FROM remote_tables WHERE queued_until < ?",
                  DB_VALUES(db_figure(time)));
}

double remote_queue_clear_until(struct store *store, const char *table, double time)
{
    sqlite3_stmt *row = db_query(
        store, "SELECT time FROM remote_queue WHERE name = ? AND time < ? ORDER BY time LIMIT 1",
        DB_VALUES(db_text(table), db_figure(time)));
    while (db_next(store, row))
        time = db_column_figure(row, 0);
    return fmin(time, mark_of(store, table));
}

static size_t queue_rows(struct store *store, const char *table, double until)
{
    char *entry = entry_sql(store, table, "t");
    sqlite3_stmt *insert =
        db_prepare(store,
                   "INSERT OR IGNORE INTO remote_queue (time, name, cluster, origin)"
                   " SELECT %s FROM \"%w\" AS t WHERE time >= ? AND time < ?",
                   entry, table);
    const struct db_value *span = DB_VALUES(db_figure(mark_of(store, table)), db_figure(until));
    db_next(store, db_bind(store, insert, span));
    sqlite3_finalize(insert);
    sqlite3_free(entry);
    return (size_t)sqlite3_changes(store->db);
}

void remote_queue_advance(struct store *store, double until)
{
    db_script(store, "BEGIN IMMEDIATE");
    const double deadline = clock_now() + DB_TURN_SECONDS;
    double end, step = STEP_SECONDS;
    size_t entries = 0;
    do {
        const size_t before = entries;
        end = fmin(remote_queue_horizon(store) + step, until);
        for (char *name = NULL; remote_queue_next_table(store, &name);)
            entries += queue_rows(store, name, end);
        db_run(store, "UPDATE remote_tables SET queued_until = ?1 WHERE queued_until < ?1",
               DB_VALUES(db_figure(end)));
        /* A small site's history would take a step for every sample. */
        if (entries - before < ENTRIES_PER_TURN / 100)
            step = fmin(2 * step, 30 * STEP_SECONDS);
    } while (end < until && entries < ENTRIES_PER_TURN && clock_now() < deadline);
    db_commit_and_yield(store);
}
