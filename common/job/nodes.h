/* nodes.h - the part of job_create() that lists a job's nodes and adds up their use. */
#ifndef NODES_H
#define NODES_H

#include "common/job/job.h"

/* Needs the job's allocations, steps and times. all_accounted: no step ran on a node that left no
 * record. Returns 0 or -1. */
int nodes_gather(struct job *job, bool all_accounted);

#endif
