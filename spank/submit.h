/* submit.h - the plugin inside srun, sbatch and salloc. It runs as the user. */
#ifndef SUBMIT_H
#define SUBMIT_H

#include "spank/site.h"

#include <slurm/spank.h>

/* Before the options are read. */
void submit_start(void);
/* After them; option is the text of --nomad or NULL. Exits to refuse the submission. */
void submit_decide(spank_t spank, const struct site *site, const char *option);
/* srun has its step, and is about to launch it. */
void submit_launch(spank_t spank, const struct site *site);
void submit_finish(const struct site *site);

#endif
