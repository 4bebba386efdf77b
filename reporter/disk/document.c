#include "config.h"

#include "reporter/disk/document.h"

#include "common/dates.h"
#include "reporter/disk/locate.h"

enum { HISTORY_POINTS = 28 };

static const char *const outlook_names[] = {
    [OUTLOOK_FULL] = "full",       [OUTLOOK_FILLING] = "filling",
    [OUTLOOK_GROWING] = "growing", [OUTLOOK_CLEANED] = "cleaned",
    [OUTLOOK_STEADY] = "steady",   [OUTLOOK_SHRINKING] = "shrinking",
    [OUTLOOK_ERRATIC] = "erratic", [OUTLOOK_TOO_SHORT] = "too-short",
    [OUTLOOK_STALE] = "stale",     [OUTLOOK_UNMEASURED] = "not-measured",
};

static const char *const upset_names[] = {
    [UPSET_CLEAN_UP] = "clean-up", [UPSET_JUMP] = "jump", [UPSET_RESIZE] = "resize"};

struct fill disk_fill_of_space(const struct disk_reading *reading)
{
    return (struct fill){reading->time, reading->total_bytes, reading->used_bytes,
                         reading->available_bytes};
}

/* A file system that makes inodes as it needs them reports 0. */
struct fill disk_fill_of_inodes(const struct disk_reading *reading)
{
    if (!(reading->inodes > 0))
        return (struct fill){reading->time, UNKNOWN, UNKNOWN, UNKNOWN};
    return (struct fill){reading->time, reading->inodes, reading->used_inodes,
                         reading->inodes - reading->used_inodes};
}

/* As df has it: what only root may take is neither used nor free. */
static double share_of(const struct fill *fill)
{
    return ratio(fill->used, fill->used + fill->room);
}

/* The highest share in each of equal spans, or null where there was no sample. */
static void add_history(cJSON *object, const struct fill *fills, size_t count)
{
    const size_t points = count < HISTORY_POINTS ? count : HISTORY_POINTS;
    const double from = fills[0].time, span = fills[count - 1].time - from;
    json_add_figure(object, "history_from_time", from);
    cJSON *history = cJSON_AddArrayToObject(object, "history");
    for (size_t point = 1, i = 0; point <= points; point++) {
        double highest = UNKNOWN;
        for (; i < count && (fills[i].time - from) * (double)points <= span * (double)point; i++)
            highest = fmax(highest, share_of(&fills[i]));
        cJSON_AddItemToArray(history, json_figure(highest));
    }
}

/* absence, unless NULL, is why there can be no forecast. */
static void add_resource(cJSON *object, struct fill *fills, size_t count, const char *absence,
                         double now)
{
    const struct fill last = fills[count - 1];
    json_add_figure(object, "total", last.total);
    json_add_figure(object, "used", last.used);
    json_add_figure(object, "available", last.room);
    json_add_figure(object, "share", share_of(&last));
    add_history(object, fills, count);
    const struct forecast forecast = forecast_make(fills, absence ? 0 : count, now);
    json_add_text(object, "outlook", absence ? absence : outlook_names[forecast.outlook]);
    json_add_figure(object, "growth_per_day", forecast.growth * DAY_SECONDS);
    json_add_figure(object, "seconds_to_full", forecast.seconds_to_full);
    json_add_figure(object, "basis_seconds", forecast.basis_seconds);
    if (forecast.upset == UPSET_NONE) {
        cJSON_AddNullToObject(object, "set_aside");
        return;
    }
    cJSON *upset = json_object_at(object, "set_aside");
    json_add_text(upset, "kind", upset_names[forecast.upset]);
    json_add_figure(upset, "time", forecast.upset_time);
    json_add_figure(upset, "amount", forecast.upset_amount);
}

