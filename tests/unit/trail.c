#include "tests/unit/support/unit.h"

#include "sampler/watch/files/handles.h"
#include "sampler/watch/files/trail.h"

static struct ledger ledger;
static struct trail trail, parent;
static struct view view;
static struct filesystem *nfs, *lustre, *gpfs, *memory;

static struct filesystem *mounted(const char *type)
{
    char line[96];
    struct mount mount;
    snprintf(line, sizeof(line), "1 1 0:1 / /%s rw - %s source rw", type, type);
    assert_int_equal(mounts_parse(line, &mount), 0);
    return ledger_filesystem(&ledger, &mount);
}

static int clear(void **state)
{
    (void)state;
    trail_clear(&trail);
    trail_clear(&parent);
    ledger_clear(&ledger);
    return 0;
}

static int reset(void **state)
{
    (void)state;
    view.counters = (struct counters){0};
    view_reset(&view, 1);
    nfs = mounted("nfs4");
    lustre = mounted("lustre");
    gpfs = mounted("gpfs");
    memory = mounted("tmpfs");
    return 0;
}

#define trail_test(test) cmocka_unit_test_setup_teardown(test, reset, clear)

/* Open for writing in the next view. */
static struct sighting *holds(int fd, struct filesystem *filesystem, size_t name, double offset)
{
    const struct place place = {filesystem, name};
    view.files[view.count] = (struct sighting){.fd = fd,
                                               .place = place,
                                               .open_for[WRITING] = true,
                                               .seen_before = ledger_file(&ledger, place) != NULL,
                                               .offset = offset,
                                               .state = {true, UNKNOWN, UNKNOWN, UNKNOWN}};
    ledger_see(&ledger, place, "/file", view.now);
    return &view.files[view.count++];
}

/* A second passes, with these writes. */
static void writes(struct trail *writer, double bytes, double stored, double calls)
{
    view.counters.bytes[WRITING] += bytes;
    view.counters.stored[WRITING] += stored;
    view.counters.write_calls += calls;
    trail_follow(writer, &ledger, &view);
    view_reset(&view, view.now + 1);
}

static double mib_on(const struct filesystem *filesystem)
{
    return round(ledger_sum(filesystem->bytes[WRITING]) / MIB);
}

static void pwrite_to_a_server_is_placed_by_the_stored_bytes_and_a_socket_is_not(void **state)
{
    (void)state;
    for (int i = 1; i <= 20; i++) {
        holds(1, nfs, 1, 100 * i);
        holds(3, lustre, 2, 0);
        view.has_channel[WRITING] = true;
        writes(&trail, 30 * MIB, 10 * MIB, 30);
    }
    assert_figure(mib_on(lustre), 200);
    assert_figure(mib_on(nfs), 0);
}

static void pwrite_to_two_servers_is_not_placed_on_a_guess(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        holds(3, nfs, 1, 0);
        holds(4, lustre, 2, 0);
        writes(&trail, 10 * MIB, 10 * MIB, 10);
    }
    assert_figure(mib_on(nfs) + mib_on(lustre), 0);
}

static void a_client_with_its_own_cache_needs_a_call_that_is_seen_to_wait(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        holds(3, gpfs, 1, 0);
        view.waits_on_fd[WRITING] = i > 10 && i % 3 == 0 ? 3 : -1;
        writes(&trail, 10 * MIB, 0, 10);
        if (i == 10)
            assert_figure(mib_on(gpfs), 0);
    }
    assert_figure(mib_on(gpfs), 200);
}

static void a_seek_is_no_traffic(void **state)
{
    (void)state;
    for (int i = 0; i < 10; i++) {
        holds(3, nfs, 1, i * GIB);
        writes(&trail, MIB, MIB, 1);
    }
    assert_figure(nfs->bytes[WRITING][BY_OFFSET], 0);
    assert_figure(mib_on(nfs), 10);
}

static void a_brief_file_does_not_take_what_went_through_a_pipe(void **state)
{
    (void)state;
    for (size_t i = 1; i <= 20; i++) {
        if (i == 10)
            holds(4, memory, i, MIB);
        view.waits_on_channel[WRITING] = i % 4 == 1;
        writes(&trail, 100 * MIB, 0, 100);
    }
    assert_figure(mib_on(memory), 1);
}

static void a_reaped_child_is_counted_once_and_its_last_bytes_follow_its_file(void **state)
{
    (void)state;
    for (int i = 1; i <= 10; i++) {
        holds(3, nfs, 1, i * 10 * MIB);
        writes(&trail, 10 * MIB, 10 * MIB, 10);
    }
    trail_bequeath(&trail, &parent, view.now);
    writes(&parent, 7 * MIB, 7 * MIB, 7);
    assert_figure(mib_on(nfs), 107);
    assert_figure(nfs->bytes[WRITING][BY_SAMPLING], 7 * MIB);
}

static void small_writes_are_charged_only_where_they_can_have_gone(void **state)
{
    (void)state;
    /* Large blocks to the server, and many lines to a pipe. */
    for (int i = 1; i <= 10; i++) {
        holds(3, lustre, 1, i * MIB);
        writes(&trail, MIB + 50000, MIB, 1001);
    }
    assert_figure(lustre->small_writes, 0);
    for (int i = 1; i <= 10; i++) {
        holds(4, nfs, 2, i * 50000);
        writes(&trail, 50000, 50000, 1000);
    }
    assert_figure(nfs->small_writes, 10000);
    assert_figure(nfs->small_write_seconds, 10);
}

static void no_more_is_placed_than_was_counted(void **state)
{
    struct filesystem *const *all = ledger.filesystems;
    for (int round = 0; round < ROUNDS; round++) {
        for (int views = 0; views < 30; views++) {
            for (int fd = 0; fd < 6; fd++) {
                if (random_below(3) == 0)
                    continue;
                struct sighting *file =
                    holds(fd, all[(size_t)(fd + round) % 4], 1 + random_below(2),
                          floor(random_between(0, 3)) * views * MIB);
                file->appends = fd == 5;
                if (file->place.filesystem == memory)
                    file->state = (struct file_state){true, views * MIB, random_between(0, 9 * MIB),
                                                      view.now};
            }
            view.waits_on_channel[WRITING] = random_below(40) == 0;
            view.waits_on_fd[WRITING] = (int)random_below(20);
            if (random_below(9) == 0)
                handles_glimpse(&parent, &ledger, &view);
            writes(&trail, random_between(0, 4 * MIB), random_between(0, 4 * MIB), 50);
        }
        trail_bequeath(&trail, &parent, view.now);
        writes(&parent, MIB, MIB, 1);
        double placed = 0;
        for (size_t i = 0; i < 4; i++)
            placed += ledger_sum(all[i]->bytes[WRITING]);
        assert_true(placed > 0 && placed <= view.counters.bytes[WRITING] + 1);
        clear(state);
        reset(state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        trail_test(pwrite_to_a_server_is_placed_by_the_stored_bytes_and_a_socket_is_not),
        trail_test(pwrite_to_two_servers_is_not_placed_on_a_guess),
        trail_test(a_client_with_its_own_cache_needs_a_call_that_is_seen_to_wait),
        trail_test(a_seek_is_no_traffic),
        trail_test(a_brief_file_does_not_take_what_went_through_a_pipe),
        trail_test(a_reaped_child_is_counted_once_and_its_last_bytes_follow_its_file),
        trail_test(small_writes_are_charged_only_where_they_can_have_gone),
        trail_test(no_more_is_placed_than_was_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
