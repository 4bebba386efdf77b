/* shortage.c - swap, major faults, and the first process that was killed for lack of memory. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/render/grid.h"

#define MIN_SHOWN_SWAP_BYTES MIB

static const cJSON *last_of(const cJSON *first)
{
    return first ? first->prev : NULL;
}

static void add_kill(cJSON *document, const struct job *job)
{
    const cJSON *first = NULL;
    const struct record_node *node = NULL;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *kill = json_get(aspect_detail(job, i, "shortage"), "oom");
        if (json_get_figure(kill, "time") < known_or(json_get_figure(first, "time"), INFINITY)) {
            first = kill;
            node = &job->records[i]->node;
        }
    }
    if (!node)
        return;
    cJSON *oom = cJSON_AddObjectToObject(json_object_at(document, "memory"), "oom");
    const cJSON *sample = json_first(first, "last_samples");
    json_add_text(oom, "node", node->name);
    json_add_text(oom, "victim", json_get_text(first, "victim"));
    json_add_figure(oom, "pid", json_get_figure(first, "pid"));
    json_add_figure(oom, "time", json_get_figure(first, "time"));
    json_add_figure(oom, "victim_bytes", json_get_figure(first, "victim_bytes"));
    json_add_figure(oom, "needed_bytes", json_get_figure(last_of(sample), "needed_bytes"));
    json_add_figure(oom, "limit_bytes", node->memory_limit_bytes);
    for (cJSON *list = cJSON_AddArrayToObject(oom, "last_samples"); sample; sample = sample->next) {
        cJSON *copy = json_append_object(list);
        json_add_figure(copy, "time", json_get_figure(sample, "time"));
        json_add_figure(copy, "needed_bytes", json_get_figure(sample, "needed_bytes"));
    }
    if (!json_get_text(first, "victim"))
        aspect_explain(document, "memory.oom.victim", "it grew and was killed between two samples");
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *memory = json_object_at(document, "memory");
    const double swap = job->use.swap_peak_bytes;
    const double faults = aspect_sum(job, "shortage", "major_faults");
    json_add_figure(memory, "swap_peak_bytes", swap);
    json_add_figure(memory, "major_faults", faults);
    if (!known(swap))
        aspect_explain(document, "memory.swap_peak_bytes", aspect_why_absent(job, "shortage"));
    if (!known(faults))
        aspect_explain(document, "memory.major_faults", "no step's end gave a count");
    add_kill(document, job);
}

static void print_kill(const struct page *page, const cJSON *document, const cJSON *oom)
{
    char who[96] = "a process that no sample saw grow", growth[160] = "";
    if (json_get_text(oom, "victim"))
        snprintf(who, sizeof(who), "%.32s (pid %.9g, last seen with %s)",
                 json_get_text(oom, "victim"), json_get_figure(oom, "pid"),
                 units_bytes(json_get_figure(oom, "victim_bytes")).text);
    const cJSON *first = json_first(oom, "last_samples"), *last = last_of(first);
    const double from = json_get_figure(first, "needed_bytes");
    const double to = json_get_figure(last, "needed_bytes");
    if (json_get_text(oom, "victim") && to > 1.05 * from)
        snprintf(
            growth, sizeof(growth), " The job had grown from %s to %s there in the last %s.",
            units_bytes(from).text, units_bytes(to).text,
            units_duration(json_get_figure(last, "time") - json_get_figure(first, "time")).text);
    const double started = json_get_figure(json_get(document, "job"), "started");
    const char *node = json_get_text(oom, "node");
    page_paragraph(page, "  Killed  ", "%s on %s, %s into the job.%s", who, node ? node : "-",
                   units_duration(json_get_figure(oom, "time") - started).text, growth);
}

static void print_line(const struct page *page, const cJSON *document)
{
    const cJSON *memory = json_get(document, "memory");
    const double swap = json_get_figure(memory, "swap_peak_bytes");
    if (swap >= MIN_SHOWN_SWAP_BYTES)
        page_paragraph(page, "  Swap    ", "%s more was swapped out at the peak",
                       units_bytes(swap).text);
    if (cJSON_IsObject(json_get(memory, "oom")))
        print_kill(page, document, json_get(memory, "oom"));
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {{"Before the kill", .right = true},
                                                 {"Memory", .right = true}};
    const cJSON *memory = json_get(document, "memory"), *oom = json_get(memory, "oom");
    if (known(json_get_figure(memory, "major_faults")))
        page_paragraph(page, "\n  Pages fetched from storage (major faults): ", "%.0f",
                       json_get_figure(memory, "major_faults"));
    const cJSON *sample = json_first(oom, "last_samples");
    if (!sample)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; sample; sample = sample->next) {
        const double before = json_get_figure(oom, "time") - json_get_figure(sample, "time");
        grid_add_row(
            grid, (const char *const[]){units_duration(before).text,
                                        units_bytes(json_get_figure(sample, "needed_bytes")).text});
    }
    grid_finish_apart(grid, page);
}

const struct aspect shortage_aspect = {
    .add = add, .print_line = print_line, .print_details = print_details};
