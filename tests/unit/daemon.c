#include "tests/unit/support/unit.h"

#include "collector/daemon/backlog.h"
#include "collector/daemon/place.h"
#include "collector/daemon/timing.h"
#include "collector/daemon/trigger.h"
#include "collector/site/folder.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct column columns[] = {{.name = "a"}, {.name = "b"}};
static const struct table table = {.name = "t", TABLE_COLUMNS(columns), .labels = {"device"}};

static void add_row(struct packer *packer, const char *device, double b)
{
    packer_take(packer, &table, 2, &device, (const double[]){1, b});
}

static void rows_come_back_as_they_were_packed(void **state)
{
    (void)state;
    struct bytes rows = {0};
    struct packer packer = {.out = &rows};
    add_row(&packer, "sda", 5);
    add_row(&packer, NULL, UNKNOWN);
    struct unpacker unpacker;
    unpacker_start(&unpacker, bytes_span(&rows));
    assert_int_equal(unpacker_next(&unpacker), UNPACKED_TABLE);
    assert_text(unpacker.table.labels[0], "device");
    assert_text(unpacker.table.columns[1].name, "b");
    assert_int_equal(unpacker_next(&unpacker), UNPACKED_ROW);
    assert_text(unpacker.labels[0], "sda");
    assert_figure(unpacker.seconds, 2);
    assert_figure(unpacker.values[1], 5);
    assert_int_equal(unpacker_next(&unpacker), UNPACKED_ROW);
    assert_text(unpacker.labels[0], "");
    assert_unknown(unpacker.values[1]);
    assert_int_equal(unpacker_next(&unpacker), UNPACKED_END);
    assert_int_equal(packed_count_rows((struct span){rows.data, rows.size - 1}), -1);
    bytes_clear(&rows);
}

static void a_full_backlog_drops_and_counts_the_oldest_that_are_not_being_sent(void **state)
{
    (void)state;
    enum { RUNS = 30000 };
    struct backlog backlog = {0};
    for (int i = 0; i < RUNS; i++) {
        backlog_add(&backlog, &(struct batch){.facts.time = i, .note = repeated('x', 300)});
        backlog.sending = i == 0 ? backlog.waiting.size : backlog.sending;
        assert_true(backlog.waiting.size < BACKLOG_MAX_BYTES + 1000);
    }
    struct span rest = bytes_span(&backlog.waiting);
    struct batch batch;
    assert_true(batch_unpack(&rest, &batch) && batch.facts.time == 0);
    assert_true(backlog.lost.from_time == 1 && backlog.lost.to_time == backlog.lost.runs);
    size_t expected = 1 + backlog.lost.runs;
    while (batch_unpack(&rest, &batch))
        assert_int_equal(batch.facts.time, expected++);
    assert_int_equal(expected, RUNS);
    backlog_clear(&backlog);
}

static bool fires(struct trigger *trigger, double first, double second, double now)
{
    struct bytes rows = {0};
    struct packer packer = {.out = &rows};
    add_row(&packer, "sda", first);
    add_row(&packer, "sdb", second);
    const bool fired = trigger_check(trigger, &rows, now);
    assert_int_equal(packed_count_rows(bytes_span(&rows)), 2 + fired);
    bytes_clear(&rows);
    return fired;
}

static void a_trigger_fires_once_for_each_crossing_by_any_row(void **state)
{
    (void)state;
    struct trigger trigger;
    trigger_init(&trigger, &(struct trigger_settings){
                               .when = "t.b", .above = 10, .below = UNKNOWN, .duration = 120});
    assert_false(fires(&trigger, 10, UNKNOWN, 0));
    assert_true(fires(&trigger, 0, 11, 1));
    assert_figure(trigger.until, 121);
    assert_false(fires(&trigger, 11, 11, 200));
    assert_false(fires(&trigger, UNKNOWN, UNKNOWN, 201));
    assert_false(fires(&trigger, 11, 11, 202));
    assert_false(fires(&trigger, 1, 1, 203));
    assert_true(fires(&trigger, 11, 1, 204));
    assert_false(fires(&trigger, 1, 1, 205));
    assert_false(fires(&trigger, 11, 1, 206));
    assert_true(fires(&trigger, 11, 1, 324));
    trigger.rule.below = 0;
    assert_false(fires(&trigger, 1, 1, 500));
    assert_true(fires(&trigger, 1, -1, 501));
}

static void runs_keep_to_a_grid_and_skip_what_was_missed(void **state)
{
    (void)state;
    struct task task = {.is_on = true, .interval = 60, .state.woke = 1000};
    assert_figure(timing_after_baseline(&task, 1000), 1001);
    task.state.woke = 1001;
    assert_figure(timing_next(&task, 1000, 1001.3), 1060);
    assert_figure(timing_next(&task, 1000, 1200), 1240);
    task.state.woke = 1059;
    assert_figure(timing_next(&task, 1000, 1059), 1120);
    task.state.own_interval = 10;
    assert_figure(timing_interval(&task), 10);
    task.has_site_interval = true;
    assert_figure(timing_interval(&task), 60);
    task.state.last.outcome = OUTCOME_ABSENT;
    assert_figure(timing_interval(&task), 600);
}

