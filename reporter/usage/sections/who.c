/* who.c - section 3: who uses which partitions, and how evenly the nodes are used. */
#include "config.h"

#include "reporter/stats/median.h"
#include "reporter/usage/sections/per_node.h"
#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

struct class_use {
    size_t jobs;
    double core_hours;
    double share_of_maximum; /* of its nodes, whatever the partition */
};

struct who {
    size_t jobs;
    double core_hours;
    struct class_use *classes;
    struct tally_people people; /* by partition class */
    struct per_node per_node;
    double *shares, *head_counts; /* room for a figure of each node */
};

static void add_runs(struct who *who, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        const double clipped = tally_run_core_hours(run) * tally_share_in(run, data->period);
        const double delivered = clipped * data->placements[run->placement].mapped_share;
        who->jobs++;
        who->core_hours += delivered;
        per_node_add(&who->per_node, data, run, clipped);
        if (run->partition_class == USAGE_NONE)
            continue;
        who->classes[run->partition_class].jobs++;
        who->classes[run->partition_class].core_hours += delivered;
        tally_people_add(&who->people, (size_t)run->partition_class, run->person);
    }
    per_node_finish(&who->per_node, data);
}

static size_t people_in_several_classes(const struct who *who, const struct usage_data *data)
{
    size_t people = 0;
    for (size_t person = 0; person < data->person_count; person++) {
        size_t classes = 0;
        for (size_t i = 0; i < data->class_count; i++)
            classes +=
                tally_is_node_class(&data->classes[i]) && tally_people_has(&who->people, i, person);
        people += classes > 1;
    }
    return people;
}

/* Returns the class with the most people, or USAGE_NONE. */
static int tell_partitions(struct usage_sheet *sheet, const struct usage_data *data,
                           const struct who *who)
{
    if (data->lacks.partition) {
        sentence_not_measured(sheet, "Use by partition", data->lacks.partition);
        return USAGE_NONE;
    }
    const char *why = tally_why_no_core_hours(data);
    struct sentence text = {0};
    sentence_add(&text,
                 "A partition is a queue that people send jobs to. Each is classed here by the "
                 "nodes behind it, and a person counts in every class that they used.",
                 NULL);
    for (size_t i = 0; i < data->class_count; i++) {
        if (data->classes[i].kind == CLASS_CONDO && who->classes[i].jobs)
            sentence_add(&text, " Condo nodes belong to labs.", NULL);
        if (data->classes[i].kind == CLASS_OVERLAY && who->classes[i].jobs)
            sentence_add(&text, " An overlay reaches the nodes of several classes.", NULL);
    }
    sheet_paragraph(sheet, text.text, NULL);
    sheet_table(
        sheet, "Use by class of partition",
        (const char *[]){"Class", "People", "Jobs", "Core-hours", "Share of core-hours", NULL});
    int most_used = USAGE_NONE;
    size_t most_people = 0;
    for (size_t i = 0; i < data->class_count; i++) {
        const struct class_use *use = &who->classes[i];
        const char *label = data->classes[i].label.text;
        if (!use->jobs && !tally_is_node_class(&data->classes[i]))
            continue;
        const size_t count = tally_people_count(&who->people, i);
        const struct usage_value people =
            VALUE(PEOPLE, tally_unless(data->lacks.people, (double)count));
        const struct usage_value core_hours = VALUE(CORE_HOURS, tally_unless(why, use->core_hours));
        sheet_row(sheet, VALUES(LABEL(label), people, VALUE(JOBS, use->jobs), core_hours,
                                VALUE(SHARE, ratio(core_hours.figure, who->core_hours))));
        sheet_fact(sheet, people, data->lacks.people, "who.people.%s", label);
        sheet_fact(sheet, VALUE(JOBS, use->jobs), NULL, "who.jobs.%s", label);
        sheet_fact(sheet, core_hours, why, "who.core_hours.%s", label);
        if (count > most_people) {
            most_people = count;
            most_used = (int)i;
        }
    }
    return most_used;
}

