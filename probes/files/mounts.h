/* mounts.h - the mounts that a process sees, from its mountinfo. Nothing here touches a mount. */
#ifndef MOUNTS_H
#define MOUNTS_H

#include "common/mount.h"

/* Cut a line of mountinfo into mount's fields. Returns 0 or -1. */
int mounts_parse(char *line, struct mount *mount);
/* Show visit each mount, in the kernel's order, until it returns true. Returns whether it did. The
 * mount lasts only for that call. */
bool mounts_visit(pid_t pid, bool (*visit)(void *context, const struct mount *mount),
                  void *context);
/* Tells one mount namespace from another; 0 if the process is gone. */
unsigned long mounts_namespace(pid_t pid);

#endif
