/* timeline.h - a job's CPU and memory use over time, summed over its nodes, in a few equal cells.
 */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "common/job/job.h"
#include "common/json.h"

/* Add "timelines" to document; it is null where there are too few samples to show a shape. */
void timeline_add(cJSON *document, const struct job *job);

#endif
