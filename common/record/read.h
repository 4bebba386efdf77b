/* read.h - records from JSON lines. */
#ifndef NOMAD_RECORD_READ_H
#define NOMAD_RECORD_READ_H

#include "common/errtext.h"
#include "common/record/record.h"

#include <stdio.h>

/* Hears of every sample, before thinning. */
struct sample_listener {
    void (*heard)(void *context, const struct series *series, const double *row);
    void *context;
};

/* A last line that was cut short, as by a node's death, is passed over; so are sections and keys of
 * later versions. Anything else that is wrong gives NULL, with name and the line in err.
 * listener may be NULL. */
struct record *record_read(FILE *in, const char *name, const struct sample_listener *listener,
                           struct errtext *err);
struct record *record_from_text(const char *text, const char *name, struct errtext *err);

#endif
