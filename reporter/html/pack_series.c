#include "config.h"

#include "reporter/aspects/aspect.h"
#include "reporter/html/pack_document.h"
#include "reporter/html/pack_series.h"
#include "reporter/html/sums.h"

#include <stdlib.h>

enum { DIGIT_BITS = 6, EDGE_DIGITS = 3, CELL_DIGITS = 2, MIN_CELLS = 16 };
/* About what keys, punctuation and figures take, beside names and digits. */
enum { NODE_BYTES = 128, SERIES_BYTES = 64, COLUMN_BYTES = 18 };

struct plan {
    double started, seconds;
    size_t max_cells; /* of a series; CPU and memory get three times as many */
    /* The cores are the bulk, and are only shown as shades. Coarse ones get one digit, and half as
     * many cells. */
    bool coarse_cores;
};

static bool is_coarse(const struct plan *plan, const struct series *series)
{
    return plan->coarse_cores && cells_are_of_cores(series);
}

static int digits_of(const struct plan *plan, const struct series *series)
{
    return is_coarse(plan, series) ? 1 : CELL_DIGITS;
}

static size_t cell_count(const struct plan *plan, const struct series *series)
{
    const bool foremost = same(series->table.name, "cpu") || same(series->table.name, "memory");
    const size_t limit = is_coarse(plan, series) ? plan->max_cells / 2
                         : foremost              ? plan->max_cells * 3
                                                 : plan->max_cells;
    return series->row_count - 1 < limit ? series->row_count - 1 : limit;
}

/* The row at which a cell starts, or with cell_count() the last one ends. */
static size_t row_at(const struct plan *plan, const struct series *series, size_t edge)
{
    return edge * (series->row_count - 1) / cell_count(plan, series);
}

static bool has_same_edges(const struct plan *plan, const struct series *series,
                           const struct series *other)
{
    bool alike = other && other->row_count == series->row_count &&
                 cell_count(plan, other) == cell_count(plan, series);
    for (size_t i = 0; alike && i < series->row_count; i++)
        alike = cells_time(series, i) == cells_time(other, i);
    return alike;
}

static double size_of_node(const struct plan *plan, const struct record *record)
{
    size_t size = NODE_BYTES;
    const struct series *before = NULL;
    for (size_t i = 0; i < record->series_count; i++) {
        const struct series *series = &record->series[i];
        if (series->row_count < 2)
            continue;
        const size_t cells = cell_count(plan, series);
        size += SERIES_BYTES;
        size += has_same_edges(plan, series, before) ? 0 : EDGE_DIGITS * (cells + 1);
        for (size_t c = 0; c < series->table.column_count; c++)
            size += COLUMN_BYTES + strlen(series->table.columns[c].name) +
                    cells * (size_t)digits_of(plan, series);
        before = series;
    }
    return (double)size;
}

static double size_of(const struct plan *plan, const struct job *job)
{
    double size = 0;
    for (size_t i = 0; i < job->record_count; i++)
        size += aspect_covers(job, i) ? size_of_node(plan, job->records[i]) : 0;
    return size;
}

static void fit(struct plan *plan, const struct job *job, double max_bytes)
{
    plan->coarse_cores = size_of(plan, job) > max_bytes;
    while (plan->max_cells > MIN_CELLS && size_of(plan, job) > max_bytes)
        plan->max_cells = plan->max_cells * 7 / 8;
}

static void put_share(FILE *out, double share, int digits)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const int highest = (1 << DIGIT_BITS * digits) - 1;
    const int code = share >= 1 ? highest : share > 0 ? (int)(share * highest + 0.5) : 0;
    for (int shift = DIGIT_BITS * (digits - 1); shift >= 0; shift -= DIGIT_BITS)
        putc_unlocked(known(share) ? alphabet[code >> shift & ((1 << DIGIT_BITS) - 1)] : '.', out);
}

static void put_column(FILE *out, const char *name, const double *cells, size_t count, int digits)
{
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = known(cells[i]) && cells[i] > peak ? cells[i] : peak;
    pack_text(out, name);
    fprintf(out, ":[%.5g,\"", peak);
    for (size_t i = 0; i < count; i++) {
        const double share = peak > 0 ? cells[i] / peak : cells[i];
        put_share(out, digits == 1 ? share : sqrt(share), digits);
    }
    fputs("\"]", out);
}

