#include "config.h"

#include "common/files.h"
#include "probes/process.h"
#include "probes/source.h"
#include "sampler/gpu/tenants.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_GENERATIONS = 64 };

enum kinship { OWN, UNTRACED, NEIGHBOUR, STRANGER, SYSTEM };

static bool belongs_to_step(const struct process_stat *stat, const struct gpu_claim *claim)
{
    for (size_t i = 0; i < claim->step_count; i++) {
        /* Under Slurm an orphan keeps its step's session. nomad run adopts its orphans. */
        if (stat->parent == claim->steps[i].parent ||
            (claim->under_slurm && stat->session == claim->steps[i].session))
            return true;
    }
    return false;
}

static bool descends_from_step(pid_t pid, const struct gpu_claim *claim)
{
    for (int left = MAX_GENERATIONS; left > 0 && pid > 1; left--) {
        struct process_stat stat;
        const bool found = process_read_stat(pid, NULL, &stat) == 0;
        if (!found || belongs_to_step(&stat, claim))
            return found;
        pid = stat.parent;
    }
    return false;
}

static enum kinship kinship_of(pid_t pid, const struct gpu_claim *claim)
{
    if (descends_from_step(pid, claim))
        return OWN;
    struct stat folder;
    int fd = source_open(O_PATH, "/proc/%d", pid);
    const bool visible = fd >= 0 && fstat(fd, &folder) == 0;
    files_close(&fd);
    /* It has just exited, or is outside our pid namespace, or /proc hides it as another user's. */
    if (!visible)
        return kill(pid, 0) != 0 && errno == EPERM ? STRANGER : UNTRACED;
    if (folder.st_uid != geteuid())
        return folder.st_uid == 0 ? SYSTEM : STRANGER;
    /* On a card that is the job's alone, it is a daemon of the job, such as an MPS server. */
    return claim->under_slurm && !claim->is_share ? UNTRACED : NEIGHBOUR;
}

struct gpu_tenants gpu_tenants_of(const struct gpu_devices *devices, size_t index,
                                  const struct gpu_claim *claim)
{
    struct gpu_process found[GPU_MAX_PROCESSES];
    const int count = gpu_list_processes(devices, index, found);
    struct gpu_tenants tenants = {.count = count < 0 ? UNKNOWN : 0,
                                  .memory_bytes = count < 0 ? UNKNOWN : 0};
    for (int i = 0; i < count; i++) {
        const enum kinship kinship = kinship_of(found[i].pid, claim);
        tenants.has_own |= kinship == OWN;
        tenants.has_neighbour |= kinship == NEIGHBOUR;
        tenants.has_stranger |= kinship == STRANGER;
        if (kinship == OWN || kinship == UNTRACED) {
            tenants.count++;
            tenants.memory_bytes += found[i].memory_bytes;
        }
    }
    return tenants;
}
