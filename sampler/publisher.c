#include "config.h"

#include "common/files.h"
#include "common/identity.h"
#include "sampler/publisher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int append_rows(int node_dir, const struct table *table, const struct text_buffer *rows)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof(name), "%s.csv", table->name);
    const int fd = openat(
        node_dir, name, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "a");
    if (!file)
        return -1;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size == 0) {
        fputs("time", file);
        for (size_t i = 0; i < table->column_count; i++)
            fprintf(file, ",%s", table->columns[i].name);
        fputc('\n', file);
    }
    const bool written = fwrite(rows->text, 1, rows->size, file) == rows->size;
    return fclose(file) == 0 && written ? 0 : -1;
}

static int write_part(const struct recorder *recorder, const struct jobdir_owner *owner,
                      bool claims, struct errtext *err)
{
    struct jobdir dir;
    if ((claims ? jobdir_claim(&dir, owner, err) : jobdir_find(&dir, owner, err)) != 0)
        return -1;
    const int node_dir = jobdir_open_node(dir.fd, recorder->record);
    int result = node_dir < 0 ? -1 : jobdir_write_totals(node_dir, recorder->record);
    for (int probe = 0; result == 0 && !dir.hidden && probe < JOB_PROBE_COUNT; probe++)
        result = append_rows(node_dir, &job_tables[probe], &recorder->rows[probe]);
    return result == 0 ? 0 : errtext_set(err, "cannot write to %s: %s", dir.shown, strerror(errno));
}

_Noreturn static void run_writer(const struct recorder *recorder, const struct jobdir_owner *owner,
                                 bool claims)
{
    struct errtext err = {"cannot take the user's identity"};
    if (identity_become_user() == 0 && write_part(recorder, owner, claims, &err) == 0)
        _exit(EXIT_SUCCESS);
    files_write_all(STDOUT_FILENO, err.text, strlen(err.text));
    _exit(EXIT_FAILURE);
}

bool publisher_start(struct publisher *publisher, struct recorder *recorder,
                     const struct jobdir_owner *owner, bool claims)
{
    if (!publisher_wait(publisher, recorder, 0))
        return false;
    recorder_settle_rows(recorder);
    const pid_t pid = child_fork(&publisher->writer, -1, -1);
    if (pid == 0)
        run_writer(recorder, owner, claims);
    if (pid < 0) {
        publisher->published = false;
        errtext_set(&publisher->trouble, "cannot write the job directory: %s", strerror(errno));
        return false;
    }
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++)
        publisher->handed_bytes[probe] = recorder->rows[probe].size;
    return true;
}

bool publisher_wait(struct publisher *publisher, struct recorder *recorder, double deadline)
{
    struct child *writer = &publisher->writer;
    if (writer->pid == 0)
        return true;
    if (!child_wait(writer, publisher->overdue ? 0 : deadline))
        return false;
    publisher->overdue = false;
    publisher->published = writer->succeeded;
    if (writer->succeeded)
        recorder_drop_rows(recorder, publisher->handed_bytes);
    else
        errtext_set(&publisher->trouble, "%s",
                    writer->output ? writer->output : "the job directory's writer was killed");
    child_release(writer);
    return true;
}

void publisher_give_up(struct publisher *publisher, const struct jobdir_owner *owner)
{
    struct jobdir dir;
    jobdir_name(&dir, owner, owner->request->mode < MODE_FULL);
    publisher->overdue = true;
    publisher->published = false;
    errtext_set(&publisher->trouble, "the file system of %s does not answer", dir.shown);
}

void publisher_clear(struct publisher *publisher)
{
    child_release(&publisher->writer);
}
