#include "config.h"

#include "common/base.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

int files_make_parents(const char *path, mode_t mode)
{
    char parent[PATH_MAX];
    if (snprintf(parent, sizeof(parent), "%s", path) >= (int)sizeof(parent)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    for (char *slash = strchr(parent, '/'); slash && slash[1]; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*parent && access(parent, F_OK) != 0 && mkdir(parent, mode) != 0 && errno != EEXIST)
            return -1;
        *slash = '/';
    }
    return 0;
}

int files_write_all(int fd, const void *data, size_t size)
{
    const char *next = data;
    while (size > 0) {
        const ssize_t written = write(fd, next, size);
        if (written < 0 && errno != EINTR)
            return -1;
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
    return 0;
}

int files_replace(int dir, const char *name, const void *data, size_t size)
{
    char draft[NAME_MAX + 1];
    snprintf(draft, sizeof(draft), ".%s.%ld", name, (long)getpid());
    unlinkat(dir, draft, 0);
    const int fd = openat(dir, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return -1;
    const int written = files_write_all(fd, data, size);
    /* NFS reports a full disk or quota only at close. */
    if (close(fd) == 0 && written == 0 && renameat(dir, draft, dir, name) == 0)
        return 0;
    const int cause = errno;
    unlinkat(dir, draft, 0);
    errno = cause;
    return -1;
}

FILE *files_read_at(int dir, const char *name)
{
    int fd = openat(dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat status;
    FILE *file = NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        file = fdopen(fd, "r");
    else
        errno = EINVAL;
    if (!file)
        files_close(&fd);
    return file;
}

FILE *files_read_within(const char *path, off_t *max_bytes)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat status;
    FILE *file = NULL;
    if (fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || same(path, "/dev/null")) &&
        status.st_size <= *max_bytes)
        file = fdopen(fd, "r");
    else
        errno = EFBIG;
    if (file)
        *max_bytes -= status.st_size;
    else
        files_close(&fd);
    return file;
}

int files_finish(FILE *out, const char *path)
{
    const bool has_failed = ferror(out);
    if (fclose(out) == 0 && !has_failed)
        return 0;
    const int cause = errno;
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
    errno = cause;
    return -1;
}

DIR *files_list_at(int dir, const char *name)
{
    int fd = openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        files_close(&fd);
    return listing;
}

const char *files_next(DIR *listing)
{
    const struct dirent *entry;
    while (listing && (entry = readdir(listing))) {
        if (!same(entry->d_name, ".") && !same(entry->d_name, ".."))
            return entry->d_name;
    }
    return NULL;
}

void files_close(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool files_drain(int fd)
{
    char unread[4096];
    bool had_any = false;
    while (fd >= 0 && read(fd, unread, sizeof(unread)) > 0)
        had_any = true;
    return had_any;
}

void files_limit_open(rlim_t most)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max < most ? files.rlim_max : most;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static const uint32_t network_file_systems[] = {
    0x00006969, /* NFS */
    0x0000517b, /* SMB */
    0xfe534d42, /* SMB2 */
    0xff534d42, /* CIFS */
    0x0bd00bd0, /* Lustre */
    0x47504653, /* GPFS */
    0x19830326, /* BeeGFS */
    0x00c36400, /* Ceph */
    0xaad7aaea, /* PanFS */
    0x5346414f, /* OpenAFS */
    0x6b414653, /* kAFS */
    0x01161970, /* GFS2 */
    0x7461636f, /* OCFS2 */
    0x01021997, /* 9P */
    0x65735546, /* FUSE: Gluster, sshfs and others */
};

bool files_is_on_network(const char *path)
{
    struct statfs status;
    if (statfs(path, &status) != 0)
        return true;
    for (size_t i = 0; i < ARRAY_SIZE(network_file_systems); i++) {
        if ((uint32_t)status.f_type == network_file_systems[i])
            return true;
    }
    return false;
}
