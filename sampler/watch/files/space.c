#include "config.h"

#include "probes/source.h"
#include "sampler/watch/files/space.h"

#include <limits.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FEWEST_BYTES MIB
#define TOLERANCE 0.1
/* How many times faster one file system is believed to take its files than another. */
#define MOST_SPEED_RATIO 100

static void drop_volume(struct space *space, size_t index)
{
    struct mount *mount = &space->volumes[index].mount;
    free((char *)mount->device);
    free((char *)mount->point);
    free((char *)mount->type);
    free((char *)mount->source);
    space->volumes[index] = space->volumes[--space->count];
}

void space_clear(struct space *space)
{
    while (space->count > 0)
        drop_volume(space, 0);
}

static bool is_the_systems(const char *point)
{
    return same(point, "/dev") || mount_leads_to("/sys", point) || mount_leads_to("/proc", point) ||
           mount_leads_to("/run", point) || mount_leads_to("/boot", point);
}

static bool add_volume(void *context, const struct mount *mount)
{
    struct space *space = context;
    bool wanted =
        medium_is_safe(mount->medium) && !mount->read_only && !is_the_systems(mount->point);
    for (size_t i = space->count; i-- > 0;) {
        if (same(space->volumes[i].mount.point, mount->point))
            drop_volume(space, i);
        else if (same(space->volumes[i].mount.device, mount->device))
            wanted = false;
    }
    if (wanted && space->count == MAX_VOLUMES)
        space->has_other_storage = true;
    if (!wanted || space->count == MAX_VOLUMES)
        return false;
    struct mount *kept = &space->volumes[space->count++].mount;
    *kept = *mount;
    kept->device = strdup(mount->device);
    kept->point = strdup(mount->point);
    kept->type = strdup(mount->type);
    kept->source = strdup(mount->source);
    if (!kept->device || !kept->point || !kept->type || !kept->source)
        drop_volume(space, space->count - 1);
    return false;
}

static bool drop_those_behind(void *context, const struct mount *mount)
{
    struct space *space = context;
    if (medium_is_safe(mount->medium) ||
        (mount->medium == MEDIUM_NONE && !same(mount->type, "autofs")))
        return false;
    space->has_other_storage |= !mount->read_only && !is_the_systems(mount->point);
    for (size_t i = space->count; i-- > 0;) {
        if (mount_leads_to(mount->point, space->volumes[i].mount.point))
            drop_volume(space, i);
    }
    return false;
}

static double used_bytes(const struct volume *volume)
{
    char path[PATH_MAX];
    struct statfs status;
    snprintf(path, sizeof(path), "%s%s", source_get_root(), volume->mount.point);
    return statfs(path, &status) == 0
               ? (double)(status.f_blocks - status.f_bfree) * (double)status.f_bsize
               : UNKNOWN;
}

/* On one device or, for NULL, on all; and with counted_only, where the kernel counts as stored. */
static double placed_bytes(const struct ledger *ledger, const char *device, bool counted_only)
{
    double sum = 0;
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        const struct filesystem *filesystem = ledger->filesystems[i];
        if ((!device || same(filesystem->device, device)) && (!counted_only || filesystem->counted))
            sum += ledger_sum(filesystem->bytes[WRITING]);
    }
    return sum;
}

/* How far it has filled since the survey, beyond what was placed on it. */
static double unexplained_bytes(const struct volume *volume, const struct ledger *ledger)
{
    return used_bytes(volume) - volume->used -
           (placed_bytes(ledger, volume->mount.device, false) - volume->placed);
}

void space_survey(struct space *space, const struct ledger *ledger)
{
    space_clear(space);
    space->has_other_storage = false;
    mounts_visit(getpid(), add_volume, space);
    mounts_visit(getpid(), drop_those_behind, space);
    for (struct volume *volume = space->volumes; volume < space->volumes + space->count; volume++) {
        volume->used = used_bytes(volume);
        volume->placed = placed_bytes(ledger, volume->mount.device, false);
    }
}

/* The unexplained bytes of each volume of one kind. */
struct filling {
    double bytes[MAX_VOLUMES], sum;
    size_t volumes;
    bool is_witnessed; /* the job was seen to write brief files on each that filled */
};

static bool had_brief_files(const struct ledger *ledger, const char *device)
{
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        if (ledger->filesystems[i]->had_brief_files && same(ledger->filesystems[i]->device, device))
            return true;
    }
    return false;
}

static struct filling measure(const struct space *space, const struct ledger *ledger, bool counted)
{
    struct filling filling = {.is_witnessed = true};
    for (size_t i = 0; i < space->count; i++) {
        const struct volume *volume = &space->volumes[i];
        if (volume->mount.counted != counted)
            continue;
        filling.volumes++;
        const double bytes = unexplained_bytes(volume, ledger);
        if (!(bytes >= FEWEST_BYTES / 2))
            continue;
        filling.sum += filling.bytes[i] = bytes;
        filling.is_witnessed &= had_brief_files(ledger, volume->mount.device);
    }
    return filling;
}

