#include "config.h"

#include "common/record/read.h"
#include "sql/derive.h"
#include "sql/runs.h"

#include <stdlib.h>

/* ?3 is a run to leave out. The id of nomad run is a process's, which tells nothing
 * between hosts. */
#define ITS_CLUSTER "coalesce(?4, (SELECT cluster FROM jobs WHERE run_id = ?3))"
#define IN_ITS_CLUSTER SAME_CLUSTER("cluster", ITS_CLUSTER)
static const char find_match[] =
    "SELECT run_id FROM jobs WHERE raw_id = ?1 AND uid = ?2 AND run_id != ?3"
    " AND NOT (accounted AND ?3) AND " IN_ITS_CLUSTER
    " AND EXISTS (SELECT 1 FROM job_records AS r WHERE r.run_id = jobs.run_id"
    "             AND (token = ?5 OR (last_time >= ?6 AND first_time <= ?7"
    "             AND ?1 NOT GLOB 'run-*')))"
    " ORDER BY accounted DESC, run_id LIMIT 1";

/* The run in accounting that overlaps ?5 to ?6 most, or misses it by no more than clocks differ.
 * One last seen waiting may have started since, and none lasts beyond the next. */
/* clang-format off */
#define LAST_SUBMITTED_BEFORE                                                                      \
    "(SELECT submit_time FROM jobs WHERE raw_id = ?1 AND accounted AND cluster IS ?2"              \
    " AND submit_time < ?5 - 70 ORDER BY submit_time DESC LIMIT 1)"
static const char find_accounted[] =
    "SELECT run_id, min(?6, coalesce(end_time + 1 + 59 * whole_minutes, ?6),"
    "   (SELECT coalesce(min(submit_time + 59 * whole_minutes) + 1, ?6) FROM jobs AS next"
    "     WHERE next.raw_id = ?1 AND next.accounted AND next.submit_time > jobs.submit_time"
    "     AND next.submit_time <= ?6 AND" SAME_CLUSTER("next.cluster", "jobs.cluster") "))"
    "   - max(?5, coalesce(start_time, CASE WHEN unfinished_at THEN submit_time END)) AS overlap"
    " FROM jobs WHERE" RUNS_SUBMITTED("?1, ?7", LAST_SUBMITTED_BEFORE, "?6 + 3600")
    " AND accounted AND" SAME_CLUSTER("cluster", "?2")
    " AND coalesce(uid = ?3, user_name = ?4, 1) AND overlap > -10"
    " ORDER BY overlap DESC, submit_time DESC LIMIT 1";

static const char find_components[] =
    "SELECT run_id, raw_id FROM jobs WHERE run_id = ?1 UNION ALL"
    " SELECT other.run_id, other.raw_id FROM jobs AS own JOIN jobs AS other USING (het_id, uid)"
    " WHERE own.run_id = ?1 AND other.raw_id != own.raw_id"
    " AND" SAME_CLUSTER("other.cluster", "own.cluster")
    " AND EXISTS (SELECT 1 FROM job_records AS r WHERE r.run_id = other.run_id"
    "   AND (token IN (SELECT token FROM job_records WHERE run_id = ?1)"
    "     OR (last_time >= (SELECT min(first_time) FROM job_records WHERE run_id = ?1)"
    "         AND first_time <= (SELECT max(last_time) FROM job_records WHERE run_id = ?1))))"
    " ORDER BY 2, 1";
/* clang-format on */

static int64_t create_run(struct store *store, const struct record_job *job, double first_time)
{
    db_run(store,
           "INSERT INTO jobs (raw_id, job_id, uid, user_name, start_time)"
           " VALUES (?1, ?1, ?2, ?3, ?4)",
           DB_VALUES(db_text(job->id), db_figure(job->uid), db_text(job->user),
                     db_figure(first_time)));
    return sqlite3_last_insert_rowid(store->db);
}

static void absorb(struct store *store, int64_t run_id, int64_t other)
{
    const struct db_value *runs = DB_VALUES(db_integer(run_id), db_integer(other));
    db_run(store,
           "UPDATE jobs SET (cluster, het_id) = (SELECT coalesce(jobs.cluster, o.cluster),"
           " coalesce(jobs.het_id, o.het_id) FROM jobs AS o WHERE o.run_id = ?2) WHERE run_id = ?1",
           runs);
    db_run(store, "UPDATE job_records SET run_id = ?1 WHERE run_id = ?2", runs);
    db_run(store, "DELETE FROM jobs WHERE run_id = ?2", runs);
    db_run(store, "DELETE FROM changed_runs WHERE run_id = ?2", runs);
}

