/* cells.h - a series as the page plots it. A cell is the time between two rows, and holds a
 * counter's rate or a gauge's highest level. */
#ifndef CELLS_H
#define CELLS_H

#include "common/job/job.h"

struct plot_name {
    char text[256];
};

/* The series' own name; but a file system's is "mount PATH", which means the same on every node. */
struct plot_name cells_name(const struct job *job, size_t index, const struct series *series);
bool cells_are_of_cores(const struct series *series);

double cells_time(const struct series *series, size_t row);
/* What held from the row before until this one, or UNKNOWN. Both row and column count from 1. */
double cells_value(const struct series *series, size_t column, size_t row);
/* One value for the cells that end at rows first to last: the highest, so that no peak is lost. The
 * parts of time_spent are stacked, and get their mean so that they still add up. */
double cells_join(const struct series *series, size_t column, size_t first, size_t last);

#endif
