#include "config.h"

#include "common/run.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"

/* A sampler's next word comes within three times the job's age, and within these bounds. */
#define MIN_PERIOD 120.0
#define MAX_PERIOD 600.0
/* For a network file system's caches, and clocks that differ. */
#define GRACE_SECONDS 90.0
/* The share of a timeline's cell that a node's samples may fall short by. */
#define CELL_SLACK 0.1

/* now is INFINITY for a job that is over. */
static bool is_silent(const struct job *job, const struct job_node *node, double now)
{
    const double period = fmin(MAX_PERIOD, fmax(MIN_PERIOD, 3 * (node->updated - job->started)));
    return node->in_step && now - node->updated > period + GRACE_SECONDS;
}

/* When the node that is furthest behind wrote, of those that still do; or UNKNOWN. */
static double oldest_live_update(const struct job *job, double now)
{
    double oldest = UNKNOWN;
    for (size_t i = 0; i < job->node_count; i++) {
        if (job->nodes[i].in_step && !is_silent(job, &job->nodes[i], now))
            oldest = fmin(oldest, job->nodes[i].updated);
    }
    return oldest;
}

bool progress_in_step(const struct job *job)
{
    for (size_t i = 0; i < job->node_count; i++) {
        if (job->nodes[i].in_step)
            return true;
    }
    return false;
}

/* A node writes a while after its last sample. A series that is far behind has stopped. */
static double last_whole_sample(const struct record *record)
{
    enum { ROWS_BEHIND = 3 };
    const struct series *cpu = record_series(record, "cpu");
    if (!cpu || cpu->row_count == 0)
        return record->node.updated;
    const size_t recent = cpu->row_count > ROWS_BEHIND ? cpu->row_count - ROWS_BEHIND : 0;
    double last = UNKNOWN;
    for (size_t i = 0; i < record->series_count; i++) {
        const struct series *series = &record->series[i];
        const double time =
            series->row_count > 0 ? series_row(series, series->row_count - 1)[0] : UNKNOWN;
        if (time >= series_row(cpu, recent)[0])
            last = fmin(last, time);
    }
    return last;
}

/* Until when there are samples of every node that still writes; or UNKNOWN. */
static double sampled_until(const struct job *job, double now)
{
    const double oldest = oldest_live_update(job, now);
    double until = oldest;
    for (size_t i = 0; i < job->record_count; i++) {
        const struct record *record = job->records[i];
        if (!known(record->node.ended) && record->node.updated >= oldest)
            until = fmin(until, last_whole_sample(record));
    }
    return until;
}

const char *progress_status(const struct job *job, enum standing standing, double now)
{
    const bool has_outcome = !same(job->state, "UNKNOWN");
    if (standing == STANDING_OVER || job->slurm.state ||
        (has_outcome && same(job->about->scope, SCOPE_BATCH)))
        return PROGRESS_ENDED;
    if (known(oldest_live_update(job, now)))
        return PROGRESS_RUNNING;
    if (standing == STANDING_RUNNING)
        return progress_in_step(job) ? PROGRESS_RUNNING : PROGRESS_BETWEEN_STEPS;
    if (has_outcome)
        return PROGRESS_ENDED;
    return progress_in_step(job) ? PROGRESS_SILENT : PROGRESS_BETWEEN_STEPS;
}

static cJSON *first_of(cJSON *object, const char *key)
{
    return (cJSON *)json_first(object, key);
}

static void mark_nodes(cJSON *document, const struct job *job, bool over, double now)
{
    cJSON *silent = cJSON_AddArrayToObject(json_object_at(document, "progress"), "silent_nodes");
    cJSON *shown = first_of(document, "nodes");
    for (size_t i = 0; shown && i < job->node_count; i++, shown = shown->next) {
        const struct job_node *node = &job->nodes[i];
        const bool is_lost = is_silent(job, node, over ? INFINITY : now);
        if (is_lost) {
            cJSON *entry = json_append_object(silent);
            json_add_text(entry, "name", node->name);
            json_add_figure(entry, "since", node->updated);
        }
        json_add_figure(shown, "updated", node->updated);
        json_add_figure(shown, "age_seconds", node->updated > now ? 0 : now - node->updated);
        cJSON_AddBoolToObject(shown, "silent", is_lost);
        cJSON_DeleteItemFromObjectCaseSensitive(shown, "cpu_efficiency");
        json_add_figure(shown, "cpu_efficiency",
                        ratio(node->use.cpu_seconds, node->cpus * node->seen_seconds));
    }
}

