/* source.h - the kernel's small text files, kept open between samples. */
#ifndef SOURCE_H
#define SOURCE_H

#include "common/base.h"

#include <dirent.h>

/* Read /proc and /sys under another directory. Borrows root. */
void source_set_root(const char *root);
/* Open a path such as /proc/1/stat, with open()'s flags. Returns a descriptor or -1. */
int source_open(int flags, const char *format, ...) PRINTF_LIKE(2, 3);
/* A directory, for closedir(); or NULL. */
DIR *source_list(const char *format, ...) PRINTF_LIKE(1, 2);
/* Read the file's start into text, which is left empty on failure. *fd is -1 or from an earlier
 * call for the same file; fd may be NULL for a single reading. Returns the length, or -1. */
long source_read(int *fd, char *text, size_t size, const char *format, ...) PRINTF_LIKE(4, 5);
/* The number on the line that begins with key and a colon or a space, or UNKNOWN. */
double source_value(const char *text, const char *key);

#endif
