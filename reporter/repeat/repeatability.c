#include "config.h"

#include "common/dates.h"
#include "common/slurm/hostlist.h"
#include "reporter/aspects/aspect.h"
#include "reporter/group/spread.h"
#include "reporter/repeat/repeatability.h"
#include "sql/repeats.h"

enum { MIN_RUNS = 5, MAX_RUNS = 20, MIN_SECONDS_LOST = 60 };
/* As quantity_distance() has it: 1.5 times. */
#define MIN_DISTANCE (1 / 3.0)

static const struct {
    const char *key;
    enum unit unit;
} compared[] = {
    {"cpu_seconds", UNIT_SECONDS},
    {"memory_peak_bytes", UNIT_BYTES},
    {"read_bytes", UNIT_BYTES},
    {"write_bytes", UNIT_BYTES},
};

/* Sources count memory and I/O differently, so use is held only against the same source's. */
static struct spread usual(const cJSON *earlier, const char *key, enum unit unit,
                           const char *source)
{
    double values[MAX_RUNS];
    size_t count = 0;
    for (const cJSON *run = earlier->child; run && count < MAX_RUNS; run = run->next) {
        if (!source || same(json_get_text(run, "use_source"), source))
            values[count++] = json_get_figure(run, key);
    }
    return spread_of(unit, values, count);
}

static void add_figures(cJSON *differences, const cJSON *row, const cJSON *earlier)
{
    const char *source = json_get_text(row, "use_source");
    for (size_t i = 0; source && i < ARRAY_SIZE(compared); i++) {
        const struct spread spread = usual(earlier, compared[i].key, compared[i].unit, source);
        const double value = json_get_figure(row, compared[i].key);
        if (!known(value) || !(spread_excess(&spread, value) > 0))
            continue;
        cJSON *difference = json_object_at(differences, compared[i].key);
        json_add_figure(difference, "usual", spread.median);
        json_add_figure(difference, "now", value);
    }
}

/* Only a text that all the earlier runs shared is one that differs. */
static void add_text(cJSON *differences, const cJSON *row, const cJSON *earlier, const char *key)
{
    const char *now = json_get_text(row, key), *before = json_get_text(earlier->child, key);
    for (const cJSON *run = earlier->child; run; run = run->next) {
        if (!now || same(now, before) || !same(json_get_text(run, key), before))
            return;
    }
    json_add_text(json_object_at(differences, key), "usual", before);
    json_add_text(json_object_at(differences, key), "now", now);
}

static bool has_grown(const cJSON *differences, const char *key)
{
    const cJSON *difference = json_get(differences, key);
    return json_get_figure(difference, "now") > json_get_figure(difference, "usual");
}

/* It did its usual work at a lower pace, while the rest of the node used more CPUs than this job
 * left over: enough to account for half of what it lost. */
static bool was_crowded_out(const cJSON *document, const cJSON *row, const cJSON *earlier)
{
    const cJSON *node = json_get(document, "whole_nodes");
    const char *source = json_get_text(row, "use_source");
    const double node_cpus = json_get_figure(node, "cpus");
    const double wall = json_get_figure(row, "wall_seconds");
    const double cpu = json_get_figure(row, "cpu_seconds");
    const double usual_cpu = usual(earlier, "cpu_seconds", UNIT_SECONDS, source).median;
    const double lost =
        usual_cpu / usual(earlier, "wall_seconds", UNIT_SECONDS, NULL).median - cpu / wall;
    const double others = json_get_figure(node, "cpu_busy_share") * node_cpus - cpu / wall;
    const double intruded = others - (node_cpus - json_get_figure(row, "cpus"));
    return json_get_figure(row, "nodes") == 1 && json_get_figure(node, "covered_share") >= 0.9 &&
           json_get_figure(node, "to") - json_get_figure(node, "from") <= 1.25 * wall &&
           lost >= 0.25 && intruded >= lost / 2 &&
           quantity_distance(UNIT_SECONDS, usual_cpu, cpu, UNKNOWN) < MIN_DISTANCE;
}

/* Takes evidence, which is about other users' jobs. */
static void add_cause(cJSON *about, struct store *store, const char *kind, const char *node,
                      cJSON *evidence)
{
    cJSON *cause = json_object_at(about, "cause");
    json_add_text(cause, "kind", kind);
    json_add_text(cause, "node", node);
    if (!store_shows_all_users(store) || !cJSON_AddItemToObject(cause, "evidence", evidence))
        cJSON_Delete(evidence);
}

static int blame_neighbour(cJSON *about, struct store *store, const cJSON *row, struct errtext *err)
{
    cJSON *jobs = repeats_neighbours(store, (int64_t)json_get_figure(row, "run_id"), err);
    const int result = jobs ? 0 : -1;
    if (jobs && jobs->child)
        add_cause(about, store, "neighbour", json_get_text(row, "node_list"), jobs);
    else
        cJSON_Delete(jobs);
    return result;
}

