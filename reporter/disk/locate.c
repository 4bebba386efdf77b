#include "config.h"

#include "reporter/disk/locate.h"

#include "common/mount.h"
#include "reporter/disk/forecast.h"

#include <errno.h>
#include <limits.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Absolute, and without "." or "..", by its text alone. Returns 0, or -1 with errno set. */
static int tidy(char path[PATH_MAX], const char *typed)
{
    char here[PATH_MAX] = "", whole[PATH_MAX], *rest;
    if (*typed != '/' && !getcwd(here, sizeof(here)))
        return -1;
    errno = ENAMETOOLONG;
    if (snprintf(whole, sizeof(whole), "%s/%s", here, typed) >= PATH_MAX)
        return -1;
    char *end = path;
    for (char *name = strtok_r(whole, "/", &rest); name; name = strtok_r(NULL, "/", &rest)) {
        if (same(name, ".."))
            end = end > path ? memrchr(path, '/', (size_t)(end - path)) : path;
        else if (!same(name, "."))
            end = stpcpy(stpcpy(end, "/"), name);
    }
    stpcpy(end, end == path ? "/" : "");
    return 0;
}

static const struct disk *deepest(const struct disks *disks, const char *path)
{
    const struct disk *found = NULL;
    for (const struct disk *disk = disks->list; disk < disks->list + disks->count; disk++) {
        if (disk->mount && mount_leads_to(disk->mount, path) &&
            (!found || strlen(disk->mount) > strlen(found->mount)))
            found = disk;
    }
    return found;
}

/* An empty mount point lies on its parent's file system, which is not the one that was meant. */
static int recall_deeper(struct store *store, const struct disk_query *query, struct disks *disks,
                         const char *path, struct errtext *err)
{
    const struct disk *parent = deepest(disks, path);
    const size_t count = disks->count, floor = parent ? strlen(parent->mount) : 1;
    char mount[PATH_MAX];
    snprintf(mount, sizeof(mount), "%s", path);
    for (; strlen(mount) > floor && disks->count == count; *strrchr(mount, '/') = '\0') {
        if (store_recall_disk(store, query, mount, query->now - FORECAST_HISTORY_SECONDS, disks,
                              err) != 0)
            return -1;
    }
    return 0;
}

/* By size, since the subvolumes of one file system differ in their device numbers. */
static bool is_elsewhere(const char *path, const char *mount)
{
    struct statvfs inner, outer;
    return statvfs(path, &inner) == 0 && statvfs(mount, &outer) == 0 &&
           inner.f_blocks != outer.f_blocks && inner.f_fsid != outer.f_fsid;
}

const struct disk *locate_disk(struct store *store, const struct disk_query *query,
                               struct disks *disks, const char *typed, struct errtext *err)
{
    char path[PATH_MAX], real[PATH_MAX];
    if (tidy(path, typed) != 0) {
        errtext_set(err, "cannot find %.100s: %s", typed, strerror(errno));
        return NULL;
    }
    if (recall_deeper(store, query, disks, path, err) != 0)
        return NULL;
    const struct disk *disk = deepest(disks, path);
    /* These need no look at a file system that may hang, or that is another node's. */
    if (disk && (same(disk->mount, path) || disk->gone || disk->stale ||
                 !disk_answered(&disk->last) || query->node))
        return disk;

    const bool exists = realpath(typed, real) != NULL;
    const int cause = errno;
    if (exists && !same(real, path)) {
        if (recall_deeper(store, query, disks, real, err) != 0)
            return NULL;
        disk = deepest(disks, real);
    }
    if (!exists && (!disk || same(disk->mount, "/")))
        errtext_set(err, "cannot find %.100s: %s; \"nomad disk\" lists the sampled file systems",
                    path, strerror(cause));
    else if (!disk || (exists && !disk->gone && is_elsewhere(real, disk->mount)))
        errtext_set(err,
                    "%.100s is on a file system that is not sampled; \"nomad disk\" lists those "
                    "that are",
                    path);
    else
        return disk;
    return NULL;
}
