/* waits.c - section 4: how much of the work waited more than a day, and the typical wait. */
#include "config.h"

#include "reporter/stats/median.h"
#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

/* Jobs and their whole core-hours, and of those the ones that waited more than a day. */
struct waited {
    size_t jobs, long_jobs;
    double core_hours, long_core_hours;
};

struct class_waits {
    struct waited waited;
    struct tally_values seconds;
};

struct waits {
    struct waited all, *by_month;
    struct class_waits *by_class;
    struct tally_people people; /* who waited more than a day: in each month, then in any */
};

static void add_wait(struct waited *waited, double core_hours, bool is_long)
{
    waited->jobs++;
    waited->core_hours += core_hours;
    waited->long_jobs += is_long;
    waited->long_core_hours += core_hours * is_long;
}

static bool add_runs(struct waits *waits, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        const struct usage_placement *placement = &data->placements[run->placement];
        if (!(run->submit >= data->period.from && run->submit < data->period.to) ||
            !placement->counts_waits)
            continue;
        /* A start a little before the submission is two clocks that disagree. */
        const double seconds = run->start > run->submit ? run->start - run->submit : 0;
        const double core_hours = tally_run_core_hours(run);
        const bool is_long = seconds > TALLY_DAY;
        const int month = tally_month_of(data, run->submit);
        if (month == USAGE_NONE)
            continue;
        add_wait(&waits->all, core_hours, is_long);
        add_wait(&waits->by_month[month], core_hours, is_long);
        if (is_long) {
            tally_people_add(&waits->people, (size_t)month, run->person);
            tally_people_add(&waits->people, data->month_count, run->person);
        }
        if (placement->class == USAGE_NONE)
            continue;
        struct class_waits *class = &waits->by_class[placement->class];
        add_wait(&class->waited, core_hours, is_long);
        if (!tally_values_add(&class->seconds, seconds))
            return false;
    }
    return true;
}

static struct usage_value share_of(const struct waited *waited)
{
    return VALUE(SHARE, ratio(waited->long_core_hours, waited->core_hours));
}

static const char *why_no_share(const struct usage_data *data)
{
    return tally_either(data->lacks.cpus, "no job that held cores was submitted");
}

static struct usage_value people_of(const struct waits *waits, const struct usage_data *data,
                                    size_t group)
{
    const size_t count = tally_people_count(&waits->people, group);
    return VALUE(PEOPLE, tally_unless(data->lacks.people, (double)count));
}

/* The finding is printed by itself too, and must not pass for one about every node. */
static void add_scope(struct sentence *finding, const struct usage_data *data)
{
    size_t counted = 0, left_out = 0;
    for (size_t i = 0; i < data->class_count; i++) {
        counted += data->classes[i].counts_waits;
        left_out += tally_is_node_class(&data->classes[i]) && !data->classes[i].counts_waits;
    }
    if (!left_out || counted > 3) {
        sentence_add(finding,
                     left_out ? "On the nodes whose waits are counted, " : "Across the cluster, ",
                     NULL);
        return;
    }
    sentence_add(finding, "On the ", NULL);
    for (size_t i = 0; i < data->class_count; i++) {
        if (!data->classes[i].counts_waits)
            continue;
        counted--;
        sentence_add(finding, "\"{}\"", VALUES(LABEL(data->classes[i].label.text)));
        sentence_add(finding, counted > 1 ? ", " : counted ? " and " : " nodes, ", NULL);
    }
}

static void tell_finding(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct waits *waits)
{
    const struct usage_value share = share_of(&waits->all);
    const struct usage_value people = people_of(waits, data, data->month_count);
    const struct usage_value jobs = VALUE(JOBS, waits->all.jobs);
    const struct usage_value long_jobs = VALUE(JOBS, waits->all.long_jobs);
    sheet_fact(sheet, share, why_no_share(data), "waits.share_over_day");
    sheet_fact(sheet, people, data->lacks.people, "waits.people");
    sheet_fact(sheet, jobs, NULL, "waits.jobs");
    sheet_fact(sheet, long_jobs, NULL, "waits.jobs_over_day");
    sheet_fact(sheet, VALUE(CORE_HOURS, tally_unless(data->lacks.cpus, waits->all.core_hours)),
               data->lacks.cpus, "waits.core_hours");
    sheet_fact(sheet, VALUE(CORE_HOURS, tally_unless(data->lacks.cpus, waits->all.long_core_hours)),
               data->lacks.cpus, "waits.core_hours_over_day");

    struct sentence finding = {0};
    add_scope(&finding, data);
    if (!waits->all.long_jobs)
        sentence_add(&finding, "none of {} waited more than a day to start", VALUES(jobs));
    else if (known(share.figure))
        sentence_add(&finding,
                     "{} of the work, counted in core-hours, waited more than a day to start",
                     VALUES(share));
    else
        sentence_add(&finding, "{#} of {} waited more than a day to start",
                     VALUES(long_jobs, jobs));
    if (people.figure > 0)
        sentence_add(&finding, "; {} waited that long", VALUES(people));
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);

    sheet_paragraph(sheet,
                    "This covers the {} submitted in the period to the classes of node in the "
                    "table below; {#} of them waited that long. The share is of core-hours so that "
                    "one batch of thousands of short jobs cannot pass for most of the work. The "
                    "median is the wait of the middle job: half waited less.",
                    VALUES(jobs, long_jobs));
    if (!known(share.figure))
        sentence_not_measured(sheet, "The share of the work", why_no_share(data));
    if (data->lacks.people)
        sentence_not_measured(sheet, "The people who waited", data->lacks.people);
}