static void put_series(FILE *out, const struct plan *plan, const struct series *series,
                       const struct series *before)
{
    const size_t count = cell_count(plan, series);
    fputc('{', out);
    if (!has_same_edges(plan, series, before)) {
        fputs("\"edges\":\"", out);
        for (size_t i = 0; i <= count; i++) {
            const double time = cells_time(series, row_at(plan, series, i));
            put_share(out, (time - plan->started) / plan->seconds, EDGE_DIGITS);
        }
        fputs("\",", out);
    }
    fprintf(out, "\"digits\":%d,\"columns\":{", digits_of(plan, series));
    for (size_t c = 0; c < series->table.column_count; c++) {
        double cells[SERIES_MAX_ROWS];
        for (size_t i = 0; i < count; i++)
            cells[i] =
                cells_join(series, c + 1, row_at(plan, series, i) + 1, row_at(plan, series, i + 1));
        fputs(c > 0 ? "," : "", out);
        put_column(out, series->table.columns[c].name, cells, count, digits_of(plan, series));
    }
    fputs("}}", out);
}

static void open_host(FILE *out, const char *name, double cpus, double memory_limit_bytes)
{
    fputs("{\"name\":", out);
    pack_text(out, name);
    fputs(",\"cpus\":", out);
    pack_figure(out, cpus);
    fputs(",\"memory_limit_bytes\":", out);
    pack_figure(out, memory_limit_bytes);
    fputs(",\"series\":{", out);
}

/* Returns whether any series was thinned. */
static bool put_node(FILE *out, const struct plan *plan, const struct job *job, size_t index)
{
    const struct record *record = job->records[index];
    open_host(out, record->node.name, record->node.cpus, record->node.memory_limit_bytes);
    const struct series *before = NULL;
    bool thinned = false;
    for (size_t i = 0; i < record->series_count; i++) {
        const struct series *series = &record->series[i];
        if (series->row_count < 2)
            continue;
        fputs(before ? "," : "", out);
        pack_text(out, cells_name(job, index, series).text);
        fputc(':', out);
        put_series(out, plan, series, before);
        thinned |= cell_count(plan, series) < series->row_count - 1;
        before = series;
    }
    fputs("}}", out);
    return thinned;
}

static void put_sum(FILE *out, const struct sums *sums, size_t index)
{
    const struct sum *sum = &sums->items[index];
    if (index > 0 && same(sum[-1].series.text, sum->series.text)) {
        fputc(',', out);
    } else {
        fputs(index > 0 ? "}}," : "", out);
        pack_text(out, sum->series.text);
        fputs(index > 0 ? ":{" : ":{\"edges\":\"", out);
        for (size_t i = 0; index == 0 && i <= sums->cell_count; i++)
            put_share(out, (double)i / (double)sums->cell_count, EDGE_DIGITS);
        fprintf(out, "%s\"digits\":%d,\"columns\":{", index > 0 ? "" : "\",", CELL_DIGITS);
    }
    put_column(out, sum->column, sum->cells, sums->cell_count, CELL_DIGITS);
}

static void put_total(FILE *out, const struct job *job, size_t node_count)
{
    struct sums *sums = node_count > 1 || job->covered_host_count > 1 ? sums_create(job) : NULL;
    if (sums && sums->count > 0) {
        open_host(out, "", job->covered_cpus / job->seen_share, job->covered_memory_bytes);
        for (size_t i = 0; i < sums->count; i++)
            put_sum(out, sums, i);
        fputs("}}}}", out);
    } else {
        fputs("null", out);
    }
    free(sums);
}

static int by_node_name(const void *left, const void *right, void *job)
{
    struct record *const *records = ((const struct job *)job)->records;
    return strverscmp(records[*(const size_t *)left]->node.name,
                      records[*(const size_t *)right]->node.name);
}

void pack_series(FILE *out, const struct job *job, double max_bytes)
{
    const bool took_time = job && job->ended > job->started;
    size_t count = 0, *order = took_time ? calloc(job->record_count, sizeof(*order)) : NULL;
    if (!order) {
        fputs("null", out);
        return;
    }
    for (size_t i = 0; i < job->record_count; i++) {
        if (aspect_covers(job, i))
            order[count++] = i;
    }
    qsort_r(order, count, sizeof(*order), by_node_name, (void *)job);

    const double end = (double)ftell(out) + max_bytes;
    struct plan plan = {job->started, job->ended - job->started, SERIES_MAX_ROWS, false};
    fprintf(out, "{\"started\":%.4f,\"seconds\":%.10g,\"node_count\":%zu,\"total\":", plan.started,
            plan.seconds, count);
    put_total(out, job, count);
    fit(&plan, job, end - (double)ftell(out));
    fputs(",\n\"nodes\":[", out);
    bool thinned = false;
    for (size_t i = 0; i < count; i++) {
        if ((double)ftell(out) + size_of_node(&plan, job->records[order[i]]) > end)
            break;
        fputs(i > 0 ? ",\n" : "", out);
        thinned |= put_node(out, &plan, job, order[i]);
    }
    fprintf(out, "],\"thinned\":%s}", thinned ? "true" : "false");
    free(order);
}