static void add_progress(cJSON *document, const struct job *job, const char *status, double now)
{
    const bool running = same(status, PROGRESS_RUNNING);
    cJSON *progress = json_object_at(document, "progress");
    json_add_text(progress, "status", status);
    json_add_figure(progress, "checked", now);
    json_add_figure(progress, "updated",
                    running ? known_or(oldest_live_update(job, now), job->ended) : job->ended);
    json_add_figure(progress, "elapsed_seconds",
                    job->wall_seconds + (running ? fmax(0, now - job->ended) : 0));
    json_add_figure(progress, "seen_share", job->seen_share);
    mark_nodes(document, job, same(status, PROGRESS_ENDED), now);
}

static void mark_running_steps(cJSON *document, double until)
{
    for (cJSON *step = first_of(document, "steps"); step; step = step->next) {
        if (!known(json_get_figure(step, "wall_seconds")))
            json_add_figure(step, "running_seconds", until - json_get_figure(step, "started"));
    }
}

/* A sum that lacks the nodes which have yet to write would look like a job that slows down. */
static void blank_partial_cells(cJSON *document, double whole_seconds)
{
    const cJSON *timelines = json_get(document, "timelines");
    const double whole =
        floor(ratio(whole_seconds, json_get_figure(timelines, "cell_seconds")) + CELL_SLACK);
    for (cJSON *line = timelines ? timelines->child : NULL; line; line = line->next) {
        for (int cell = 0; cell < cJSON_GetArraySize(line); cell++) {
            if (cell >= whole)
                cJSON_ReplaceItemInArray(line, cell, cJSON_CreateNull());
        }
    }
}

/* What is a warning about a job that is over is only to be expected of one that runs. */
static void reword_for_running(cJSON *document)
{
    for (cJSON *note = first_of(document, "notes"); note; note = note->next) {
        if (after_prefix(note->valuestring, "Step ")) {
            cJSON_Delete(cJSON_DetachItemViaPointer((cJSON *)json_get(document, "notes"), note));
            break;
        }
    }
    cJSON *reason = first_of(json_object_at(document, "health"), "reasons");
    for (; reason; reason = reason->next) {
        if (same(json_get_text(reason, "id"), "no-outcome"))
            cJSON_ReplaceItemInObject(reason, "text", cJSON_CreateString("it is still running"));
    }
}

cJSON *progress_document(struct job *job, enum standing standing, double now)
{
    const char *status = progress_status(job, standing, now);
    const bool running = same(status, PROGRESS_RUNNING);
    if (!same(status, PROGRESS_ENDED)) {
        job->state = "UNKNOWN";
        job->exit_code = job->signal = UNKNOWN;
    }
    cJSON *document = document_create(job);
    add_progress(document, job, status, now);
    cJSON_AddBoolToObject(json_object_at(document, "progress"), "confirmed",
                          standing != STANDING_UNKNOWN);
    if (standing == STANDING_OVER && same(job->state, "UNKNOWN"))
        document_note(document, "A later run has taken its place, as after a requeue.");
    if (running) {
        mark_running_steps(document, fmax(now, job->ended));
        const double sampled = sampled_until(job, now);
        json_add_figure(json_object_at(document, "progress"), "sampled", sampled);
        blank_partial_cells(document, sampled - job->started);
        reword_for_running(document);
    }
    return document;
}

void progress_add_losses(cJSON *document, const struct job *job)
{
    if (progress_in_step(job))
        add_progress(document, job, PROGRESS_ENDED, UNKNOWN);
}

bool progress_is(const cJSON *document, const char *status)
{
    return same(json_get_text(json_get(document, "progress"), "status"), status);
}
