#include "config.h"

#include "common/cause.h"
#include "common/clock.h"
#include "common/run.h"
#include "common/slurm/sacct/job.h"
#include "common/text.h"
#include "reporter/advise/history.h"
#include "reporter/job/accounts.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"
#include "reporter/job/stored.h"
#include "reporter/job/whole_nodes.h"
#include "reporter/repeat/repeatability.h"

static void replace_text(cJSON *object, const char *key, const char *text)
{
    cJSON_ReplaceItemInObjectCaseSensitive(object, key, cJSON_CreateString(text));
}

static const char *record_source_of(const cJSON *rows)
{
    const cJSON *row = rows->child;
    while (row && !json_get_text(row, "record_source"))
        row = row->next;
    return json_get_text(row, "record_source");
}

/* An export may have no times at all. */
bool stored_has_started(const struct job *job)
{
    const bool may_only_wait = same(job->state, "PENDING") || same(job->state, "CANCELLED") ||
                               same(job->state, "DEADLINE") || same(job->state, "REVOKED");
    return !may_only_wait || known(job->started) || job->wall_seconds > 0 ||
           job->use.cpu_seconds > 0;
}

static void add_accounting(cJSON *document, const struct job *job, const cJSON *rows)
{
    const cJSON *row = rows->child;
    cJSON *accounting = cJSON_AddObjectToObject(document, "accounting");
    char nodes[2048] = "";
    for (const cJSON *each = row; each; each = each->next) {
        const char *list = json_get_text(each, "node_list");
        if (list && !same(list, nodes))
            text_append(nodes, sizeof(nodes), ",", "%s", list);
    }
    json_add_text(accounting, "node_list",
                  !row->next ? json_get_text(row, "node_list")
                  : *nodes   ? nodes
                             : NULL);
    json_add_text(accounting, "group", json_get_text(row, "group_name"));
    static const char *const texts[] = {"qos", "work_dir", "reason", "gpu_type"};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        json_add_text(accounting, texts[i], json_get_text(row, texts[i]));
    json_add_figure(accounting, "gpus", accounts_sum(rows, "gpus"));
    json_add_figure(accounting, "gpus_requested", accounts_sum(rows, "gpus_requested"));
    json_add_figure(accounting, "eligible", json_get_figure(row, "eligible_time"));
    const double wait = json_get_figure(row, "start_time") - json_get_figure(row, "submit_time");
    json_add_figure(accounting, "wait_seconds", wait < 0 ? 0 : wait);
    cJSON_AddBoolToObject(accounting, "started", stored_has_started(job));
    if (!(json_get_figure(document, "gpus_held") > 0) && accounts_sum(rows, "gpus") > 0)
        cJSON_ReplaceItemInObjectCaseSensitive(document, "gpus_held",
                                               json_figure(accounts_sum(rows, "gpus")));
}

/* The reasons that document_create() gives are a sampler's. */
static void explain_by_accounting(cJSON *document, const struct job *job)
{
    static const char *const accounted[] = {
        "wall_seconds", "cpu.cores",         "memory.requested_bytes", "time.limit_seconds",
        "cpu.seconds",  "memory.peak_bytes", "io.read_bytes",          "io.write_bytes"};
    enum { FIRST_USE = 4 };
    cJSON *reasons = json_object_at(document, "not_measured");
    for (cJSON *reason = reasons ? reasons->child : NULL; reason; reason = reason->next)
        cJSON_SetValuestring(reason, "it needs the sampler, which --nomad starts");
    const char *no_use = !stored_has_started(job) ? "it has not run"
                         : sacct_is_unfinished(job->state)
                             ? "Slurm's accounting has it once the job has ended"
                             : NULL;
    for (size_t i = 0; i < ARRAY_SIZE(accounted); i++) {
        if (json_get(reasons, accounted[i]))
            replace_text(reasons, accounted[i],
                         no_use && (i == 0 || i >= FIRST_USE)
                             ? no_use
                             : "Slurm's accounting has no such figure for it");
    }
}

/* What has not ended, or never began, gets neither a score nor advice on how it ended. */
static cJSON *describe_unfinished(struct job *job)
{
    const char *state = job->state;
    const bool goes_on = sacct_is_unfinished(state);
    job->state = "UNKNOWN";
    cJSON *document = document_create(job);
    job->state = state;
    cJSON *about = json_object_at(document, "job");
    replace_text(about, "state", state);
    if (!goes_on)
        cJSON_ReplaceItemInObjectCaseSensitive(about, "ended", json_figure(job->ended));
    replace_text((cJSON *)json_first(json_get(document, "health"), "reasons"), "text",
                 stored_has_started(job) ? "it has not ended" : "it has not run");
    if (!same(state, "RUNNING"))
        return document;
    cJSON *progress = json_object_at(document, "progress");
    json_add_text(progress, "status", PROGRESS_RUNNING);
    json_add_figure(progress, "checked", clock_now());
    json_add_figure(progress, "updated", job->ended);
    json_add_figure(progress, "elapsed_seconds", job->wall_seconds);
    return document;
}

