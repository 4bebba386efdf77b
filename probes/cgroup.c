#include "config.h"

#include "common/files.h"
#include "probes/cgroup.h"
#include "probes/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Slurm's CgroupMountpoint can move this, but no supported system does. */
#define MOUNT "/sys/fs/cgroup"
enum { STAT_BYTES = 8192 };

/* One line of /proc/PID/cgroup. */
struct membership {
    const char *controllers; /* empty for v2 */
    char *path;
};

static bool next_membership(char **list, struct membership *line)
{
    while (*list) {
        line->path = strsep(list, "\n");
        strsep(&line->path, ":");
        line->controllers = strsep(&line->path, ":");
        if (line->path)
            return true;
    }
    return false;
}

static bool has_controller(const char *controllers, const char *name)
{
    char list[128], wanted[32];
    snprintf(list, sizeof(list), ",%s,", controllers);
    snprintf(wanted, sizeof(wanted), ",%s,", name);
    return strstr(list, wanted) != NULL;
}

static void set_directory(char directory[CGROUP_MAX_PATH], const char *controller, const char *path,
                          const char *path_end, const char *child)
{
    if (snprintf(directory, CGROUP_MAX_PATH, MOUNT "%s%.*s%s", controller, (int)(path_end - path),
                 path, child) >= CGROUP_MAX_PATH)
        *directory = '\0';
}

static void take_membership(struct cgroup *cgroup, const struct membership *line)
{
    const char *path = line->path;
    const char *job_end = strstr(path, "/step_");
    if (!job_end || job_end == path)
        return;
    const char *step_end = strchrnul(job_end + 1, '/');
    const char *job = memrchr(path, '/', (size_t)(job_end - path));
    job = job ? job : path;
    snprintf(cgroup->step, sizeof(cgroup->step), "%.*s/", (int)(step_end - job), job);
    if (!*line->controllers) {
        /* slurmstepd itself is in the step's other child, "slurm". */
        set_directory(cgroup->cpu, "", path, step_end, "/user");
        set_directory(cgroup->memory, "", path, step_end, "/user");
        set_directory(cgroup->job_memory, "", path, job_end, "");
        cgroup->cpu_version = cgroup->memory_version = 2;
    }
    if (has_controller(line->controllers, "cpuacct")) {
        set_directory(cgroup->cpu, "/cpuacct", path, step_end, "");
        cgroup->cpu_version = 1;
    }
    if (has_controller(line->controllers, "memory")) {
        set_directory(cgroup->memory, "/memory", path, step_end, "");
        set_directory(cgroup->job_memory, "/memory", path, job_end, "");
        cgroup->memory_version = 1;
    }
}

void cgroup_locate(struct cgroup *cgroup, pid_t task)
{
    *cgroup = (struct cgroup){.cpu_fd = -1, .memory_fd = -1, .job_memory_fd = -1};
    char text[CGROUP_LIST_BYTES];
    source_read(NULL, text, sizeof(text), "/proc/%d/cgroup", task);
    char *list = text;
    for (struct membership line; next_membership(&list, &line);)
        take_membership(cgroup, &line);
    if (!*cgroup->cpu || !source_exists("%s/%s", cgroup->cpu,
                                        cgroup->cpu_version == 2 ? "cpu.stat" : "cpuacct.usage"))
        cgroup->cpu_version = 0;
    if (!*cgroup->memory || !source_exists("%s/%s", cgroup->memory, "memory.stat"))
        cgroup->memory_version = 0;
}

void cgroup_close(struct cgroup *cgroup)
{
    files_close(&cgroup->cpu_fd);
    files_close(&cgroup->memory_fd);
    files_close(&cgroup->job_memory_fd);
}

static double read_keyed(int *fd, const char *directory, const char *name, const char *key)
{
    char text[STAT_BYTES];
    source_read(fd, text, sizeof(text), "%s/%s", directory, name);
    return source_value(text, key);
}

