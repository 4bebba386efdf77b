#include "config.h"

#include "sampler/adoption.h"

#include <stdio.h>
#include <unistd.h>

static bool is_orphan_of(const struct record *record, const struct meter_step *step,
                         const struct newcomer *newcomer, double parent_born)
{
    const struct process_stat *stat = &newcomer->stat;
    if (step->begin.adopts)
        return stat->parent == step->begin.parent && newcomer->pid != getpid();
    /* An orphan goes to init or to a service, and those are older than the step. */
    if (!(stat->born >= step->born) || parent_born >= step->born ||
        stat->parent == step->begin.parent)
        return false;
    if (*step->cgroup.step)
        return cgroup_holds(&step->cgroup, newcomer->pid);
    if (stat->session == step->begin.session || tree_find(&step->tree, stat->session))
        return true;
    char job[64], node[192], id[64];
    snprintf(job, sizeof(job), "SLURM_JOB_ID=%s", record->job.id);
    snprintf(node, sizeof(node), "SLURMD_NODENAME=%s", record->node.name);
    snprintf(id, sizeof(id), "SLURM_STEP_ID=%u", step->begin.step);
    const char *const variables[] = {job, node, step->begin.step == STEP_BATCH ? NULL : id, NULL};
    return process_has_environment(newcomer->pid, variables);
}

static struct meter_step *step_holding(struct meter_step *steps, pid_t pid)
{
    struct meter_step *step = steps;
    while (step && !tree_find(&step->tree, pid))
        step = step->next;
    return step;
}

static struct meter_step *step_of_orphan(struct meter_step *steps, const struct record *record,
                                         const struct newcomer *newcomer)
{
    struct process_stat parent = {.born = UNKNOWN};
    process_read_stat(newcomer->stat.parent, NULL, &parent);
    /* The batch step, whose test is the loosest, is the oldest and so comes last. */
    struct meter_step *step = steps;
    while (step && !is_orphan_of(record, step, newcomer, parent.born))
        step = step->next;
    return step;
}

void adopt_newcomers(struct newcomers *newcomers, struct meter_step *steps,
                     const struct record *record, double now)
{
    newcomers_look(newcomers);
    for (size_t i = 0; i < newcomers->count; i++) {
        const struct newcomer *newcomer = &newcomers->found[i];
        if (newcomer->stat.parent == getpid() || step_holding(steps, newcomer->pid))
            continue;
        struct meter_step *owner = step_holding(steps, newcomer->stat.parent);
        owner = owner ? owner : step_of_orphan(steps, record, newcomer);
        if (owner)
            tree_add(&owner->tree, newcomer->pid, &newcomer->stat, now);
    }
}
