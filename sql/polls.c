#include "config.h"

#include "sql/polls.h"

#include "sql/db.h"
#include "sql/recall/recall.h"
#include "sql/rollup/rollup.h"
#include "sql/rollup/tables.h"

#define LONGEST_RAW_SPAN (2.0 * DAY_SECONDS)
/* A reading that comes without its seconds stands for the time since the last, up to this. */
#define LONGEST_GAP_SECONDS 900.0

struct reading {
    struct store *store;
    const struct poll_span *span;
    char *selected, *recalled; /* the columns, for SQL and for recall_rows() */
    poll_visit_f visit;
    void *context;
};

enum { TIME, SECONDS, FIRST_FIGURE };

static char *join(const char *const *columns, const char *separator)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (size_t i = 0; columns[i]; i++)
        sqlite3_str_appendf(list, "%s%s", i ? separator : "", columns[i]);
    return sqlite3_str_finish(list);
}

static sqlite3_stmt *prepare(const struct reading *reading, const char *suffix, const char *times)
{
    const struct poll_span *span = reading->span;
    return db_prepare(
        reading->store, "SELECT time, seconds, %s FROM %s%s WHERE cluster = %Q AND %s = %Q AND %s",
        reading->selected, span->table, suffix, span->cluster, span->node ? "node" : "partition",
        span->node ? span->node : span->partition, times);
}

static void visit_row(const struct reading *reading, sqlite3_stmt *row, struct poll_sample sample)
{
    for (int i = FIRST_FIGURE; i < sqlite3_column_count(row); i++) {
        sample.column = (size_t)(i - FIRST_FIGURE);
        sample.value = db_column_figure(row, i);
        if (known(sample.value))
            reading->visit(reading->context, &sample);
    }
}

static double time_after(struct store *store, sqlite3_stmt *next, double time)
{
    double found = UNKNOWN;
    for (db_bind(store, next, DB_VALUES(db_figure(time))); db_next(store, next);)
        found = db_column_figure(next, TIME);
    return found;
}

/* All rows of a reading have one time, so this hops from time to time and passes no other node's.
 * Returns the time of the first row, or UNKNOWN. */
static double read_raw(const struct reading *reading, double from)
{
    struct store *store = reading->store;
    const struct poll_span *span = reading->span;
    const double to = span->to + LONGEST_GAP_SECONDS;
    /* Without them, the roll-ups reach further. */
    recall_rows(store, &(struct recall_ask){.table = span->table,
                                            .columns = reading->recalled,
                                            .cluster = span->cluster,
                                            .nodes = &span->node,
                                            .node_count = span->node != NULL,
                                            .from = from,
                                            .to = to});
    sqlite3_stmt *next =
        db_prepare(store, "SELECT time FROM %s WHERE time > ? ORDER BY time LIMIT 1", span->table);
    sqlite3_stmt *row = prepare(reading, "", "time = ?");
    double first = UNKNOWN, last = UNKNOWN, time = nextafter(from, -INFINITY);
    while ((time = time_after(store, next, time)) <= to) {
        for (db_bind(store, row, DB_VALUES(db_figure(time))); db_next(store, row);) {
            const double gap = time - last <= LONGEST_GAP_SECONDS ? time - last : 0;
            const double seconds = known_or(db_column_figure(row, SECONDS), gap);
            visit_row(reading, row, (struct poll_sample){.from = time - seconds, .to = time});
            first = fmin(first, time);
            last = time;
        }
    }
    sqlite3_finalize(row);
    sqlite3_finalize(next);
    return first;
}

static void read_hours(const struct reading *reading, double until)
{
    const double from = rollup_hour_of(reading->span->from);
    sqlite3_stmt *row = prepare(reading, "_hourly", "time >= ? AND time < ?");
    db_bind(reading->store, row, DB_VALUES(db_figure(from), db_figure(until)));
    while (db_next(reading->store, row)) {
        const double time = db_column_figure(row, TIME);
        visit_row(reading, row,
                  (struct poll_sample){.from = time, .to = time + HOUR_SECONDS, .rolled_up = true});
    }
    sqlite3_finalize(row);
}

static void read_span(const struct reading *reading)
{
    struct store *store = reading->store;
    const struct poll_span *span = reading->span;
    const double from = span->from - LONGEST_GAP_SECONDS;
    if (!tables_has_rollups(store, span->table)) {
        read_raw(reading, from);
        return;
    }
    const double rolled_up = tables_rolled_up_to(store);
    const double raw_from = span->to - span->from > LONGEST_RAW_SPAN
                                ? rolled_up
                                : fmin(rolled_up, recall_raw_from(store, span->table, -INFINITY));
    const double first = read_raw(reading, fmax(from, raw_from));
    read_hours(reading, known_or(rollup_hour_of(first), span->to));
}

int store_visit_polls(struct store *store, const struct poll_span *span, poll_visit_f visit,
                      void *context, struct errtext *err)
{
    const struct reading reading = {
        store, span, join(span->columns, ", "), join(span->columns, " "), visit, context};
    db_script(store, "BEGIN");
    if (reading.selected && reading.recalled)
        read_span(&reading);
    else
        db_fail(store, "out of memory");
    db_script(store, "COMMIT");
    sqlite3_free(reading.selected);
    sqlite3_free(reading.recalled);
    return db_finish(store, err);
}
