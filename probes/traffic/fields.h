/* fields.h - rows of counts and words, as the kernel prints them. */
#ifndef FIELDS_H
#define FIELDS_H

#include "common/base.h"

/* Read up to count whole numbers with blanks between, and make the rest UNKNOWN. Stops at the end
 * of the line or at anything else. Returns how many it read. */
size_t fields_read(const char *text, double *numbers, size_t count);
/* Cut the next word off *text. Returns "" at the end. */
char *fields_next_word(char **text);
/* In a mount's names the kernel writes a space, tab, newline or backslash as \ooo. Returns text. */
char *fields_unescape(char *text);

#endif
