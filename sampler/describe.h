/* describe.h - fills in what a record says of its job, apart from the measurements. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

#include "common/slurm/squeue.h"
#include "sampler/follower.h"

/* From the job's first step here. */
void describe_job(struct follower *follower, const struct message *begin, char *const env[]);
/* The record's entry for a step, or NULL. */
struct record_step *describe_step(struct follower *follower, const struct message *begin,
                                  char *const env[], double started);
/* Ask squeue, if this node speaks for the job and may still learn something. */
void describe_verdict(struct follower *follower, enum squeue_moment moment, bool signalled,
                      double deadline);

#endif
