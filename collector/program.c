#include "config.h"

#include "collector/program.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/install.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 1200 };

static _Noreturn void become(const char *path, const struct settings *settings,
                             const char *const arguments[])
{
    const char *argv[PROGRAM_MAX_ARGUMENTS + 6] = {path};
    size_t count = 1;
    while (*arguments && count <= PROGRAM_MAX_ARGUMENTS)
        argv[count++] = *arguments++;
    argv[count++] = "--db";
    argv[count++] = settings->database;
    /* The default file need not exist, but one that is named must. */
    argv[count++] = access(settings->file, F_OK) == 0 ? "--config" : NULL;
    argv[count] = settings->file;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execv(path, (char *const *)argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", path, strerror(errno));
    _exit(EXIT_FAILURE);
}

static cJSON *take_output(const struct child *child, const char *path, struct errtext *note)
{
    cJSON *document = child->succeeded ? cJSON_Parse(child->output) : NULL;
    if (!child->output) {
        errtext_set(note, "%s ended without a word", path);
    } else if (!document) {
        const char *reason = after_prefix(child->output, "nomad: ");
        reason = reason ? reason : child->output;
        errtext_set(note, "%.*s", (int)strcspn(reason, "\n"), reason);
    }
    return document;
}

static cJSON *run(struct errand *errand, const char *installed, const char *const arguments[])
{
    char path[PATH_MAX];
    install_path(path, installed);
    struct child child = {0};
    cJSON *document = NULL;
    const pid_t pid = child_fork(&child, -1, -1);
    if (pid == 0)
        become(path, errand->settings, arguments);
    if (pid < 0)
        errtext_set(&errand->note, "cannot start %s: %s", path, strerror(errno));
    else if (!child_wait(&child, clock_now() + TIMEOUT_SECONDS))
        errtext_set(&errand->note, "%s did not end in %d s", path, TIMEOUT_SECONDS);
    else
        document = take_output(&child, path, &errand->note);
    child_release(&child);
    return document;
}

enum outcome program_run(struct errand *errand, const struct program *program,
                         const char *const arguments[])
{
    cJSON *document = run(errand, program->installed, arguments);
    if (!document)
        return OUTCOME_FAILED;
    for (size_t i = 0; i < ARRAY_SIZE(program->counts) && program->counts[i]; i++)
        errand->rows += (size_t)known_or(json_get_figure(document, program->counts[i]), 0);
    cJSON_Delete(document);
    if (errand->rows > 0)
        return OUTCOME_OK;
    errtext_set(&errand->note, "%s", program->why_empty);
    return OUTCOME_EMPTY;
}
