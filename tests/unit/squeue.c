#include "tests/unit/support/unit.h"

#include "common/clock.h"
#include "common/slurm/squeue.h"

#include <sys/stat.h>

#define ROW_END "|1000|1010|1:00:00|2:05|4|2|cpu=8,mem=2048M,node=2|n[1-2]|main|physics|1200|\n"
#define RUNNING_ROW "42|RUNNING|None|0|N/A" ROW_END

static struct record *job_42(void)
{
    return record_of("{'job':{'id':'42','restarts':0}}\n{'node':{'name':'n1','started':1}}\n"
                     "{'allocation':{'id':'42','nodes':'n[1-9]'}}\n");
}

static struct record *after(const char *answer, enum squeue_moment moment)
{
    struct record *record = job_42();
    char *output = strdup(answer);
    assert_true(squeue_parse(record, output, moment));
    free(output);
    return record;
}

static void a_running_job_gives_its_limit_and_request(void **state)
{
    (void)state;
    struct record *record = after("43|FAILED|None|0|N/A" ROW_END RUNNING_ROW, SQUEUE_BEFORE_END);
    assert_null(record->slurm.state);
    assert_text(record->slurm.partition, "main");
    assert_text(record->slurm.account, "physics");
    assert_figure(record->slurm.submitted, 1000);
    assert_figure(record->slurm.started, 1010);
    assert_figure(record->slurm.limit_seconds, 3600);
    assert_figure(record->slurm.suspended_seconds, 65);
    const struct record_allocation *allocation = record->allocations.items[0];
    assert_text(allocation->nodes, "n[1-2]");
    assert_figure(allocation->tasks, 4);
    assert_figure(allocation->cpus_per_task, 2);
    assert_figure(allocation->memory_bytes, 2 * GIB);
    record_destroy(record);
}

static void the_state_depends_on_the_reason_and_the_moment(void **state)
{
    (void)state;
    static const struct {
        const char *answer;
        enum squeue_moment moment;
        const char *state;
    } cases[] = {
        {"42|COMPLETING|TimeLimit|0|N/A" ROW_END, SQUEUE_BEFORE_END, "TIMEOUT"},
        {"42|COMPLETING|NodeDown|0|N/A" ROW_END, SQUEUE_AFTER_END, "NODE_FAIL"},
        {"42|COMPLETING|None|0|1100" ROW_END, SQUEUE_BEFORE_END, "PREEMPTED"},
        {"42|COMPLETING|None|0|N/A" ROW_END, SQUEUE_BEFORE_END, "CANCELLED"},
        {"42|COMPLETING|None|0|N/A" ROW_END, SQUEUE_AFTER_KILL, "CANCELLED"},
        {"42|COMPLETING|NonZeroExitCode|0|N/A" ROW_END, SQUEUE_AFTER_KILL, NULL},
        {"42|COMPLETING|None|0|N/A" ROW_END, SQUEUE_AFTER_END, NULL},
        {"42|OUT_OF_MEMORY|None|0|N/A" ROW_END, SQUEUE_AFTER_END, "OUT_OF_MEMORY"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct record *record = after(cases[i].answer, cases[i].moment);
        assert_text(record->slurm.state, cases[i].state);
        record_destroy(record);
    }
}

static void a_requeued_job_does_not_take_its_next_runs_times(void **state)
{
    (void)state;
    struct record *record = after("42|COMPLETING|BeginTime|1|N/A" ROW_END, SQUEUE_BEFORE_END);
    assert_text(record->slurm.state, "REQUEUED");
    assert_unknown(record->slurm.submitted);
    assert_unknown(record->slurm.started);
    record_destroy(record);
}

static void a_completing_job_keeps_all_its_nodes(void **state)
{
    (void)state;
    struct record *record =
        after("42|COMPLETING|None|0|N/A|1|2|UNLIMITED|0:01|1|1|cpu=1|n2|main|(null)|4|\n",
              SQUEUE_AFTER_END);
    assert_text(((struct record_allocation *)record->allocations.items[0])->nodes, "n[1-9]");
    assert_figure(record->slurm.limit_seconds, 0);
    assert_null(record->slurm.account);
    assert_figure(record->slurm.suspended_seconds, 0);
    record_destroy(record);
}

static void other_jobs_and_short_rows_are_no_answer(void **state)
{
    (void)state;
    struct record *record = job_42();
    char output[] = "420|FAILED|None|0|N/A" ROW_END "42|FAILED|None|\n\n";
    assert_false(squeue_parse(record, output, SQUEUE_AFTER_END));
    assert_false(squeue_parse(record, NULL, SQUEUE_AFTER_END));
    assert_null(record->slurm.state);
    record_destroy(record);
}

static struct record *after_asking(const char *script, double patience)
{
    write_file("squeue", script);
    assert_int_equal(chmod("squeue", 0755), 0);
    struct record *record = job_42();
    squeue_ask(record, "./squeue", SQUEUE_AFTER_END, clock_now() + patience);
    return record;
}

static void squeue_is_asked_about_one_job_without_the_users_settings(void **state)
{
    (void)state;
    setenv("SQUEUE_USERS", "other", 1);
    setenv("SLURM_CONF", "/site/slurm.conf", 1);
    struct record *record =
        after_asking("#!/bin/sh\necho \"$* [$SQUEUE_USERS] $SLURM_CONF\" >asked\n"
                     "echo '" RUNNING_ROW "'\n",
                     60);
    assert_contains(read_file("asked"), " --jobs=42 [] /site/slurm.conf\n");
    assert_null(record->slurm.not_asked);
    assert_figure(record->slurm.limit_seconds, 3600);
    record_destroy(record);
}

static void no_answer_has_a_reason(void **state)
{
    (void)state;
    struct record *record = after_asking("#!/bin/sh\nexit 1\n", 60);
    assert_text(record->slurm.not_asked, "squeue failed");
    record_destroy(record);
    record = after_asking("#!/bin/sh\nexec sleep 600\n", 0.01);
    assert_text(record->slurm.not_asked, "squeue did not answer in time");
    squeue_ask(record, NULL, SQUEUE_AFTER_END, 0);
    assert_text(record->slurm.not_asked, "squeue is turned off here");
    record_destroy(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_running_job_gives_its_limit_and_request),
        cmocka_unit_test(the_state_depends_on_the_reason_and_the_moment),
        cmocka_unit_test(a_requeued_job_does_not_take_its_next_runs_times),
        cmocka_unit_test(a_completing_job_keeps_all_its_nodes),
        cmocka_unit_test(other_jobs_and_short_rows_are_no_answer),
        scratch_test(squeue_is_asked_about_one_job_without_the_users_settings),
        scratch_test(no_answer_has_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
