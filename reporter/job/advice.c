#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/job/advice.h"
#include "reporter/job/verdicts.h"

#include <stdarg.h>

enum { MAX_PIECES = 4, MAX_NAMED_NODES = 3 };
#define NEAR_LIMIT 0.9
#define NOTABLE_CORE_WAIT 0.2
#define NOTABLE_IO_WAIT 0.25
#define NOTABLE_SLEEP 0.5

struct adviser {
    const struct job *job;
    const struct shares *shares;
    struct verdicts verdicts;
    cJSON *pieces;
    const cJSON *past_time, *past_memory; /* what history rules; or NULL */
    bool waits_for_gpus;
    double core_wait_share;            /* of the time in which its threads had work */
    double io_wait_share, sleep_share; /* of all its time, or UNKNOWN */
    double nodes, tasks, cpus_per_task, memory_bytes, seconds; /* to ask for; 0 if unchanged */
    double share_of_cpus;                                      /* that a node would keep */
};

/* Returns whether there was room for it. */
PRINTF_LIKE(3, 4)
static bool advise(struct adviser *adviser, const char *id, const char *format, ...)
{
    if (cJSON_GetArraySize(adviser->pieces) == MAX_PIECES)
        return false;
    cJSON *piece = json_append_object(adviser->pieces);
    json_add_text(piece, "id", id);
    va_list args;
    va_start(args, format);
    cJSON_AddItemToObject(piece, "text", json_sentence(format, args));
    va_end(args);
    return true;
}

/* Returns whether there were any. */
static bool pass_on(struct adviser *adviser, enum urgency urgency)
{
    bool any = false;
    for (size_t i = 0; i < adviser->verdicts.count; i++) {
        const struct verdict *verdict = &adviser->verdicts.items[i];
        if (verdict->urgency == urgency) {
            advise(adviser, verdict->id, "%s", verdict->text);
            any = true;
        }
    }
    return any;
}

static bool ran_out_of_memory(const struct job *job)
{
    return job->use.oom_kills > 0 || same(job->state, "OUT_OF_MEMORY");
}

static void advise_more_memory(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    /* --mem holds for every node, so it follows the one that needs the most. */
    if (ran_out_of_memory(job)) {
        const double mean_limit = ratio(job->memory_requested_bytes, (double)job->node_count);
        if (advise(adviser, "out-of-memory",
                   "A process was killed for lack of memory, so what the job needs is not known. "
                   "Ask for twice as much, and trim that once it has run to its end."))
            adviser->memory_bytes =
                2 * shares->swap_stretch * known_or(shares->largest_limit_bytes, mean_limit);
    } else if (shares->fullest && shares->fullest_memory > NEAR_LIMIT &&
               advise(adviser, "memory-near-limit",
                      "On %.64s it needed %s of memory, against a limit of %s. Ask for more, or "
                      "it may be killed.",
                      shares->fullest->name,
                      units_bytes(shares->fullest->use.memory_peak_bytes).text,
                      units_bytes(shares->fullest->memory_limit_bytes).text)) {
        adviser->memory_bytes = MEMORY_MARGIN * shares->most_needed_bytes;
    }
}

static void advise_more_time(struct adviser *adviser)
{
    const struct job *job = adviser->job;
    if (same(job->state, "TIMEOUT")) {
        if (advise(adviser, "time-limit",
                   "It was stopped at its time limit, so how long it needs is not known. Ask for "
                   "twice as long, or have it save its state and go on in a second job."))
            adviser->seconds = 2 * fmax(job->slurm.limit_seconds, job->wall_seconds);
    } else if (same(job->state, "COMPLETED") && adviser->shares->time > NEAR_LIMIT &&
               advise(adviser, "time-near-limit",
                      "It took %s of its time limit. Ask for more, or a slower run may be stopped.",
                      units_percent(adviser->shares->time).text)) {
        adviser->seconds = TIME_MARGIN * job->wall_seconds;
    }
}

static void name_idle_nodes(const struct job *job, char *names, size_t size)
{
    size_t named = 0;
    for (size_t i = 0; i < job->node_count && named <= MAX_NAMED_NODES; i++) {
        if (job->nodes[i].coverage == NODE_IDLE)
            text_append(names, size, ", ", "%.64s",
                        named++ < MAX_NAMED_NODES ? job->nodes[i].name : "...");
    }
}

/* Memory that comes with each CPU, as a default may, would shrink with them. */
static void keep_enough_memory(struct adviser *adviser, double share_of_cpus)
{
    const struct shares *shares = adviser->shares;
    const double needed = MEMORY_MARGIN * shares->most_needed_bytes;
    adviser->share_of_cpus = share_of_cpus;
    const bool falls_short =
        known(shares->limit_per_cpu)
            ? MEMORY_MARGIN * shares->most_needed_per_cpu > share_of_cpus * shares->limit_per_cpu
            : !adviser->job->memory_chosen && needed > share_of_cpus * shares->largest_limit_bytes;
    if (falls_short)
        adviser->memory_bytes = fmax(adviser->memory_bytes, needed);
}

