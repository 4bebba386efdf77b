#include "config.h"

#include "common/run.h"
#include "sql/derive.h"
#include "sql/runs.h"

#include <errno.h>

/* ?1 is the run in each of these statements. */
#define UNLESS_ACCOUNTED(column, place)                                                            \
    " " #column " = coalesce(CASE WHEN accounted THEN " #column " END, ?" #place ")"

static void write_names(struct store *store, int64_t run_id, const struct job *job)
{
    /* clang-format off */
    static const char sql[] =
        "UPDATE jobs SET tag = ?2, scope = ?3, waiting_tasks = NULL,"
        " job_id = CASE WHEN accounted AND (array_task NOT NULL OR het_offset NOT NULL)"
        "   THEN job_id ELSE ?4 END,"
        UNLESS_ACCOUNTED(array_id, 5) "," UNLESS_ACCOUNTED(array_task, 6) ","
        UNLESS_ACCOUNTED(het_offset, 7) "," UNLESS_ACCOUNTED(user_name, 8) ","
        UNLESS_ACCOUNTED(job_name, 9) "," UNLESS_ACCOUNTED(partition, 10) ","
        UNLESS_ACCOUNTED(account, 11) " WHERE run_id = ?1";
    /* clang-format on */
    const struct record_job *about = job->about;
    db_run(store, sql,
           DB_VALUES(db_integer(run_id), db_text(about->tag), db_text(about->scope),
                     db_text(job->id), db_text(about->array_id), db_text(about->array_task),
                     db_figure(about->het_offset), db_text(about->user), db_text(about->name),
                     db_text(job->slurm.partition), db_text(job->slurm.account)));
}

/* A record has the id of its array or heterogeneous job from the job's environment. Where that id
 * is another user's job, and not an old one whose id has come round again, the claim is dropped.
 * Either of the two may be stored first. */
static void drop_false_kinship(struct store *store, int64_t run_id, const char *raw_id)
{
    /* clang-format off */
    static const char sql[] =
        "UPDATE jobs SET job_id = raw_id, array_id = NULL, array_task = NULL, het_id = NULL,"
        " het_offset = NULL WHERE (run_id = ?1 OR array_id = ?2 OR het_id = ?2)"
        " AND EXISTS (SELECT 1 FROM job_records WHERE run_id = jobs.run_id)"
        " AND EXISTS (SELECT 1 FROM jobs AS named"
        "   WHERE named.raw_id IN (jobs.array_id, jobs.het_id)"
        "   AND" SAME_CLUSTER("named.cluster", "jobs.cluster")
        "   AND abs(coalesce(named.start_time, named.submit_time) - jobs.start_time) < 30 * 86400"
        "   GROUP BY named.raw_id"
        "   HAVING min(coalesce(named.uid != jobs.uid, named.user_name != jobs.user_name, 0)))";
    /* clang-format on */
    db_run(store, sql, DB_VALUES(db_integer(run_id), db_text(raw_id)));
}

static void write_allocation(struct store *store, int64_t run_id, const struct job *job)
{
    /* clang-format off */
    static const char sql[] =
        "UPDATE jobs SET"
        UNLESS_ACCOUNTED(submit_time, 2) "," UNLESS_ACCOUNTED(start_time, 3) ","
        UNLESS_ACCOUNTED(limit_seconds, 4) "," UNLESS_ACCOUNTED(nodes, 5) ","
        UNLESS_ACCOUNTED(cpus, 6) "," UNLESS_ACCOUNTED(memory_requested_bytes, 7)
        " WHERE run_id = ?1";
    /* clang-format on */
    db_run(store, sql,
           DB_VALUES(db_integer(run_id), db_figure(job->slurm.submitted), db_figure(job->started),
                     db_figure(job->slurm.limit_seconds), db_figure((double)job->host_count),
                     db_figure(job->cpus), db_figure(job->memory_requested_bytes)));
}

