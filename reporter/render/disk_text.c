#include "config.h"

#include "reporter/render/disk_text.h"

#include "common/dates.h"
#include "common/units.h"
#include "reporter/disk/document.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

#include <time.h>

#define INDENT "          "

struct label disk_text_span(double seconds)
{
    const double unit = seconds >= 2 * DAY_SECONDS    ? DAY_SECONDS
                        : seconds >= 2 * HOUR_SECONDS ? HOUR_SECONDS
                        : seconds >= 120              ? 60
                                                      : 1;
    if (known(seconds))
        return units_label("%.0f%s", fmax(seconds, 0) / unit,
                           unit == DAY_SECONDS    ? "d"
                           : unit == HOUR_SECONDS ? "h"
                           : unit == 60           ? "m"
                                                  : "s");
    return units_label("-");
}

static struct label short_count(double count)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t unit = 0;
    for (; count >= 999.5 && unit + 1 < ARRAY_SIZE(suffixes); unit++)
        count /= 1000;
    if (known(count))
        return units_label("%.*f%s", unit > 0 && count < 9.95, count, suffixes[unit]);
    return units_label("-");
}

struct label disk_text_outlook(const cJSON *filesystem, double now)
{
    const char *key = disk_document_tighter(filesystem);
    const cJSON *resource = json_get(filesystem, key);
    const char *outlook = words_or(resource, "outlook", "not-measured");
    const char *full = same(key, "inodes") ? "out of inodes" : "full";
    const struct label age = disk_text_span(now - json_get_figure(filesystem, "time"));
    if (same(outlook, "unmounted"))
        return units_label("unmounted %s ago", age.text);
    if (same(outlook, "stale") || cJSON_IsTrue(json_get(filesystem, "stale")))
        return units_label("as of %s ago", age.text);
    if (same(outlook, "filling"))
        return units_label("%s in %s", full,
                           disk_text_span(json_get_figure(resource, "seconds_to_full")).text);
    return units_label("%s", same(outlook, "full")           ? full
                             : same(outlook, "growing")      ? "growing slowly"
                             : same(outlook, "cleaned")      ? "clean-ups keep up"
                             : same(outlook, "erratic")      ? "too erratic to tell"
                             : same(outlook, "too-short")    ? "too early to tell"
                             : same(outlook, "no-answer")    ? "does not answer"
                             : same(outlook, "not-measured") ? "not measured"
                                                             : outlook);
}

static void add_row(struct grid *grid, const cJSON *filesystem, double now)
{
    const cJSON *space = json_get(filesystem, "space");
    const double growth = json_get_figure(space, "growth_per_day");
    const double nodes = json_get_figure(filesystem, "nodes");
    char where[160];
    if (nodes > 1 && cJSON_IsTrue(json_get(filesystem, "shared")))
        snprintf(where, sizeof(where), "shared");
    else
        snprintf(where, sizeof(where), "%s%s", nodes > 1 ? "*" : "",
                 words_or(filesystem, "node", "-"));
    struct label daily = units_label("%s%s",
                                     growth >= 0.5    ? "+"
                                     : growth <= -0.5 ? "-"
                                                      : "",
                                     units_bytes(fabs(growth)).text);
    const struct label size = units_bytes(json_get_figure(space, "total"));
    const struct label used = units_percent(json_get_figure(space, "share"));
    const struct label inodes =
        units_percent(json_get_figure(json_get(filesystem, "inodes"), "share"));
    const struct label outlook = disk_text_outlook(filesystem, now);
    grid_add_row(grid, (const char *const[]){json_get_text(filesystem, "mount"), where, size.text,
                                             used.text, inodes.text, daily.text, outlook.text});
}

static void print_table(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {.title = "MOUNT", .shrinks = true},
        {.title = "NODE", .shrinks = true},
        {.title = "SIZE", .right = true},
        {.title = "USED", .right = true},
        {.title = "INODES", .right = true},
        {.title = "PER DAY", .right = true},
        {.title = "OUTLOOK"},
    };
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    bool starred = false;
    for (const cJSON *item = json_first(document, "filesystems"); item; item = item->next) {
        add_row(grid, item, json_get_figure(document, "time"));
        starred |= json_get_figure(item, "nodes") > 1 && !cJSON_IsTrue(json_get(item, "shared"));
    }
    grid_finish(grid, page, 0, PAGE_WIDTH);
    if (starred)
        fputs("* The fullest of the nodes that have one; --node shows another.\n", page->out);
}

static struct label date_of(double moment, bool with_time)
{
    return units_moment(moment, with_time ? "%F %R" : "%F");
}

