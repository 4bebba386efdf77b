#include "config.h"

#include "collector/tree/ledger.h"
#include "common/clock.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A change to struct ledger needs another. */
#define MAGIC "nomad outbox 1"
enum { BLOCK_BYTES = 4096 };
/* Only damage takes a count this far, and from here it cannot overflow. */
#define MAX_COUNT (UINT64_C(1) << 50)

_Static_assert(sizeof(struct ledger) <= BLOCK_BYTES, "a kill can split a write between pages");

const char *ledger_file_name(char name[LEDGER_NAME_SIZE], enum cargo cargo, uint64_t number)
{
    snprintf(name, LEDGER_NAME_SIZE, "%s.%012" PRIu64, cargo_name(cargo), number);
    return name;
}

double ledger_room_for(size_t size)
{
    return ceil((double)size / BLOCK_BYTES) * BLOCK_BYTES;
}

/* Or else the next hop would refuse each report of losses. */
static bool can_report(const struct ledger *ledger)
{
    const struct stream *stream = &ledger->stream;
    return memchr(stream->name, '\0', sizeof(stream->name)) && ledger->has_report <= 1 &&
           stream->last_number >= ledger->has_report && stream->last_number <= MAX_COUNT;
}

static bool is_sound(const struct ledger *ledger)
{
    for (size_t i = 0; i < ARRAY_SIZE(ledger->queues); i++) {
        const struct queue *queue = &ledger->queues[i];
        if (queue->swept > queue->first || queue->first > queue->next || queue->next > MAX_COUNT ||
            !known(queue->bytes))
            return false;
    }
    return memcmp(ledger->magic, MAGIC, sizeof(MAGIC)) == 0 && can_report(ledger);
}

int ledger_lock(struct ledger *ledger, int dir)
{
    /* Opened each time, as a lock belongs to a descriptor, which threads and children share. */
    int fd = openat(dir, ".ledger", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    int result = fd < 0 ? -1 : 0;
    while (fd >= 0 && (result = flock(fd, LOCK_EX)) != 0 && errno == EINTR)
        continue;
    const bool was_read =
        result == 0 && pread(fd, ledger, sizeof(*ledger), 0) == sizeof(*ledger) && is_sound(ledger);
    if (!was_read) {
        memset(ledger, 0, sizeof(*ledger));
        memcpy(ledger->magic, MAGIC, sizeof(MAGIC));
    }
    ledger->dir = dir;
    ledger->fd = fd;
    if (result == 0 && (was_read || ledger_recount(ledger) == 0))
        return 0;
    ledger_unlock(ledger);
    return -1;
}

void ledger_unlock(struct ledger *ledger)
{
    files_close(&ledger->fd);
}

int ledger_save(const struct ledger *ledger)
{
    const ssize_t written = pwrite(ledger->fd, ledger, sizeof(*ledger), 0);
    if (written == sizeof(*ledger))
        return 0;
    errno = written < 0 ? errno : ENOSPC;
    return -1;
}

int ledger_check_boot(struct ledger *ledger)
{
    const struct boot boot = clock_boot();
    if (*boot.id && memcmp(boot.id, ledger->boot, sizeof(ledger->boot)) == 0)
        return 0;
    memcpy(ledger->boot, boot.id, sizeof(ledger->boot));
    /* Many nodes may boot from one image. */
    if (!ledger->has_report)
        ledger->stream = (struct stream){0};
    return ledger_recount(ledger);
}

static void count_file(const struct ledger *ledger, enum cargo cargo, const char *name,
                       struct queue *found)
{
    const char *dot = strchr(name, '.');
    const uint64_t number = dot ? strtoull(dot + 1, NULL, 10) : 0;
    char expected[LEDGER_NAME_SIZE];
    struct stat status;
    if (number > INT64_MAX || !same(name, ledger_file_name(expected, cargo, number)))
        return;
    if (number < ledger->queues[cargo].first) {
        unlinkat(ledger->dir, name, 0);
    } else if (fstatat(ledger->dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        found->first = number < found->first ? number : found->first;
        found->next = number < found->next ? found->next : number + 1;
        found->bytes += ledger_room_for((size_t)status.st_size);
    }
}

int ledger_recount(struct ledger *ledger)
{
    DIR *listing = files_list_at(ledger->dir, ".");
    if (!listing)
        return -1;
    struct queue found[ARRAY_SIZE(ledger->queues)];
    for (enum cargo cargo = 0; cargo < ARRAY_SIZE(found); cargo++) {
        const struct queue *queue = &ledger->queues[cargo];
        found[cargo] = (struct queue){UINT64_MAX, queue->next, .taken = queue->taken};
    }
    for (const char *name; (name = files_next(listing));) {
        for (enum cargo cargo = 0; cargo < ARRAY_SIZE(found); cargo++)
            count_file(ledger, cargo, name, &found[cargo]);
    }
    closedir(listing);
    for (enum cargo cargo = 0; cargo < ARRAY_SIZE(found); cargo++) {
        struct queue *queue = &found[cargo];
        queue->swept = queue->first = queue->first < queue->next ? queue->first : queue->next;
        ledger->queues[cargo] = *queue;
    }
    return ledger_save(ledger);
}

int ledger_sweep(struct ledger *ledger)
{
    for (enum cargo cargo = 0; cargo < ARRAY_SIZE(ledger->queues); cargo++) {
        struct queue *queue = &ledger->queues[cargo];
        char name[LEDGER_NAME_SIZE];
        for (; queue->swept < queue->first; queue->swept++) {
            /* The gap may be of any length, and listing the folder deletes what is left. */
            if (unlinkat(ledger->dir, ledger_file_name(name, cargo, queue->swept), 0) != 0 &&
                errno == ENOENT)
                return ledger_recount(ledger);
        }
        if (queue->first == queue->next)
            queue->bytes = 0;
    }
    return ledger_save(ledger);
}
