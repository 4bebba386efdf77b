/* jobid.h - job ids as Slurm shows them: 48213, 15_3, 15_[4-9%2] and 63+1, each perhaps with a step
 * such as .0 or .batch. */
#ifndef NOMAD_SLURM_JOBID_H
#define NOMAD_SLURM_JOBID_H

#include "common/base.h"

enum jobid_form { JOBID_PLAIN, JOBID_TASK, JOBID_RANGE, JOBID_COMPONENT };

struct jobid {
    enum jobid_form form;
    char base[12];    /* the digits before _ or + */
    const char *part; /* what follows _ or + */
    const char *step; /* what follows the job's id and a point, or NULL */
};

/* Returns false if text is no job id. id points into text. */
bool jobid_parse(struct jobid *id, const char *text);
/* How many tasks a range holds. UNKNOWN for any other id, and if Slurm has cut the range short. */
double jobid_count_tasks(const struct jobid *id);
bool jobid_has_task(const struct jobid *id, double task);
/* Whether the first length bytes, and no more, can name a job in an address: 48213, 15_3, run-7. */
bool jobid_fits_url(const char *text, size_t length);

#endif
