/* stop.h - SIGTERM and SIGINT as requests to stop at a good moment. */
#ifndef COLLECTOR_STOP_H
#define COLLECTOR_STOP_H

#include <stdbool.h>

/* Until this is called, the signals end the process as usual. */
void stop_listen(void);
/* Whether a stop has been asked for, waiting up to `seconds` for that. */
bool stop_wait(double seconds);
/* After stop_listen(): one that is readable while a request is yet to be seen by stop_wait(), or
 * -1. */
int stop_open_descriptor(void);

#endif
