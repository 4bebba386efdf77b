/* reliability.c - section 10: how jobs ended, and how much of the cluster was out of service. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

enum { MOST_OUTAGES_LISTED = 10 };

static const struct {
    const char *id, *label;
} states[STATE_COUNT] = {
    [STATE_COMPLETED] = {"completed", "Completed"},
    [STATE_FAILED] = {"failed", "Ended with an error"},
    [STATE_CANCELLED] = {"cancelled", "Cancelled"},
    [STATE_TIMEOUT] = {"timeout", "Reached its time limit"},
    [STATE_OUT_OF_MEMORY] = {"out_of_memory", "Ran out of memory"},
    [STATE_NODE_FAIL] = {"node_fail", "Lost to a failed node"},
    [STATE_PREEMPTED] = {"preempted", "Stopped for a job of higher priority"},
    [STATE_REQUEUED] = {"requeued", "Put back in the queue"},
    [STATE_RUNNING] = {"running", "Still running"},
    [STATE_OTHER] = {"other", "Ended in another way"},
    [STATE_UNKNOWN] = {"unknown", "Not recorded"},
};

struct endings {
    const char *why; /* they are not measured */
    size_t all_jobs, jobs[STATE_COUNT];
    double all_core_hours, core_hours[STATE_COUNT];
};

/* Over the months whose totals are settled. */
struct downtime {
    size_t months;
    double core_hours, share;
};

struct service {
    size_t sampled_nodes, nodes_out;
    double node_hours_out, share;
};

static struct endings count_endings(const struct usage_data *data)
{
    struct endings endings = {
        .why = tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.state)};
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        endings.jobs[run->state]++;
        endings.core_hours[run->state] += tally_delivered(data, run);
    }
    for (size_t state = 0; state < STATE_COUNT; state++) {
        endings.all_jobs += endings.jobs[state];
        endings.all_core_hours += endings.core_hours[state];
    }
    return endings;
}

static struct downtime sum_downtime(const struct usage_data *data)
{
    struct downtime down = {.core_hours = UNKNOWN};
    double reported = 0;
    for (size_t month = 0; month < data->month_count; month++) {
        const struct usage_totals *totals = tally_settled_totals(data, month);
        if (!totals || !known(totals->down_core_hours))
            continue;
        down.months++;
        down.core_hours = add_known(down.core_hours, totals->down_core_hours);
        reported += totals->reported_core_hours;
    }
    down.share = ratio(down.core_hours, reported);
    return down;
}

static struct service sum_service(const struct usage_data *data)
{
    struct service service = {.node_hours_out = UNKNOWN};
    double node_hours = 0;
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        if (!known(node->unavailable_share) || !(node->sampled_seconds > 0))
            continue;
        const double hours = node->sampled_seconds / TALLY_HOUR;
        service.sampled_nodes++;
        service.nodes_out += node->unavailable_share > 0;
        service.node_hours_out = add_known(service.node_hours_out, node->unavailable_share * hours);
        node_hours += hours;
    }
    service.share = ratio(service.node_hours_out, node_hours);
    return service;
}

static void tell_endings(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct endings *endings)
{
    const char *why_no_hours = tally_either(endings->why, data->lacks.cpus);
    const bool has_table = !endings->why && endings->all_jobs;
    if (has_table)
        sheet_table(sheet, "How jobs ended",
                    (const char *[]){"Outcome", "Jobs", "Share of jobs", "Core-hours",
                                     "Share of core-hours", NULL});
    for (size_t state = 0; state < STATE_COUNT; state++) {
        const double jobs = tally_unless(endings->why, (double)endings->jobs[state]);
        const double core_hours = tally_unless(why_no_hours, endings->core_hours[state]);
        sheet_fact(sheet, VALUE(JOBS, jobs), endings->why, "reliability.jobs.%s", states[state].id);
        sheet_fact(sheet, VALUE(CORE_HOURS, core_hours), why_no_hours, "reliability.core_hours.%s",
                   states[state].id);
        if (jobs > 0)
            sheet_row(sheet, VALUES(LABEL(states[state].label), VALUE(JOBS, jobs),
                                    VALUE(SHARE, jobs / (double)endings->all_jobs),
                                    VALUE(CORE_HOURS, core_hours),
                                    VALUE(SHARE, ratio(core_hours, endings->all_core_hours))));
    }
    if (has_table)
        sheet_paragraph(
            sheet,
            "Only a failed node is surely the cluster's fault. Errors, time limits and a lack of "
            "memory mostly come from the job itself or from what it asked for.",
            NULL);
}

