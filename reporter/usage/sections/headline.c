/* headline.c - section 1: how much was delivered, to how many, and whether Slurm's own totals
 * agree. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

struct delivered {
    double all;
    double institutional, condo; /* UNKNOWN if the records name no nodes */
};

struct headline {
    struct delivered clipped;
    double whole;
    size_t jobs;
    struct delivered *by_month;
    double *by_person; /* institutional */
};

static void add_delivered(struct delivered *sum, const struct usage_placement *placement,
                          double core_hours)
{
    sum->all += core_hours * placement->mapped_share;
    sum->institutional += core_hours * placement->institutional_share;
    sum->condo += core_hours * (placement->mapped_share - placement->institutional_share);
}

static void add_to_months(struct headline *headline, const struct usage_data *data,
                          const struct usage_run *run)
{
    const struct usage_span period = data->period;
    const int first = tally_month_of(data, run->start > period.from ? run->start : period.from);
    if (first == USAGE_NONE)
        return;
    for (size_t month = (size_t)first; month < data->month_count; month++) {
        struct usage_span span = data->months[month].span;
        span.from = span.from > period.from ? span.from : period.from;
        span.to = span.to < period.to ? span.to : period.to;
        add_delivered(&headline->by_month[month], &data->placements[run->placement],
                      tally_run_core_hours(run) * tally_share_in(run, span));
        if (run->end <= span.to)
            break;
    }
}

static void add_runs(struct headline *headline, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        const struct usage_placement *placement = &data->placements[run->placement];
        const double whole = tally_run_core_hours(run);
        const double clipped = whole * tally_share_in(run, data->period);
        headline->jobs++;
        headline->whole += whole * placement->mapped_share;
        add_delivered(&headline->clipped, placement, clipped);
        if (run->person != USAGE_NONE)
            headline->by_person[run->person] += clipped * placement->institutional_share;
        add_to_months(headline, data, run);
    }
}

static struct tally_nodes condo_nodes(const struct usage_data *data)
{
    for (size_t i = 0; i < data->class_count; i++)
        if (data->classes[i].kind == CLASS_CONDO)
            return tally_nodes(data, (int)i);
    return (struct tally_nodes){0, UNKNOWN, UNKNOWN, UNKNOWN};
}

/* A row of the table and its facts, whose ids end in suffix. Returns its share of the maximum. */
static double tell_nodes(struct usage_sheet *sheet, const struct usage_data *data,
                         const char *label, const char *suffix, struct tally_nodes nodes,
                         double core_hours)
{
    const char *why =
        tally_either(tally_why_no_core_hours(data), known(core_hours) ? NULL : data->lacks.nodes);
    const char *why_no_cores =
        nodes.count || !data->node_count ? tally_why_no_maximum : "there are no such nodes";
    /* Without a tier map or samples, only jobs name the nodes. */
    const char *why_no_jobs = data->node_count ? NULL : data->sources[SOURCE_JOBS].absence;
    const char *why_no_count = nodes.count ? NULL : tally_either(why_no_jobs, data->lacks.nodes);
    const struct usage_value delivered = VALUE(CORE_HOURS, tally_unless(why, core_hours));
    const struct usage_value maximum = VALUE(CORE_HOURS, nodes.cores * tally_hours(data->period));
    const struct usage_value share = VALUE(SHARE, ratio(delivered.figure, maximum.figure));
    const struct usage_value count = VALUE(NODES, tally_unless(why_no_count, (double)nodes.count));
    sheet_fact(sheet, delivered, why, "headline.core_hours%s", suffix);
    sheet_fact(sheet, maximum, why_no_cores, "headline.max_core_hours%s", suffix);
    sheet_fact(sheet, share, tally_either(why, why_no_cores), "headline.share_of_max%s", suffix);
    sheet_fact(sheet, count, why_no_count, "headline.nodes%s", suffix);
    sheet_fact(sheet, VALUE(CORES, nodes.cores), why_no_cores, "headline.cores%s", suffix);
    if (label)
        sheet_row(sheet, VALUES(LABEL(label), count, VALUE(CORES, nodes.cores), delivered, maximum,
                                share));
    return share.figure;
}

static bool has_condo(const struct headline *headline, const struct usage_data *data)
{
    return condo_nodes(data).count > 0 || headline->clipped.condo > 0;
}

