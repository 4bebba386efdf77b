/* saved.h - a job's document from its directory. */
#ifndef SAVED_H
#define SAVED_H

#include "common/errtext.h"
#include "reporter/job/report.h"

#include <limits.h>

/* summary.json, or for a job that has not ended, what its nodes have written so far. path may also
 * be that file's. run is 1 for the first, or 0 for the last. asks_slurm allows one squeue, for a
 * job that seems not to have ended. Returns NULL with err filled. */
cJSON *saved_read(const char *path, size_t run, bool asks_slurm, struct errtext *err);
/* Add the job from the nodes' records, if the report's directory still has them. */
void saved_add_job(struct report *report);
/* A directory's path as a document gives it, with no slash at the end. */
void saved_trim_path(char folder[PATH_MAX], const char *path);

#endif
