#include "config.h"

#include "common/run.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"
#include "reporter/render/buffer.h"
#include "reporter/render/job_tables.h"
#include "reporter/render/job_text.h"
#include "reporter/render/progress_text.h"
#include "reporter/render/stored_text.h"
#include "reporter/render/words.h"
#include "reporter/repeat/repeat_text.h"

#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

enum { NAME_COLUMNS = 24 };

struct phrase {
    char text[160];
};

static double figure(const cJSON *document, const char *object, const char *key)
{
    return json_get_figure(json_get(document, object), key);
}

PRINTF_LIKE(1, 2) static struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list args;
    va_start(args, format);
    vsnprintf(phrase.text, sizeof(phrase.text), format, args);
    va_end(args);
    return phrase;
}

static struct phrase outcome_of(const cJSON *document, const char *state)
{
    const cJSON *job = json_get(document, "job");
    if (progress_is(document, PROGRESS_RUNNING))
        return phrase_of("is running");
    if (progress_is(document, PROGRESS_BETWEEN_STEPS))
        return phrase_of("has no step running");
    if (progress_is(document, PROGRESS_SILENT))
        return phrase_of("has gone silent");
    if (!same(state, "FAILED"))
        return phrase_of("%s", words_state(state).text);
    const double signal = json_get_figure(job, "signal"), code = json_get_figure(job, "exit_code");
    if (signal > 0 && signal < NSIG)
        return phrase_of("was killed by signal %.0f (%s)", signal, strsignal((int)signal));
    return code > 0 ? phrase_of("failed with exit code %.6g", code) : phrase_of("failed");
}

/* A running job has gone on since its figures were written. */
static double elapsed_seconds(const cJSON *document)
{
    return progress_is(document, PROGRESS_RUNNING) ? figure(document, "progress", "elapsed_seconds")
                                                   : json_get_figure(document, "wall_seconds");
}

/* Its last word is that of a node which went on to die, so it ran for longer than is known. */
static bool ends_in_silence(const cJSON *document)
{
    const cJSON *node = json_first(json_get(document, "progress"), "silent_nodes");
    while (node && !(json_get_figure(node, "since") >= figure(document, "progress", "updated")))
        node = node->next;
    return node != NULL;
}

static struct phrase extent_of(const cJSON *document, const char *state)
{
    if (stored_has_not_run(document))
        return phrase_of(
            "%s", same(state, "CANCELLED") || same(state, "DEADLINE") ? " before it started" : "");
    const double wall = elapsed_seconds(document);
    const double nodes = figure(document, "coverage", "nodes");
    const char *link = same(state, "UNKNOWN") || ends_in_silence(document) ? "; it was seen for"
                       : same(state, "COMPLETED")                          ? " in"
                                                                           : " after";
    const struct phrase time = progress_is(document, PROGRESS_RUNNING)
                                   ? phrase_of(", %s so far", units_duration(wall).text)
                                   : phrase_of("%s %s", link, units_duration(wall).text);
    const struct phrase place = phrase_of(" on %s", units_count(nodes, "node").text);
    return phrase_of("%s%s", known(wall) ? time.text : "",
                     nodes > 0 && !document_has_scope(document, SCOPE_COMMAND) ? place.text : "");
}

static void print_headline(const struct page *page, const cJSON *document)
{
    const cJSON *job = json_get(document, "job");
    const char *state = words_or(job, "state", "UNKNOWN");
    const struct phrase outcome = outcome_of(document, state), extent = extent_of(document, state);
    char name[4 * NAME_COLUMNS + 4];
    text_for_display(name, sizeof(name), words_or(job, "name", ""), NAME_COLUMNS, page->utf8);
    const struct phrase quoted = phrase_of(" \"%s\"", name);
    if (document_has_scope(document, SCOPE_COMMAND))
        page_paragraph(page, "nomad: ", "\"%s\" %s%s", name, outcome.text, extent.text);
    else
        page_paragraph(page, "nomad: ", "%sjob %s%s %s%s",
                       document_has_scope(document, SCOPE_STEPS) ? "steps of " : "",
                       words_or(job, "id", "-"), *name ? quoted.text : "", outcome.text,
                       extent.text);
}

static bool print_if_unmeasured(const struct page *page, const cJSON *document, const char *lead,
                                const char *key)
{
    const char *reason = json_get_text(json_get(document, "not_measured"), key);
    if (reason)
        page_paragraph(page, lead, "not measured: %s", reason);
    return reason != NULL;
}