static cJSON *describe(struct job *job, const char *record_source, const cJSON *sources)
{
    const bool is_open = sacct_is_unfinished(job->state) || same(job->state, "UNKNOWN");
    if (is_open && same(record_source, "monitor") &&
        same(progress_status(job, STANDING_UNKNOWN, clock_now()), PROGRESS_RUNNING))
        return progress_document(job, STANDING_UNKNOWN, clock_now());
    const bool never_ran = !record_source && !stored_has_started(job);
    if (sacct_is_unfinished(job->state) || never_ran)
        return describe_unfinished(job);
    cJSON *document = document_create(job);
    if (!same(json_get_text(sources, "cpu.seconds"), "sacct"))
        progress_add_losses(document, job);
    return document;
}

static void add_notes(cJSON *document, const struct job *job, const struct stored_run *run)
{
    if (job->covered_host_count < job->host_count)
        document_note(document, "The database has no record from the other nodes.");
    const bool cpu = same(job->cpu_method, "sacct"), memory = same(job->memory_method, "sacct");
    if (cpu || memory)
        document_note(
            document,
            "Slurm misses processes that it did not start, and may miss those that it killed.%s",
            memory ? " Its memory figure is sampled, and may hold page cache." : "");
    if (run->count > 1)
        document_note(document, "This is run %zu of %zu; --run chooses another.%s", run->number,
                      run->count,
                      run->id_is_reused ? " Slurm has given this id to more than one job." : "");
    if (run->names_array)
        document_note(document, "This is one task of an array.");
}

/* What was sampled of a few steps would pass for the whole job's, so it is shown apart. */
static bool has_only_steps(const cJSON *rows)
{
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (json_get_text(row, "record_source"))
            return same(json_get_text(row, "scope"), SCOPE_STEPS);
    }
    return false;
}

/* A record may give only a uid, which on this machine is nobody's or someone else's. */
static void name_user(cJSON *document, const struct job *job, const cJSON *rows)
{
    const char *user = json_get_text(rows->child, "user_name");
    if (user && !job->about->user)
        cJSON_ReplaceItemInObjectCaseSensitive(json_object_at(document, "job"), "user",
                                               cJSON_CreateString(user));
}

static int fill(struct report *report, const struct stored_run *run, bool wants_steps,
                cJSON *sources)
{
    const cJSON *rows = report->rows;
    const bool sets_aside = has_only_steps(rows) && !wants_steps &&
                            same(json_get_text(rows->child, "use_source"), "sacct");
    const bool shows_steps = has_only_steps(rows) && !sets_aside;
    const char *record_source = sets_aside ? NULL : record_source_of(rows);
    const bool uses_accounting = !record_source || (accounts_are_slurms(rows) && !shows_steps);
    if (!record_source)
        record_set_clear(&report->records);
    if (uses_accounting && accounts_add_records(&report->records, rows) != 0)
        return -1;
    struct job *job = report->job =
        job_create(report->records.items, report->records.count, report->component);
    const cJSON no_rows = {.type = cJSON_Array};
    if (!job ||
        accounts_amend_job(job, uses_accounting ? rows : &no_rows, record_source, sources) != 0)
        return -1;
    cJSON *document = report->document = describe(job, record_source, sources);
    name_user(document, job, rows);
    if (!record_source)
        explain_by_accounting(document, job);
    if (uses_accounting)
        add_accounting(document, job, rows);
    add_notes(document, job, run);
    if (sets_aside)
        document_note(document, "Some of its steps ran with --nomad; --steps shows those alone.");
    return document ? 0 : -1;
}

int stored_report_of_run(const struct stored_run *run, bool only_steps, struct report *report,
                         struct errtext *err)
{
    *report =
        (struct report){.records = run->records, .component = run->component, .rows = run->rows};
    if (only_steps && !has_only_steps(run->rows)) {
        cause_note(CAUSE_UNFIT);
        return errtext_set(err, "--steps is for a job of which only some steps ran with --nomad");
    }
    cJSON *sources = cJSON_CreateObject();
    if (fill(report, run, only_steps, sources) != 0 ||
        !cJSON_AddItemToObject(report->document, "figure_sources", sources)) {
        cJSON_Delete(sources);
        cause_note(CAUSE_UNFIT);
        return errtext_set(err, "the job is too large to show");
    }
    return 0;
}

int stored_report(struct store *store, const struct stored_query *query, struct report *report,
                  struct errtext *err)
{
    struct stored_run run;
    if (store_find_run(store, &query->run, &run, err) != 0)
        return -1;
    if (stored_report_of_run(&run, query->only_steps, report, err) != 0)
        return -1;
    if (query->has_samples)
        history_add_stored(report->document, report->job, store, report->rows);
    if (!same(report->job->about->scope, SCOPE_COMMAND))
        whole_nodes_add(report->document, report->job, query->has_samples ? store : NULL);
    repeatability_add(report->document, report->rows,
                      query->has_samples && !query->only_steps ? store : NULL);
    return 0;
}
