#include "config.h"

#include "common/record/read.h"
#include "sql/runs.h"

#include <stdlib.h>

/* ?3 is a run to leave out. A missing cluster name matches any. */
static const char find_match[] =
    "SELECT run_id FROM jobs WHERE raw_id = ?1 AND uid = ?2 AND run_id != ?3"
    " AND coalesce(cluster = coalesce(?4, (SELECT cluster FROM jobs WHERE run_id = ?3)), 1)"
    " AND EXISTS (SELECT 1 FROM job_records AS r WHERE r.run_id = jobs.run_id"
    "             AND (token = ?5 OR (last_time >= ?6 AND first_time <= ?7)))"
    " ORDER BY run_id LIMIT 1";

static const char find_components[] =
    "SELECT run_id, raw_id FROM jobs WHERE run_id = ?1 UNION ALL"
    " SELECT other.run_id, other.raw_id FROM jobs AS own JOIN jobs AS other USING (het_id, uid)"
    " WHERE own.run_id = ?1 AND other.raw_id != own.raw_id"
    " AND coalesce(other.cluster = own.cluster, 1)"
    " AND EXISTS (SELECT 1 FROM job_records AS r WHERE r.run_id = other.run_id"
    "   AND (token IN (SELECT token FROM job_records WHERE run_id = ?1)"
    "     OR (last_time >= (SELECT min(first_time) FROM job_records WHERE run_id = ?1)"
    "         AND first_time <= (SELECT max(last_time) FROM job_records WHERE run_id = ?1))))"
    " ORDER BY 2, 1";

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

int64_t runs_join(struct store *store, const struct record_job *job, double first_time,
                  double last_time)
{
    int64_t run_id = 0, match;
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
    /* Runs are matched by these two, so they cannot wait for the commit. */
    db_run(store,
           "UPDATE jobs SET cluster = coalesce(cluster, ?2), het_id = coalesce(het_id, ?3)"
           " WHERE run_id = ?1",
           DB_VALUES(db_integer(run_id), db_text(job->cluster), db_text(job->het_id)));
    db_run(store, "INSERT OR IGNORE INTO changed_runs VALUES (?)", DB_VALUES(db_integer(run_id)));
    return run_id;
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