static void tell_maximum(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct headline *headline)
{
    const struct delivered clipped = headline->clipped;
    const bool condo = has_condo(headline, data);
    sheet_table(sheet, "Core-hours delivered and the maximum",
                (const char *[]){"Owner", "Nodes", "Cores", "Core-hours delivered",
                                 "Maximum core-hours", "Share of the maximum", NULL});
    const double share = tell_nodes(sheet, data, "The institution", "_institutional",
                                    tally_nodes(data, TALLY_INSTITUTIONAL), clipped.institutional);
    const double condo_share = tell_nodes(sheet, data, condo ? "Labs (condo)" : NULL, "_condo",
                                          condo_nodes(data), clipped.condo);
    tell_nodes(sheet, data, condo ? "Together" : NULL, "", tally_nodes(data, TALLY_ALL_NODES),
               clipped.all);
    if (!known(clipped.institutional) && data->lacks.nodes)
        sentence_not_measured(sheet, "Whose nodes the work ran on", data->lacks.nodes);
    if (!known(tally_maximum(data, TALLY_INSTITUTIONAL)))
        sentence_not_measured(sheet, "The maximum", tally_why_no_maximum);
    if (share > 1 || condo_share > 1)
        sheet_paragraph(sheet, tally_note_above_maximum, NULL);
}

/* The maximum needs no job, and neither do the people who only waited. */
static void tell_without_jobs(struct usage_sheet *sheet, const struct usage_data *data,
                              const char *why)
{
    sheet_not_measured(sheet, why);
    sheet_fact(sheet, VALUE(JOBS, UNKNOWN), why, "headline.jobs");
    sheet_fact(sheet, VALUE(PEOPLE, data->person_count ? (double)data->person_count : UNKNOWN), why,
               "headline.people");
    sheet_fact(sheet, VALUE(HOURS, tally_hours(data->period)), NULL, "headline.period_hours");
    sheet_fact(sheet, VALUE(CORE_HOURS, UNKNOWN), why, "headline.core_hours_whole");
    sheet_fact(sheet, VALUE(SHARE, UNKNOWN), why, "headline.top_person_share");
    tell_nodes(sheet, data, NULL, "_institutional", tally_nodes(data, TALLY_INSTITUTIONAL),
               UNKNOWN);
    tell_nodes(sheet, data, NULL, "_condo", condo_nodes(data), UNKNOWN);
    tell_nodes(sheet, data, NULL, "", tally_nodes(data, TALLY_ALL_NODES), UNKNOWN);
}

static void tell_finding(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct headline *headline, double share)
{
    const char *why = tally_why_no_core_hours(data);
    const struct usage_value jobs = VALUE(JOBS, headline->jobs);
    const struct usage_value people =
        VALUE(PEOPLE, tally_unless(data->lacks.people, (double)data->person_count));
    sheet_fact(sheet, jobs, NULL, "headline.jobs");
    sheet_fact(sheet, people, data->lacks.people, "headline.people");
    sheet_fact(sheet, VALUE(HOURS, tally_hours(data->period)), NULL, "headline.period_hours");
    sheet_fact(sheet, VALUE(CORE_HOURS, tally_unless(why, headline->whole)), why,
               "headline.core_hours_whole");

    struct sentence finding = {0};
    if (known(people.figure))
        sentence_add(&finding, "The cluster served {} and ran {}", VALUES(people, jobs));
    else
        sentence_add(&finding, "The cluster ran {}", VALUES(jobs));
    if (!why)
        sentence_add(&finding, ", delivering {}", VALUES(VALUE(CORE_HOURS, headline->clipped.all)));
    if (known(share))
        sentence_add(&finding,
                     has_condo(headline, data)
                         ? "; the institution's own nodes delivered {} of the most that they could"
                         : ", or {} of the most that it could",
                     VALUES(VALUE(SHARE, share)));
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
    if (data->lacks.people)
        sentence_not_measured(sheet, "People", data->lacks.people);
    if (why)
        sentence_not_measured(sheet, "Core-hours", why);
}

