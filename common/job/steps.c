#include "config.h"

#include "common/job/outcome.h"
#include "common/job/steps.h"
#include "common/run.h"
#include "common/text.h"

#include <stdlib.h>

static int compare_figures(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_identity(const void *left, const void *right)
{
    const struct job_step *a = left, *b = right;
    const int order = strverscmp(a->total.id, b->total.id);
    return order ? order : compare_figures(known_or(a->component, 0), known_or(b->component, 0));
}

static int by_start(const void *left, const void *right)
{
    const struct job_step *a = left, *b = right;
    const int order = compare_figures(known_or(a->total.started, 0), known_or(b->total.started, 0));
    return order ? order : by_identity(a, b);
}

static void add_share(struct record_step *total, const struct record_step *share)
{
    total->started = fmin(total->started, share->started);
    total->ended = known(total->ended + share->ended) ? fmax(total->ended, share->ended) : UNKNOWN;
    total->tasks = add_known(total->tasks, share->tasks);
    total->cpus = add_known(total->cpus, share->cpus);
    total->cpu_seconds = add_known(total->cpu_seconds, share->cpu_seconds);
    total->memory_peak_bytes = add_known(total->memory_peak_bytes, share->memory_peak_bytes);
    total->read_bytes = add_known(total->read_bytes, share->read_bytes);
    total->write_bytes = add_known(total->write_bytes, share->write_bytes);
    total->oom_kills = add_known(total->oom_kills, share->oom_kills);
    outcome_keep_worst(total, share->exit_code, share->signal);
    /* One node's success says nothing of a share that never ended. */
    if (!known(total->ended) && total->exit_code == 0)
        total->exit_code = UNKNOWN;
}

static int add_record(struct job *job, const struct record *record)
{
    struct job_step *steps =
        reallocarray(job->steps, job->step_count + record->steps.count + 1, sizeof(*steps));
    if (!steps)
        return -1;
    job->steps = steps;
    /* Only the steps before this record's are in order, and those are the ones to search. */
    const size_t sorted = job->step_count;
    for (size_t i = 0; i < record->steps.count; i++) {
        const struct job_step share = {.total = *(struct record_step *)record->steps.items[i],
                                       .component = record->job.het_offset,
                                       .nodes = 1};
        struct job_step *step = bsearch(&share, steps, sorted, sizeof(*steps), by_identity);
        if (step) {
            add_share(&step->total, &share.total);
            step->nodes++;
        } else {
            steps[job->step_count++] = share;
        }
    }
    if (job->step_count > sorted)
        qsort(steps, job->step_count, sizeof(*steps), by_identity);
    return 0;
}

int steps_gather(struct job *job, const char *component)
{
    for (size_t i = 0; i < job->record_count; i++) {
        const struct record *record = job->records[i];
        if ((!component || same(record->job.id, component)) && add_record(job, record) != 0)
            return -1;
    }
    if (job->step_count > 0)
        qsort(job->steps, job->step_count, sizeof(*job->steps), by_start);
    return 0;
}

bool steps_cover_launches(const struct job *job, const struct record *record)
{
    for (size_t i = 0; i < record->launches.count; i++) {
        const struct record_launch *launch = record->launches.items[i];
        size_t nodes = 0;
        for (size_t s = 0; s < job->step_count; s++)
            nodes += same(job->steps[s].total.id, launch->id) ? job->steps[s].nodes : 0;
        if (!((double)nodes >= launch->nodes))
            return false;
    }
    return true;
}

bool steps_all_launched_in(const struct job *job, const struct record *record)
{
    if (!(record->node.launches_known > 0) || same(job->about->scope, SCOPE_STEPS))
        return record->node.launches_known > 0;
    /* Slurm numbers steps from 0, so a gap is a step that it did not hear of. */
    double highest = -1;
    for (size_t i = 0; i < record->launches.count; i++) {
        const struct record_launch *launch = record->launches.items[i];
        highest = fmax(highest, text_to_number(launch->id));
    }
    for (size_t i = 0; i < job->step_count; i++)
        highest = fmax(highest, text_to_number(job->steps[i].total.id));
    return highest < (double)record->launches.count;
}

double steps_busy_seconds(const struct job *job, double until)
{
    double busy = 0, counted_to = 0;
    for (size_t i = 0; i < job->step_count; i++) {
        const struct record_step *step = &job->steps[i].total;
        const double ended = known_or(step->ended, until);
        if (!known(step->started))
            continue;
        busy += fmax(0, ended - fmax(step->started, counted_to));
        counted_to = fmax(counted_to, ended);
    }
    return busy;
}