static void tell_downtime(struct usage_sheet *sheet, struct downtime down, const char *why)
{
    if (!down.months) {
        sentence_not_measured(sheet, "Core-hours lost to down nodes", why);
        return;
    }
    struct sentence text = {0};
    if (down.months == 1)
        sentence_add(&text, "In the one whole month whose total is final", NULL);
    else
        sentence_add(&text, "In the {} whole months whose totals are final",
                     VALUES(VALUE(COUNT, down.months)));
    sentence_add(&text, ", Slurm counts {} lost to nodes that were down",
                 VALUES(VALUE(CORE_HOURS, down.core_hours)));
    if (known(down.share))
        sentence_add(&text, ", or {} of all that it had", VALUES(VALUE(SHARE, down.share)));
    sentence_add(&text, ".", NULL);
    sheet_paragraph(sheet, text.text, text.values);
}

static bool is_among_longest(const struct usage_data *data, size_t outage)
{
    const double hours = tally_hours(data->outages[outage].span);
    size_t ahead = 0;
    for (size_t i = 0; i < data->outage_count && ahead < MOST_OUTAGES_LISTED; i++) {
        const double other = tally_hours(data->outages[i].span);
        ahead += other > hours || (other == hours && i < outage);
    }
    return ahead < MOST_OUTAGES_LISTED;
}

static void tell_service(struct usage_sheet *sheet, const struct usage_data *data,
                         struct service service, double outage_hours)
{
    struct sentence text = {0};
    sentence_add(&text, "Node samples cover {} of the period. Of {} sampled, ",
                 VALUES(VALUE(SHARE, tally_sampled_share(data, TALLY_ALL_NODES)),
                        VALUE(NODES, service.sampled_nodes)));
    if (service.nodes_out)
        sentence_add(&text,
                     "{#} went out of service at some time, for {} between them, or {} of all the "
                     "nodes' time",
                     VALUES(VALUE(NODES, service.nodes_out), VALUE(HOURS, service.node_hours_out),
                            VALUE(SHARE, service.share)));
    else
        sentence_add(&text, "none went out of service", NULL);
    sentence_add(&text, ". An outage is a stretch in which at least {} of the nodes took no jobs: ",
                 VALUES(VALUE(SHARE, USAGE_OUTAGE_SHARE)));
    if (!data->outage_count)
        sentence_add(&text, "the samples show none.", NULL);
    else
        sentence_add(&text, "the samples show {}, lasting {} in all.",
                     VALUES(VALUE(COUNT, data->outage_count), VALUE(HOURS, outage_hours)));
    sheet_paragraph(sheet, text.text, text.values);
    if (!data->outage_count)
        return;
    sheet_table(sheet, data->outage_count > MOST_OUTAGES_LISTED ? "The longest outages" : "Outages",
                (const char *[]){"Began", "Lasted", "Most nodes out", NULL});
    for (size_t i = 0; i < data->outage_count; i++) {
        const struct usage_outage *outage = &data->outages[i];
        if (is_among_longest(data, i))
            sheet_row(sheet, VALUES(VALUE(DATE, outage->span.from),
                                    VALUE(HOURS, tally_hours(outage->span)),
                                    VALUE(SHARE, outage->node_share)));
    }
}

