#include "config.h"

#include "sql/db.h"
#include "sql/nodeuse.h"
#include "sql/recall/recall.h"
#include "sql/rollup/rollup.h"
#include "sql/rollup/tables.h"
#include "sql/wakeups.h"

/* Raw rows are keyed by time, so reading one node's means passing every other's. */
#define LONGEST_RAW_SPAN (3.0 * HOUR_SECONDS)
/* Where they can be looked up, or this many nodes are all there are, a longer span is cheap. */
#define LONGEST_DETAILED_SPAN (2.0 * DAY_SECONDS)
#define FEW_NODES "32"
/* The sample that covers a span's end comes this much later at most, at usual intervals. */
#define LATE_SECONDS 300.0
/* A time-series store rounds times to this. */
#define TICK_SECONDS 0.001

/* raw and hourly give its figures, the first of them first, from the rows of one time and node. */
static const struct origin {
    const char *table, *labels;
    enum node_figure first;
    const char *columns; /* those that raw needs */
    const char *raw, *hourly;
} origins[] = {
    {"mpstat_summary", NULL, NODE_CPUS, "cpus busy", "cpus, busy", NULL},
    {"iostat_cpu", NULL, NODE_IO_WAIT, "iowait", "iowait", NULL},
    {"meminfo", NULL, NODE_MEMORY_TOTAL, "total_bytes available_bytes",
     "total_bytes, total_bytes - available_bytes",
     "total_bytes, total_bytes - available_bytes_min"},
    {"iostat_device", "device", NODE_DISK_BUSY, "utilization", "max(utilization)", NULL},
    {"nfs_stats", "mount, export", NODE_NFS_READ, "read_bytes_per_second write_bytes_per_second",
     "sum(read_bytes_per_second), sum(write_bytes_per_second)",
     /* An automount may be there for a minute of the hour. */
     "sum(read_bytes_per_second * seconds) / max(seconds),"
     " sum(write_bytes_per_second * seconds) / max(seconds)"},
    {"gpu_stats", "bus_id, uuid, name", NODE_GPU_BUSY, "utilization", "avg(utilization)", NULL},
};

struct reading {
    struct store *store;
    const struct node_span *span;
    const char *cluster;
    const char *names;  /* as SQL */
    double *last_times; /* of each node */
    node_visit_f visit;
    void *context;
};

enum { FIRST_FIGURE = 3 };

