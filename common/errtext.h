/* errtext.h - a failure's description, filled where it happens and logged once by the caller. */
#ifndef NOMAD_ERRTEXT_H
#define NOMAD_ERRTEXT_H

#include "common/base.h"

struct errtext {
    char text[512];
};

/* Fill err and return -1. errno is kept, and the arguments may include err->text itself.
 * Too long a text loses its middle. */
int errtext_set(struct errtext *err, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
