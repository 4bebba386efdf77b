#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "probes/source.h"
#include "sampler/client.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct reaped nothing_known = {
    UNKNOWN, UNKNOWN, UNKNOWN, {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}, UNKNOWN, UNKNOWN, UNKNOWN};

struct message client_message(enum message_kind kind)
{
    return (struct message){.version = MESSAGE_VERSION,
                            .kind = kind,
                            .time = clock_read(CLOCK_BOOTTIME),
                            .parent_resident_bytes = UNKNOWN,
                            .cpus = UNKNOWN,
                            .job_cores = UNKNOWN,
                            .job_memory_bytes = UNKNOWN,
                            .exit_code = UNKNOWN,
                            .signal = UNKNOWN,
                            .reaped = nothing_known};
}

static void add_entry(struct client *client, const char *name, const char *equals,
                      const char *value)
{
    const size_t room = sizeof(client->env) - client->env_bytes;
    const int length =
        snprintf(client->env + client->env_bytes, room, "%s%s%s", name, equals, value);
    if (length > 0 && (size_t)length < room)
        client->env_bytes += (uint32_t)length + 1;
}

void client_add_variable(struct client *client, const char *name, const char *value)
{
    add_entry(client, name, "=", value ? value : "");
}

void client_add_environment(struct client *client, char *const env[])
{
    static const char *const prefixes[] = {"SLURM_JOB_",
                                           "SLURM_NTASKS",
                                           "SLURM_CPUS_PER_TASK",
                                           "SLURM_MEM_PER_",
                                           "SLURM_CLUSTER_NAME=",
                                           "SLURM_RESTART_COUNT=",
                                           "SLURM_STEP_GPUS=",
                                           "SLURM_GPUS_ON_NODE=",
                                           "SLURM_SHARDS_ON_NODE=",
                                           "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=",
                                           "SLURM_TOPOLOGY_ADDR",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "ROCR_VISIBLE_DEVICES=",
                                           "LC_ALL=",
                                           "LC_CTYPE=",
                                           "LANG="};
    for (; env && *env; env++) {
        for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
            if (after_prefix(*env, prefixes[i]))
                add_entry(client, *env, "", "");
        }
    }
}

/* Returns the bytes that were read to learn it. */
static double subtract_io(struct process_io *io, pid_t pid, const char *thread)
{
    char text[512];
    const long length = source_read(NULL, text, sizeof(text), "/proc/%d/task/%s/io", pid, thread);
    if (length <= 0)
        return 0;
    const struct process_io own = {-source_value(text, "rchar"), -source_value(text, "wchar"),
                                   -source_value(text, "read_bytes"),
                                   -source_value(text, "write_bytes")};
    process_io_add(io, &own);
    return (double)length;
}

/* A process's I/O is that of its threads and of the children that it has reaped. */
static struct process_io reaped_io(pid_t pid)
{
    struct process_io threads = {0}, io = PROCESS_IO_UNKNOWN;
    DIR *listing = source_list("/proc/%d/task", pid);
    double read_since = 0;
    for (const char *name; (name = files_next(listing));) {
        const double length = subtract_io(&threads, pid, name);
        if (read_since > 0 || strtol(name, NULL, 10) == syscall(SYS_gettid))
            read_since += length;
    }
    if (listing && process_read_io(pid, NULL, &io) == 0) {
        threads.read_bytes -= read_since;
        process_io_add(&io, &threads);
    }
    if (listing)
        closedir(listing);
    return io;
}

static struct reaped read_reaped(const struct client *client)
{
    const pid_t parent = client->parent;
    struct reaped reaped = nothing_known;
    struct rusage usage = client->parents_children ? *client->parents_children : (struct rusage){0};
    struct process_stat stat;
    if (parent == getpid() ? getrusage(RUSAGE_CHILDREN, &usage) == 0
                           : client->parents_children != NULL) {
        reaped.cpu_seconds =
            clock_from_timeval(usage.ru_utime) + clock_from_timeval(usage.ru_stime);
        reaped.max_resident_bytes = (double)usage.ru_maxrss * KIB;
        reaped.faults = (double)usage.ru_minflt;
        reaped.major_faults = (double)usage.ru_majflt;
        reaped.voluntary_switches = (double)usage.ru_nvcsw;
        reaped.involuntary_switches = (double)usage.ru_nivcsw;
    } else if (process_read_stat(parent, NULL, &stat) == 0) {
        reaped.cpu_seconds = stat.reaped_seconds;
        reaped.major_faults = stat.reaped_major_faults;
    }
    reaped.io = reaped_io(parent);
    return reaped;
}

