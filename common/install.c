#include "config.h"

#include "common/install.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char destdir[PATH_MAX / 2];

void install_locate(const char *installed, const char *actual)
{
    char program[PATH_MAX] = "";
    if (!actual && readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
        return;
    if (!actual)
        actual = program;
    const size_t length = strlen(actual);
    const size_t tail = strlen(installed);
    if (length > tail && strcmp(actual + length - tail, installed) == 0)
        snprintf(destdir, sizeof(destdir), "%.*s", (int)(length - tail), actual);
}

const char *install_path(char path[PATH_MAX], const char *installed)
{
    snprintf(path, PATH_MAX, "%s%s", destdir, installed);
    return path;
}
