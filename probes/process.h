/* process.h - what /proc says of one process. Sizes are bytes. */
#ifndef PROCESS_H
#define PROCESS_H

#include "common/base.h"

#include <sys/types.h>

struct process_io {
    double read_bytes, write_bytes, storage_read_bytes, storage_write_bytes;
};

#define PROCESS_IO_UNKNOWN ((struct process_io){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN})

struct process_stat {
    char name[16]; /* the user's text */
    char state;    /* of its first thread: R, S, D, T, Z... */
    pid_t parent, session;
    bool forked;           /* it has not called exec, so it may share pages with its relatives */
    bool of_kernel;        /* one of the kernel's own threads */
    bool ignores_children; /* so their use is never added to its own */
    bool has_reaped;       /* so its I/O counts are not its own alone */
    double born;           /* clock ticks since boot; tells it from a later process with its pid */
    double faults, major_faults, reaped_major_faults;
    double threads, resident_pages;
    double own_seconds, reaped_seconds;
};

/* UNKNOWN for a process that has exited. */
struct process_memory {
    double anonymous, shared, file, high_water, swap;
};

/* Descriptors kept between readings. */
struct process_files {
    int stat, status, io;
};

#define PROCESS_FILES_CLOSED ((struct process_files){-1, -1, -1})
void process_close(struct process_files *files);

/* Each returns 0, or -1 and changes nothing if the process is gone or cannot be read. files may be
 * NULL for a single reading. */
int process_read_stat(pid_t pid, struct process_files *files, struct process_stat *stat);
int process_read_memory(pid_t pid, struct process_files *files, struct process_memory *memory);
/* Includes the children that the process has reaped. */
int process_read_io(pid_t pid, struct process_files *files, struct process_io *io);
/* That of its living threads alone. */
struct process_io process_threads_io(pid_t pid);
/* The second half of process_read_stat(). */
int process_parse_stat(const char *text, struct process_stat *stat);

/* The state of one thread; X if it has gone. */
char process_thread_state(pid_t pid, pid_t thread);
/* Its real uid, which running a set-uid program does not change; or UNKNOWN. */
double process_real_uid(pid_t pid);
/* CPU time of all its threads, to the nanosecond and with no file to read; or UNKNOWN. */
double process_cpu_seconds(pid_t pid);
/* Its share of its anonymous and shared pages, or UNKNOWN. Costs about 16 ms for each GiB. */
double process_proportional_bytes(pid_t pid);
/* Whether it has been sent SIGKILL. A large process takes a while to go. */
bool process_is_being_killed(pid_t pid);
/* Whether the environment that it started with holds every NAME=VALUE of a NULL-ended list. */
bool process_has_environment(pid_t pid, const char *const variables[]);
/* Copy one variable of that environment. Returns value, or NULL if it is not there. A task has its
 * own environment only once stat.forked is false. */
const char *process_variable(pid_t pid, const char *name, char *value, size_t size);

void process_io_add(struct process_io *sum, const struct process_io *io);
/* Raise each figure of io to at least that of floor. */
void process_io_raise(struct process_io *io, const struct process_io *floor);

#endif
