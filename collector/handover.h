/* handover.h - the Epilog's work: passing an ended job's records on to the collector. */
#ifndef COLLECTOR_HANDOVER_H
#define COLLECTOR_HANDOVER_H

#include "common/errtext.h"

/* Move the job's finished records from active/ to done/; only one node's, unless node is NULL.
 * Returns how many were moved, or -1. */
int handover_job(const char *spool, const char *job, const char *node, struct errtext *err);

#endif