static void tell_node_class(struct usage_sheet *sheet, const struct usage_data *data,
                            struct who *who, size_t class)
{
    const double hours = tally_hours(data->period);
    double core_hours = 0, least = UNKNOWN, most = UNKNOWN, most_people = 0;
    size_t count = 0;
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        const struct node_use *use = &who->per_node.nodes[i];
        if (node->class != (int)class)
            continue;
        core_hours += use->core_hours;
        if (!node->counts)
            continue;
        const double share = ratio(use->core_hours, node->cores * hours);
        least = fmin(least, share);
        most = fmax(most, share);
        most_people = fmax(most_people, use->people);
        who->shares[count] = known_or(share, 0);
        who->head_counts[count++] = use->people;
    }
    if (!count)
        return;
    const double maximum = tally_maximum(data, (int)class);
    const char *why_no_hours = tally_why_no_core_hours(data), *why_no_people = data->lacks.people;
    const char *why = tally_either(why_no_hours, maximum > 0 ? NULL : tally_why_no_maximum);
    const struct {
        const char *id, *why;
        struct usage_value value;
    } figures[] = {
        {"nodes", NULL, VALUE(NODES, count)},
        {"node_core_hours", why_no_hours, VALUE(CORE_HOURS, core_hours)},
        {"share_of_max", why, VALUE(SHARE, ratio(core_hours, maximum))},
        {"least_node_share", why, VALUE(SHARE, least)},
        {"median_node_share", why, VALUE(SHARE, median_of(who->shares, count))},
        {"most_node_share", why, VALUE(SHARE, most)},
        {"median_node_people", why_no_people,
         VALUE(PEOPLE, ceil(median_of(who->head_counts, count)))},
        {"most_node_people", why_no_people, VALUE(PEOPLE, most_people)},
    };
    const char *label = data->classes[class].label.text;
    struct usage_value cells[ARRAY_SIZE(figures) + 2] = {LABEL(label)};
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        cells[i + 1] = figures[i].value;
        cells[i + 1].figure = tally_unless(figures[i].why, figures[i].value.figure);
        sheet_fact(sheet, cells[i + 1], figures[i].why, "who.%s.%s", figures[i].id, label);
    }
    sheet_row(sheet, cells);
    who->classes[class].share_of_maximum = tally_unless(why, ratio(core_hours, maximum));
}

/* Returns the class whose nodes were busiest, or USAGE_NONE if there are not two to compare. */
static int tell_nodes(struct usage_sheet *sheet, const struct usage_data *data, struct who *who)
{
    if (data->lacks.nodes || !tally_nodes(data, TALLY_ALL_NODES).count) {
        sentence_not_measured(sheet, "Use by node",
                              tally_either(data->lacks.nodes, "no node of the period is known"));
        return USAGE_NONE;
    }
    sheet_paragraph(sheet,
                    "The next table goes by the nodes that jobs ran on, whatever their partition. "
                    "How busy a node was is its core-hours as a share of its maximum.",
                    NULL);
    sheet_table(sheet, "Use by class of node",
                (const char *[]){"Class", "Nodes", "Core-hours", "Share of the maximum",
                                 "Least busy node", "Median node", "Busiest node",
                                 "People on the median node", "Most people on a node", NULL});
    int busiest = USAGE_NONE;
    size_t measured = 0;
    for (size_t i = 0; i < data->class_count; i++) {
        who->classes[i].share_of_maximum = UNKNOWN;
        tell_node_class(sheet, data, who, i);
        const double share = who->classes[i].share_of_maximum;
        measured += known(share);
        if (known(share) &&
            (busiest == USAGE_NONE || share > who->classes[busiest].share_of_maximum))
            busiest = (int)i;
    }
    if (!known(tally_maximum(data, TALLY_ALL_NODES)))
        sentence_not_measured(sheet, "How busy some nodes were", tally_why_no_maximum);
    if (busiest != USAGE_NONE && who->classes[busiest].share_of_maximum > 1)
        sheet_paragraph(sheet, tally_note_above_maximum, NULL);
    if (measured < 2)
        return USAGE_NONE;
    sheet_chart(sheet, CHART_BARS, "How busy each class of node was",
                (const char *[]){"Share of the maximum", NULL});
    for (size_t i = 0; i < data->class_count; i++)
        if (known(who->classes[i].share_of_maximum))
            sheet_point(sheet, VALUES(LABEL(data->classes[i].label.text),
                                      VALUE(SHARE, who->classes[i].share_of_maximum)));
    return busiest;
}

