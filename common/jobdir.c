#include "config.h"

#include "common/files.h"
#include "common/jobdir.h"
#include "common/record/read.h"
#include "common/record/write.h"
#include "common/slurm/jobenv.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER ".run"
#define TOTALS_PREFIX "totals-"
enum { MAX_EARLIER_RUNS = 10000 };

static const char *job_id(const struct record_job *job)
{
    return job->het_id ? job->het_id : job->id;
}

bool jobdir_is_wanted(const struct request *request, const struct run *run,
                      const struct record *record)
{
    if (request->mode != MODE_SUMMARY)
        return request->mode == MODE_FULL;
    return same(run->scope, SCOPE_SALLOC) || jobenv_node_count(record) > 1;
}

static void print_out_option(FILE *path, const char *out, const char *id)
{
    for (; *out; out++) {
        if (after_prefix(out, "%j")) {
            fputs(id, path);
            out++;
        } else if (*out != '/' || out[strspn(out, "/")]) {
            fputc(*out, path);
        }
    }
}

void jobdir_name(struct jobdir *dir, const struct jobdir_owner *owner, bool hidden)
{
    const struct record_job *job = owner->job;
    const char *out = hidden ? "" : owner->request->out;
    const char *id = job->array_id && !hidden ? job->array_id : job_id(job);
    *dir = (struct jobdir){.fd = -1, .hidden = hidden};
    dir->shown = dir->path;
    FILE *path = fmemopen(dir->path, sizeof(dir->path) - 1, "w");
    if (!path)
        return;
    if (*out != '/' && *owner->run->directory) {
        const int length = fprintf(path, "%s/", owner->run->directory);
        dir->shown += length > 0 && length < PATH_MAX ? length : 0;
    }
    if (*out)
        print_out_option(path, out, id);
    else
        fprintf(path, "%snomad-%s", hidden ? "." : "", id);
    if (job->array_task && !hidden)
        fprintf(path, "/%s", job->array_task);
    fclose(path);
}

/* In a directory that anyone may write, such as /tmp, someone else could have made the name first
 * in order to read the job's data or to steer it into the user's own files. A missing name fails
 * too, since they could make it before it is opened. */
