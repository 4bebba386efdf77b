#include "config.h"

#include "collector/daemon/lookout.h"
#include "common/files.h"
#include "common/spool.h"

#include <sys/inotify.h>
#include <unistd.h>

void lookout_watch(struct lookout *lookout, const char *spool)
{
    static const char *const folders[] = {SPOOL_ACTIVE, SPOOL_DONE};
    if (lookout->fd < 0)
        lookout->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof(path), "%s/%s", spool, folders[i]);
        /* So that it is there to be watched. The run reports it if this fails. */
        int folder = spool_open(spool, folders[i], &(struct errtext){0});
        inotify_add_watch(lookout->fd, path, IN_MOVED_TO | IN_CLOSE_WRITE);
        files_close(&folder);
    }
}

bool lookout_has_seen(const struct lookout *lookout)
{
    return files_drain(lookout->fd);
}

void lookout_close(struct lookout *lookout)
{
    files_close(&lookout->fd);
}