static int by_name(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* A level that comes without its seconds stands for the time since the node's last. Returns whether
 * the sample tells of the span. */
static bool set_times(const struct reading *reading, struct node_sample *sample, double time)
{
    const struct node_span *span = reading->span;
    const bool is_level = !(sample->seconds > 0);
    double *last = &reading->last_times[sample->node];
    if (is_level)
        sample->seconds = sample->rolled_up                              ? HOUR_SECONDS
                          : time > *last && time - *last <= LATE_SECONDS ? time - *last
                                                                         : 0;
    *last = time;
    sample->from = sample->rolled_up ? time : time - sample->seconds;
    sample->to = sample->rolled_up ? time + HOUR_SECONDS : time;
    return sample->to > span->from &&
           (is_level && !sample->rolled_up ? time <= span->to : sample->from < span->to);
}

/* Columns: node, time, seconds and the figures. */
static void visit_rows(const struct reading *reading, const struct origin *origin,
                       sqlite3_stmt *rows, bool rolled_up)
{
    const struct node_span *span = reading->span;
    while (db_next(reading->store, rows)) {
        const char *name = db_column_text(rows, 0);
        const char *const *place =
            name ? bsearch(&name, span->names, span->count, sizeof(name), by_name) : NULL;
        if (!place)
            continue;
        struct node_sample sample = {.node = (size_t)(place - span->names),
                                     .seconds = sqlite3_column_double(rows, 2),
                                     .rolled_up = rolled_up};
        if (!set_times(reading, &sample, sqlite3_column_double(rows, 1)))
            continue;
        for (int i = FIRST_FIGURE; i < sqlite3_column_count(rows); i++) {
            if (sqlite3_column_type(rows, i) == SQLITE_NULL)
                continue;
            sample.figure = origin->first + (unsigned)(i - FIRST_FIGURE);
            sample.value = sqlite3_column_double(rows, i);
            reading->visit(reading->context, &sample);
        }
    }
}

static void look_up_raw(const struct reading *reading, const struct origin *origin, double from,
                        double to)
{
    struct store *store = reading->store;
    sqlite3_stmt *rows = db_prepare(store,
                                    "SELECT node, time, seconds, %s FROM %s WHERE time >= ?"
                                    " AND time < ? AND +node = ? AND +cluster = %Q%s",
                                    origin->raw, origin->table, reading->cluster,
                                    origin->labels ? " GROUP BY time, cluster, node" : "");
    for (size_t i = 0; i < reading->span->count; i++) {
        const char *node = reading->span->names[i];
        sqlite3_stmt *times = wakeups_of(store, reading->cluster, node, from, to);
        for (double end = from; db_next(store, times);) {
            const double time = db_column_figure(times, 0), start = fmax(end, time - TICK_SECONDS);
            end = fmin(to, time + TICK_SECONDS);
            db_bind(store, rows, DB_VALUES(db_figure(start), db_figure(end), db_text(node)));
            visit_rows(reading, origin, rows, false);
        }
    }
    sqlite3_finalize(rows);
}

static void read_raw(const struct reading *reading, const struct origin *origin, double from,
                     double to)
{
    if (!(to > from))
        return;
    if (wakeups_serve(reading->store, reading->cluster, reading->span->names, reading->span->count,
                      from, to)) {
        look_up_raw(reading, origin, from, to);
        return;
    }
    sqlite3_stmt *rows =
        db_prepare(reading->store,
                   "SELECT node, time, seconds, %s FROM %s WHERE time >= %!.17g AND time < %!.17g"
                   " AND +node IN (%s) AND +cluster = %Q%s",
                   origin->raw, origin->table, from, to, reading->names, reading->cluster,
                   origin->labels ? " GROUP BY time, cluster, node" : "");
    visit_rows(reading, origin, rows, false);
    sqlite3_finalize(rows);
}

#define OWN "%s_hourly WHERE cluster = ?1 AND node = ?2"

/* Labels come before time in a roll-up's key. So this hops from each of a node's labels to the
 * next, in place of passing over years of its rows. */
static sqlite3_stmt *prepare_labelled(struct store *store, const struct origin *origin,
                                      const char *figures)
{
    const char *table = origin->table, *labels = origin->labels;
    const char *last = strchr(labels, ',') == NULL                   ? "a"
                       : strchr(labels, ',') == strrchr(labels, ',') ? "a, b"
                                                                     : "a, b, c";
    return db_prepare(
        store,
        "WITH RECURSIVE seen(%s) AS (SELECT * FROM (SELECT %s FROM " OWN " ORDER BY %s LIMIT 1)"
        " UNION ALL SELECT %s FROM seen CROSS JOIN " OWN " AND (%s, time) = (SELECT %s, time"
        "  FROM " OWN " AND (%s, time) > (%s, 1e99) ORDER BY %s, time LIMIT 1))"
        " SELECT node, time, max(seconds), %s FROM seen CROSS JOIN " OWN " AND (%s) = (%s)"
        " AND time >= ?3 AND time < ?4 GROUP BY time",
        last, labels, table, labels, labels, table, labels, labels, table, labels, last, labels,
        figures, table, labels, last);
}

static void read_hours(const struct reading *reading, const struct origin *origin, double from,
                       double to)
{
    struct store *store = reading->store;
    const char *figures = origin->hourly ? origin->hourly : origin->raw;
    sqlite3_stmt *rows = origin->labels ? prepare_labelled(store, origin, figures)
                                        : db_prepare(store,
                                                     "SELECT node, time, seconds, %s FROM " OWN
                                                     " AND time >= ?3 AND time < ?4",
                                                     figures, origin->table);
    for (size_t i = 0; rows && i < reading->span->count; i++) {
        sqlite3_bind_text(rows, 1, reading->cluster, -1, SQLITE_STATIC);
        sqlite3_bind_text(rows, 2, reading->span->names[i], -1, SQLITE_STATIC);
        sqlite3_bind_double(rows, 3, from);
        sqlite3_bind_double(rows, 4, to);
        visit_rows(reading, origin, rows, true);
    }
    sqlite3_finalize(rows);
}

/* Hourly rows serve from first to last, and raw rows before and after. */
struct plan {
    double first, last;
};

static bool is_read_raw(struct store *store, const char *cluster, const struct node_span *span)
{
    static const char is_small[] = "SELECT count(*) <= " FEW_NODES " FROM (SELECT DISTINCT"
                                   " cluster, node FROM collectors LIMIT " FEW_NODES " + 1)";
    const double seconds = span->to - span->from;
    return seconds <= LONGEST_RAW_SPAN ||
           (span->in_detail && seconds <= LONGEST_DETAILED_SPAN &&
            (db_run(store, is_small, NULL) ||
             wakeups_serve(store, cluster, span->names, span->count, span->from, span->to)));
}

/* Hourly rows stand in for what has expired, and for the whole hours of a long span. */
static struct plan plan_table(const struct reading *reading, const struct origin *origin,
                              double kept_from)
{
    struct store *store = reading->store;
    const double from = reading->span->from, to = reading->span->to;
    const bool has_hours = tables_has_rollups(store, origin->table);
    const double rolled_up = tables_rolled_up_to(store);
    const double expired = has_hours ? recall_raw_from(store, origin->table, kept_from) : 0;
    const double first = rollup_hour_of(from) + (from < expired ? 0 : HOUR_SECONDS);
    double last = fmin(expired, rollup_hour_of(to) + HOUR_SECONDS);
    if (has_hours && !is_read_raw(store, reading->cluster, reading->span))
        last = fmax(last, fmin(rolled_up, rollup_hour_of(to)));
    return last > first ? (struct plan){first, last} : (struct plan){from, from};
}

static bool is_wanted(const struct node_span *span, const struct origin *origin)
{
    return span->with_gpus || origin->first != NODE_GPU_BUSY;
}

/* Returns what recall_all() does. */
static double recall_tables(const struct reading *reading)
{
    const struct node_span *span = reading->span;
    struct recall_ask asks[2 * ARRAY_SIZE(origins)];
    size_t count = 0;
    for (const struct origin *origin = origins; origin < origins + ARRAY_SIZE(origins); origin++) {
        if (!is_wanted(span, origin))
            continue;
        const struct plan plan = plan_table(reading, origin, -INFINITY);
        const double ends[2][2] = {{span->from, plan.first}, {plan.last, span->to + LATE_SECONDS}};
        for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
            if (ends[i][1] > ends[i][0])
                asks[count++] = (struct recall_ask){.table = origin->table,
                                                    .columns = origin->columns,
                                                    .cluster = reading->cluster,
                                                    .nodes = span->names,
                                                    .node_count = span->count,
                                                    .from = ends[i][0],
                                                    .to = ends[i][1]};
        }
    }
    return recall_all(reading->store, asks, count);
}

