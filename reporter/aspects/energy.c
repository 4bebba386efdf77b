/* energy.c - the energy that the job's nodes used, its CO2, and their processors' heat. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/aspects/energy.h"
#include "reporter/render/grid.h"

#define JOULES_PER_KWH 3.6e6
/* Below this share of the job's nodes and time, the summary says how much was metered. */
#define FULL_COVERAGE 0.9
enum { INDENT = 2 };

static double co2_grams_per_kwh = UNKNOWN;

void energy_set_co2_factor(double grams_per_kwh)
{
    co2_grams_per_kwh = grams_per_kwh;
}

struct totals {
    double joules, job_joules, watts, peak_watts, node_seconds, nodes, celsius;
    bool shared, has_meter;
    const char *method;
};

/* The components of a heterogeneous job may share a node, whose meters then count once. */
static bool is_counted(const cJSON *rows, const char *name)
{
    for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        if (same(json_get_text(row, "node"), name))
            return true;
    }
    return false;
}

static void add_node(struct totals *totals, const cJSON *found, bool counted)
{
    const double joules = json_get_figure(found, "joules");
    const double share = json_get_figure(found, "share_of_node");
    const char *method = json_get_text(found, "method");
    totals->job_joules += joules * share;
    totals->shared |= !(share >= 1);
    if (counted)
        return;
    totals->joules += joules;
    totals->watts += ratio(joules, json_get_figure(found, "seconds"));
    totals->peak_watts += json_get_figure(found, "peak_watts");
    totals->node_seconds += json_get_figure(found, "seconds");
    totals->method =
        totals->nodes++ == 0 || same(totals->method, method) ? method : "several kinds of meter";
}

/* Six decimals of a kWh are 3.6 J. */
static void add_kwh(cJSON *energy, const char *key, double joules)
{
    if (known(joules))
        cJSON_AddNumberToObject(energy, key, round(joules / JOULES_PER_KWH * 1e9) / 1e9);
    else
        cJSON_AddNullToObject(energy, key);
}

static void add_energy(cJSON *document, const struct job *job, const struct totals *totals)
{
    cJSON *energy = cJSON_AddObjectToObject(document, "energy");
    json_add_figure(energy, "joules", totals->joules);
    add_kwh(energy, "kwh", totals->joules);
    json_add_figure(energy, "mean_watts", totals->watts);
    json_add_figure(energy, "peak_watts", totals->peak_watts);
    json_add_figure(energy, "temperature_peak_celsius", totals->celsius);
    json_add_text(energy, "method", totals->method);
    json_add_figure(energy, "coverage",
                    ratio(totals->node_seconds,
                          fmax(totals->node_seconds, (double)job->host_count * job->wall_seconds)));
    json_add_text(energy, "scope", totals->shared ? "node" : "job");
    add_kwh(energy, "job_kwh", totals->job_joules);
    json_add_figure(energy, "co2_grams_per_kwh", co2_grams_per_kwh);
    json_add_figure(energy, "co2_grams", co2_grams_per_kwh * totals->joules / JOULES_PER_KWH);
    json_add_figure(energy, "job_co2_grams",
                    co2_grams_per_kwh * totals->job_joules / JOULES_PER_KWH);
    if (!known(totals->celsius))
        aspect_explain(document, "energy.temperature_peak_celsius",
                       aspect_why_absent(job, "hwmon"));
    if (!known(totals->job_joules))
        aspect_explain(document, "energy.job_kwh", "no share of the node was allocated to it");
    if (!known(co2_grams_per_kwh))
        aspect_explain(document, "energy.co2_grams", "nomad.toml sets no co2_grams_per_kwh");
}

