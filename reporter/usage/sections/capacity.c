/* capacity.c - section 14: when demand passes what the institution's nodes can carry. */
#include "config.h"

#include "common/dates.h"
#include "reporter/usage/sections/growth.h"
#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/tally.h"

#include <stdio.h>

#define YEAR_SECONDS (365 * TALLY_DAY)

enum rate { LOW, CENTRAL, HIGH, RATE_COUNT };
static const char *const rate_names[] = {"low", "central", "high"};

static const char why_no_rate[] =
    "Slurm's totals hold fewer than two full years, and report.toml gives no growth";

struct outlook {
    const struct usage_data *data;
    const struct usage_capacity *settings;
    struct usage_span base; /* that demand is measured in */
    int year, last_year;    /* that it stands for, and the horizon */
    double cores, hours;    /* of the institution; of a year's capacity */
    double measured, demand;
    double rates[RATE_COUNT];
    struct growth_rates history;
};

/* Cores are counted as today's. */
struct line {
    const char *name;
    char id[32];
    double cores;
    double fixed_cores, weighed_cores; /* the second are new ones, before core_weight */
};

static double capacity_of(const struct outlook *outlook, const struct line *line, double weight)
{
    return (line->fixed_cores + line->weighed_cores * weight) * outlook->hours *
           outlook->settings->practical;
}

static double usual_capacity(const struct outlook *outlook, const struct line *line)
{
    return capacity_of(outlook, line, outlook->settings->core_weight);
}

static size_t line_count(const struct outlook *outlook)
{
    return outlook->settings->planned_count ? outlook->settings->planned_count + 2 : 1;
}

/* The weight's range is core_weight's, and says nothing of a purchase that has its own. */
static void add_purchase(struct line *line, const struct usage_capacity *settings, size_t index)
{
    const struct usage_planned *planned = &settings->planned[index];
    line->cores += planned->cores;
    if (planned->weight == settings->core_weight)
        line->weighed_cores += planned->cores;
    else
        line->fixed_cores += planned->cores * planned->weight;
}

/* Today's nodes, each purchase alone, and all of them together. */
static struct line line_at(const struct outlook *outlook, size_t index)
{
    const struct usage_capacity *settings = outlook->settings;
    struct line line = {"Today's nodes", "today", outlook->cores, outlook->cores, 0};
    if (index > settings->planned_count) {
        line = (struct line){"Today's and all planned", "together", line.cores, line.cores, 0};
        for (size_t i = 0; i < settings->planned_count; i++)
            add_purchase(&line, settings, i);
    } else if (index > 0) {
        line = (struct line){.name = settings->planned[index - 1].label.text};
        snprintf(line.id, sizeof(line.id), "planned_%zu", index);
        add_purchase(&line, settings, index - 1);
    }
    return line;
}

static double demand_in(const struct outlook *outlook, enum rate rate, int year)
{
    return outlook->demand * pow(1 + outlook->rates[rate], year - outlook->year);
}

/* UNKNOWN if it is not, up to the horizon. */
static double year_passed(const struct outlook *outlook, enum rate rate, double capacity)
{
    for (int year = outlook->year; year <= outlook->last_year; year++) {
        if (demand_in(outlook, rate, year) > capacity)
            return year;
    }
    return UNKNOWN;
}

static bool projects(const struct outlook *outlook)
{
    return known(outlook->rates[CENTRAL]);
}

static struct usage_label not_by_horizon(const struct outlook *outlook)
{
    struct usage_label text;
    snprintf(text.text, sizeof(text.text), "not by %d", outlook->last_year);
    return text;
}

/* never is what not_by_horizon() gave. */
static struct usage_value year_cell(const struct outlook *outlook, double year, const char *never)
{
    return year == outlook->year               ? LABEL("already")
           : known(year) || !projects(outlook) ? VALUE(YEAR, year)
                                               : LABEL(never);
}

/* The average of several years would lag behind the demand of the last. */
static void measure_demand(struct outlook *outlook)
{
    struct usage_data recent = *outlook->data;
    if (recent.now > recent.period.from)
        recent.period.to = fmin(recent.period.to, recent.now);
    if (recent.period.to - recent.period.from > 1.5 * YEAR_SECONDS)
        recent.period.from = recent.period.to - YEAR_SECONDS;
    outlook->base = recent.period;
    const struct tally_core_hours used = tally_core_hours(&recent);
    outlook->measured =
        outlook->settings->from_whole_runs ? used.whole_institutional : used.clipped_institutional;
    const struct tm middle = dates_local((recent.period.from + recent.period.to) / 2);
    const int year = outlook->year = middle.tm_year + 1900;
    const double hours = 24 * (365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)));
    outlook->last_year = year + outlook->settings->horizon_years;
    outlook->demand = ratio(outlook->measured, tally_hours(recent.period)) * hours;
    outlook->hours = known_or(outlook->settings->hours_per_year, hours);
}

