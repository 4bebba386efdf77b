#include "config.h"

#include "common/run.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/render/job_tables.h"
#include "reporter/render/job_text.h"

#include <signal.h>
#include <stdlib.h>

enum { BAR_COLUMNS = 12, FIGURE_COLUMNS = 34, LINE_COLUMNS = 20, NAME_COLUMNS = 24 };

struct phrase {
    char text[160];
};

static double figure(const cJSON *document, const char *object, const char *key)
{
    return json_get_figure(json_get(document, object), key);
}

static const char *text_or(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = json_get_text(object, key);
    return text ? text : fallback;
}

static bool has_scope(const cJSON *document, const char *scope)
{
    return same(json_get_text(json_get(document, "job"), "scope"), scope);
}

static struct phrase outcome_of(const cJSON *job)
{
    static const struct {
        const char *state, *words;
    } outcomes[] = {
        {"COMPLETED", "completed in"},
        {"TIMEOUT", "hit its time limit after"},
        {"OUT_OF_MEMORY", "ran out of memory after"},
        {"CANCELLED", "was cancelled after"},
        {"REQUEUED", "was requeued after"},
        {"PREEMPTED", "was preempted after"},
        {"NODE_FAIL", "lost a node after"},
        {"DEADLINE", "hit its deadline after"},
        {"UNKNOWN", "has no recorded end; it was seen for"},
    };
    struct phrase phrase = {"failed after"};
    const double signal = json_get_figure(job, "signal"), code = json_get_figure(job, "exit_code");
    if (signal > 0 && signal < NSIG)
        snprintf(phrase.text, sizeof(phrase.text), "was killed by signal %.0f (%s) after", signal,
                 strsignal((int)signal));
    else if (code > 0)
        snprintf(phrase.text, sizeof(phrase.text), "failed with exit code %.6g after", code);
    for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
        if (same(json_get_text(job, "state"), outcomes[i].state))
            snprintf(phrase.text, sizeof(phrase.text), "%s", outcomes[i].words);
    }
    return phrase;
}

static void print_headline(const struct page *page, const cJSON *document)
{
    const cJSON *job = json_get(document, "job");
    char name[4 * NAME_COLUMNS + 4];
    text_for_display(name, sizeof(name), text_or(job, "name", ""), NAME_COLUMNS, page->utf8);
    const struct label wall = units_duration(json_get_figure(document, "wall_seconds"));
    if (has_scope(document, SCOPE_COMMAND)) {
        page_paragraph(page, "nomad: ", "\"%s\" %s %s", name, outcome_of(job).text, wall.text);
        return;
    }
    const struct label nodes = units_count(figure(document, "coverage", "nodes"), "node");
    const char *quote = *name ? "\"" : "";
    page_paragraph(page, "nomad: ", "%sjob %s %s%s%s %s %s on %s",
                   has_scope(document, SCOPE_STEPS) ? "steps of " : "", text_or(job, "id", "-"),
                   quote, name, quote, outcome_of(job).text, wall.text, nodes.text);
}

static bool print_if_unmeasured(const struct page *page, const cJSON *document, const char *lead,
                                const char *key)
{
    const char *reason = json_get_text(json_get(document, "not_measured"), key);
    if (reason)
        page_paragraph(page, lead, "not measured: %s", reason);
    return reason != NULL;
}

struct gauge {
    const char *lead;
    double share;
    struct phrase figures;
    const cJSON *timeline;
    double top;
};

static void print_gauge(const struct page *page, const cJSON *document, const struct gauge *gauge)
{
    int room = FIGURE_COLUMNS - (int)strlen(gauge->figures.text);
    fputs(gauge->lead, page->out);
    if (known(gauge->share)) {
        page_bar(page, gauge->share, BAR_COLUMNS);
        fputs("  ", page->out);
    } else if (!has_scope(document, SCOPE_COMMAND)) {
        room += BAR_COLUMNS + 2;
    }
    fputs(gauge->figures.text, page->out);
    if (gauge->timeline && gauge->top > 0) {
        fprintf(page->out, "%*s", room > 0 ? room + 1 : 1, "");
        page_sparkline(page, gauge->timeline, gauge->top, LINE_COLUMNS);
    }
    fputc('\n', page->out);
}

static double highest_of(const cJSON *numbers)
{
    double highest = UNKNOWN;
    for (const cJSON *number = numbers ? numbers->child : NULL; number; number = number->next)
        highest = fmax(highest, cJSON_GetNumberValue(number));
    return highest;
}

static void print_cpu(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  CPU     ",
                          .share = figure(document, "cpu", "judged_efficiency"),
                          .timeline = json_get(json_get(document, "timelines"), "busy_cores"),
                          .top = figure(document, "cpu", "judged_cores")};
    if (print_if_unmeasured(page, document, gauge.lead, "cpu.seconds"))
        return;
    const double seconds = figure(document, "cpu", "seconds");
    const double held = figure(document, "cpu", "covered_cores");
    const double busy = ratio(seconds, json_get_figure(document, "wall_seconds"));
    struct phrase *figures = &gauge.figures;
    if (has_scope(document, SCOPE_COMMAND) || !known(gauge.share)) {
        gauge.share = UNKNOWN;
        gauge.top = fmax(1, highest_of(gauge.timeline));
        snprintf(figures->text, sizeof(figures->text), "%s, %.1f cores on average",
                 units_duration(seconds).text, known_or(busy, 0));
    } else {
        char detail[64];
        if (held > gauge.top)
            snprintf(detail, sizeof(detail), "%.6g CPUs held", held);
        else
            snprintf(detail, sizeof(detail), "%s", units_duration(seconds).text);
        snprintf(figures->text, sizeof(figures->text), "%s of %.6g core%s (%s)",
                 units_percent(gauge.share).text, round(gauge.top * 10) / 10,
                 gauge.top == 1 ? "" : "s", detail);
    }
    print_gauge(page, document, &gauge);
}

