/* tell.c - the sending side. A word on a job is all that accounting has said of it so far, so any
 * earlier word may be lost or come late. */
#include "config.h"

#include "common/text.h"
#include "sql/forward/forward.h"
#include "sql/forward/readings.h"
#include "sql/jobrows.h"

/* An item is passed on once it has ITEM_BYTES, and a turn ends after some hundreds of rows. */
enum { ITEM_BYTES = 256 << 10, STEPS_PER_ROW = 200, TURN_JOBS = 500, TURN_ROWS = 2000 };
enum { TURN_READINGS = 200 };

/* The item that is being filled. */
struct packing {
    struct forwarder *forwarder;
    struct forward_item item;
    char *cluster;
    size_t bytes;
};

static void pass_on(struct packing *packing)
{
    struct forwarder *forwarder = packing->forwarder;
    const size_t rows = (size_t)cJSON_GetArraySize(packing->item.rows);
    struct errtext err;
    packing->item.cluster = packing->cluster;
    if (rows > 0 && !forwarder->store->failed) {
        if (forwarder->take(forwarder->context, &packing->item, &err) == 0)
            forwarder->rows += rows;
        else
            db_fail(forwarder->store, "%s", err.text);
    }
    cJSON_Delete(packing->item.rows);
    free(packing->cluster);
    packing->item.rows = NULL;
    packing->cluster = NULL;
    packing->bytes = 0;
}

/* Takes over row. */
static void pack(struct packing *packing, const char *cluster, cJSON *row)
{
    if (packing->bytes >= ITEM_BYTES || !same(packing->cluster, cluster))
        pass_on(packing);
    if (!packing->item.rows) {
        packing->item.rows = cJSON_CreateArray();
        text_set(&packing->cluster, cluster);
    }
    char *text = cJSON_PrintUnformatted(row);
    if (text && packing->cluster && cJSON_AddItemToArray(packing->item.rows, row)) {
        packing->bytes += strlen(text);
    } else {
        db_fail(packing->forwarder->store, "cannot forward: out of memory");
        cJSON_Delete(row);
    }
    free(text);
}

/* Without what is not known. */
static cJSON *object_of(struct store *store, sqlite3_stmt *row)
{
    cJSON *object = jobrows_to_json(store, row);
    for (cJSON *next, *field = object ? object->child : NULL; field; field = next) {
        next = field->next;
        if (cJSON_IsNull(field))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, field));
    }
    return object;
}

/* Where records have given a run its end or its use, that is theirs to tell. The hub then takes
 * accounting's figures from the steps, as derive_forget_records() would. */
#define ENDED_BY_RECORDS "unfinished_at NOT NULL AND end_time NOT NULL"
#define UNLESS_BY_RECORDS(column) " iif(" ENDED_BY_RECORDS ", NULL, " #column ") AS " #column ","
#define FROM_SACCT(column, monitors)                                                               \
    " iif(use_source = 'sacct' AND NOT from_monitor & " #monitors ", " #column ", NULL)"           \
    " AS " #column ","

/* clang-format off */
static const char select_job[] =
    "SELECT nullif(raw_id, job_id) AS raw_id, job_id, uid, user_name, group_name, account,"
    " job_name, partition, qos, iif(" ENDED_BY_RECORDS ", 'RUNNING', state) AS state, reason,"
    " node_list, work_dir, submit_time, eligible_time, start_time, limit_seconds, nodes, cpus,"
    " memory_requested_bytes, gpus, gpus_requested, gpu_type, workflow_name,"
    UNLESS_BY_RECORDS(exit_code) UNLESS_BY_RECORDS(signal) UNLESS_BY_RECORDS(end_time)
    UNLESS_BY_RECORDS(wall_seconds)
    FROM_SACCT(cpu_seconds, 0) FROM_SACCT(memory_peak_bytes, 1) FROM_SACCT(read_bytes, 2)
    FROM_SACCT(write_bytes, 4)
    " nullif(use_source != 'sacct', 0) AS use_in_steps, nullif(whole_minutes, 0) AS whole_minutes"
    " FROM jobs WHERE run_id = ?";
