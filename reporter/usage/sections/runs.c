/* runs.c - section 8: how long jobs run, on how many nodes, and which applications they are. */
#include "config.h"

#include "reporter/stats/median.h"
#include "reporter/usage/sections/applications.h"
#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"

/* Each holds the jobs longer than the one before, up to and including its own limit. */
static const struct length {
    const char *id, *label;
    uint32_t seconds;
} lengths[] = {
    {"up_to_10_minutes", "Up to 10 minutes", 600}, {"up_to_1_hour", "10 to 60 minutes", 3600},
    {"up_to_1_day", "1 to 24 hours", 86400},       {"up_to_3_days", "1 to 3 days", 3 * 86400},
    {"up_to_7_days", "3 to 7 days", 7 * 86400},    {"over_7_days", "Over 7 days", UINT32_MAX},
};

struct work {
    size_t jobs;
    double core_hours;
};

struct class_runs {
    struct tally_values seconds;
    uint32_t longest;
    double core_hours, over_day_core_hours, multi_node_core_hours;
};

struct runs {
    struct work all, over_day, multi_node, by_length[ARRAY_SIZE(lengths)];
    uint32_t most_nodes;
    struct class_runs *by_class; /* of node */
    struct tally_people multi_node_people;
    struct applications applications;
};

static const struct application_words words = {
    .section = "runs",
    .hours_id = "core_hours",
    .caption = "Core-hours by application",
    .hours_title = "Core-hours",
    .why_no_families = "report.toml has no families to recognize them by",
    .unit = UNIT_CORE_HOURS,
};

static void add_work(struct work *work, size_t jobs, double core_hours)
{
    work->jobs += jobs;
    work->core_hours += core_hours;
}

static bool add_runs(struct runs *runs, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        const struct usage_placement *placement = &data->placements[run->placement];
        const double core_hours = tally_delivered(data, run);
        const bool is_long = run->elapsed > TALLY_DAY, is_wide = placement->node_count > 1;
        size_t length = 0;
        for (size_t l = 0; l < ARRAY_SIZE(lengths); l++)
            length += run->elapsed > lengths[l].seconds;
        add_work(&runs->all, 1, core_hours);
        add_work(&runs->by_length[length], 1, core_hours);
        add_work(&runs->over_day, is_long, core_hours * is_long);
        add_work(&runs->multi_node, is_wide, core_hours * is_wide);
        if (is_wide)
            tally_people_add(&runs->multi_node_people, 0, run->person);
        if (placement->node_count > runs->most_nodes)
            runs->most_nodes = placement->node_count;
        applications_add(&runs->applications, run->family, run->person, core_hours);
        if (placement->class == USAGE_NONE)
            continue;
        struct class_runs *class = &runs->by_class[placement->class];
        class->longest = run->elapsed > class->longest ? run->elapsed : class->longest;
        class->core_hours += core_hours;
        class->over_day_core_hours += core_hours * is_long;
        class->multi_node_core_hours += core_hours * is_wide;
        if (!tally_values_add(&class->seconds, run->elapsed))
            return false;
    }
    return true;
}

static struct usage_value share_of_jobs(const struct runs *runs, struct work work)
{
    return VALUE(SHARE, ratio((double)work.jobs, (double)runs->all.jobs));
}

static struct usage_value share_of_work(const struct runs *runs, struct work work)
{
    return VALUE(SHARE, ratio(work.core_hours, runs->all.core_hours));
}

static const char *why_no_share(const struct usage_data *data)
{
    return tally_either(data->lacks.cpus, "the jobs held no core-hours");
}

static void tell_finding(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct runs *runs)
{
    const struct usage_value long_jobs = share_of_jobs(runs, runs->over_day);
    const struct usage_value long_work = share_of_work(runs, runs->over_day);
    const struct usage_value wide_work =
        VALUE(SHARE, tally_unless(data->lacks.nodes, share_of_work(runs, runs->multi_node).figure));
    sheet_fact(sheet, long_jobs, NULL, "runs.over_day_job_share");
    sheet_fact(sheet, long_work, why_no_share(data), "runs.over_day_share");
    sheet_fact(sheet, wide_work, tally_either(data->lacks.nodes, why_no_share(data)),
               "runs.multi_node_share");

    struct sentence finding = {0};
    if (!runs->over_day.jobs)
        sentence_add(&finding, "No job ran longer than a day", NULL);
    else
        sentence_add(&finding, "Jobs that ran longer than a day were {} of all jobs",
                     VALUES(long_jobs));
    if (runs->over_day.jobs && known(long_work.figure))
        sentence_add(&finding, " and took {} of the core-hours", VALUES(long_work));
    if (!data->lacks.nodes && !runs->multi_node.jobs)
        sentence_add(&finding, "; no job used more than one node", NULL);
    else if (known(wide_work.figure))
        sentence_add(&finding, "; jobs on more than one node took {} of the core-hours",
                     VALUES(wide_work));
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
}