static struct outlook outlook_of(const struct usage_data *data)
{
    const struct usage_capacity *settings = &data->capacity;
    const struct growth_rates history = growth_rates(data);
    struct outlook outlook = {
        .data = data,
        .settings = settings,
        .cores = tally_nodes(data, TALLY_INSTITUTIONAL).cores,
        .history = history,
        .rates = {known_or(settings->growth_low, fmin(history.lowest, history.compound)),
                  known_or(settings->growth_central, history.compound),
                  known_or(settings->growth_high, fmax(history.highest, history.compound))},
    };
    measure_demand(&outlook);
    return outlook;
}

static void tell_finding(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct line today = line_at(outlook, 0);
    const double capacity = usual_capacity(outlook, &today);
    const double year = year_passed(outlook, CENTRAL, capacity);
    const struct usage_value share = VALUE(SHARE, ratio(outlook->demand, capacity)),
                             rate = VALUE(CHANGE, outlook->rates[CENTRAL]);
    sheet_fact(sheet, share, "the institution's nodes have no cores", "capacity.demand_share");
#define STANDING "Demand stands at {} of the practical capacity of the institution's nodes"
    if (outlook->demand > capacity)
        sheet_finding(sheet, STANDING ", so it has already passed it.", VALUES(share));
    else if (!projects(outlook))
        sheet_finding(sheet, STANDING "; there are too few years to project when it will pass it.",
                      VALUES(share));
    else if (known(year))
        sheet_finding(sheet, STANDING " and, at {} a year, is projected to pass it in {}.",
                      VALUES(share, rate, VALUE(YEAR, year)));
    else
        sheet_finding(sheet, STANDING " and, at {} a year, is not projected to pass it by {}.",
                      VALUES(share, rate, VALUE(YEAR, outlook->last_year)));
}

static void tell_demand(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct usage_span base = outlook->base,
                            covered = outlook->data->sources[SOURCE_JOBS].covered;
    const struct usage_value demand = VALUE(CORE_HOURS, outlook->demand),
                             year = VALUE(YEAR, outlook->year);
    sheet_fact(sheet, demand, NULL, "capacity.demand_core_hours");
    sheet_fact(sheet, year, NULL, "capacity.base_year");
    sheet_paragraph(
        sheet,
        "Demand is measured: from {} to {}, jobs held {} on the institution's nodes{}. Over a "
        "whole year that is {}, taken as the demand of {}. Work that went elsewhere or was never "
        "submitted is not in it, so a crowded cluster has more demand than it shows.",
        VALUES(
            VALUE(DATE, base.from), VALUE(DATE, base.to - 1), VALUE(CORE_HOURS, outlook->measured),
            LABEL(outlook->settings->from_whole_runs ? ", each counted whole" : ""), demand, year));
    const double uncovered = fmax(0, covered.from - base.from) + fmax(0, base.to - covered.to);
    if (uncovered > 0.05 * (base.to - base.from))
        sheet_paragraph(sheet,
                        "The job records reach only from {} to {}. If jobs ran in the rest of that "
                        "time too, demand is higher than shown.",
                        VALUES(VALUE(DATE, covered.from), VALUE(DATE, covered.to)));
    if (base.to - base.from < 0.9 * YEAR_SECONDS)
        sheet_paragraph(sheet,
                        "The period is shorter than a year, and use changes with the seasons, so "
                        "the yearly figure is a rough one.",
                        NULL);
}

