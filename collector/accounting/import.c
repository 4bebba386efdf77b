#include "config.h"

#include "collector/accounting/import.h"
#include "common/clock.h"
#include "common/slurm/sacct/reader.h"
#include "common/text.h"
#include "sql/accounted.h"
#include "sql/bulk.h"
#include "sql/db.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A batch is read while the database is free, and stored in about a tenth of a second. */
enum { BATCH_ROWS = 16384, MAX_PROBLEMS_SHOWN = 100 };

struct import {
    struct importer *importer;
    const char *path;
    int fd;
    double size; /* UNKNOWN for a pipe */
    bool is_second_pass;
    size_t rows, jobs, new_jobs, steps, unreadable, steps_without_job;
    cJSON *problems, *notes;
    double next_progress;
    bool progress_shown;
};

static void note_unreadable(void *context, size_t line, const char *why)
{
    struct import *import = context;
    if (import->is_second_pass || ++import->unreadable > MAX_PROBLEMS_SHOWN)
        return;
    struct errtext reason;
    errtext_set(&reason, "%s", why);
    text_repair(reason.text);
    cJSON *problem = json_append_object(import->problems);
    json_add_figure(problem, "line", (double)line);
    json_add_text(problem, "reason", reason.text);
}

static void note_missing_columns(struct import *import, const struct sacct_reader *reader)
{
    if (!sacct_has_column(reader, SACCT_SUBMIT) && !sacct_has_column(reader, SACCT_START) &&
        !sacct_has_column(reader, SACCT_END))
        cJSON_AddItemToArray(import->notes,
                             cJSON_CreateString("it has no Submit, Start or End column, so its "
                                                "jobs belong to no period"));
    if (sacct_has_column(reader, SACCT_MAX_RSS) && !sacct_has_column(reader, SACCT_NTASKS) &&
        !sacct_has_column(reader, SACCT_USAGE_IN))
        cJSON_AddItemToArray(import->notes,
                             cJSON_CreateString("it has no NTasks or TRESUsageInTot column, so a "
                                                "step's memory may be that of its largest task"));
}

static void note_losses(struct import *import, const struct sacct_batch *batch)
{
    if (batch->lacks_seconds)
        cJSON_AddItemToArray(import->notes,
                             cJSON_CreateString("its times have no seconds, so they and the waits "
                                                "may be a minute off"));
    struct errtext note;
    errtext_set(&note, "texts that are not UTF-8, the first at line %zu, were read as Windows-1252",
                batch->recoded_line);
    if (batch->recoded_line)
        cJSON_AddItemToArray(import->notes, cJSON_CreateString(note.text));
}

/* A terminal's line is rewritten, and a log gets a new one now and then. */
static void show_progress(struct import *import, const struct sacct_batch *batch)
{
    const bool on_terminal = isatty(STDERR_FILENO);
    if (batch->rows < BATCH_ROWS || (clock_now() < import->next_progress && !on_terminal))
        return;
    import->next_progress = clock_now() + 5;
    import->progress_shown = on_terminal;
    char name[256], share[16] = "";
    text_for_display(name, sizeof(name), basename(import->path), 40, text_env_is_utf8(environ));
    if (import->size > 0)
        snprintf(share, sizeof(share), ", %.0f%%",
                 floor(100 * (double)batch->bytes / import->size));
    fprintf(stderr, "%s%s: %zu rows%s%s", on_terminal ? "\r" : "", name, batch->rows, share,
            on_terminal ? "\033[K" : "\n");
}