static void tell_lengths(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct runs *runs)
{
    const char *why = data->lacks.cpus;
    sheet_table(sheet, "Jobs by length",
                (const char *[]){"Length", "Jobs", "Share of jobs", "Core-hours",
                                 "Share of core-hours", NULL});
    for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
        const struct work work = runs->by_length[i];
        const struct usage_value core_hours = VALUE(CORE_HOURS, tally_unless(why, work.core_hours));
        sheet_row(sheet, VALUES(LABEL(lengths[i].label), VALUE(JOBS, work.jobs),
                                share_of_jobs(runs, work), core_hours, share_of_work(runs, work)));
        sheet_fact(sheet, VALUE(JOBS, work.jobs), NULL, "runs.length_jobs.%s", lengths[i].id);
        sheet_fact(sheet, core_hours, why, "runs.length_core_hours.%s", lengths[i].id);
    }
    sheet_chart(sheet, CHART_BARS, "Jobs and core-hours by length of job",
                (const char *[]){"Share of jobs", "Share of core-hours", NULL});
    for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
        sheet_point(sheet, VALUES(LABEL(lengths[i].label), share_of_jobs(runs, runs->by_length[i]),
                                  share_of_work(runs, runs->by_length[i])));
}

static void tell_classes(struct usage_sheet *sheet, const struct usage_data *data,
                         struct runs *runs)
{
    bool has_table = false;
    for (size_t i = 0; i < data->class_count; i++) {
        struct class_runs *class = &runs->by_class[i];
        if (!class->seconds.count)
            continue;
        if (!has_table)
            sheet_table(sheet, "Jobs that ran wholly on one class of node",
                        (const char *[]){"Class", "Jobs", "Median length", "Longest",
                                         "Core-hours in jobs over a day",
                                         "Core-hours in jobs on several nodes", NULL});
        has_table = true;
        const char *label = data->classes[i].label.text;
        const struct usage_value median =
            VALUE(HOURS, median_of(class->seconds.list, class->seconds.count) / TALLY_HOUR);
        const struct usage_value longest = VALUE(HOURS, class->longest / TALLY_HOUR);
        const double wide = tally_unless(data->lacks.nodes, class->multi_node_core_hours);
        sheet_row(sheet, VALUES(LABEL(label), VALUE(JOBS, class->seconds.count), median, longest,
                                VALUE(SHARE, ratio(class->over_day_core_hours, class->core_hours)),
                                VALUE(SHARE, ratio(wide, class->core_hours))));
        sheet_fact(sheet, median, NULL, "runs.median_hours.%s", label);
        sheet_fact(sheet, longest, NULL, "runs.longest_hours.%s", label);
    }
}

static void tell_multi_node(struct usage_sheet *sheet, const struct usage_data *data,
                            const struct runs *runs)
{
    const char *why = data->lacks.nodes, *why_no_people = tally_either(why, data->lacks.people);
    const size_t heads = tally_people_count(&runs->multi_node_people, 0);
    const struct usage_value jobs = VALUE(JOBS, tally_unless(why, (double)runs->multi_node.jobs));
    const struct usage_value people = VALUE(PEOPLE, tally_unless(why_no_people, (double)heads));
    const struct usage_value nodes = VALUE(NODES, tally_unless(why, runs->most_nodes));
    sheet_fact(sheet, jobs, why, "runs.multi_node_jobs");
    sheet_fact(sheet, people, why_no_people, "runs.multi_node_people");
    sheet_fact(sheet, nodes, why, "runs.most_nodes");
    if (why) {
        sentence_not_measured(sheet, "Work on more than one node", why);
    } else if (runs->multi_node.jobs) {
        struct sentence text = {0};
        sentence_add(
            &text,
            "Work on more than one node, which needs a fast network between them, came to {}",
            VALUES(jobs));
        if (people.figure > 0)
            sentence_add(&text, " from {}", VALUES(people));
        sentence_add(&text, ". The widest job held {}.", VALUES(nodes));
        sheet_paragraph(sheet, text.text, text.values);
    }
}

void usage_runs(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct runs runs = {.by_class = calloc(data->class_count + 1, sizeof(*runs.by_class))};
    const char *why = data->sources[SOURCE_JOBS].absence;
    if (!why &&
        (!runs.by_class || !tally_people_begin(&runs.multi_node_people, 1, data->person_count) ||
         !applications_begin(&runs.applications, &data->families, data->person_count) ||
         !add_runs(&runs, data)))
        why = tally_why_no_memory;
    if (!why && !runs.all.jobs)
        why = tally_why_no_jobs;
    if (why) {
        sheet_not_measured(sheet, why);
        sheet_fact(sheet, VALUE(SHARE, UNKNOWN), why, "runs.multi_node_share");
    } else {
        tell_finding(sheet, data, &runs);
        tell_lengths(sheet, data, &runs);
        tell_classes(sheet, data, &runs);
        tell_multi_node(sheet, data, &runs);
        if (data->lacks.cpus)
            sentence_not_measured(sheet, "Core-hours", data->lacks.cpus);
        else
            applications_tell(&runs.applications, sheet, data, &words);
    }
    for (size_t i = 0; runs.by_class && i < data->class_count; i++)
        free(runs.by_class[i].seconds.list);
    applications_clear(&runs.applications);
    tally_people_clear(&runs.multi_node_people);
    free(runs.by_class);
}
