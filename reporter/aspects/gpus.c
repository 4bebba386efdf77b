/* gpus.c - the job's GPUs, as the document lists them. */
#include "config.h"

#include "reporter/aspects/aspect.h"
#include "reporter/aspects/gpus_text.h"
#include "reporter/aspects/gpus_verdicts.h"
#include "reporter/job/document.h"
#include "reporter/job/shares.h"

#define MIN_EVIDENCE_SECONDS 5.0
enum { MAX_PER_NODE = 64 };

/* In the order of the document. Each is a share unless it has a larger limit. */
static const struct {
    const char *key;
    double most;
} figures[] = {
    {"utilization", 1},
    {"utilization_seconds", RECORD_MAX_FIGURE},
    {"video_utilization", 1},
    {"memory_peak_bytes", RECORD_MAX_FIGURE},
    {"memory_total_bytes", RECORD_MAX_FIGURE},
    {"power_mean_watts", RECORD_MAX_FIGURE},
    {"power_peak_watts", RECORD_MAX_FIGURE},
    {"energy_joules", RECORD_MAX_FIGURE},
    {"temperature_peak_celsius", RECORD_MAX_FIGURE},
    {"throttled_share", 1},
    {"overheated_share", 1},
    {"processes", RECORD_MAX_FIGURE},
};

/* The use that verdicts and health go by, or UNKNOWN where it would not be fair to judge. */
static double judged_use(const cJSON *gpu, const struct job *job)
{
    const double seconds = json_get_figure(gpu, "utilization_seconds");
    const double use = json_get_figure(gpu, "utilization");
    if (!known(use) || !(seconds >= MIN_EVIDENCE_SECONDS) ||
        !(job->wall_seconds >= MIN_JUDGED_SECONDS) || !same(json_get_text(gpu, "scope"), "job"))
        return UNKNOWN;
    /* A suspended job keeps its GPUs, and they are read all the while. */
    const double stretch = job->slurm.suspended_seconds > 0 ? seconds / job->wall_seconds : 1;
    return fmin(1, fmax(use, json_get_figure(gpu, "video_utilization")) * fmax(1, stretch));
}

static cJSON *add_gpu(cJSON *gpus, const cJSON *card, const char *node)
{
    static const char *const names[] = {"name", "uuid", "bus_id", "vendor", "scope", "matched_by"};
    cJSON *gpu = json_append_object(gpus);
    json_add_text(gpu, "node", node);
    json_add_figure(gpu, "index", json_get_up_to(card, "index", 1e6));
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        json_add_text(gpu, names[i], json_get_text(card, names[i]));
    cJSON_AddBoolToObject(gpu, "mig", cJSON_IsTrue(json_get(card, "mig")));
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        json_add_figure(gpu, figures[i].key, json_get_up_to(card, figures[i].key, figures[i].most));
    return gpu;
}

static const char *why_unknown(const cJSON *gpu, const char *key)
{
    if (cJSON_IsTrue(json_get(gpu, "mig")) && !after_prefix(key, "memory"))
        return "NVML does not give it for a MIG slice";
    if (same(json_get_text(gpu, "scope"), "node") && json_get_figure(gpu, "processes") == 0)
        return "only another user's processes were on the GPU";
    if (same(key, "utilization") && !known(json_get_figure(gpu, "energy_joules")) &&
        known(json_get_figure(gpu, "power_peak_watts")))
        return "the job ended before the GPU was read twice";
    return "the driver did not give it";
}

static void explain_nulls(cJSON *document, const cJSON *gpu)
{
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        char path[64];
        snprintf(path, sizeof(path), "gpus.%s", figures[i].key);
        if (!known(json_get_figure(gpu, figures[i].key)))
            aspect_explain(document, path, why_unknown(gpu, figures[i].key));
    }
}

struct tally {
    double held;
    const char *troubled_node, *trouble; /* the first */
};

static void add_node(cJSON *gpus, struct tally *tally, const struct job *job, size_t index)
{
    const cJSON *detail = aspect_detail(job, index, "gpu");
    const char *node = job->records[index]->node.name, *trouble = json_get_text(detail, "trouble");
    double count = 0;
    for (const cJSON *card = json_first(detail, "cards"); card && count < MAX_PER_NODE;
         card = card->next, count++) {
        cJSON *gpu = add_gpu(gpus, card, node);
        json_add_figure(gpu, "judged_utilization", trouble ? UNKNOWN : judged_use(gpu, job));
    }
    const double held = fmax(count, json_get_up_to(detail, "held", MAX_PER_NODE));
    tally->held += held;
    if (!tally->trouble && held > 0 && (trouble || held > count)) {
        tally->troubled_node = node;
        tally->trouble = trouble ? trouble : "not every GPU of the job could be told from the rest";
    }
}

static void add(cJSON *document, const struct job *job)
{
    struct tally tally = {0};
    cJSON *gpus = cJSON_CreateArray();
    for (size_t i = 0; i < job->record_count; i++)
        add_node(gpus, &tally, job, i);
    json_add_figure(document, "gpus_held", tally.held > 0 ? tally.held : UNKNOWN);
    if (!gpus || !gpus->child || !cJSON_AddItemToObject(document, "gpus", gpus)) {
        cJSON_Delete(gpus);
        cJSON_AddNullToObject(document, "gpus");
        aspect_explain(document, "gpus",
                       tally.trouble ? tally.trouble : aspect_why_absent(job, "gpu"));
        return;
    }
    for (const cJSON *gpu = gpus->child; gpu; gpu = gpu->next)
        explain_nulls(document, gpu);
    if (tally.trouble)
        document_note(document, "The GPU figures fall short: on %.64s, %s.", tally.troubled_node,
                      tally.trouble);
}

const struct aspect gpus_aspect = {
    .add = add,
    .judge = gpus_judge,
    .print_line = gpus_print_line,
    .print_details = gpus_print_details,
};
