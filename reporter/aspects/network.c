/* network.c - the traffic of the job's nodes, links that were full or faulty, and the switches. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/merged.h"
#include "reporter/aspects/topology.h"
#include "reporter/render/grid.h"

#define EVIDENCE_SECONDS 5
#define FULL_SHARE 0.8
/* Any link has an error now and then. */
#define FEWEST_ERRORS 100
#define FAULTY_SHARE 1e-4
#define NOTABLE_BYTES (100 * MIB)

static const struct merge by_name = {(const char *const[]){"name", "kind", NULL},
                                     (const char *const[]){"received_bytes", "sent_bytes",
                                                           "packets", "errors", "drops",
                                                           "link_downs", NULL}};

static void add_link(cJSON *interfaces, const cJSON *link, const char *node)
{
    cJSON *entry = merged_add(interfaces, &by_name, link);
    if (!entry)
        return;
    const double rate = merged_figure(link, "rate_bytes_per_second");
    const double busier =
        fmax(merged_figure(link, "received_bytes"), merged_figure(link, "sent_bytes"));
    const double errors = merged_figure(link, "errors");
    merged_set(entry, "rate_bytes_per_second",
               fmin(json_get_figure(entry, "rate_bytes_per_second"), rate));
    /* Some drivers name a speed that their link does not have. */
    const double use = ratio(busier, rate * merged_figure(link, "seconds"));
    merged_keep_highest(entry, "use", use <= 1.05 ? fmin(use, 1) : UNKNOWN, "busiest_node", node);
    merged_keep_highest(entry, "worst_errors", errors, "worst_node", node);
    if (same(json_get_text(entry, "worst_node"), node))
        merged_set(entry, "worst_packets", merged_figure(link, "packets"));
    if (merged_figure(link, "link_downs") > 0 && !json_get(entry, "downed_node"))
        json_add_text(entry, "downed_node", node);
}

static void add_to(cJSON *object, const char *key, double figure)
{
    merged_set(object, key, add_known(json_get_figure(object, key), figure));
}

static void add_node(cJSON *network, cJSON *interfaces, cJSON *node, const char *name,
                     const cJSON *detail)
{
    double received = UNKNOWN, sent = UNKNOWN;
    for (const cJSON *link = json_first(detail, "interfaces"); link; link = link->next) {
        received = add_known(received, merged_figure(link, "received_bytes"));
        sent = add_known(sent, merged_figure(link, "sent_bytes"));
        add_link(interfaces, link, name);
    }
    add_to(network, "nodes", known(received));
    add_to(network, "received_bytes", received);
    add_to(network, "sent_bytes", sent);
    add_to(node, "network_received_bytes", received);
    add_to(node, "network_sent_bytes", sent);
}

static void network_add(cJSON *document, const struct job *job)
{
    cJSON *network = cJSON_CreateObject(), *interfaces = cJSON_CreateArray();
    json_add_text(network, "scope", "node");
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *detail = merged_detail(job, i, "network");
        if (json_first(detail, "interfaces"))
            add_node(network, interfaces, aspect_node(document, job, i), job->records[i]->node.name,
                     detail);
    }
    if (!cJSON_AddItemToObject(network, "interfaces", interfaces))
        cJSON_Delete(interfaces);
    if (!(json_get_figure(network, "nodes") > 0) ||
        !cJSON_AddItemToObject(document, "network", network)) {
        cJSON_Delete(network);
        cJSON_AddNullToObject(document, "network");
        aspect_explain(document, "network", aspect_why_absent(job, "net"));
    }
    topology_add(document, job);
}

/* As links are sold: "25 Gb/s". */
static struct label rate_of(const cJSON *entry)
{
    const double gigabits = merged_figure(entry, "rate_bytes_per_second") * 8e-9;
    return known(gigabits) ? units_label("%.4g Gb/s", gigabits) : units_label("-");
}

static bool is_ethernet(const cJSON *entry)
{
    return same(json_get_text(entry, "kind"), "ethernet");
}

static bool judge_faults(struct verdicts *verdicts, const cJSON *entry, const char *name)
{
    const char *downed = json_get_text(entry, "downed_node");
    const char *worst = json_get_text(entry, "worst_node");
    const double errors = json_get_figure(entry, "worst_errors");
    if (downed)
        verdicts_add(verdicts, URGENCY_NOTE, "faulty-link",
                     "The link %.40s of %.40s went down while the job ran. Tell the "
                     "administrators, and until it is mended submit with --exclude=%.40s.",
                     name, downed, downed);
    else if (worst && errors >= FEWEST_ERRORS &&
             errors >= FAULTY_SHARE * json_get_figure(entry, "worst_packets"))
        verdicts_add(verdicts, URGENCY_NOTE, "faulty-link",
                     "The link %.40s of %.40s had %.0f errors while the job ran. Tell the "
                     "administrators, and until it is mended submit with --exclude=%.40s.",
                     name, worst, errors, worst);
    else
        return false;
    return true;
}