static double highest_of(const cJSON *numbers)
{
    double highest = UNKNOWN;
    for (const cJSON *number = numbers ? numbers->child : NULL; number; number = number->next)
        highest = fmax(highest, cJSON_GetNumberValue(number));
    return highest;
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
    const int bar_columns = document_has_scope(document, SCOPE_COMMAND) ? 0 : BAR_COLUMNS + 2;
    const int line_at = (int)strlen(gauge->lead) + bar_columns + FIGURE_COLUMNS + 1;
    int column = fprintf(page->out, "%s", gauge->lead);
    if (known(gauge->share)) {
        page_bar(page, gauge->share, BAR_COLUMNS);
        column += BAR_COLUMNS + fprintf(page->out, "  ");
    }
    column += fprintf(page->out, "%.*s", PAGE_WIDTH - column, gauge->figures.text);
    if (known(highest_of(gauge->timeline)) && gauge->top > 0) {
        if (column >= line_at) {
            fputc('\n', page->out);
            column = 0;
        }
        fprintf(page->out, "%*s", line_at - column, "");
        page_sparkline(page, gauge->timeline, gauge->top, LINE_COLUMNS);
    }
    fputc('\n', page->out);
}

static struct phrase cores_of(double cores)
{
    const struct label number = units_cores(cores);
    return phrase_of("%s core%s", number.text, same(number.text, "1") ? "" : "s");
}

static void print_cpu(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  CPU     ",
                          .share = figure(document, "cpu", "judged_efficiency"),
                          .timeline = json_get(json_get(document, "timelines"), "busy_cores")};
    if (print_if_unmeasured(page, document, gauge.lead, "cpu.seconds"))
        return;
    const double seconds = figure(document, "cpu", "seconds");
    /* A node's CPUs count only for the time that it was seen, but people know them whole. */
    const double seen = known_or(figure(document, "progress", "seen_share"),
                                 figure(document, "monitor", "seen_share"));
    const double unseen = known_or(ratio(1, seen), 1);
    double cores = unseen * figure(document, "cpu", "judged_cores");
    if (document_has_scope(document, SCOPE_COMMAND) || !known(gauge.share)) {
        const double busy = ratio(seconds, json_get_figure(document, "wall_seconds"));
        const struct phrase mean = phrase_of(", %s on average", cores_of(busy).text);
        gauge.figures =
            phrase_of("%s%s", units_duration(seconds).text, known(busy) ? mean.text : "");
        gauge.share = UNKNOWN;
        cores = 1;
    } else {
        const double held = unseen * figure(document, "cpu", "covered_cores");
        const struct phrase detail = held > cores + 0.05
                                         ? phrase_of("%s CPUs held", units_cores(held).text)
                                         : phrase_of("%s used", units_duration(seconds).text);
        gauge.figures = phrase_of("%s of %s (%s)", units_percent(gauge.share).text,
                                  cores_of(cores).text, detail.text);
    }
    gauge.top = fmax(cores, highest_of(gauge.timeline));
    print_gauge(page, document, &gauge);
}

/* Of the memory that it asked for. */
#define NOTABLE_DOUBT 0.25

static void print_memory(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  Memory  ",
                          .share = figure(document, "memory", "efficiency"),
                          .timeline = json_get(json_get(document, "timelines"), "memory_bytes")};
    if (print_if_unmeasured(page, document, gauge.lead, "memory.peak_bytes"))
        return;
    gauge.top = highest_of(gauge.timeline);
    const struct label peak = units_bytes(figure(document, "memory", "peak_bytes"));
    const struct label limit = units_bytes(figure(document, "memory", "covered_bytes"));
    gauge.figures = known(gauge.share) ? phrase_of("%s of %s", peak.text, limit.text)
                                       : phrase_of("%s at its peak", peak.text);
    print_gauge(page, document, &gauge);
    const double ceiling = figure(document, "memory", "ceiling_bytes");
    if (ceiling - figure(document, "memory", "peak_bytes") >=
        NOTABLE_DOUBT * figure(document, "memory", "covered_bytes"))
        page_paragraph(page, "          ",
                       "perhaps up to %s, with brief peaks and the node's new files in memory",
                       units_bytes(ceiling).text);
}

