/* identity.h - giving up root. After either call the process cannot be traced or dumped. */
#ifndef IDENTITY_H
#define IDENTITY_H

#include <sys/types.h>

/* Become the user for access to files, and the service account for who may send signals.
 * Returns 0 or -1. */
int identity_split(uid_t user, gid_t group, const gid_t *groups, size_t group_count, uid_t service,
                   gid_t service_group);
/* After identity_split(), become the user alone, as FUSE and Kerberos require. Does nothing to a
 * process that has one identity. Returns 0 or -1. */
int identity_become_user(void);

#endif
