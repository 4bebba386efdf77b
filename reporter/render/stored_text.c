#include "config.h"

#include "common/text.h"
#include "reporter/job/quantity.h"
#include "reporter/render/grid.h"
#include "reporter/render/stored_text.h"
#include "reporter/render/words.h"

struct listing {
    char text[1024];
};

#define LIST(listing, ...) text_append((listing)->text, sizeof((listing)->text), __VA_ARGS__)

bool stored_has_not_run(const cJSON *document)
{
    return cJSON_IsFalse(json_get(json_get(document, "accounting"), "started"));
}

static void print_request(const struct page *page, const cJSON *document)
{
    struct listing request = {""};
    const double nodes = quantity_at(document, "coverage.nodes");
    const double cpus = quantity_at(document, "cpu.cores");
    const double memory = quantity_at(document, "memory.requested_bytes");
    const double gpus = quantity_at(document, "accounting.gpus_requested");
    const double limit = quantity_at(document, "time.limit_seconds");
    if (nodes > 0)
        LIST(&request, ", ", "%s", units_count(nodes, "node").text);
    if (cpus > 0)
        LIST(&request, ", ", "%s", units_count(cpus, "CPU").text);
    if (memory > 0)
        LIST(&request, ", ", "%s", units_bytes(memory).text);
    if (gpus > 0)
        LIST(&request, ", ", "%s", units_count(gpus, "GPU").text);
    if (limit > 0)
        LIST(&request, ", ", "for %s", units_duration(limit).text);
    if (*request.text)
        page_paragraph(page, "  Asked   ", "%s", request.text);
}

static void print_times(const struct page *page, const cJSON *document, const cJSON *accounting)
{
    struct listing times = {""};
    const double submitted = quantity_at(document, "job.submitted");
    const double started = quantity_at(document, "job.started");
    const double wait = json_get_figure(accounting, "wait_seconds");
    const char *reason = json_get_text(accounting, "reason");
    if (known(started))
        LIST(&times, ", ", "started %s", words_moment(started).text);
    else if (known(submitted))
        LIST(&times, ", ", "submitted %s", words_moment(submitted).text);
    if (known(wait))
        LIST(&times, ", ", "after %s in the queue", units_duration(wait).text);
    if (reason && stored_has_not_run(document))
        LIST(&times, "; ", "Slurm's reason: %.64s", reason);
    if (*times.text)
        page_paragraph(page, "  When    ", "%s", times.text);
}

void stored_print_accounting(const struct page *page, const cJSON *document)
{
    const cJSON *accounting = json_get(document, "accounting"), *job = json_get(document, "job");
    if (!cJSON_IsObject(accounting))
        return;
    if (stored_has_not_run(document) || !known(quantity_at(document, "cpu.seconds")))
        print_request(page, document);
    print_times(page, document, accounting);
    struct listing place = {""};
    if (json_get_text(accounting, "node_list"))
        LIST(&place, ", ", "on %.200s", json_get_text(accounting, "node_list"));
    static const char *const keys[] = {"partition", "account", "user"};
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
        if (json_get_text(job, keys[i]))
            LIST(&place, ", ", "%s %.64s", keys[i], json_get_text(job, keys[i]));
    }
    if (*place.text)
        page_paragraph(page, "  Where   ", "%s", place.text);
}

static const struct node_column {
    const char *key, *title;
    enum unit unit;
    const char *suffix;
} node_columns[] = {
    {"cpus", "CPUs", UNIT_COUNT, ""},
    {"cpu_busy_share", "Busy", UNIT_SHARE, ""},
    {"io_wait_share", "I/O wait", UNIT_SHARE, ""},
    {"memory_peak_bytes", "Memory", UNIT_BYTES, ""},
    {"gpu_busy_share", "GPUs", UNIT_SHARE, ""},
    {"disk_busy_share", "Disk", UNIT_SHARE, ""},
    {"nfs_read_bytes_per_second", "NFS read", UNIT_BYTES, "/s"},
    {"nfs_write_bytes_per_second", "written", UNIT_BYTES, "/s"},
};

/* Of those columns that the whole has a figure for. */
static void add_node(struct grid *grid, const cJSON *whole, const char *name, const cJSON *node)
{
    char texts[ARRAY_SIZE(node_columns)][48];
    const char *cells[1 + ARRAY_SIZE(node_columns)] = {name};
    for (size_t i = 0, count = 1; i < ARRAY_SIZE(node_columns); i++) {
        const struct node_column *column = &node_columns[i];
        const double figure = json_get_figure(node, column->key);
        if (!known(json_get_figure(whole, column->key)))
            continue;
        snprintf(texts[i], sizeof(texts[i]), "%s%.2s", quantity_label(column->unit, figure).text,
                 known(figure) ? column->suffix : "");
        cells[count++] = texts[i];
    }
    grid_add_row(grid, cells);
}

static void add_extremes(struct grid *grid, const cJSON *whole)
{
    const cJSON *least = NULL, *most = NULL;
    for (const cJSON *node = json_first(whole, "nodes"); node; node = node->next) {
        const double busy = json_get_figure(node, "cpu_busy_share");
        if (known(busy) && !(busy >= json_get_figure(least, "cpu_busy_share")))
            least = node;
        if (known(busy) && !(busy <= json_get_figure(most, "cpu_busy_share")))
            most = node;
    }
    if (least)
        add_node(grid, whole, json_get_text(least, "name"), least);
    if (most != least)
        add_node(grid, whole, json_get_text(most, "name"), most);
}