static void print_time(const struct page *page, const cJSON *document)
{
    struct gauge gauge = {.lead = "  Time    ", .share = figure(document, "time", "efficiency")};
    if (document_has_scope(document, SCOPE_COMMAND) || document_has_scope(document, SCOPE_STEPS) ||
        print_if_unmeasured(page, document, gauge.lead, "wall_seconds"))
        return;
    const struct label wall = units_duration(elapsed_seconds(document));
    if (progress_is(document, PROGRESS_RUNNING)) {
        gauge.share = ratio(elapsed_seconds(document), figure(document, "time", "limit_seconds"));
        if (!known(gauge.share))
            return;
    }
    const char *reason = json_get_text(json_get(document, "not_measured"), "time.limit_seconds");
    if (!known(gauge.share)) {
        page_paragraph(page, gauge.lead, "%s%s%s", wall.text,
                       reason ? "; limit not measured: " : ", with no limit", reason ? reason : "");
        return;
    }
    gauge.figures = phrase_of("%s of %s", wall.text,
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

static void print_health(const struct page *page, const cJSON *document)
{
    const double score = figure(document, "health", "score");
    char lead[48];
    if (score >= 0 && score <= 1)
        snprintf(lead, sizeof(lead), "  Health  %.0f/100  ", score * 100);
    else
        snprintf(lead, sizeof(lead), "  Health  no score: ");
    const cJSON *reason = json_first(json_get(document, "health"), "reasons");
    for (; reason; reason = reason->next) {
        const double points = json_get_figure(reason, "points");
        if (points < 0)
            page_paragraph(page, lead, "%.6g: %s", points, words_or(reason, "text", ""));
        else
            page_paragraph(page, lead, "%s", words_or(reason, "text", ""));
        memset(lead, ' ', strlen(lead));
    }
}

static bool has_inner_steps(const cJSON *document)
{
    const int steps = cJSON_GetArraySize(json_get(document, "steps"));
    return document_has_scope(document, SCOPE_BATCH)
               ? steps > 1
               : document_has_scope(document, SCOPE_SALLOC) && steps > 0;
}

static void print_advice(const struct page *page, const cJSON *document)
{
    const cJSON *piece = json_first(document, "advice");
    if (piece)
        fputc('\n', page->out);
    for (; piece; piece = piece->next)
        page_paragraph(page, "  - ", "%s", words_or(piece, "text", ""));
    /* Each line must be one that can be pasted into a script. */
    const char *options = after_prefix(words_or(document, "sbatch", ""), "#SBATCH ");
    if (!options)
        return;
    page_lines(page, "  Next time: #SBATCH ", "#SBATCH ", options);
    if (!after_prefix(options, "--time=") && has_inner_steps(document))
        page_paragraph(page, "  ",
                       "Where its srun lines name sizes of their own, change those too.");
}

static void print_provenance(const struct page *page, const cJSON *document)
{
    const double nodes = figure(document, "coverage", "nodes");
    const double covered = figure(document, "coverage", "covered_nodes");
    const double seconds = figure(document, "overhead", "cpu_seconds");
    const char *source = json_get_text(json_get(document, "memory"), "method");
    struct phrase coverage = {""}, method = {""}, cost = {""};
    if ((nodes > 1 || covered < nodes) && !stored_has_not_run(document))
        coverage = phrase_of(" Covers %.6g of %s.", covered, units_count(nodes, "node").text);
    if (source && !same(source, "sacct"))
        method = phrase_of(" Memory source: %.40s.", source);
    if (known(seconds))
        cost = phrase_of(" Measuring cost %s of CPU.", units_duration(seconds).text);
    if (*coverage.text || *method.text || *cost.text)
        page_paragraph(page, "  ", "%s%s%s", coverage.text, method.text, cost.text);
}

static void print_footer(const struct page *page, const cJSON *document)
{
    fputc('\n', page->out);
    stored_print_sources(page, document);
    print_provenance(page, document);
    words_print_notes(page, document);
    const char *directory = json_get_text(document, "directory");
    const char *plots = json_get_text(document, "page");
    if (directory)
        page_paragraph(page, plots ? "  Plots and data: " : "  Data: ", "%s/%s", directory,
                       plots ? plots : "");
}

static void print_details(const struct page *page, const cJSON *document)
{
    for (const struct aspect *const *aspect = aspect_list; *aspect; aspect++) {
        if ((*aspect)->print_details)
            (*aspect)->print_details(page, document);
    }
    const cJSON *sources = json_get(document, "sources");
    const char *heading = "\n  Not measured:\n";
    for (const cJSON *source = cJSON_IsObject(sources) ? sources->child : NULL; source;
         source = source->next) {
        if (json_get_figure(source, "nodes") > 0 || !json_get_text(source, "reason"))
            continue;
        fputs(heading, page->out);
        heading = "";
        page_paragraph(page, "  - ", "%s: %s", source->string, json_get_text(source, "reason"));
    }
}

static void print_use(const struct page *page, const cJSON *document)
{
    progress_print(page, document);
    print_cpu(page, document);
    print_memory(page, document);
    print_time(page, document);
    print_io(page, document);
    for (const struct aspect *const *aspect = aspect_list; *aspect; aspect++) {
        if ((*aspect)->print_line)
            (*aspect)->print_line(page, document);
    }
    print_health(page, document);
}

char *job_text(const cJSON *document, bool utf8, size_t max_rows)
{
    struct buffer buffer;
    const struct page page = {buffer_open(&buffer), utf8};
    if (!page.out)
        return NULL;
    print_headline(&page, document);
    if (!stored_has_not_run(document))
        print_use(&page, document);
    stored_print_accounting(&page, document);
    job_tables_print(&page, document, max_rows);
    if (max_rows == SIZE_MAX)
        print_details(&page, document);
    print_advice(&page, document);
    repeat_print_run(&page, document);
    stored_print_whole_nodes(&page, document, max_rows);
    print_footer(&page, document);
    return buffer_close(&buffer);
}
