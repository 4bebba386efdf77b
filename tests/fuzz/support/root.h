/* root.h - a made-up /proc and /sys, which becomes the source root, and whose files are the input.
 */
#ifndef FUZZ_ROOT_H
#define FUZZ_ROOT_H

#include "tests/fuzz/support/fuzz.h"

#include "probes/source.h"

/* Make the root, with each of these relative paths a link to the input. Later calls do nothing. */
void root_link(const char *const paths[], size_t count);
/* After root_link(). */
void root_set_input(const char *text, size_t size);

#endif
