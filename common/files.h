/* files.h - small file operations. Each returns -1 or NULL with errno set. Uses libc alone. */
#ifndef NOMAD_FILES_H
#define NOMAD_FILES_H

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Create the directories that lead to path, but not path itself. */
int files_make_parents(const char *path, mode_t mode);
int files_write_all(int fd, const void *data, size_t size);
/* Replace name in dir, so that a reader sees the old content or the new, never a part. */
int files_replace(int dir, const char *name, const void *data, size_t size);
/* Open a regular file for reading. Follows no link and never blocks on a FIFO. */
FILE *files_read_at(int dir, const char *name);
/* Open /dev/null or a regular file of at most max_bytes, or else fail with EFBIG. Follows links,
 * never blocks on a FIFO, and takes its size off max_bytes. */
FILE *files_read_within(const char *path, off_t *max_bytes);
/* fclose() a file that was written at path. What was not written whole is deleted. */
int files_finish(FILE *out, const char *path);
/* Open name in dir (or "." for dir itself) for listing. Follows no link. */
DIR *files_list_at(int dir, const char *name);
/* The next entry's name, without "." and "..". Accepts NULL. */
const char *files_next(DIR *listing);
/* Closes *fd if it is open, and sets it to -1. errno is kept. */
void files_close(int *fd);
/* Discard what a non-blocking descriptor holds. Returns whether it held any. Accepts -1. */
bool files_drain(int fd);
/* Set how many descriptors the process may have, as far as its hard limit allows. */
void files_limit_open(rlim_t most);
/* True also where it cannot be told. */
bool files_is_on_network(const char *path);

#endif
