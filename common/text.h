/* text.h - owned strings, and users' text made safe to show. */
#ifndef NOMAD_TEXT_H
#define NOMAD_TEXT_H

#include "common/base.h"

#include <stdint.h>
#include <stdio.h>

/* Replace *owned with a copy of value. NULL or "" make it NULL, as does a lack of memory. */
void text_set(char **owned, const char *value);
void text_setf(char **owned, const char *format, ...) PRINTF_LIKE(2, 3);
/* Add to the string in a buffer, after gap unless it is empty. What does not fit is cut. */
void text_append(char *text, size_t size, const char *gap, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* The number that is the whole of text, or UNKNOWN. Accepts NULL. */
double text_to_number(const char *text);
/* The same if it is a whole number from 1 to most, or else 0. */
size_t text_to_count(const char *text, double most);
/* FNV-1a. */
uint64_t text_hash(const char *text);
/* Replace each byte that is not part of valid UTF-8 with '?'. Accepts NULL. */
void text_repair(char *text);

/* Whether the first that is set of LC_ALL, LC_CTYPE and LANG in env names a UTF-8 locale. */
bool text_env_is_utf8(char *const env[]);
/* The value of name in a NULL-ended list of NAME=VALUE; NULL if it is missing or empty. */
const char *text_env(char *const env[], const char *name);

/* Copy text for a terminal or a log: what could act on a terminal becomes '?', as does all but
 * ASCII unless utf8. More than max_columns is cut and ends in "..". Returns the columns taken. */
int text_for_display(char *shown, size_t size, const char *text, int max_columns, bool utf8);
/* How many bytes of what text_for_display() made fit in max_columns. */
size_t text_fitting(const char *shown, int max_columns);
/* Print "nomad: MESSAGE" as one line of stderr, safe to show. Returns EXIT_FAILURE. */
int text_complain(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