/* clang-format on */

static const char select_steps[] =
    "SELECT step_id, step_name, state, exit_code, signal, start_time, wall_seconds, nodes, tasks,"
    " cpus, cpu_seconds, memory_peak_bytes, read_bytes, write_bytes FROM job_steps"
    " WHERE run_id = ?";

/* A run as an array of rows, each with the job and some of its steps. */
static cJSON *word_on(struct store *store, int64_t run_id)
{
    const struct db_value run = db_integer(run_id);
    cJSON *job = NULL, *word = cJSON_CreateArray(), *steps = NULL;
    for (sqlite3_stmt *row = db_query(store, select_job, &run); db_next(store, row);)
        job = object_of(store, row);
    sqlite3_stmt *step = db_query(store, select_steps, &run);
    for (size_t count = 0; db_next(store, step); count++) {
        if (count % STEPS_PER_ROW == 0) {
            cJSON *row = cJSON_Duplicate(job, true);
            steps = cJSON_AddArrayToObject(row, "steps");
            cJSON_AddItemToArray(word, row);
        }
        if (!cJSON_AddItemToArray(steps, object_of(store, step)))
            db_fail(store, "cannot forward: out of memory");
    }
    if (steps || !cJSON_AddItemToArray(word, job))
        cJSON_Delete(job);
    return word;
}

/* Cut to what a figure holds exactly. */
static int64_t digest_of(struct store *store, const cJSON *word)
{
    char *text = cJSON_PrintUnformatted(word);
    if (!text)
        db_fail(store, "cannot forward: out of memory");
    const uint64_t digest = text_hash(text ? text : "");
    free(text);
    return (int64_t)((digest ^ digest >> 52) & ((UINT64_C(1) << 52) - 1));
}

static bool tell_jobs(struct forwarder *forwarder)
{
    static const char select_due[] =
        "SELECT run_id, changes, digest, coalesce(cluster, '') FROM (SELECT * FROM forward_jobs"
        " WHERE changes > 0 ORDER BY run_id DESC LIMIT ?) LEFT JOIN jobs USING (run_id)"
        " ORDER BY 4, 1";
    struct store *store = forwarder->store;
    if (!db_run(store, "SELECT 1 FROM forward_jobs WHERE changes > 0", NULL))
        return false;
    /* In milliseconds, and committed first, so that no two different words share it. */
    db_script(store, "BEGIN IMMEDIATE");
    db_run(store, "UPDATE forwarding SET told_time = max(told_time + 0.002, ?)",
           DB_VALUES(db_figure(forwarder->now)));
    const int64_t told = db_run(store, "SELECT told_time * 1000 FROM forwarding", NULL);
    db_script(store, "COMMIT; BEGIN");
    struct packing packing = {.forwarder = forwarder,
                              .item = {.table = "jobs", .time = (double)told / 1000}};
    struct db_value done[TURN_JOBS][3];
    size_t count = 0;
    sqlite3_stmt *due = db_query(store, select_due, DB_VALUES(db_integer(TURN_JOBS)));
    for (; db_next(store, due); count++) {
        cJSON *word = word_on(store, sqlite3_column_int64(due, 0));
        const int64_t digest = digest_of(store, word);
        /* sacct lists a job that waits, or has just ended, again at every pass. */
        while (word && word->child && digest != sqlite3_column_int64(due, 2))
            pack(&packing, db_column_text(due, 3), cJSON_DetachItemFromArray(word, 0));
        cJSON_Delete(word);
        done[count][0] = db_figure(db_column_figure(due, 0));
        done[count][1] = db_figure(db_column_figure(due, 1));
        done[count][2] = db_integer(digest);
    }
    db_script(store, "COMMIT");
    pass_on(&packing);
    db_script(store, "BEGIN IMMEDIATE");
    for (size_t i = 0; i < count; i++)
        db_run(store,
               "UPDATE forward_jobs SET changes = max(changes - ?2, 0), digest = ?3"
               " WHERE run_id = ?1",
               done[i]);
    db_commit_and_yield(store);
    return true;
}

