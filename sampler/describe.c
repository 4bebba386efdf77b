#include "config.h"

#include "common/slurm/conf.h"
#include "common/slurm/jobenv.h"
#include "common/text.h"
#include "sampler/describe.h"

static void describe_node(struct follower *follower, const struct message *begin, char *const env[])
{
    struct record *record = follower->record;
    struct record_node *node = &record->node;
    node->cpus = known_or(jobenv_cpus_on(record, node->name), begin->cpus);
    node->cores = known(node->cpus) ? fmin(begin->job_cores, node->cpus) : begin->job_cores;
    if (!(begin->job_memory_bytes > 0))
        return;
    node->memory_limit_bytes = begin->job_memory_bytes;
    /* A size for each node is no default for each CPU, even if it comes to the same. */
    const double cpus = text_env(env, "SLURM_MEM_PER_NODE") ? UNKNOWN : node->cpus;
    node->memory_chosen =
        !slurm_conf_is_standard_memory(follower->setup.slurm_conf, node->memory_limit_bytes, cpus);
}

void describe_job(struct follower *follower, const struct message *begin, char *const env[])
{
    struct record *record = follower->record;
    if (begin->adopts)
        text_set(&record->job.name, text_env(env, "SLURM_JOB_NAME"));
    else
        jobenv_read(record, env, follower->setup.job);
    describe_node(follower, begin, env);
    for (enum section section = 0; section < SECTION_COUNT; section++)
        recorder_add_section(&follower->recorder, section);
}

struct record_step *describe_step(struct follower *follower, const struct message *begin,
                                  char *const env[], double started)
{
    char number[16];
    snprintf(number, sizeof(number), "%u", begin->step);
    const bool named = follower->record->steps.count < MAX_NAMED_STEPS;
    const char *id = begin->step == STEP_BATCH         ? "batch"
                     : begin->step == STEP_INTERACTIVE ? "interactive"
                     : named                           ? number
                                                       : "other";
    struct record_step *entry = record_item(follower->record, SECTION_STEP, id);
    if (!entry)
        return NULL;
    entry->started = fmin(entry->started, started);
    entry->ended = UNKNOWN;
    if (named) {
        const char *name = text_env(env, MESSAGE_ENV_STEP_NAME);
        text_setf(&entry->name, "%.200s", name ? name : id);
        entry->tasks = begin->task_count;
        entry->cpus = begin->cpus;
    }
    return entry;
}

void describe_verdict(struct follower *follower, enum squeue_moment moment, bool signalled,
                      double deadline)
{
    struct record *record = follower->record;
    const bool salloc_ended = same(record->job.scope, SCOPE_SALLOC) && moment != SQUEUE_BEFORE_END;
    const bool may_learn =
        !follower->asked_slurm || ((signalled || salloc_ended) && !record->slurm.state);
    if (!(record->node.first > 0) || same(record->job.scope, SCOPE_COMMAND) || !may_learn)
        return;
    follower->asked_slurm = true;
    squeue_ask(record, follower->setup.squeue, moment, deadline);
    recorder_add_section(&follower->recorder, SECTION_SLURM);
    recorder_add_section(&follower->recorder, SECTION_ALLOCATION);
}