static int check_name(const struct jobdir *dir, const char *path, struct errtext *err)
{
    char parent[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(parent, sizeof(parent), "%.*s.", slash ? (int)(slash - path + 1) : 0, path);
    struct stat own, above;
    if (lstat(path, &own) != 0 || stat(parent, &above) != 0)
        return errtext_set(err, "cannot open %s: %s", dir->shown, strerror(errno));
    if (own.st_uid != geteuid() && own.st_uid != 0 && own.st_uid != above.st_uid)
        return errtext_set(err, "%s belongs to someone else", dir->shown);
    return 0;
}

static int open_named(struct jobdir *dir, const struct record_job *job, struct errtext *err)
{
    char array[PATH_MAX];
    const char *slash = job->array_task && !dir->hidden ? strrchr(dir->path, '/') : NULL;
    snprintf(array, sizeof(array), "%.*s", slash ? (int)(slash - dir->path) : 0, dir->path);
    if ((*array && check_name(dir, array, err) != 0) || check_name(dir, dir->path, err) != 0)
        return -1;
    dir->fd = open(dir->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return dir->fd < 0 ? errtext_set(err, "cannot open %s: %s", dir->shown, strerror(errno)) : 0;
}

struct marker {
    char scope[12], token[40], job[32];
};

static bool read_marker(int dir, struct marker *marker)
{
    FILE *file = files_read_at(dir, MARKER);
    if (!file)
        return false;
    const int fields = fscanf(file, "%11s %39s %31s", marker->scope, marker->token, marker->job);
    fclose(file);
    return fields == 3;
}

static int find_one(struct jobdir *dir, const struct jobdir_owner *owner, bool hidden,
                    struct errtext *err)
{
    jobdir_name(dir, owner, hidden);
    if (open_named(dir, owner->job, err) != 0)
        return -1;
    struct marker marker;
    if (read_marker(dir->fd, &marker) && same(marker.token, owner->run->token))
        return 0;
    files_close(&dir->fd);
    return errtext_set(err, "%s is not this run's directory", dir->shown);
}

int jobdir_find(struct jobdir *dir, const struct jobdir_owner *owner, struct errtext *err)
{
    /* A step can ask for more than its job did, and then the hidden directory gets its name. */
    if (owner->request->mode < MODE_FULL && find_one(dir, owner, true, err) == 0)
        return 0;
    return find_one(dir, owner, false, err);
}

static bool holds_totals(int dir, const char *name)
{
    DIR *listing = files_list_at(dir, name);
    const char *file;
    while ((file = files_next(listing)) && !after_prefix(file, TOTALS_PREFIX))
        ;
    if (listing)
        closedir(listing);
    return file != NULL;
}

static int retire_earlier_run(int dir)
{
    char name[32];
    int made = -1;
    for (int number = 1; made != 0 && number <= MAX_EARLIER_RUNS; number++) {
        snprintf(name, sizeof(name), "run-%d", number);
        made = mkdirat(dir, name, 0777);
        if (made != 0 && errno != EEXIST)
            return -1;
    }
    int earlier = made == 0 ? openat(dir, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    DIR *listing = earlier < 0 ? NULL : files_list_at(dir, ".");
    int result = listing ? 0 : -1;
    /* With out=, the user's own files may lie beside ours. */
    for (const char *entry; result == 0 && (entry = files_next(listing));) {
        if (same(entry, MARKER) || same(entry, JOBDIR_SUMMARY_TEXT) ||
            same(entry, JOBDIR_SUMMARY_JSON) || same(entry, JOBDIR_PAGE) ||
            holds_totals(dir, entry))
            result = renameat(dir, entry, earlier, entry);
    }
    if (listing)
        closedir(listing);
    files_close(&earlier);
    return result;
}

static int take_over(const struct jobdir *dir, const struct jobdir_owner *owner,
                     struct errtext *err)
{
    struct marker marker;
    const bool has_summary = faccessat(dir->fd, JOBDIR_SUMMARY_JSON, F_OK, 0) == 0;
    const bool was_claimed = read_marker(dir->fd, &marker);
    if (was_claimed && same(marker.token, owner->run->token))
        return 0;
    const bool outranked =
        was_claimed && same(owner->run->scope, SCOPE_STEPS) && !same(marker.scope, SCOPE_STEPS);
    if (was_claimed && !has_summary && (outranked || !same(marker.job, job_id(owner->job))))
        return errtext_set(err, "%s is in use by job %s", dir->shown, marker.job);
    char line[sizeof(marker) + 8];
    snprintf(line, sizeof(line), "%s %s %s\n", owner->run->scope, owner->run->token,
             job_id(owner->job));
    const bool has_older = was_claimed || has_summary ||
                           faccessat(dir->fd, JOBDIR_SUMMARY_TEXT, F_OK, 0) == 0 ||
                           faccessat(dir->fd, JOBDIR_PAGE, F_OK, 0) == 0;
    if ((has_older && retire_earlier_run(dir->fd) != 0) ||
        files_replace(dir->fd, MARKER, line, strlen(line)) != 0)
        return errtext_set(err, "cannot write to %s: %s", dir->shown, strerror(errno));
    return 0;
}

int jobdir_claim(struct jobdir *dir, const struct jobdir_owner *owner, struct errtext *err)
{
    const bool hidden = owner->request->mode < MODE_FULL;
    if (jobdir_find(dir, owner, err) == 0)
        return 0;
    struct jobdir gathered;
    const bool upgraded = !hidden && find_one(&gathered, owner, true, err) == 0;
    if (upgraded)
        close(gathered.fd);
    jobdir_name(dir, owner, hidden);
    if (files_make_parents(dir->path, 0777) != 0 ||
        (!(upgraded && rename(gathered.path, dir->path) == 0) && mkdir(dir->path, 0777) != 0 &&
         errno != EEXIST))
        return errtext_set(err, "cannot create %s: %s", dir->shown, strerror(errno));
    if (open_named(dir, owner->job, err) != 0)
        return -1;
    if (take_over(dir, owner, err) == 0)
        return 0;
    files_close(&dir->fd);
    return -1;
}

static void remove_contents(int dir, const char *name, int levels)
{
    DIR *listing = files_list_at(dir, name);
    if (!listing)
        return;
    const int fd = dirfd(listing);
    for (const char *entry; (entry = files_next(listing));) {
        if (same(entry, MARKER) || after_prefix(entry + (*entry == '.'), TOTALS_PREFIX)) {
            unlinkat(fd, entry, 0);
        } else if (levels > 0) {
            remove_contents(fd, entry, levels - 1);
            unlinkat(fd, entry, AT_REMOVEDIR);
        }
    }
    closedir(listing);
}

void jobdir_remove(struct jobdir *dir)
{
    /* The marker goes first, so that a late node does not write again. */
    unlinkat(dir->fd, MARKER, 0);
    if (dir->hidden)
        remove_contents(dir->fd, ".", 2);
    files_close(&dir->fd);
    rmdir(dir->path);
}

int jobdir_add_launch(int dir, const char *note)
{
    int fd = openat(dir, MARKER, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const int result = fd >= 0 && dprintf(fd, "%s\n", note) > 0 ? 0 : -1;
    files_close(&fd);
    return result;
}

void jobdir_read_launches(int dir, struct record *record)
{
    FILE *file = files_read_at(dir, MARKER);
    if (!file)
        return;
    char line[256];
    bool whole = fgets(line, sizeof(line), file) != NULL;
    while (whole && fgets(line, sizeof(line), file))
        whole = record_add_launch(record, line) == 0;
    record->node.launches_known = whole;
    fclose(file);
}

int jobdir_open_node(int dir, const struct record *record)
{
    char name[NAME_MAX + 1];
    if (record->job.het_offset > 0)
        snprintf(name, sizeof(name), "%s+%.0f", record->node.name, record->job.het_offset);
    else
        snprintf(name, sizeof(name), "%s", record->node.name);
    if (mkdirat(dir, name, 0777) != 0 && errno != EEXIST)
        return -1;
    return openat(dir, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int jobdir_write_totals(int node_dir, const struct record *record)
{
    char name[64];
    snprintf(name, sizeof(name), TOTALS_PREFIX "%.0f.jsonl", record->node.started * 1000);
    char *text = record_to_text(record);
    const int result = text ? files_replace(node_dir, name, text, strlen(text)) : -1;
    free(text);
    return result;
}

static int read_one(int node_dir, const char *node, const char *name, struct record_set *set,
                    struct errtext *err)
{
    char path[2 * NAME_MAX + 2];
    snprintf(path, sizeof(path), "%s/%s", node, name);
    FILE *file = files_read_at(node_dir, name);
    if (!file)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    struct record *record = record_read(file, path, NULL, err);
    fclose(file);
    if (!record)
        return -1;
    return record_set_add(set, record) == 0 ? 0 : errtext_set(err, "out of memory");
}

static int read_node(int dir, const char *node, struct record_set *set, struct errtext *err)
{
    DIR *files = *node == '.' ? NULL : files_list_at(dir, node);
    if (!files)
        return 0;
    int result = 0;
    for (const char *name; (name = files_next(files));) {
        if (after_prefix(name, TOTALS_PREFIX) && read_one(dirfd(files), node, name, set, err))
            result = -1;
    }
    closedir(files);
    return result;
}

int jobdir_read_totals(int dir, struct record_set *set, struct errtext *err)
{
    /* Sorted, because the report's tables list the nodes in the order of their records. */
    struct dirent **nodes;
    const int count = scandirat(dir, ".", &nodes, NULL, versionsort);
    if (count < 0)
        return errtext_set(err, "cannot list the directory: %s", strerror(errno));
    int result = 0;
    for (int i = 0; i < count; i++) {
        if (read_node(dir, nodes[i]->d_name, set, err) != 0)
            result = -1;
        free(nodes[i]);
    }
    free(nodes);
    return result;
}
