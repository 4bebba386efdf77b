#include "config.h"

#include "common/text.h"
#include "reporter/aspects/aspect.h"
#include "reporter/html/cells.h"

/* The kernel counts in ticks, so a rate over less time than this is mostly noise. */
#define MIN_RATE_SECONDS 0.09

struct plot_name cells_name(const struct job *job, size_t index, const struct series *series)
{
    const char *suffix = after_prefix(series->table.name, "filesystem_");
    const double place = suffix ? text_to_number(suffix) : UNKNOWN;
    const cJSON *mounts = json_get(aspect_detail(job, index, "files"), "plots");
    const char *mount = place >= 0 && place < RECORD_MAX_SERIES
                            ? cJSON_GetStringValue(cJSON_GetArrayItem(mounts, (int)place))
                            : NULL;
    struct plot_name name;
    snprintf(name.text, sizeof(name.text), "%s%s", mount ? "mount " : "",
             mount ? mount : series->table.name);
    text_repair(name.text);
    return name;
}

bool cells_are_of_cores(const struct series *series)
{
    return after_prefix(series->table.name, "cores_") != NULL;
}

double cells_time(const struct series *series, size_t row)
{
    return series_row(series, row)[0];
}

static double rate_over(const struct series *series, size_t column, size_t first, size_t last)
{
    while (cells_time(series, last) - cells_time(series, first) < MIN_RATE_SECONDS) {
        if (first > 0)
            first--;
        else if (last + 1 < series->row_count)
            last++;
        else
            break;
    }
    const double *from = series_row(series, first), *to = series_row(series, last);
    const double rate = ratio(to[column] - from[column], to[0] - from[0]);
    return rate >= 0 && rate < RECORD_MAX_FIGURE ? rate : UNKNOWN;
}

double cells_value(const struct series *series, size_t column, size_t row)
{
    if (series->table.columns[column - 1].kind == COUNTER)
        return rate_over(series, column, row - 1, row);
    const double level = series_row(series, row)[column];
    return row == 1 ? fmax(level, series_row(series, 0)[column]) : level;
}

double cells_join(const struct series *series, size_t column, size_t first, size_t last)
{
    if (same(series->table.name, "time_spent") && series->table.columns[column - 1].kind == COUNTER)
        return rate_over(series, column, first - 1, last);
    double highest = UNKNOWN;
    for (size_t row = first; row <= last; row++)
        highest = fmax(highest, cells_value(series, column, row));
    return highest;
}
