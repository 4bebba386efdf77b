#include "config.h"

#include "collector/roster.h"
#include "collector/say.h"
#include "common/cli.h"
#include "common/json.h"
#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "common/units.h"
#include "sql/clusters.h"
#include "sql/db.h"

#define RETIRED " WHERE node IN retired AND (?1 IS NULL OR cluster IN (?1, ''))"

static void require_one_of_each(struct store *store, const struct db_value *cluster)
{
    sqlite3_stmt *row = db_query(
        store, "SELECT node FROM retired EXCEPT SELECT node FROM collectors" RETIRED, cluster);
    if (db_next(store, row))
        db_fail(store, "no collector has run on \"%s\"%s", db_column_text(row, 0),
                cluster->text ? " in that cluster" : "");
    sqlite3_reset(row);
    row = db_query(store,
                   "SELECT node, group_concat(DISTINCT cluster) FROM collectors" RETIRED
                   " AND cluster != '' GROUP BY node HAVING count(DISTINCT cluster) > 1",
                   cluster);
    if (db_next(store, row))
        db_fail(store, "several clusters have a node %s (%.100s); choose one with --cluster",
                db_column_text(row, 0), db_column_text(row, 1));
    sqlite3_reset(row);
}

/* Returns how many. */
static double delete_nodes(struct store *store, const char *cluster, const struct hostlist *nodes)
{
    const struct db_value chosen = db_text(cluster);
    db_script(store, "BEGIN IMMEDIATE; CREATE TEMP TABLE retired (node TEXT PRIMARY KEY)");
    for (size_t i = 0; i < nodes->count; i++)
        db_run(store, "INSERT OR IGNORE INTO retired VALUES (?)",
               DB_VALUES(db_text(nodes->names[i])));
    store_require_cluster(store, cluster);
    require_one_of_each(store, &chosen);
    const double count = (double)db_run(store, "SELECT count(*) FROM retired", NULL);
    db_run(store, "DELETE FROM collectors" RETIRED, &chosen);
    db_run(store, "DELETE FROM senders" RETIRED, &chosen);
    db_script(store, "COMMIT");
    return count;
}

int roster_forget(struct store *store, const char *cluster, const char *node_list, bool json)
{
    struct hostlist nodes;
    if (hostlist_expand(&nodes, node_list) != 0)
        return cli_misuse("nomad db", "\"%.40s\" is no list of up to %d nodes, such as n[01-04]",
                          node_list, HOSTLIST_MAX_HOSTS);
    const double count = delete_nodes(store, cluster, &nodes);
    hostlist_clear(&nodes);
    struct errtext err;
    if (db_finish(store, &err) != 0)
        return text_complain("%s", err.text);
    if (!json) {
        say("Forgot the collectors of %s. Any that runs again will be back.",
            units_count(count, "node").text);
        return EXIT_SUCCESS;
    }
    cJSON *report = cJSON_CreateObject();
    json_add_text(report, "database", store->path);
    json_add_figure(report, "nodes", count);
    const int result = json_print(report);
    cJSON_Delete(report);
    return result;
}

static void set_home(struct store *store, const char *names)
{
    db_script(store, "BEGIN IMMEDIATE; DELETE FROM home_clusters");
    while (*(names += strspn(names, ", "))) {
        const int length = (int)strcspn(names, ", ");
        struct errtext name;
        errtext_set(&name, "%.*s", length, names);
        store_require_cluster(store, name.text);
        db_run(store, "INSERT OR IGNORE INTO home_clusters VALUES (?)",
               DB_VALUES(db_text(name.text)));
        names += length;
    }
    db_script(store, "COMMIT");
}

int roster_home(struct store *store, const char *names, bool json)
{
    if (names)
        set_home(store, names);
    cJSON *report = cJSON_CreateObject(), *clusters = cJSON_AddArrayToObject(report, "clusters");
    sqlite3_stmt *row =
        db_query(store, "SELECT name, name NOT IN foreign_clusters FROM cluster_names", NULL);
    while (db_next(store, row)) {
        cJSON *cluster = json_append_object(clusters);
        json_add_text(cluster, "name", db_column_text(row, 0));
        cJSON_AddBoolToObject(cluster, "home", sqlite3_column_int(row, 1));
        if (!json)
            say("%s: %s", db_column_text(row, 0),
                sqlite3_column_int(row, 1) ? "readers see their own jobs"
                                           : "only root and the database's owner see its jobs");
    }
    struct errtext err;
    int result = EXIT_SUCCESS;
    if (db_finish(store, &err) != 0)
        result = text_complain("%s", err.text);
    else if (json)
        result = json_print(report);
    else if (!json_first(report, "clusters"))
        say("The database has no cluster with a name.");
    cJSON_Delete(report);
    return result;
}
