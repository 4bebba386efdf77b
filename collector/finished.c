#include "config.h"

#include "collector/finished.h"
#include "common/clock.h"
#include "common/files.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { EMPTY_GRACE_SECONDS = 2 * 3600 };

/* Returns 0 or an errno. */
static int check_finished(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    /* A new record is locked just after it is made. Even trying the lock could make that fail. */
    if (status.st_size == 0 && time(NULL) - status.st_mtime < EMPTY_GRACE_SECONDS)
        return EWOULDBLOCK;
    /* Shared, so that the Epilog and a collector do not take each other for a sampler. */
    return flock(fd, LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
}

FILE *finished_open(int active, const char *name)
{
    FILE *in = files_read_at(active, name);
    const int cause = in ? check_finished(fileno(in)) : 0;
    if (cause == 0)
        return in;
    fclose(in);
    errno = cause;
    return NULL;
}
