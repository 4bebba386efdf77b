/* find.c - one run, by the id that a user typed. */
#include "config.h"

#include "common/cause.h"
#include "common/slurm/jobid.h"
#include "common/text.h"
#include "common/units.h"
#include "common/visitor.h"
#include "sql/clusters.h"
#include "sql/jobrows.h"
#include "sql/runs.h"

#include <stdlib.h>

#define IN_REACH JOBROWS_VISIBLE " AND (?4 IS NULL OR cluster = ?4)"
#define QUERY_VALUES(search)                                                                       \
    VIEWER_VALUES(&(search)->viewer), db_text((search)->id), db_text((search)->cluster)

/* A heterogeneous job whose leader left no record is found through its first component that did. */
#define HAS_ID                                                                                     \
    "job_id = ?3 OR raw_id = ?3 OR job_id = ?3 || '+0'"                                            \
    " OR (het_id = ?3 AND raw_id = (SELECT min(raw_id) FROM jobs WHERE het_id = ?3 AND " IN_REACH  \
    ") AND NOT EXISTS (SELECT 1 FROM jobs WHERE raw_id = ?3 AND " IN_REACH "))"
#define RUNS_WITH_ID " FROM jobs WHERE " IN_REACH " AND (" HAS_ID ")"

struct search {
    struct store *store;
    struct viewer viewer;
    const char *id, *cluster;
};

static void explain_missing(const struct search *search)
{
    struct store *store = search->store;
    sqlite3_stmt *task = db_query(store,
                                  "SELECT job_id FROM jobs WHERE array_id = ?3 AND " IN_REACH
                                  " ORDER BY start_time ISNULL, start_time LIMIT 1",
                                  DB_VALUES(QUERY_VALUES(search)));
    if (db_next(store, task)) {
        cause_note(CAUSE_UNFIT);
        db_fail(store, "job %.48s is an array; name one of its tasks, such as %.48s", search->id,
                db_column_text(task, 0));
    } else {
        store_require_cluster(store, search->cluster);
        const bool may_collect = !visitor_of_process() && store_shows_all_users(store);
        db_fail(store, "no job %.48s%s%s%.48s in %s; \"nomad jobs\" lists those that are%s",
                search->id, known(search->viewer.uid) ? " of yours" : "",
                search->cluster ? " of cluster " : "", search->cluster ? search->cluster : "",
                db_name(store),
                may_collect ? ", and \"nomad collect --once\" adds those that just ended" : "");
    }
}

static void require_one_cluster(const struct search *search)
{
    sqlite3_stmt *row = db_query(search->store,
                                 "SELECT count(DISTINCT cluster), group_concat(DISTINCT cluster)"
                                 " FROM jobs WHERE " IN_REACH " AND (array_id = ?3 OR " HAS_ID ")",
                                 DB_VALUES(QUERY_VALUES(search)));
    while (db_next(search->store, row)) {
        if (sqlite3_column_int64(row, 0) > 1) {
            cause_note(CAUSE_UNFIT);
            db_fail(search->store, "several clusters have a job %.48s (%.200s); choose one%s",
                    search->id, db_column_text(row, 1), visitor_hint(" with --cluster"));
        }
    }
}

/* A requeued job keeps its user, and is submitted again as it ends. */
static void count_runs(const struct search *search, struct stored_run *run)
{
    sqlite3_stmt *rows =
        db_query(search->store,
                 "SELECT coalesce(uid != lag(uid) OVER runs, user_name != lag(user_name) OVER runs)"
                 " OR submit_time > lag(end_time) OVER runs + 86400" RUNS_WITH_ID
                 " WINDOW runs AS (ORDER BY " JOBROWS_MOMENT ")",
                 DB_VALUES(QUERY_VALUES(search)));
    for (; db_next(search->store, rows); run->count++)
        run->id_is_reused |= sqlite3_column_int(rows, 0);
}

