/* say.h - what the collector's commands print. It may hold paths and other people's text. */
#ifndef COLLECTOR_SAY_H
#define COLLECTOR_SAY_H

#include "common/base.h"

/* One line of stdout, safe for a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
