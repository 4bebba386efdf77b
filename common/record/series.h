/* series.h - one probe's samples over time, thinned to a bounded number of rows. */
#ifndef NOMAD_SERIES_H
#define NOMAD_SERIES_H

#include <stdbool.h>
#include <stddef.h>

enum column_kind {
    COUNTER, /* a total since the sampler started */
    GAUGE,   /* a level at that moment */
};

struct column {
    const char *name;
    const char *unit;
    enum column_kind kind;
    const char *help;
};

/* What a probe measures. Records and CSV files take their headings from this. */
struct table {
    const char *name;
    const struct column *columns;
    size_t column_count;
};

enum { SERIES_MAX_ROWS = 200, SERIES_MAX_COLUMNS = 64 };

struct series {
    struct table table; /* a copy, without the help */
    double *rows;       /* each is the time and then the columns */
    size_t row_count;
    double bucket_seconds;
};

int series_init(struct series *series, const struct table *table);
void series_clear(struct series *series);
/* Add a row, later than the last. Rows close in time merge: a counter keeps its last value and a
 * gauge its highest, so neither totals nor peaks are lost. The first row is never merged. */
void series_add(struct series *series, const double *row);
const double *series_row(const struct series *series, size_t index);
/* Where a column stands in a row; 0 if there is none of that name. */
size_t series_column(const struct series *series, const char *name);

#endif
