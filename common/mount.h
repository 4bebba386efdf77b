/* mount.h - a mounted file system, and of what kind it is. Nothing here touches a mount. */
#ifndef MOUNT_H
#define MOUNT_H

#include "common/base.h"

#include <sys/types.h>

enum medium {
    MEDIUM_NONE, /* /proc, /dev and the like, which store nothing */
    MEDIUM_MEMORY,
    MEDIUM_DISK,
    MEDIUM_NETWORK,
    MEDIUM_UNKNOWN, /* an overlay, or a type that we do not know: it may lead to a server */
};

/* Its text is the user's, who may have mounted it. */
struct mount {
    int id;
    const char *device; /* "MAJOR:MINOR", which bind mounts share */
    const char *point, *type, *source;
    bool read_only;
    uid_t owner; /* who runs a FUSE mount's server; 0 for other types */
    enum medium medium;
    bool counted; /* what is written to it shows in write_bytes of /proc/PID/io */
};

/* Whether the kernel answers a stat there by itself. */
static inline bool medium_is_safe(enum medium medium)
{
    return medium == MEDIUM_MEMORY || medium == MEDIUM_DISK;
}

/* Set medium and counted from type and source. */
void mount_classify(struct mount *mount);
/* Whether path is point, or lies below it. */
bool mount_leads_to(const char *point, const char *path);

#endif