/* Under contain_spank the parent will reap this process too, and what it has read is no task's. */
static void add_own_io(struct process_io *io)
{
    struct process_io negated = {0};
    char thread[16];
    snprintf(thread, sizeof(thread), "%d", getpid());
    const double length = subtract_io(&negated, getpid(), thread);
    io->read_bytes += length - negated.read_bytes;
    io->write_bytes -= negated.write_bytes;
}

void client_describe_parent(struct client *client, struct message *begin)
{
    char status[16384];
    source_read(NULL, status, sizeof(status), "/proc/%d/status", client->parent);
    begin->parent = client->parent;
    begin->session = getsid(client->parent);
    begin->parent_resident_bytes = source_value(status, "VmRSS") * KIB;
    client->before = read_reaped(client);
    if (client->parent != getpid())
        add_own_io(&client->before.io);
    char log[PATH_MAX] = "";
    if (readlink("/proc/self/fd/2", log, sizeof(log) - 1) > 0)
        client_add_variable(client, MESSAGE_ENV_STDERR, log);
}

static double growth(double now, double before)
{
    return now < before ? 0 : now - before;
}

void client_count_reaped(const struct client *client, struct message *end)
{
    const struct reaped now = read_reaped(client), *before = &client->before;
    end->reaped = (struct reaped){
        .cpu_seconds = growth(now.cpu_seconds, before->cpu_seconds),
        /* A maximum that has not moved is that of a helper which ran before the tasks. */
        .max_resident_bytes =
            now.max_resident_bytes > before->max_resident_bytes ? now.max_resident_bytes : UNKNOWN,
        .faults = growth(now.faults, before->faults),
        .major_faults = growth(now.major_faults, before->major_faults),
        .voluntary_switches = growth(now.voluntary_switches, before->voluntary_switches),
        .involuntary_switches = growth(now.involuntary_switches, before->involuntary_switches),
        .io = {growth(now.io.read_bytes, before->io.read_bytes),
               growth(now.io.write_bytes, before->io.write_bytes),
               growth(now.io.storage_read_bytes, before->io.storage_read_bytes),
               growth(now.io.storage_write_bytes, before->io.storage_write_bytes)},
    };
}

void client_add_status(struct message *end, int status)
{
    if (WIFSIGNALED(status) && !(end->signal > 0))
        end->signal = WTERMSIG(status);
    if (end->signal > 0)
        end->exit_code = UNKNOWN;
    else if (!(end->exit_code >= WEXITSTATUS(status)))
        end->exit_code = WEXITSTATUS(status);
}

static enum client_result await_reply(struct client *client, double deadline)
{
    /* Replies to messages that we gave up on may come first. */
    while (clock_await(client->fd, POLLIN, deadline)) {
        const ssize_t size = recv(client->fd, &client->reply, sizeof(client->reply), MSG_DONTWAIT);
        if (size <= (ssize_t)offsetof(struct reply, text))
            return CLIENT_LOST;
        ((char *)&client->reply)[size - 1] = '\0';
        client->reply.log[sizeof(client->reply.log) - 1] = '\0';
        if (client->reply.serial == client->serial)
            return CLIENT_ANSWERED;
    }
    return CLIENT_SILENT;
}

enum client_result client_exchange(struct client *client, struct message *message, double seconds)
{
    const double deadline = clock_now() + seconds;
    message->serial = ++client->serial;
    message->seconds_to_answer = seconds;
    message->task_count = message->kind == MESSAGE_BEGIN ? client->task_count : 0;
    message->env_bytes = client->env_bytes;
    struct iovec parts[] = {{message, sizeof(*message)},
                            {client->tasks, message->task_count * sizeof(pid_t)},
                            {client->env, client->env_bytes}};
    const struct msghdr packet = {.msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts)};
    client->env_bytes = 0;
    enum client_result result;
    if (sendmsg(client->fd, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        result = errno == EAGAIN ? CLIENT_SILENT : CLIENT_LOST;
    else
        result = await_reply(client, deadline);
    if (result != CLIENT_ANSWERED)
        client->reply.text[0] = '\0';
    return result;
}
