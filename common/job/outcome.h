/* outcome.h - how a job ended. */
#ifndef OUTCOME_H
#define OUTCOME_H

#include "common/job/job.h"

/* Set state, exit_code and signal from the rest of job. */
void outcome_decide(struct job *job);
/* Keep in step the worse of its own exit and this one. A signal is worse than any exit code. */
void outcome_keep_worst(struct record_step *step, double exit_code, double signal);

#endif
