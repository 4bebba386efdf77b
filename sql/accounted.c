#include "config.h"

#include "common/clock.h"
#include "common/jobname.h"
#include "common/slurm/jobid.h"
#include "sql/accounted.h"
#include "sql/derive.h"
#include "sql/forward/forward.h"
#include "sql/runs.h"

/* An export may lack any of the times, so the first that both sides have decides. Where one
 * side has lost its seconds, two attempts in one minute are told apart by their length. With no
 * time in common, as in sacct's default columns, all else must agree. */
#define SAME_RUN                                                                                   \
    "SELECT run_id, accounted AND CASE WHEN whole_minutes OR ?7"                                   \
    " THEN coalesce(CAST(submit_time / 60 AS INT) = CAST(?3 / 60 AS INT),"                         \
    "   CAST(start_time / 60 AS INT) = CAST(?4 / 60 AS INT),"                                      \
    "   CAST(end_time / 60 AS INT) = CAST(?5 / 60 AS INT), user_name = ?9, 1)"                     \
    "  AND (unfinished_at IS NOT NULL OR ?8 OR coalesce(abs(wall_seconds - ?6) < 1, 1))"           \
    " ELSE coalesce(submit_time = ?3, start_time = ?4, end_time = ?5,"                             \
    "  coalesce(user_name = ?9, 1) AND (unfinished_at IS NOT NULL OR ?8"                           \
    "   OR (coalesce(abs(wall_seconds - ?6) < 1, 1) AND coalesce(job_name = ?10, 1)"               \
    "    AND coalesce(state IN (?11, 'UNKNOWN', 'OUT_OF_MEMORY'), 1)))) END,"                      \
    " EXISTS (SELECT 1 FROM job_records AS r WHERE r.run_id = jobs.run_id),"                       \
    " unfinished_at IS NOT NULL, state != 'UNKNOWN',"                                              \
    " start_time IS NOT NULL, wall_seconds > ?6 FROM jobs"                                         \
    " WHERE (NOT ?12 OR cluster IS ?2) AND" SAME_CLUSTER("cluster", "?2") " AND "

static const char any_record[] =
    "SELECT 1 FROM job_records AS r CROSS JOIN jobs AS j USING (run_id) WHERE r.raw_id = ?1"
    " AND (NOT ?3 OR j.cluster IS ?2) AND" SAME_CLUSTER("j.cluster", "?2");

static const char insert_run[] =
    "INSERT INTO jobs (accounted, cluster, raw_id, job_id, array_id, array_task, het_id,"
    " het_offset, waiting_tasks, uid, user_name, group_name, account, job_name, partition, qos,"
    " state, reason, node_list, work_dir, exit_code, signal, submit_time, eligible_time,"
    " start_time, end_time, wall_seconds, limit_seconds, unfinished_at, nodes, cpus,"
    " memory_requested_bytes, gpus, gpus_requested, gpu_type, use_source, cpu_seconds,"
    " memory_peak_bytes, read_bytes, write_bytes, covered_nodes, covered_cpus,"
    " covered_memory_bytes, whole_minutes, workflow_name)"
    " VALUES (1, ?1, coalesce(?2, ?3), coalesce(?3, ?2), ?4, ?5, ?6, ?7, ?8,"
    " ?9, ?10, ?11, ?12, ?13, ?14, ?15, coalesce(?16, 'UNKNOWN'), ?17, ?18, ?19, ?20, ?21, ?22,"
    " ?23, ?24, ?25, ?26, ?27, ?28, ?29, ?30, ?31, ?32, ?33, ?34, ?35, ?36, ?37, ?38, ?39,"
    " CASE WHEN ?35 NOT NULL THEN ?29 END, CASE WHEN ?35 NOT NULL THEN ?30 END,"
    " CASE WHEN ?35 NOT NULL THEN ?31 END, ?41, ?43)";

#define GAIN(column, place) " " #column " = coalesce(?" #place ", " #column "),"
/* A time that has lost its seconds does not replace one that has them. */
#define GAIN_TIME(column, place)                                                                   \
    " " #column " = CASE WHEN ?" #place " % 60 = 0 AND " #column " - ?" #place " BETWEEN 0 AND 59" \
    " THEN " #column " ELSE coalesce(?" #place ", " #column ") END,"
/* What may be one task's figure only fills a gap. */
#define GAIN_USE(column, place, assumed)                                                           \
    " " #column " = coalesce(CASE WHEN ?" #assumed " THEN " #column " END, ?" #place ", " #column  \
    "),"
