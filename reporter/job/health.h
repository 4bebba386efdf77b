/* health.h - a job's score: 100 points, less a stated deduction for each thing that went badly. */
#ifndef HEALTH_H
#define HEALTH_H

#include "common/json.h"
#include "reporter/job/shares.h"

/* Add "health" to document. */
void health_add(cJSON *document, const struct job *job, const struct shares *shares);

#endif
