#include "config.h"

#include "common/record/record.h"
#include "reporter/job/gpu_idle.h"

/* A record is written with its job's rights, so it may say anything. A card that others used too
 * says nothing of this run, nor do readings that were cut short. */
void gpu_idle_add(const cJSON *line, double *measured_seconds, double *idle_seconds)
{
    const cJSON *gpu = json_get(json_get(line, "detail"), "gpu");
    if (json_get_text(gpu, "trouble"))
        return;
    for (const cJSON *card = json_first(gpu, "cards"); card; card = card->next) {
        const double seconds = json_get_up_to(card, "utilization_seconds", RECORD_MAX_FIGURE);
        const double use = json_get_up_to(card, "utilization", 1);
        if (!known(use) || !known(seconds) || !same(json_get_text(card, "scope"), "job"))
            continue;
        const double idle = 1 - fmax(use, json_get_up_to(card, "video_utilization", 1));
        *measured_seconds = add_known(*measured_seconds, seconds);
        *idle_seconds = add_known(*idle_seconds, idle * seconds);
    }
}
