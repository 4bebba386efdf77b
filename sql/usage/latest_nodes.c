#include "config.h"

#include "common/clock.h"
#include "sql/rollup/tables.h"
#include "sql/usage/latest_nodes.h"
#include "sql/window.h"

/* With max(), SQLite takes the other columns from that row. */
#define LATEST(table, figures, clusters)                                                           \
    "WITH last AS (SELECT cluster, (SELECT time FROM " table " WHERE cluster = named.cluster"      \
    "  AND time <= ?2 ORDER BY time DESC LIMIT 1) AS time FROM (" clusters ") AS named)"           \
    " SELECT last.cluster, node, partitions, gres, " figures ", max(sample.time)"                  \
    " FROM last CROSS JOIN " table " AS sample WHERE sample.cluster = last.cluster"                \
    "  AND sample.time > last.time - 3600 AND sample.time <= last.time"                            \
    " GROUP BY last.cluster, node"
#define CLUSTERS(rows)                                                                             \
    "SELECT ?1 AS cluster WHERE ?1 NOT NULL"                                                       \
    " UNION SELECT DISTINCT cluster FROM " rows " WHERE ?1 IS NULL"

static size_t visit_rows(struct store *store, sqlite3_stmt *rows, latest_node_visit_f visit,
                         void *context)
{
    size_t count = 0;
    for (; db_next(store, rows); count++) {
        const struct latest_node node = {
            .cluster = db_column_text(rows, 0),
            .name = db_column_text(rows, 1),
            .partitions = db_column_text(rows, 2),
            .gres = db_column_text(rows, 3),
            .cpus = db_column_figure(rows, 4),
            .gpus = db_column_figure(rows, 5),
            .memory_bytes = db_column_figure(rows, 6),
        };
        if (node.cluster && node.name)
            visit(context, &node);
    }
    return count;
}

int store_latest_nodes(struct store *store, const char *cluster, latest_node_visit_f visit,
                       void *context, struct errtext *err)
{
    static const char raw[] =
        LATEST("node_state", "cpus, gpus, memory_bytes",
               CLUSTERS("(SELECT cluster FROM node_state ORDER BY time DESC LIMIT 1000000)"));
    static const char rolled_up[] = LATEST(
        "node_state_hourly", "cpus_max, gpus_max, memory_bytes_max", CLUSTERS("node_state_daily"));
    const struct db_value *values =
        DB_VALUES(db_text(cluster), db_figure(clock_now() + CLOCK_SLACK_SECONDS));
    if (visit_rows(store, db_query(store, raw, values), visit, context) == 0 &&
        tables_has_rollups(store, "node_state"))
        visit_rows(store, db_query(store, rolled_up, values), visit, context);
    return db_finish(store, err);
}
