#include "config.h"

#include "common/text.h"
#include "sampler/watch/files/ledger.h"

#include <unistd.h>

enum { LISTED_FILES = 16, MAX_PATH_BYTES = 400, MAX_NAME_BYTES = 255 };

void ledger_clear(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        free(ledger->filesystems[i]->point);
        free(ledger->filesystems[i]->type);
        free(ledger->filesystems[i]->source);
        free(ledger->filesystems[i]);
    }
    for (size_t i = 0; i < ledger->file_count; i++) {
        free(ledger->files[i]->path);
        free(ledger->files[i]);
    }
    *ledger = (struct ledger){0};
}

static bool is_kept_as(const char *kept, const char *name)
{
    return strncmp(kept, name, MAX_NAME_BYTES) == 0;
}

struct filesystem *ledger_filesystem(struct ledger *ledger, const struct mount *mount)
{
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        struct filesystem *old = ledger->filesystems[i];
        if (is_kept_as(old->point, mount->point) && is_kept_as(old->type, mount->type) &&
            is_kept_as(old->source, mount->source))
            return old;
    }
    if (mount->medium == MEDIUM_NONE || ledger->filesystem_count == LEDGER_FILESYSTEMS)
        return NULL;
    struct filesystem *added = malloc(sizeof(*added));
    if (!added)
        return NULL;
    *added = (struct filesystem){.point = strndup(mount->point, MAX_NAME_BYTES),
                                 .type = strndup(mount->type, MAX_NAME_BYTES),
                                 .source = strndup(mount->source, MAX_NAME_BYTES),
                                 .medium = mount->medium,
                                 .counted = mount->counted};
    snprintf(added->device, sizeof(added->device), "%s", mount->device);
    if (added->point && added->type && added->source)
        return ledger->filesystems[ledger->filesystem_count++] = added;
    free(added->point);
    free(added->type);
    free(added->source);
    free(added);
    return NULL;
}

struct search {
    struct ledger *ledger;
    struct known_mount *wanted;
};

static bool take_if_wanted(void *context, const struct mount *mount)
{
    const struct search *search = context;
    if (mount->id == search->wanted->id)
        search->wanted->filesystem = ledger_filesystem(search->ledger, mount);
    return mount->id == search->wanted->id;
}

struct filesystem *ledger_resolve(struct ledger *ledger, pid_t pid, unsigned long namespace,
                                  int mount_id, const char *path)
{
    struct known_mount *known = NULL;
    for (size_t i = 0; !known && i < ledger->mounts_learned && i < LEDGER_MOUNTS; i++) {
        if (ledger->mounts[i].id == mount_id && ledger->mounts[i].namespace == namespace)
            known = &ledger->mounts[i];
    }
    if (known &&
        (!path || !known->prefixes_paths || mount_leads_to(known->filesystem->point, path)))
        return known->filesystem;

    struct known_mount found = {.namespace = namespace, .id = mount_id};
    struct search search = {ledger, &found};
    /* What it opened before it entered a container, such as its stdout, is on a mount of ours. */
    if (!mounts_visit(pid, take_if_wanted, &search) &&
        !mounts_visit(getpid(), take_if_wanted, &search) && mounts_namespace(pid) == 0)
        return NULL;
    found.prefixes_paths =
        path && found.filesystem && mount_leads_to(found.filesystem->point, path);
    *(known ? known : &ledger->mounts[ledger->mounts_learned++ % LEDGER_MOUNTS]) = found;
    return found.filesystem;
}

uint64_t ledger_hash(const char *path)
{
    return text_hash(path) | 1;
}

double ledger_sum(const double bytes[METHODS])
{
    double sum = 0;
    for (int method = 0; method < METHODS; method++)
        sum += bytes[method];
    return sum;
}

static double traffic_of(const struct file *file)
{
    return ledger_sum(file->bytes[READING]) + ledger_sum(file->bytes[WRITING]);
}

struct file *ledger_file(const struct ledger *ledger, struct place place)
{
    for (size_t i = 0; i < ledger->file_count; i++) {
        struct file *file = ledger->files[i];
        if (file->place.file == place.file && file->place.filesystem == place.filesystem)
            return file;
    }
    return NULL;
}

