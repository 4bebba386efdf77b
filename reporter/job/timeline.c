#include "config.h"

#include "reporter/aspects/aspect.h"
#include "reporter/job/timeline.h"

enum { MAX_CELLS = 20, MIN_CELLS = 4 };

struct timeline {
    double start, cell_seconds;
    size_t count;
    double cores[MAX_CELLS], bytes[MAX_CELLS], gpus[MAX_CELLS];
};

/* Spread what the counter gained between two rows evenly over that time. */
static void add_rate(const struct timeline *timeline, double *cells, const struct series *series,
                     const char *counter)
{
    const size_t column = series ? series_column(series, counter) : 0;
    for (size_t i = 1; column && i < series->row_count; i++) {
        const double *before = series_row(series, i - 1), *row = series_row(series, i);
        const double gain = row[column] - before[column];
        const double rate = ratio(gain < 0 ? 0 : gain, row[0] - before[0]);
        for (size_t cell = 0; cell < timeline->count; cell++) {
            const double from = timeline->start + (double)cell * timeline->cell_seconds;
            const double overlap =
                fmin(row[0], from + timeline->cell_seconds) - fmax(before[0], from);
            if (overlap > 0)
                cells[cell] = add_known(cells[cell], rate * overlap / timeline->cell_seconds);
        }
    }
}

/* A row holds the most that was needed since the row before it. */
static void add_memory(struct timeline *timeline, const struct series *series)
{
    const size_t column = series ? series_column(series, "needed_bytes") : 0;
    for (size_t cell = 0; column && cell < timeline->count; cell++) {
        const double from = timeline->start + (double)cell * timeline->cell_seconds;
        double highest = UNKNOWN;
        for (size_t i = 1; i < series->row_count; i++) {
            const double *row = series_row(series, i);
            if (row[0] > from && series_row(series, i - 1)[0] < from + timeline->cell_seconds)
                highest = fmax(highest, row[column]);
        }
        timeline->bytes[cell] = add_known(timeline->bytes[cell], highest);
    }
}

static void add_cells(cJSON *object, const char *key, const double *cells, size_t count)
{
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; array && i < count; i++)
        cJSON_AddItemToArray(array, json_figure(cells[i]));
}

void timeline_add(cJSON *document, const struct job *job)
{
    struct timeline timeline = {.start = job->started};
    for (size_t i = 0; i < job->record_count; i++) {
        const struct series *cpu = record_series(job->records[i], "cpu");
        if (aspect_covers(job, i) && cpu && cpu->row_count > timeline.count + 1)
            timeline.count = cpu->row_count > MAX_CELLS ? MAX_CELLS : cpu->row_count - 1;
    }
    if (timeline.count < MIN_CELLS || !(job->ended > job->started)) {
        cJSON_AddNullToObject(document, "timelines");
        return;
    }
    timeline.cell_seconds = (job->ended - job->started) / (double)timeline.count;
    for (size_t cell = 0; cell < timeline.count; cell++)
        timeline.cores[cell] = timeline.bytes[cell] = timeline.gpus[cell] = UNKNOWN;
    for (size_t i = 0; i < job->record_count; i++) {
        const struct record *record = job->records[i];
        if (!aspect_covers(job, i))
            continue;
        add_rate(&timeline, timeline.cores, record_series(record, "cpu"), "cpu_seconds");
        for (size_t s = 0; s < record->series_count; s++) {
            if (after_prefix(record->series[s].table.name, "gpu_"))
                add_rate(&timeline, timeline.gpus, &record->series[s], "busy_seconds");
        }
        add_memory(&timeline, record_series(record, "memory"));
    }
    cJSON *object = cJSON_AddObjectToObject(document, "timelines");
    json_add_figure(object, "cell_seconds", timeline.cell_seconds);
    add_cells(object, "busy_cores", timeline.cores, timeline.count);
    add_cells(object, "memory_bytes", timeline.bytes, timeline.count);
    if (json_first(document, "gpus"))
        add_cells(object, "busy_gpus", timeline.gpus, timeline.count);
}