/* Returns whether there is one. */
static bool tell_finding(struct usage_sheet *sheet, const struct endings *endings,
                         struct downtime down, struct service service)
{
    const size_t ended =
        endings->all_jobs - endings->jobs[STATE_RUNNING] - endings->jobs[STATE_UNKNOWN];
    const char *why = tally_either(endings->why, endings->all_jobs ? "no job is known to have ended"
                                                                   : tally_why_no_jobs);
    const struct usage_value completed =
        VALUE(SHARE, tally_unless(endings->why,
                                  ratio((double)endings->jobs[STATE_COMPLETED], (double)ended)));
    sheet_fact(sheet, completed, why, "reliability.completed_share");

    struct sentence finding = {0};
    if (known(completed.figure) && endings->jobs[STATE_NODE_FAIL])
        sentence_add(&finding,
                     "Of the jobs that ended, {} completed normally, and failed nodes cut short {}",
                     VALUES(completed, VALUE(JOBS, endings->jobs[STATE_NODE_FAIL])));
    else if (known(completed.figure))
        sentence_add(
            &finding,
            "Of the jobs that ended, {} completed normally, and none was lost to a failed node",
            VALUES(completed));
    if (known(down.share))
        sentence_add(&finding,
                     finding.count ? "; nodes that were down cost {} of the cluster's time"
                                   : "Nodes that were down cost {} of the cluster's time",
                     VALUES(VALUE(SHARE, down.share)));
    else if (known(service.share))
        sentence_add(&finding,
                     finding.count ? "; nodes were out of service {} of the time"
                                   : "Nodes were out of service {} of the time",
                     VALUES(VALUE(SHARE, service.share)));
    sentence_add(&finding, ".", NULL);
    if (finding.count)
        sheet_finding(sheet, finding.text, finding.values);
    else
        sheet_not_measured(sheet, why);
    if (finding.count && !known(completed.figure))
        sentence_not_measured(sheet, "How jobs ended", why);
    return finding.count > 0;
}

void usage_reliability(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    sheet_source(sheet, SOURCE_TOTALS, BASIS_MEASURED);
    sheet_source(sheet, SOURCE_NODES, BASIS_MEASURED);
    const struct endings endings = count_endings(data);
    const struct downtime down = sum_downtime(data);
    const struct service service = sum_service(data);
    double outage_hours = 0;
    for (size_t i = 0; i < data->outage_count; i++)
        outage_hours += tally_hours(data->outages[i].span);

    const bool is_measured = tell_finding(sheet, &endings, down, service);
    tell_endings(sheet, data, &endings);
    const char *why_no_totals = tally_why_no_totals(data);
    const char *why = service.sampled_nodes
                          ? NULL
                          : tally_either(data->sources[SOURCE_NODES].absence,
                                         "no sample of the period records a node's state");
    sheet_fact(sheet, VALUE(CORE_HOURS, down.core_hours), why_no_totals,
               "reliability.down_core_hours");
    sheet_fact(sheet, VALUE(SHARE, down.share), why_no_totals, "reliability.down_share");
    sheet_fact(sheet, VALUE(NODES, tally_unless(why, (double)service.nodes_out)), why,
               "reliability.nodes_out_of_service");
    sheet_fact(sheet, VALUE(HOURS, service.node_hours_out), why,
               "reliability.out_of_service_node_hours");
    sheet_fact(sheet, VALUE(SHARE, service.share), why, "reliability.out_of_service_share");
    sheet_fact(sheet, VALUE(COUNT, tally_unless(why, (double)data->outage_count)), why,
               "reliability.outages");
    sheet_fact(sheet, VALUE(HOURS, tally_unless(why, outage_hours)), why,
               "reliability.outage_hours");
    if (!is_measured)
        return;
    tell_downtime(sheet, down, why_no_totals);
    if (why)
        sentence_not_measured(sheet, "Nodes out of service and outages", why);
    else
        tell_service(sheet, data, service, outage_hours);
}
