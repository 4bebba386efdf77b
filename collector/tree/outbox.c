#include "config.h"

#include "collector/tree/outbox.h"
#include "collector/tree/queues.h"
#include "common/files.h"
#include "common/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FOLDER "outbox"
/* Bundles being written, each named for its thread. */
#define DRAFTS FOLDER "/.drafts"
enum { MAX_REPORT_BYTES = 4096 };

struct outbox {
    char spool[PATH_MAX], cluster[SETTINGS_NAME_SIZE], node[SETTINGS_NAME_SIZE];
    double cap_bytes;
    int dir, drafts, watch;
    bool has_left_some;
    struct {
        enum cargo cargo;
        uint64_t end; /* the number after its last bundle; 0 if it has none */
        bool has_report;
    } take;
};

static int fail(const struct outbox *outbox, const char *verb, struct errtext *err)
{
    return errtext_set(err, "cannot %s %s/" FOLDER ": %s", verb, outbox->spool, strerror(errno));
}

static void remove_abandoned_drafts(const struct outbox *outbox)
{
    DIR *listing = files_list_at(outbox->drafts, ".");
    for (const char *name; (name = files_next(listing));) {
        const pid_t thread = (pid_t)strtol(name, NULL, 10);
        if (thread <= 0 || (kill(thread, 0) != 0 && errno == ESRCH))
            unlinkat(outbox->drafts, name, 0);
    }
    if (listing)
        closedir(listing);
}

static int open_folders(struct outbox *outbox, struct errtext *err)
{
    outbox->dir = spool_open(outbox->spool, FOLDER, err);
    outbox->drafts = outbox->dir < 0 ? -1 : spool_open(outbox->spool, DRAFTS, err);
    if (outbox->drafts < 0)
        return -1;
    remove_abandoned_drafts(outbox);
    struct ledger ledger;
    const bool ok = ledger_lock(&ledger, outbox->dir) == 0 && ledger_check_boot(&ledger) == 0;
    ledger_unlock(&ledger);
    return ok ? 0 : fail(outbox, "write to", err);
}

struct outbox *outbox_open(const char *spool, double cap_bytes, const char *cluster,
                           const char *node, struct errtext *err)
{
    struct outbox *outbox = malloc(sizeof(*outbox));
    if (!outbox) {
        errtext_set(err, "cannot open %s/" FOLDER ": out of memory", spool);
        return NULL;
    }
    *outbox = (struct outbox){.cap_bytes = cap_bytes, .dir = -1, .drafts = -1, .watch = -1};
    snprintf(outbox->spool, sizeof(outbox->spool), "%s", spool);
    snprintf(outbox->cluster, sizeof(outbox->cluster), "%s", cluster);
    snprintf(outbox->node, sizeof(outbox->node), "%s", node);
    if (open_folders(outbox, err) == 0)
        return outbox;
    outbox_close(outbox);
    return NULL;
}

void outbox_close(struct outbox *outbox)
{
    if (!outbox)
        return;
    files_close(&outbox->dir);
    files_close(&outbox->drafts);
    files_close(&outbox->watch);
    free(outbox);
}

static int write_draft(const struct outbox *outbox, const char *draft, struct span bundle,
                       bool must_sync)
{
    int fd = openat(outbox->drafts, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd >= 0 && files_write_all(fd, bundle.data, bundle.size) == 0 &&
        (!must_sync || fdatasync(fd) == 0))
        return close(fd);
    files_close(&fd);
    return -1;
}

static int enter_draft(const struct outbox *outbox, const char *draft, enum cargo cargo,
                       size_t size)
{
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return -1;
    struct queue *queue = &ledger.queues[cargo];
    const struct queue before = *queue;
    char name[LEDGER_NAME_SIZE];
    ledger_file_name(name, cargo, queue->next++);
    queue->bytes += ledger_room_for(size);
    const bool is_in =
        ledger_save(&ledger) == 0 && renameat(outbox->drafts, draft, outbox->dir, name) == 0;
    const int cause = errno;
    if (is_in) {
        queues_keep_under_cap(&ledger, outbox->cap_bytes);
    } else {
        *queue = before;
        ledger_save(&ledger);
    }
    ledger_unlock(&ledger);
    errno = cause;
    return is_in ? 0 : -1;
}

int outbox_add(struct outbox *outbox, enum cargo cargo, struct span bundle, bool must_sync,
               struct errtext *err)
{
    char draft[24];
    snprintf(draft, sizeof(draft), "%ld", syscall(SYS_gettid));
    /* Neither sync holds the lock, so several can share a flush of the disk. */
    if (write_draft(outbox, draft, bundle, must_sync) == 0 &&
        enter_draft(outbox, draft, cargo, bundle.size) == 0 &&
        (!must_sync || fsync(outbox->dir) == 0))
        return 0;
    const int cause = errno;
    unlinkat(outbox->drafts, draft, 0);
    errno = cause;
    return fail(outbox, "write to", err);
}