static void place(const struct space *space, struct ledger *ledger, const struct filling *filling,
                  double bytes)
{
    for (size_t i = 0; i < space->count && bytes >= FEWEST_BYTES; i++) {
        if (filling->bytes[i] > 0)
            ledger_credit(
                ledger, (struct place){ledger_filesystem(ledger, &space->volumes[i].mount), 0},
                WRITING, BY_FREE_SPACE, filling->bytes[i] * fmin(1, bytes / filling->sum));
    }
}

static void explain(struct space *space, struct ledger *ledger, double unplaced, double stored)
{
    /* Something that can hang may have been mounted on the way since the survey. */
    mounts_visit(getpid(), drop_those_behind, space);
    const struct filling disks = measure(space, ledger, true),
                         memory = measure(space, ledger, false);
    /* Small files fill whole pages, so that neither count says how the bytes were divided. */
    if (memory.sum > 0 && stored > 0 && stored + memory.sum > (1 + TOLERANCE) * unplaced)
        return;
    /* Stored bytes can then have gone nowhere else, whatever others added there. */
    const bool only_disk = disks.volumes == 1 && !space->has_other_storage;
    if (disks.sum >= (1 - TOLERANCE) * stored &&
        (disks.sum <= (1 + TOLERANCE) * stored || only_disk))
        place(space, ledger, &disks, stored);
    const double rest = unplaced - stored;
    if (memory.sum <= (1 + TOLERANCE) * rest &&
        (memory.sum >= (1 - TOLERANCE) * rest || memory.is_witnessed))
        place(space, ledger, &memory, rest);
}

static const struct volume *volume_of(const struct space *space,
                                      const struct filesystem *filesystem)
{
    for (size_t i = 0; i < space->count; i++) {
        if (same(space->volumes[i].mount.device, filesystem->device))
            return &space->volumes[i];
    }
    return NULL;
}

/* How much of what was guessed for a file system may have gone to another. */
static double doubtful_bytes(const struct space *space, const struct ledger *ledger,
                             const struct filesystem *filesystem)
{
    const struct volume *volume = volume_of(space, filesystem);
    return volume ? fmin(filesystem->guessed_bytes, fmax(0, -unexplained_bytes(volume, ledger)))
                  : filesystem->guessed_bytes;
}

/* Files stay open longer on a slow file system, so it is seen more often than its bytes deserve.
 * Where a faster one has filled by more than it was given, it gets that back. */
static void correct(struct space *space, struct ledger *ledger, struct filesystem *fast,
                    double unplaced)
{
    double doubts[LEDGER_FILESYSTEMS] = {0}, doubtful = 0;
    bool has_rival = false;
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        const struct filesystem *other = ledger->filesystems[i];
        has_rival |= other != fast && other->counted == fast->counted &&
                     other->guessed_bytes >= FEWEST_BYTES;
    }
    if (!has_rival || fast->guessed_bytes == 0 || !volume_of(space, fast))
        return;
    mounts_visit(getpid(), drop_those_behind, space);
    const struct volume *volume = volume_of(space, fast);
    const double missing = volume ? unexplained_bytes(volume, ledger) : 0;
    for (size_t i = 0; i < ledger->filesystem_count; i++) {
        const struct filesystem *other = ledger->filesystems[i];
        if (other != fast && other->counted == fast->counted)
            doubtful += doubts[i] = doubtful_bytes(space, ledger, other);
    }
    if (!(missing >= FEWEST_BYTES && missing <= (1 + TOLERANCE) * (unplaced + doubtful) &&
          missing <= MOST_SPEED_RATIO * fast->guessed_bytes))
        return;
    fast->bytes[WRITING][BY_FREE_SPACE] += fmin(missing, unplaced);
    for (size_t i = 0; i < ledger->filesystem_count && missing > unplaced; i++) {
        const double bytes = doubts[i] * fmin(1, (missing - unplaced) / doubtful);
        ledger->filesystems[i]->guessed_bytes -= bytes;
        ledger->filesystems[i]->bytes[WRITING][BY_SAMPLING] -= bytes;
        fast->bytes[WRITING][BY_FREE_SPACE] += bytes;
    }
}

void space_settle(struct space *space, struct ledger *ledger, double written, double stored)
{
    if (!known(written + stored))
        return;
    const double unplaced = written - placed_bytes(ledger, NULL, false) - space->unplaced;
    const double on_disks =
        fmax(0, fmin(unplaced, stored - placed_bytes(ledger, NULL, true) - space->stored));
    if (unplaced >= FEWEST_BYTES)
        explain(space, ledger, unplaced, on_disks);
    for (size_t i = 0; i < ledger->filesystem_count; i++)
        correct(space, ledger, ledger->filesystems[i],
                fmax(0, written - placed_bytes(ledger, NULL, false) - space->unplaced));
    for (size_t i = 0; i < ledger->filesystem_count; i++)
        ledger->filesystems[i]->guessed_bytes = 0;
    space->unplaced = written - placed_bytes(ledger, NULL, false);
    space->stored = stored - placed_bytes(ledger, NULL, true);
}