static void add(cJSON *document, const struct job *job)
{
    struct totals totals = {.celsius = UNKNOWN};
    cJSON *rows = cJSON_CreateArray();
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *found = aspect_detail(job, i, "power");
        const char *name = job->records[i]->node.name;
        totals.celsius = fmax(totals.celsius, json_get_figure(found, "temperature_peak_celsius"));
        totals.has_meter |= json_get_text(found, "method") != NULL;
        if (!(json_get_figure(found, "joules") >= 0))
            continue;
        add_node(&totals, found, job->node_count > job->host_count && is_counted(rows, name));
        aspect_add_row(rows, name, found, NULL);
    }
    json_add_figure(json_object_at(document, "cpu"), "temperature_peak_celsius", totals.celsius);
    if (!known(totals.celsius))
        aspect_explain(document, "cpu.temperature_peak_celsius", aspect_why_absent(job, "hwmon"));
    if (totals.nodes > 0) {
        add_energy(document, job, &totals);
        if (!cJSON_AddItemToObject(json_object_at(document, "energy"), "nodes", rows))
            cJSON_Delete(rows);
        return;
    }
    cJSON_Delete(rows);
    cJSON_AddNullToObject(document, "energy");
    aspect_explain(document, "energy",
                   totals.has_meter ? "the meters did not move between readings, which are at "
                                      "least a second apart"
                                    : aspect_why_absent(job, "power"));
}

/* Two figures or more, and never a power of ten. */
static struct label amount(double figure, const char *unit)
{
    struct label label = {"-"};
    if (figure >= 0 && figure < 1e15) {
        const double decimals = figure > 0 ? fmin(fmax(1 - floor(log10(figure)), 0), 7) : 0;
        label = units_label("%.*f %s", (int)decimals, figure, unit);
    }
    return label;
}

static struct label mass(double grams)
{
    return grams >= 1000 ? amount(grams / 1000, "kg") : amount(grams, "g");
}

static void print_line(const struct page *page, const cJSON *document)
{
    const cJSON *energy = json_get(document, "energy");
    const double kwh = json_get_figure(energy, "kwh"), own = json_get_figure(energy, "job_kwh");
    if (!known(kwh))
        return;
    const bool shared = !same(json_get_text(energy, "scope"), "job");
    const double grams = json_get_figure(energy, known(own) ? "job_co2_grams" : "co2_grams");
    const double coverage = json_get_figure(energy, "coverage");
    const char *whole =
        cJSON_GetArraySize(json_get(energy, "nodes")) > 1 ? "whole nodes" : "whole node";
    const char *method = json_get_text(energy, "method");
    char co2[64] = "", extent[160] = "", part[96] = "";
    if (known(grams))
        snprintf(co2, sizeof(co2), ", %s of CO2", mass(grams).text);
    if (shared && known(own))
        snprintf(extent, sizeof(extent), ", its cores' share of %s for the %s",
                 amount(kwh, "kWh").text, whole);
    else if (shared)
        snprintf(extent, sizeof(extent), " for the %s", whole);
    if (coverage < FULL_COVERAGE)
        snprintf(part, sizeof(part), "; %s of the job was metered", units_percent(coverage).text);
    page_paragraph(page, "  Energy  ", "%s%s%s, at %s (%.48s)%s",
                   amount(known_or(own, kwh), "kWh").text, co2, extent,
                   amount(json_get_figure(energy, "mean_watts"), "W").text, method ? method : "-",
                   part);
}

static void add_row(struct grid *grid, const cJSON *energy)
{
    const double joules = json_get_figure(energy, "joules");
    const struct label kwh = amount(joules / JOULES_PER_KWH, "kWh"),
                       mean = amount(ratio(joules, json_get_figure(energy, "seconds")), "W"),
                       peak = amount(json_get_figure(energy, "peak_watts"), "W"),
                       heat = amount(json_get_figure(energy, "temperature_peak_celsius"), "C"),
                       share = units_percent(json_get_figure(energy, "share_of_node"));
    grid_add_row(grid, (const char *const[]){json_get_text(energy, "node"), kwh.text, mean.text,
                                             peak.text, heat.text, share.text});
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Node", false, true}, {"Energy", true, false},      {"Mean", true, false},
        {"Peak", true, false}, {"Hottest CPU", true, false}, {"Cores held", true, false}};
    const double celsius = json_get_figure(json_get(document, "cpu"), "temperature_peak_celsius");
    const cJSON *row = json_first(json_get(document, "energy"), "nodes");
    if (!row && known(celsius)) {
        fputc('\n', page->out);
        page_paragraph(page, "  ", "The hottest processor reached %s.", amount(celsius, "C").text);
    }
    if (!row)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; row; row = row->next)
        add_row(grid, row);
    fputc('\n', page->out);
    page_paragraph(page, "  ", "Energy and heat of each whole node:");
    grid_finish(grid, page, INDENT, PAGE_WIDTH);
}

const struct aspect energy_aspect = {
    .add = add, .print_line = print_line, .print_details = print_details};