static void tell_top_person(struct usage_sheet *sheet, const struct usage_data *data,
                            const struct headline *headline)
{
    double most = 0;
    for (size_t person = 0; person < data->person_count; person++)
        most = fmax(most, headline->by_person[person]);
    const char *why = tally_either(tally_why_no_core_hours(data), data->lacks.people);
    if (!known(headline->clipped.institutional))
        why = tally_either(why, data->lacks.nodes);
    if (!why && !(most > 0))
        why = "no known person's job held the institution's nodes";
    const struct usage_value share =
        VALUE(SHARE, tally_unless(why, ratio(most, headline->clipped.institutional)));
    sheet_fact(sheet, share, why, "headline.top_person_share");
    if (why)
        sentence_not_measured(sheet, "The largest single person's share", why);
    else
        sheet_paragraph(sheet,
                        "The person who used the most took {} of the institution's core-hours.",
                        VALUES(share));
}

static void tell_year_before(struct usage_sheet *sheet, const struct usage_data *data,
                             const struct headline *headline)
{
    const char *why = tally_why_no_core_hours(data);
    if (!why && !known(data->core_hours_year_before))
        why = "the job records do not reach back a year before the period";
    const struct usage_value before =
        VALUE(CORE_HOURS, tally_unless(why, data->core_hours_year_before));
    sheet_fact(sheet, before, why, "headline.core_hours_year_before");
    if (!why && !(before.figure > 0))
        why = "no job in the records ran on those dates";
    const double now = headline->clipped.all;
    const struct usage_value change = VALUE(CHANGE, ratio(now, before.figure) - 1);
    sheet_fact(sheet, change, why, "headline.change_on_year_before");
    if (why)
        sentence_not_measured(sheet, "The change on a year earlier", why);
    else
        sheet_paragraph(sheet, "The same dates a year earlier had {}, so use has changed by {}.",
                        VALUES(before, change));
}

static void tell_months(struct usage_sheet *sheet, const struct usage_data *data,
                        const struct headline *headline)
{
    if (tally_why_no_core_hours(data) || data->month_count < 2)
        return;
    const bool condo = has_condo(headline, data) && known(headline->clipped.condo);
    const bool is_cut = data->months[0].span.from < data->period.from ||
                        data->months[data->month_count - 1].span.to > data->period.to;
    sheet_chart(sheet, CHART_STACKED_BARS,
                is_cut ? "Core-hours delivered by month, counting only the days in the period"
                       : "Core-hours delivered by month",
                (const char *[]){condo ? "The institution" : "Core-hours",
                                 condo ? "Labs (condo)" : NULL, NULL});
    for (size_t i = 0; i < data->month_count; i++) {
        const struct usage_month *month = &data->months[i];
        const struct delivered sum = headline->by_month[i];
        const struct usage_value when = VALUE(MONTH, month->span.from);
        const struct usage_value institutional = VALUE(CORE_HOURS, sum.institutional);
        sheet_point(sheet, condo ? VALUES(when, institutional, VALUE(CORE_HOURS, sum.condo))
                                 : VALUES(when, VALUE(CORE_HOURS, sum.all)));
        sheet_fact(sheet, VALUE(CORE_HOURS, sum.all), NULL, "headline.month_core_hours.%04d-%02d",
                   month->year, month->month);
    }
}

/* Slurm's figure for a month, if there is one of ours to hold against it; else UNKNOWN. */
static double slurms_core_hours(const struct usage_data *data, size_t month)
{
    const struct usage_totals *totals = tally_settled_totals(data, month);
    return totals && data->all_core_hours && known(data->all_core_hours[month])
               ? totals->allocated_core_hours
               : UNKNOWN;
}