static void tell_classes(struct usage_sheet *sheet, const struct usage_data *data,
                         struct waits *waits)
{
    sheet_table(sheet, "Waits by class of node",
                (const char *[]){"Class", "Jobs", "Median wait", "Jobs that waited over a day",
                                 "Share of core-hours that waited over a day", NULL});
    struct waited rest = waits->all;
    for (size_t i = 0; i < data->class_count; i++) {
        if (!data->classes[i].counts_waits)
            continue;
        struct class_waits *class = &waits->by_class[i];
        const char *label = data->classes[i].label.text;
        const struct usage_value median =
            VALUE(HOURS, median_of(class->seconds.list, class->seconds.count) / TALLY_HOUR);
        sheet_row(sheet, VALUES(LABEL(label), VALUE(JOBS, class->waited.jobs), median,
                                VALUE(JOBS, class->waited.long_jobs), share_of(&class->waited)));
        sheet_fact(sheet, median, "no job submitted in the period ran wholly on these nodes",
                   "waits.median_hours.%s", label);
        sheet_fact(sheet, share_of(&class->waited), why_no_share(data),
                   "waits.class_share_over_day.%s", label);
        rest.jobs -= class->waited.jobs;
    }
    if (rest.jobs)
        sheet_paragraph(sheet, "The table leaves out {} that ran on more than one of its classes.",
                        VALUES(VALUE(JOBS, rest.jobs)));
}

static void tell_months(struct usage_sheet *sheet, const struct usage_data *data,
                        const struct waits *waits)
{
    sheet_table(sheet, "Waits by month submitted",
                (const char *[]){"Month", "Jobs", "Jobs that waited over a day",
                                 "Share of core-hours that waited over a day",
                                 "People who waited over a day", NULL});
    for (size_t i = 0; i < data->month_count; i++) {
        const struct usage_month *month = &data->months[i];
        const struct waited *waited = &waits->by_month[i];
        if (waited->jobs)
            sheet_row(sheet, VALUES(VALUE(MONTH, month->span.from), VALUE(JOBS, waited->jobs),
                                    VALUE(JOBS, waited->long_jobs), share_of(waited),
                                    people_of(waits, data, i)));
        sheet_fact(sheet, share_of(waited), why_no_share(data),
                   "waits.month_share_over_day.%04d-%02d", month->year, month->month);
    }
    if (data->month_count < 2 || !(waits->all.long_core_hours > 0))
        return;
    sheet_chart(sheet, CHART_BARS, "Work that waited more than a day, by month submitted",
                (const char *[]){"Share of core-hours", NULL});
    for (size_t i = 0; i < data->month_count; i++)
        sheet_point(sheet,
                    VALUES(VALUE(MONTH, data->months[i].span.from), share_of(&waits->by_month[i])));
}

static const char *why_no_waits(const struct usage_data *data)
{
    const char *why = tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.submit);
    for (size_t i = 0; i < data->class_count; i++)
        if (data->classes[i].counts_waits)
            return why;
    return tally_either(why,
                        "waits are counted on no tier; wait_tiers in report.toml chooses them");
}

void usage_waits(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct waits waits = {
        .by_month = calloc(data->month_count + 1, sizeof(*waits.by_month)),
        .by_class = calloc(data->class_count + 1, sizeof(*waits.by_class)),
    };
    const char *why = why_no_waits(data);
    if (!why && (!waits.by_month || !waits.by_class ||
                 !tally_people_begin(&waits.people, data->month_count + 1, data->person_count) ||
                 !add_runs(&waits, data)))
        why = tally_why_no_memory;
    if (!why && !waits.all.jobs)
        why = tally_either(
            data->lacks.nodes,
            "no job submitted in the period started on the nodes whose waits are counted");
    if (why) {
        sheet_not_measured(sheet, why);
        sheet_fact(sheet, VALUE(SHARE, UNKNOWN), why, "waits.share_over_day");
        sheet_fact(sheet, VALUE(PEOPLE, UNKNOWN), why, "waits.people");
        for (size_t i = 0; i < data->class_count; i++)
            if (data->classes[i].counts_waits)
                sheet_fact(sheet, VALUE(HOURS, UNKNOWN), why, "waits.median_hours.%s",
                           data->classes[i].label.text);
    } else {
        tell_finding(sheet, data, &waits);
        tell_classes(sheet, data, &waits);
        tell_months(sheet, data, &waits);
        sheet_assumption(
            sheet,
            "A wait runs from submission to start, and so includes any time that a job was held "
            "back or waited for another job. A job that never started has no wait.",
            NULL);
    }
    for (size_t i = 0; waits.by_class && i < data->class_count; i++)
        free(waits.by_class[i].seconds.list);
    tally_people_clear(&waits.people);
    free(waits.by_month);
    free(waits.by_class);
}
