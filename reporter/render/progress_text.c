#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/job/progress.h"
#include "reporter/render/progress_text.h"
#include "reporter/render/words.h"

enum { MAX_NAMED_NODES = 4 };

struct label progress_age(double seconds)
{
    return seconds < 9.5 ? units_label("%.0fs", fmax(1, seconds)) : units_duration(seconds);
}

static struct label age_of(const cJSON *progress, double moment)
{
    return progress_age(json_get_figure(progress, "checked") - moment);
}

static void print_silence(const struct page *page, const cJSON *document, const cJSON *progress)
{
    char names[512] = "", age[64] = "";
    double since = UNKNOWN;
    size_t count = 0;
    for (const cJSON *node = json_first(progress, "silent_nodes"); node; node = node->next) {
        const char *name = json_get_text(node, "name");
        if (count++ < MAX_NAMED_NODES)
            text_append(names, sizeof(names), ", ", "%.64s", name ? name : "-");
        since = fmax(since, json_get_figure(node, "since"));
    }
    if (count == 0)
        return;
    if (count > MAX_NAMED_NODES)
        text_append(names, sizeof(names), "", " and %zu more", count - MAX_NAMED_NODES);
    if (known(json_get_figure(progress, "checked")))
        snprintf(age, sizeof(age), ", %s ago", age_of(progress, since).text);
    page_paragraph(page, "  Silent  ", "nothing from %s since %s%s. %s", names,
                   words_moment(since).text, age,
                   progress_is(document, PROGRESS_ENDED)
                       ? "Any use after that is not counted."
                       : "The node or its sampler may have died, or lost the job's directory.");
}

void progress_print(const struct page *page, const cJSON *document)
{
    const cJSON *progress = json_get(document, "progress");
    const double updated = json_get_figure(progress, "updated");
    if (progress_is(document, PROGRESS_RUNNING) && known(updated))
        page_paragraph(page, "  As of   ", "%s ago%s", age_of(progress, updated).text,
                       cJSON_IsTrue(json_get(progress, "confirmed"))
                           ? "; Slurm says that it still runs"
                           : ", when it still ran");
    else if (progress_is(document, PROGRESS_BETWEEN_STEPS))
        page_paragraph(page, "  As of   ", "%s ago, when its last step ended",
                       age_of(progress, updated).text);
    print_silence(page, document, progress);
}
