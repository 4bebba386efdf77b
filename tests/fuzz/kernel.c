#include "tests/fuzz/support/fuzz.h"

#include "common/files.h"
#include "probes/cgroup.h"
#include "probes/process.h"
#include "probes/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/nomad-fuzz.XXXXXX";
static int root_fd = -1;

static void remove_root(void)
{
    unlinkat(root_fd, "proc/1/cgroup", 0);
    unlinkat(root_fd, "proc/1", AT_REMOVEDIR);
    unlinkat(root_fd, "proc", AT_REMOVEDIR);
    rmdir(root);
}

static void make_root(void)
{
    REQUIRE(mkdtemp(root));
    root_fd = open(root, O_PATH);
    atexit(remove_root);
    REQUIRE(mkdirat(root_fd, "proc", 0700) == 0 && mkdirat(root_fd, "proc/1", 0700) == 0);
    source_set_root(root);
}

static void try_memberships(const char *text, size_t size)
{
    if (root_fd < 0)
        make_root();
    int fd = openat(root_fd, "proc/1/cgroup", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(files_write_all(fd, text, size) == 0);
    files_close(&fd);
    struct cgroup cgroup;
    cgroup_locate(&cgroup, 1);
    REQUIRE(!*cgroup.cpu || after_prefix(cgroup.cpu, "/sys/fs/cgroup"));
    REQUIRE(cgroup.cpu_version == 0 && cgroup.memory_version == 0);
    cgroup_holds(&cgroup, 1);
    cgroup_close(&cgroup);
}

/* The input stands for each kind of file under /proc and /sys. */
void fuzz_one(char *text, size_t size)
{
    struct process_stat stat;
    if (process_parse_stat(text, &stat) == 0)
        REQUIRE(known(stat.own_seconds + stat.reaped_seconds));
    REQUIRE(!(source_value(text, "anon") < 0));
    try_memberships(text, size);
}
