#include "config.h"

#include "common/units.h"
#include "reporter/job/health.h"

#include <stdarg.h>

/* The most that each can cost. */
enum { CPU_POINTS = 50, MEMORY_POINTS = 15, OVERUSE_POINTS = 10, TIME_POINTS = 5 };

struct score {
    cJSON *reasons;
    double points;
};

PRINTF_LIKE(4, 5)
static void deduct(struct score *score, const char *id, double points, const char *format, ...)
{
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    points = fmin(round(points), score->points);
    score->points -= points;
    cJSON *reason = json_append_object(score->reasons);
    json_add_text(reason, "id", id);
    json_add_figure(reason, "points", points > 0 ? -points : 0);
    json_add_text(reason, "text", text);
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

static void score_use(struct score *score, const struct job *job, const struct shares *shares)
{
    const double cpu = shortfall(shares->judged_cpu, GOOD_CPU_SHARE, CPU_POINTS);
    if (cpu > 0)
        deduct(score, "idle-cpu", cpu, "its %s busy %s of the time",
               round(shares->judged_cores) == 1 ? "core was" : "cores were",
               units_percent(shares->judged_cpu).text);
    const double memory = shortfall(shares->memory, GOOD_MEMORY_SHARE, MEMORY_POINTS);
    if (shares->memory_is_wasted && memory > 0)
        deduct(score, "unused-memory", memory, "it needed %s of the memory that it asked for",
               units_percent(shares->memory).text);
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
    else if (shares->too_short)
        deduct(&score, "too-short", 0, "it is too short to judge, so only its outcome counts");
    else if (shares->whole && shares->idle_nodes == job->node_count)
        deduct(&score, "idle-cpu", CPU_POINTS, "no step ran on its nodes");
    else if (!known(shares->judged_cpu))
        deduct(&score, "no-figures", 0, "its use was not measured, so only its outcome counts");
    else
        score_use(&score, job, shares);
    if (cJSON_GetArraySize(score.reasons) == 0)
        deduct(&score, "sound", 0, "nothing counts against it");
    json_add_figure(health, "score", ended ? score.points / 100 : UNKNOWN);
    if (!cJSON_AddItemToObject(health, "reasons", score.reasons))
        cJSON_Delete(score.reasons);
}
