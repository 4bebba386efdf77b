/* numa.c - each node's NUMA nodes, and how far the job's memory lay from its threads. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

/* Threads on two sockets with all their memory on one come to 0.5. */
#define MISPLACED_SHARE 0.35
#define MIN_SECONDS 5.0
#define MIN_SURVEYS 2
#define NOTABLE_REMOTE_SHARE 0.1
#define NOTABLE_MISS_SHARE 0.1
#define NOT_SURVEYED "no running process of 32 MiB or more was surveyed"
enum { INDENT = 2 };

static bool is_well_surveyed(const cJSON *node)
{
    return json_get_figure(node, "surveys") >= MIN_SURVEYS &&
           json_get_figure(node, "surveyed_seconds") >= MIN_SECONDS;
}

static double sum_of(const cJSON *first, const char *key)
{
    double sum = UNKNOWN;
    for (; first; first = first->next)
        sum = add_known(sum, json_get_figure(first, key));
    return sum;
}

static void add_totals(cJSON *document, cJSON *numa, double remote_share, bool several)
{
    json_add_text(numa, "scope", "node");
    json_add_figure(numa, "hits", sum_of(json_first(numa, "nodes"), "hits"));
    json_add_figure(numa, "misses", sum_of(json_first(numa, "nodes"), "misses"));
    json_add_figure(numa, "remote_share", several ? remote_share : 0);
    json_add_figure(numa, "local_share", several ? 1 - remote_share : 1);
    if (several && !known(remote_share)) {
        aspect_explain(document, "numa.remote_share", NOT_SURVEYED);
        aspect_explain(document, "numa.local_share", NOT_SURVEYED);
    }
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *numa = cJSON_AddObjectToObject(document, "numa");
    cJSON *nodes = cJSON_AddArrayToObject(numa, "nodes");
    cJSON *domains = cJSON_AddArrayToObject(numa, "domains");
    double remote = 0, weights = 0;
    bool several = false;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *found = aspect_detail(job, i, "numa"), *first = json_first(found, "domains");
        const struct record_node *node = &job->records[i]->node;
        if (!first)
            continue;
        cJSON *entry = aspect_add_row(nodes, node->name, found, "domains");
        json_add_figure(entry, "hits", sum_of(first, "hits"));
        json_add_figure(entry, "misses", sum_of(first, "misses"));
        for (const cJSON *domain = first; domain; domain = domain->next)
            aspect_add_row(domains, node->name, domain, NULL);
        several |= first->next != NULL;
        if (known(json_get_figure(found, "remote_share")) && node->cpu_seconds > 0) {
            remote += json_get_figure(found, "remote_share") * node->cpu_seconds;
            weights += node->cpu_seconds;
        }
    }
    if (json_first(numa, "nodes")) {
        add_totals(document, numa, ratio(remote, weights), several);
        return;
    }
    cJSON_DeleteItemFromObjectCaseSensitive(document, "numa");
    cJSON_AddNullToObject(document, "numa");
    aspect_explain(document, "numa", aspect_why_absent(job, "numa"));
}

static const cJSON *first_of(const cJSON *document, const char *key)
{
    return json_first(json_get(document, "numa"), key);
}

static const char *name_of(const cJSON *node)
{
    return words_or(node, "node", "-");
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *worst = NULL;
    for (const cJSON *node = first_of(document, "nodes"); node; node = node->next) {
        if (is_well_surveyed(node) &&
            json_get_figure(node, "misplaced_share") >=
                (worst ? json_get_figure(worst, "misplaced_share") : MISPLACED_SHARE))
            worst = node;
    }
    if (!worst)
        return;
    const double misses = json_get_figure(worst, "misses");
    const bool was_full =
        ratio(misses, misses + json_get_figure(worst, "hits")) >= NOTABLE_MISS_SHARE;
    verdicts_add(verdicts, URGENCY_NOTE, "remote-numa",
                 "On %.64s, %s of its memory lay on another socket than the threads that ran, "
                 "where it is slower to reach. %s",
                 name_of(worst), units_percent(json_get_figure(worst, "remote_share")).text,
                 was_full ? "The nearer memory was full at times: spread the tasks over the "
                            "sockets with srun --ntasks-per-socket, or ask for the whole node."
                          : "Bind tasks and their memory together, with srun --cpu-bind=cores "
                            "--mem-bind=local. If one process spans sockets, let each thread fill "
                            "its own data first, or run it under numactl --interleave=all.");
}

static void print_line(const struct page *page, const cJSON *document)
{
    const double remote = json_get_figure(json_get(document, "numa"), "remote_share");
    bool surveyed = false;
    for (const cJSON *node = first_of(document, "nodes"); node; node = node->next)
        surveyed |= is_well_surveyed(node);
    if (surveyed && remote >= NOTABLE_REMOTE_SHARE)
        page_paragraph(page, "  NUMA    ",
                       "%s of its memory was on another socket than its threads",
                       units_percent(remote).text);
}

static struct label count_of(const cJSON *domain, const char *key)
{
    return units_number(json_get_figure(domain, key));
}

static void add_row(struct grid *grid, const cJSON *domain)
{
    const struct label id = count_of(domain, "id"), hits = count_of(domain, "hits"),
                       misses = count_of(domain, "misses"),
                       size = units_bytes(json_get_figure(domain, "total_bytes")),
                       used = units_bytes(json_get_figure(domain, "used_bytes")),
                       own = units_bytes(json_get_figure(domain, "job_bytes"));
    const char *cpus = json_get_text(domain, "cpus");
    grid_add_row(grid, (const char *const[]){name_of(domain), id.text,
                                             cpus ? cpus : json_get_text(domain, "kind"), size.text,
                                             used.text, own.text, hits.text, misses.text});
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {{"Node", false, true}, {"NUMA", true, false},
                                                 {"CPUs", false, true}, {"Size", true, false},
                                                 {"Used", true, false}, {"This job", true, false},
                                                 {"Hits", true, false}, {"Misses", true, false}};
    const cJSON *domain = first_of(document, "domains");
    if (!domain)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; domain; domain = domain->next)
        add_row(grid, domain);
    fputc('\n', page->out);
    page_paragraph(page, "  ", "Mean memory by NUMA node. Used, hits and misses count every job:");
    grid_finish(grid, page, INDENT, PAGE_WIDTH);
}

const struct aspect numa_aspect = {add, judge, print_line, print_details};
