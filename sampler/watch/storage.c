/* storage.c - what the node asked of NFS, Lustre, DVS and its own disks while the job ran.
 *
 * A mount's path can name another user or their job, so an NFS or DVS mount is named, in the record
 * and in the CSV files, only once this job is known to have been on it. */
#include "config.h"

#include "common/mount.h"
#include "common/text.h"
#include "probes/source.h"
#include "probes/traffic/traffic.h"
#include "sampler/watch/tracker.h"

#include <limits.h>
#include <unistd.h>

enum { NFS, DVS, LUSTRE, LNET, DISKS, SOURCES };
enum { MAX_DIRECTORIES = 16, MAX_WAITING_MOUNTS = 128, MAX_DISKS = 64, MAX_LISTED = 32 };
enum { MAX_LISTED_PATH = 512 };
enum { DEVICE_KIND = 1 };

static const char *const keys[SOURCES] = {
    [NFS] = "nfs", [DVS] = "dvs", [LUSTRE] = "lustre", [LNET] = "lnet", [DISKS] = "devices"};

struct storage {
    struct tracker trackers[SOURCES];
    const struct record *record;
    double started;
    char *directories[MAX_DIRECTORIES]; /* where the steps' first tasks were seen */
    size_t directory_count;
    size_t disks; /* in this reading */
};

static bool is_jobs_mount(void *context, const char *const labels[])
{
    const struct storage *storage = context;
    for (size_t i = 0; i < storage->directory_count; i++) {
        const char *directory = storage->directories[i];
        if (directory && *labels[0] && mount_leads_to(labels[0], directory))
            return true;
    }
    const cJSON *used = json_first(json_get(storage->record->details, "files"), "filesystems");
    for (; used; used = used->next) {
        if (same(json_get_text(used, "mount"), labels[0]))
            return true;
    }
    return false;
}

/* The others are kept for their first reading, in case the job turns to them. */
static bool keeps_mount(void *context, const char *const labels[])
{
    const struct storage *storage = context;
    return storage->trackers[NFS].count + storage->trackers[DVS].count < MAX_WAITING_MOUNTS ||
           is_jobs_mount(context, labels);
}

/* Partitions, arrays and volumes would count a disk's bytes again. */
static bool keeps_disk(void *context, const char *const labels[])
{
    struct storage *storage = context;
    return same(labels[DEVICE_KIND], "disk") && storage->disks++ < MAX_DISKS;
}

static void *storage_create(const struct scene *scene, struct errtext *why_not)
{
    (void)why_not;
    struct storage *storage = malloc(sizeof(*storage));
    if (!storage)
        return NULL;
    *storage = (struct storage){
        .trackers = {[NFS] = {&nfs_probe, keeps_mount, storage, .shows = is_jobs_mount},
                     [DVS] = {&dvs_probe, keeps_mount, storage, .shows = is_jobs_mount},
                     [LUSTRE] = {.probe = &lustre_probe},
                     [LNET] = {.probe = &lnet_probe},
                     [DISKS] = {&iostat_probe, keeps_disk, .context = storage}},
        .record = scene->record,
        .started = scene->now};
    for (size_t i = 0; i < SOURCES; i++)
        tracker_open(&storage->trackers[i], scene);
    return storage;
}

static void storage_destroy(void *state)
{
    struct storage *storage = state;
    for (size_t i = 0; i < SOURCES; i++)
        tracker_close(&storage->trackers[i]);
    for (size_t i = 0; i < storage->directory_count; i++)
        free(storage->directories[i]);
    free(storage);
}

/* Reading the link asks nothing of the file system that it leads to. */
static void note_directory(struct storage *storage, const struct meter_step *step)
{
    if (step->tree.count == 0 || storage->directory_count == MAX_DIRECTORIES)
        return;
    char link[PATH_MAX], directory[PATH_MAX];
    snprintf(link, sizeof(link), "%s/proc/%d/cwd", source_get_root(), step->tree.members[0]->pid);
    const ssize_t length = readlink(link, directory, sizeof(directory) - 1);
    if (length <= 0)
        return;
    directory[length] = '\0';
    for (size_t i = 0; i < storage->directory_count; i++) {
        if (same(storage->directories[i], directory))
            return;
    }
    text_set(&storage->directories[storage->directory_count++], directory);
}

static void storage_begin(void *state, const struct scene *scene, const struct meter_step *step,
                          char *const env[])
{
    (void)scene;
    (void)env;
    note_directory(state, step);
}

static void storage_look(void *state, const struct scene *scene)
{
    struct storage *storage = state;
    if (scene->steps)
        note_directory(storage, scene->steps);
    storage->disks = 0;
    for (size_t i = 0; i < SOURCES; i++)
        tracker_look(&storage->trackers[i], scene);
}

static void add_track(cJSON *list, const struct table *table, const struct track *track,
                      bool from_zero)
{
    cJSON *entry = cJSON_CreateObject();
    for (size_t i = 0; i < table_label_count(table); i++) {
        char label[MAX_LISTED_PATH];
        snprintf(label, sizeof(label), "%s", track->labels[i] ? track->labels[i] : "");
        text_repair(label);
        json_add_text(entry, table->labels[i], label);
    }
    double seconds = 0;
    bool active = false;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct track_figure *figure = &track->figures[i];
        if (table->columns[i].kind != COUNTER)
            continue;
        const double total = from_zero ? fmax(figure->raw, figure->total) : figure->total;
        json_add_figure(entry, table->columns[i].name, total);
        seconds = fmax(seconds, figure->seconds);
        active |= total > 0;
    }
    json_add_figure(entry, "seconds", seconds);
    if (!active || !cJSON_AddItemToArray(list, entry))
        cJSON_Delete(entry);
}

static cJSON *storage_findings(void *state, const struct scene *scene)
{
    (void)scene;
    struct storage *storage = state;
    cJSON *findings = cJSON_CreateObject();
    for (size_t source = 0; source < SOURCES; source++) {
        const struct tracker *tracker = &storage->trackers[source];
        cJSON *list = tracker->count > 0 ? cJSON_AddArrayToObject(findings, keys[source]) : NULL;
        for (size_t i = 0; i < tracker->count && cJSON_GetArraySize(list) < MAX_LISTED; i++) {
            const struct track *track = tracker->tracks[i];
            if (tracker->shows && !tracker->shows(storage, (const char *const *)track->labels))
                continue;
            /* All that an automounted export counted before we saw it belongs to the job's time.
             * Its age is in whole seconds. */
            const bool is_new = source == NFS &&
                                track->figures[NFS_AGE].raw < track->read_at - storage->started - 1;
            add_track(list, &tracker->probe->table, track, is_new);
        }
    }
    return findings;
}

const struct watch storage_watch = {
    .name = "storage",
    .ignores_processes = true,
    .prepare = traffic_prepare,
    .create = storage_create,
    .destroy = storage_destroy,
    .begin = storage_begin,
    .look = storage_look,
    .findings = storage_findings,
};
