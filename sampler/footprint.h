/* footprint.h - the memory that a step's processes need: anonymous and shared pages, counted once.
 * docs/measuring.md explains the method. */
#ifndef FOOTPRINT_H
#define FOOTPRINT_H

#include "sampler/message.h"
#include "sampler/tree.h"

struct footprint {
    double needed, earlier_needed; /* at the last two looks */
    double most_shared;            /* that one process maps now */
    double file_peak;              /* the most file pages that one process was seen to map */
    double high_water;             /* the highest mark that was seen */
    double huge_faults_at_start;

    /* The last proportional reading of the processes that share pages. */
    double shared_bytes, shared_sum, shared_faults;
    double credit_seconds, credited_at;
};

void footprint_init(struct footprint *footprint, double now);
/* What the tree needs now; UNKNOWN until its tasks have started. `counted` is a cgroup's figure,
 * which is then taken as it is, or UNKNOWN. */
double footprint_look(struct footprint *footprint, struct tree *tree, double counted, double now);
/* The most that the step is known to have needed since the look before the last, or UNKNOWN. */
double footprint_spike(struct footprint *footprint, struct tree *tree);
/* The same from the reaper's count at the step's end, which covers processes that were never seen.
 * Tasks start with parent_bytes. */
double footprint_final_spike(const struct footprint *footprint, const struct reaped *reaped,
                             double parent_bytes);

#endif
