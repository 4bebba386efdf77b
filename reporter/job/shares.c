#include "config.h"

#include "common/run.h"
#include "common/units.h"
#include "reporter/job/shares.h"

/* Less than this frees no room for another job. */
#define MIN_WASTED_BYTES (256 * MIB)
#define MIN_SECONDS_FOR_LIMIT (15 * 60.0)

static double tasks_of(const struct job *job, const struct record_allocation *allocation)
{
    double nodes = 0;
    for (size_t i = 0; i < job->node_count; i++)
        nodes += job->nodes[i].allocation == allocation;
    return known_or(allocation->tasks, nodes);
}

static double asked_cpus(const struct job *job)
{
    double asked = 0;
    for (size_t i = 0; i < job->allocation_count; i++) {
        const struct record_allocation *allocation = &job->allocations[i];
        asked += tasks_of(job, allocation) * known_or(allocation->cpus_per_task, 1);
    }
    return asked;
}

static void share_cpu(struct shares *shares, const struct job *job)
{
    double cpus = 0, cores = 0;
    for (size_t i = 0; i < job->node_count; i++) {
        const struct job_node *node = &job->nodes[i];
        shares->most_cpus = fmax(shares->most_cpus, node->cpus);
        if (known(node->cpus + node->cores)) {
            cpus += node->cpus;
            cores += node->cores;
        }
        if (node->coverage == NODE_IDLE) {
            shares->idle_nodes++;
            shares->idle_cpus += known_or(node->cpus, 0);
        }
    }
    shares->threads_per_core = known_or(ratio(cpus, cores), 1);
    shares->busy_cores = ratio(job->use.cpu_seconds, job->wall_seconds);
    shares->cpu = ratio(shares->busy_cores, job->covered_cpus);

    const bool one_request = job->allocation_count == 1 && !job->layout_unknown;
    shares->tasks = one_request ? tasks_of(job, job->allocations) : UNKNOWN;
    shares->cpus_per_task = one_request ? known_or(job->allocations->cpus_per_task, 1) : UNKNOWN;
    double judged = job->covered_cpus;
    if (shares->under_slurm && known(judged) && !job->layout_unknown) {
        const double asked = asked_cpus(job) * known_or(ratio(job->covered_cpus, job->cpus), 1);
        judged = fmin(judged / shares->threads_per_core, asked);
        judged = fmax(judged, job->seen_share); /* one core, for as long as it was seen */
        /* Spare CPUs count as far as they were put to work, so using them never costs points. */
        if (shares->busy_cores > judged + 0.05)
            judged = shares->busy_cores;
        judged = fmin(judged, job->covered_cpus);
    }
    shares->judged_cores = judged;
    shares->judged_cpu = ratio(shares->busy_cores, judged);
}

static double at_worst(const struct job_use *use)
{
    return fmax(use->memory_peak_bytes + known_or(use->swap_peak_bytes, 0),
                use->memory_ceiling_bytes);
}

/* Memory that comes with each CPU also limits each step, by the step's own CPUs. */
static double most_needed_per_cpu(const struct job *job)
{
    double most = UNKNOWN;
    for (size_t i = 0; i < job->node_count; i++)
        most = fmax(most, ratio(at_worst(&job->nodes[i].use), job->nodes[i].cpus));
    for (size_t i = 0; i < job->record_count; i++) {
        const struct record_list *steps = &job->records[i]->steps;
        for (size_t s = 0; s < steps->count; s++) {
            const struct record_step *step = steps->items[s];
            most = fmax(most, ratio(step->memory_peak_bytes, step->cpus));
        }
    }
    return most;
}

static void share_memory(struct shares *shares, const struct job *job)
{
    bool all_known = true;
    shares->memory = ratio(job->use.memory_peak_bytes, job->covered_memory_bytes);
    shares->fullest_memory = shares->most_needed_bytes = shares->largest_limit_bytes = UNKNOWN;
    shares->swap_stretch = 1;
    for (size_t i = 0; i < job->node_count; i++) {
        const struct job_node *node = &job->nodes[i];
        const double share = ratio(node->use.memory_peak_bytes, node->memory_limit_bytes);
        all_known &= known(share) || node->coverage == NODE_IDLE;
        if (known(share) && !(share <= shares->fullest_memory)) {
            shares->fullest = node;
            shares->fullest_memory = share;
        }
        shares->largest_limit_bytes = fmax(shares->largest_limit_bytes, node->memory_limit_bytes);
        shares->most_needed_bytes = fmax(shares->most_needed_bytes, at_worst(&node->use));
        const double swapped = ratio(node->use.swap_peak_bytes, node->memory_limit_bytes);
        if (swapped > 0)
            shares->swap_stretch = fmax(shares->swap_stretch, share + swapped);
    }
    shares->limit_per_cpu =
        job->allocation_count == 1 ? job->allocations->memory_per_cpu_bytes : UNKNOWN;
    shares->most_needed_per_cpu = most_needed_per_cpu(job);
    const double limit = shares->fullest ? shares->fullest->memory_limit_bytes : UNKNOWN;
    shares->memory_is_wasted = all_known && job->memory_chosen && !(job->use.oom_kills > 0) &&
                               shares->most_needed_bytes < GOOD_MEMORY_SHARE * limit &&
                               limit - shares->most_needed_bytes >= MIN_WASTED_BYTES &&
                               units_tidy_memory(MEMORY_MARGIN * shares->most_needed_bytes) < limit;
    if (units_tidy_memory(MEMORY_MARGIN * shares->most_needed_per_cpu) >= shares->limit_per_cpu)
        shares->memory_is_wasted = false;
}

struct shares shares_of(const struct job *job)
{
    const bool only_steps = same(job->about->scope, SCOPE_STEPS);
    struct shares shares = {
        .too_short = !(job->wall_seconds >= MIN_JUDGED_SECONDS),
        .under_slurm = !same(job->about->scope, SCOPE_COMMAND),
        .only_steps = only_steps,
        .whole = job->covered_host_count == job->host_count && job->settled && !only_steps,
        .time = only_steps ? UNKNOWN : ratio(job->wall_seconds, job->slurm.limit_seconds),
    };
    share_cpu(&shares, job);
    share_memory(&shares, job);
    /* A job that was cut short, or seen in part, might have needed all that it asked for. */
    const bool showed_its_needs = same(job->state, "COMPLETED") && shares.whole;
    shares.memory_is_wasted &= showed_its_needs;
    shares.time_is_wasted =
        showed_its_needs && shares.time < GOOD_TIME_SHARE &&
        job->wall_seconds > MIN_SECONDS_FOR_LIMIT &&
        units_tidy_time(TIME_MARGIN * job->wall_seconds) < job->slurm.limit_seconds;
    return shares;
}
