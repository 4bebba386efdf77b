#include "config.h"

#include "collector/tree/queues.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Dropping goes this far below the cap, so that not every bundle added pays for a sync. */
#define SLACK_SHARE (1.0 / 16)
#define MAX_SLACK_BYTES MIB

int queues_read(int dir, enum cargo cargo, uint64_t number, struct bytes *content)
{
    char name[LEDGER_NAME_SIZE];
    bytes_reset(content);
    FILE *in = files_read_at(dir, ledger_file_name(name, cargo, number));
    if (!in)
        return errno == ENOENT || errno == EMFILE || errno == ENFILE || errno == ENOMEM ? -1 : 0;
    struct stat status;
    if (fstat(fileno(in), &status) == 0 && status.st_size <= BUNDLE_MAX_BYTES &&
        bytes_extend(content, (size_t)status.st_size))
        content->size = fread(content->data, 1, content->size, in);
    fclose(in);
    errno = ENOMEM;
    return content->overflowed ? -1 : 0;
}

int queues_read_first(struct ledger *ledger, enum cargo cargo, struct bytes *content)
{
    const struct queue *queue = &ledger->queues[cargo];
    while (queue->first < queue->next) {
        if (queues_read(ledger->dir, cargo, queue->first, content) == 0)
            return 1;
        if (errno != ENOENT || ledger_recount(ledger) != 0)
            return -1;
    }
    return 0;
}

void queues_pass_first(struct ledger *ledger, enum cargo cargo)
{
    struct queue *queue = &ledger->queues[cargo];
    char name[LEDGER_NAME_SIZE];
    struct stat status;
    ledger_file_name(name, cargo, queue->first++);
    if (fstatat(ledger->dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        queue->bytes -= ledger_room_for((size_t)status.st_size);
}

int queues_commit_loss(struct ledger *ledger)
{
    return ledger_save(ledger) == 0 && fdatasync(ledger->fd) == 0 ? ledger_sweep(ledger) : -1;
}

double queues_bytes_held(const struct ledger *ledger)
{
    return ledger->queues[CARGO_SAMPLES].bytes + ledger->queues[CARGO_FACTS].bytes;
}

static void drop_down_to(struct ledger *ledger, enum cargo cargo, double bytes, uint64_t spared)
{
    const struct queue *queue = &ledger->queues[cargo];
    struct bytes content = {0};
    /* Reading may find that files are gone, and that there is room after all. */
    while (queues_bytes_held(ledger) > bytes && queues_read_first(ledger, cargo, &content) > 0 &&
           queues_bytes_held(ledger) > bytes && queue->next - queue->first > spared) {
        const bool is_on_the_way = queue->first < queue->taken;
        loss_count_bundle(is_on_the_way ? &ledger->dropped_on_the_way : &ledger->lost[LOSS_AT_CAP],
                          bytes_span(&content));
        queues_pass_first(ledger, cargo);
    }
    bytes_clear(&content);
}

void queues_keep_under_cap(struct ledger *ledger, double cap)
{
    if (!(queues_bytes_held(ledger) > cap))
        return;
    drop_down_to(ledger, CARGO_SAMPLES, cap - fmin(cap * SLACK_SHARE, MAX_SLACK_BYTES), 0);
    drop_down_to(ledger, CARGO_FACTS, cap, 1);
    queues_commit_loss(ledger);
}