static bool runs_many_tasks(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].total.tasks > 1)
            return true;
    }
    return false;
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
    adviser->nodes = (double)working;
    if (!(shares->tasks > (double)job->node_count))
        return;
    const double kept = floor(ratio(shares->tasks * (job->cpus - shares->idle_cpus), job->cpus));
    const double busy =
        fmax((double)working, ceil(shares->busy_cores / shares->cpus_per_task - 0.1));
    adviser->tasks = runs_many_tasks(job) ? kept : fmin(kept, busy);
    if (adviser->tasks < kept)
        keep_enough_memory(adviser, adviser->tasks / kept);
}

static void advise_one_core(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    if (!advise(adviser, "serial-code",
                "It had work for one core out of %s, as a serial program does. Ask for one, or "
                "tell the program to use them all.",
                units_cores(shares->judged_cores).text) ||
        shares->only_steps)
        return;
    adviser->nodes = adviser->job->host_count > 1;
    adviser->tasks = shares->tasks > 1;
    adviser->cpus_per_task = shares->cpus_per_task > 1;
    keep_enough_memory(adviser, 1 / fmin(shares->judged_cores, fmax(1, shares->most_cpus)));
}

static void advise_on_waiting(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    if (adviser->waits_for_gpus)
        return;
    if (adviser->sleep_share >= NOTABLE_SLEEP)
        advise(adviser, "low-cpu",
               "It was asleep %s of the time, so more cores would not help. Look for what it "
               "waits on: the network, another task, a lock or a sleep.",
               units_percent(adviser->sleep_share).text);
    else if (round(shares->judged_cores) == 1)
        advise(adviser, "low-cpu",
               "It kept its core busy %s of the time. Look for what it waits on: files, the "
               "network or a sleep.",
               units_percent(shares->judged_cpu).text);
    else
        advise(adviser, "low-cpu",
               "It kept its cores busy %s of the time. Check that it has work for them all, and "
               "look for what it waits on: files, the network, another task or a sleep.",
               units_percent(shares->judged_cpu).text);
}

static void advise_on_io(struct adviser *adviser)
{
    advise(adviser, "io-bound",
           "It waited for I/O %s of the time, so more cores would not help. Read and write in "
           "larger pieces, sync less often, or work on faster storage, such as a local disk.",
           units_percent(adviser->io_wait_share).text);
}

static void advise_fewer_cores(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    /* A thread that waited for a core had work for one. */
    const double wanted_cores = shares->busy_cores / (1 - adviser->core_wait_share);
    const double per_task = wanted_cores / shares->tasks;
    if (shares->judged_cores >= 2 && fabs(wanted_cores - 1) <= 0.1 &&
        !runs_many_tasks(adviser->job)) {
        advise_one_core(adviser);
        return;
    }
    if (adviser->core_wait_share >= NOTABLE_CORE_WAIT &&
        wanted_cores >= GOOD_CPU_SHARE * shares->judged_cores) {
        advise(adviser, "busy-cores",
               "It had work for its cores, but waited for one %s of the time. Check how its "
               "tasks are bound; if that is sound, other processes ran on its cores, and your "
               "admin should know.",
               units_percent(adviser->core_wait_share).text);
        return;
    }
    const double cores = fmax(1, ceil(per_task - 0.1));
    const double cpus = cores == 1 ? 1 : ceil(cores * shares->threads_per_core);
    const bool has_spare = cpus < shares->cpus_per_task && shares->judged_cores > shares->tasks;
    if (has_spare && !shares->only_steps) {
        if (!advise(adviser, "low-cpu",
                    "On average it kept %s of its %s cores busy. Ask for fewer, or tell the "
                    "program to use them all.",
                    units_cores(shares->busy_cores).text, units_cores(shares->judged_cores).text))
            return;
        adviser->cpus_per_task = cpus;
        keep_enough_memory(adviser, cpus / shares->cpus_per_task);
        return;
    }
    advise_on_waiting(adviser);
}

static void advise_less_memory(struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    const double peak = shares->fullest->use.memory_peak_bytes;
    char doubt[96] = "";
    if (units_tidy_memory(shares->most_needed_bytes) > units_tidy_memory(MEMORY_MARGIN * peak))
        snprintf(doubt, sizeof(doubt), ", and perhaps up to %s,",
                 units_bytes(shares->most_needed_bytes).text);
    if (advise(adviser, "low-memory",
               "It needed %s%s of the %s of memory that it asked for%s. Smaller jobs start sooner.",
               units_bytes(peak).text, doubt, units_bytes(shares->fullest->memory_limit_bytes).text,
               adviser->job->node_count > 1 ? " per node" : ""))
        adviser->memory_bytes = MEMORY_MARGIN * shares->most_needed_bytes;
}

