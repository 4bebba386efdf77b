/* plugstack.h - finds our line in plugstack.conf and the files that it includes. */
#ifndef NOMAD_SLURM_PLUGSTACK_H
#define NOMAD_SLURM_PLUGSTACK_H

#include "common/errtext.h"

#include <limits.h>
#include <stdio.h>

enum { PLUGSTACK_MAX_LINE = 4096, PLUGSTACK_MAX_FILES = 256, PLUGSTACK_MAX_DEPTH = 16 };

/* Start zeroed. */
struct plugstack {
    size_t count; /* of lines that name the plugin; the rest is about the first */
    char place[PATH_MAX + 24], second_place[PATH_MAX + 24]; /* FILE:LINE */
    char plugin[PLUGSTACK_MAX_LINE], arguments[PLUGSTACK_MAX_LINE];
    bool required;
    const char *flaw; /* why Slurm would misread the line at `place`; NULL if it would not */
    size_t files_read, includes, depth;
};

/* A file that does not exist has no lines, as for Slurm. Returns 0, or -1 with err filled. */
int plugstack_read(struct plugstack *stack, const char *path, struct errtext *err);
/* Take one line, and return the pattern in it if it is an include; otherwise NULL. */
const char *plugstack_take(struct plugstack *stack, char *line, const char *path, size_t number);

#endif