/* A faster port that carried less than a tenth as much. */
static const char *idle_fabric(const cJSON *first, const cJSON *full)
{
    const char *idle = NULL;
    const double bytes =
        json_get_figure(full, "received_bytes") + json_get_figure(full, "sent_bytes");
    for (const cJSON *entry = first; entry && is_ethernet(full); entry = entry->next) {
        if (is_ethernet(entry) || !(json_get_figure(entry, "rate_bytes_per_second") >
                                    json_get_figure(full, "rate_bytes_per_second")))
            continue;
        if (!(json_get_figure(entry, "received_bytes") + json_get_figure(entry, "sent_bytes") <
              bytes / 10))
            return NULL;
        idle = idle ? idle : json_get_text(entry, "name");
    }
    return idle;
}

static void judge_load(struct verdicts *verdicts, const cJSON *document, const cJSON *first)
{
    const cJSON *full = first;
    for (const cJSON *entry = first; entry; entry = entry->next) {
        if (json_get_figure(entry, "use") > known_or(json_get_figure(full, "use"), 0))
            full = entry;
    }
    const char *name = json_get_text(full, "name"), *node = json_get_text(full, "busiest_node");
    if (!name || !node || !(json_get_figure(full, "use") >= FULL_SHARE))
        return;
    char fix[200] = "If the traffic is this job's, move less data or spread it over more nodes.";
    const char *idle = idle_fabric(first, full);
    if (idle && cJSON_GetArraySize(json_get(document, "nodes")) > 1)
        snprintf(fix, sizeof(fix),
                 "The faster %.40s was nearly idle: check that your MPI is built for it.", idle);
    verdicts_add(verdicts, URGENCY_NOTE, "full-link",
                 "The link %.40s of %.40s ran at %s of its speed, counting all of the node's "
                 "traffic. %s",
                 name, node, units_percent(json_get_figure(full, "use")).text, fix);
}

static void network_judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *first = json_first(json_get(document, "network"), "interfaces");
    if (!(json_get_figure(document, "wall_seconds") >= EVIDENCE_SECONDS))
        return;
    for (const cJSON *entry = first; entry; entry = entry->next) {
        const char *name = json_get_text(entry, "name");
        if (name && judge_faults(verdicts, entry, name))
            break;
    }
    judge_load(verdicts, document, first);
}

/* On one node the traffic is as likely another job's, and tells its user little. */
static void network_print_line(const struct page *page, const cJSON *document)
{
    const char *lead = "  Network ";
    const cJSON *network = json_get(document, "network");
    const double received = merged_figure(network, "received_bytes");
    const double sent = merged_figure(network, "sent_bytes");
    const struct label span = topology_span(document);
    if (!(json_get_figure(json_get(document, "coverage"), "nodes") > 1))
        return;
    if (received + sent >= NOTABLE_BYTES)
        page_paragraph(page, lead, "whole nodes received %s, sent %s%s%s",
                       units_bytes(received).text, units_bytes(sent).text,
                       *span.text ? "; on " : "", span.text);
    else if (json_get_figure(json_get(document, "topology"), "leaf_switches") > 1)
        page_paragraph(page, lead, "the nodes are on %s", span.text);
}

static void network_print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {{"Link", false, true},     {"Kind", false, true},
                                                 {"Speed", true, false},    {"Use", true, false},
                                                 {"Received", true, false}, {"Sent", true, false},
                                                 {"Errors", true, false},   {"Drops", true, false}};
    const cJSON *entry = json_first(json_get(document, "network"), "interfaces");
    if (entry) {
        struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
        for (; entry; entry = entry->next)
            grid_add_row(
                grid, (const char *const[]){
                          json_get_text(entry, "name"), json_get_text(entry, "kind"),
                          rate_of(entry).text, units_percent(merged_figure(entry, "use")).text,
                          units_bytes(merged_figure(entry, "received_bytes")).text,
                          units_bytes(merged_figure(entry, "sent_bytes")).text,
                          merged_count(entry, "errors").text, merged_count(entry, "drops").text});
        fputs("\n  Traffic of the whole nodes, other jobs' included:\n", page->out);
        grid_finish(grid, page, 2, PAGE_WIDTH);
    }
    topology_print(page, document);
}

const struct aspect network_aspect = {network_add, network_judge, network_print_line,
                                      network_print_details};
