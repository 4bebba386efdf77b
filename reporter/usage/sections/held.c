/* held.c - section 5: cores that were held, against what was done with them. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

/* In core-hours. */
struct cpu_use {
    double delivered;  /* by all jobs */
    double held, used; /* by those whose CPU time is known */
};

struct held {
    struct cpu_use all, *by_class; /* of partition */
    double sampled_core_hours, idle_core_hours;
};

struct node_means {
    double allocated, load; /* as shares of the cores */
};

static void add_use(struct cpu_use *sum, struct cpu_use use)
{
    sum->delivered += use.delivered;
    sum->held += use.held;
    sum->used += use.used;
}

static void add_runs(struct held *held, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        const double part = tally_part(data, run);
        struct cpu_use use = {.delivered = tally_run_core_hours(run) * part};
        if (known(run->cpu_seconds) && run->measured_cpus > 0 && run->elapsed) {
            use.held = (double)run->measured_cpus * run->elapsed * (1 / TALLY_HOUR) * part;
            use.used = run->cpu_seconds * (1 / TALLY_HOUR) * part;
            if (run->sampled) {
                held->sampled_core_hours += use.held;
                held->idle_core_hours += use.held > use.used ? use.held - use.used : 0;
            }
        }
        add_use(&held->all, use);
        if (run->partition_class != USAGE_NONE)
            add_use(&held->by_class[run->partition_class], use);
    }
}

/* Each node weighs by its cores and the time for which it was sampled. */
static struct node_means node_means(const struct usage_data *data, int class)
{
    double allocated = 0, allocated_of = 0, load = 0, load_of = 0;
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        const double seconds = node->sampled_seconds;
        if ((class != TALLY_ALL_NODES && node->class != class) || !(node->cores * seconds > 0))
            continue;
        if (known(node->allocated_cores)) {
            allocated += node->allocated_cores * seconds;
            allocated_of += node->cores * seconds;
        }
        if (known(node->load)) {
            load += node->load * seconds;
            load_of += node->cores * seconds;
        }
    }
    return (struct node_means){ratio(allocated, allocated_of), ratio(load, load_of)};
}

static const char *why_no_nodes(const struct usage_data *data)
{
    return tally_either(data->sources[SOURCE_NODES].absence, "the node samples do not record it");
}

static const char *why_no_cpu_time(const struct usage_data *data)
{
    return tally_either(tally_either(tally_why_no_core_hours(data), data->lacks.cpu_seconds),
                        "no job of the period has a record of the CPU time that it used");
}

static void tell_jobs(struct usage_sheet *sheet, const struct usage_data *data,
                      const struct held *held)
{
    const char *why = why_no_cpu_time(data);
    if (!(held->all.held > 0)) {
        sentence_not_measured(sheet, "CPU time used by jobs", why);
        return;
    }
    sheet_paragraph(
        sheet,
        "A job holds its cores whether or not it computes with them, and nobody else can have them "
        "meanwhile. CPU time, the time spent computing, was measured for {} of the core-hours.",
        VALUES(VALUE(SHARE, ratio(held->all.held, held->all.delivered))));
    if (data->lacks.partition)
        return;
    sheet_table(sheet, "CPU time used, by class of partition",
                (const char *[]){"Class", "Core-hours", "Core-hours measured", "Of those, used",
                                 "Share used", NULL});
    for (size_t i = 0; i < data->class_count; i++) {
        const struct cpu_use *use = &held->by_class[i];
        if (!(use->delivered > 0))
            continue;
        const char *label = data->classes[i].label.text;
        const struct usage_value share = VALUE(SHARE, ratio(use->used, use->held));
        sheet_row(sheet, VALUES(LABEL(label), VALUE(CORE_HOURS, use->delivered),
                                VALUE(CORE_HOURS, use->held),
                                VALUE(CORE_HOURS, use->held > 0 ? use->used : UNKNOWN), share));
        sheet_fact(sheet, share, why, "held.cpu_used_share.%s", label);
    }
}

