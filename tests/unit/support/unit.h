/* unit.h - cmocka, and what the unit tests share. */
#ifndef UNIT_H
#define UNIT_H

#include "config.h"

#include "common/base.h"
#include "common/record/record.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* How many random cases a property test tries. */
enum { ROUNDS = 300 };

/* Equal but for rounding, or both unknown. */
#define assert_figure(actual, expected) check_figure(actual, expected, #actual, __FILE__, __LINE__)
#define assert_unknown(actual) assert_figure(actual, UNKNOWN)
/* Equal, or both NULL. */
#define assert_text(actual, expected) check_text(actual, expected, __FILE__, __LINE__)
#define assert_contains(text, part) check_part(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_part(text, part, false, __FILE__, __LINE__)

void check_figure(double actual, double expected, const char *what, const char *file, int line);
void check_text(const char *actual, const char *expected, const char *file, int line);
void check_part(const char *text, const char *part, bool wanted, const char *file, int line);

/* The same numbers on every run and machine. */
size_t random_below(size_t limit);
double random_between(double low, double high);
/* Fill text with fewer than size characters from alphabet. */
void random_text(char *text, size_t size, const char *alphabet);

/* count copies of c, in a buffer that the next call reuses. */
const char *repeated(char c, size_t count);

/* A test that runs in an empty directory of its own. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);
/* The absolute path of name there, in a buffer that the next call reuses. */
const char *scratch_path(const char *name);

/* Also creates the folders that lead to it. */
void write_file(const char *path, const char *text);
/* In a buffer that the next call reuses; NULL if it cannot be read. */
const char *read_file(const char *path);
bool exists(const char *path);

/* A record's text, from lines that follow the header and have ' for ". The caller frees it. */
char *record_text(const char *lines);
/* The record that record_text() makes of the formatted lines. */
struct record *record_of(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
