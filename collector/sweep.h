/* sweep.h - clearing away the sockets and locks of samplers that were killed. */
#ifndef COLLECTOR_SWEEP_H
#define COLLECTOR_SWEEP_H

#include "common/errtext.h"

/* Returns how many files were removed from run/, or -1 if it cannot be opened. */
int sweep_run_folder(const char *spool, struct errtext *err);

#endif