static void tell_nodes(struct usage_sheet *sheet, const struct usage_data *data,
                       struct node_means all)
{
    const char *why = why_no_nodes(data);
    if (!known(all.allocated) && !known(all.load)) {
        sentence_not_measured(sheet, "Cores allocated and node load", why);
        return;
    }
    const struct usage_value coverage = VALUE(SHARE, tally_sampled_share(data, TALLY_ALL_NODES));
    sheet_paragraph(sheet,
                    "The nodes' own samples, which cover {} of the period, give a second view. A "
                    "node's load counts whatever runs or waits for a disk on it, inside a job or "
                    "not, so it does not agree exactly with the jobs' CPU time.",
                    VALUES(coverage));
    sheet_fact(sheet, coverage, why, "held.node_coverage");
    sheet_table(
        sheet, "Cores allocated and load, by class of node",
        (const char *[]){"Class", "Share of cores allocated", "Load as a share of cores", NULL});
    for (size_t i = 0; i < data->class_count; i++) {
        if (!tally_nodes(data, (int)i).count)
            continue;
        const char *label = data->classes[i].label.text;
        const struct node_means means = node_means(data, (int)i);
        sheet_row(sheet,
                  VALUES(LABEL(label), VALUE(SHARE, means.allocated), VALUE(SHARE, means.load)));
        sheet_fact(sheet, VALUE(SHARE, means.allocated), why, "held.allocated_share.%s", label);
        sheet_fact(sheet, VALUE(SHARE, means.load), why, "held.load_share.%s", label);
    }
    sheet_chart(sheet, CHART_BARS, "Cores allocated and load, as shares of all cores",
                (const char *[]){"Allocated", "Load", NULL});
    for (size_t i = 0; i < data->class_count; i++) {
        const struct node_means means = node_means(data, (int)i);
        if (known(means.allocated) || known(means.load))
            sheet_point(sheet, VALUES(LABEL(data->classes[i].label.text),
                                      VALUE(SHARE, means.allocated), VALUE(SHARE, means.load)));
    }
}

static void tell_idle(struct usage_sheet *sheet, const struct usage_data *data,
                      const struct held *held)
{
    const char *why = held->sampled_core_hours > 0
                          ? NULL
                          : tally_either(data->sources[SOURCE_SAMPLER].absence,
                                         "the sampler measured no job of the period");
    const struct usage_value idle = VALUE(CORE_HOURS, tally_unless(why, held->idle_core_hours));
    const struct usage_value sampled =
        VALUE(CORE_HOURS, tally_unless(why, held->sampled_core_hours));
    const struct usage_value coverage = VALUE(SHARE, ratio(sampled.figure, held->all.delivered));
    sheet_fact(sheet, idle, why, "held.idle_core_hours");
    sheet_fact(sheet, sampled, why, "held.sampled_core_hours");
    sheet_fact(sheet, coverage, why_no_cpu_time(data), "held.idle_coverage");
    if (why)
        sentence_not_measured(sheet, "Core-hours held idle", why);
    else
        sheet_paragraph(sheet,
                        "NØMAD's sampler followed jobs that held {}, or {} of all. Of those "
                        "core-hours, {#} were held and left idle.",
                        VALUES(sampled, coverage, idle));
}

