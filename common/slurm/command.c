#include "config.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/slurm/command.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_ERROR_BYTES = 2048, EXIT_CANNOT_RUN = 127, MAX_LINE_MIB = 32, MAX_LINES = 10000000 };

struct slurm_command {
    char name[32];
    struct child child;
    FILE *output;
    double timeout_seconds, deadline;
    bool timed_out;
    int max_mib;
    size_t bytes, lines, line_bytes; /* of its output so far, and of the last line */
    struct errtext excess;           /* the limit that those have passed */
    int errors_fd;
    char errors[KEPT_ERROR_BYTES + 1]; /* the end of its stderr */
    size_t errors_size;
    enum command_result start_result;
    struct errtext start_failure;
};

static char site_directory[PATH_MAX];

void slurm_commands_from(const char *directory)
{
    if (!same(site_directory, directory))
        snprintf(site_directory, sizeof(site_directory), "%s", directory);
}

static bool is_in(char path[PATH_MAX], const char *directory, size_t length, const char *name)
{
    struct stat status;
    return *directory == '/' &&
           snprintf(path, PATH_MAX, "%.*s/%s", (int)length, directory, name) < PATH_MAX &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode) && euidaccess(path, X_OK) == 0;
}

int slurm_command_find(char path[PATH_MAX], const char *name, struct errtext *err)
{
    if (*site_directory) {
        return is_in(path, site_directory, strlen(site_directory), name)
                   ? 0
                   : errtext_set(err, "%s is not in %s (slurm_bin)", name, site_directory);
    }
    for (const char *rest = text_env(environ, "PATH"); rest && *rest;) {
        const size_t length = strcspn(rest, ":");
        if (is_in(path, rest, length, name))
            return 0;
        rest += length + (rest[length] == ':');
    }
    /* The PATH of cron and systemd seldom leads to a Slurm that was built from source. */
    const char *const squeue = NOMAD_SQUEUE;
    const char *slash = strrchr(squeue, '/');
    if (slash && is_in(path, squeue, (size_t)(slash - squeue), name))
        return 0;
    return errtext_set(err, "%s is not installed, or not on PATH", name);
}

/* SQUEUE_, SACCT_ and the like would change the answer, so only the way to the cluster and the
 * time zone are passed on. */
_Noreturn static void exec_command(const char *path, const char *const argv[], pid_t parent)
{
    static const char *const passed_on[] = {"SLURM_CONF=", "SLURM_CONF_SERVER=", "TZ="};
    const char *env[4 + ARRAY_SIZE(passed_on) + 1] = {"PATH=/usr/bin:/bin", "LC_ALL=C",
                                                      "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"};
    size_t count = 4;
    for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++) {
        char **entry = environ;
        while (*entry && !after_prefix(*entry, passed_on[i]))
            entry++;
        if (*entry)
            env[count++] = *entry;
    }
    /* It has a session of its own, so nothing else would end it if we were killed. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execve(path, (char *const *)argv, (char *const *)env);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", path, strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

static enum command_result spawn(struct slurm_command *command, const char *const argv[])
{
    char path[PATH_MAX];
    if (slurm_command_find(path, argv[0], &command->start_failure) != 0)
        return COMMAND_MISSING;
    int errors[2] = {-1, -1};
    const pid_t parent = getpid();
    const pid_t pid =
        pipe2(errors, O_CLOEXEC) == 0 ? child_fork(&command->child, -1, errors[1]) : -1;
    if (pid == 0)
        exec_command(path, argv, parent);
    if (pid < 0)
        errtext_set(&command->start_failure, "cannot run %s: %s", path, strerror(errno));
    command->errors_fd = errors[0];
    files_close(&errors[1]);
    return pid < 0 ? COMMAND_FAILED : COMMAND_OK;
}

static void read_errors(struct slurm_command *command)
{
    if (command->errors_size == KEPT_ERROR_BYTES) {
        command->errors_size /= 2;
        memmove(command->errors, command->errors + command->errors_size, command->errors_size);
    }
    const ssize_t size = read(command->errors_fd, command->errors + command->errors_size,
                              KEPT_ERROR_BYTES - command->errors_size);
    if (size > 0)
        command->errors_size += (size_t)size;
    else if (size == 0 || errno != EINTR)
        files_close(&command->errors_fd);
    command->errors[command->errors_size] = '\0';
}

static bool is_within_limits(struct slurm_command *command, const char *piece, size_t size)
{
    command->bytes += size;
    command->line_bytes += size;
    for (const char *at = piece, *end = piece + size;
         (at = memchr(at, '\n', (size_t)(end - at)));) {
        command->lines++;
        command->line_bytes = (size_t)(end - ++at);
    }
    struct errtext *excess = &command->excess;
    if (command->line_bytes > MAX_LINE_MIB << 20)
        errtext_set(excess, "%s printed a line of over %d MiB", command->name, MAX_LINE_MIB);
    else if (command->lines > MAX_LINES)
        errtext_set(excess, "%s printed over %d lines", command->name, MAX_LINES);
    else if (command->bytes > (size_t)command->max_mib << 20)
        errtext_set(excess, "%s printed over %d MiB", command->name, command->max_mib);
    return !*excess->text;
}

static bool is_cut_off(const struct slurm_command *command)
{
    return command->timed_out || *command->excess.text;
}

/* Reads stderr meanwhile, which would stall the command once its pipe was full. */
static ssize_t read_output(void *cookie, char *buffer, size_t size)
{
    struct slurm_command *command = cookie;
    while (command->child.pid > 0 && !is_cut_off(command)) {
        struct pollfd ends[] = {{.fd = command->child.output_fd, .events = POLLIN},
                                {.fd = command->errors_fd, .events = POLLIN}};
        const int patience = clock_poll_timeout(command->deadline);
        command->timed_out = patience == 0;
        if (command->timed_out || poll(ends, ARRAY_SIZE(ends), patience) <= 0)
            continue;
        if (ends[1].revents) {
            read_errors(command);
            continue;
        }
        const ssize_t got = read(ends[0].fd, buffer, size);
        if (got > 0 && !is_within_limits(command, buffer, (size_t)got))
            return 0;
        if (got >= 0 || errno != EINTR)
            return got;
    }
    return 0;
}