static void a_burst_has_a_run_each_second_for_two_minutes(void **state)
{
    (void)state;
    struct task task = {.interval = 60, .state = {.woke = 60, .due = INFINITY}};
    timing_hurry(&task, 1, 180, 60);
    int runs = 0;
    for (; task.state.due < INFINITY; runs++) {
        task.state.woke = task.state.due;
        task.state.due = timing_next(&task, 0, task.state.woke + 0.01);
    }
    assert_int_equal(runs, 120);
    assert_figure(task.state.woke, 180);
}

static void a_host_finds_its_place_in_slurm_conf(void **state)
{
    (void)state;
    write_file("slurm.conf", "# ClusterName=old\nclustername = Alpha\r\n"
                             "SlurmctldHost=head.example.org(10.0.0.1)\nSlurmctldHost=spare\n"
                             "Include nodes.conf\n");
    write_file("nodes.conf", "NodeName=DEFAULT CPUs=4\nNodeName=n[01-04],spare Features=\"a b\"\n"
                             "NodeName=gpu[1-2] NodeHostName=x[8-9].example.org\n"
                             "NodeName=v[1-2] NodeHostname=big\nPartitionName=p Nodes=login\n");
    const struct {
        const char *host, *node;
        bool is_compute_node, is_controller;
    } cases[] = {{"head", "head", false, true},   {"spare", "spare", true, true},
                 {"n03", "n03", true, false},     {"n0", "n0", false, false},
                 {"x9", "gpu2", true, false},     {"big", "big", true, false},
                 {"login", "login", false, false}};
    struct place place;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_true(place_read(&place, "slurm.conf", cases[i].host));
        assert_text(place.cluster, "alpha");
        assert_text(place.node, cases[i].node);
        assert_int_equal(place.is_compute_node, cases[i].is_compute_node);
        assert_int_equal(place.is_controller, cases[i].is_controller);
    }
    assert_false(place_read(&place, "missing.conf", "n01"));
    assert_text(place.cluster, "");
}

static void a_nodes_line_may_be_continued(void **state)
{
    (void)state;
    write_file("slurm.conf", "NodeName=n[7,\\\n8] \\ # two\n NodeHostname = host[1-2]\n"
                             "# a comment does not go on \\\nClusterName=alpha \\");
    struct place place;
    assert_true(place_read(&place, "slurm.conf", "host2"));
    assert_text(place.node, "n8");
    assert_true(place.is_compute_node);
    assert_text(place.cluster, "alpha");
}

static const char *distrust(const char *name)
{
    static struct errtext err;
    return site_check_trust(scratch_path(name), &err) == 0 ? NULL : err.text;
}

static void a_probe_is_trusted_only_if_nobody_else_can_change_it(void **state)
{
    (void)state;
    umask(022);
    write_file("top/probes/a.so", "");
    write_file("open/b.so", "");
    assert_true(symlink("../../open/b.so", "top/probes/b.so") == 0 &&
                symlink("top/probes", "way") == 0 && symlink("loop", "loop") == 0);
    assert_text(distrust("way//a.so"), NULL);
    assert_text(distrust("way/b.so"), NULL);
    chmod("open", 0777);
    assert_contains(distrust("way/b.so"), "/open; chmod it go-w");
    chmod("top", 0775);
    assert_contains(distrust("way/a.so"), "/top; chmod it go-w");
    chmod("top", 01777);
    assert_text(distrust("way/a.so"), NULL);
    chmod("top/probes", 01777);
    assert_contains(distrust("way//a.so"), "/probes; chmod it go-w");
    chmod("top/probes", 0755);
    chmod("top/probes/a.so", 0664);
    assert_contains(distrust("way/a.so"), "/a.so; chmod it go-w");
    assert_contains(distrust("loop"), "Too many levels");
    assert_contains(distrust("top"), "chmod");
    if (lchown("way", 1, 1) == 0)
        assert_contains(distrust("way/a.so"), "/way belongs to user 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_as_they_were_packed),
        cmocka_unit_test(a_full_backlog_drops_and_counts_the_oldest_that_are_not_being_sent),
        cmocka_unit_test(a_trigger_fires_once_for_each_crossing_by_any_row),
        cmocka_unit_test(runs_keep_to_a_grid_and_skip_what_was_missed),
        cmocka_unit_test(a_burst_has_a_run_each_second_for_two_minutes),
        scratch_test(a_host_finds_its_place_in_slurm_conf),
        scratch_test(a_nodes_line_may_be_continued),
        scratch_test(a_probe_is_trusted_only_if_nobody_else_can_change_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