int outbox_count_loss(const struct outbox *outbox, enum loss_cause cause, struct loss *loss,
                      struct errtext *err)
{
    if (loss->time == 0)
        return 0;
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return fail(outbox, "write to", err);
    loss_move(&ledger.lost[cause], loss);
    const int result = ledger_save(&ledger);
    ledger_unlock(&ledger);
    return result == 0 ? 0 : fail(outbox, "write to", err);
}

static int give_up_parcel(const struct outbox *outbox, const cJSON *parcel, struct errtext *err)
{
    struct loss loss = {0};
    loss_count_parcel(&loss, parcel);
    return outbox_count_loss(outbox, LOSS_TOO_LARGE, &loss, err);
}

int outbox_add_parcel(struct outbox *outbox, enum cargo cargo, const cJSON *parcel,
                      struct errtext *err)
{
    struct bundler *bundler = bundler_create(cargo);
    if (bundler_add(bundler, parcel, err) != 0) {
        const int cause = errno;
        bundler_destroy(bundler);
        errno = cause;
        return cause == EFBIG && cargo == CARGO_SAMPLES ? give_up_parcel(outbox, parcel, err) : -1;
    }
    struct bytes bundle = {0};
    int result = bundler_finish(bundler, &bundle, err);
    if (result == 0)
        result = outbox_add(outbox, cargo, bytes_span(&bundle), cargo == CARGO_FACTS, err);
    bytes_clear(&bundle);
    return result;
}

double outbox_share_used(const struct outbox *outbox)
{
    struct ledger ledger;
    const double bytes =
        ledger_lock(&ledger, outbox->dir) == 0 ? queues_bytes_held(&ledger) : UNKNOWN;
    ledger_unlock(&ledger);
    return bytes / outbox->cap_bytes;
}

int outbox_watch(struct outbox *outbox)
{
    if (outbox->watch >= 0)
        return outbox->watch;
    char path[PATH_MAX + sizeof(FOLDER)];
    snprintf(path, sizeof(path), "%s/" FOLDER, outbox->spool);
    outbox->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(outbox->watch, path, IN_MOVED_TO) < 0)
        files_close(&outbox->watch);
    return outbox->watch;
}

/* The ledger's report of losses, which is made first if there is something to report. Returns NULL
 * if there is none, or if it cannot be made now. */
static cJSON *report_losses(const struct outbox *outbox, struct ledger *ledger)
{
    double latest = 0;
    for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++)
        latest = fmax(latest, ledger->lost[cause].time);
    if (!ledger->has_report && latest == 0)
        return NULL;
    struct stream stream = ledger->stream;
    stream.last_number -= ledger->has_report;
    cJSON *parcel = parcel_create(&stream, outbox->cluster, outbox->node);
    if (parcel && !ledger->has_report) {
        for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++)
            loss_move(&ledger->reported[cause], &ledger->lost[cause]);
        ledger->stream = stream;
        ledger->has_report = true;
    }
    bool ok = parcel && queues_commit_loss(ledger) == 0;
    for (enum loss_cause cause = 0; cause < LOSS_CAUSES; cause++)
        ok = ok && loss_report(&ledger->reported[cause], cause, parcel);
    if (ok)
        return parcel;
    cJSON_Delete(parcel);
    return NULL;
}

/* A take that was not settled is over. */
static int begin_take(struct outbox *outbox, enum cargo cargo, cJSON **report)
{
    files_drain(outbox->watch);
    memset(&outbox->take, 0, sizeof(outbox->take));
    outbox->take.cargo = cargo;
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return -1;
    /* An idle outbox leaves the disk alone. */
    if (ledger.queues[CARGO_SAMPLES].taken || ledger.queues[CARGO_FACTS].taken) {
        ledger.queues[CARGO_SAMPLES].taken = ledger.queues[CARGO_FACTS].taken = 0;
        loss_move(&ledger.lost[LOSS_AT_CAP], &ledger.dropped_on_the_way);
        ledger_save(&ledger);
    }
    *report = cargo == CARGO_FACTS ? report_losses(outbox, &ledger) : NULL;
    ledger_unlock(&ledger);
    return 0;
}

/* Read the take's next bundle, and mark it as on its way if it inflates to at most room. Returns 1
 * with its number; 0 if the take ends here, as it does at a gap; or -1. */