/* Returns whether hardware stood idle, which hides the lesser notes. */
static bool advise_on_slowness(struct adviser *adviser, bool sized, bool stalled)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    /* A job that failed or was cancelled may not have reached its real work. */
    const bool worked = same(job->state, "COMPLETED") || same(job->state, "TIMEOUT");
    /* Steps can be judged by themselves, but say nothing of what the rest of their job needs. */
    const bool all_seen = job->settled && job->covered_host_count == job->host_count;
    const bool idle_nodes = sized && worked && shares->whole && shares->idle_nodes > 0;
    if (idle_nodes)
        advise_fewer_nodes(adviser);
    const bool idle = pass_on(adviser, URGENCY_IDLE_HARDWARE) || idle_nodes;
    const bool explained = pass_on(adviser, URGENCY_CAUSE) || idle || stalled;
    if (!sized || explained || !worked || !all_seen || !(shares->judged_cpu < GOOD_CPU_SHARE))
        return idle;
    if (adviser->io_wait_share >= NOTABLE_IO_WAIT)
        advise_on_io(adviser);
    else
        advise_fewer_cores(adviser);
    return idle;
}

static bool rules(const cJSON *past, const char *verdict)
{
    return same(json_get_text(past, "verdict"), verdict);
}

/* Whether earlier runs speak against asking for as little as this one run would suggest. */
static bool history_objects(const cJSON *past, const char *need_key, double suggested)
{
    return rules(past, "fits") || rules(past, "killed") || rules(past, "raise") ||
           rules(past, "still-running") || json_get_figure(past, need_key) > suggested;
}

/* Returns whether it has spoken. History knows only peaks, and not what sampling may have missed of
 * this run. */
static bool advise_memory_by_history(struct adviser *adviser)
{
    const cJSON *past = adviser->past_memory;
    const double advised = json_get_figure(past, "advised_bytes");
    const double runs = json_get_figure(past, "runs");
    const struct label request = units_bytes(json_get_figure(past, "requested_bytes"));
    bool spoke = false;
    if (rules(past, "raise"))
        spoke = advise(adviser, "history-out-of-memory",
                       "%.0f of the last %s of this job ran out of memory. Try %s in place of %s.",
                       json_get_figure(past, "killed"), units_count(runs, "run").text,
                       units_bytes(advised).text, request.text);
    else if (rules(past, "lower") &&
             !(MEMORY_MARGIN * adviser->shares->most_needed_bytes > advised))
        spoke =
            advise(adviser, "history-memory",
                   "%s of memory in place of %s would have fitted %.0f of the last %.0f runs "
                   "of this job.",
                   units_bytes(advised).text, request.text, json_get_figure(past, "fitted"), runs);
    if (spoke)
        adviser->memory_bytes = fmax(adviser->memory_bytes, advised);
    return spoke;
}

static bool advise_time_by_history(struct adviser *adviser)
{
    const cJSON *past = adviser->past_time;
    const double advised = json_get_figure(past, "advised_seconds");
    if (!rules(past, "lower") || adviser->job->wall_seconds > NEAR_LIMIT * advised ||
        !advise(adviser, "history-time",
                "A limit of %s in place of %s would have fitted %.0f of the last %.0f runs of "
                "this job. Shorter jobs start sooner.",
                units_duration(advised).text,
                units_duration(json_get_figure(past, "requested_seconds")).text,
                json_get_figure(past, "fitted"), json_get_figure(past, "runs")))
        return false;
    adviser->seconds = advised;
    return true;
}

static void advise_less(struct adviser *adviser, bool sized)
{
    const struct job *job = adviser->job;
    const struct shares *shares = adviser->shares;
    const bool completed = same(job->state, "COMPLETED") && !ran_out_of_memory(job);
    if (!(completed && advise_memory_by_history(adviser)) && sized && shares->memory_is_wasted &&
        shares->fullest &&
        !history_objects(adviser->past_memory, "need_bytes",
                         MEMORY_MARGIN * shares->most_needed_bytes))
        advise_less_memory(adviser);
    if (!(completed && advise_time_by_history(adviser)) && sized && shares->time_is_wasted &&
        !history_objects(adviser->past_time, "need_seconds", TIME_MARGIN * job->wall_seconds) &&
        advise(adviser, "low-time",
               "It took %s of the %s that it asked for. Shorter jobs start sooner.",
               units_duration(job->wall_seconds).text,
               units_duration(job->slurm.limit_seconds).text))
        adviser->seconds = TIME_MARGIN * job->wall_seconds;
}