static void tell_check(struct usage_sheet *sheet, const struct usage_data *data)
{
    double ours = 0, slurms = 0, widest = 0;
    size_t months = 0, widest_month = 0;
    for (size_t month = 0; month < data->month_count; month++) {
        const double theirs = slurms_core_hours(data, month);
        if (!known(theirs))
            continue;
        months++;
        ours += data->all_core_hours[month];
        slurms += theirs;
        if (fabs(data->all_core_hours[month] - theirs) > fabs(widest)) {
            widest = data->all_core_hours[month] - theirs;
            widest_month = month;
        }
    }
    const char *why =
        tally_either(tally_why_no_core_hours(data), months ? NULL : tally_why_no_totals(data));
    const double difference = tally_unless(why, ours - slurms);
    sheet_fact(sheet, VALUE(COUNT, tally_unless(why, (double)months)), why,
               "headline.check.months");
    sheet_fact(sheet, VALUE(CORE_HOURS, tally_unless(why, ours)), why, "headline.check.core_hours");
    sheet_fact(sheet, VALUE(CORE_HOURS, tally_unless(why, slurms)), why,
               "headline.check.slurm_core_hours");
    sheet_fact(sheet, VALUE(CORE_HOURS, difference), why, "headline.check.difference_core_hours");
    sheet_fact(sheet, VALUE(CHANGE, ratio(difference, slurms)),
               tally_either(why, "Slurm's totals are zero"), "headline.check.difference");
    if (why) {
        sentence_not_measured(sheet, "Agreement with Slurm's own totals", why);
        return;
    }

    struct sentence text = {0};
    sentence_add(&text, "As a check, Slurm, the scheduler, keeps totals of its own (sreport). ",
                 NULL);
    if (months == 1)
        sentence_add(&text, "For the one whole month whose total is final", NULL);
    else
        sentence_add(&text, "For the {} whole months whose totals are final",
                     VALUES(VALUE(COUNT, months)));
    sentence_add(&text, ", it counts {}, and the job records, with none set aside, give {}",
                 VALUES(VALUE(CORE_HOURS, slurms), VALUE(CORE_HOURS, ours)));
    sentence_add(&text, ". The difference is {}", VALUES(VALUE(CORE_HOURS, fabs(difference))));
    if (slurms > 0)
        sentence_add(&text, ", or {}", VALUES(VALUE(SHARE, fabs(difference) / slurms)));
    sentence_add(&text, ".", NULL);
    const bool disagree = fabs(difference) > fmax(0.02 * slurms, 1);
    if (disagree)
        sentence_add(&text,
                     difference < 0
                         ? " Jobs may be missing from the records, or Slurm may be counting cores "
                           "that were reserved and stood idle."
                         : " Slurm's totals may be incomplete, or jobs may have shared cores.",
                     NULL);
    if (disagree && months > 1)
        sentence_add(&text, " The two are furthest apart in {}, by {}.",
                     VALUES(VALUE(MONTH, data->months[widest_month].span.from),
                            VALUE(CORE_HOURS, fabs(widest))));
    sheet_paragraph(sheet, text.text, text.values);
    sheet_source(sheet, SOURCE_TOTALS, BASIS_MEASURED);
}

static void tell(struct usage_sheet *sheet, const struct usage_data *data,
                 const struct headline *headline)
{
    const double institutional =
        tally_unless(tally_why_no_core_hours(data), headline->clipped.institutional);
    tell_finding(sheet, data, headline,
                 ratio(institutional, tally_maximum(data, TALLY_INSTITUTIONAL)));
    sheet_paragraph(
        sheet,
        "A node is one of the cluster's computers, and a core is one of a node's processors. A job "
        "is a piece of work that holds some cores for a time, and a core-hour is one core held for "
        "one hour. The maximum is every core held for every hour of the period.",
        NULL);
    tell_maximum(sheet, data, headline);
    tell_top_person(sheet, data, headline);
    tell_year_before(sheet, data, headline);
    tell_months(sheet, data, headline);
    tell_check(sheet, data);
    sheet_assumption(sheet,
                     "A job's core-hours are its allocated cores times its hours, split evenly "
                     "among its nodes. Only the part that lies in the period counts.",
                     NULL);
    sheet_assumption(sheet,
                     "People are those with a job that ran or waited in the period. A job that was "
                     "put back in the queue and ran again counts once for each time.",
                     NULL);
}

void usage_headline(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct headline headline = {
        .by_month = calloc(data->month_count + 1, sizeof(*headline.by_month)),
        .by_person = calloc(data->person_count + 1, sizeof(*headline.by_person)),
    };
    if (data->sources[SOURCE_JOBS].absence) {
        tell_without_jobs(sheet, data, data->sources[SOURCE_JOBS].absence);
    } else if (!headline.by_month || !headline.by_person) {
        tell_without_jobs(sheet, data, tally_why_no_memory);
    } else {
        add_runs(&headline, data);
        tell(sheet, data, &headline);
    }
    free(headline.by_month);
    free(headline.by_person);
}