#define COVER(column, whole, place)                                                                \
    " " #column " = CASE WHEN coalesce(?35, use_source) NOT NULL"                                  \
    " THEN coalesce(?" #place ", " #whole ") END"

/* clang-format off */
static const char update_run[] =
    "UPDATE jobs SET"
    GAIN(cluster, 1) GAIN(raw_id, 2) GAIN(job_id, 3) GAIN(array_id, 4) GAIN(array_task, 5)
    GAIN(het_id, 6) GAIN(het_offset, 7) GAIN(uid, 9) GAIN(user_name, 10) GAIN(group_name, 11)
    GAIN(account, 12) GAIN(job_name, 13) GAIN(partition, 14) GAIN(qos, 15) GAIN(state, 16)
    GAIN(reason, 17) GAIN(node_list, 18) GAIN(work_dir, 19) GAIN_TIME(submit_time, 22)
    GAIN_TIME(eligible_time, 23) GAIN_TIME(start_time, 24) GAIN_TIME(end_time, 25)
    GAIN(wall_seconds, 26)
    GAIN(limit_seconds, 27) GAIN(nodes, 29) GAIN(cpus, 30) GAIN(memory_requested_bytes, 31)
    GAIN(gpus, 32) GAIN(gpus_requested, 33) GAIN(gpu_type, 34) GAIN(use_source, 35)
    GAIN(cpu_seconds, 36) GAIN_USE(memory_peak_bytes, 37, 42) GAIN_USE(read_bytes, 38, 42)
    GAIN_USE(write_bytes, 39, 42) GAIN(workflow_name, 43)
    " whole_minutes = whole_minutes AND (?41 OR ?22 IS NULL),"
    " waiting_tasks = CASE WHEN ?3 IS NULL THEN waiting_tasks ELSE ?8 END,"
    " exit_code = CASE WHEN coalesce(?20, ?21) IS NULL THEN exit_code ELSE ?20 END,"
    " signal = CASE WHEN coalesce(?20, ?21) IS NULL THEN signal ELSE ?21 END,"
    " unfinished_at = CASE WHEN ?16 IS NULL THEN unfinished_at ELSE ?28 END,"
    COVER(covered_nodes, nodes, 29) "," COVER(covered_cpus, cpus, 30) ","
    COVER(covered_memory_bytes, memory_requested_bytes, 31)
    " WHERE run_id = ?40";

static const char insert_step[] =
    "INSERT INTO job_steps (run_id, step_id, step_name, state, exit_code, signal, start_time,"
    " wall_seconds, nodes, tasks, cpus, cpu_seconds, memory_peak_bytes, read_bytes, write_bytes)"
    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    " ON CONFLICT (run_id, step_id) DO UPDATE SET"
    GAIN(step_name, 3) GAIN(state, 4) GAIN(exit_code, 5) GAIN(signal, 6) GAIN_TIME(start_time, 7)
    GAIN(wall_seconds, 8) GAIN(nodes, 9) GAIN(tasks, 10) GAIN(cpus, 11)
    GAIN_USE(memory_peak_bytes, 13, 16) GAIN_USE(read_bytes, 14, 16) GAIN_USE(write_bytes, 15, 16)
    " cpu_seconds = coalesce(?12, cpu_seconds)";
/* clang-format on */

struct match {
    bool is_strict;   /* a missing cluster name matches no other */
    int64_t run_id;   /* 0 if accounting has not told of the run */
    bool has_records; /* some run with this id has samplers' records */
    bool unfinished;
    bool is_later; /* what is stored tells of a later moment */
};

static bool is_later(sqlite3_stmt *row, const struct sacct_job *job)
{
    const bool unfinished = sqlite3_column_int(row, 3), has_state = sqlite3_column_int(row, 4);
    const bool started = sqlite3_column_int(row, 5), ran_longer = sqlite3_column_int(row, 6);
    if (!sacct_is_unfinished(job->state))
        return same(job->state, "UNKNOWN") && has_state && !unfinished;
    return (has_state && !unfinished) || ran_longer || (started && same(job->state, "PENDING"));
}