static struct label whole_number(double count)
{
    return units_label("%.0f", count);
}

/* A line that names memory for any reason must leave room for the earlier runs too. */
static double memory_of_history(const struct adviser *adviser)
{
    return known_or(json_get_figure(adviser->past_memory, "advised_bytes"),
                    json_get_figure(adviser->past_memory, "need_bytes"));
}

/* sbatch refuses --mem beside --mem-per-cpu. And under --mem each step takes it all, so that steps
 * which ran side by side would wait for each other. */
static double memory_per_cpu(const struct adviser *adviser)
{
    const struct shares *shares = adviser->shares;
    if (!(adviser->memory_bytes > 0) || !known(shares->limit_per_cpu))
        return UNKNOWN;
    double needed = MEMORY_MARGIN * shares->most_needed_per_cpu;
    if (ran_out_of_memory(adviser->job))
        needed = 2 * shares->swap_stretch * shares->limit_per_cpu;
    else if (!(shares->fullest_memory > NEAR_LIMIT))
        needed =
            fmin(needed, shares->limit_per_cpu); /* a mere doubt is no reason to ask for more */
    return fmax(needed, memory_of_history(adviser) / adviser->job->cpus) / adviser->share_of_cpus;
}

static void add_sbatch(cJSON *document, const struct adviser *adviser)
{
    const double per_cpu = memory_per_cpu(adviser);
    const bool per_node = adviser->memory_bytes > 0 && !known(per_cpu);
    const struct {
        const char *name;
        double figure;
        struct label (*format)(double);
    } options[] = {
        {"nodes", adviser->nodes, whole_number},
        {"ntasks", adviser->tasks, whole_number},
        {"cpus-per-task", adviser->cpus_per_task, whole_number},
        {"mem", per_node ? fmax(adviser->memory_bytes, memory_of_history(adviser)) : 0,
         units_slurm_memory},
        {"mem-per-cpu", per_cpu, units_slurm_memory},
        {"time", adviser->seconds, units_slurm_time},
    };
    char line[512] = "#SBATCH";
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
        if (options[i].figure > 0)
            text_append(line, sizeof(line), "", " --%s=%s", options[i].name,
                        options[i].format(options[i].figure).text);
    }
    /* One line cannot speak for the several requests of a heterogeneous job. */
    const bool useful = strchr(line, ' ') && adviser->job->allocation_count == 1;
    json_add_text(document, "sbatch", useful ? line : NULL);
}

static double core_wait_share(const cJSON *document)
{
    const cJSON *spent = json_get(document, "time_spent");
    const double waited = json_get_figure(spent, "core_wait_seconds");
    const double share = ratio(waited, waited + json_get_figure(spent, "running_seconds"));
    return share < 1 ? share : 0;
}

static double share_of_time(const cJSON *document, const char *state)
{
    const cJSON *spent = json_get(document, "time_spent");
    double sum = 0;
    for (const cJSON *item = spent ? spent->child : NULL; item; item = item->next)
        sum += known_or(cJSON_GetNumberValue(item), 0);
    return ratio(json_get_figure(spent, state), sum);
}

static bool keeps_a_gpu_busy(const cJSON *document)
{
    const cJSON *gpu = json_first(document, "gpus");
    while (gpu && !(json_get_figure(gpu, "judged_utilization") >= LOW_GPU_SHARE))
        gpu = gpu->next;
    return gpu != NULL;
}

void advice_add(cJSON *document, const struct job *job, const struct shares *shares)
{
    cJSON_DeleteItemFromObjectCaseSensitive(document, "advice");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "sbatch");
    const cJSON *history = json_get(document, "history");
    struct adviser adviser = {.job = job,
                              .past_time = json_get(history, "time"),
                              .past_memory =
                                  job->host_count == 1 ? json_get(history, "memory") : NULL,
                              .shares = shares,
                              .core_wait_share = core_wait_share(document),
                              .io_wait_share = share_of_time(document, "io_wait_seconds"),
                              .sleep_share = share_of_time(document, "asleep_seconds"),
                              .waits_for_gpus = keeps_a_gpu_busy(document) || job->unseen_gpus > 0,
                              .share_of_cpus = 1,
                              .pieces = cJSON_AddArrayToObject(document, "advice")};
    const bool sized = shares->under_slurm && !shares->too_short;
    verdicts_gather(&adviser.verdicts, document);
    const bool stalled = pass_on(&adviser, URGENCY_STALL);
    if (sized) {
        advise_more_memory(&adviser);
        advise_more_time(&adviser);
    }
    if (!advise_on_slowness(&adviser, sized, stalled))
        pass_on(&adviser, URGENCY_NOTE);
    advise_less(&adviser, sized);
    add_sbatch(document, &adviser);
}
