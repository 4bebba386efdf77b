#include "config.h"

#include "common/text.h"
#include "reporter/compare/changes.h"
#include "reporter/render/buffer.h"
#include "reporter/render/comparison_text.h"
#include "reporter/render/grid.h"
#include "reporter/render/page.h"
#include "reporter/render/words.h"

#include <ctype.h>

enum { MAX_ROWS = 12, MAX_NAMED_KEYS = 6 };

static void print_headline(const struct page *page, const cJSON *a, const cJSON *b)
{
    const double before = json_get_figure(a, "wall_seconds");
    const double after = json_get_figure(b, "wall_seconds");
    const double times = ratio(after, before);
    /* A run that was cut short is not a faster one. */
    const bool alike = same(json_get_text(a, "state"), "COMPLETED") &&
                       same(json_get_text(b, "state"), "COMPLETED");
    const char *lead = "nomad: ";
    if (!alike || !known(times))
        page_paragraph(page, lead, "what changed from A to B");
    else if (quantity_distance(UNIT_SECONDS, before, after, UNKNOWN) < 0.02)
        page_paragraph(page, lead, "B took as long as A");
    else if (times >= 1.995)
        page_paragraph(page, lead, "B took %.*f times as long as A", times < 9.95, times);
    else
        page_paragraph(page, lead, "B took %.0f%% %s than A", fmin(99, fabs(times - 1) * 100),
                       times > 1 ? "longer" : "less time");
}

static void print_side(const struct page *page, const char *lead, const cJSON *side)
{
    const char *name = json_get_text(side, "name"), *state = json_get_text(side, "state");
    const char *directory = json_get_text(side, "directory");
    const double started = json_get_figure(side, "started");
    page_paragraph(page, lead, "%.8s %.64s%s%.64s%s, %s%s%s%s%s%s%s", words_or(side, "kind", "job"),
                   words_or(side, "id", "-"), name ? " \"" : "", name ? name : "", name ? "\"" : "",
                   state ? words_state(state).text : "", state ? ", " : "",
                   units_duration(json_get_figure(side, "wall_seconds")).text,
                   known(started) ? " from " : "", known(started) ? words_moment(started).text : "",
                   directory ? ", in " : "", directory ? directory : "");
}

static void print_setup(const struct page *page, const cJSON *comparison)
{
    const char *lead = "  Set-up  ";
    for (const cJSON *entry = json_first(comparison, "setup"); entry; entry = entry->next) {
        if (same(json_get_text(entry, "key"), "job.name"))
            continue;
        const enum unit unit = quantity_unit(json_get_text(entry, "unit"));
        const struct label a = quantity_label(unit, json_get_figure(entry, "a"));
        const struct label b = quantity_label(unit, json_get_figure(entry, "b"));
        page_paragraph(page, lead, "%s: %.100s, then %.100s", words_or(entry, "label", "-"),
                       words_or(entry, "a", a.text), words_or(entry, "b", b.text));
        lead = "          ";
    }
}

static void add_row(struct grid *grid, const cJSON *change)
{
    const enum unit unit = quantity_unit(json_get_text(change, "unit"));
    const double from = json_get_figure(change, "a"), to = json_get_figure(change, "b");
    const struct label a = quantity_label(unit, from), b = quantity_label(unit, to),
                       difference = quantity_change(unit, from, to);
    char label[300];
    snprintf(label, sizeof(label), "%s%s", words_or(change, "label", "-"),
             same(json_get_text(change, "scope"), "node") ? " (whole node)" : "");
    grid_add_row(grid, (const char *const[]){label, a.text, b.text,
                                             !known(from) ? "only in B"
                                             : !known(to) ? "only in A"
                                                          : difference.text});
}