static int claim_next(struct outbox *outbox, size_t room, struct bytes *content, uint64_t *number)
{
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return -1;
    const enum cargo cargo = outbox->take.cargo;
    struct queue *queue = &ledger.queues[cargo];
    const uint64_t end = outbox->take.end;
    int found = end == 0 ? queues_read_first(&ledger, cargo, content)
                         : end >= queue->first && end < queue->next &&
                               queues_read(outbox->dir, cargo, end, content) == 0;
    outbox->has_left_some = (end > queue->first ? end : queue->first) < queue->next;
    if (found > 0 && bundle_plain_size(bytes_span(content)) > room)
        found = 0;
    if (found > 0) {
        *number = end == 0 ? queue->first : end;
        queue->taken = *number + 1;
        ledger_save(&ledger);
    }
    ledger_unlock(&ledger);
    return found;
}

static int set_aside(const struct outbox *outbox, uint64_t number)
{
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return -1;
    const enum cargo cargo = outbox->take.cargo;
    int result = 0;
    if (ledger.queues[cargo].first == number) {
        char name[LEDGER_NAME_SIZE];
        struct errtext ignored;
        int damaged = spool_open(outbox->spool, SPOOL_DAMAGED, &ignored);
        /* With no room there, it is only counted. */
        (void)!linkat(outbox->dir, ledger_file_name(name, cargo, number), damaged, name, 0);
        files_close(&damaged);
        loss_count_bundle(&ledger.lost[LOSS_DAMAGED], (struct span){0});
        queues_pass_first(&ledger, cargo);
        result = queues_commit_loss(&ledger);
    }
    ledger_unlock(&ledger);
    return result;
}

/* count is of what the take has already. */
static int take_bundles(struct outbox *outbox, size_t room, int count, parcel_visit_f visit,
                        void *context, struct errtext *err)
{
    struct bytes content = {0};
    uint64_t number = 0;
    enum bundle_result result = BUNDLE_READ;
    int found;
    while ((found = claim_next(outbox, count ? room : SIZE_MAX, &content, &number)) > 0) {
        enum cargo cargo;
        const size_t size = bundle_plain_size(bytes_span(&content));
        result = bundle_read(bytes_span(&content), &cargo, visit, context, err);
        if (result == BUNDLE_READ) {
            room -= size < room ? size : room;
            outbox->take.end = number + 1;
            count++;
        } else if (result == BUNDLE_STOPPED || count > 0 ||
                   (found = set_aside(outbox, number)) < 0) {
            break;
        }
    }
    if (found < 0)
        fail(outbox, "read", err);
    bytes_clear(&content);
    return found < 0 || result == BUNDLE_STOPPED ? -1 : count;
}

int outbox_take(struct outbox *outbox, enum cargo cargo, size_t max_bytes, parcel_visit_f visit,
                void *context, struct errtext *err)
{
    cJSON *report;
    if (begin_take(outbox, cargo, &report) != 0)
        return fail(outbox, "read", err);
    size_t room = max_bytes < BUNDLE_MAX_PLAIN_BYTES ? max_bytes : BUNDLE_MAX_PLAIN_BYTES;
    int count = 0;
    if (report) {
        outbox->take.has_report = true;
        room -= room < MAX_REPORT_BYTES ? room : MAX_REPORT_BYTES;
        count = visit(context, report, err) == 0 ? 1 : -1;
        cJSON_Delete(report);
    }
    if (count >= 0)
        count = take_bundles(outbox, room, count, visit, context, err);
    if (count < 0)
        memset(&outbox->take, 0, sizeof(outbox->take));
    return count;
}

bool outbox_left_some(const struct outbox *outbox)
{
    return outbox->has_left_some;
}

int outbox_settle(struct outbox *outbox, struct errtext *err)
{
    if (outbox->take.end == 0 && !outbox->take.has_report)
        return 0;
    struct ledger ledger;
    if (ledger_lock(&ledger, outbox->dir) != 0)
        return fail(outbox, "write to", err);
    struct queue *queue = &ledger.queues[outbox->take.cargo];
    while (queue->first < outbox->take.end && queue->first < queue->next)
        queues_pass_first(&ledger, outbox->take.cargo);
    queue->taken = 0;
    ledger.dropped_on_the_way = (struct loss){0};
    if (outbox->take.has_report) {
        ledger.has_report = false;
        memset(ledger.reported, 0, sizeof(ledger.reported));
    }
    memset(&outbox->take, 0, sizeof(outbox->take));
    /* A full disk that copies on write refuses this, and deleting the files is what helps. */
    ledger_save(&ledger);
    const int result = ledger_sweep(&ledger);
    ledger_unlock(&ledger);
    return result == 0 ? 0 : fail(outbox, "write to", err);
}
