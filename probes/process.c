#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "probes/process.h"
#include "probes/source.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Field numbers of proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_REAPED_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_REAPED_MAJOR_FAULTS,
    STAT_USER_TICKS,
    STAT_SYSTEM_TICKS,
    STAT_REAPED_USER_TICKS,
    STAT_REAPED_SYSTEM_TICKS,
    STAT_THREADS = 20,
    STAT_START_TICKS = 22,
    STAT_RESIDENT_PAGES = 24,
    STAT_IGNORED_SIGNALS = 33,
};
enum { PF_FORKNOEXEC = 0x40, PF_KTHREAD = 0x200000 };
enum { CPUCLOCK_SCHED = 2, MAX_ENVIRONMENT_BYTES = 1 << 20 };

void process_close(struct process_files *files)
{
    files_close(&files->stat);
    files_close(&files->status);
    files_close(&files->io);
}

/* Several times faster than strtoll(), and stat is read for every process at every sample. Returns
 * what follows the number, or NULL. */
static const char *parse_field(const char *text, long long *field)
{
    text += *text == ' ';
    const bool negative = *text == '-';
    const char *const digits = text + negative;
    unsigned long long value = 0;
    for (text = digits; *text >= '0' && *text <= '9'; text++)
        value = value * 10 + (unsigned)(*text - '0');
    *field = (long long)(negative ? -value : value);
    return text > digits ? text : NULL;
}

int process_parse_stat(const char *text, struct process_stat *stat)
{
    /* The name can hold anything, a parenthesis too, but nothing after it can. */
    const char *const name_start = strchr(text, '('), *const name_end = strrchr(text, ')');
    if (!name_start || !name_end || name_end < name_start || strnlen(name_end, 4) < 4)
        return -1;
    const char *next = name_end + strlen(") S");
    long long field[STAT_IGNORED_SIGNALS + 1];
    for (int i = STAT_PARENT; i <= STAT_IGNORED_SIGNALS; i++) {
        next = parse_field(next, &field[i]);
        if (!next)
            return -1;
    }
    const double tick = 1 / (double)sysconf(_SC_CLK_TCK);
    *stat = (struct process_stat){
        .state = name_end[2],
        .parent = (pid_t)field[STAT_PARENT],
        .session = (pid_t)field[STAT_SESSION],
        .forked = field[STAT_FLAGS] & PF_FORKNOEXEC,
        .of_kernel = field[STAT_FLAGS] & PF_KTHREAD,
        .ignores_children = field[STAT_IGNORED_SIGNALS] & (1 << (SIGCHLD - 1)),
        .has_reaped = field[STAT_REAPED_MINOR_FAULTS] > 0,
        .born = (double)field[STAT_START_TICKS],
        .faults = (double)field[STAT_MINOR_FAULTS],
        .major_faults = (double)field[STAT_MAJOR_FAULTS],
        .reaped_major_faults = (double)field[STAT_REAPED_MAJOR_FAULTS],
        .threads = (double)field[STAT_THREADS],
        .resident_pages = (double)field[STAT_RESIDENT_PAGES],
        .own_seconds = ((double)field[STAT_USER_TICKS] + (double)field[STAT_SYSTEM_TICKS]) * tick,
        .reaped_seconds =
            ((double)field[STAT_REAPED_USER_TICKS] + (double)field[STAT_REAPED_SYSTEM_TICKS]) *
            tick,
    };
    const size_t length = (size_t)(name_end - name_start - 1);
    memcpy(stat->name, name_start + 1,
           length < sizeof(stat->name) ? length : sizeof(stat->name) - 1);
    return 0;
}

int process_read_stat(pid_t pid, struct process_files *files, struct process_stat *stat)
{
    char text[1024];
    source_read(files ? &files->stat : NULL, text, sizeof(text), "/proc/%d/stat", pid);
    return process_parse_stat(text, stat);
}

char process_thread_state(pid_t pid, pid_t thread)
{
    char text[1024];
    struct process_stat stat = {.state = 'X'};
    source_read(NULL, text, sizeof(text), "/proc/%d/task/%d/stat", pid, thread);
    process_parse_stat(text, &stat);
    return stat.state;
}

int process_read_memory(pid_t pid, struct process_files *files, struct process_memory *memory)
{
    /* The list of groups comes before the sizes, and can be long. */
    char text[16384];
    if (source_read(files ? &files->status : NULL, text, sizeof(text), "/proc/%d/status", pid) <= 0)
        return -1;
    *memory = (struct process_memory){.anonymous = source_value(text, "RssAnon") * KIB,
                                      .shared = source_value(text, "RssShmem") * KIB,
                                      .file = source_value(text, "RssFile") * KIB,
                                      .high_water = source_value(text, "VmHWM") * KIB,
                                      .swap = source_value(text, "VmSwap") * KIB};
    return 0;
}

