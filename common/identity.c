#include "config.h"

#include "common/identity.h"

#include <grp.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Not PR_SET_NO_NEW_PRIVS too: with it, exec on Linux 6.1 resets the effective ids to the real. */
static int seal(void)
{
    return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}

int identity_split(uid_t user, gid_t group, const gid_t *groups, size_t group_count, uid_t service,
                   gid_t service_group)
{
    if (setgroups(group_count, groups) != 0 ||
        setresgid(service_group, group, service_group) != 0 ||
        setresuid(service, user, service) != 0)
        return -1;
    return seal();
}

int identity_become_user(void)
{
    const uid_t user = geteuid();
    const gid_t group = getegid();
    if (getuid() == user && getgid() == group)
        return 0;
    if (setresgid(group, group, group) != 0 || setresuid(user, user, user) != 0)
        return -1;
    return seal();
}
