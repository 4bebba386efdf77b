#include "config.h"

#include "common/run.h"
#include "common/units.h"
#include "reporter/job/advice.h"

#include <stdarg.h>

enum { MAX_PIECES = 3, MAX_NAMED_NODES = 3 };
#define MEMORY_MARGIN 1.2
#define TIME_MARGIN 1.5
#define NEAR_LIMIT 0.9

struct adviser {
    const struct job *job;
    const struct shares *shares;
    cJSON *pieces;
    char options[256];
};

/* Returns whether there was room for it. */
PRINTF_LIKE(3, 4)
static bool advise(struct adviser *adviser, const char *id, const char *format, ...)
{
    if (cJSON_GetArraySize(adviser->pieces) == MAX_PIECES)
        return false;
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    cJSON *piece = json_append_object(adviser->pieces);
    json_add_text(piece, "id", id);
    json_add_text(piece, "text", text);
    return true;
}

static void set_option(struct adviser *adviser, const char *name, const char *value)
{
    const size_t used = strlen(adviser->options);
    snprintf(adviser->options + used, sizeof(adviser->options) - used, " --%s=%s", name, value);
}

static void set_count(struct adviser *adviser, const char *name, double count)
{
    char value[32];
    snprintf(value, sizeof(value), "%.0f", count);
    set_option(adviser, name, value);
}

static void advise_more_memory(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    double limit = shares->fullest ? shares->fullest->memory_limit_bytes : UNKNOWN;
    limit = known_or(limit, ratio(job->memory_requested_bytes, (double)job->node_count));
    if (job->use.oom_kills > 0 || same(job->state, "OUT_OF_MEMORY")) {
        advise(adviser, "out-of-memory",
               "A process was killed for lack of memory, so what the job needs is not known. Ask "
               "for twice as much, and trim that once it has run to its end.");
        if (known(limit))
            set_option(adviser, "mem", units_slurm_memory(2 * limit).text);
    } else if (shares->fullest && shares->fullest_memory > NEAR_LIMIT) {
        const double peak = shares->fullest->use.memory_peak_bytes;
        if (advise(adviser, "memory-near-limit",
                   "On %s it needed %s, and had asked for %s. Ask for more, or it may be killed.",
                   shares->fullest->name, units_bytes(peak).text, units_bytes(limit).text))
            set_option(adviser, "mem", units_slurm_memory(MEMORY_MARGIN * peak).text);
    }
}

static void advise_more_time(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    if (same(job->state, "TIMEOUT")) {
        advise(adviser, "time-limit",
               "It was stopped at its time limit, so what it needs is not known. Ask for twice as "
               "much, or have it save its state and go on in a second job.");
        const double reached = fmax(job->slurm.limit_seconds, job->wall_seconds);
        set_option(adviser, "time", units_slurm_time(2 * reached).text);
    } else if (same(job->state, "COMPLETED") && adviser->shares->time > NEAR_LIMIT &&
               advise(adviser, "time-near-limit",
                      "It took %s of its time limit. A slower run would be stopped.",
                      units_percent(adviser->shares->time).text)) {
        set_option(adviser, "time", units_slurm_time(TIME_MARGIN * job->wall_seconds).text);
    }
}

static void name_idle_nodes(const struct job *job, char *names, size_t size)
{
    size_t named = 0;
    for (size_t i = 0; i < job->node_count && named <= MAX_NAMED_NODES; i++) {
        const size_t used = strlen(names);
        if (job->nodes[i].coverage == NODE_IDLE)
            snprintf(names + used, size - used, "%s%s", used ? ", " : "",
                     named++ < MAX_NAMED_NODES ? job->nodes[i].name : "...");
    }
}

static void advise_fewer_nodes(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    const size_t working = job->node_count - shares->idle_nodes;
    if (working == 0) {
        advise(adviser, "idle-node",
               "No step ran on its nodes. Inside an allocation, start programs with srun.");
        return;
    }
    char names[512] = "";
    name_idle_nodes(job, names, sizeof(names));
    if (!advise(adviser, "idle-node",
                "No step ran on %zu of its %zu nodes (%s). Ask for fewer, or start the program "
                "on all of them with srun.",
                shares->idle_nodes, job->node_count, names))
        return;
    set_count(adviser, "nodes", (double)working);
    const double tasks = floor(shares->tasks * (1 - ratio(shares->idle_cpus, job->cpus)));
    if (shares->tasks > (double)job->node_count && tasks >= 1)
        set_count(adviser, "ntasks", tasks);
}

