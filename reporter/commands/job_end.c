/* job_end.c - nomad-report job-end: gathers the nodes' totals from the job directory, saves the
 * summary there, prints it for the caller to pass on, and then saves the page.
 *
 *   --record              a sampler's record is on stdin; without it, the caller is srun or salloc
 *   --no-directory[=WHY]  report that record alone
 *   --wait=SECONDS        how long the directory may take
 *   --squeue=PATH         may be run, unless PATH is empty
 *   --status=CODE         salloc's exit status
 *   --clock-was-set       while salloc ran, so the time now says nothing of the job's length */
#include "config.h"

#include "common/child.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/identity.h"
#include "common/settings.h"
#include "common/slurm/squeue.h"
#include "common/text.h"
#include "reporter/advise/history.h"
#include "reporter/aspects/energy.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/launcher.h"
#include "reporter/html/job_html.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"
#include "reporter/render/job_text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SHARE_FOR_LATE_NODES 0.5
#define SHARE_FOR_SQUEUE 0.3
#define SHARE_FOR_HISTORY 0.2
#define RETRY_SECONDS 0.03

struct ending {
    struct launcher launcher;
    bool on_node, no_directory, clock_was_set;
    const char *trouble; /* with the directory */
    const char *squeue;
    double seconds, status;
    double began;
};

static int parse_options(struct ending *ending, int argc, char **argv)
{
    static const struct option names[] = {{"record", no_argument, NULL, 'r'},
                                          {"no-directory", optional_argument, NULL, 'n'},
                                          {"wait", required_argument, NULL, 'w'},
                                          {"squeue", required_argument, NULL, 'q'},
                                          {"status", required_argument, NULL, 's'},
                                          {"clock-was-set", no_argument, NULL, 'c'},
                                          {0}};
    int code;
    while ((code = getopt_long(argc, argv, ":", names, NULL)) != -1 && code != '?' && code != ':') {
        ending->on_node |= code == 'r';
        ending->no_directory |= code == 'n';
        ending->clock_was_set |= code == 'c';
        ending->trouble = code == 'n' ? optarg : ending->trouble;
        ending->squeue = code == 'q' && *optarg ? optarg : ending->squeue;
        ending->seconds = code == 'w' ? text_to_number(optarg) : ending->seconds;
        ending->status = code == 's' ? text_to_number(optarg) : ending->status;
    }
    return code == -1 && ending->seconds >= 0 ? 0 : -1;
}

/* It never runs into the last of the time, which saving the summary needs. */
static void add_history(const struct ending *ending, cJSON *document, const struct job *job)
{
    const double share = SHARE_FOR_HISTORY * ending->seconds;
    const double deadline = fmin(clock_now() + share, ending->began + ending->seconds - share);
    if (deadline > clock_now())
        history_add_own(document, job, &(struct settings_flags){0}, deadline);
}

static cJSON *describe(const struct ending *ending, const struct job *job)
{
    energy_set_co2_factor(settings_co2_factor(NULL));
    cJSON *document = document_create(job);
    add_history(ending, document, job);
    progress_add_losses(document, job);
    if (job->covered_host_count < job->host_count)
        document_note(document,
                      "The other nodes' figures did not reach the job's directory. They go to "
                      "the site's database, where \"nomad job %s\" may show them.",
                      job->id);
    if (ending->clock_was_set)
        document_note(document, "The clock was set meanwhile, so the time after the last step "
                                "is left out.");
    const struct request *request = &ending->launcher.request;
    if (request->mode == MODE_SUMMARY && *request->out)
        document_note(document, "out= made no directory; for one, leave out \"summary\".");
    return document;
}

static void print_summary(const cJSON *document)
{
    char *text = job_text(document, text_env_is_utf8(environ), JOB_TEXT_ROWS);
    if (text)
        fputs(text, stdout);
    free(text);
}

static void print_warning(const char *trouble)
{
    char shown[1024];
    text_for_display(shown, sizeof(shown), trouble, (int)sizeof(shown), text_env_is_utf8(environ));
    printf("nomad: no summary: %s\n", shown);
}

static void report_without_directory(const struct ending *ending, const char *trouble)
{
    if (!ending->on_node) {
        print_warning(trouble ? trouble : "there is no job directory");
        return;
    }
    struct job *job = job_create(&ending->launcher.record, 1, NULL);
    cJSON *document = job ? describe(ending, job) : NULL;
    if (trouble && ending->launcher.request.mode == MODE_FULL)
        document_note(document, "Nothing was saved: %s.", trouble);
    if (document)
        print_summary(document);
    cJSON_Delete(document);
    job_destroy(job);
}

static bool save(cJSON *document, const struct jobdir *dir)
{
    json_add_text(document, "directory", dir->shown);
    json_add_text(document, "page", JOBDIR_PAGE);
    char *text = job_text(document, text_env_is_utf8(environ), JOB_TEXT_ROWS);
    char *json = json_format(document);
    const bool saved = text && json &&
                       files_replace(dir->fd, JOBDIR_SUMMARY_TEXT, text, strlen(text)) == 0 &&
                       files_replace(dir->fd, JOBDIR_SUMMARY_JSON, json, strlen(json)) == 0;
    if (!saved) {
        document_note(document, "This summary was not saved: %s.", strerror(errno));
        cJSON_DeleteItemFromObjectCaseSensitive(document, "page");
    }
    free(text);
    free(json);
    return saved;
}

static void print_no_page(const char *trouble)
{
    printf("  " JOBDIR_PAGE " was not saved: %s.\n"
           "  \"nomad job DIR --html FILE\" makes it from the data.\n",
           trouble);
}

