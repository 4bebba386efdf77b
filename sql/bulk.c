/* For an INSERT that has a trigger, SQLite first copies each page that it will change, and that
 * doubles the time of an import. So the triggers on new runs are away during the transaction, and
 * their work is done once at its end. No other connection ever sees them missing. */
#include "config.h"

#include "sql/bulk.h"
#include "sql/db.h"

static void note_change(void *context, int change, const char *schema, const char *table,
                        sqlite3_int64 row)
{
    (void)schema;
    struct bulk *bulk = context;
    if (change == SQLITE_INSERT && row < bulk->first_run && same(table, "jobs"))
        bulk->first_run = row;
}

int bulk_begin(struct bulk *bulk, struct store *store, struct errtext *err)
{
    *bulk = (struct bulk){.store = store, .first_run = INT64_MAX};
    if (store_begin(store, err) != 0)
        return -1;
    sqlite3_stmt *row = db_query(store,
                                 "SELECT group_concat(sql, ';') FROM sqlite_master"
                                 " WHERE name IN ('cluster_of_new_job', 'pack_of_new_job')",
                                 NULL);
    while (db_next(store, row))
        bulk->triggers = sqlite3_mprintf("%s", db_column_text(row, 0));
    if (!bulk->triggers)
        db_fail(store, "cannot use %s: out of memory", store->path);
    db_script(store, "DROP TRIGGER cluster_of_new_job; DROP TRIGGER pack_of_new_job");
    if (db_finish(store, err) != 0)
        return bulk_end(bulk, false, err);
    sqlite3_update_hook(store->db, note_change, bulk);
    return 0;
}

int bulk_end(struct bulk *bulk, bool is_good, struct errtext *err)
{
    struct store *store = bulk->store;
    sqlite3_update_hook(store->db, NULL, NULL);
    if (is_good) {
        const struct db_value first[] = {db_figure((double)bulk->first_run)};
        db_run(store,
               "INSERT OR IGNORE INTO cluster_names"
               " SELECT DISTINCT cluster FROM jobs WHERE run_id >= ? AND cluster != ''",
               first);
        db_run(store, "DELETE FROM job_packs WHERE block >= ? >> 10", first);
        db_script(store, bulk->triggers);
    }
    sqlite3_free(bulk->triggers);
    return is_good ? store_commit(store, err) : -1;
}