bool process_is_being_killed(pid_t pid)
{
    char text[16384];
    source_read(NULL, text, sizeof(text), "/proc/%d/status", pid);
    const char *const pending = strstr(text, "\nShdPnd:");
    return pending && strtoull(pending + strlen("\nShdPnd:"), NULL, 16) >> (SIGKILL - 1) & 1;
}

static struct process_io parse_io(const char *text)
{
    return (struct process_io){.read_bytes = source_value(text, "rchar"),
                               .write_bytes = source_value(text, "wchar"),
                               .storage_read_bytes = source_value(text, "read_bytes"),
                               .storage_write_bytes = source_value(text, "write_bytes")};
}

int process_read_io(pid_t pid, struct process_files *files, struct process_io *io)
{
    char text[512];
    if (source_read(files ? &files->io : NULL, text, sizeof(text), "/proc/%d/io", pid) <= 0)
        return -1;
    *io = parse_io(text);
    return 0;
}

struct process_io process_threads_io(pid_t pid)
{
    struct process_io sum = PROCESS_IO_UNKNOWN;
    DIR *listing = source_list("/proc/%d/task", pid);
    for (const char *name; (name = files_next(listing));) {
        char text[512];
        source_read(NULL, text, sizeof(text), "/proc/%d/task/%s/io", pid, name);
        const struct process_io io = parse_io(text);
        process_io_add(&sum, &io);
    }
    if (listing)
        closedir(listing);
    return sum;
}

double process_real_uid(pid_t pid)
{
    char text[1024];
    source_read(NULL, text, sizeof(text), "/proc/%d/status", pid);
    return source_value(text, "Uid");
}

double process_cpu_seconds(pid_t pid)
{
    /* The kernel's name for the clock. clock_getcpuclockid() spends a system call to check it. */
    return pid > 0 ? clock_read((clockid_t)(~(unsigned)pid << 3 | CPUCLOCK_SCHED)) : UNKNOWN;
}

double process_proportional_bytes(pid_t pid)
{
    char text[2048];
    source_read(NULL, text, sizeof(text), "/proc/%d/smaps_rollup", pid);
    const double split = source_value(text, "Pss_Anon") + source_value(text, "Pss_Shmem");
    /* Before Linux 5.3 there is only the total, which includes a share of mapped files. */
    return known_or(split, source_value(text, "Pss")) * KIB;
}

/* The environment with a NUL before and after it, for the caller to free; or NULL. */
static char *read_environment(pid_t pid, size_t *size)
{
    int fd = source_open(O_RDONLY, "/proc/%d/environ", pid);
    char *block = fd < 0 ? NULL : malloc(MAX_ENVIRONMENT_BYTES);
    const ssize_t length = block ? read(fd, block + 1, MAX_ENVIRONMENT_BYTES - 2) : -1;
    files_close(&fd);
    if (length <= 0) {
        free(block);
        return NULL;
    }
    block[0] = block[length + 1] = '\0';
    *size = (size_t)length + 1;
    return block;
}

bool process_has_environment(pid_t pid, const char *const variables[])
{
    size_t size = 0;
    char *block = read_environment(pid, &size);
    bool found = block != NULL;
    for (; found && *variables; variables++) {
        char entry[256] = "";
        snprintf(entry + 1, sizeof(entry) - 1, "%s", *variables);
        found = memmem(block, size, entry, strlen(entry + 1) + 2) != NULL;
    }
    free(block);
    return found;
}

const char *process_variable(pid_t pid, const char *name, char *value, size_t size)
{
    size_t block_size = 0;
    char *block = read_environment(pid, &block_size);
    char start[256] = "";
    snprintf(start + 1, sizeof(start) - 1, "%s=", name);
    const size_t length = strlen(start + 1) + 1;
    const char *entry = block ? memmem(block, block_size, start, length) : NULL;
    const bool found = entry != NULL;
    if (found)
        snprintf(value, size, "%s", entry + length);
    free(block);
    return found ? value : NULL;
}

void process_io_add(struct process_io *sum, const struct process_io *io)
{
    sum->read_bytes = add_known(sum->read_bytes, io->read_bytes);
    sum->write_bytes = add_known(sum->write_bytes, io->write_bytes);
    sum->storage_read_bytes = add_known(sum->storage_read_bytes, io->storage_read_bytes);
    sum->storage_write_bytes = add_known(sum->storage_write_bytes, io->storage_write_bytes);
}

void process_io_raise(struct process_io *io, const struct process_io *floor)
{
    io->read_bytes = fmax(io->read_bytes, floor->read_bytes);
    io->write_bytes = fmax(io->write_bytes, floor->write_bytes);
    io->storage_read_bytes = fmax(io->storage_read_bytes, floor->storage_read_bytes);
    io->storage_write_bytes = fmax(io->storage_write_bytes, floor->storage_write_bytes);
}