static void look_up(struct store *store, const char *sql, const char *id,
                    const struct sacct_job *job, struct match *match)
{
    sqlite3_stmt *rows = db_query(
        store, sql,
        DB_VALUES(db_text(id), db_text(job->cluster), db_figure(job->submit_time),
                  db_figure(job->start_time), db_figure(job->end_time),
                  db_figure(job->wall_seconds), db_integer(job->whole_minutes),
                  db_integer(sacct_is_unfinished(job->state)), db_text(job->user),
                  db_text(job->name), db_text(same(job->state, "UNKNOWN") ? NULL : job->state),
                  db_integer(match->is_strict)));
    while (db_next(store, rows)) {
        match->has_records |= sqlite3_column_int(rows, 2);
        if (match->run_id || !sqlite3_column_int(rows, 1))
            continue;
        match->run_id = sqlite3_column_int64(rows, 0);
        match->unfinished = sqlite3_column_int(rows, 3);
        match->is_later = is_later(rows, job);
    }
}

static struct match find_run(struct store *store, const struct sacct_job *job, const char *raw_id,
                             bool is_strict)
{
    struct match match = {.is_strict = is_strict};
    /* Most rows of an import are new, and this is far cheaper to ask. */
    if (!db_run(store,
                "SELECT 1 FROM jobs WHERE raw_id = ? UNION ALL SELECT 1 FROM jobs WHERE job_id = ?",
                DB_VALUES(db_text(raw_id), db_text(job->job_id))))
        return match;
    if (raw_id) {
        look_up(store, SAME_RUN RUNS_SUBMITTED("?1", "?3 - 60", "?3 + 60"), raw_id, job, &match);
        match.has_records |=
            db_run(store, any_record,
                   DB_VALUES(db_text(raw_id), db_text(job->cluster), db_integer(is_strict)));
    }
    /* An export without JobIDRaw knows a task only as 15_3. */
    if (!match.run_id && job->job_id && !same(job->job_id, raw_id))
        look_up(store, SAME_RUN "job_id = ?1", job->job_id, job, &match);
    return match;
}

static bool is_measured(const struct sacct_use *use)
{
    return known(use->cpu_seconds) || known(use->memory_peak_bytes) || known(use->read_bytes) ||
           known(use->write_bytes);
}

static void write_run(struct store *store, int64_t run_id, const struct sacct_job *job,
                      const char *raw_id, const struct jobid *id)
{
    const bool in_array = id->form == JOBID_TASK || id->form == JOBID_RANGE;
    const bool is_component = id->form == JOBID_COMPONENT;
    char rule[256];
    const bool has_rule = jobname_from_comment(rule, sizeof(rule), job->name, job->rule_comment);
    db_run(
        store, run_id ? update_run : insert_run,
        DB_VALUES(
            db_text(job->cluster), db_text(raw_id), db_text(job->job_id),
            db_text(in_array ? id->base : NULL), db_text(id->form == JOBID_TASK ? id->part : NULL),
            db_text(is_component ? id->base : NULL),
            db_figure(is_component ? strtod(id->part, NULL) : UNKNOWN),
            db_figure(jobid_count_tasks(id)), db_figure(job->uid), db_text(job->user),
            db_text(job->group), db_text(job->account), db_text(job->name), db_text(job->partition),
            db_text(job->qos), db_text(job->state), db_text(job->reason), db_text(job->node_list),
            db_text(job->work_dir), db_figure(job->exit_code), db_figure(job->signal),
            db_figure(job->submit_time), db_figure(job->eligible_time), db_figure(job->start_time),
            db_figure(job->end_time), db_figure(job->wall_seconds), db_figure(job->limit_seconds),
            db_figure(sacct_is_unfinished(job->state) ? clock_read(CLOCK_REALTIME) : UNKNOWN),
            db_figure(job->nodes), db_figure(job->cpus), db_figure(job->memory_requested_bytes),
            db_figure(job->gpus), db_figure(job->gpus_requested), db_text(job->gpu_type),
            db_text(is_measured(&job->use) ? "sacct" : NULL), db_figure(job->use.cpu_seconds),
            db_figure(job->use.memory_peak_bytes), db_figure(job->use.read_bytes),
            db_figure(job->use.write_bytes), db_integer(run_id), db_integer(job->whole_minutes),
            db_integer(job->tasks_assumed), db_text(has_rule ? rule : job->workflow_name)));
}

static void write_step(struct store *store, int64_t run_id, const struct sacct_step *step,
                       bool tasks_assumed)
{
    db_run(store, insert_step,
           DB_VALUES(db_integer(run_id), db_text(step->id), db_text(step->name),
                     db_text(step->state), db_figure(step->exit_code), db_figure(step->signal),
                     db_figure(step->start_time), db_figure(step->wall_seconds),
                     db_figure(step->nodes), db_figure(step->tasks), db_figure(step->cpus),
                     db_figure(step->use.cpu_seconds), db_figure(step->use.memory_peak_bytes),
                     db_figure(step->use.read_bytes), db_figure(step->use.write_bytes),
                     db_integer(tasks_assumed)));
}

