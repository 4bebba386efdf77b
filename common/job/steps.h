/* steps.h - the part of job_create() that joins each step's shares on its nodes. */
#ifndef STEPS_H
#define STEPS_H

#include "common/job/job.h"

/* component is as for job_create(). Returns 0 or -1. */
int steps_gather(struct job *job, const char *component);
/* Whether each of the record's launches has a record from every node that it ran on. */
bool steps_cover_launches(const struct job *job, const struct record *record);
/* Whether the record has heard of every step that srun launched. */
bool steps_all_launched_in(const struct job *job, const struct record *record);
/* The seconds during which any step ran; one that has not ended counts until `until`. */
double steps_busy_seconds(const struct job *job, double until);

#endif
