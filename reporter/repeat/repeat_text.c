#include "config.h"

#include "common/text.h"
#include "reporter/job/quantity.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"
#include "reporter/repeat/repeat_text.h"

static void print_differences(const struct page *page, const cJSON *differences)
{
    static const struct {
        const char *key, *title;
        enum unit unit;
    } titles[] = {
        {"cpu_seconds", "CPU time", UNIT_SECONDS}, {"memory_peak_bytes", "Peak memory", UNIT_BYTES},
        {"read_bytes", "Read", UNIT_BYTES},        {"write_bytes", "Written", UNIT_BYTES},
        {"partition", "Partition", UNIT_COUNT},    {"node_list", "Nodes", UNIT_COUNT},
        {"gpu_type", "GPU type", UNIT_COUNT},
    };
    for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
        const cJSON *each = json_get(differences, titles[i].key);
        const struct label now = quantity_label(titles[i].unit, json_get_figure(each, "now"));
        const struct label usual = quantity_label(titles[i].unit, json_get_figure(each, "usual"));
        if (each)
            page_paragraph(page, "  - ", "%s: %.200s instead of %.200s.", titles[i].title,
                           words_or(each, "now", now.text), words_or(each, "usual", usual.text));
    }
}

static void print_neighbours(const struct page *page, const cJSON *jobs)
{
    char ids[512] = "";
    for (const cJSON *job = jobs->child; job; job = job->next) {
        text_append(ids, sizeof(ids), ", ", "%.40s", words_or(job, "id", "?"));
    }
    page_paragraph(page, "  ", "Other users' jobs there: %s.", ids);
}

static void print_cause(const struct page *page, const cJSON *cause)
{
    const bool is_neighbour = same(json_get_text(cause, "kind"), "neighbour");
    const cJSON *evidence = json_get(cause, "evidence");
    page_paragraph(page, "  ", "This was not your fault: %s %.128s%s.",
                   is_neighbour ? "other work on" : "other users' jobs were slow on",
                   words_or(cause, "node", "its node"),
                   is_neighbour ? " took CPU time from this job" : " too");
    page_paragraph(page, "  ", "Judge its score, and what to ask for, by a usual run.");
    if (evidence && is_neighbour)
        print_neighbours(page, evidence);
    else if (evidence)
        page_paragraph(page, "  ",
                       "%.0f of their %.0f runs there were slow; \"nomad stats --slow-nodes\" "
                       "lists such nodes.",
                       json_get_figure(evidence, "slow_runs"), json_get_figure(evidence, "runs"));
}

void repeat_print_run(const struct page *page, const cJSON *document)
{
    const cJSON *about = json_get(document, "repeatability");
    if (!cJSON_IsTrue(json_get(about, "slow")))
        return;
    fputc('\n', page->out);
    page_paragraph(page, "  ", "This run took %.1f times the usual %s of its last %.0f runs.",
                   json_get_figure(about, "slowdown"),
                   units_duration(json_get_figure(about, "usual_seconds")).text,
                   json_get_figure(about, "earlier_runs"));
    print_differences(page, json_get(about, "differences"));
    if (cJSON_IsObject(json_get(about, "cause")))
        print_cause(page, json_get(about, "cause"));
    else if (cJSON_GetArraySize(json_get(about, "differences")) == 0)
        page_paragraph(page, "  ", "Nothing that was measured of it says why.");
}

void repeat_print_nodes(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {.title = "CLUSTER", .shrinks = true}, {.title = "NODE", .shrinks = true},
        {.title = "RUNS", .right = true},      {.title = "SLOW", .right = true},
        {.title = "USERS", .right = true},     {.title = "SLOWDOWN", .right = true},
    };
    const cJSON *node = json_first(document, "slow_nodes");
    page_paragraph(page, "", "%s slow for several users' repeated jobs from %s to %s%s",
                   node ? "Nodes that were" : "No node was found",
                   words_moment(json_get_figure(document, "from_time")).text,
                   words_moment(json_get_figure(document, "to_time")).text, node ? ":" : ".");
    struct grid *grid = node ? grid_create(columns, ARRAY_SIZE(columns)) : NULL;
    for (; node; node = node->next) {
        const struct label labels[] = {units_number(json_get_figure(node, "runs")),
                                       units_number(json_get_figure(node, "slow_runs")),
                                       units_number(json_get_figure(node, "users")),
                                       units_label("x%.1f", json_get_figure(node, "slowdown"))};
        const char *const cells[] = {json_get_text(node, "cluster"),
                                     json_get_text(node, "node"),
                                     labels[0].text,
                                     labels[1].text,
                                     labels[2].text,
                                     labels[3].text};
        grid_add_row(grid, cells);
    }
    grid_finish(grid, page, 0, PAGE_WIDTH);
}