/* A NUL first tells the parent that the summary is whole, so that a slow page cannot cost it. */
static void save_page(const cJSON *document, const struct job *job, int dir)
{
    putchar('\0');
    fflush(stdout);
    /* A limit on file size that the summary fits may be too low for the page. */
    signal(SIGXFSZ, SIG_IGN);
    char *page = job_html(document, job);
    if (!page || files_replace(dir, JOBDIR_PAGE, page, strlen(page)) != 0)
        print_no_page(strerror(errno));
    free(page);
}

static bool was_killed(const struct job *job)
{
    bool signalled = job->slurm.state != NULL;
    for (size_t i = 0; i < job->step_count; i++)
        signalled |= job->steps[i].total.signal > 0;
    return signalled;
}

/* Steps write their totals before they end, so only those that are being killed can be late. */
static struct job *gather(const struct ending *ending, int dir, struct record_set *records)
{
    const double deadline = clock_now() + SHARE_FOR_LATE_NODES * ending->seconds;
    for (;;) {
        struct errtext err;
        jobdir_read_totals(dir, records, &err);
        struct job *job = job_create(records->items, records->count, NULL);
        if (!job || job->settled || clock_now() > deadline)
            return job;
        bool running = false;
        for (size_t i = 0; i < job->step_count; i++)
            running |= !known(job->steps[i].total.ended);
        if (!was_killed(job) && (ending->on_node || !running))
            return job;
        job_destroy(job);
        clock_sleep(RETRY_SECONDS);
    }
}

/* The first node asked while the job's other nodes may still have been running. */
static struct job *with_verdict(const struct ending *ending, struct record *own, struct job *job,
                                const struct record_set *records)
{
    const bool in_salloc = known(ending->status);
    const bool killed = in_salloc ? ending->status != 0 : job->signal > 0;
    if (ending->on_node || job->slurm.state || !(in_salloc || killed))
        return job;
    squeue_ask(own, ending->squeue, killed ? SQUEUE_AFTER_KILL : SQUEUE_AFTER_END,
               clock_now() + SHARE_FOR_SQUEUE * ending->seconds);
    job_destroy(job);
    return job_create(records->items, records->count, NULL);
}

static bool first_node_wrote(const struct record_set *records)
{
    for (size_t i = 0; i < records->count; i++) {
        if (records->items[i]->node.first > 0)
            return true;
    }
    return false;
}

static void report_from(const struct ending *ending, struct jobdir *dir)
{
    struct record *own = ending->launcher.record;
    if (!ending->on_node)
        jobdir_read_launches(dir->fd, own);
    const bool nothing_ran = own->launches.count == 0;
    struct record_set records = {0};
    struct job *job = record_set_add(&records, own) == 0 ? gather(ending, dir->fd, &records) : NULL;
    job = job ? with_verdict(ending, own, job, &records) : NULL;
    const bool heard =
        ending->on_node || records.count > 1 || (known(ending->status) && nothing_ran);
    cJSON *document = job && heard ? describe(ending, job) : NULL;
    bool saved = false;
    if (document && !dir->hidden)
        saved = save(document, dir);
    else
        jobdir_remove(dir);
    /* A first node that could not write here has spoken for itself, except to salloc. */
    if (document && (ending->on_node || known(ending->status) || first_node_wrote(&records)))
        print_summary(document);
    else if (known(ending->status))
        print_warning("no node wrote to the job's directory; \"nomad job\" may have the job");
    if (saved)
        save_page(document, job, dir->fd);
    cJSON_Delete(document);
    job_destroy(job);
    record_set_clear(&records);
}

_Noreturn static void report_with_directory(const struct ending *ending)
{
    const struct jobdir_owner owner = launcher_directory(&ending->launcher);
    struct jobdir dir;
    struct errtext err;
    /* An allocation in which no step ran has no directory yet. */
    const bool in_salloc = known(ending->status);
    if ((in_salloc ? jobdir_claim(&dir, &owner, &err) : jobdir_find(&dir, &owner, &err)) == 0)
        report_from(ending, &dir);
    else if (ending->on_node || in_salloc)
        report_without_directory(ending, err.text);
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static int report_in_time(const struct ending *ending)
{
    struct child child;
    if (child_fork(&child, -1, -1) == 0)
        report_with_directory(ending);
    const bool ended = child_wait(&child, clock_now() + ending->seconds);
    const bool done = ended && child.succeeded;
    const char *summary_end = child.output ? memchr(child.output, '\0', child.output_size) : NULL;
    const bool reported = done || summary_end;
    if (reported && child.output)
        fputs(child.output, stdout);
    if (!reported)
        report_without_directory(ending, "the job directory's file system does not answer");
    else if (!done)
        print_no_page(ended ? "its maker was killed" : "it took too long");
    else if (summary_end)
        fputs(summary_end + 1, stdout);
    child_release(&child);
    return reported ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_job_end(int argc, char **argv)
{
    struct ending ending = {.seconds = UNKNOWN, .status = UNKNOWN, .began = clock_now()};
    if (identity_become_user() != 0 || parse_options(&ending, argc, argv) != 0 ||
        launcher_read(&ending.launcher, ending.on_node ? stdin : NULL) != 0) {
        launcher_clear(&ending.launcher);
        return cli_misuse("nomad", "job-end is for the plugin's own use");
    }
    if (known(ending.status)) {
        ending.launcher.record->slurm.exit_code = ending.status;
        ending.launcher.record->slurm.ended = ending.clock_was_set ? UNKNOWN : clock_now();
    }
    int status = EXIT_SUCCESS;
    if (ending.no_directory)
        report_without_directory(&ending, ending.trouble);
    else
        status = report_in_time(&ending);
    launcher_clear(&ending.launcher);
    return status;
}