static int open_store(struct importer *importer, struct errtext *err)
{
    if (importer->store)
        return 0;
    /* Its count of memory in use costs a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    importer->store = store_open(importer->database, STORE_WRITE, err);
    if (!importer->store)
        return -1;
    /* A power cut may undo the last commits, which a second import brings back. */
    db_script(importer->store, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384");
    return db_finish(importer->store, err);
}

static int store_batch(struct import *import, const struct sacct_batch *batch, struct errtext *err)
{
    struct bulk bulk;
    if (open_store(import->importer, err) != 0 ||
        bulk_begin(&bulk, import->importer->store, err) != 0)
        return -1;
    struct import after = *import;
    for (const struct sacct_job *job = batch->jobs; job < batch->jobs + batch->count; job++) {
        if (import->is_second_pass && !job->steps_only)
            continue;
        const enum store_result result = store_add_accounted(import->importer->store, job, err);
        if (result == STORE_FAILED)
            return bulk_end(&bulk, false, err);
        after.jobs += !job->steps_only;
        after.new_jobs += result == STORE_ADDED;
        after.steps += import->is_second_pass ? 0 : job->step_count;
        after.steps_without_job += result == STORE_DAMAGED ? job->step_count : 0;
    }
    if (bulk_end(&bulk, true, err) != 0)
        return -1;
    *import = after;
    return 0;
}

static int read_through(struct import *import, struct errtext *err)
{
    const struct sacct_options options = {import->importer->cluster, BATCH_ROWS, note_unreadable,
                                          import, import->importer->date_order};
    const int fd = fcntl(import->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return errtext_set(err, "%s", strerror(errno));
    struct sacct_reader *reader = sacct_open(fd, &options, err);
    if (!reader)
        return -1;
    if (!import->is_second_pass)
        note_missing_columns(import, reader);
    struct sacct_batch batch;
    int result;
    while ((result = sacct_read(reader, &batch, err)) == 0 && batch.count > 0) {
        if (store_batch(import, &batch, err) != 0) {
            import->importer->database_failed = true;
            result = errtext_set(err, "%s; run the import again to store the rest", err->text);
            break;
        }
        import->rows = batch.rows;
        show_progress(import, &batch);
    }
    if (!import->is_second_pass)
        note_losses(import, &batch);
    sacct_close(reader);
    return result;
}

static int import_opened(struct import *import, struct errtext *err)
{
    struct stat status;
    if (fstat(import->fd, &status) == 0 && S_ISREG(status.st_mode))
        import->size = (double)status.st_size;
    const off_t beginning = lseek(import->fd, 0, SEEK_CUR);
    if (read_through(import, err) != 0)
        return -1;
    if (import->rows == 0 && import->unreadable > 0)
        return errtext_set(err, "none of its rows can be read");
    /* In a sorted copy, steps may come before their jobs. */
    if (import->steps_without_job == 0 || beginning < 0 ||
        lseek(import->fd, beginning, SEEK_SET) < 0)
        return 0;
    import->is_second_pass = true;
    import->steps_without_job = 0;
    return read_through(import, err);
}

static void fill_report(cJSON *report, const struct import *import, struct errtext *failure)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s", import->path);
    text_repair(path);
    text_repair(failure ? failure->text : NULL);
    json_add_text(report, "file", path);
    json_add_figure(report, "rows", (double)import->rows);
    json_add_figure(report, "jobs", (double)import->jobs);
    json_add_figure(report, "new_jobs", (double)import->new_jobs);
    json_add_figure(report, "steps", (double)(import->steps - import->steps_without_job));
    json_add_figure(report, "steps_without_job", (double)import->steps_without_job);
    json_add_figure(report, "unreadable_rows", (double)import->unreadable);
    cJSON_AddItemToObject(report, "problems", import->problems);
    cJSON_AddItemToObject(report, "notes", import->notes);
    json_add_text(report, "error", failure ? failure->text : NULL);
}

int import_file(struct importer *importer, const char *path, cJSON *report)
{
    const bool is_stdin = same(path, "-");
    struct import import = {
        .importer = importer,
        .path = path,
        .problems = cJSON_CreateArray(),
        .notes = cJSON_CreateArray(),
        .size = UNKNOWN,
        .next_progress = clock_now() + 1,
    };
    struct errtext err;
    import.fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    const int result =
        import.fd < 0 ? errtext_set(&err, "%s", strerror(errno)) : import_opened(&import, &err);
    if (import.fd >= 0 && !is_stdin)
        close(import.fd);
    if (import.progress_shown)
        fputs("\r\033[K", stderr);
    fill_report(report, &import, result == 0 ? NULL : &err);
    return result;
}
