#include "config.h"

#include "common/text.h"
#include "sql/usage/node_means.h"
#include "sql/usage/pieces.h"
#include "sql/window.h"

/* The two columns of a struct weighted. */
#define WEIGHTED(figure, weight)                                                                   \
    " total(" figure " * " weight "), total((" figure " NOT NULL) * " weight ")"
/* clang-format off */
#define NODE_SUMS                                                                                  \
    "SELECT node, total(covered)," WEIGHTED("allocated_cpus", "covered") ","                       \
    WEIGHTED("load", "covered") "," WEIGHTED("unavailable", "covered")
/* clang-format on */

static size_t place_of(const struct nodes_means *nodes, const char *name)
{
    size_t low = 0, high = nodes->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strcmp(nodes->list[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct node_means *find(const struct nodes_means *nodes, const char *name)
{
    const size_t place = name ? place_of(nodes, name) : nodes->count;
    return place < nodes->count && same(nodes->list[place].name, name) ? &nodes->list[place] : NULL;
}

static struct node_means *find_or_add(struct store *store, struct nodes_means *nodes,
                                      const char *name)
{
    struct node_means *node = find(nodes, name);
    if (node)
        return node;
    char *copy = name ? strdup(name) : NULL;
    struct node_means *list = copy ? with_room(nodes->list, nodes->count, sizeof(*list)) : NULL;
    pieces_require(store, list);
    if (!list) {
        free(copy);
        return NULL;
    }
    nodes->list = list;
    const size_t place = place_of(nodes, name);
    memmove(&list[place + 1], &list[place], (nodes->count++ - place) * sizeof(*list));
    list[place] = (struct node_means){
        .name = copy, .cpus = UNKNOWN, .gpus = UNKNOWN, .memory_bytes = UNKNOWN};
    return &list[place];
}

static void add_weighted(struct weighted *figure, sqlite3_stmt *row, int column)
{
    figure->sum += sqlite3_column_double(row, column);
    figure->weight += sqlite3_column_double(row, column + 1);
}

static void add_sums(struct store *store, struct nodes_means *nodes, sqlite3_stmt *rows)
{
    for (struct node_means *node;
         db_next(store, rows) && (node = find_or_add(store, nodes, db_column_text(rows, 0)));) {
        node->seconds += sqlite3_column_double(rows, 1);
        add_weighted(&node->allocated_cpus, rows, 2);
        add_weighted(&node->load, rows, 4);
        add_weighted(&node->unavailable, rows, 6);
    }
}

/* Slurm's samples do not say how long they stand for, and the interval may change over the years.
 * All nodes are sampled at once, so the hours of each day's most sampled node tell it. */
static void add_days(struct store *store, struct nodes_means *nodes, const char *cluster,
                     const struct pieces *pieces)
{
    static const char weigh[] =
        "INSERT INTO temp.sample_weights SELECT time, 3600.0 / samples * (SELECT count(*)"
        "  FROM node_state_hourly AS h WHERE cluster = ?1 AND h.node = d.node AND h.time >= d.time"
        "  AND h.time < 0 + strftime('%s', d.time, 'unixepoch', 'localtime', '+1 day', 'utc'))"
        " FROM (SELECT time, node, max(samples) AS samples FROM node_state_daily"
        "  WHERE cluster = ?1 AND" WITHIN " GROUP BY time) AS d";
    static const char sums[] =
        NODE_SUMS " FROM (SELECT *, samples * weight AS covered FROM node_state_daily"
                  "  CROSS JOIN temp.sample_weights USING (time) WHERE cluster = ?1 AND" WITHIN ")"
                  " GROUP BY node";
    const struct db_value *values =
        DB_VALUES(db_text(cluster), db_figure(pieces->days_from), db_figure(pieces->days_to));
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS sample_weights"
                     " (time REAL PRIMARY KEY, weight REAL) WITHOUT ROWID;"
                     "DELETE FROM temp.sample_weights");
    db_run(store, weigh, values);
    add_sums(store, nodes, db_query(store, sums, values));
}

static void add_raw(struct store *store, struct nodes_means *nodes, const char *cluster,
                    const struct pieces *pieces)
{
    static const char sums[] =
        NODE_SUMS " FROM (SELECT node, 3600 AS covered, avg(allocated_cpus) AS allocated_cpus,"
                  "  avg(load) AS load, avg(unavailable) AS unavailable FROM node_state"
                  "  WHERE +cluster = ?1 AND" WITHIN " GROUP BY node, CAST(time / 3600 AS INTEGER))"
                  " GROUP BY node";
    add_sums(store, nodes, pieces_query(store, sums, cluster, pieces->raw_from, pieces->to));
}

static void take_last_seen(struct node_means *node, sqlite3_stmt *row)
{
    text_set(&node->partitions, db_column_text(row, 1));
    text_set(&node->gres, db_column_text(row, 2));
    node->cpus = known_or(db_column_figure(row, 3), node->cpus);
    node->gpus = db_column_figure(row, 4);
    node->memory_bytes = known_or(db_column_figure(row, 5), node->memory_bytes);
}

static void add_last_seen(struct store *store, struct nodes_means *nodes, const char *cluster,
                          const struct pieces *pieces)
{
    static const char last_hour[] =
        "SELECT node, partitions, gres, cpus_max, gpus_max, memory_bytes_max FROM node_state_hourly"
        " WHERE cluster = ?1 AND node = ?2 AND time < ?3 ORDER BY time DESC LIMIT 1";
    static const char last_raw[] =
        "SELECT node, partitions, gres, cpus, gpus, memory_bytes, max(time) FROM node_state"
        " WHERE +cluster = ?1 AND" WITHIN " GROUP BY node";
    for (size_t i = 0; pieces->has_rollups && i < nodes->count; i++) {
        struct node_means *node = &nodes->list[i];
        sqlite3_stmt *row =
            db_query(store, last_hour,
                     DB_VALUES(db_text(cluster), db_text(node->name), db_figure(pieces->to)));
        while (db_next(store, row))
            take_last_seen(node, row);
    }
    sqlite3_stmt *rows = pieces_query(store, last_raw, cluster, pieces->raw_from, pieces->to);
    while (db_next(store, rows)) {
        struct node_means *node = find(nodes, db_column_text(rows, 0));
        if (node)
            take_last_seen(node, rows);
    }
}

static void add_gpu_sums(struct store *store, struct nodes_means *nodes, const char *sql,
                         const char *cluster, double from, double to)
{
    sqlite3_stmt *rows = pieces_query(store, sql, cluster, from, to);
    while (db_next(store, rows)) {
        struct node_means *node = find(nodes, db_column_text(rows, 0));
        if (node)
            add_weighted(&node->gpu_utilization, rows, 1);
    }
}

static void add_gpus(struct store *store, struct nodes_means *nodes, const char *cluster,
                     double from, double to)
{
#define GPU_SUMS(table, weight)                                                                    \
    "SELECT node," WEIGHTED("utilization", weight) " FROM " table " WHERE" OF_CLUSTER "AND" WITHIN \
                                                   " GROUP BY cluster, node"
    const struct pieces pieces = pieces_of(store, "gpu_stats", from, to);
    if (pieces.has_rollups)
        add_gpu_sums(store, nodes, GPU_SUMS("gpu_stats_daily", "samples"), cluster,
                     pieces.days_from, pieces.days_to);
    add_gpu_sums(store, nodes, GPU_SUMS("gpu_stats", "1"), cluster, pieces.raw_from, pieces.to);
}

int store_node_means(struct store *store, const char *cluster, double from, double to,
                     struct nodes_means *nodes, struct errtext *err)
{
    *nodes = (struct nodes_means){0};
    db_script(store, "SAVEPOINT reading");
    const struct pieces pieces = pieces_of(store, "node_state", from, to);
    if (pieces.has_rollups)
        add_days(store, nodes, cluster, &pieces);
    add_raw(store, nodes, cluster, &pieces);
    add_last_seen(store, nodes, cluster, &pieces);
    add_gpus(store, nodes, cluster, from, to);
    db_script(store, "RELEASE reading");
    return db_finish(store, err);
}

void nodes_means_clear(struct nodes_means *nodes)
{
    for (size_t i = 0; i < nodes->count; i++) {
        free(nodes->list[i].name);
        free(nodes->list[i].partitions);
        free(nodes->list[i].gres);
    }
    free(nodes->list);
    *nodes = (struct nodes_means){0};
}
