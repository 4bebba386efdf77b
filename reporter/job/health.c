#include "config.h"

#include "common/units.h"
#include "reporter/job/health.h"

#include <stdarg.h>

/* The most that each can cost. */
enum { CPU_POINTS = 50, MEMORY_POINTS = 15, OVERUSE_POINTS = 10, TIME_POINTS = 5 };
/* A job with GPUs is judged by them first: its cores may have little to do but wait for them. */
enum { GPU_POINTS = 50, CPU_POINTS_BESIDE_GPUS = 10 };

struct score {
    cJSON *reasons;
    double points;
};

PRINTF_LIKE(4, 5)
static void deduct(struct score *score, const char *id, double points, const char *format, ...)
{
    points = fmin(round(points), score->points);
    score->points -= points;
    cJSON *reason = json_append_object(score->reasons);
    json_add_text(reason, "id", id);
    json_add_figure(reason, "points", points > 0 ? -points : 0);
    va_list args;
    va_start(args, format);
    cJSON_AddItemToObject(reason, "text", json_sentence(format, args));
    va_end(args);
}

/* From nothing at a good share to all the points at none. */
static double shortfall(double share, double good, double points)
{
    return round(points * fmax(0, 1 - share / good));
}

static void score_outcome(struct score *score, const struct job *job)
{
    if (same(job->state, "OUT_OF_MEMORY"))
        deduct(score, "out-of-memory", 40, "it ran out of memory");
    else if (same(job->state, "TIMEOUT"))
        deduct(score, "time-limit", 30, "it was stopped at its time limit");
    else if (same(job->state, "FAILED"))
        deduct(score, "failed", 30, "it failed");
    if (job->use.oom_kills > 0 && !same(job->state, "OUT_OF_MEMORY"))
        deduct(score, "out-of-memory", 15, "a process was killed for lack of memory");
}

/* Each GPU answers for an equal part of the points, so a busy one cannot hide an idle one. Returns
 * whether the job is one to judge by its GPUs. */
static bool score_gpus(struct score *score, const cJSON *document)
{
    double count = 0, short_ones = 0, their_use = 0;
    bool any_in_use = false;
    for (const cJSON *gpu = json_first(document, "gpus"); gpu; gpu = gpu->next) {
        const double use = json_get_figure(gpu, "judged_utilization");
        count += known(use);
        short_ones += use < GOOD_GPU_SHARE;
        their_use += use < GOOD_GPU_SHARE ? use : 0;
        any_in_use |= json_get_figure(gpu, "processes") > 0;
    }
    if (short_ones == 0)
        return count > 0 || any_in_use;
    const double mean = their_use / short_ones;
    const double points = shortfall(mean, GOOD_GPU_SHARE, GPU_POINTS * short_ones / count);
    if (points > 0 && short_ones < count)
        deduct(score, "idle-gpu", points, "%.0f of its %.0f GPUs %s busy %s of the time",
               short_ones, count, short_ones == 1 ? "was" : "were", units_percent(mean).text);
    else if (points > 0)
        deduct(score, "idle-gpu", points, "its %s busy %s of the time",
               count == 1 ? "GPU was" : "GPUs were", units_percent(mean).text);
    return true;
}

static void score_use(struct score *score, const cJSON *document, const struct job *job,
                      const struct shares *shares)
{
    const bool has_gpus = score_gpus(score, document) || job->unseen_gpus > 0;
    const double cpu_points = has_gpus ? CPU_POINTS_BESIDE_GPUS : CPU_POINTS;
    const double cpu = shortfall(shares->judged_cpu, GOOD_CPU_SHARE, cpu_points);
    if (cpu > 0)
        deduct(score, "idle-cpu", cpu, "its %s busy %s of the time",
               round(shares->judged_cores) == 1 ? "core was" : "cores were",
               units_percent(shares->judged_cpu).text);
    /* What it may have held counts in its favour. */
    const double needed =
        fmax(shares->memory, ratio(job->use.memory_ceiling_bytes, job->covered_memory_bytes));
    const double memory = shortfall(needed, GOOD_MEMORY_SHARE, MEMORY_POINTS);
    if (shares->memory_is_wasted && memory > 0)
        deduct(score, "unused-memory", memory, "it needed %s%s of the memory that it asked for",
               needed > shares->memory + 0.01 ? "at most " : "", units_percent(needed).text);
    if (shares->fullest_memory > 1 && !same(job->state, "OUT_OF_MEMORY"))
        deduct(score, "memory-overuse", OVERUSE_POINTS, "it went over its memory limit");
    const double time = shortfall(shares->time, GOOD_TIME_SHARE, TIME_POINTS);
    if (shares->time_is_wasted && time > 0)
        deduct(score, "unused-time", time, "it needed %s of its time limit",
               units_percent(shares->time).text);
}

void health_add(cJSON *document, const struct job *job, const struct shares *shares)
{
    cJSON *health = cJSON_AddObjectToObject(document, "health");
    struct score score = {.reasons = cJSON_CreateArray(), .points = 100};
    score_outcome(&score, job);
    const bool ended = !same(job->state, "UNKNOWN");
    if (!ended)
        deduct(&score, "no-outcome", 0, "its end is not recorded");
    else if (!shares->under_slurm)
        deduct(&score, "no-request", 0, "it asked for no resources, so only its outcome counts");
    else if (!known(job->wall_seconds))
        deduct(&score, "no-figures", 0, "its time was not measured, so only its outcome counts");
    else if (shares->too_short)
        deduct(&score, "too-short", 0, "it is too short to judge, so only its outcome counts");
    else if (shares->whole && shares->idle_nodes > 0 && shares->idle_nodes == job->node_count)
        deduct(&score, "idle-cpu", CPU_POINTS, "no step ran on its nodes");
    else if (!known(shares->judged_cpu))
        deduct(&score, "no-figures", 0, "its use was not measured, so only its outcome counts");
    else
        score_use(&score, document, job, shares);
    if (cJSON_GetArraySize(score.reasons) == 0)
        deduct(&score, "sound", 0, "nothing counts against it");
    json_add_figure(health, "score", ended ? score.points / 100 : UNKNOWN);
    if (!cJSON_AddItemToObject(health, "reasons", score.reasons))
        cJSON_Delete(score.reasons);
}
