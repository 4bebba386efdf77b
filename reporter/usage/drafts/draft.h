/* draft.h - a file for the site to fill in, which only its owner may read. */
#ifndef USAGE_DRAFT_H
#define USAGE_DRAFT_H

#include "common/errtext.h"

#include <stdio.h>

/* out, or name in it if it is a directory. The caller frees it; NULL if memory runs out. */
char *draft_path(const char *out, const char *name);
/* Returns NULL with err filled, also if anything is at path already. */
FILE *draft_create(const char *path, struct errtext *err);
/* Close it. What could not be written whole is removed. Returns 0 or -1. */
int draft_finish(FILE *draft, const char *path, struct errtext *err);
/* Print how many things it lists, or with json {"file": path, key: count}. Returns the status to
 * exit with. */
int draft_announce(const char *path, size_t count, const char *noun, const char *key, bool json,
                   const char *next_step);

#endif
