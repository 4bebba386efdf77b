#include "config.h"

#include "sql/derive.h"
#include "sql/runs.h"

#include <errno.h>

static void write_names(struct store *store, int64_t run_id, const struct job *job)
{
    const struct record_job *about = job->about;
    db_run(store,
           "UPDATE jobs SET job_id = ?, array_id = ?, array_task = ?, het_offset = ?,"
           " user_name = ?, job_name = ?, tag = ?, scope = ?, partition = ?, account = ?"
           " WHERE run_id = ?",
           DB_VALUES(db_text(job->id), db_text(about->array_id), db_text(about->array_task),
                     db_figure(about->het_offset), db_text(about->user), db_text(about->name),
                     db_text(about->tag), db_text(about->scope), db_text(job->slurm.partition),
                     db_text(job->slurm.account), db_integer(run_id)));
}

static void write_outcome(struct store *store, int64_t run_id, const struct job *job)
{
    db_run(store,
           "UPDATE jobs SET state = ?, exit_code = ?, signal = ?, submit_time = ?, start_time = ?,"
           " end_time = ?, wall_seconds = ?, limit_seconds = ? WHERE run_id = ?",
           DB_VALUES(db_text(job->state), db_figure(job->exit_code), db_figure(job->signal),
                     db_figure(job->slurm.submitted), db_figure(job->started),
                     db_figure(job->ended), db_figure(job->wall_seconds),
                     db_figure(job->slurm.limit_seconds), db_integer(run_id)));
}

static void write_use(struct store *store, int64_t run_id, const struct job *job)
{
    db_run(store,
           "UPDATE jobs SET nodes = ?, covered_nodes = ?, cpus = ?, covered_cpus = ?,"
           " cpu_seconds = ?, memory_peak_bytes = ?, memory_requested_bytes = ?,"
           " covered_memory_bytes = ?, read_bytes = ?, write_bytes = ? WHERE run_id = ?",
           DB_VALUES(db_figure((double)job->host_count), db_figure((double)job->covered_host_count),
                     db_figure(job->cpus), db_figure(job->covered_cpus),
                     db_figure(job->use.cpu_seconds), db_figure(job->use.memory_peak_bytes),
                     db_figure(job->memory_requested_bytes), db_figure(job->covered_memory_bytes),
                     db_figure(job->use.read_bytes), db_figure(job->use.write_bytes),
                     db_integer(run_id)));
}

static void derive_component(struct store *store, int64_t run_id, const char *raw_id,
                             const struct record_set *records)
{
    errno = 0;
    struct job *job = job_create(records->items, records->count, raw_id);
    /* A job that claims too many nodes keeps the row it has, and must not hold up the others. */
    if (job) {
        write_names(store, run_id, job);
        write_outcome(store, run_id, job);
        write_use(store, run_id, job);
    } else if (errno == ENOMEM) {
        db_fail(store, "cannot add up job %s: out of memory", raw_id);
    }
    job_destroy(job);
    db_run(store, "DELETE FROM changed_runs WHERE run_id = ?", DB_VALUES(db_integer(run_id)));
}

/* One component's records may say how the others ended, so all are derived together. */
static void derive_run(struct store *store, int64_t run_id)
{
    struct record_set records = {0};
    runs_load(store, run_id, RECORD_TOTALS, &records);
    sqlite3_stmt *components = runs_components(store, run_id);
    while (db_next(store, components))
        derive_component(store, sqlite3_column_int64(components, 0), db_column_text(components, 1),
                         &records);
    record_set_clear(&records);
}

void derive_changed_runs(struct store *store)
{
    int64_t run_id;
    while ((run_id = db_run(store, "SELECT min(run_id) FROM changed_runs", NULL)))
        derive_run(store, run_id);
}