static struct file *room_for_file(struct ledger *ledger, double now)
{
    if (ledger->file_count < LEDGER_FILES) {
        struct file *added = calloc(1, sizeof(*added));
        if (added)
            ledger->files[ledger->file_count++] = added;
        return added;
    }
    struct file *least = NULL;
    for (size_t i = 0; i < LEDGER_FILES; i++) {
        struct file *file = ledger->files[i];
        /* One that was seen just now may not have been credited yet. */
        if (file->seen_at < now && (!least || traffic_of(file) < traffic_of(least)))
            least = file;
    }
    return least;
}

void ledger_see(struct ledger *ledger, struct place place, const char *path, double now)
{
    struct file *file = ledger_file(ledger, place);
    if (!file && (file = room_for_file(ledger, now))) {
        const size_t length = strlen(path);
        free(file->path);
        *file = (struct file){.place = place, .seen_to = UNKNOWN, .paid_to = UNKNOWN};
        file->path = strdup(length > MAX_PATH_BYTES ? path + length - MAX_PATH_BYTES : path);
        if (file->path && length > MAX_PATH_BYTES)
            memset(file->path, '.', 2);
    }
    if (file)
        file->seen_at = now;
}

void ledger_credit(struct ledger *ledger, struct place place, enum direction direction,
                   enum method method, double bytes)
{
    struct file *file = ledger_file(ledger, place);
    if (place.filesystem)
        place.filesystem->bytes[direction][method] += bytes;
    if (file)
        file->bytes[direction][method] += bytes;
}

static void describe_bytes(cJSON *object, const double (*bytes)[METHODS])
{
    static const char *const names[METHODS] = {"offsets", "growth", "free space", "sampled"};
    json_add_figure(object, "read_bytes", round(ledger_sum(bytes[READING])));
    json_add_figure(object, "write_bytes", round(ledger_sum(bytes[WRITING])));
    cJSON *methods = cJSON_AddObjectToObject(object, "methods");
    for (int method = 0; method < METHODS; method++) {
        const double placed = round(bytes[READING][method] + bytes[WRITING][method]);
        if (placed > 0)
            json_add_figure(methods, names[method], placed);
    }
}

static void describe_filesystem(cJSON *list, const struct filesystem *filesystem)
{
    static const char *const media[] = {[MEDIUM_MEMORY] = "memory",
                                        [MEDIUM_DISK] = "local",
                                        [MEDIUM_NETWORK] = "network",
                                        [MEDIUM_UNKNOWN] = NULL};
    if (ledger_sum(filesystem->bytes[READING]) + ledger_sum(filesystem->bytes[WRITING]) < 1)
        return;
    cJSON *object = json_append_object(list);
    json_add_text(object, "mount", filesystem->point);
    json_add_text(object, "type", filesystem->type);
    json_add_text(object, "source", filesystem->source);
    json_add_text(object, "kind", media[filesystem->medium]);
    describe_bytes(object, filesystem->bytes);
    json_add_figure(object, "small_writes", round(filesystem->small_writes));
    json_add_figure(object, "small_write_bytes", round(filesystem->small_write_bytes));
    json_add_figure(object, "small_write_seconds", filesystem->small_write_seconds);
}

/* A call costs about as much as a page of data, so many small writes make a file busy too. */
static int by_business(const void *left, const void *right)
{
    const struct file *a = *(struct file *const *)left, *b = *(struct file *const *)right;
    const double lead =
        traffic_of(a) - traffic_of(b) + 4 * KIB * (a->small_writes - b->small_writes);
    return (lead < 0) - (lead > 0);
}

void ledger_describe(const struct ledger *ledger, cJSON *detail)
{
    cJSON *list = cJSON_AddArrayToObject(detail, "filesystems");
    for (size_t i = 0; i < ledger->filesystem_count; i++)
        describe_filesystem(list, ledger->filesystems[i]);

    const struct file *files[LEDGER_FILES];
    memcpy(files, ledger->files, sizeof(files));
    qsort(files, ledger->file_count, sizeof(struct file *), by_business);
    list = cJSON_AddArrayToObject(detail, "files");
    for (size_t i = 0; i < ledger->file_count && i < LISTED_FILES; i++) {
        if (traffic_of(files[i]) < 1)
            break;
        cJSON *object = json_append_object(list);
        json_add_text(object, "path", files[i]->path);
        json_add_text(object, "mount", files[i]->place.filesystem->point);
        describe_bytes(object, files[i]->bytes);
        json_add_figure(object, "small_writes", round(files[i]->small_writes));
    }
}
