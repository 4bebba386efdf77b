/* launcher.h - what job-start and job-end are told by the srun, salloc or sampler that runs them.
 */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include "common/jobdir.h"

#include <stdio.h>

struct launcher {
    struct request request;
    struct run run;
    struct record *record; /* a sampler's; or else the job as the environment describes it */
};

/* record_file may be NULL. Returns 0 or -1. */
int launcher_read(struct launcher *launcher, FILE *record_file);
void launcher_clear(struct launcher *launcher);
struct jobdir_owner launcher_directory(const struct launcher *launcher);

#endif
