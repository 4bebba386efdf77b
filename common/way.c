#include "config.h"

#include "common/files.h"
#include "common/way.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HANDLE (O_PATH | O_NOFOLLOW | O_CLOEXEC)

enum { MAX_LINKS = 16 };

/* Each name is opened once and judged by its descriptor, so it cannot be swapped in between. */
struct walk {
    int links;
    bool is_refused;
    struct errtext *why;
};

static int walk_path(struct walk *walk, int from, const char *path, bool creates);

static int follow(struct walk *walk, int dir, const char *name, int link, uid_t owner)
{
    char target[PATH_MAX] = "";
    if (geteuid() == 0 && owner != 0) {
        walk->is_refused = true;
        return errtext_set(walk->why, "\"%s\" is a link of uid %u's, which root does not follow",
                           name, owner);
    }
    if (++walk->links > MAX_LINKS) {
        walk->is_refused = true;
        return errtext_set(walk->why, "%s", strerror(ELOOP));
    }
    return readlinkat(link, "", target, sizeof(target) - 1) < 0
               ? -1
               : walk_path(walk, dir, target, false);
}

static int walk_name(struct walk *walk, int dir, const char *name, bool creates)
{
    /* Only O_DIRECTORY wakes an automounter. */
    int fd = openat(dir, name, HANDLE | O_DIRECTORY);
    if (fd < 0 && errno == ENOENT && creates && (mkdirat(dir, name, 0755) == 0 || errno == EEXIST))
        fd = openat(dir, name, HANDLE | O_DIRECTORY);
    if (fd >= 0 || errno != ENOTDIR)
        return fd;
    struct stat status;
    fd = openat(dir, name, HANDLE);
    if (fd >= 0 && fstat(fd, &status) != 0)
        files_close(&fd);
    if (fd < 0 || !S_ISLNK(status.st_mode))
        return fd;
    const int target = follow(walk, dir, name, fd, status.st_uid);
    files_close(&fd);
    return target;
}

static int walk_path(struct walk *walk, int from, const char *path, bool creates)
{
    char names[PATH_MAX], *rest = names;
    if (snprintf(names, sizeof(names), "%s", path) >= (int)sizeof(names)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int fd = openat(from, *path == '/' ? "/" : ".", HANDLE);
    for (const char *name; fd >= 0 && (name = strsep(&rest, "/"));) {
        if (!*name)
            continue;
        const int next = walk_name(walk, fd, name, creates);
        files_close(&fd);
        fd = next;
    }
    return fd;
}

int way_open_folder(const char *path, bool creates, struct errtext *why)
{
    struct walk walk = {.why = why};
    int handle = walk_path(&walk, AT_FDCWD, path, creates);
    const int fd = handle < 0 ? -1 : openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 && !walk.is_refused)
        errtext_set(why, "%s", strerror(errno));
    files_close(&handle);
    return fd;
}

int way_check(const char *path, struct errtext *why)
{
    struct walk walk = {.why = why};
    int handle = walk_path(&walk, AT_FDCWD, path, false);
    files_close(&handle);
    return walk.is_refused ? -1 : 0;
}
