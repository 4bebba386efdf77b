/* adoption.h - to which of a job's steps a new process belongs. */
#ifndef ADOPTION_H
#define ADOPTION_H

#include "sampler/meter.h"
#include "sampler/newcomers.h"

/* Look for new processes, and add each to the tree of its step, if it has one. */
void adopt_newcomers(struct newcomers *newcomers, struct meter_step *steps,
                     const struct record *record, double now);

#endif