static void write_outcome(struct store *store, int64_t run_id, const struct job *job)
{
    const bool saw_the_end = !same(job->about->scope, SCOPE_STEPS) && !same(job->state, "UNKNOWN");
    db_run(store,
           "UPDATE jobs SET state = ?2, exit_code = ?3, signal = ?4, end_time = ?5,"
           " wall_seconds = ?6 WHERE run_id = ?1"
           " AND (NOT accounted OR (?7 AND (unfinished_at NOT NULL OR state = 'UNKNOWN')))",
           DB_VALUES(db_integer(run_id), db_text(job->state), db_figure(job->exit_code),
                     db_figure(job->signal), db_figure(job->ended), db_figure(job->wall_seconds),
                     db_integer(saw_the_end)));
    /* Slurm counts whole seconds, and knows of the OOM killer only with some of its plugins. */
    db_run(store,
           "UPDATE jobs SET wall_seconds = coalesce(nullif(wall_seconds, 0), ?2, wall_seconds),"
           " state = CASE WHEN ?3 AND state IN ('FAILED', 'COMPLETED') THEN 'OUT_OF_MEMORY'"
           "   ELSE state END WHERE run_id = ?1 AND accounted",
           DB_VALUES(db_integer(run_id), db_figure(job->wall_seconds),
                     db_integer(saw_the_end && same(job->state, "OUT_OF_MEMORY"))));
    /* Before Slurm 25.11, sacct takes 128 off an exit code that has that much. */
    db_run(store,
           "UPDATE jobs SET exit_code = ?2, signal = ?3 WHERE run_id = ?1 AND ?4"
           " AND (exit_code IS NULL OR exit_code + 128 = ?2) AND signal IS NULL",
           DB_VALUES(db_integer(run_id), db_figure(job->exit_code), db_figure(job->signal),
                     db_integer(saw_the_end)));
}

static void forget_monitors_use(struct store *store, int64_t run_id)
{
    db_run(store,
           "UPDATE jobs SET from_monitor = 0,"
           " memory_peak_bytes = CASE WHEN NOT from_monitor & 1 THEN memory_peak_bytes END,"
           " read_bytes = CASE WHEN NOT from_monitor & 2 THEN read_bytes END,"
           " write_bytes = CASE WHEN NOT from_monitor & 4 THEN write_bytes END"
           " WHERE run_id = ? AND from_monitor",
           DB_VALUES(db_integer(run_id)));
}

/* Without a jobacct_gather plugin, sacct has CPU time and nothing else. */
static void fill_gaps_from_monitor(struct store *store, int64_t run_id, const struct job *job)
{
    db_run(store,
           "UPDATE jobs SET from_monitor = (memory_peak_bytes IS NULL AND ?2 NOT NULL)"
           "   + 2 * (read_bytes IS NULL AND ?3 NOT NULL)"
           "   + 4 * (write_bytes IS NULL AND ?4 NOT NULL),"
           " memory_peak_bytes = coalesce(memory_peak_bytes, ?2),"
           " read_bytes = coalesce(read_bytes, ?3), write_bytes = coalesce(write_bytes, ?4)"
           " WHERE run_id = ?1 AND use_source = 'sacct' AND coalesce(nodes <= ?5, 1)",
           DB_VALUES(db_integer(run_id), db_figure(job->use.memory_peak_bytes),
                     db_figure(job->use.read_bytes), db_figure(job->use.write_bytes),
                     db_figure((double)job->covered_host_count)));
}

/* sacct's figures stay where the records have none, span only some of the job's steps, or are the
 * monitor's, which misses the end. The CPUs count for the share of Slurm's elapsed time that the
 * records span. */
static void write_use(struct store *store, int64_t run_id, const struct job *job)
{
    const bool measured = known(job->use.cpu_seconds) || known(job->use.memory_peak_bytes);
    const bool is_whole = !same(job->about->scope, SCOPE_STEPS) && job->missed.nodes == 0;
    const char *source = job->missed.nodes > 0 ? "monitor" : "sampler";
    forget_monitors_use(store, run_id);
    db_run(store,
           "UPDATE jobs SET use_source = ?2, covered_nodes = ?3,"
           " covered_cpus = ?4 * coalesce(?5 / wall_seconds, 1), covered_memory_bytes = ?6,"
           " cpu_seconds = ?7, memory_peak_bytes = ?8, read_bytes = ?9, write_bytes = ?10,"
           " swap_peak_bytes = ?12 WHERE run_id = ?1 AND (?11 OR use_source IS NOT 'sacct')",
           DB_VALUES(db_integer(run_id), db_text(measured ? source : NULL),
                     db_figure((double)job->covered_host_count), db_figure(job->covered_cpus),
                     db_figure(job->wall_seconds), db_figure(job->covered_memory_bytes),
                     db_figure(job->use.cpu_seconds), db_figure(job->use.memory_peak_bytes),
                     db_figure(job->use.read_bytes), db_figure(job->use.write_bytes),
                     db_integer(measured && is_whole), db_figure(job->use.swap_peak_bytes)));
    if (job->missed.nodes > 0 && !same(job->about->scope, SCOPE_STEPS))
        fill_gaps_from_monitor(store, run_id, job);
}

