#include "config.h"

#include "reporter/advise/history.h"

#include "common/child.h"
#include "common/run.h"
#include "reporter/advise/document.h"
#include "reporter/client/question.h"
#include "reporter/client/transcript.h"
#include "reporter/job/advice.h"
#include "sql/copies.h"

#include <unistd.h>

enum { NOT_STORED = -1 };

static bool can_be_advised(const struct job *job)
{
    const struct shares shares = shares_of(job);
    return shares.under_slurm && !shares.only_steps && job->allocation_count == 1 &&
           !job->component && job->wall_seconds >= 0 && !same(job->state, "UNKNOWN") &&
           reruns_ending(job->state, job->ended, false) != RERUN_UNFINISHED;
}

/* Takes over rulings. */
static void adopt(cJSON *document, const struct job *job, cJSON *rulings)
{
    if (json_get_figure(json_get(rulings, "time"), "runs") > 1 ||
        json_get_figure(json_get(rulings, "memory"), "runs") > 1) {
        cJSON *history = json_object_at(document, "history");
        cJSON_AddItemToObject(history, "time", cJSON_DetachItemFromObject(rulings, "time"));
        cJSON_AddItemToObject(history, "memory", cJSON_DetachItemFromObject(rulings, "memory"));
        const struct shares shares = shares_of(job);
        advice_add(document, job, &shares);
    }
    cJSON_Delete(rulings);
}

void history_add_stored(cJSON *document, const struct job *job, struct store *store,
                        const cJSON *rows)
{
    struct errtext ignored;
    if (document && can_be_advised(job))
        adopt(document, job, advise_document_of_row(store, rows->child, NULL, &ignored));
}

static void add_run(cJSON *row, const struct job *job)
{
    const bool trusts_peak =
        job->host_count == 1 && !(same(job->memory_method, "sacct") && job->wall_seconds < 60);
    const double peak = job->use.memory_peak_bytes + known_or(job->use.swap_peak_bytes, 0);
    cJSON *run = json_object_at(row, "run");
    json_add_text(run, "state", job->state);
    json_add_figure(run, "end_time", job->ended);
    json_add_figure(run, "wall_seconds", job->wall_seconds);
    json_add_figure(run, "limit_seconds", job->slurm.limit_seconds);
    json_add_figure(run, "nodes", (double)job->host_count);
    json_add_figure(run, "requested_bytes", job->memory_requested_bytes);
    json_add_figure(run, "peak_bytes", trusts_peak ? peak : UNKNOWN);
}

static cJSON *row_of(const cJSON *document, const struct job *job)
{
    cJSON *row = cJSON_CreateObject();
    json_add_text(row, "job_id", job->id);
    json_add_text(row, "raw_id", job->about->id);
    json_add_text(row, "cluster", job->about->cluster);
    json_add_figure(row, "uid", job->about->uid);
    json_add_text(row, "user_name", json_get_text(json_get(document, "job"), "user"));
    json_add_text(row, "job_name", job->about->name);
    json_add_text(row, "partition", job->slurm.partition);
    json_add_figure(row, "cpus", job->cpus);
    json_add_figure(row, "gpus", json_get_figure(document, "gpus_held"));
    json_add_figure(row, "submit_time", job->slurm.submitted);
    json_add_figure(row, "start_time", job->started);
    add_run(row, job);
    return row;
}

static struct rerun rerun_of(const cJSON *described, const cJSON *stored)
{
    const cJSON *run = json_get(described, "run");
    const double end = json_get_figure(run, "end_time");
    const double limit =
        known_or(json_get_figure(run, "limit_seconds"), json_get_figure(stored, "limit_seconds"));
    return (struct rerun){.run_id =
                              stored ? (int64_t)json_get_figure(stored, "run_id") : NOT_STORED,
                          .ending = reruns_ending(json_get_text(run, "state"), end, false),
                          .submit_time = json_get_figure(described, "submit_time"),
                          .start_time = json_get_figure(described, "start_time"),
                          .end_time = end,
                          .wall_seconds = json_get_figure(run, "wall_seconds"),
                          .limit_seconds = limit > 0 ? limit : UNKNOWN,
                          .nodes = json_get_figure(run, "nodes"),
                          .requested_bytes = json_get_figure(run, "requested_bytes"),
                          .peak_bytes = json_get_figure(run, "peak_bytes")};
}

/* Accounting may have listed the job while it ran, and then knows its workflow's rule too. */
cJSON *history_rulings(cJSON *described, const struct settings_flags *flags, struct errtext *err)
{
    static struct settings settings;
    struct store *store =
        settings_load(&settings, flags, err) == 0 ? history_open(&settings, flags, err) : NULL;
    if (!store)
        return NULL;
    cJSON_DeleteItemFromObjectCaseSensitive(described, "run_id");
    json_add_figure(described, "run_id", NOT_STORED);
    cJSON *stored = reruns_row_like(store, described);
    const struct rerun fresh = rerun_of(described, stored);
    cJSON *rulings = advise_document_of_row(store, stored ? stored : described, &fresh, err);
    cJSON_Delete(stored);
    store_close(store);
    return rulings;
}

static _Noreturn void print_rulings(const cJSON *document, const struct job *job,
                                    const struct settings_flags *flags)
{
    struct errtext ignored;
    const char *text = json_format(history_rulings(row_of(document, job), flags, &ignored));
    /* Not stdout, whose buffer may hold the parent's text. */
    _exit(text && dprintf(STDOUT_FILENO, "%s", text) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

void history_add_own(cJSON *document, const struct job *job, const struct settings_flags *flags,
                     double deadline)
{
    if (!document || !can_be_advised(job))
        return;
    struct child child = {0};
    const pid_t pid = child_fork(&child, -1, -1);
    if (pid == 0)
        print_rulings(document, job, flags);
    if (pid > 0 && child_wait(&child, deadline) && child.succeeded)
        adopt(document, job, cJSON_Parse(child.output));
    child_release(&child);
}

void history_add_served(cJSON *document, const struct job *job, const struct settings *settings)
{
    if (!document || !can_be_advised(job))
        return;
    struct errtext ignored;
    cJSON *row = row_of(document, job);
    char *text = cJSON_PrintUnformatted(row);
    const struct question question = {.command = "history", .operand = text};
    cJSON *transcript = text ? question_ask(&question, settings, &ignored) : NULL;
    if (transcript)
        adopt(document, job, transcript_document(transcript, NULL));
    cJSON_Delete(transcript);
    cJSON_Delete(row);
    free(text);
}

struct store *history_open(const struct settings *settings, const struct settings_flags *flags,
                           struct errtext *err)
{
    struct store *store = store_open(settings->database, STORE_READ, err);
    return store || flags->database || !*settings->history_dir
               ? store
               : copies_open_own(settings->history_dir);
}
