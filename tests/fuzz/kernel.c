#include "tests/fuzz/support/root.h"

#include "probes/cgroup.h"
#include "probes/process.h"

static void try_memberships(const char *text, size_t size)
{
    root_link((const char *const[]){"proc/1/cgroup"}, 1);
    root_set_input(text, size);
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