static void tell_rates(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct growth_rates *history = &outlook->history;
    for (enum rate rate = LOW; rate < RATE_COUNT; rate++)
        sheet_fact(sheet, VALUE(CHANGE, outlook->rates[rate]), why_no_rate, "capacity.growth.%s",
                   rate_names[rate]);
    if (!projects(outlook)) {
        sheet_paragraph(sheet, "Nothing is projected: {}.", VALUES(LABEL(why_no_rate)));
        return;
    }
    const bool is_given = known(outlook->settings->growth_central);
    const struct usage_value *values =
        VALUES(VALUE(CHANGE, outlook->rates[LOW]), VALUE(CHANGE, outlook->rates[CENTRAL]),
               VALUE(CHANGE, outlook->rates[HIGH]), VALUE(YEAR, history->first.year),
               VALUE(YEAR, history->last.year));
#define RATES "Demand is projected to change by {} (low), {} (central) or {} (high) a year. "
    const char *sentences =
        is_given ? RATES "These rates are assumptions, from report.toml."
        : history->full_years == 2 || !known(history->lowest)
            ? RATES "All three are the one rate between {} and {} in section 2: so few years "
                    "cannot tell how much growth varies."
            : RATES "These are the lowest, the compound and the highest rate from {} to {} in "
                    "section 2, which is of the whole cluster.";
    sheet_paragraph(sheet, sentences, values);
    sheet_assumption(sheet, sentences, values);
    sheet_source(sheet, is_given ? SOURCE_CONFIG : SOURCE_TOTALS, BASIS_PROJECTED);
}

static void tell_lines(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct usage_label never = not_by_horizon(outlook);
    const struct usage_value *values =
        VALUES(VALUE(SHARE, outlook->settings->practical), VALUE(HOURS, outlook->hours));
    static const char practical[] =
        "Practical capacity is {} of what the cores could do in a year of {}. Above that, queues "
        "form.";
    sheet_paragraph(sheet, practical, values);
    sheet_assumption(sheet, practical, values);
    sheet_table(sheet,
                projects(outlook) ? "Practical capacity, and the year in which demand passes it"
                                  : "Practical capacity",
                (const char *const[]){"Nodes", "Cores", "Core-hours a year",
                                      projects(outlook) ? "At low growth" : NULL,
                                      "At central growth", "At high growth", NULL});
    for (size_t i = 0; i < line_count(outlook); i++) {
        const struct line line = line_at(outlook, i);
        const double capacity = usual_capacity(outlook, &line);
        char name[sizeof(struct usage_label) + sizeof(" alone")];
        snprintf(name, sizeof(name), "%s%s", line.name,
                 i > 0 && i + 1 < line_count(outlook) ? " alone" : "");
        struct usage_value cells[3 + RATE_COUNT + 1] = {LABEL(name), VALUE(CORES, line.cores),
                                                        VALUE(CORE_HOURS, capacity)};
        sheet_fact(sheet, cells[2], NULL, "capacity.practical_core_hours.%s", line.id);
        for (enum rate rate = LOW; rate < RATE_COUNT; rate++) {
            const double year = year_passed(outlook, rate, capacity);
            cells[3 + rate] = year_cell(outlook, year, never.text);
            sheet_fact(sheet, VALUE(YEAR, year), projects(outlook) ? never.text : why_no_rate,
                       "capacity.year_passed.%s.%s", line.id, rate_names[rate]);
        }
        sheet_row(sheet, cells);
    }
}

static void tell_weight_range(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct usage_capacity *settings = outlook->settings;
    const struct usage_label never = not_by_horizon(outlook);
    const double weights[] = {settings->core_weight_low, settings->core_weight_high};
    static const char *const ends[] = {"low_weight", "high_weight"};
    sheet_table(sheet, "If new cores are slower or faster than assumed",
                (const char *const[]){"Nodes", "Weight", "Core-hours a year",
                                      projects(outlook) ? "Passed at central growth" : NULL, NULL});
    for (size_t i = 1; i < line_count(outlook); i++) {
        const struct line line = line_at(outlook, i);
        for (size_t end = 0; line.weighed_cores > 0 && end < ARRAY_SIZE(weights); end++) {
            const double capacity = capacity_of(outlook, &line, weights[end]);
            const double year = year_passed(outlook, CENTRAL, capacity);
            sheet_row(sheet,
                      VALUES(LABEL(line.name), VALUE(RATIO, weights[end]),
                             VALUE(CORE_HOURS, capacity), year_cell(outlook, year, never.text)));
            sheet_fact(sheet, VALUE(YEAR, year), projects(outlook) ? never.text : why_no_rate,
                       "capacity.year_passed.%s.%s", line.id, ends[end]);
        }
    }
}

static struct usage_value cores_to_replace(const struct outlook *outlook, double weight)
{
    /* 145 / 1.45 must not round up to 101. */
    return VALUE(CORES, ceil(outlook->cores / weight - 1e-9));
}

