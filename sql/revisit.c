#include "config.h"

#include "common/slurm/hostlist.h"
#include "sql/revisit.h"

struct search {
    struct store *store;
    sqlite3_stmt *job;
    bool is_found;
};

void revisit_prepare(struct store *store)
{
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS \"new samples\" (cluster TEXT, node TEXT,"
                     " from_time REAL, to_time REAL, PRIMARY KEY (cluster, node)) WITHOUT ROWID");
}

void revisit_note(struct store *store, const char *cluster, const char *node, double from,
                  double to)
{
    db_run(store,
           "INSERT INTO \"new samples\" VALUES (?1, ?2, ?3, ?4) ON CONFLICT (cluster, node)"
           " DO UPDATE SET from_time = min(from_time, ?3), to_time = max(to_time, ?4)",
           DB_VALUES(db_text(cluster), db_text(node), db_figure(from), db_figure(to)));
}

static bool look_at_node(void *context, const char *name, size_t length)
{
    struct search *search = context;
    char node[HOSTLIST_MAX_NAME];
    snprintf(node, sizeof(node), "%.*s", (int)length, name);
    search->is_found =
        db_run(search->store,
               "SELECT 1 FROM \"new samples\" WHERE cluster = ? AND node = ? AND to_time >= ?"
               " AND from_time <= ?",
               DB_VALUES(db_text(db_column_text(search->job, 1)), db_text(node),
                         db_figure(db_column_figure(search->job, 2)),
                         db_figure(db_column_figure(search->job, 3))));
    return !search->is_found;
}

void revisit_jobs(struct store *store)
{
    static const char analysed[] =
        "SELECT run_id, coalesce(cluster, ''), start_time, end_time + 1, coalesce(node_list,"
        "  (SELECT group_concat(node) FROM job_records AS r WHERE r.run_id = jobs.run_id))"
        " FROM jobs WHERE coalesce(end_time, start_time) >="
        " (SELECT min(from_time) - 1 FROM \"new samples\")"
        " AND start_time <= (SELECT max(to_time) FROM \"new samples\")"
        " AND +run_id <= (SELECT last_run FROM analysis) AND end_time NOT NULL";
    sqlite3_stmt *job = db_query(store, analysed, NULL);
    while (db_next(store, job)) {
        struct search search = {store, job, false};
        hostlist_visit(db_column_text(job, 4), look_at_node, &search);
        if (search.is_found)
            db_run(store,
                   "INSERT INTO analysis_queue (run_id) VALUES (?)"
                   " ON CONFLICT (run_id) DO UPDATE SET changes = changes + 1",
                   DB_VALUES(db_integer(sqlite3_column_int64(job, 0))));
    }
    db_run(store, "DELETE FROM \"new samples\"", NULL);
}
