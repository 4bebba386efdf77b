/* program.h - a chore's work, done by a program whose libraries the daemon does without. */
#ifndef COLLECTOR_PROGRAM_H
#define COLLECTOR_PROGRAM_H

#include "collector/source.h"

enum { PROGRAM_MAX_ARGUMENTS = 8 };

struct program {
    const char *installed; /* an INSTALLED_ path */
    const char *counts[2]; /* keys of the JSON that it prints, which add up to the errand's rows */
    const char *why_empty;
};

/* Run it with these arguments, which end with NULL, and the errand's --db and --config. If it
 * fails, its complaint is the errand's note. */
enum outcome program_run(struct errand *errand, const struct program *program,
                         const char *const arguments[]);

#endif
