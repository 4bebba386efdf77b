/* The input stands for the .ledger of an outbox in which bundles wait. */
#include "tests/fuzz/support/root.h"

#include "collector/tree/ledger.h"
#include "collector/tree/outbox.h"
#include "common/clock.h"
#include "common/files.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { CAP_BYTES = 4 * 4096, MOST_TAKES = 8 };

static struct errtext err;

static struct outbox *open_outbox(void)
{
    struct outbox *outbox = outbox_open(source_get_root(), CAP_BYTES, "c", "n1", &err);
    REQUIRE(outbox);
    return outbox;
}

static void add(struct outbox *outbox, enum cargo cargo, const char *node)
{
    cJSON *parcel = parcel_create(&(struct stream){"s", 0}, "c", node);
    REQUIRE(outbox_add_parcel(outbox, cargo, parcel, &err) == 0);
    cJSON_Delete(parcel);
}

static void fill_outbox(void)
{
    DIR *listing = source_list("/outbox");
    for (const char *name; (name = files_next(listing));)
        unlinkat(dirfd(listing), name, 0);
    if (listing)
        closedir(listing);
    struct outbox *outbox = open_outbox();
    add(outbox, CARGO_SAMPLES, "early");
    add(outbox, CARGO_SAMPLES, "early");
    add(outbox, CARGO_FACTS, "early");
    outbox_close(outbox);
}

/* The boot "now" stands for this one, since another's ledger is put right before it is used. */
static void write_ledger(char *text, size_t size)
{
    const struct boot boot = clock_boot();
    if (size >= sizeof(struct ledger) && same(text + offsetof(struct ledger, boot), "now"))
        memcpy(text + offsetof(struct ledger, boot), boot.id, sizeof(boot.id));
    int fd = source_open(O_WRONLY | O_TRUNC, "/outbox/.ledger");
    REQUIRE(files_write_all(fd, text, size) == 0);
    files_close(&fd);
}

static int count_late(void *count, cJSON *parcel, struct errtext *trouble)
{
    REQUIRE(parcel_check(parcel, trouble) == 0);
    *(int *)count += same(json_get_text(parcel, "node"), "late");
    return 0;
}

static int drain(struct outbox *outbox, enum cargo cargo)
{
    int late = 0;
    for (int takes = 0;; takes++) {
        const int taken = outbox_take(outbox, cargo, SIZE_MAX, count_late, &late, &err);
        REQUIRE(taken >= 0 && takes < MOST_TAKES && outbox_settle(outbox, &err) == 0);
        if (taken == 0)
            return late;
    }
}

void fuzz_one(char *text, size_t size)
{
    root_link(NULL, 0);
    fill_outbox();
    write_ledger(text, size);
    struct outbox *outbox = open_outbox();
    add(outbox, CARGO_SAMPLES, "late");
    add(outbox, CARGO_FACTS, "late");
    REQUIRE(known(outbox_share_used(outbox)));
    /* At the cap any samples may go, but never the newest facts. */
    REQUIRE(drain(outbox, CARGO_SAMPLES) <= 1 && drain(outbox, CARGO_FACTS) == 1);
    outbox_close(outbox);
}
