/* records.c - what the sampler would have left of the made-up jobs that ran with --nomad. */
#include "config.h"

#include "common/record/tables.h"
#include "common/record/write.h"
#include "common/run.h"
#include "common/text.h"
#include "reporter/demo/accounting.h"
#include "reporter/demo/writers.h"

/* Of the jobs before the last weeks, few enough are sampled to keep the demo quick. */
enum { ROWS = 21, RECENT_SECONDS = 30 * DAY_SECONDS, OLDER_ONE_IN = 10 };

struct scene {
    const struct demo_site *site;
    const struct demo_loads *loads;
    const struct demo_job *job;
    const struct sacct_job *run;
    int node;
};

bool demo_is_sampled(const struct demo_site *site, const struct demo_job *job)
{
    return job->person->uses_sampler && !job->array_id && known(job->start) && known(job->end) &&
           !same(job->state, "NODE_FAIL") &&
           (job->end > site->now - RECENT_SECONDS || job->id % OLDER_ONE_IN == 0);
}

static void describe_job(struct record *record, const struct sacct_job *run)
{
    text_set(&record->job.id, run->raw_id);
    text_set(&record->job.cluster, run->cluster);
    text_set(&record->job.name, run->name);
    text_set(&record->job.scope, SCOPE_BATCH);
    text_setf(&record->job.run, "%016llx", (unsigned long long)run->submit_time);
    text_set(&record->slurm.state, run->state);
    text_set(&record->slurm.partition, run->partition);
    text_set(&record->slurm.account, run->account);
    record->slurm.submitted = run->submit_time;
    record->slurm.started = run->start_time;
    record->slurm.ended = run->end_time;
    record->slurm.limit_seconds = run->limit_seconds;
    record->slurm.exit_code = run->exit_code;
    record->slurm.signal = run->signal;
    struct record_allocation *allocation = record_item(record, SECTION_ALLOCATION, run->raw_id);
    if (!allocation)
        return;
    text_set(&allocation->nodes, run->node_list);
    text_setf(&allocation->cpus_per_node, "%.0f(x%.0f)", run->cpus / run->nodes, run->nodes);
    allocation->tasks = run->nodes;
    allocation->cpus_per_task = run->cpus / run->nodes;
    allocation->memory_bytes = run->memory_requested_bytes;
}

static void describe_node(struct record *record, const struct scene *scene)
{
    const struct sacct_job *run = scene->run;
    struct record_node *node = &record->node;
    node->first = scene->node == __builtin_ctz(scene->job->nodes);
    node->started = run->start_time;
    node->updated = node->ended = run->end_time;
    node->cpus = node->cores = run->cpus / run->nodes;
    node->memory_limit_bytes = scene->job->memory_bytes;
    node->memory_chosen = 1;
    node->cpu_seconds = run->use.cpu_seconds / run->nodes;
    node->memory_peak_bytes = scene->job->peak_bytes;
    node->read_bytes = run->use.read_bytes / run->nodes;
    node->write_bytes = run->use.write_bytes / run->nodes;
    node->oom_kills = same(run->state, "OUT_OF_MEMORY");
    text_set(&node->cpu_method, "cgroup");
    text_set(&node->memory_method, "cgroup");
    struct record_step *step = record_item(record, SECTION_STEP, run->nodes > 1 ? "0" : "batch");
    if (!step)
        return;
    step->started = node->started;
    step->ended = node->ended;
    step->tasks = 1;
    step->cpus = node->cpus;
    step->exit_code = run->exit_code;
    step->signal = run->signal;
    step->cpu_seconds = node->cpu_seconds;
    step->memory_peak_bytes = node->memory_peak_bytes;
    step->read_bytes = node->read_bytes;
    step->write_bytes = node->write_bytes;
    step->oom_kills = node->oom_kills;
}

static void add_power(struct record *record, const struct scene *scene)
{
    const struct demo_job *job = scene->job;
    const struct demo_steps steps = demo_steps_between(scene->loads, job->start, job->end);
    double watts = 0, shares = 0, peak = 0;
    for (size_t i = steps.first; i < steps.end; i++) {
        const double share = demo_step_share(&scene->loads->steps[i], job->start, job->end);
        const double drawn = demo_node_watts(&scene->loads->of_node[scene->node][i]);
        watts += share * drawn;
        shares += share;
        peak = fmax(peak, drawn);
    }
    if (!(shares > 0))
        return;
    cJSON *power = cJSON_CreateObject();
    json_add_text(power, "method", "RAPL");
    json_add_figure(power, "joules", round(watts / shares * scene->run->wall_seconds));
    json_add_figure(power, "seconds", scene->run->wall_seconds);
    json_add_figure(power, "peak_watts", ceil(peak));
    json_add_figure(power, "share_of_node",
                    record->node.cpus / scene->site->nodes[scene->node].tier->cores);
    record_set_detail(record, "power", power);
}

