#include "config.h"

#include "collector/sweep.h"
#include "common/files.h"
#include "common/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { STALE_SECONDS = 3600 };

static bool is_old(int run, const char *name)
{
    struct stat status;
    return fstatat(run, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           time(NULL) - status.st_mtime > STALE_SECONDS;
}

static bool remove_if_stale(int run, const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (!(same(suffix, ".sock") || same(suffix, ".lock")) || !is_old(run, name))
        return false;
    char lock_name[NAME_MAX + 1];
    snprintf(lock_name, sizeof(lock_name), "%.*s.lock", (int)(suffix - name), name);
    int fd = openat(run, lock_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    /* Byte 0 is held by a plugin that is starting a sampler, and byte 1 by the sampler. */
    struct flock both = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 2};
    const bool unused = fd < 0 ? errno == ENOENT : fcntl(fd, F_SETLK, &both) == 0;
    const bool removed = unused && is_old(run, name) && unlinkat(run, name, 0) == 0;
    files_close(&fd);
    return removed;
}

int sweep_run_folder(const char *spool, struct errtext *err)
{
    int run = spool_open(spool, SPOOL_RUN, err);
    if (run < 0)
        return -1;
    int removed = 0;
    DIR *listing = files_list_at(run, ".");
    for (const char *name; (name = files_next(listing));)
        removed += remove_if_stale(run, name);
    if (listing)
        closedir(listing);
    files_close(&run);
    return removed;
}
