/* filesystems.c - from what each node saw at each mount point to one entry for each file system. */
#include "config.h"

#include "common/mount.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/samples.h"

#include <limits.h>

/* A file system that was last read this long before its namesakes is gone. */
#define GONE_SECONDS (7 * 86400.0)

/* One node's own file system, or a server's at one mount point, whichever nodes mount it. */
struct volume {
    char *mount;
    char *server, *path; /* where it is kept; of a server's, as last seen */
    bool shared, wanted, listed, merged;
    struct usage_label label;
    struct disk_reading last;
    struct disk_high *highs; /* in order */
    size_t high_count;
};

struct volumes {
    struct textset keys;
    struct volume *list;
    size_t count;
};

static bool add_high(struct volume *volume, struct disk_high high)
{
    size_t place = volume->high_count;
    while (place > 0 && volume->highs[place - 1].month > high.month)
        place--;
    if (place > 0 && volume->highs[place - 1].month == high.month) {
        double *used = &volume->highs[place - 1].used_bytes;
        *used = fmax(*used, high.used_bytes);
        return true;
    }
    struct disk_high *highs = with_room(volume->highs, volume->high_count, sizeof(*highs));
    if (!highs)
        return false;
    volume->highs = highs;
    memmove(&highs[place + 1], &highs[place], (volume->high_count++ - place) * sizeof(*highs));
    highs[place] = high;
    return true;
}

static bool add_highs(struct volume *volume, const struct disk_high *highs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!add_high(volume, highs[i]))
            return false;
    }
    return true;
}

static void note_place(struct volume *volume, const struct disk_series *series)
{
    const char *colon = volume->shared ? strstr(series->source, ":/") : NULL;
    const char *host = volume->shared ? series->source : series->node;
    const size_t length = colon ? (size_t)(colon - host) : strlen(host);
    /* A server may be named with its domain, but an address keeps its dots. */
    const size_t name =
        strspn(host, "0123456789.") > strcspn(host, ".") ? length : strcspn(host, ".");
    text_setf(&volume->server, "%.*s", (int)(name < length ? name : length), host);
    text_set(&volume->path, colon ? colon + 1 : volume->shared ? NULL : series->mount);
}

/* NULL if memory runs out. */
static struct volume *volume_of(struct volumes *volumes, const struct disk_series *series)
{
    struct mount mount = {.type = series->type, .source = series->source};
    mount_classify(&mount);
    const bool shared = mount.medium == MEDIUM_NETWORK;
    char key[PATH_MAX + 256];
    snprintf(key, sizeof(key), "%s %s", shared ? "" : series->node, series->mount);
    const int32_t number = samples_number(&volumes->keys, key);
    if (number == USAGE_NONE)
        return NULL;
    if ((size_t)number < volumes->count)
        return &volumes->list[number];
    struct volume *list = with_room(volumes->list, volumes->count, sizeof(*list));
    if (!list)
        return NULL;
    volumes->list = list;
    struct volume *volume = &list[volumes->count++];
    *volume = (struct volume){.mount = strdup(series->mount), .shared = shared};
    return volume->mount ? volume : NULL;
}

static bool take_series(void *context, const struct disk_series *series)
{
    struct volume *volume = volume_of(context, series);
    if (!volume)
        return false;
    if (series->last.time >= volume->last.time) {
        volume->last = series->last;
        note_place(volume, series);
    }
    return add_highs(volume, series->highs, series->high_count);
}

static bool is_same_path(const char *mount, const char *path)
{
    const char *rest = after_prefix(path, mount);
    return rest && rest[strspn(rest, "/")] == '\0';
}

static bool is_wanted(const struct volume *volume, const struct usage_texts *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (is_same_path(volume->mount, paths->list[i]))
            return true;
    }
    return paths->count == 0;
}

/* The server's own view of it, or the same export at another mount point. A server that is known by
 * another name gives itself away by the mount point and the size. */
static bool is_view_of(const struct volume *view, const struct volume *shared)
{
    return (same(view->server, shared->server) && same(view->path, shared->path)) ||
           (same(view->mount, shared->mount) &&
            fabs(view->last.total_bytes / shared->last.total_bytes - 1) < 0.001);
}

static bool merge_views(struct volumes *volumes)
{
    for (size_t i = 0; i < volumes->count; i++) {
        struct volume *shared = &volumes->list[i];
        for (size_t j = 0;
             shared->shared && shared->wanted && !shared->merged && j < volumes->count; j++) {
            struct volume *view = &volumes->list[j];
            if (j == i || view->merged || !is_view_of(view, shared))
                continue;
            view->merged = true;
            if (view->last.time > shared->last.time)
                shared->last = view->last;
            if (!add_highs(shared, view->highs, view->high_count))
                return false;
        }
    }
    return true;
}

/* A home directory is named after its owner, who may never have run a job. */
static struct usage_label label_of(struct names *names, const char *mount)
{
    return after_prefix(mount, "/home/") ? (struct usage_label){"/home/*"}
                                         : names_mask(names, mount);
}

/* By label, and then the latest first. Those that are not listed go last. */
static int by_label(const void *a, const void *b)
{
    const struct volume *left = a, *right = b;
    if (left->wanted != right->wanted)
        return right->wanted - left->wanted;
    const int order = strcmp(left->label.text, right->label.text);
    return order ? order
                 : (left->last.time < right->last.time) - (left->last.time > right->last.time);
}