/* The newest of a table's readings that are due, which are left in the table `told`. */
static size_t pack_readings(struct forwarder *forwarder, const struct reading_table *table)
{
    struct store *store = forwarder->store;
    struct packing packing = {
        .forwarder = forwarder,
        .item = {.table = table->name, .time = forwarder->now, .is_sample = table->is_sample}};
    sqlite3_stmt *select = reading_select(store, table);
    sqlite3_stmt *due = db_query(store,
                                 "SELECT cluster, time, is_history FROM forward_readings"
                                 " WHERE name = ? ORDER BY time DESC",
                                 DB_VALUES(db_text(table->name)));
    size_t readings = 0;
    for (size_t rows = 0; rows < TURN_ROWS && readings < TURN_READINGS && db_next(store, due);
         readings++) {
        const struct db_value key[] = {db_text(db_column_text(due, 0)),
                                       db_figure(db_column_figure(due, 1)),
                                       db_figure(db_column_figure(due, 2))};
        for (db_bind(store, select, key); db_next(store, select); rows++)
            pack(&packing, key[0].text, object_of(store, select));
        db_run(store, "INSERT INTO told VALUES (?, ?, ?)", key);
    }
    sqlite3_reset(due);
    sqlite3_finalize(select);
    pass_on(&packing);
    return readings;
}

static bool tell_readings(struct forwarder *forwarder, const struct reading_table *table)
{
    struct store *store = forwarder->store;
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS told (cluster TEXT, time REAL,"
                     " is_history INTEGER); DELETE FROM told");
    if (pack_readings(forwarder, table) == 0)
        return false;
    db_scriptf(store,
               "BEGIN IMMEDIATE; DELETE FROM forward_readings"
               " WHERE (time, name, cluster) IN (SELECT time, %Q, cluster FROM told)",
               table->name);
    if (table->is_sample && forwarder->drops_samples)
        db_scriptf(store,
                   "DELETE FROM %s WHERE (time, cluster) IN"
                   " (SELECT time, cluster FROM told WHERE NOT is_history)",
                   table->name);
    db_commit_and_yield(store);
    return true;
}

/* What other hosts have sent goes upward in their own parcels, so it is left out. */
static void begin_with_history(const struct forwarder *forwarder)
{
    struct store *store = forwarder->store;
    db_script(store,
              "BEGIN IMMEDIATE; INSERT OR IGNORE INTO forwarding VALUES (1, 0);"
              "DELETE FROM forward_jobs; INSERT INTO forward_jobs (run_id) SELECT run_id"
              " FROM jobs WHERE accounted AND run_id NOT IN (SELECT run_id FROM heard_jobs)");
    /* It leaps from one time to the next, and so reads one row of each. */
    for (const struct reading_table *table = reading_tables; table->name; table++)
        db_scriptf(store,
                   "WITH RECURSIVE times (moment) AS (SELECT min(%s) FROM %s UNION ALL"
                   "  SELECT (SELECT min(%s) FROM %s WHERE %s > moment) FROM times"
                   "  WHERE moment NOT NULL)"
                   " INSERT OR IGNORE INTO forward_readings SELECT moment, %Q, %Q, 1 FROM times"
                   " WHERE moment < coalesce((SELECT time FROM bookmarks"
                   "  WHERE cluster = %Q AND name = '" FIRST_HEARD "'), 1e99)",
                   table->time, table->name, table->time, table->name, table->time, table->name,
                   forwarder->cluster, forwarder->cluster);
    db_script(store, "COMMIT");
}

int forward_some(struct forwarder *forwarder, struct errtext *err)
{
    if (!db_run(forwarder->store, "SELECT 1 FROM forwarding", NULL))
        begin_with_history(forwarder);
    /* All take a turn, so that years of jobs do not hold back the state of the queue. */
    bool did_any = tell_jobs(forwarder);
    for (const struct reading_table *table = reading_tables; table->name; table++)
        did_any |= tell_readings(forwarder, table);
    return db_finish(forwarder->store, err) == 0 ? did_any : -1;
}