static void print_outlook(const struct page *page, const cJSON *resource,
                          struct label (*amount)(double), double now)
{
    const char *outlook = json_get_text(resource, "outlook");
    const double seconds = json_get_figure(resource, "basis_seconds");
    const double left = json_get_figure(resource, "seconds_to_full");
    const struct label basis = disk_text_span(seconds);
    const bool hourly = seconds < 12 * HOUR_SECONDS;
    char pace[100];
    snprintf(pace, sizeof(pace), "the last %s's pace of %s %s", basis.text,
             amount(fabs(json_get_figure(resource, "growth_per_day")) / (hourly ? 24 : 1)).text,
             hourly ? "an hour" : "a day");
    if (same(outlook, "filling"))
        page_paragraph(page, INDENT, "Full in %s (%s), at %s.", disk_text_span(left).text,
                       date_of(now + left, left < 2 * DAY_SECONDS).text, pace);
    else if (same(outlook, "growing"))
        page_paragraph(page, INDENT, "No date yet, at %s.", pace);
    else if (same(outlook, "shrinking"))
        page_paragraph(page, INDENT, "Shrinking, at %s.", pace);
    else if (same(outlook, "cleaned"))
        page_paragraph(page, INDENT, "It grows, and regular clean-ups keep up.");
    else if (same(outlook, "steady"))
        page_paragraph(page, INDENT, "Steady over the last %s.", basis.text);
    else if (same(outlook, "full"))
        page_paragraph(page, INDENT, "Full now.");
    else if (same(outlook, "erratic"))
        page_paragraph(page, INDENT, "Cannot tell when it is full: it swung widely in the last %s.",
                       basis.text);
    else if (same(outlook, "too-short"))
        page_paragraph(page, INDENT, "Too little history so far to tell a trend.");
}

static void print_resource(const struct page *page, const char *title, const cJSON *resource,
                           struct label (*amount)(double), double now)
{
    const double share = json_get_figure(resource, "share");
    fprintf(page->out, "  %-8s", title);
    if (!known(share)) {
        fputs("not measured: this file system does not report it\n", page->out);
        return;
    }
    page_bar(page, share, BAR_COLUMNS);
    fprintf(page->out, "  %s full: %s used, %s free\n", units_percent(share).text,
            amount(json_get_figure(resource, "used")).text,
            amount(json_get_figure(resource, "available")).text);
    print_outlook(page, resource, amount, now);

    const cJSON *upset = json_get(resource, "set_aside");
    const double change = json_get_figure(upset, "amount");
    const char *kind = words_or(upset, "kind", "");
    if (known(change))
        page_paragraph(page, INDENT, "That leaves out a %s of %s%s around %s.", kind,
                       !same(kind, "resize") ? ""
                       : change > 0          ? "+"
                                             : "-",
                       amount(fabs(change)).text,
                       date_of(json_get_figure(upset, "time"), true).text);
    const cJSON *history = json_get(resource, "history");
    if (cJSON_GetArraySize(history) > 3) {
        fputs(INDENT, page->out);
        page_sparkline(page, history, 1, PAGE_WIDTH);
        const double from = json_get_figure(resource, "history_from_time");
        fprintf(page->out, "  since %s\n", date_of(from, now - from < 2 * DAY_SECONDS).text);
    }
}

static void print_one(const struct page *page, const cJSON *filesystem, double now)
{
    const double nodes = json_get_figure(filesystem, "nodes");
    const char *node = words_or(filesystem, "node", "-");
    char where[200];
    if (nodes > 1 && cJSON_IsTrue(json_get(filesystem, "shared")))
        snprintf(where, sizeof(where), "shared by %.0f nodes", nodes);
    else if (nodes > 1)
        snprintf(where, sizeof(where), "on %s, the fullest of %.0f nodes", node, nodes);
    else
        snprintf(where, sizeof(where), "on %s", node);
    page_paragraph(page, "", "%s (%s, %s) %s", words_or(filesystem, "mount", "-"),
                   words_or(filesystem, "type", "-"), words_or(filesystem, "source", "-"), where);

    const struct label age = disk_text_span(now - json_get_figure(filesystem, "time"));
    const char *outlook = json_get_text(json_get(filesystem, "space"), "outlook");
    if (same(outlook, "unmounted"))
        page_paragraph(page, "  ", "Not mounted now. These figures are from %s ago.", age.text);
    else if (same(outlook, "no-answer"))
        page_paragraph(page, "  ", "It did not answer when it was last asked, %s ago.", age.text);
    else if (same(outlook, "stale"))
        page_paragraph(page, "  ", "The last sample is %s old: too old to tell when it is full.",
                       age.text);
    else if (cJSON_IsTrue(json_get(filesystem, "stale")))
        page_paragraph(page, "  ", "The last sample is %s old.", age.text);
    if (!known(json_get_figure(json_get(filesystem, "space"), "total")))
        return;
    print_resource(page, "Space", json_get(filesystem, "space"), units_bytes, now);
    print_resource(page, "Inodes", json_get(filesystem, "inodes"), short_count, now);
}

void disk_text_print(const struct page *page, const cJSON *document)
{
    const char *why_none = json_get_text(document, "not_measured");
    if (why_none)
        page_paragraph(page, "", "No file system has been measured: %s.", why_none);
    else if (json_get_text(document, "path"))
        print_one(page, json_first(document, "filesystems"), json_get_figure(document, "time"));
    else
        print_table(page, document);
    if (json_first(document, "other_clusters"))
        page_paragraph(page, "", "This is the cluster %s; --cluster shows another.",
                       words_or(document, "cluster", "-"));
}
