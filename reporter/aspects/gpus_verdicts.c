#include "config.h"

#include "common/run.h"
#include "common/units.h"
#include "reporter/aspects/gpus_verdicts.h"
#include "reporter/job/document.h"
#include "reporter/job/shares.h"

enum { MAX_NAMED = 3 };

struct group {
    size_t count;
    double use; /* summed */
    bool may_have_had_process;
    char names[256];
};

static void join(struct group *group, const cJSON *gpu, bool with_node)
{
    const char *node = with_node ? json_get_text(gpu, "node") : NULL;
    const size_t used = strlen(group->names);
    char *end = group->names + used;
    const size_t room = sizeof(group->names) - used;
    if (group->count < MAX_NAMED)
        snprintf(end, room, "%sGPU %.0f%s%.48s", used ? ", " : "", json_get_figure(gpu, "index"),
                 node ? " on " : "", node ? node : "");
    else if (group->count == MAX_NAMED)
        snprintf(end, room, ", ...");
    group->count++;
    group->use += json_get_figure(gpu, "judged_utilization");
    group->may_have_had_process |= json_get_figure(gpu, "processes") != 0;
}

static void judge_idle(struct verdicts *verdicts, const struct group *idle, const cJSON *document)
{
    const bool holds = !document_has_scope(document, SCOPE_COMMAND);
    const double held = json_get_figure(document, "gpus_held");
    const char *seen = idle->may_have_had_process ? "Next to no work ran" : "No process was seen";
    if (held > (double)idle->count)
        verdicts_add(verdicts, URGENCY_IDLE_HARDWARE, "idle-gpu",
                     "%s on %zu of its %s (%s). %s the program to use them all: most use one, or "
                     "one for each task.",
                     seen, idle->count, units_count(held, "GPU").text, idle->names,
                     holds ? "Ask for fewer, or tell" : "Tell");
    else
        verdicts_add(verdicts, URGENCY_IDLE_HARDWARE, "idle-gpu",
                     "%s on its %s. Check that the program is built for GPUs and told to use "
                     "them%s.",
                     seen, idle->count == 1 ? "GPU" : units_count(held, "GPU").text,
                     holds ? ", or ask for none" : "");
}

static void judge_low(struct verdicts *verdicts, const struct group *low, size_t busy)
{
    const struct label use = units_percent(low->use / (double)low->count);
    if (busy > 0)
        verdicts_add(verdicts, URGENCY_CAUSE, "low-gpu",
                     "It kept %zu of its GPUs busy only %s of the time (%s). Spread the work "
                     "evenly, or use fewer.",
                     low->count, use.text, low->names);
    else
        verdicts_add(verdicts, URGENCY_CAUSE, "low-gpu",
                     "It kept its %s busy %s of the time. Look for a slow part on the CPU, such as "
                     "loading data, or give %s more work at a time.",
                     low->count == 1 ? "GPU" : "GPUs", use.text,
                     low->count == 1 ? "the GPU" : "each GPU");
}

void gpus_judge(struct verdicts *verdicts, const cJSON *document)
{
    /* A job that failed or was cancelled may not have reached its real work. */
    const char *state = json_get_text(json_get(document, "job"), "state");
    if (!same(state, "COMPLETED") && !same(state, "TIMEOUT"))
        return;
    const bool with_node = cJSON_GetArraySize(json_get(document, "nodes")) > 1;
    struct group idle = {0}, low = {0};
    size_t busy = 0;
    for (const cJSON *gpu = json_first(document, "gpus"); gpu; gpu = gpu->next) {
        const double use = json_get_figure(gpu, "judged_utilization");
        if (use < LOW_GPU_SHARE)
            join(use < IDLE_GPU_SHARE ? &idle : &low, gpu, with_node);
        busy += use >= LOW_GPU_SHARE;
    }
    if (idle.count > 0)
        judge_idle(verdicts, &idle, document);
    else if (low.count > 0)
        judge_low(verdicts, &low, busy);
}