static void print_changes(const struct page *page, const cJSON *comparison, bool all)
{
    static const struct grid_column columns[] = {{"Largest change first", false, true},
                                                 {"A", true, false},
                                                 {"B", true, false},
                                                 {"Change", true, false}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    size_t shown = 0, more = 0, small = 0;
    for (const cJSON *change = json_first(comparison, "changes"); change; change = change->next) {
        if (!all && json_get_text(change, "explains"))
            continue;
        if (!all && !cJSON_IsTrue(json_get(change, "large"))) {
            small++;
        } else if (!all && shown == MAX_ROWS) {
            more++;
        } else {
            add_row(grid, change);
            shown++;
        }
    }
    fputc('\n', page->out);
    if (shown > 0)
        grid_finish(grid, page, 2, PAGE_WIDTH);
    else
        grid_destroy(grid);
    if (shown + small == 0)
        page_paragraph(page, "  ", "They have no figure in common.");
    else if (more > 0)
        page_paragraph(page, "  ", "and %s; --all lists every figure",
                       units_count((double)more, "more large change").text);
    else if (small > 0)
        page_paragraph(page, "  ", "%s changed little or not at all; --all lists every one",
                       units_count((double)small, shown > 0 ? "other figure" : "figure").text);
}

/* Such parts would only repeat their total's row, so they are named in its place. */
static void print_places(const struct page *page, const cJSON *comparison)
{
    const cJSON *first = json_first(comparison, "changes");
    const char *gap = "\n";
    for (const cJSON *total = first; total; total = total->next) {
        char places[600] = "";
        for (const cJSON *part = first; part && !json_get_text(total, "name"); part = part->next) {
            const char *label = words_or(part, "label", "-"), *colon = strrchr(label, ':');
            if (colon && same(json_get_text(part, "explains"), json_get_text(total, "key")))
                text_append(places, sizeof(places), "; ", "%c%.*s", tolower((unsigned char)*label),
                            (int)(colon - label - 1), label + 1);
        }
        if (!*places)
            continue;
        fputs(gap, page->out);
        gap = "";
        page_paragraph(page, "  - ", "%s changed mostly in: %s", words_or(total, "label", "-"),
                       places);
    }
}

static void print_advice(const struct page *page, const cJSON *advice)
{
    if (json_first(advice, "only_a") || json_first(advice, "only_b"))
        fputc('\n', page->out);
    for (const cJSON *piece = json_first(advice, "only_a"); piece; piece = piece->next)
        page_paragraph(page, "  Only A: ", "%s", words_or(piece, "text", ""));
    for (const cJSON *piece = json_first(advice, "only_b"); piece; piece = piece->next)
        page_paragraph(page, "  Only B: ", "%s", words_or(piece, "text", ""));
}

static void print_one_sided(const struct page *page, const char *side, const cJSON *key,
                            const cJSON *labels, bool all)
{
    char names[1800] = "";
    size_t count = 0;
    for (; key; key = key->next) {
        const char *label = json_get_text(labels, cJSON_GetStringValue(key));
        if (label && (count++ < MAX_NAMED_KEYS || all))
            text_append(names, sizeof(names), ", ", "%s", label);
    }
    if (count > 0)
        page_paragraph(page, "  ", "Not measured in %s, so not compared: %s%s.", side, names,
                       count > MAX_NAMED_KEYS && !all ? " and more" : "");
}

char *comparison_text(const cJSON *comparison, bool utf8, bool all)
{
    struct buffer buffer;
    const struct page page = {buffer_open(&buffer), utf8};
    if (!page.out)
        return NULL;
    const cJSON *a = json_get(comparison, "a"), *b = json_get(comparison, "b");
    const cJSON *only_a = json_first(comparison, "only_a");
    const cJSON *only_b = json_first(comparison, "only_b");
    print_headline(&page, a, b);
    print_side(&page, "  A       ", a);
    print_side(&page, "  B       ", b);
    print_setup(&page, comparison);
    print_changes(&page, comparison, all);
    print_places(&page, comparison);
    print_advice(&page, json_get(comparison, "advice"));
    if (only_a || only_b || json_first(comparison, "notes"))
        fputc('\n', page.out);
    print_one_sided(&page, "A", only_b, json_get(comparison, "labels"), all);
    print_one_sided(&page, "B", only_a, json_get(comparison, "labels"), all);
    words_print_notes(&page, comparison);
    return buffer_close(&buffer);
}
