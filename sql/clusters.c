#include "config.h"

#include "common/text.h"
#include "sql/clusters.h"
#include "sql/db.h"

bool store_lacks_cluster(struct store *store, const char *cluster, struct errtext *why)
{
    if (!cluster || db_run(store, "SELECT ? IN cluster_names", DB_VALUES(db_text(cluster))))
        return false;
    sqlite3_stmt *row = db_query(store, "SELECT group_concat(name, ', ') FROM cluster_names", NULL);
    const bool is_answered = db_next(store, row);
    if (is_answered)
        errtext_set(why, "the database has no cluster \"%.64s\"; it has %s", cluster,
                    db_column_text(row, 0) ? db_column_text(row, 0) : "none with a name");
    sqlite3_reset(row);
    return is_answered;
}

void store_require_cluster(struct store *store, const char *cluster)
{
    struct errtext why;
    if (store_lacks_cluster(store, cluster, &why))
        db_fail(store, "%s", why.text);
}

void store_warn_of_cluster(struct store *store, const char *cluster)
{
    struct errtext why;
    if (store_lacks_cluster(store, cluster, &why))
        text_complain("%s", why.text);
}

struct store *store_narrow(struct store *store, const char *cluster, struct errtext *err)
{
    if (!store)
        return NULL;
    store->only_cluster = cluster;
    store_require_cluster(store, cluster);
    if (db_finish(store, err) == 0)
        return store;
    store_close(store);
    return NULL;
}

bool store_has_several_clusters(struct store *store)
{
    return db_run(store, "SELECT count(*) > 1 FROM cluster_names", NULL);
}

cJSON *store_cluster_names(struct store *store, struct errtext *err)
{
    cJSON *names = cJSON_CreateArray();
    sqlite3_stmt *rows = db_query(store, "SELECT name FROM cluster_names ORDER BY 1", NULL);
    while (db_next(store, rows))
        cJSON_AddItemToArray(names, cJSON_CreateString(db_column_text(rows, 0)));
    if (db_finish(store, err) == 0)
        return names;
    cJSON_Delete(names);
    return NULL;
}
