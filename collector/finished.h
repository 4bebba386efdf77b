/* finished.h - whether a sampler is done with a record. */
#ifndef COLLECTOR_FINISHED_H
#define COLLECTOR_FINISHED_H

#include <stdio.h>

/* Open a record of active/ for reading. Returns NULL with errno set, to EWOULDBLOCK if its sampler
 * lives or may be about to start. */
FILE *finished_open(int active, const char *name);

#endif
