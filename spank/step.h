/* step.h - the plugin inside slurmstepd and job_epilog. It runs as root, so all that comes from the
 * job's environment is only checked for form and passed on. Nothing here can fail a job. */
#ifndef STEP_H
#define STEP_H

#include "spank/site.h"

#include <slurm/spank.h>

/* option is the text of --nomad, or NULL if Slurm passed none. */
void step_start(spank_t spank, const struct site *site, const char *option);
void step_enter_directory(spank_t spank);
void step_task_forked(spank_t spank, const struct site *site);
void step_task_exited(spank_t spank, const struct site *site);
void step_finish(const struct site *site);
void step_job_epilog(spank_t spank, const struct site *site);

#endif