static void print_memory(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  Memory  ",
                          .share = figure(document, "memory", "efficiency"),
                          .timeline = json_get(json_get(document, "timelines"), "memory_bytes")};
    if (print_if_unmeasured(page, document, gauge.lead, "memory.peak_bytes"))
        return;
    gauge.top = highest_of(gauge.timeline);
    const bool limited = known(gauge.share);
    snprintf(gauge.figures.text, sizeof(gauge.figures.text), "%s %s%s",
             units_bytes(figure(document, "memory", "peak_bytes")).text,
             limited ? "of " : "at its peak",
             limited ? units_bytes(figure(document, "memory", "covered_bytes")).text : "");
    print_gauge(page, document, &gauge);
}

static void print_time(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  Time    ", .share = figure(document, "time", "efficiency")};
    if (has_scope(document, SCOPE_COMMAND) || has_scope(document, SCOPE_STEPS))
        return;
    const struct label wall = units_duration(json_get_figure(document, "wall_seconds"));
    const char *reason = json_get_text(json_get(document, "not_measured"), "time.limit_seconds");
    if (!known(gauge.share)) {
        page_paragraph(page, gauge.lead, "%s%s%s", wall.text,
                       reason ? "; limit not measured: " : ", with no limit", reason ? reason : "");
        return;
    }
    snprintf(gauge.figures.text, sizeof(gauge.figures.text), "%s of %s", wall.text,
             units_duration(figure(document, "time", "limit_seconds")).text);
    print_gauge(page, document, &gauge);
}

static void print_io(const struct page *page, const cJSON *document)
{
    const char *lead = "  I/O     ";
    if (print_if_unmeasured(page, document, lead, "io.read_bytes"))
        return;
    const double cache = figure(document, "memory", "cache_peak_bytes");
    page_paragraph(
        page, lead, "read %s, wrote %s%s%s", units_bytes(figure(document, "io", "read_bytes")).text,
        units_bytes(figure(document, "io", "write_bytes")).text,
        cache >= MIB ? "; page cache held " : "", cache >= MIB ? units_bytes(cache).text : "");
}

static const cJSON *first_of(const cJSON *object, const char *key)
{
    const cJSON *array = json_get(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

static void print_health(const struct page *page, const cJSON *document)
{
    const double score = figure(document, "health", "score");
    char lead[48];
    if (score >= 0 && score <= 1)
        snprintf(lead, sizeof(lead), "  Health  %.0f/100  ", score * 100);
    else
        snprintf(lead, sizeof(lead), "  Health  not measured: ");
    const cJSON *reason = first_of(json_get(document, "health"), "reasons");
    for (; reason; reason = reason->next) {
        const double points = json_get_figure(reason, "points");
        if (points < 0)
            page_paragraph(page, lead, "%.6g: %s", points, text_or(reason, "text", ""));
        else
            page_paragraph(page, lead, "%s", text_or(reason, "text", ""));
        memset(lead, ' ', strlen(lead));
    }
}

static void print_advice(const struct page *page, const cJSON *document)
{
    const cJSON *piece = first_of(document, "advice");
    if (piece)
        fputc('\n', page->out);
    for (; piece; piece = piece->next)
        page_paragraph(page, "  - ", "%s", text_or(piece, "text", ""));
    if (json_get_text(document, "sbatch"))
        page_paragraph(page, "  Next time: ", "%s", json_get_text(document, "sbatch"));
}

static void print_footer(const struct page *page, const cJSON *document)
{
    fputc('\n', page->out);
    const double nodes = figure(document, "coverage", "nodes");
    const double covered = figure(document, "coverage", "covered_nodes");
    struct phrase coverage = {""}, method = {""};
    if (nodes > 1 || covered < nodes)
        snprintf(coverage.text, sizeof(coverage.text), "Covers %.6g of %s.", covered,
                 units_count(nodes, "node").text);
    if (json_get_text(json_get(document, "memory"), "method"))
        snprintf(method.text, sizeof(method.text), "Memory from %.40s.",
                 json_get_text(json_get(document, "memory"), "method"));
    const double cost = figure(document, "overhead", "cpu_seconds");
    if (known(cost))
        page_paragraph(page, "  ", "%s %s Measuring cost %s of CPU.", coverage.text, method.text,
                       units_duration(cost).text);
    else if (*coverage.text)
        page_paragraph(page, "  ", "%s", coverage.text);
    for (const cJSON *note = first_of(document, "notes"); note; note = note->next) {
        if (cJSON_IsString(note))
            page_paragraph(page, "  ", "%s", note->valuestring);
    }
    if (json_get_text(document, "directory"))
        page_paragraph(page, "  Data: ", "%s/", json_get_text(document, "directory"));
}

char *job_text(const cJSON *document, bool utf8, size_t max_rows)
{
    char *text = NULL;
    size_t size;
    const struct page page = {open_memstream(&text, &size), utf8};
    if (!page.out)
        return NULL;
    print_headline(&page, document);
    print_cpu(&page, document);
    print_memory(&page, document);
    print_time(&page, document);
    print_io(&page, document);
    print_health(&page, document);
    job_tables_print(&page, document, max_rows);
    print_advice(&page, document);
    print_footer(&page, document);
    fclose(page.out);
    return text;
}