static void print_node_table(const struct page *page, const cJSON *whole, size_t max_rows)
{
    struct grid_column columns[1 + ARRAY_SIZE(node_columns)] = {{"Whole node", false, true}};
    size_t count = 1;
    for (size_t i = 0; i < ARRAY_SIZE(node_columns); i++) {
        if (known(json_get_figure(whole, node_columns[i].key)))
            columns[count++] = (struct grid_column){node_columns[i].title, true, false};
    }
    struct grid *grid = grid_create(columns, count);
    const bool fits = (size_t)cJSON_GetArraySize(json_get(whole, "nodes")) <= max_rows;
    for (const cJSON *node = json_first(whole, "nodes"); fits && node; node = node->next)
        add_node(grid, whole, json_get_text(node, "name"), node);
    if (!fits) {
        add_extremes(grid, whole);
        add_node(grid, whole, "(all)", whole);
    }
    grid_finish(grid, page, 2, PAGE_WIDTH);
    if (!fits)
        page_paragraph(page, "  ",
                       "Those are the least and the most busy; --all lists every node.");
}

static void print_caveats(const struct page *page, const cJSON *document, const cJSON *whole)
{
    struct listing caveats = {""};
    const double nodes = cJSON_GetArraySize(json_get(whole, "nodes"));
    const double covered = json_get_figure(whole, "covered_nodes");
    const double span = json_get_figure(whole, "to") - json_get_figure(whole, "from");
    if (covered < nodes)
        LIST(&caveats, " ", "Only %.6g of its %.6g nodes have samples.", covered, nodes);
    if (json_get_figure(whole, "covered_share") < 0.9)
        LIST(&caveats, " ", "The samples cover %s of its time.",
             units_percent(json_get_figure(whole, "covered_share")).text);
    if (span > 1.25 * json_get_figure(document, "wall_seconds"))
        LIST(&caveats, " ", "These figures span %s, so also what ran before and after it.",
             units_duration(span).text);
    if (*caveats.text)
        page_paragraph(page, "  ", "%s", caveats.text);
    const char *why_not = json_get_text(json_get(document, "not_measured"), "whole_nodes.samples");
    if (why_not)
        page_paragraph(page, "  ", "Not measured finer than by the hour: %s.", why_not);
}

void stored_print_whole_nodes(const struct page *page, const cJSON *document, size_t max_rows)
{
    const cJSON *whole = json_get(document, "whole_nodes");
    if (!json_first(whole, "nodes"))
        return;
    fputc('\n', page->out);
    page_paragraph(page, "  ", "Not the job's own figures, but those of all that ran on its %s:",
                   json_first(whole, "nodes")->next ? "nodes" : "node");
    print_node_table(page, whole, max_rows);
    const cJSON *busy = json_get(json_get(whole, "timelines"), "cpu_busy_share");
    if (busy) {
        fputs("  Busy over time  ", page->out);
        page_sparkline(page, busy, 1, PAGE_WIDTH - (int)strlen("  Busy over time  "));
        fputc('\n', page->out);
    }
    print_caveats(page, document, whole);
}

static void list_figures(struct listing *sentence, const cJSON *sources, const char *source)
{
    static const char *const figures[][2] = {{"job.state", "state"},
                                             {"wall_seconds", "time"},
                                             {"time.limit_seconds", "time limit"},
                                             {"cpu.seconds", "CPU"},
                                             {"memory.peak_bytes", "memory"},
                                             {"io.read_bytes", "I/O"},
                                             {"steps", "steps"},
                                             {"details", "the rest"}};
    struct listing words = {""};
    const char *last = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        if (!same(json_get_text(sources, figures[i][0]), source))
            continue;
        if (last)
            LIST(&words, ", ", "%s", last);
        last = figures[i][1];
    }
    if (last) {
        LIST(&words, " and ", "%s", last);
        LIST(sentence, "; ", "%.160s from %s", words.text, words_source(source));
    }
}

void stored_print_sources(const struct page *page, const cJSON *document)
{
    const cJSON *sources = json_get(document, "figure_sources");
    const char *lead = json_get_text(sources, "job.state");
    if (!lead)
        return;
    bool is_mixed = false;
    for (const cJSON *source = sources->child; source; source = source->next)
        is_mixed |=
            !same(source->string, "whole_nodes") && !same(cJSON_GetStringValue(source), lead);
    struct listing sentence = {""};
    static const char *const names[] = {"sacct", "monitor", "sampler"};
    for (size_t i = 0; is_mixed && i < ARRAY_SIZE(names); i++)
        list_figures(&sentence, sources, names[i]);
    if (!is_mixed)
        LIST(&sentence, "", "the job's figures from %s", words_source(lead));
    const char *method = json_get_text(json_get(document, "whole_nodes"), "method");
    if (method)
        LIST(&sentence, "; ", "the whole nodes' from the collector's %.40s", method);
    page_paragraph(page, "  Sources: ", "%s.", sentence.text);
}
