#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/jobdir.h"
#include "common/text.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"
#include "reporter/job/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SUMMARY_MIB = 64 };

static size_t line_at(const char *text, const char *place)
{
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static cJSON *parse_summary(char *text, const char *path, struct errtext *err)
{
    text_repair(text);
    const char *end = text;
    errno = 0;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    const double format = json_get_figure(document, "format");
    if (format == DOCUMENT_FORMAT && json_get_text(json_get(document, "job"), "id"))
        return document;
    if (!*text)
        errtext_set(err, "%s is empty", path);
    else if (!document && errno == ENOMEM)
        errtext_set(err, "cannot read %s: out of memory", path);
    else if (!document)
        errtext_set(err, "%s:%zu: not valid JSON at \"%.*s\"", path, line_at(text, end),
                    (int)fmin((double)strcspn(end, "\r\n"), 20), end);
    else if (format > DOCUMENT_FORMAT)
        errtext_set(err, "%s: format %.0f needs a newer version of nomad", path, format);
    else
        errtext_set(err,
                    "%s: not a job's summary: it needs \"format\": 1 and a job's \"id\" as text",
                    path);
    cJSON_Delete(document);
    return NULL;
}

static cJSON *read_summary(const char *path, struct errtext *err)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    char *text = NULL;
    cJSON *document = NULL;
    if (fd >= 0 && fstat(fd, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > MAX_SUMMARY_MIB << 20))
        errtext_set(err, "%s is not a plain file of at most %d MiB", path, MAX_SUMMARY_MIB);
    else if (fd < 0 || !(text = calloc((size_t)status.st_size + 1, 1)) ||
             read(fd, text, (size_t)status.st_size) < 0)
        errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    else
        document = parse_summary(text, path, err);
    free(text);
    files_close(&fd);
    return document;
}

static void explain_empty(int dir, const char *path, struct errtext *err)
{
    if (faccessat(dir, ".run", F_OK, 0) == 0)
        errtext_set(err, "%s has no figures yet; they come a second after a step starts", path);
    else
        errtext_set(err, "%s holds no job's data", path);
}

static cJSON *describe(struct record_set *records, enum standing standing, bool asks_slurm)
{
    struct job *job = records->count > 0 ? job_create(records->items, records->count, NULL) : NULL;
    if (job && asks_slurm && !same(progress_status(job, standing, clock_now()), PROGRESS_ENDED)) {
        standing = standing_ask(job, records);
        job_destroy(job);
        job = job_create(records->items, records->count, NULL);
    }
    cJSON *document = job ? progress_document(job, standing, clock_now()) : NULL;
    job_destroy(job);
    return document;
}

static cJSON *read_totals(const char *path, enum standing standing, bool asks_slurm,
                          struct errtext *err)
{
    int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0) {
        errtext_set(err, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    struct record_set records = {0};
    const bool damaged = jobdir_read_totals(dir, &records, err) != 0;
    cJSON *document = describe(&records, standing, asks_slurm);
    if (json_first(json_get(document, "progress"), "silent_nodes") &&
        !progress_is(document, PROGRESS_RUNNING))
        document_note(document, "It left no summary, so this is what its nodes last wrote.");
    else if (!progress_is(document, PROGRESS_RUNNING))
        document_note(document, "It has no summary yet, so this is what its nodes last wrote.");
    if (damaged) {
        document_note(document, "Left out: %s.", err->text);
        errtext_set(err, "%s/%s", path, err->text);
    } else if (!document) {
        explain_empty(dir, path, err);
    }
    record_set_clear(&records);
    files_close(&dir);
    return document;
}

void saved_trim_path(char folder[PATH_MAX], const char *path)
{
    snprintf(folder, PATH_MAX, "%s", path);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        folder[end - 1] = '\0';
}

/* The last run lies in the directory itself, and each earlier one in its run-N. */
static int name_run(char folder[PATH_MAX], const char *path, size_t run, struct errtext *err)
{
    size_t earlier = 0;
    for (;; earlier++) {
        snprintf(folder, PATH_MAX, "%s/run-%zu", path, earlier + 1);
        if (run == 0 || access(folder, F_OK) != 0 || strlen(folder) + 1 == PATH_MAX)
            break;
        if (earlier + 1 == run)
            return 0;
    }
    if (run > earlier + 1)
        return errtext_set(err, "%s has no run %zu; the last is %zu", path, run, earlier + 1);
    saved_trim_path(folder, path);
    return 0;
}

/* Whether a later run has moved it aside. */
static bool is_retired(const char *folder)
{
    char marker[PATH_MAX + 16];
    snprintf(marker, sizeof(marker), "%s/../.run", folder);
    return after_prefix(basename(folder), "run-") && access(marker, F_OK) == 0;
}

/* Steps that opt in by themselves leave a summary each time that one ends. */
static cJSON *read_folder(const char *folder, enum standing standing, bool asks_slurm,
                          struct errtext *err)
{
    char file[PATH_MAX + 32];
    snprintf(file, sizeof(file), "%s/" JOBDIR_SUMMARY_JSON, folder);
    if (access(file, F_OK) != 0)
        return read_totals(folder, standing, asks_slurm, err);
    cJSON *summary = read_summary(file, err);
    if (!document_has_scope(summary, SCOPE_STEPS))
        return summary;
    cJSON *later = read_totals(folder, standing, false, err);
    const bool goes_on = progress_is(later, PROGRESS_RUNNING);
    cJSON_Delete(goes_on ? summary : later);
    return goes_on ? later : summary;
}

cJSON *saved_read(const char *path, size_t run, bool asks_slurm, struct errtext *err)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        errtext_set(err, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    if (!S_ISDIR(status.st_mode) && run > 0) {
        errtext_set(err, "%s is one run's summary; --run needs the job's directory", path);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode))
        return read_summary(path, err);
    char folder[PATH_MAX];
    if (name_run(folder, path, run, err) != 0)
        return NULL;
    cJSON *document =
        read_folder(folder, is_retired(folder) ? STANDING_OVER : STANDING_UNKNOWN, asks_slurm, err);
    /* It may have been moved since. */
    cJSON_DeleteItemFromObjectCaseSensitive(document, "directory");
    json_add_text(document, "directory", folder);
    return document;
}

void saved_add_job(struct report *report)
{
    const char *path = json_get_text(report->document, "directory");
    int dir = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    struct errtext ignored;
    if (dir >= 0)
        jobdir_read_totals(dir, &report->records, &ignored);
    if (report->records.count > 0)
        report->job = job_create(report->records.items, report->records.count, NULL);
    files_close(&dir);
}
