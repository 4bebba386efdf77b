#include "config.h"

#include "common/errtext.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int errtext_set(struct errtext *err, const char *format, ...)
{
    const int saved = errno;
    struct errtext filled;
    va_list args;
    va_start(args, format);
    vsnprintf(filled.text, sizeof(filled.text), format, args);
    va_end(args);
    *err = filled;
    errno = saved;
    return -1;
}