static void derive_component(struct store *store, int64_t run_id, const char *raw_id,
                             const struct record_set *records)
{
    errno = 0;
    struct job *job = job_create(records->items, records->count, raw_id);
    /* A job that claims too many nodes keeps the row it has, and must not hold up the others. */
    if (job) {
        write_names(store, run_id, job);
        write_allocation(store, run_id, job);
        drop_false_kinship(store, run_id, raw_id);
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

int derive_each_changed_run(struct store *store, struct errtext *why)
{
    int64_t run_id;
    while ((run_id = db_run(store, "SELECT min(run_id) FROM changed_runs", NULL))) {
        db_attempt(store);
        derive_run(store, run_id);
        if (db_end_attempt(store, why) != 0) {
            db_run(store, "DELETE FROM changed_runs WHERE run_id = ?",
                   DB_VALUES(db_integer(run_id)));
            return -1;
        }
    }
    return 0;
}

void derive_use_from_steps(struct store *store, int64_t run_id)
{
    if (db_run(store, "SELECT from_monitor FROM jobs WHERE run_id = ?",
               DB_VALUES(db_integer(run_id)))) {
        forget_monitors_use(store, run_id);
        db_run(store, "INSERT OR IGNORE INTO changed_runs VALUES (?)",
               DB_VALUES(db_integer(run_id)));
    }
    db_run(store,
           "UPDATE jobs SET (cpu_seconds, memory_peak_bytes, read_bytes, write_bytes) ="
           " (SELECT nullif(max(total(s.cpu_seconds), coalesce(jobs.cpu_seconds, 0)), 0),"
           "   max(s.memory_peak_bytes), sum(s.read_bytes), sum(s.write_bytes)"
           "   FROM job_steps AS s WHERE s.run_id = ?1),"
           " use_source = 'sacct', covered_nodes = nodes, covered_cpus = cpus,"
           " covered_memory_bytes = memory_requested_bytes"
           " WHERE run_id = ?1 AND unfinished_at IS NULL AND coalesce(use_source = 'sacct', 1)"
           " AND EXISTS (SELECT 1 FROM job_steps AS s WHERE s.run_id = ?1"
           "   AND (s.cpu_seconds > 0 OR s.memory_peak_bytes > 0 OR s.read_bytes > 0))",
           DB_VALUES(db_integer(run_id)));
}

void derive_forget_records(struct store *store, int64_t run_id)
{
    const struct db_value *run = DB_VALUES(db_integer(run_id));
    forget_monitors_use(store, run_id);
    db_run(store, "UPDATE jobs SET tag = NULL, scope = NULL WHERE run_id = ? AND accounted", run);
    db_run(store,
           "UPDATE jobs SET state = 'UNKNOWN', exit_code = NULL, signal = NULL, end_time = NULL,"
           " wall_seconds = NULL WHERE run_id = ? AND unfinished_at NOT NULL AND end_time NOT NULL",
           run);
    db_run(store,
           "UPDATE jobs SET use_source = NULL, cpu_seconds = NULL, memory_peak_bytes = NULL,"
           " read_bytes = NULL, write_bytes = NULL, covered_nodes = NULL, covered_cpus = NULL,"
           " covered_memory_bytes = NULL, swap_peak_bytes = NULL"
           " WHERE run_id = ? AND accounted AND use_source IS NOT 'sacct'",
           run);
    if (sqlite3_changes(store->db) > 0)
        derive_use_from_steps(store, run_id);
}