static bool outranks(const struct volume *volume, const struct volume *other)
{
    if (volume->shared != other->shared)
        return volume->shared;
    return disk_fullness(&volume->last) > disk_fullness(&other->last);
}

static bool list_one(struct usage_data *data, const struct volume *volume, size_t copies)
{
    struct usage_filesystem *list =
        with_room(data->filesystems, data->filesystem_count, sizeof(*list));
    if (!list)
        return false;
    data->filesystems = list;
    struct usage_fullest *months = calloc(volume->high_count, sizeof(*months));
    if (!months)
        return false;
    for (size_t i = 0; i < volume->high_count; i++)
        months[i] = (struct usage_fullest){calendar_month(volume->highs[i].month),
                                           volume->highs[i].used_bytes};
    list[data->filesystem_count++] = (struct usage_filesystem){
        .label = volume->label,
        .is_listed = volume->listed,
        .months = months,
        .month_count = volume->high_count,
        .last_time = volume->last.time,
        .last_used_bytes = volume->last.used_bytes,
        .total_bytes = volume->last.total_bytes,
        .available_bytes = volume->last.available_bytes,
        .copies = copies,
    };
    return true;
}

/* Of those with one label, a server's goes before a node's own, and then the fullest. */
static bool list_all(struct usage_data *data, struct volumes *volumes)
{
    if (volumes->count > 0)
        qsort(volumes->list, volumes->count, sizeof(*volumes->list), by_label);
    const struct volume *volume = volumes->list;
    for (size_t i = 0; i < volumes->count && volume[i].wanted;) {
        const struct volume *latest = &volume[i], *chosen = latest;
        size_t copies[2] = {0};
        for (; i < volumes->count && volume[i].wanted &&
               same(volume[i].label.text, latest->label.text);
             i++) {
            if (volume[i].last.time < latest->last.time - GONE_SECONDS)
                continue;
            copies[volume[i].shared]++;
            if (outranks(&volume[i], chosen))
                chosen = &volume[i];
        }
        if (!list_one(data, chosen, copies[chosen->shared]))
            return false;
    }
    return true;
}

static size_t count_unsampled(const struct volumes *volumes, const struct usage_texts *paths)
{
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        bool found = false;
        for (size_t j = 0; !found && j < volumes->count; j++)
            found = volumes->list[j].wanted && is_same_path(volumes->list[j].mount, paths->list[i]);
        count += !found;
    }
    return count;
}

static void describe(struct usage_data *data, size_t unsampled)
{
    struct usage_source *source = &data->sources[SOURCE_FILESYSTEMS];
    size_t with_holes = 0;
    for (size_t i = 0; i < data->filesystem_count; i++) {
        const struct usage_filesystem *filesystem = &data->filesystems[i];
        const struct usage_month first = filesystem->months[0].month,
                                 last = filesystem->months[filesystem->month_count - 1].month;
        source->covered.from = fmin(source->covered.from, first.span.from);
        source->covered.to = fmax(source->covered.to, filesystem->last_time);
        with_holes +=
            usage_month_number(last) - usage_month_number(first) >= (int)filesystem->month_count;
    }
    if (data->filesystem_count > 0)
        source->absence = NULL;
    else if (unsampled > 0)
        source->absence = "none of storage_paths in report.toml is a mount point that was sampled "
                          "in the period";
    if (with_holes > 0)
        samples_note_gap(source, "months without a reading for %s",
                         units_count((double)with_holes, "file system").text);
    if (unsampled > 0)
        samples_note_gap(source, "no readings for %zu of storage_paths", unsampled);
}

static bool choose(struct reading *reading, struct volumes *volumes)
{
    const struct usage_texts *paths = &reading->config.storage_paths;
    for (size_t i = 0; i < volumes->count; i++) {
        struct volume *volume = &volumes->list[i];
        volume->wanted = is_wanted(volume, paths) && volume->last.time >= reading->data.period.from;
        volume->listed = paths->count > 0;
    }
    const size_t unsampled = count_unsampled(volumes, paths);
    if (!merge_views(volumes))
        return false;
    for (size_t i = 0; i < volumes->count; i++) {
        struct volume *volume = &volumes->list[i];
        volume->wanted = volume->wanted && !volume->merged;
        if (volume->wanted)
            volume->label = label_of(reading->names, volume->mount);
    }
    if (!list_all(&reading->data, volumes))
        return false;
    describe(&reading->data, unsampled);
    return true;
}

int samples_add_filesystems(struct reading *reading, struct errtext *err)
{
    const struct history_query query = samples_query(reading);
    struct volumes volumes = {0};
    int result = history_disks(&query, take_series, &volumes, err);
    if (result == 0 && !choose(reading, &volumes))
        result = samples_out_of_memory(err);
    for (size_t i = 0; i < volumes.count; i++) {
        free(volumes.list[i].mount);
        free(volumes.list[i].server);
        free(volumes.list[i].path);
        free(volumes.list[i].highs);
    }
    free(volumes.list);
    textset_clear(&volumes.keys);
    return result;
}