static void read_table(const struct reading *reading, const struct origin *origin, double kept_from)
{
    const struct plan plan = plan_table(reading, origin, kept_from);
    read_raw(reading, origin, reading->span->from, plan.first);
    if (plan.last > plan.first)
        read_hours(reading, origin, plan.first, plan.last);
    read_raw(reading, origin, plan.last, reading->span->to + LATE_SECONDS);
}

int store_visit_nodes(struct store *store, const struct node_span *span, node_visit_f visit,
                      void *context, struct errtext *err)
{
    sqlite3_str *list = sqlite3_str_new(store->db);
    for (size_t i = 0; i < span->count; i++)
        sqlite3_str_appendf(list, "%s%Q", i ? "," : "", span->names[i]);
    char *names = sqlite3_str_finish(list);
    double *last_times = calloc(span->count + 1, sizeof(*last_times));
    const struct reading reading = {
        store, span, span->cluster ? span->cluster : "", names, last_times, visit, context};
    if (!names || !last_times)
        db_fail(store, "out of memory");
    db_script(store, "BEGIN");
    const double kept_from = recall_tables(&reading);
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++) {
        if (is_wanted(span, &origins[i]))
            read_table(&reading, &origins[i], kept_from);
    }
    db_script(store, "COMMIT");
    free(last_times);
    sqlite3_free(names);
    return db_finish(store, err);
}