/* Tasks that have not started share one row, such as 15_[4-9]. Returns its run_id, or 0. */
static int64_t find_range(const struct search *search)
{
    struct jobid task, range;
    if (!jobid_parse(&task, search->id) || task.form != JOBID_TASK)
        return 0;
    struct search array = *search;
    array.id = task.base;
    require_one_cluster(&array);
    sqlite3_stmt *rows =
        db_query(search->store,
                 "SELECT run_id, job_id FROM jobs WHERE array_id = ?3 AND " IN_REACH
                 " AND array_task ISNULL ORDER BY submit_time",
                 DB_VALUES(QUERY_VALUES(&array)));
    int64_t run_id = 0;
    while (db_next(search->store, rows)) {
        if (jobid_parse(&range, db_column_text(rows, 1)) &&
            jobid_has_task(&range, text_to_number(task.part)))
            run_id = sqlite3_column_int64(rows, 0);
    }
    return run_id;
}

static void add_steps(struct store *store, int64_t run_id, cJSON *row)
{
    cJSON *steps = cJSON_AddArrayToObject(row, "steps");
    sqlite3_stmt *rows = db_query(store,
                                  "SELECT * FROM job_steps WHERE run_id = ? ORDER BY start_time,"
                                  " step_id GLOB '[0-9]*', CAST(step_id AS INTEGER), step_id",
                                  DB_VALUES(db_integer(run_id)));
    while (steps && db_next(store, rows))
        cJSON_AddItemToArray(steps, jobrows_to_json(store, rows));
}

static void add_row(struct store *store, int64_t run_id, struct stored_run *run)
{
    sqlite3_stmt *rows =
        db_query(store,
                 "SELECT *, (SELECT min(source) FROM job_records"
                 "  WHERE run_id = ?1) AS record_source FROM jobs WHERE run_id = ?1",
                 DB_VALUES(db_integer(run_id)));
    while (db_next(store, rows)) {
        cJSON *row = jobrows_to_json(store, rows);
        add_steps(store, run_id, row);
        if (json_get_text(row, "record_source") && run->records.count == 0)
            runs_load(store, run_id, RECORD_WITH_SERIES, &run->records);
        cJSON_AddItemToArray(run->rows, row);
    }
}

/* A heterogeneous job's components are submitted, and start, together. */
static void add_other_components(const struct search *search, int64_t run_id,
                                 struct stored_run *run)
{
    struct store *store = search->store;
    /* clang-format off */
    static const char sql[] =
        "SELECT other.run_id, min(coalesce(CASE WHEN own.accounted AND other.accounted THEN"
        "  abs(other.submit_time - own.submit_time) END,"
        " abs(other.start_time - own.start_time), 0))"
        "  AS gap FROM jobs AS own JOIN jobs AS other USING (het_id)"
        " WHERE own.run_id = ?3 AND other.raw_id != own.raw_id"
        " AND EXISTS (SELECT 1 FROM jobs WHERE run_id = other.run_id AND " JOBROWS_VISIBLE ")"
        " AND" SAME_CLUSTER("other.cluster", "own.cluster")
        " AND coalesce(other.uid = own.uid, other.user_name IS own.user_name)"
        " GROUP BY other.raw_id HAVING gap <= max(60, coalesce(own.wall_seconds, 0))"
        " ORDER BY other.het_offset";
    /* clang-format on */
    sqlite3_stmt *others =
        db_query(store, sql, DB_VALUES(VIEWER_VALUES(&search->viewer), db_integer(run_id)));
    while (db_next(store, others))
        add_row(store, sqlite3_column_int64(others, 0), run);
}

static void load_run(const struct search *search, struct stored_run *run)
{
    struct store *store = search->store;
    sqlite3_stmt *row =
        db_query(store,
                 "SELECT run_id, CASE WHEN het_id != ?3 THEN raw_id END, array_id = ?3" RUNS_WITH_ID
                 " ORDER BY " JOBROWS_MOMENT ", submit_time, run_id LIMIT 1 OFFSET ?5 - 1",
                 DB_VALUES(QUERY_VALUES(search), db_figure((double)run->number)));
    while (db_next(store, row)) {
        text_set(&run->component, db_column_text(row, 1));
        run->names_array = sqlite3_column_int(row, 2);
        add_row(store, sqlite3_column_int64(row, 0), run);
        if (!run->component)
            add_other_components(search, sqlite3_column_int64(row, 0), run);
    }
}

