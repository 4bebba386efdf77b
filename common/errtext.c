#include "config.h"

#include "common/errtext.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* The cause comes last, and a long path before it must not push it out. */
static void keep_end(struct errtext *err, const char *whole)
{
    static const char gap[] = "...";
    enum { END_BYTES = 160 };
    char *cut = err->text + sizeof(err->text) - sizeof(gap) - END_BYTES;
    const char *end = strchr(whole, '\0') - END_BYTES;
    /* Between characters of UTF-8. */
    while (cut > err->text && (*cut & 0xc0) == 0x80)
        cut--;
    while ((*end & 0xc0) == 0x80)
        end++;
    stpcpy(stpcpy(cut, gap), end);
}

int errtext_set(struct errtext *err, const char *format, ...)
{
    const int saved = errno;
    struct errtext filled;
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    char *whole;
    if (vsnprintf(filled.text, sizeof(filled.text), format, args) >= (int)sizeof(filled.text) &&
        vasprintf(&whole, format, again) > 0) {
        keep_end(&filled, whole);
        free(whole);
    }
    va_end(again);
    va_end(args);
    *err = filled;
    errno = saved;
    return -1;
}
