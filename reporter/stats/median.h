/* median.h - the median, in linear time. */
#ifndef STATS_MEDIAN_H
#define STATS_MEDIAN_H

#include "common/base.h"

/* The middle value, or the mean of the middle two; UNKNOWN of none. It reorders values, which must
 * all be known. */
double median_of(double *values, size_t count);

#endif
