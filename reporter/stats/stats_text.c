#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"
#include "reporter/stats/figures.h"
#include "reporter/stats/stats_text.h"

#include <ctype.h>
#include <time.h>

enum { WIDTH = 80, INDENT = 2, HISTOGRAM_COLUMNS = 36 };

static struct label decimals(double figure, int places)
{
    return known(figure) ? units_label("%.*f", places, figure) : units_label("-");
}

static struct label whole(const cJSON *object, const char *key)
{
    return decimals(json_get_figure(object, key), 0);
}

static struct label amount(enum unit unit, double figure)
{
    if (unit != UNIT_COUNT)
        return quantity_label(unit, figure);
    if (figure > 0 && figure < 0.05)
        return (struct label){"<0.1"};
    return decimals(figure, figure < 100 && figure != floor(figure));
}

static struct label moment_label(double moment)
{
    struct label label = {"-"};
    const time_t then = (time_t)fmax(0, fmin(moment, 1e11));
    struct tm local;
    if (localtime_r(&then, &local))
        strftime(label.text, sizeof(label.text),
                 local.tm_hour || local.tm_min ? "%Y-%m-%d %H:%M" : "%Y-%m-%d", &local);
    return label;
}

static void print_heading(const struct page *page, const cJSON *document)
{
    const double from = json_get_figure(document, "from_time");
    const double to = json_get_figure(document, "to_time");
    const double not_ended = json_get_figure(document, "jobs_not_ended");
    const double never_started = json_get_figure(document, "jobs_never_started");
    char period[128] = "";
    if (known(from))
        snprintf(period, sizeof(period), " since %s", moment_label(from).text);
    if (known(to))
        text_append(period, sizeof(period), "", "%s before %s", known(from) ? " and" : "",
                    moment_label(to).text);
    page_paragraph(page, "", "%s%s ran and ended%s.",
                   units_count(json_get_figure(document, "jobs"), "job").text,
                   cJSON_IsTrue(json_get(document, "all_users")) ? "" : " of yours", period);
    if (not_ended > 0 && never_started > 0)
        page_paragraph(page, "", "Left out: %.0f that had not ended, and %.0f that never started.",
                       not_ended, never_started);
    else if (not_ended + never_started > 0)
        page_paragraph(page, "", "Left out: %.0f that %s.", not_ended + never_started,
                       not_ended > 0 ? "had not ended" : "never started");
    if (same(json_get_text(document, "applications"), "job names"))
        page_paragraph(page, "", "These are job names; --report-config groups them into families.");
}

static struct label group_title(const cJSON *document)
{
    struct label title = units_label("%s", words_or(document, "by", ""));
    for (char *c = title.text; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return title;
}

static const char *group_name(const cJSON *document, const cJSON *group)
{
    const bool has_families = same(json_get_text(document, "applications"), "families");
    return words_or(group, "name", has_families ? "(other)" : "(none)");
}

static void print_left_out(const struct page *page, const cJSON *object)
{
    const double left_out = json_get_figure(object, "groups_left_out");
    if (left_out > 0)
        page_paragraph(page, "  ", "%s left out; see --limit.", units_count(left_out, "row").text);
}

static const struct stats_figure *figure_of(const cJSON *statistics)
{
    return stats_find_figure(statistics->string, strlen(statistics->string));
}

static void add_statistics(struct grid *grid, const char *name, const cJSON *statistics)
{
    static const char *const keys[] = {"mean", "median", "min", "max", "range", "deviation"};
    const struct label count = whole(statistics, "count");
    struct label labels[ARRAY_SIZE(keys)];
    const char *cells[2 + ARRAY_SIZE(keys)] = {name, count.text};
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
        labels[i] = amount(figure_of(statistics)->unit, json_get_figure(statistics, keys[i]));
        cells[2 + i] = labels[i].text;
    }
    grid_add_row(grid, cells);
}

/* Of one figure in each group; or, if figure is NULL, of every figure. */
static void print_statistics(const struct page *page, const cJSON *document, const cJSON *figure)
{
    const struct label title = group_title(document);
    const struct grid_column columns[] = {
        {.title = title.text, .shrinks = true}, {.title = "JOBS", .right = true},
        {.title = "MEAN", .right = true},       {.title = "MEDIAN", .right = true},
        {.title = "MIN", .right = true},        {.title = "MAX", .right = true},
        {.title = "RANGE", .right = true},      {.title = "STD DEV", .right = true},
    };
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    if (figure) {
        for (const cJSON *group = json_first(document, "groups"); group; group = group->next)
            add_statistics(grid, group_name(document, group),
                           json_get(json_get(group, "figures"), figure->string));
        add_statistics(grid, "(all)", figure);
    }
    for (const cJSON *each = json_get(document, "figures")->child; !figure && each;
         each = each->next) {
        if (!json_get(each, "not_measured"))
            add_statistics(grid, figure_of(each)->title, each);
    }
    grid_finish(grid, page, 0, WIDTH);
}