static int describe(struct store *store, const struct disk *disk, double interval, double now,
                    cJSON *object, struct errtext *err)
{
    static const struct {
        const char *key;
        struct fill (*fill_of)(const struct disk_reading *reading);
    } resources[] = {{"space", disk_fill_of_space}, {"inodes", disk_fill_of_inodes}};

    json_add_text(object, "mount", disk->mount);
    json_add_text(object, "type", disk->type);
    json_add_text(object, "source", disk->source);
    json_add_text(object, "node", disk->node);
    json_add_figure(object, "nodes", (double)disk->nodes);
    cJSON_AddBoolToObject(object, "shared", disk->shared);
    cJSON_AddBoolToObject(object, "mounted", !disk->gone);
    json_add_figure(object, "time", disk->last.time);
    cJSON_AddBoolToObject(object, "stale", disk->stale);

    const char *absence = disk->gone                   ? "unmounted"
                          : disk_answered(&disk->last) ? NULL
                                                       : "no-answer";
    struct disk_reading *readings;
    size_t count;
    int result = store_disk_history(
        store, disk, interval, disk->last.time - FORECAST_HISTORY_SECONDS, &readings, &count, err);
    struct fill *fills = result == 0 ? calloc(count, sizeof(*fills)) : NULL;
    if (result == 0 && !fills)
        result = errtext_set(err, "out of memory");
    for (size_t i = 0; fills && i < ARRAY_SIZE(resources); i++) {
        for (size_t at = 0; at < count; at++)
            fills[at] = resources[i].fill_of(&readings[at]);
        add_resource(json_object_at(object, resources[i].key), fills, count, absence, now);
    }
    free(fills);
    free(readings);
    return result;
}

static double seconds_left(const cJSON *filesystem, const char *key)
{
    return known_or(json_get_figure(json_get(filesystem, key), "seconds_to_full"), INFINITY);
}

const char *disk_document_tighter(const cJSON *filesystem)
{
    return seconds_left(filesystem, "inodes") < seconds_left(filesystem, "space") ? "inodes"
                                                                                  : "space";
}

/* Beyond a month, how full it is matters more. */
static double urgency(const cJSON *filesystem)
{
    return -fmin(seconds_left(filesystem, disk_document_tighter(filesystem)), 30 * DAY_SECONDS);
}

static void insert_by_urgency(cJSON *list, cJSON *filesystem)
{
    int place = 0;
    for (const cJSON *other = list->child; other && urgency(other) >= urgency(filesystem);
         other = other->next)
        place++;
    json_insert(list, place, filesystem);
}

/* One that does not answer leads. */
static int fullest_first(const void *left, const void *right)
{
    const struct disk *a = left, *b = right;
    const double first = known_or(disk_fullness(&a->last), INFINITY);
    const double second = known_or(disk_fullness(&b->last), INFINITY);
    if (a->gone != b->gone)
        return a->gone - b->gone;
    if (first != second)
        return first < second ? 1 : -1;
    return a->mount && b->mount ? strcmp(a->mount, b->mount) : 0;
}

int disk_document_of_all(struct store *store, const struct disk_query *query, size_t limit,
                         cJSON *object, struct errtext *err)
{
    struct disks disks;
    int result = store_list_disks(store, query, &disks, err);
    if (disks.count > 0)
        qsort(disks.list, disks.count, sizeof(*disks.list), fullest_first);
    const size_t shown = limit && limit < disks.count ? limit : disks.count;
    json_add_text(object, "not_measured", disks.count ? NULL : disks.why_none.text);
    json_add_figure(object, "left_out", (double)(disks.count - shown));
    cJSON *list = cJSON_AddArrayToObject(object, "filesystems");
    for (size_t i = 0; list && result == 0 && i < shown; i++) {
        cJSON *filesystem = cJSON_CreateObject();
        result = describe(store, &disks.list[i], disks.interval, query->now, filesystem, err);
        insert_by_urgency(list, filesystem);
    }
    disks_clear(&disks);
    return result;
}

int disk_document_of_path(struct store *store, const struct disk_query *query, const char *path,
                          cJSON *object, struct errtext *err)
{
    struct disks disks;
    const struct disk *disk = NULL;
    int result = store_list_disks(store, query, &disks, err);
    if (result == 0 && disks.count == 0)
        errtext_set(err, "no file system has been measured: %s", disks.why_none.text);
    else if (result == 0)
        disk = locate_disk(store, query, &disks, path, err);
    json_add_text(object, "path", path);
    cJSON *filesystem = json_append_object(cJSON_AddArrayToObject(object, "filesystems"));
    result = disk ? describe(store, disk, disks.interval, query->now, filesystem, err) : -1;
    disks_clear(&disks);
    return result;
}
