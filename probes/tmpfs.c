#include "config.h"

#include "common/files.h"
#include "probes/source.h"
#include "probes/tmpfs.h"

void tmpfs_watch_init(struct tmpfs_watch *watch)
{
    *watch = (struct tmpfs_watch){.fd = -1, .lowest_bytes = UNKNOWN};
    tmpfs_watch_growth(watch);
}

void tmpfs_watch_clear(struct tmpfs_watch *watch)
{
    files_close(&watch->fd);
}

double tmpfs_watch_growth(struct tmpfs_watch *watch)
{
    char text[4096];
    source_read(&watch->fd, text, sizeof(text), "/proc/meminfo");
    const double bytes = source_value(text, "Shmem") * KIB;
    watch->lowest_bytes = fmin(watch->lowest_bytes, bytes);
    return bytes - watch->lowest_bytes;
}