struct slurm_command *slurm_command_start(const char *const argv[], double timeout_seconds,
                                          int max_mib)
{
    struct slurm_command *command = calloc(1, sizeof(*command));
    if (command)
        command->output = fopencookie(command, "r", (cookie_io_functions_t){.read = read_output});
    if (!command || !command->output) {
        free(command);
        return NULL;
    }
    snprintf(command->name, sizeof(command->name), "%s", argv[0]);
    command->timeout_seconds = timeout_seconds;
    command->deadline = clock_now() + timeout_seconds;
    command->max_mib = max_mib;
    command->errors_fd = -1;
    command->start_result = spawn(command, argv);
    return command;
}

FILE *slurm_command_output(const struct slurm_command *command)
{
    return command->output;
}

/* Its last line of stderr, less the "sacct: error: " that Slurm may put first. */
static const char *last_complaint(struct slurm_command *command)
{
    const char *last = "";
    text_repair(command->errors);
    for (char *rest = command->errors; rest;) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        last = *line ? line : last;
    }
    const char *const leads[] = {command->name, ": ", "error: ", "fatal: "};
    for (size_t i = 0; i < ARRAY_SIZE(leads); i++) {
        const char *rest = after_prefix(last, leads[i]);
        last = rest ? rest : last;
    }
    return last;
}

static enum command_result explain_failure(struct slurm_command *command, struct errtext *err)
{
    static const struct {
        const char *words, *meaning;
    } absences[] = {
        {"Could not establish a configuration source", "this host has no slurm.conf"},
        {"accounting storage is disabled", "Slurm's accounting is off"},
        {"not running a supported accounting_storage plugin", "Slurm's accounting is off"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(absences); i++) {
        if (strstr(command->errors, absences[i].words)) {
            errtext_set(err, "%s", absences[i].meaning);
            return COMMAND_MISSING;
        }
    }
    const char *complaint = last_complaint(command);
    const char *colon = *complaint ? ": " : "";
    if (command->timed_out)
        errtext_set(err, "%s did not answer in %g s%s%s", command->name, command->timeout_seconds,
                    colon, complaint);
    else
        errtext_set(err, "%s failed%s%s", command->name, colon, complaint);
    return COMMAND_FAILED;
}

static enum command_result await_end(struct slurm_command *command, struct errtext *err)
{
    if (command->start_result != COMMAND_OK) {
        *err = command->start_failure;
        return command->start_result;
    }
    const bool has_more = getc(command->output) != EOF;
    if (*command->excess.text) {
        *err = command->excess;
        return COMMAND_FAILED;
    }
    if ((has_more && !command->timed_out) || ferror(command->output)) {
        errtext_set(err, "%s's output was not read to its end", command->name);
        return COMMAND_FAILED;
    }
    if (!command->timed_out)
        command->timed_out = !child_wait(&command->child, command->deadline);
    if (command->child.succeeded)
        return COMMAND_OK;
    if (command->errors_fd >= 0 && clock_await(command->errors_fd, POLLIN, 0))
        read_errors(command);
    return explain_failure(command, err);
}

enum command_result slurm_command_finish(struct slurm_command *command, struct errtext *err)
{
    const enum command_result result = await_end(command, err);
    fclose(command->output);
    child_release(&command->child);
    files_close(&command->errors_fd);
    free(command);
    return result;
}

enum command_result slurm_command_run(const char *const argv[], double timeout_seconds,
                                      slurm_line_f take, void *context, struct errtext *err)
{
    struct slurm_command *command = slurm_command_start(argv, timeout_seconds, COMMAND_MAX_MIB);
    if (!command) {
        errtext_set(err, "cannot run %s: out of memory", argv[0]);
        return COMMAND_FAILED;
    }
    struct errtext refusal;
    char *line = NULL;
    size_t size = 0, number = 0;
    bool refused = false;
    while (!refused && getline(&line, &size, command->output) > 0 && !is_cut_off(command)) {
        number++;
        line[strcspn(line, "\n")] = '\0';
        refused = take(context, line, &refusal) != 0;
    }
    free(line);
    /* A command that fails may say so on stdout, and its failure is then the better reason. */
    const bool has_more = refused && ungetc(getc(command->output), command->output) != EOF;
    const enum command_result result = slurm_command_finish(command, err);
    if (!refused || (result != COMMAND_OK && !has_more))
        return result;
    errtext_set(err, "line %zu from %s: %s", number, argv[0], refusal.text);
    return COMMAND_FAILED;
}
