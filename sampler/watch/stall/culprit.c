#include "config.h"

#include "common/files.h"
#include "probes/files/descriptors.h"
#include "probes/files/mounts.h"
#include "probes/source.h"
#include "sampler/watch/stall/culprit.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 256, MAX_COMPONENTS = 128, MAX_HELD_MOUNTS = 32 };

struct search {
    const struct sleep *sleep;
    int id;
    const char *path;
    int held[MAX_HELD_MOUNTS]; /* the ids of the mounts on which it has files open */
    size_t held_count;

    struct culprit found;
    size_t matches, point_length;
    bool is_safe, fits;
};

/* Whether the function that the thread sleeps in can be waiting for this mount. */
static bool fits(const struct sleep *sleep, const struct mount *mount)
{
    if (mount->medium == MEDIUM_NONE && !same(mount->type, "autofs"))
        return false;
    if (sleep->kind != SLEEP_ON_SERVER)
        return true;
    return sleep->type ? after_prefix(mount->type, sleep->type) != NULL
                       : !medium_is_safe(mount->medium);
}

static void take(struct search *search, const struct mount *mount)
{
    snprintf(search->found.mount, sizeof(search->found.mount), "%s", mount->point);
    snprintf(search->found.type, sizeof(search->found.type), "%s", mount->type);
    search->matches++;
    search->point_length = strlen(mount->point);
    search->fits = fits(search->sleep, mount);
    search->is_safe = medium_is_safe(mount->medium) || same(mount->type, "devtmpfs");
}

static bool take_by_id(void *context, const struct mount *mount)
{
    struct search *search = context;
    if (mount->id == search->id)
        take(search, mount);
    return search->matches > 0;
}

/* The deepest, and of those the last, which covers the others. */
static bool take_by_path(void *context, const struct mount *mount)
{
    struct search *search = context;
    if (mount_leads_to(mount->point, search->path) && strlen(mount->point) >= search->point_length)
        take(search, mount);
    return false;
}

static bool take_by_type(void *context, const struct mount *mount)
{
    struct search *search = context;
    if (fits(search->sleep, mount))
        take(search, mount);
    return false;
}

static bool take_if_held(void *context, const struct mount *mount)
{
    struct search *search = context;
    for (size_t i = 0; i < search->held_count; i++) {
        if (search->held[i] == mount->id)
            return take_by_type(search, mount);
    }
    return false;
}

static bool conclude(struct culprit *culprit, const struct search *search, const char *path,
                     const char *method)
{
    *culprit = search->found;
    snprintf(culprit->path, sizeof(culprit->path), "%.*s", (int)sizeof(culprit->path) - 1, path);
    snprintf(culprit->method, sizeof(culprit->method), "%s", method);
    return true;
}

static const char *path_of(pid_t pid, int fd, char path[PATH_MAX])
{
    char name[24];
    snprintf(name, sizeof(name), "fd/%d", fd);
    return descriptors_link(pid, fd < 0 ? "cwd" : name, path, PATH_MAX);
}

static bool find_by_descriptor(struct culprit *culprit, pid_t pid, const struct call *call,
                               const struct sleep *sleep)
{
    struct descriptor descriptor = {.fd = call->fd};
    if (call->fd < 0 || call->kind == CALL_ON_PATH || !path_of(pid, call->fd, descriptor.path) ||
        descriptors_describe(pid, &descriptor) != 0)
        return false;
    struct search search = {.sleep = sleep, .id = descriptor.mount_id};
    if (!mounts_visit(pid, take_by_id, &search))
        mounts_visit(getpid(), take_by_id, &search);
    return search.fits && conclude(culprit, &search, descriptor.path, "descriptor");
}

static void list_held_mounts(struct search *search, pid_t pid)
{
    DIR *listing = source_list("/proc/%d/fd", pid);
    struct descriptor descriptor;
    for (int left = MAX_DESCRIPTORS;
         left > 0 && search->held_count < MAX_HELD_MOUNTS && descriptors_next(listing, &descriptor);
         left--) {
        if (!descriptors_is_file(descriptor.path) || descriptors_describe(pid, &descriptor) != 0)
            continue;
        size_t place = 0;
        while (place < search->held_count && search->held[place] != descriptor.mount_id)
            place++;
        search->held[place] = descriptor.mount_id;
        search->held_count += place == search->held_count;
    }
    if (listing)
        closedir(listing);
}

void culprit_find(struct culprit *culprit, pid_t pid, const struct call *call,
                  const struct sleep *sleep)
{
    *culprit = (struct culprit){0};
    if (find_by_descriptor(culprit, pid, call, sleep) || sleep->kind != SLEEP_ON_SERVER)
        return;
    struct search search = {.sleep = sleep};
    mounts_visit(pid, take_by_type, &search);
    if (search.matches == 1 && conclude(culprit, &search, "", "only mount"))
        return;
    search = (struct search){.sleep = sleep};
    list_held_mounts(&search, pid);
    mounts_visit(pid, take_if_held, &search);
    if (search.matches == 1)
        conclude(culprit, &search, "", "open files");
}

static bool read_path(pid_t pid, const struct call *call, char path[PATH_MAX])
{
    char given[PATH_MAX] = "", base[PATH_MAX] = "";
    int fd = source_open(O_RDONLY, "/proc/%d/mem", pid);
    const ssize_t length = fd < 0 ? -1 : pread(fd, given, sizeof(given) - 1, (off_t)call->path_at);
    files_close(&fd);
    return length > 0 && (*given == '/' || path_of(pid, call->fd, base)) &&
           snprintf(path, PATH_MAX, "%s/%s", base, given) < PATH_MAX;
}

/* Put path in its plain form. Links are followed only on mounts that cannot hang. */
static void resolve(pid_t pid, const struct sleep *sleep, char path[PATH_MAX],
                    struct search *search)
{
    char rest[2 * PATH_MAX], name[PATH_MAX + 8], target[PATH_MAX], *next = rest;
    bool safe = true;
    snprintf(rest, sizeof(rest), "%s", path);
    *path = '\0';
    for (int left = MAX_COMPONENTS; left > 0 && next; left--) {
        const char *component = strsep(&next, "/");
        const size_t length = strlen(path);
        if (same(component, "..") && length > 0)
            *strrchr(path, '/') = '\0';
        else if (*component && !same(component, ".") && !same(component, ".."))
            snprintf(path + length, PATH_MAX - length, "/%s", component);
        *search = (struct search){.sleep = sleep, .path = *path ? path : "/"};
        mounts_visit(pid, take_by_path, search);
        safe &= search->is_safe;
        snprintf(name, sizeof(name), "root%s", path);
        if (!safe || strlen(path) <= length || !descriptors_link(pid, name, target, sizeof(target)))
            continue;
        path[*target == '/' ? 0 : length] = '\0';
        snprintf(name, PATH_MAX, "%s", next ? next : "");
        snprintf(rest, sizeof(rest), "%s/%.*s", target, PATH_MAX - 1, name);
        next = rest;
    }
}

bool culprit_find_by_path(struct culprit *culprit, pid_t pid, const struct call *call,
                          const struct sleep *sleep)
{
    char path[PATH_MAX];
    struct search search = {0};
    if (call->kind != CALL_ON_PATH || !read_path(pid, call, path))
        return false;
    resolve(pid, sleep, path, &search);
    return search.fits && conclude(culprit, &search, path, "path");
}
