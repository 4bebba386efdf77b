#include "config.h"

#include "common/job/outcome.h"
#include "common/run.h"

void outcome_keep_worst(struct record_step *step, double exit_code, double signal)
{
    if (signal > 0 && !(step->signal > 0))
        step->signal = signal;
    step->exit_code = step->signal > 0 ? UNKNOWN : fmax(step->exit_code, exit_code);
}

/* Whether the job ends as this step does. */
static bool decides(const struct job *job, const struct job_step *step)
{
    const char *scope = job->about->scope;
    if (same(scope, SCOPE_BATCH))
        return same(step->total.id, "batch");
    if (same(scope, SCOPE_SRUN))
        return same(step->total.id, "0");
    return !same(scope, SCOPE_SALLOC) && step == &job->steps[job->step_count - 1];
}

static const char *state_from_exit(const struct job *job, bool lost_a_task)
{
    const bool failed = job->signal > 0 || job->exit_code > 0;
    if (job->use.oom_kills > 0 && (failed || lost_a_task))
        return "OUT_OF_MEMORY";
    if (job->signal > 0 && job->slurm.limit_seconds > 0 &&
        job->wall_seconds >= job->slurm.limit_seconds)
        return "TIMEOUT";
    return failed ? "FAILED" : known(job->exit_code) ? "COMPLETED" : "UNKNOWN";
}

void outcome_decide(struct job *job)
{
    struct record_step worst;
    record_reset(SECTION_STEP, &worst);
    bool lost_a_task = false;
    for (size_t i = 0; i < job->step_count; i++) {
        const struct record_step *step = &job->steps[i].total;
        if (!decides(job, &job->steps[i]))
            continue;
        outcome_keep_worst(&worst, step->exit_code, step->signal);
        lost_a_task |= step->oom_kills > 0;
    }
    /* Slurm's figure covers nodes that left no record, but not a run that is only part of a job. */
    if (!(worst.signal > 0 || worst.exit_code > 0) && !same(job->about->scope, SCOPE_STEPS))
        outcome_keep_worst(&worst, job->slurm.exit_code, job->slurm.signal);
    job->exit_code = worst.exit_code;
    job->signal = worst.signal;

    const char *own = state_from_exit(job, lost_a_task);
    const bool says_more = same(own, "OUT_OF_MEMORY") && (same(job->slurm.state, "FAILED") ||
                                                          same(job->slurm.state, "COMPLETED"));
    job->state = job->slurm.state && !says_more ? job->slurm.state : own;
}
