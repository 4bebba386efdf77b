/* base.h - the few definitions that every part uses. */
#ifndef NOMAD_BASE_H
#define NOMAD_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

#define KIB 1024.0
#define MIB (1024.0 * KIB)
#define GIB (1024.0 * MIB)

enum { EXIT_USAGE = 2 };

/* Every figure is a double, and one that was not measured is NAN, so that it can never pass for 0.
 * Arithmetic keeps it unknown, any comparison with it is false, and fmax() and fmin() skip it. */
#define UNKNOWN ((double)NAN)

static inline bool known(double figure)
{
    return isfinite(figure);
}

static inline double known_or(double figure, double fallback)
{
    return known(figure) ? figure : fallback;
}

/* The sum of those that are known; unknown if neither is. */
static inline double add_known(double a, double b)
{
    return known(a) ? a + known_or(b, 0) : b;
}

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : UNKNOWN;
}

/* Text that is not known is NULL, and equals nothing. */
static inline bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* What follows prefix in text, or NULL if text does not begin with it. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Returns the list with room for one more, or NULL. It doubles whenever count is a power of 2. */
static inline void *with_room(void *list, size_t count, size_t size)
{
    return count & (count - 1) ? list : reallocarray(list, count ? count * 2 : 1, size);
}

#endif
