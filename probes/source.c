#include "config.h"

#include "common/files.h"
#include "probes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each open file costs the kernel a page, and the sampler needs descriptors for its steps too. */
enum { MAX_KEPT_FD = 3072 };

static const char *source_root = "";

void source_set_root(const char *root)
{
    source_root = root;
}

const char *source_get_root(void)
{
    return source_root;
}

PRINTF_LIKE(2, 0) static int open_formatted(int flags, const char *format, va_list args)
{
    char path[PATH_MAX];
    const int used = snprintf(path, sizeof(path), "%s", source_root);
    if (used >= PATH_MAX ||
        vsnprintf(path + used, sizeof(path) - (size_t)used, format, args) >= PATH_MAX - used)
        return -1;
    return open(path, flags | O_CLOEXEC);
}

int source_open(int flags, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int fd = open_formatted(flags, format, args);
    va_end(args);
    return fd;
}

bool source_exists(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int fd = open_formatted(O_PATH, format, args);
    va_end(args);
    const bool exists = fd >= 0;
    files_close(&fd);
    return exists;
}

DIR *source_list(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int fd = open_formatted(O_RDONLY | O_DIRECTORY, format, args);
    va_end(args);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        files_close(&fd);
    return listing;
}

static bool may_keep(int fd)
{
    static struct rlimit limit;
    if (limit.rlim_cur == 0)
        getrlimit(RLIMIT_NOFILE, &limit);
    return fd < MAX_KEPT_FD && (rlim_t)fd < limit.rlim_cur / 2;
}

PRINTF_LIKE(4, 0)
static long read_start(int *fd, char *text, size_t size, const char *format, va_list args)
{
    int file = fd && *fd >= 0 ? *fd : open_formatted(O_RDONLY, format, args);
    const ssize_t length = file < 0 ? -1 : pread(file, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    if (!fd || length < 0 || !may_keep(file))
        files_close(&file);
    if (fd)
        *fd = file;
    return length;
}

long source_read(int *fd, char *text, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const long length = read_start(fd, text, size, format, args);
    va_end(args);
    return length;
}

double source_number(int *fd, const char *format, ...)
{
    char text[64], *end;
    va_list args;
    va_start(args, format);
    read_start(fd, text, sizeof(text), format, args);
    va_end(args);
    const double number = strtod(text, &end);
    return end > text && known(number) ? number : UNKNOWN;
}

static bool grow(struct source_text *source)
{
    const size_t room = source->room ? source->room * 2 : 4096;
    errno = EFBIG;
    char *text = room <= SOURCE_MAX_BYTES ? realloc(source->text, room) : NULL;
    if (!text)
        return false;
    source->text = text;
    source->room = room;
    return true;
}

char *source_read_all(struct source_text *source, const char *path, struct errtext *err)
{
    if (source->fd < 0)
        source->fd = source_open(O_RDONLY, "%s", path);
    /* The kernel may stop at any line, so only an empty read is the end. */
    for (size_t used = 0; source->fd >= 0 && (used + 1 < source->room || grow(source));) {
        const ssize_t length =
            pread(source->fd, source->text + used, source->room - used - 1, (off_t)used);
        if (length < 0)
            break;
        used += (size_t)length;
        source->text[used] = '\0';
        if (length == 0)
            return source->text;
    }
    if (errno == EFBIG)
        errtext_set(err, "cannot read %s: it is over %d MiB", path, SOURCE_MAX_BYTES >> 20);
    else
        errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    files_close(&source->fd);
    return NULL;
}

void source_text_close(struct source_text *source)
{
    files_close(&source->fd);
    free(source->text);
    *source = SOURCE_TEXT_CLOSED;
}

double source_value(const char *text, const char *key)
{
    const size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)); at += length) {
        if ((at > text && at[-1] != '\n') || (at[length] != ':' && at[length] != ' '))
            continue;
        const char *digits = at + length + strspn(at + length, ": \t");
        return *digits >= '0' && *digits <= '9' ? (double)strtoull(digits, NULL, 10) : UNKNOWN;
    }
    return UNKNOWN;
}