static bool lists(const struct hostlist *hosts, const char *name)
{
    for (size_t i = 0; i < hosts->count; i++) {
        if (same(hosts->names[i], name))
            return true;
    }
    return false;
}

/* An older node is always slow, and its pace is then part of the job's usual time. */
static bool is_on_usual_nodes(const cJSON *row, const cJSON *earlier)
{
    int count = 0;
    for (const cJSON *run = earlier->child; run; run = run->next)
        count += same(json_get_text(run, "node_list"), json_get_text(row, "node_list"));
    return 2 * count > cJSON_GetArraySize(earlier);
}

static int blame_node(cJSON *about, struct store *store, const cJSON *row, struct errtext *err)
{
    const struct slow_query query = {json_get_text(row, "cluster"), json_get_text(row, "user_name"),
                                     json_get_figure(row, "start_time") - DAY_SECONDS,
                                     json_get_figure(row, "end_time") + DAY_SECONDS};
    cJSON *nodes = repeats_slow_nodes(store, &query, err);
    if (!nodes)
        return -1;
    struct hostlist hosts = {0};
    hostlist_expand(&hosts, json_get_text(row, "node_list"));
    cJSON *node = nodes->child;
    while (node && !lists(&hosts, json_get_text(node, "node")))
        node = node->next;
    /* A node that halves others' pace does not explain a run of ten times the length. */
    if (json_get_figure(about, "slowdown") <= 1.5 * json_get_figure(node, "slowdown"))
        add_cause(about, store, "slow-node", json_get_text(node, "node"),
                  cJSON_Duplicate(node, true));
    hostlist_clear(&hosts);
    cJSON_Delete(nodes);
    return 0;
}

static int explain(cJSON *about, const cJSON *document, const cJSON *row, const cJSON *earlier,
                   struct store *store, struct errtext *err)
{
    cJSON *differences = json_object_at(about, "differences");
    add_figures(differences, row, earlier);
    add_text(differences, row, earlier, "partition");
    add_text(differences, row, earlier, "node_list");
    add_text(differences, row, earlier, "gpu_type");
    cJSON_AddNullToObject(about, "cause");
    /* More data is a reason of its own. */
    if (has_grown(differences, "memory_peak_bytes") || has_grown(differences, "read_bytes") ||
        has_grown(differences, "write_bytes"))
        return 0;
    if (was_crowded_out(document, row, earlier) && blame_neighbour(about, store, row, err) != 0)
        return -1;
    if (cJSON_IsObject(json_get(about, "cause")) || is_on_usual_nodes(row, earlier))
        return 0;
    return blame_node(about, store, row, err);
}

static int judge(cJSON *about, const cJSON *document, const cJSON *row, const cJSON *earlier,
                 struct store *store, struct errtext *why_not)
{
    const struct spread times = usual(earlier, "wall_seconds", UNIT_SECONDS, NULL);
    if (times.count < MIN_RUNS)
        return errtext_set(why_not, "fewer than %d earlier runs of the same job were found",
                           MIN_RUNS);
    const double wall = json_get_figure(row, "wall_seconds");
    const bool is_slow = wall - times.median >= MIN_SECONDS_LOST && spread_excess(&times, wall) > 0;
    json_add_figure(about, "earlier_runs", (double)times.count);
    json_add_figure(about, "usual_seconds", times.median);
    json_add_figure(about, "slowdown", wall / times.median);
    cJSON_AddBoolToObject(about, "slow", is_slow);
    return is_slow ? explain(about, document, row, earlier, store, why_not) : 0;
}

static int compare(cJSON *about, const cJSON *document, const cJSON *rows, struct store *store,
                   struct errtext *why_not)
{
    const cJSON *row = rows->child;
    const char *state = json_get_text(row, "state");
    if (!store)
        return errtext_set(why_not, "it needs the whole job's earlier runs, from the database");
    if (row->next)
        return errtext_set(why_not, "a heterogeneous job is compared one component at a time");
    if (!same(state, "COMPLETED") && !same(state, "TIMEOUT"))
        return errtext_set(why_not, "only a run that completed or timed out is compared");
    cJSON *earlier = repeats_earlier(store, (int64_t)json_get_figure(row, "run_id"), why_not);
    const int result = earlier ? judge(about, document, row, earlier, store, why_not) : -1;
    cJSON_Delete(earlier);
    return result;
}

void repeatability_add(cJSON *document, const cJSON *rows, struct store *store)
{
    struct errtext why_not = {"out of memory"};
    cJSON *about = cJSON_CreateObject();
    if (about && compare(about, document, rows, store, &why_not) == 0 &&
        cJSON_AddItemToObject(document, "repeatability", about))
        return;
    cJSON_Delete(about);
    cJSON_AddNullToObject(document, "repeatability");
    aspect_explain(document, "repeatability", why_not.text);
}