static bool has_heard_later(struct store *store, int64_t run_id, double told_time)
{
    return known(told_time) &&
           db_run(store, "SELECT 1 FROM heard_jobs WHERE run_id = ? AND told_time > ?",
                  DB_VALUES(db_integer(run_id), db_figure(told_time)));
}

/* told_time is UNKNOWN unless another host has sent it. *written stays as it is if nothing was. */
static enum store_result add_run(struct store *store, const struct sacct_job *job, double told_time,
                                 int64_t *written)
{
    struct jobid id = {.form = JOBID_PLAIN};
    if (job->job_id && !jobid_parse(&id, job->job_id))
        id.form = JOBID_PLAIN;
    /* The tasks that still wait keep the array's own id. */
    const char *raw_id = job->raw_id              ? job->raw_id
                         : id.form == JOBID_PLAIN ? job->job_id
                         : id.form == JOBID_RANGE ? id.base
                                                  : NULL;
    const struct match match = find_run(store, job, raw_id, known(told_time));
    if (has_heard_later(store, match.run_id, told_time))
        return STORE_DUPLICATE;
    if (match.is_later) {
        if (match.unfinished)
            db_run(store, "UPDATE jobs SET unfinished_at = ? WHERE run_id = ?",
                   DB_VALUES(db_figure(clock_read(CLOCK_REALTIME)), db_integer(match.run_id)));
        return STORE_DUPLICATE;
    }
    if (match.run_id && match.has_records)
        derive_forget_records(store, match.run_id);
    write_run(store, match.run_id, job, raw_id, &id);
    const int64_t run_id = match.run_id ? match.run_id : sqlite3_last_insert_rowid(store->db);
    for (size_t i = 0; i < job->step_count; i++)
        write_step(store, run_id, &job->steps[i], job->tasks_assumed);
    if (match.has_records)
        runs_share_out(store, run_id);
    *written = run_id;
    return match.run_id ? STORE_DUPLICATE : STORE_ADDED;
}

/* The last run that had been submitted when a step began. */
/* clang-format off */
static const char find_steps_run[] =
    "SELECT run_id FROM jobs WHERE (raw_id = ?1 OR job_id = ?2) AND accounted"
    " AND" SAME_CLUSTER("cluster", "?3") " AND coalesce(end_time + 60 >= ?4, 1)"
    " AND coalesce(coalesce(submit_time, start_time) <= ?4, 1)"
    " ORDER BY submit_time DESC, start_time DESC";
/* clang-format on */

static enum store_result add_steps(struct store *store, const struct sacct_job *job)
{
    enum store_result result = STORE_DUPLICATE;
    int64_t run_id = 0;
    for (size_t i = 0; i < job->step_count; i++) {
        const int64_t last = run_id;
        run_id = db_run(store, find_steps_run,
                        DB_VALUES(db_text(job->raw_id), db_text(job->job_id), db_text(job->cluster),
                                  db_figure(job->steps[i].start_time)));
        if (last && last != run_id)
            derive_use_from_steps(store, last);
        if (run_id) {
            write_step(store, run_id, &job->steps[i], job->tasks_assumed);
            forward_note_job(store, run_id);
        } else {
            result = STORE_DAMAGED;
        }
    }
    if (run_id)
        derive_use_from_steps(store, run_id);
    return result;
}

enum store_result store_add_accounted(struct store *store, const struct sacct_job *job,
                                      struct errtext *err)
{
    int64_t run_id = 0;
    const enum store_result result =
        job->steps_only ? add_steps(store, job) : add_run(store, job, UNKNOWN, &run_id);
    if (run_id)
        forward_note_job(store, run_id);
    return db_finish(store, err) == 0 ? result : STORE_FAILED;
}

void accounted_add_heard(struct store *store, const struct sacct_job *job, double told_time,
                         bool use_is_in_steps)
{
    int64_t run_id = 0;
    add_run(store, job, told_time, &run_id);
    if (!run_id)
        return;
    const struct db_value values[] = {db_integer(run_id), db_figure(told_time)};
    db_run(store, "REPLACE INTO heard_jobs VALUES (?1, ?2)", values);
    /* The tasks of a range that vanished from accounting wait no longer. */
    if (same(job->state, "UNKNOWN"))
        db_run(store, "UPDATE jobs SET waiting_tasks = NULL WHERE run_id = ?1", values);
    if (use_is_in_steps)
        derive_use_from_steps(store, run_id);
}
