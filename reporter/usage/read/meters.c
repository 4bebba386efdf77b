/* meters.c - each sampled run's energy, and how long its GPUs stood idle. */
#include "config.h"

#include "common/json.h"
#include "common/record/record.h"
#include "reporter/job/gpu_idle.h"
#include "reporter/usage/read/samples.h"

struct wanted {
    int64_t run_id;
    size_t sampled_run;
};

/* What a node's meter counted while one run held a share of its cores. */
struct claim {
    size_t sampled_run;
    double joules, share, seconds;
    double granted_seconds; /* less than seconds if the node's shares came to more than all of it */
};

struct edge {
    double time;
    int32_t node;
    uint32_t claim;
    bool ends;
};

struct metering {
    struct usage_sampled_run *runs;
    struct wanted *wanted;
    size_t next; /* of wanted, which is in order */
    struct textset nodes;
    struct claim *claims;
    struct edge *edges;
    size_t claim_count, edge_count;
};

static bool add_edge(struct metering *metering, struct edge edge)
{
    struct edge *edges = with_room(metering->edges, metering->edge_count, sizeof(*edges));
    if (!edges)
        return false;
    metering->edges = edges;
    edges[metering->edge_count++] = edge;
    return true;
}

/* A record is written with its job's rights, so it may say anything. */
static bool add_claim(struct metering *metering, size_t run, const struct record_meters *meters,
                      const cJSON *power)
{
    const struct claim claim = {run, json_get_up_to(power, "joules", RECORD_MAX_FIGURE),
                                json_get_up_to(power, "share_of_node", 1),
                                meters->to - meters->from, 0};
    if (!known(claim.joules) || !(claim.share > 0) || !(claim.seconds > 0))
        return true;
    struct claim *claims = with_room(metering->claims, metering->claim_count, sizeof(*claims));
    if (!claims)
        return false;
    metering->claims = claims;
    const uint32_t place = (uint32_t)metering->claim_count++;
    claims[place] = claim;
    const int32_t node = samples_number(&metering->nodes, meters->node);
    return node != USAGE_NONE &&
           add_edge(metering, (struct edge){meters->from, node, place, false}) &&
           add_edge(metering, (struct edge){meters->to, node, place, true});
}

static bool take_meters(void *context, const struct record_meters *meters)
{
    struct metering *metering = context;
    while (metering->wanted[metering->next].run_id < meters->run_id)
        metering->next++;
    const struct wanted *wanted = &metering->wanted[metering->next];
    if (wanted->run_id != meters->run_id)
        return true;
    cJSON *power = cJSON_Parse(meters->power), *gpu = cJSON_Parse(meters->gpu);
    struct usage_sampled_run *run = &metering->runs[wanted->sampled_run];
    gpu_idle_add(gpu, &run->gpu_seconds_measured, &run->gpu_seconds_idle);
    const bool added = add_claim(metering, wanted->sampled_run, meters,
                                 json_get(json_get(power, "detail"), "power"));
    cJSON_Delete(power);
    cJSON_Delete(gpu);
    return added;
}

static int by_run_id(const void *a, const void *b)
{
    const struct wanted *left = a, *right = b;
    return (left->run_id > right->run_id) - (left->run_id < right->run_id);
}

static int by_node_and_time(const void *a, const void *b)
{
    const struct edge *left = a, *right = b;
    if (left->node != right->node)
        return left->node < right->node ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

/* Where Slurm gives the same cores to several jobs, their shares of a node add up to more than
 * all of it. The clock then runs slower for each, so that the meter still counts once. */
static void share_out(struct metering *metering)
{
    if (metering->edge_count > 0)
        qsort(metering->edges, metering->edge_count, sizeof(struct edge), by_node_and_time);
    double claimed = 0, clock = 0;
    for (size_t i = 0; i < metering->edge_count; i++) {
        const struct edge *edge = &metering->edges[i];
        if (i > 0 && edge->node == edge[-1].node)
            clock += (edge->time - edge[-1].time) / fmax(1, claimed);
        else
            claimed = clock = 0;
        struct claim *claim = &metering->claims[edge->claim];
        claim->granted_seconds += edge->ends ? clock : -clock;
        claimed += edge->ends ? -claim->share : claim->share;
    }
    for (size_t i = 0; i < metering->claim_count; i++) {
        const struct claim *claim = &metering->claims[i];
        metering->runs[claim->sampled_run].metered_records++;
        double *joules = &metering->runs[claim->sampled_run].energy_joules;
        *joules = add_known(*joules,
                            claim->joules * claim->share * claim->granted_seconds / claim->seconds);
    }
}

static void describe(struct usage_data *data)
{
    struct usage_source *source = &data->sources[SOURCE_SAMPLER];
    size_t metered = 0;
    source->absence = NULL;
    for (size_t i = 0; i < data->sampled_run_count; i++) {
        const struct usage_run *run = &data->runs[data->sampled_runs[i].run];
        source->covered.from = fmin(source->covered.from, fmax(run->start, data->period.from));
        source->covered.to = fmax(source->covered.to, fmin(run->end, data->period.to));
        metered += known(data->sampled_runs[i].energy_joules);
    }
    if (data->sampled_run_count < data->run_count)
        samples_note_gap(source, "only the jobs that ran with the sampler");
    if (metered < data->sampled_run_count)
        samples_note_gap(source, "no energy reading for %s of its jobs", metered ? "some" : "any");
}

int samples_add_meters(struct reading *reading, struct errtext *err)
{
    struct usage_data *data = &reading->data;
    const size_t count = data->sampled_run_count;
    if (count == 0)
        return 0;
    struct metering metering = {.runs = data->sampled_runs,
                                .wanted = calloc(count, sizeof(struct wanted))};
    if (!metering.wanted)
        return samples_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct usage_sampled_run *run = &data->sampled_runs[i];
        run->metered_records = 0;
        run->energy_joules = run->gpu_seconds_measured = run->gpu_seconds_idle = UNKNOWN;
        metering.wanted[i] = (struct wanted){reading->sampled_run_ids[i], i};
    }
    qsort(metering.wanted, count, sizeof(struct wanted), by_run_id);
    const int result =
        history_meters(reading->store, metering.wanted[0].run_id, metering.wanted[count - 1].run_id,
                       take_meters, &metering, err);
    if (result == 0) {
        share_out(&metering);
        describe(data);
    }
    textset_clear(&metering.nodes);
    free(metering.wanted);
    free(metering.claims);
    free(metering.edges);
    return result;
}