static void print_histogram(const struct page *page, const char *name, const cJSON *statistics)
{
    const struct stats_figure *figure = figure_of(statistics);
    double most = 0;
    for (const cJSON *bin = json_first(statistics, "histogram"); bin; bin = bin->next)
        most = fmax(most, json_get_figure(bin, "jobs"));
    if (most == 0)
        return;
    fputc('\n', page->out);
    page_paragraph(page, "", "%s%s%s: jobs in each range", figure->title, name ? " of " : "",
                   name ? name : "");
    for (const cJSON *bin = json_first(statistics, "histogram"); bin; bin = bin->next) {
        const double jobs = json_get_figure(bin, "jobs"), below = json_get_figure(bin, "below");
        fprintf(
            page->out, "  %8s %-4s %-8s ", amount(figure->unit, json_get_figure(bin, "from")).text,
            known(below) ? "to <" : "or", known(below) ? amount(figure->unit, below).text : "more");
        page_bar(page, jobs / most, HISTOGRAM_COLUMNS);
        fprintf(page->out, " %7.0f %4s\n", jobs,
                units_percent(jobs / json_get_figure(statistics, "count")).text);
    }
}

static void print_summary(const struct page *page, const cJSON *document)
{
    const cJSON *first = json_get(document, "figures")->child;
    const bool is_grouped = json_get_text(document, "by") != NULL;
    if (!is_grouped) {
        fputc('\n', page->out);
        print_statistics(page, document, NULL);
    }
    for (const cJSON *figure = first; figure; figure = figure->next) {
        const char *why = json_get_text(figure, "not_measured");
        if (why || is_grouped)
            fputc('\n', page->out);
        if (why) {
            page_paragraph(page, "", "%s: not measured; %s.", figure_of(figure)->title, why);
            continue;
        }
        if (!is_grouped) {
            print_histogram(page, NULL, figure);
            continue;
        }
        page_paragraph(page, "", "%s", figure_of(figure)->title);
        print_statistics(page, document, figure);
        print_left_out(page, document);
        for (const cJSON *group = json_first(document, "groups"); group; group = group->next)
            print_histogram(page, group_name(document, group),
                            json_get(json_get(group, "figures"), figure->string));
    }
}

static struct label hours(const cJSON *waste, const char *key)
{
    return amount(UNIT_COUNT, json_get_figure(waste, key));
}

static struct label share(const cJSON *waste, const char *key)
{
    return units_percent(json_get_figure(waste, key));
}

static void add_waste(struct grid *grid, const char *name, const cJSON *waste)
{
    const struct label labels[] = {
        whole(waste, "jobs"),           hours(waste, "held_hours"),
        share(waste, "measured_share"), hours(waste, "idle_hours"),
        share(waste, "idle_share"),     decimals(json_get_figure(waste, "idle_cost"), 2),
    };
    const char *const cells[] = {
        name,
        labels[0].text,
        labels[1].text,
        labels[2].text,
        labels[3].text,
        labels[4].text,
        json_get_text(waste, "worst_job"),
        labels[5].text,
    };
    grid_add_row(grid, cells);
}

static void print_ranking(const struct page *page, const cJSON *document, const cJSON *resource)
{
    const struct label title = group_title(document);
    const struct grid_column columns[] = {
        {.title = title.text, .shrinks = true},
        {.title = "JOBS", .right = true},
        {.title = "HELD", .right = true},
        {.title = "MEASURED", .right = true},
        {.title = "IDLE", .right = true},
        {.title = "SHARE", .right = true},
        {.title = "WORST JOB"},
        {.title = words_or(document, "currency", "COST"), .right = true},
    };
    const bool has_rate = known(json_get_figure(resource, "rate"));
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns) - !has_rate);
    for (const cJSON *group = json_first(resource, "groups"); group; group = group->next)
        add_waste(grid, group_name(document, group), group);
    add_waste(grid, "(all)", json_get(resource, "total"));
    grid_finish(grid, page, INDENT, WIDTH);
    print_left_out(page, resource);
}

static void print_waste(const struct page *page, const cJSON *document)
{
    for (const cJSON *resource = json_get(document, "waste")->child; resource;
         resource = resource->next) {
        const cJSON *total = json_get(resource, "total");
        const char *unit = words_or(resource, "unit", "");
        const char *of = same(resource->string, "memory") ? " of memory" : "";
        const char *why = json_get_text(resource, "not_measured");
        fputc('\n', page->out);
        if (why && json_get_figure(total, "jobs") > 0) {
            page_paragraph(page, "", "Idle %s%s: not measured, of %s held; %s.", unit, of,
                           hours(total, "held_hours").text, why);
        } else if (why) {
            page_paragraph(page, "", "Idle %s%s: %s.", unit, of, why);
        } else {
            page_paragraph(page, "", "Idle %s%s (%s of those held were measured)", unit, of,
                           share(total, "measured_share").text);
            print_ranking(page, document, resource);
        }
    }
}

void stats_text_print(const struct page *page, const cJSON *document)
{
    print_heading(page, document);
    if (!(json_get_figure(document, "jobs") > 0))
        page_paragraph(page, "", "\"nomad jobs --all\" lists the stored jobs%s.",
                       known(json_get_figure(document, "from_time"))
                           ? ", and --from or --all reaches further back"
                           : "");
    else if (json_get(document, "waste"))
        print_waste(page, document);
    else
        print_summary(page, document);
}
