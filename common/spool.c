#include "config.h"

#include "common/files.h"
#include "common/spool.h"
#include "common/way.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".jsonl"

int spool_open(const char *spool, const char *folder, struct errtext *err)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof(path), "%s/%s", spool, folder) >= (int)sizeof(path))
        return errtext_set(err, "the spool's path is too long");
    char *slash = strrchr(path, '/');
    *slash = '\0';
    int parent = way_open_folder(path, true, err);
    *slash = '/';
    if (parent < 0)
        return errtext_set(err, "cannot open %s: %s", path, err->text);
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int fd = openat(parent, slash + 1, flags);
    if (fd < 0 && errno == ENOENT && (mkdirat(parent, slash + 1, 0700) == 0 || errno == EEXIST))
        fd = openat(parent, slash + 1, flags);
    files_close(&parent);
    if (fd < 0)
        return errtext_set(err, "cannot open %s: %s", path, strerror(errno));
    /* Whoever else could write here could forge records and pose as a sampler. */
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_uid != geteuid() ||
        ((status.st_mode & 077) && fchmod(fd, 0700) != 0)) {
        close(fd);
        return errtext_set(err, "%s must belong to uid %u alone", path, geteuid());
    }
    return fd;
}

const char *spool_file_name(char file_name[NAME_MAX + 1], const struct spool_name *name)
{
    snprintf(file_name, NAME_MAX + 1, "%s.%" PRIu32 ".%" PRIu64 ".%s" SUFFIX, name->job, name->uid,
             name->started_ms, name->node);
    return file_name;
}

int spool_create_record(const char *spool, const struct spool_name *name, struct errtext *err)
{
    int active = spool_open(spool, SPOOL_ACTIVE, err);
    if (active < 0)
        return -1;
    char file_name[NAME_MAX + 1];
    spool_file_name(file_name, name);
    int fd = openat(active, file_name, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* A collector that sees the empty file leaves it alone, so this cannot be refused. */
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0) {
        errtext_set(err, "cannot write to the spool %s: %s", spool, strerror(errno));
        files_close(&fd);
    }
    files_close(&active);
    return fd;
}

int spool_parse_name(struct spool_name *name, const char *file_name)
{
    char uid[11], started[17];
    int node_at = 0;
    if (sscanf(file_name, "%31[a-z0-9-].%10[0-9].%16[0-9].%n", name->job, uid, started, &node_at) <
            3 ||
        node_at == 0)
        return -1;
    const char *node = file_name + node_at;
    const char *suffix = strrchr(node, '.');
    const unsigned long long owner = strtoull(uid, NULL, 10);
    if (!same(suffix, SUFFIX) || suffix == node || (size_t)(suffix - node) >= sizeof(name->node) ||
        owner > UINT32_MAX)
        return -1;
    snprintf(name->node, sizeof(name->node), "%.*s", (int)(suffix - node), node);
    name->uid = (uint32_t)owner;
    name->started_ms = strtoull(started, NULL, 10);
    return 0;
}