static void tell(struct usage_sheet *sheet, const struct usage_data *data, struct who *who)
{
    const int most_used = tell_partitions(sheet, data, who);
    const int busiest = tell_nodes(sheet, data, who);
    size_t node_classes = 0, classed_jobs = 0;
    for (size_t i = 0; i < data->class_count; i++) {
        node_classes += tally_is_node_class(&data->classes[i]);
        classed_jobs += tally_is_node_class(&data->classes[i]) ? who->classes[i].jobs : 0;
    }
    const char *why = tally_either(data->lacks.people, data->lacks.partition);
    if (!why && !classed_jobs)
        why = "no job's partition is known to belong to one class of node";
    const struct usage_value several =
        VALUE(PEOPLE, tally_unless(why, (double)people_in_several_classes(who, data)));
    sheet_fact(sheet, several, why, "who.people_in_several_classes");

    struct sentence finding = {0};
    if (most_used != USAGE_NONE && node_classes == 1 && classed_jobs == who->jobs) {
        const size_t people = tally_people_count(&who->people, (size_t)most_used);
        sentence_add(&finding, "All nodes count as one class, on which {} ran jobs",
                     VALUES(VALUE(PEOPLE, people)));
    } else if (most_used != USAGE_NONE) {
        const struct usage_value label = LABEL(data->classes[most_used].label.text);
        const struct usage_value people =
            VALUE(PEOPLE, tally_people_count(&who->people, (size_t)most_used));
        sentence_add(&finding, "The \"{}\" queues drew the most people, {#}",
                     VALUES(label, people));
        if (node_classes > 1 && several.figure == 0)
            sentence_add(&finding, ", and nobody used more than one class of node", NULL);
        else if (several.figure > 0)
            sentence_add(&finding, ", and {} used more than one class of node", VALUES(several));
    }
    if (busiest != USAGE_NONE)
        sentence_add(&finding,
                     finding.count ? "; the busiest nodes were \"{}\", at {} of their maximum"
                                   : "The busiest nodes were \"{}\", at {} of their maximum",
                     VALUES(LABEL(data->classes[busiest].label.text),
                            VALUE(SHARE, who->classes[busiest].share_of_maximum)));
    sentence_add(&finding, ".", NULL);
    if (finding.count)
        sheet_finding(sheet, finding.text, finding.values);
    else
        sheet_not_measured(
            sheet, tally_either(why, "no job's record names both its user and its partition"));
}

void usage_who(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    if (!data->sources[SOURCE_NODES].absence)
        sheet_source(sheet, SOURCE_NODES, BASIS_MEASURED);
    struct who who = {
        .classes = calloc(data->class_count + 1, sizeof(*who.classes)),
        .shares = calloc(data->node_count + 1, sizeof(*who.shares)),
        .head_counts = calloc(data->node_count + 1, sizeof(*who.head_counts)),
    };
    const char *why = data->sources[SOURCE_JOBS].absence;
    if (!why && (!who.classes || !who.shares || !who.head_counts ||
                 !tally_people_begin(&who.people, data->class_count, data->person_count) ||
                 !per_node_begin(&who.per_node, data)))
        why = tally_why_no_memory;
    if (!why)
        add_runs(&who, data);
    if (why || !who.jobs)
        sheet_not_measured(sheet, tally_either(why, tally_why_no_jobs));
    else
        tell(sheet, data, &who);
    per_node_clear(&who.per_node);
    tally_people_clear(&who.people);
    free(who.classes);
    free(who.shares);
    free(who.head_counts);
}