static void tell_energy(struct usage_sheet *sheet, const struct usage_data *data,
                        const struct held *held)
{
    double kwh = UNKNOWN, core_hours = 0;
    for (size_t i = 0; i < data->sampled_run_count; i++) {
        const struct usage_sampled_run *sampled = &data->sampled_runs[i];
        const struct usage_run *run = &data->runs[sampled->run];
        if (!known(sampled->energy_joules) || !tally_ran_in(run, data->period))
            continue;
        kwh = add_known(kwh, sampled->energy_joules / TALLY_KWH * tally_part(data, run));
        core_hours += tally_delivered(data, run) * tally_metered_share(data, sampled);
    }
    const char *why = tally_why_no_energy(data);
    const struct usage_value coverage =
        VALUE(SHARE, known(kwh) ? ratio(core_hours, held->all.delivered) : UNKNOWN);
    sheet_fact(sheet, VALUE(KWH, kwh), why, "held.energy_kwh");
    sheet_fact(sheet, coverage, why, "held.energy_coverage");
    if (!known(kwh)) {
        sentence_not_measured(sheet, "Energy", why);
        return;
    }
    struct sentence text = {0};
    sentence_add(&text, "Jobs on nodes with an energy meter drew {}.", VALUES(VALUE(KWH, kwh)));
    if (known(coverage.figure))
        sentence_add(&text, " They held {} of all core-hours.", VALUES(coverage));
    sheet_paragraph(sheet, text.text, text.values);
    sheet_assumption(sheet,
                     "A job's energy is its nodes' meter readings, shared out by the cores that it "
                     "held. It leaves out cooling and idle nodes, and many meters cover only "
                     "processors and memory, so it is less than the electricity bill.",
                     NULL);
    sheet_source(sheet, SOURCE_SAMPLER, BASIS_ESTIMATED);
}

static void tell(struct usage_sheet *sheet, const struct usage_data *data, const struct held *held)
{
    const struct node_means nodes = node_means(data, TALLY_ALL_NODES);
    const struct usage_value used = VALUE(SHARE, ratio(held->all.used, held->all.held));
    const struct usage_value coverage =
        VALUE(SHARE, known(used.figure) ? ratio(held->all.held, held->all.delivered) : UNKNOWN);
    const struct usage_value allocated = VALUE(SHARE, nodes.allocated),
                             load = VALUE(SHARE, nodes.load);
    sheet_fact(sheet, used, why_no_cpu_time(data), "held.cpu_used_share");
    sheet_fact(sheet, coverage, why_no_cpu_time(data), "held.cpu_coverage");
    sheet_fact(sheet, allocated, why_no_nodes(data), "held.allocated_share");
    sheet_fact(sheet, load, why_no_nodes(data), "held.load_share");

    struct sentence finding = {0};
    if (known(used.figure))
        sentence_add(
            &finding,
            coverage.figure >= 0.99
                ? "Jobs computed for {} of the core-hours that they held"
                : "The jobs that were measured computed for {} of the core-hours that they held",
            VALUES(used));
    if (known(nodes.allocated))
        sentence_add(&finding,
                     finding.count ? "; on average {} of all cores were allocated to jobs"
                                   : "On average {} of all cores were allocated to jobs",
                     VALUES(allocated));
    if (known(nodes.load))
        sentence_add(&finding,
                     finding.count ? ", and the nodes' load was enough to keep {} of all cores busy"
                                   : "The nodes' load was enough to keep {} of all cores busy",
                     VALUES(load));
    if (!finding.count) {
        sentence_add(&finding, why_no_cpu_time(data), NULL);
        sentence_add(&finding, "; as for the nodes' load, ", NULL);
        sentence_add(&finding, why_no_nodes(data), NULL);
        sheet_not_measured(sheet, finding.text);
        return;
    }
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
    tell_jobs(sheet, data, held);
    tell_nodes(sheet, data, nodes);
    tell_idle(sheet, data, held);
    tell_energy(sheet, data, held);
}

void usage_held(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_NODES, BASIS_MEASURED);
    sheet_source(sheet, SOURCE_JOB_USE, BASIS_MEASURED);
    struct held held = {.by_class = calloc(data->class_count + 1, sizeof(*held.by_class))};
    if (!held.by_class) {
        sheet_not_measured(sheet, tally_why_no_memory);
        return;
    }
    if (!tally_why_no_core_hours(data))
        add_runs(&held, data);
    tell(sheet, data, &held);
    free(held.by_class);
}