static void add_card(cJSON *card, int index, double busy, double seconds)
{
    json_add_figure(card, "index", index);
    json_add_text(card, "name", DEMO_GPU_NAME);
    json_add_text(card, "scope", "job");
    json_add_text(card, "matched_by", "device file");
    json_add_figure(card, "utilization", busy);
    json_add_figure(card, "utilization_seconds", seconds);
    json_add_figure(card, "memory_peak_bytes", demo_card_bytes(busy));
    json_add_figure(card, "memory_total_bytes", DEMO_GPU_BYTES);
    json_add_figure(card, "power_mean_watts", demo_card_watts(busy));
    json_add_figure(card, "power_peak_watts", demo_card_watts(sqrt(busy)));
    json_add_figure(card, "energy_joules", demo_card_watts(busy) * seconds);
    json_add_figure(card, "temperature_peak_celsius", demo_card_celsius(sqrt(busy)));
    json_add_figure(card, "throttled_share", 0);
    json_add_figure(card, "processes", busy > 0);
}

static void add_gpus(struct record *record, const struct scene *scene)
{
    cJSON *gpu = cJSON_CreateObject();
    json_add_figure(gpu, "held", scene->run->gpus);
    cJSON *cards = cJSON_AddArrayToObject(gpu, "cards");
    for (int index = 0; index < DEMO_CARDS; index++) {
        if (demo_has_bit(scene->job->cards, index))
            add_card(json_append_object(cards), index, scene->job->gpu_use,
                     scene->run->wall_seconds);
    }
    record_set_detail(record, "gpu", gpu);
}

/* The input is read first. Memory then levels off, unless it grows until the job is killed. */
static void add_series(struct record *record)
{
    const struct record_node *node = &record->node;
    struct series *cpu = record_add_series(record, &job_tables[PROBE_CPU]);
    struct series *memory = record_add_series(record, &job_tables[PROBE_MEMORY]);
    struct series *io = record_add_series(record, &job_tables[PROBE_IO]);
    for (int row = 0; cpu && memory && io && row < ROWS; row++) {
        const double done = row / (ROWS - 1.0), loaded = fmin(1, done * 5);
        const double time = node->started + done * (node->ended - node->started);
        const double bytes = round(node->memory_peak_bytes * (node->oom_kills ? done : loaded));
        series_add(cpu, (double[]){time, round(node->cpu_seconds * done * 1e3) / 1e3, UNKNOWN});
        series_add(memory, (double[]){time, bytes, UNKNOWN});
        series_add(io, (double[]){time, round(node->read_bytes * loaded),
                                  round(node->write_bytes * done), UNKNOWN, UNKNOWN});
    }
}

static char *record_text(const struct scene *scene)
{
    struct record *record = record_create();
    if (!record)
        return NULL;
    text_set(&record->node.name, scene->site->nodes[scene->node].name);
    describe_job(record, scene->run);
    describe_node(record, scene);
    add_power(record, scene);
    if (scene->job->cards)
        add_gpus(record, scene);
    add_series(record);
    char *text = record_to_text(record);
    record_destroy(record);
    return text;
}

static void store_record(struct store *store, const struct scene *scene)
{
    struct spool_name name = {.uid = (uint32_t)scene->run->uid,
                              .started_ms = (uint64_t)scene->job->start * 1000};
    snprintf(name.job, sizeof(name.job), "%s", scene->run->raw_id);
    snprintf(name.node, sizeof(name.node), "%s", scene->site->nodes[scene->node].name);
    struct errtext err = {"out of memory"};
    char *text = record_text(scene);
    FILE *in = text ? fmemopen(text, strlen(text), "r") : NULL;
    if (!in || store_add(store, in, "a made-up record", &name, &err) != STORE_ADDED)
        db_fail(store, "%s", err.text);
    if (in)
        fclose(in);
    free(text);
}

void demo_store_records(struct store *store, const struct demo_site *site,
                        const struct demo_loads *loads)
{
    for (const struct demo_job *job = site->jobs; job < site->jobs + site->job_count; job++) {
        struct demo_account account;
        if (!demo_is_sampled(site, job) || !demo_account_for(&account, site, job))
            continue;
        for (int node = 0; node < DEMO_NODES && !store->failed; node++) {
            if (demo_has_bit(job->nodes, node))
                store_record(store, &(struct scene){site, loads, job, &account.run, node});
        }
    }
}
