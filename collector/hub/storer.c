#include "config.h"

#include "collector/hub/storer.h"
#include "collector/hub/unpack.h"
#include "collector/stop.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "sql/derive.h"
#include "sql/monitored.h"
#include "sql/receipts.h"
#include "sql/revisit.h"

#include <errno.h>
#include <poll.h>

/* What one transaction takes, before compression: about a tenth of a second's work. */
enum { TURN_BYTES = 1 << 20 };
enum { PRUNE_SECONDS = 86400, RETRY_SECONDS = 1 };
/* Taking samples resets the watch, so facts that come just before that can go unnoticed. */
enum { IDLE_SECONDS = 3 };
/* Every commit costs a flush, and adds up anew each job that gained a record. So after a round the
 * storer rests this many times as long as it worked, while the next round's parcels gather. */
enum { REST_FACTOR = 10, LONGEST_REST_SECONDS = 2 };

struct storer {
    const char *database;
    struct hub hub;
    bool is_writing;
    double prune_time;
};

static int begin(struct storer *storer, struct errtext *err)
{
    struct hub *hub = &storer->hub;
    if (intake_open(&hub->intake, storer->database, err) != 0)
        return -1;
    struct store *store = hub->intake.store;
    /* Parcels are deleted after their commit, so it must outlast a power cut. */
    db_script(store, "PRAGMA synchronous = FULL; PRAGMA cache_size = -8192");
    revisit_prepare(store);
    db_script(store, "BEGIN IMMEDIATE");
    storer->is_writing = true;
    hub->now = clock_read(CLOCK_REALTIME);
    return db_finish(store, err);
}

static int visit_parcel(void *context, cJSON *parcel, struct errtext *err)
{
    struct storer *storer = context;
    if (!storer->is_writing && begin(storer, err) != 0)
        return -1;
    unpack_parcel(&storer->hub, parcel);
    return db_finish(storer->hub.intake.store, err);
}

static int commit(struct storer *storer, struct errtext *err)
{
    if (!storer->is_writing)
        return 0;
    struct store *store = storer->hub.intake.store;
    monitored_give_way(store);
    for (struct errtext why; derive_each_changed_run(store, &why) != 0;)
        text_complain("a job's figures stay as they were: %s", why.text);
    revisit_jobs(store);
    if (clock_now() >= storer->prune_time) {
        receipts_prune(store, storer->hub.now);
        storer->prune_time = clock_now() + PRUNE_SECONDS;
    }
    db_script(store, "COMMIT");
    storer->is_writing = false;
    return db_finish(store, err);
}

/* Drops what was not committed. */
static void let_go(struct storer *storer)
{
    intake_close(&storer->hub.intake);
    bytes_clear(&storer->hub.rows);
    storer->is_writing = false;
}

static int take_turn(struct storer *storer, struct outbox *outbox, enum cargo cargo,
                     struct errtext *err)
{
    const int taken = outbox_take(outbox, cargo, TURN_BYTES, visit_parcel, storer, err);
    if (taken >= 0 && commit(storer, err) == 0 && outbox_settle(outbox, err) == 0)
        return 0;
    let_go(storer);
    return -1;
}

/* Whether a stop has been asked for by the deadline. It returns early if watch turns readable. */
static bool await_stop(int signals, int watch, double deadline)
{
    struct pollfd fds[] = {{signals, POLLIN, 0}, {watch, POLLIN, 0}};
    poll(fds, ARRAY_SIZE(fds), clock_poll_timeout(deadline));
    return fds[0].revents != 0;
}

/* Store what waits, with facts ahead of each load of samples. Returns 0 or -1. */
static int take_round(struct storer *storer, struct outbox *outbox, int signals,
                      struct errtext *err)
{
    static const enum cargo order[] = {CARGO_FACTS, CARGO_SAMPLES};
    bool is_left;
    do {
        is_left = false;
        for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
            if (take_turn(storer, outbox, order[i], err) != 0)
                return -1;
            is_left |= outbox_left_some(outbox);
        }
        /* The pause lets another writer have the lock. */
    } while (is_left && !await_stop(signals, -1, clock_now() + 2 * DB_RETRY_SECONDS));
    return 0;
}

static void keep_storing(struct storer *storer, struct outbox *outbox, int signals)
{
    const int watch = outbox_watch(outbox);
    struct errtext complaint = {""};
    for (bool stops = false; !stops;) {
        const double start = clock_now();
        struct errtext err;
        const bool failed = take_round(storer, outbox, signals, &err) != 0;
        if (!same(complaint.text, failed ? err.text : ""))
            text_complain("storer: %s", failed ? err.text : "working again");
        errtext_set(&complaint, "%s", failed ? err.text : "");
        const double end = clock_now();
        const double rest =
            failed ? RETRY_SECONDS : fmin(REST_FACTOR * (end - start), LONGEST_REST_SECONDS);
        stops = await_stop(signals, -1, end + rest) ||
                (!failed && await_stop(signals, watch, end + IDLE_SECONDS));
    }
}

int storer_run(struct post *post)
{
    stop_listen();
    int signals = stop_open_descriptor();
    if (signals < 0)
        return text_complain("storer: cannot listen for signals: %s", strerror(errno));
    struct storer storer = {.database = post->settings.database,
                            .hub = {.cluster = post->cluster, .spool = post->settings.spool}};
    struct outbox *outbox = post->kept ? post->kept : post->outbox;
    struct errtext err;
    int status = EXIT_SUCCESS;
    post_ready(post);
    if (!post->once)
        keep_storing(&storer, outbox, signals);
    else if (take_round(&storer, outbox, signals, &err) != 0)
        status = text_complain("storer: %s", err.text);
    let_go(&storer);
    files_close(&signals);
    return status;
}