static void tell_weights(struct usage_sheet *sheet, const struct outlook *outlook)
{
    const struct usage_capacity *settings = outlook->settings;
    const double weight = settings->core_weight, low = settings->core_weight_low,
                 high = settings->core_weight_high;
    sheet_fact(sheet, cores_to_replace(outlook, weight), NULL, "capacity.replacement_cores");
    sheet_assumption(sheet,
                     low < high ? "A new core does the work of {} of today's, or between {} and {}."
                                : "A new core does the work of {} of today's.",
                     VALUES(VALUE(RATIO, weight), VALUE(RATIO, low), VALUE(RATIO, high)));
#define REPLACING                                                                                  \
    "A new core is assumed to do the work of {} of today's; that is its weight. So {#} new cores " \
    "would replace today's {#}"
    sheet_paragraph(sheet,
                    low < high ? REPLACING ", or from {#} at a weight of {} to {#} at {}."
                               : REPLACING ".",
                    VALUES(VALUE(RATIO, weight), cores_to_replace(outlook, weight),
                           VALUE(CORES, outlook->cores), cores_to_replace(outlook, high),
                           VALUE(RATIO, high), cores_to_replace(outlook, low), VALUE(RATIO, low)));
    for (size_t i = 0; i < settings->planned_count; i++) {
        const struct usage_planned *planned = &settings->planned[i];
        sheet_assumption(sheet, "The planned purchase \"{}\" has {}, each worth {} of today's.",
                         VALUES(LABEL(planned->label.text), VALUE(CORES, planned->cores),
                                VALUE(RATIO, planned->weight)));
    }
    if (low < high && line_at(outlook, line_count(outlook) - 1).weighed_cores > 0)
        tell_weight_range(sheet, outlook);
}

static void add_years(struct usage_sheet *sheet, const struct outlook *outlook, int last,
                      void (*add)(struct usage_sheet *, const struct usage_value *))
{
    for (int year = outlook->year; year <= last; year++)
        add(sheet, VALUES(VALUE(YEAR, year), VALUE(CORE_HOURS, demand_in(outlook, LOW, year)),
                          VALUE(CORE_HOURS, demand_in(outlook, CENTRAL, year)),
                          VALUE(CORE_HOURS, demand_in(outlook, HIGH, year))));
}

static void tell_projection(struct usage_sheet *sheet, const struct outlook *outlook)
{
    static const char *const titles[] = {"Year", "Low growth", "Central growth", "High growth",
                                         NULL};
    const struct line today = line_at(outlook, 0), all = line_at(outlook, line_count(outlook) - 1);
    /* Further on, compound growth would flatten the years that matter. */
    const double passed = year_passed(outlook, CENTRAL, usual_capacity(outlook, &all));
    const double last = known(passed) ? fmax(passed + 1, outlook->year + 3) : outlook->last_year;
    sheet_chart(sheet, CHART_LINES, "Projected demand against practical capacity", titles + 1);
    add_years(sheet, outlook, (int)fmin(last, outlook->last_year), sheet_point);
    sheet_level(sheet, today.name, VALUE(CORE_HOURS, usual_capacity(outlook, &today)));
    if (line_count(outlook) > 1)
        sheet_level(sheet, all.name, VALUE(CORE_HOURS, usual_capacity(outlook, &all)));
    sheet_table(sheet, "Projected demand, in core-hours a year", titles);
    add_years(sheet, outlook, outlook->last_year, sheet_row);
    for (enum rate rate = LOW; rate < RATE_COUNT; rate++) {
        for (int year = outlook->year + 1; year <= outlook->last_year; year++)
            sheet_fact(sheet, VALUE(CORE_HOURS, demand_in(outlook, rate, year)), NULL,
                       "capacity.projected_core_hours.%s.%d", rate_names[rate], year);
    }
}

void usage_capacity(struct usage_sheet *sheet, const struct usage_data *data)
{
    const struct outlook outlook = outlook_of(data);
    sheet_source(sheet, SOURCE_JOBS, BASIS_ESTIMATED);
    if (!known(outlook.demand) || !(outlook.cores > 0)) {
        sheet_not_measured(sheet, known(outlook.demand) ? tally_why_no_maximum
                                                        : tally_why_no_core_hours(data));
        return;
    }
    tell_finding(sheet, &outlook);
    tell_demand(sheet, &outlook);
    tell_rates(sheet, &outlook);
    tell_lines(sheet, &outlook);
    tell_weights(sheet, &outlook);
    if (projects(&outlook))
        tell_projection(sheet, &outlook);
}