void cgroup_read(struct cgroup *cgroup, struct cgroup_reading *reading)
{
    *reading = (struct cgroup_reading){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (cgroup->cpu_version == 2)
        reading->cpu_seconds =
            read_keyed(&cgroup->cpu_fd, cgroup->cpu, "cpu.stat", "usage_usec") / 1e6;
    else if (cgroup->cpu_version == 1)
        reading->cpu_seconds =
            source_number(&cgroup->cpu_fd, "%s/cpuacct.usage", cgroup->cpu) / 1e9;
    if (cgroup->memory_version == 0)
        return;
    const bool v2 = cgroup->memory_version == 2;
    char text[STAT_BYTES];
    source_read(&cgroup->memory_fd, text, sizeof(text), "%s/memory.stat", cgroup->memory);
    reading->anonymous = source_value(text, v2 ? "anon" : "total_rss");
    reading->shared = source_value(text, v2 ? "shmem" : "total_shmem");
    source_read(&cgroup->job_memory_fd, text, sizeof(text), "%s/memory.stat", cgroup->job_memory);
    reading->job_shared = source_value(text, v2 ? "shmem" : "total_shmem");
    /* The kernel counts shared memory as cache too. */
    const double cache = source_value(text, v2 ? "file" : "total_cache") - reading->job_shared;
    reading->job_cache = cache < 0 ? 0 : cache;
}

double cgroup_job_peak_bytes(const struct cgroup *cgroup)
{
    if (cgroup->memory_version == 0)
        return UNKNOWN;
    return source_number(NULL, "%s/%s", cgroup->job_memory,
                         cgroup->memory_version == 2 ? "memory.peak" : "memory.max_usage_in_bytes");
}

double cgroup_job_cpu_seconds(const struct cgroup *cgroup)
{
    const char *job_end = cgroup->cpu_version ? strstr(cgroup->cpu, "/step_") : NULL;
    if (!job_end)
        return UNKNOWN;
    char job[CGROUP_MAX_PATH];
    snprintf(job, sizeof(job), "%.*s", (int)(job_end - cgroup->cpu), cgroup->cpu);
    return cgroup->cpu_version == 2 ? read_keyed(NULL, job, "cpu.stat", "usage_usec") / 1e6
                                    : source_number(NULL, "%s/cpuacct.usage", job) / 1e9;
}

double cgroup_oom_kills(const struct cgroup *cgroup)
{
    if (cgroup->memory_version != 1)
        return cgroup->memory_version == 2
                   ? read_keyed(NULL, cgroup->memory, "memory.events", "oom_kill")
                   : UNKNOWN;
    /* Version 1 counts a kill only in the group that held the process. */
    double kills = read_keyed(NULL, cgroup->memory, "memory.oom_control", "oom_kill");
    DIR *listing = source_list("%s", cgroup->memory);
    for (const char *name; (name = files_next(listing));) {
        char file[NAME_MAX + 32];
        snprintf(file, sizeof(file), "%s/memory.oom_control", name);
        if (after_prefix(name, "task_"))
            kills = add_known(kills, read_keyed(NULL, cgroup->memory, file, "oom_kill"));
    }
    if (listing)
        closedir(listing);
    return kills;
}

double cgroup_swap_bytes(const struct cgroup *cgroup)
{
    if (cgroup->memory_version == 2)
        return source_number(NULL, "%s/memory.swap.current", cgroup->memory);
    return cgroup->memory_version ? read_keyed(NULL, cgroup->memory, "memory.stat", "total_swap")
                                  : UNKNOWN;
}

double cgroup_pressure_seconds(const struct cgroup *cgroup, const char *resource, int *fd)
{
    char text[256] = "";
    if (cgroup->cpu_version == 2)
        source_read(fd, text, sizeof(text), "%s/%s.pressure", cgroup->cpu, resource);
    const char *total = after_prefix(text, "some ") ? strstr(text, " total=") : NULL;
    return total ? (double)strtoull(total + strlen(" total="), NULL, 10) / 1e6 : UNKNOWN;
}

bool cgroup_holds(const struct cgroup *cgroup, pid_t pid)
{
    char text[CGROUP_LIST_BYTES];
    if (!*cgroup->step || source_read(NULL, text, sizeof(text), "/proc/%d/cgroup", pid) <= 0)
        return false;
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = '/';
    return strstr(text, cgroup->step) != NULL;
}

bool cgroup_step_line(pid_t pid, char line[CGROUP_MAX_PATH])
{
    char text[CGROUP_LIST_BYTES];
    source_read(NULL, text, sizeof(text), "/proc/%d/cgroup", pid);
    char *step = strstr(text, "/step_");
    if (step) {
        step[1 + strcspn(step + 1, "/\n")] = '\0';
        const char *before = strrchr(text, '\n');
        if (snprintf(line, CGROUP_MAX_PATH, "%s", before ? before + 1 : text) < CGROUP_MAX_PATH)
            return true;
    }
    *line = '\0';
    return false;
}

bool cgroup_list_has(const char *list, const char *line)
{
    for (const char *at = list; at; at = strchr(at, '\n')) {
        at += *at == '\n';
        const char *rest = after_prefix(at, line);
        if (rest && (*rest == '/' || *rest == '\n'))
            return true;
    }
    return false;
}

static bool move_to(const char *controllers, const char *path, const char *child)
{
    int fd = source_open(O_WRONLY, MOUNT "/%s%s%s/cgroup.procs", controllers, path, child);
    const bool moved = fd >= 0 && write(fd, "0", 1) == 1;
    files_close(&fd);
    return moved;
}

static bool leave(const struct membership *line)
{
    if (*line->controllers) {
        char first[32];
        snprintf(first, sizeof(first), "%.*s", (int)strcspn(line->controllers, ","),
                 line->controllers);
        const bool of_job = strstr(line->path, "/uid_") && strstr(line->path, "/job_");
        return !of_job || move_to(first, "", "");
    }
    char *job_end = strstr(line->path, "/step_");
    char *scope_end = job_end ? memrchr(line->path, '/', (size_t)(job_end - line->path)) : NULL;
    if (!scope_end)
        return true;
    *scope_end = '\0';
    /* "system" is where Slurm keeps a slurmstepd that has no job yet. */
    return move_to("", line->path, "/system") || move_to("", "", "");
}

int cgroup_leave_job(void)
{
    char text[CGROUP_LIST_BYTES];
    source_read(NULL, text, sizeof(text), "/proc/self/cgroup");
    char *list = text;
    bool left = true;
    for (struct membership line; next_membership(&list, &line);)
        left &= leave(&line);
    return left ? 0 : -1;
}
