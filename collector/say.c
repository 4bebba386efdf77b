#include "config.h"

#include "collector/say.h"
#include "common/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void say(const char *format, ...)
{
    char line[2 * PATH_MAX], shown[sizeof(line)];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    text_for_display(shown, sizeof(shown), line, sizeof(shown), text_env_is_utf8(environ));
    puts(shown);
}
