#include "config.h"

#include "reporter/render/runs_text.h"

#include "reporter/render/grid.h"
#include "reporter/render/words.h"

#include <limits.h>

void runs_text_print(const struct page *page, const cJSON *document, bool all)
{
    static const struct grid_column columns[] = {
        {.title = "TIME"},
        {.title = "NODE", .shrinks = true},
        {.title = "COLLECTOR"},
        {.title = "OUTCOME", .shrinks = true},
    };
    const cJSON *run = json_first(document, "runs");
    if (!run) {
        fputs("No collector has run yet; start one with \"nomad collect -i 60\".\n", page->out);
        return;
    }
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; run; run = run->next) {
        char outcome[400];
        const char *reason = json_get_text(run, "reason");
        if (reason)
            snprintf(outcome, sizeof(outcome), "%s: %s", words_or(run, "outcome", "-"), reason);
        else
            snprintf(outcome, sizeof(outcome), "%s: %s in %s", words_or(run, "outcome", "-"),
                     units_count(json_get_figure(run, "rows"), "row").text,
                     units_duration(json_get_figure(run, "took_seconds")).text);
        const struct label time = words_moment(json_get_figure(run, "time"));
        grid_add_row(grid, (const char *const[]){time.text, json_get_text(run, "node"),
                                                 json_get_text(run, "collector"), outcome});
    }
    grid_finish(grid, page, 0, all ? INT_MAX : PAGE_WIDTH);
}
