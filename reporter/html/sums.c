#include "config.h"

#include "reporter/aspects/aspect.h"
#include "reporter/html/sums.h"

#include <stdlib.h>

/* The nodes do not sample in step, so the sum needs finer cells than any of them. */
enum { CELLS_FOR_A_ROW = 4 };

static size_t count_cells(const struct job *job)
{
    size_t rows = 1;
    for (size_t i = 0; i < job->record_count; i++) {
        for (size_t s = 0; s < job->records[i]->series_count; s++) {
            if (job->records[i]->series[s].row_count > rows)
                rows = job->records[i]->series[s].row_count;
        }
    }
    return (size_t)fmin((double)rows * CELLS_FOR_A_ROW, SUMS_MAX_CELLS);
}

/* Added if it is new. NULL if there is no room. */
static struct sum *find(struct sums *sums, const struct plot_name *series, const char *column)
{
    size_t place = sums->count;
    for (size_t i = 0; i < sums->count; i++) {
        if (!same(sums->items[i].series.text, series->text))
            continue;
        if (same(sums->items[i].column, column))
            return &sums->items[i];
        place = i + 1;
    }
    if (sums->count == SUMS_MAX_COLUMNS)
        return NULL;
    struct sum *sum = &sums->items[place];
    memmove(sum + 1, sum, (sums->count++ - place) * sizeof(*sum));
    sum->series = *series;
    sum->column = column;
    for (size_t i = 0; i < sums->cell_count; i++)
        sum->cells[i] = UNKNOWN;
    return sum;
}

/* A level becomes its highest in each cell, and a rate its mean over the part that was measured,
 * if that is most of the cell. */
static void resample(double *cells, size_t count, const struct job *job,
                     const struct series *series, size_t column)
{
    const bool is_rate = series->table.columns[column - 1].kind == COUNTER;
    const double scale = (double)count / (job->ended - job->started);
    double measured[SUMS_MAX_CELLS] = {0};
    for (size_t i = 0; i < count; i++)
        cells[i] = UNKNOWN;
    for (size_t row = 1; row < series->row_count; row++) {
        const double value = cells_value(series, column, row);
        const double from = fmax((cells_time(series, row - 1) - job->started) * scale, 0);
        const double to = fmin((cells_time(series, row) - job->started) * scale, (double)count);
        if (!known(value) || from > to)
            continue;
        for (size_t i = (size_t)from; (double)i < to; i++) {
            const double overlap = fmin(to, (double)i + 1) - fmax(from, (double)i);
            cells[i] = is_rate ? add_known(cells[i], value * overlap) : fmax(cells[i], value);
            measured[i] += overlap;
        }
    }
    for (size_t i = 0; is_rate && i < count; i++)
        cells[i] = measured[i] > 0.5 ? cells[i] / measured[i] : UNKNOWN;
}

static void add_series(struct sums *sums, const struct job *job, size_t index,
                       const struct series *series)
{
    const struct plot_name name = after_prefix(series->table.name, "gpu_")
                                      ? (struct plot_name){"gpu"}
                                      : cells_name(job, index, series);
    for (size_t c = 0; c < series->table.column_count; c++) {
        const char *column = series->table.columns[c].name;
        struct sum *sum = find(sums, &name, column);
        if (!sum)
            continue;
        double cells[SUMS_MAX_CELLS];
        resample(cells, sums->cell_count, job, series, c + 1);
        const bool adds_up = !strstr(column, "celsius");
        for (size_t i = 0; i < sums->cell_count; i++)
            sum->cells[i] =
                adds_up ? add_known(sum->cells[i], cells[i]) : fmax(sum->cells[i], cells[i]);
    }
}

struct sums *sums_create(const struct job *job)
{
    struct sums *sums = calloc(1, sizeof(*sums));
    if (!sums)
        return NULL;
    sums->cell_count = count_cells(job);
    for (size_t i = 0; i < job->record_count; i++) {
        for (size_t s = 0; aspect_covers(job, i) && s < job->records[i]->series_count; s++) {
            const struct series *series = &job->records[i]->series[s];
            if (series->row_count > 1 && !cells_are_of_cores(series))
                add_series(sums, job, i, series);
        }
    }
    return sums;
}