/* Runs are matched by these columns, so they cannot wait for the commit. */
static void claim(struct store *store, int64_t run_id, const char *raw_id, const char *cluster,
                  const char *het_id, double uid)
{
    db_run(store,
           "UPDATE jobs SET raw_id = ?2, cluster = coalesce(cluster, ?3),"
           " het_id = coalesce(het_id, ?4), uid = coalesce(uid, ?5) WHERE run_id = ?1",
           DB_VALUES(db_integer(run_id), db_text(raw_id), db_text(cluster), db_text(het_id),
                     db_figure(uid)));
    db_run(store, "INSERT OR IGNORE INTO changed_runs VALUES (?)", DB_VALUES(db_integer(run_id)));
}

int64_t runs_join(struct store *store, const struct record_job *job, double first_time,
                  double last_time)
{
    char task_id[48] = "";
    if (job->array_id && job->array_task)
        snprintf(task_id, sizeof(task_id), "%s_%s", job->array_id, job->array_task);
    else if (job->het_id)
        snprintf(task_id, sizeof(task_id), "%s+%.0f", job->het_id, job->het_offset);
    int64_t run_id = db_run(store, find_accounted,
                            DB_VALUES(db_text(job->id), db_text(job->cluster), db_figure(job->uid),
                                      db_text(job->user), db_figure(first_time),
                                      db_figure(last_time), db_text(task_id)));
    int64_t match;
    while ((match = db_run(store, find_match,
                           DB_VALUES(db_text(job->id), db_figure(job->uid), db_integer(run_id),
                                     db_text(job->cluster), db_text(job->run),
                                     db_figure(first_time), db_figure(last_time))))) {
        if (run_id)
            absorb(store, run_id, match);
        else
            run_id = match;
    }
    if (!run_id)
        run_id = create_run(store, job, first_time);
    claim(store, run_id, job->id, job->cluster, job->het_id, job->uid);
    return run_id;
}

/* Columns: record_id, run_id, raw_id, cluster, uid, user_name, het_id, job_id, first_time,
 * last_time and accounted. The records are in the order of their start. Those of a run that has
 * none near this one stay where they are, unless this one may be what ends that run. */
/* clang-format off */
static const char list_records[] =
    "SELECT record_id, j.run_id, r.raw_id, r.cluster, j.uid, j.user_name, j.het_id, j.job_id,"
    " first_time, last_time, j.accounted FROM jobs AS own"
    " JOIN jobs AS j ON (j.raw_id = own.raw_id OR j.job_id = own.raw_id)"
    " JOIN job_records AS r ON r.run_id = j.run_id"
    " WHERE own.run_id = ? AND" SAME_CLUSTER("j.cluster", "own.cluster")
    " AND (j.run_id = own.run_id OR (j.accounted AND j.end_time ISNULL)"
    "   OR EXISTS (SELECT 1 FROM job_records AS near WHERE near.run_id = j.run_id"
    "     AND coalesce(near.last_time > coalesce(own.submit_time, own.start_time) - 120, 1)"
    "     AND coalesce(near.first_time < own.end_time + 120, 1)))"
    " ORDER BY first_time + 0";
/* clang-format on */

/* Where a node's clock is far off, its record stays with the others that have its token. */
static const char find_sibling[] =
    "SELECT other.run_id FROM job_records AS own JOIN job_records AS other USING (raw_id, token)"
    " JOIN jobs ON jobs.run_id = other.run_id WHERE own.record_id = ?1 AND other.record_id != ?1"
    " AND uid = ?2 AND accounted AND other.last_time >= start_time"
    " AND coalesce(other.first_time <= end_time + 1, 1)";

/* clang-format off */
static const char find_fellow[] =
    "SELECT other.run_id FROM job_records AS own JOIN job_records AS other"
    " USING (raw_id) JOIN jobs ON jobs.run_id = other.run_id WHERE own.record_id = ?1"
    " AND uid = ?2 AND NOT accounted AND" SAME_CLUSTER("other.cluster", "own.cluster")
    " AND (other.token = own.token"
    "   OR (other.last_time >= own.first_time AND other.first_time <= own.last_time))";
/* clang-format on */

static int64_t accounted_run_of(struct store *store, sqlite3_stmt *record)
{
    return db_run(
        store, find_accounted,
        DB_VALUES(db_text(db_column_text(record, 2)), db_text(db_column_text(record, 3)),
                  db_figure(sqlite3_column_double(record, 4)), db_text(db_column_text(record, 5)),
                  db_figure(sqlite3_column_double(record, 8)),
                  db_figure(sqlite3_column_double(record, 9)), db_text(db_column_text(record, 7))));
}