static void advise_one_core(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    if (!advise(adviser, "serial-code",
                "It kept one core busy out of %.0f, as a serial program does. Ask for one, or "
                "tell the program to use them all.",
                shares->judged_cores))
        return;
    if (adviser->job->host_count > 1)
        set_count(adviser, "nodes", 1);
    if (shares->tasks > 1)
        set_count(adviser, "ntasks", 1);
    if (shares->cpus_per_task > 1)
        set_count(adviser, "cpus-per-task", 1);
}

static bool runs_many_tasks(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].total.tasks > 1)
            return true;
    }
    return false;
}

static void advise_fewer_cores(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    const double per_task = shares->busy_cores / shares->tasks;
    if (shares->judged_cores >= 2 && fabs(shares->busy_cores - 1) <= 0.1 &&
        !runs_many_tasks(adviser->job)) {
        advise_one_core(adviser);
        return;
    }
    const double cores = fmax(1, ceil(per_task - 0.1));
    const double cpus = cores == 1 ? 1 : cores * shares->threads_per_core;
    if (known(per_task) && cpus < shares->cpus_per_task) {
        if (advise(adviser, "low-cpu",
                   "On average it kept %.1f of its %.0f cores busy. Ask for fewer, or tell the "
                   "program to use them all.",
                   shares->busy_cores, shares->judged_cores))
            set_count(adviser, "cpus-per-task", cpus);
        return;
    }
    advise(adviser, "low-cpu",
           "It kept its %s busy %s of the time. Look for what it waits on: files, the network, "
           "another task or a sleep.",
           round(shares->judged_cores) == 1 ? "core" : "cores",
           units_percent(shares->judged_cpu).text);
}

static void advise_less(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    /* A job that failed or was cancelled may not have reached its real work. */
    const bool worked = same(job->state, "COMPLETED") || same(job->state, "TIMEOUT");
    const bool seen_whole = shares->whole || (same(job->about->scope, SCOPE_STEPS) && job->settled);
    if (worked && seen_whole && shares->idle_nodes > 0)
        advise_fewer_nodes(adviser);
    else if (worked && seen_whole && shares->judged_cpu < GOOD_CPU_SHARE)
        advise_fewer_cores(adviser);
    if (shares->memory_is_wasted && shares->fullest &&
        advise(adviser, "low-memory",
               "It needed %s of the %s%s that it asked for. Smaller jobs start sooner.",
               units_bytes(shares->fullest->use.memory_peak_bytes).text,
               units_bytes(shares->fullest->memory_limit_bytes).text,
               job->node_count > 1 ? " per node" : ""))
        set_option(adviser, "mem",
                   units_slurm_memory(MEMORY_MARGIN * shares->most_needed_bytes).text);
    if (shares->time_is_wasted &&
        advise(adviser, "low-time",
               "It took %s of the %s that it asked for. Shorter jobs start sooner.",
               units_duration(job->wall_seconds).text,
               units_duration(job->slurm.limit_seconds).text))
        set_option(adviser, "time", units_slurm_time(TIME_MARGIN * job->wall_seconds).text);
}

void advice_add(cJSON *document, const struct job *job, const struct shares *shares)
{
    struct adviser adviser = {job, shares, cJSON_AddArrayToObject(document, "advice"), ""};
    if (shares->under_slurm && !shares->too_short) {
        advise_more_memory(&adviser);
        advise_more_time(&adviser);
        advise_less(&adviser);
    }
    char line[sizeof(adviser.options) + 16];
    snprintf(line, sizeof(line), "#SBATCH%s", adviser.options);
    /* One line cannot speak for the several requests of a heterogeneous job. */
    json_add_text(document, "sbatch", *adviser.options && job->allocation_count == 1 ? line : NULL);
}
