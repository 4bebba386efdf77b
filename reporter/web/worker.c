#include "config.h"

#include "common/cause.h"
#include "common/child.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/install.h"
#include "common/text.h"
#include "reporter/web/worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The collector, on the same host, comes first. */
enum { NICENESS = 10 };
enum { DYING_SECONDS = 5, EXIT_CANNOT_RUN = 127 };

#define GLANCE_SECONDS 0.1

static int start(struct child *child, const struct web_settings *settings, const struct call *call,
                 const struct visitor *visitor, int errors)
{
    char program[PATH_MAX], *config = NULL, *database = NULL, *who = NULL, *zone = NULL;
    cJSON *description = visitor_to_json(visitor);
    char *json = cJSON_PrintUnformatted(description);
    cJSON_Delete(description);
    if (json)
        text_setf(&who, VISITOR_VARIABLE "=%s", json);
    if (getenv("TZ"))
        text_setf(&zone, "TZ=%s", getenv("TZ"));
    text_setf(&database, "--db=%s", settings->site.database);
    const bool has_file = access(settings->site.file, F_OK) == 0;
    if (has_file)
        text_setf(&config, "--config=%s", settings->site.file);

    const char *argv[ROUTES_MAX_WORDS + 4] = {install_path(program, INSTALLED_REPORTER)};
    size_t count = 1, i = 0;
    for (; i < call->count && *call->words[i] != '-'; i++)
        argv[count++] = call->words[i];
    argv[count++] = database;
    if (has_file)
        argv[count++] = config;
    for (; i < call->count; i++)
        argv[count++] = call->words[i];

    const pid_t pid =
        who && database && (config || !has_file) ? child_fork_in_session(child, -1, errors) : -1;
    if (pid == 0) {
        setpriority(PRIO_PROCESS, 0, NICENESS);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        static char by_cause[] = CAUSE_VARIABLE "=1";
        if (chdir("/") == 0)
            execve(program, (char *const *)argv,
                   (char *[]){who, by_cause, "LC_ALL=C.UTF-8", zone, NULL});
        _exit(EXIT_CANNOT_RUN);
    }
    free(json);
    free(who);
    free(zone);
    free(database);
    free(config);
    return pid < 0 ? -1 : 0;
}

/* The command's last complaint, without its name. */
static struct errtext read_complaint(int errors)
{
    char text[4096] = "";
    const off_t excess = lseek(errors, 0, SEEK_END) - (off_t)(sizeof(text) - 1);
    const ssize_t size = pread(errors, text, sizeof(text) - 1, excess > 0 ? excess : 0);
    const char *colon = NULL;
    for (const char *line = text; size > 0 && *line; line += strspn(line, "\n")) {
        if (after_prefix(line, "nomad"))
            colon = strstr(line, ": ");
        line += strcspn(line, "\n");
    }
    struct errtext complaint = {"it ended without a word"};
    if (colon)
        errtext_set(&complaint, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    return complaint;
}

/* "cannot read FILE", "FILE:LINE: ..." and the like, which come from all over without a cause. */
static bool is_mishap(const char *complaint)
{
    return *complaint == '/' || after_prefix(complaint, "cannot ") ||
           strstr(complaint, "out of memory");
}

static unsigned status_of(int exit_status, const struct errtext *complaint)
{
    switch (exit_status) {
    case CAUSE_MISSING:
        return is_mishap(complaint->text) ? 503 : 404;
    case EXIT_USAGE:
        return 400;
    case CAUSE_FORBIDDEN:
        return 403;
    case CAUSE_UNFIT:
        return 422;
    case CAUSE_SITE:
        return 503;
    default:
        return 500;
    }
}

static struct outcome failure(const struct call *call, int exit_status, int errors)
{
    struct outcome outcome = {.why = read_complaint(errors)};
    outcome.status = status_of(exit_status, &outcome.why);
    if (outcome.status < 500)
        return outcome;
    text_complain("%s failed: %s", call->route->path, outcome.why.text);
    errtext_set(&outcome.why, "%s; the server's log says why",
                outcome.status == 503 ? "the site's data cannot be read now" : "the report failed");
    return outcome;
}

static struct outcome await(struct child *child, double seconds, const atomic_bool *is_cancelled)
{
    const double deadline = clock_now() + seconds;
    struct outcome outcome = {.status = 503};
    for (;;) {
        const bool has_ended = child_wait(child, fmin(deadline, clock_now() + GLANCE_SECONDS));
        if (child->output_size > ROUTES_MAX_ANSWER_MIB * MIB) {
            outcome.status = 422;
            errtext_set(&outcome.why, "the answer is over %d MiB; ask for less",
                        ROUTES_MAX_ANSWER_MIB);
        } else if (has_ended) {
            outcome.status = 200;
        } else if (*is_cancelled) {
            errtext_set(&outcome.why, "the server is stopping");
        } else if (clock_now() >= deadline) {
            errtext_set(&outcome.why, "the report took over %g s; ask for less", seconds);
        } else {
            continue;
        }
        return outcome;
    }
}

/* child_release() alone would leave a zombie of one that is slow to die. */
static void end(struct child *child)
{
    if (child->pid > 0) {
        kill(-child->pid, SIGKILL);
        kill(child->pid, SIGKILL);
        child_wait(child, clock_now() + DYING_SECONDS);
    }
    child_release(child);
}

struct outcome worker_run(const struct web_settings *settings, const struct call *call,
                          const struct visitor *visitor, const atomic_bool *is_cancelled)
{
    struct outcome outcome = {.status = 503};
    struct child child = {0};
    int errors = memfd_create("errors", MFD_CLOEXEC);
    if (errors < 0 || start(&child, settings, call, visitor, errors) != 0)
        errtext_set(&outcome.why, "cannot start the report: %s", strerror(errno));
    else
        outcome = await(&child, call->route->is_slow ? settings->slow_timeout : settings->timeout,
                        is_cancelled);
    if (outcome.status == 200 && !child.succeeded) {
        outcome = failure(call, child.exit_status, errors);
    } else if (outcome.status == 200) {
        outcome.body = child.output;
        outcome.size = child.output_size;
        child.output = NULL;
    }
    end(&child);
    files_close(&errors);
    return outcome;
}