/* The run for a record that overlaps none of accounting's. */
static int64_t other_run_of(struct store *store, sqlite3_stmt *record)
{
    const struct db_value *ids = DB_VALUES(db_integer(sqlite3_column_int64(record, 0)),
                                           db_figure(sqlite3_column_double(record, 4)));
    const int64_t sibling = db_run(store, find_sibling, ids);
    if (sibling || !sqlite3_column_int(record, 10))
        return sibling ? sibling : sqlite3_column_int64(record, 1);
    const int64_t fellow = db_run(store, find_fellow, ids);
    const struct record_job job = {.id = (char *)db_column_text(record, 2),
                                   .uid = sqlite3_column_double(record, 4),
                                   .user = (char *)db_column_text(record, 5)};
    return fellow ? fellow : create_run(store, &job, sqlite3_column_double(record, 8));
}

static void move_record(struct store *store, sqlite3_stmt *record, int64_t to)
{
    const int64_t from = sqlite3_column_int64(record, 1);
    claim(store, to, db_column_text(record, 2), db_column_text(record, 3),
          db_column_text(record, 6), sqlite3_column_double(record, 4));
    if (to == from)
        return;
    db_run(store, "UPDATE job_records SET run_id = ? WHERE record_id = ?",
           DB_VALUES(db_integer(to), db_integer(sqlite3_column_int64(record, 0))));
    derive_forget_records(store, from);
    const struct db_value *left = DB_VALUES(db_integer(from));
    if (db_run(store, "SELECT 1 FROM job_records WHERE run_id = ?", left)) {
        db_run(store, "INSERT OR IGNORE INTO changed_runs VALUES (?)", left);
    } else {
        db_run(store, "DELETE FROM changed_runs WHERE run_id = ?", left);
        db_run(store, "DELETE FROM jobs WHERE run_id = ? AND NOT accounted", left);
    }
}

/* The list is sorted before its first row comes, so moving records does not disturb it. */
void runs_share_out(struct store *store, int64_t run_id)
{
    size_t left_over = 0;
    sqlite3_stmt *records = db_query(store, list_records, DB_VALUES(db_integer(run_id)));
    while (db_next(store, records)) {
        const int64_t to = accounted_run_of(store, records);
        if (to)
            move_record(store, records, to);
        left_over += !to;
    }
    if (left_over == 0)
        return;
    records = db_query(store, list_records, DB_VALUES(db_integer(run_id)));
    while (db_next(store, records)) {
        if (!accounted_run_of(store, records))
            move_record(store, records, other_run_of(store, records));
    }
}

sqlite3_stmt *runs_components(struct store *store, int64_t run_id)
{
    return db_query(store, find_components, DB_VALUES(db_integer(run_id)));
}

struct record *runs_parse_record(const char *text, enum record_detail detail, const char *label,
                                 struct errtext *err)
{
    /* The series come last, and are nearly all the cost of parsing. */
    const char *series = detail == RECORD_TOTALS ? strstr(text, "\n{\"probe\":") : NULL;
    if (!series)
        return record_from_text(text, label, err);
    char *totals = strndup(text, (size_t)(series - text) + 1);
    if (!totals) {
        errtext_set(err, "cannot read %s: out of memory", label);
        return NULL;
    }
    struct record *record = record_from_text(totals, label, err);
    free(totals);
    return record;
}

static void load_component(struct store *store, int64_t run_id, enum record_detail detail,
                           struct record_set *set)
{
    sqlite3_stmt *rows = db_query(store,
                                  "SELECT record, 'record ' || record_id FROM job_records"
                                  " WHERE run_id = ? ORDER BY node, started_ms",
                                  DB_VALUES(db_integer(run_id)));
    while (db_next(store, rows)) {
        struct errtext err = {"out of memory"};
        const char *text = db_column_text(rows, 0);
        struct record *record =
            text ? runs_parse_record(text, detail, db_column_text(rows, 1), &err) : NULL;
        if (!record || record_set_add(set, record) != 0)
            db_fail(store, "cannot read %s: %s", store->path, err.text);
    }
}

void runs_load(struct store *store, int64_t run_id, enum record_detail detail,
               struct record_set *set)
{
    sqlite3_stmt *components = runs_components(store, run_id);
    while (db_next(store, components))
        load_component(store, sqlite3_column_int64(components, 0), detail, set);
    if (set->count == 0)
        db_fail(store, "%s holds no record of that run", store->path);
}
