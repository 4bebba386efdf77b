/* source.h - the kernel's small text files, kept open between samples. */
#ifndef SOURCE_H
#define SOURCE_H

#include "common/errtext.h"

#include <dirent.h>

/* Read /proc and /sys under another directory. Borrows root. */
void source_set_root(const char *root);
const char *source_get_root(void); /* "" unless set */
/* Open a path such as /proc/1/stat, with open()'s flags. Returns a descriptor or -1. */
int source_open(int flags, const char *format, ...) PRINTF_LIKE(2, 3);
bool source_exists(const char *format, ...) PRINTF_LIKE(1, 2);
/* A directory, for closedir(); or NULL. */
DIR *source_list(const char *format, ...) PRINTF_LIKE(1, 2);
/* Read the file's start into text, which is left empty on failure. *fd is -1 or from an earlier
 * call for the same file; fd may be NULL for a single reading. Returns the length, or -1. */
long source_read(int *fd, char *text, size_t size, const char *format, ...) PRINTF_LIKE(4, 5);
/* A whole file of up to SOURCE_MAX_BYTES, in a buffer that grows as needed and is used again. */
struct source_text {
    int fd;
    char *text;
    size_t room;
};

#define SOURCE_TEXT_CLOSED ((struct source_text){.fd = -1})
enum { SOURCE_MAX_BYTES = 16 << 20 };

/* Returns the text, which the caller may change; or NULL with err filled. The file stays open for
 * the next call. */
char *source_read_all(struct source_text *source, const char *path, struct errtext *err);
void source_text_close(struct source_text *source);
/* The number with which a file begins, or UNKNOWN. fd is as for source_read(). */
double source_number(int *fd, const char *format, ...) PRINTF_LIKE(2, 3);
/* The number on the line that begins with key and a colon or a space, or UNKNOWN. */
double source_value(const char *text, const char *key);

#endif
