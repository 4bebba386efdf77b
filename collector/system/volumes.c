#include "config.h"

#include "collector/system/volumes.h"

#include <unistd.h>

/* Returns true, which ends the visit, if memory runs out. */
static bool add_volume(void *context, const struct mount *mount)
{
    struct volumes *volumes = context;
    struct volume *items = with_room(volumes->items, volumes->count, sizeof(*items));
    if (!items)
        return true;
    volumes->items = items;
    struct volume volume = {.mount = *mount, .place = volumes->count};
    const char **const texts[] = {&volume.mount.device, &volume.mount.point, &volume.mount.type,
                                  &volume.mount.source};
    size_t size = 0;
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        size += strlen(*texts[i]) + 1;
    char *room = volume.text = malloc(size);
    if (!room)
        return true;
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        const char *copy = room;
        room = stpcpy(room, *texts[i]) + 1;
        *texts[i] = copy;
    }
    items[volumes->count++] = volume;
    return false;
}

/* With '/' before all other characters, so that what lies below a path follows it at once. */
static int by_path(const void *left, const void *right)
{
    const struct volume *a = left, *b = right;
    const unsigned char *p = (const unsigned char *)a->mount.point;
    const unsigned char *q = (const unsigned char *)b->mount.point;
    while (*p && *p == *q)
        p++, q++;
    if (*p == *q)
        return a->place < b->place ? -1 : a->place > b->place;
    return (*p == '/' ? 1 : 2 * *p) - (*q == '/' ? 1 : 2 * *q);
}

static int compare_origins(const struct mount *a, const struct mount *b)
{
    const int order = strcmp(a->device, b->device);
    return order ? order : strcmp(a->source, b->source);
}

static int by_origin_and_length(const void *left, const void *right)
{
    const struct volume *a = left, *b = right;
    const int order = compare_origins(&a->mount, &b->mount);
    const size_t a_length = strlen(a->mount.point), b_length = strlen(b->mount.point);
    if (order || a_length == b_length)
        return order ? order : by_path(a, b);
    return a_length < b_length ? -1 : 1;
}

static void keep_wanted(struct volumes *volumes)
{
    size_t kept = 0;
    for (size_t i = 0; i < volumes->count; i++) {
        if (volumes->items[i].wanted)
            volumes->items[kept++] = volumes->items[i];
        else
            free(volumes->items[i].text);
    }
    volumes->count = kept;
}

static void sort(struct volumes *volumes, int (*order)(const void *, const void *))
{
    if (volumes->count > 0)
        qsort(volumes->items, volumes->count, sizeof(*volumes->items), order);
}

static bool is_the_systems(const char *point)
{
    return mount_leads_to("/sys", point) || mount_leads_to("/proc", point) ||
           mount_leads_to("/run", point) ||
           (mount_leads_to("/dev", point) && !same(point, "/dev/shm"));
}

static bool is_real(const struct mount *mount)
{
    const char *point = mount->point;
    if (mount->medium == MEDIUM_NONE || same(mount->source, "cvmfs2"))
        return false;
    if (same(point, "/") || mount->medium == MEDIUM_DISK || mount->medium == MEDIUM_NETWORK)
        return true;
    /* An image is always full, and a container's overlay is the disk under it again. */
    return !mount->read_only && !is_the_systems(point) && !same(mount->type, "overlay");
}

static bool is_on_top(const struct volumes *volumes, size_t index)
{
    return index + 1 == volumes->count ||
           !same(volumes->items[index].mount.point, volumes->items[index + 1].mount.point);
}

static void choose_real(struct volumes *volumes)
{
    const char *closed = NULL; /* nothing below this path is asked */
    for (size_t i = 0; i < volumes->count; i++) {
        const struct mount *mount = &volumes->items[i].mount;
        if (!is_on_top(volumes, i) || (closed && mount_leads_to(closed, mount->point)))
            continue;
        /* A user's server could answer anything or nothing, and asking about what an automounter
         * has mounted in its directory would keep that from ever expiring. */
        const bool is_foreign = mount->owner != 0 && mount->owner != geteuid();
        closed = is_foreign || same(mount->type, "autofs") ? mount->point : NULL;
        volumes->items[i].wanted = !closed && is_real(mount);
    }
    keep_wanted(volumes);
    /* Of a file system and its bind mounts, the one with the shortest path. */
    sort(volumes, by_origin_and_length);
    for (struct volume *volume = volumes->items + 1; volume < volumes->items + volumes->count;
         volume++)
        volume->wanted = compare_origins(&volume[-1].mount, &volume->mount) != 0;
    keep_wanted(volumes);
    sort(volumes, by_path);
}

static void choose_listed(struct volumes *volumes, const char (*paths)[SETTINGS_MOUNT_SIZE],
                          size_t path_count)
{
    for (size_t i = 0; i < volumes->count; i++) {
        struct volume *volume = &volumes->items[i];
        for (size_t path = 0; path < path_count; path++)
            volume->wanted |= same(paths[path], volume->mount.point);
        volume->wanted &= is_on_top(volumes, i) && !same(volume->mount.type, "autofs");
    }
    keep_wanted(volumes);
}

int volumes_find(struct volumes *volumes, const char (*paths)[SETTINGS_MOUNT_SIZE],
                 size_t path_count, struct errtext *err)
{
    *volumes = (struct volumes){0};
    if (mounts_visit(getpid(), add_volume, volumes) || volumes->count == 0) {
        volumes_clear(volumes);
        return errtext_set(err, "cannot read /proc/self/mountinfo");
    }
    sort(volumes, by_path);
    if (path_count > 0)
        choose_listed(volumes, paths, path_count);
    else
        choose_real(volumes);
    return 0;
}

void volumes_clear(struct volumes *volumes)
{
    for (size_t i = 0; i < volumes->count; i++)
        free(volumes->items[i].text);
    free(volumes->items);
    *volumes = (struct volumes){0};
}