static void load_waiting_task(const struct search *search, int64_t range, struct stored_run *run)
{
    add_row(search->store, range, run);
    cJSON *row = cJSON_GetArrayItem(run->rows, 0);
    cJSON_DeleteItemFromObjectCaseSensitive(row, "job_id");
    json_add_text(row, "job_id", search->id);
}

int store_find_run(struct store *store, const struct run_query *query, struct stored_run *run,
                   struct errtext *err)
{
    const struct search search = {store, jobrows_viewer(store), query->id, query->cluster};
    *run = (struct stored_run){.rows = cJSON_CreateArray()};
    if (!run->rows)
        return errtext_set(err, "out of memory");
    db_script(store, "BEGIN");
    require_one_cluster(&search);
    count_runs(&search, run);
    const int64_t range = run->count == 0 ? find_range(&search) : 0;
    run->count += range != 0;
    run->number = query->number ? query->number : run->count;
    if (run->count == 0)
        explain_missing(&search);
    else if (run->number > run->count)
        db_fail(store, "job %.48s has %s, so there is no run %zu", query->id,
                units_count((double)run->count, "run").text, run->number);
    else if (range)
        load_waiting_task(&search, range, run);
    else
        load_run(&search, run);
    db_script(store, "COMMIT");
    if (db_finish(store, err) == 0)
        return 0;
    stored_run_clear(run);
    return -1;
}

int store_load_run(struct store *store, int64_t run_id, struct stored_run *run)
{
    const bool had_failed = store->failed;
    *run = (struct stored_run){.rows = cJSON_CreateArray(), .number = 1, .count = 1};
    if (run->rows)
        add_row(store, run_id, run);
    const cJSON *row = cJSON_GetArrayItem(run->rows, 0);
    if (json_get_text(row, "het_id"))
        text_set(&run->component, json_get_text(row, "raw_id"));
    if (row && !store->failed)
        return 0;
    /* A failure that is not SQLite's is the record's, and leaves the transaction whole. */
    const int code = sqlite3_errcode(store->db);
    if (!had_failed && (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE))
        store->failed = false;
    stored_run_clear(run);
    return -1;
}

enum id_kind store_kind_of_id(struct store *store, const char *id, const char *cluster)
{
    const struct search search = {store, jobrows_viewer(store), id, cluster};
    /* Where one cluster has an array and another a job, store_find_run() asks which is meant. */
    const int64_t kind = db_run(
        store,
        "WITH runs AS (SELECT cluster, array_id IS ?3 AS in_array, " JOBROWS_MOMENT " AS moment"
        "  FROM jobs WHERE " IN_REACH " AND (array_id = ?3 OR " HAS_ID "))"
        " SELECT CASE WHEN in_array AND NOT EXISTS (SELECT 1 FROM runs AS other"
        "  WHERE NOT other.in_array AND other.cluster != latest.cluster) THEN ?5 ELSE ?6 END"
        " FROM (SELECT * FROM runs ORDER BY moment DESC LIMIT 1) AS latest",
        DB_VALUES(QUERY_VALUES(&search), db_integer(ID_OF_ARRAY), db_integer(ID_OF_JOB)));
    const bool waits = kind == ID_OF_NOTHING && find_range(&search);
    struct errtext ignored;
    return db_finish(store, &ignored) != 0 || waits ? ID_OF_JOB : (enum id_kind)kind;
}

void stored_run_clear(struct stored_run *run)
{
    cJSON_Delete(run->rows);
    record_set_clear(&run->records);
    free(run->component);
    *run = (struct stored_run){0};
}
