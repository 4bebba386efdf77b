/* jobenv.h - a job as its environment describes it. The user can change all of this, so what root
 * or the scheduler knows is set afterwards, over it. */
#ifndef NOMAD_JOBENV_H
#define NOMAD_JOBENV_H

#include "common/record/record.h"

/* Fill in the job and its allocations. id is Slurm's raw job id, or NULL to take env's. Returns -1
 * if there is none. */
int jobenv_read(struct record *record, char *const env[], const char *id);
/* The CPUs that the record's own allocation has on node, or UNKNOWN. */
double jobenv_cpus_on(const struct record *record, const char *node);
/* The number of nodes in all the allocations; 0 if it is not known. */
size_t jobenv_node_count(const struct record *record);

#endif
