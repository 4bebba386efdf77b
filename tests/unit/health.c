#include "tests/unit/support/sketch.h"

#include "common/run.h"
#include "common/text.h"

#define assert_health(score, ids)                                                                  \
    do {                                                                                           \
        const cJSON *document = report();                                                          \
        assert_text(ids_at(document, "health.reasons"), ids);                                      \
        assert_figure(figure_at(document, "health.score"), score);                                 \
    } while (0)

static void a_sound_job_has_all_its_points(void **state)
{
    (void)state;
    assert_health(1, "sound");
}

static void a_bad_end_costs_points_but_a_cancellation_does_not(void **state)
{
    (void)state;
    sketch.state = "FAILED";
    assert_health(0.7, "failed");
    sketch.state = "TIMEOUT";
    assert_health(0.7, "time-limit");
    sketch.state = "CANCELLED";
    assert_health(1, "sound");
}

static void running_out_of_memory_is_counted_once(void **state)
{
    (void)state;
    sketch.oom_kills = 1;
    assert_health(0.85, "out-of-memory");
    sketch.state = "OUT_OF_MEMORY";
    sketch.memory_bytes = 9 * GIB;
    assert_health(0.6, "out-of-memory");
}

static void going_over_the_memory_limit_costs_points(void **state)
{
    (void)state;
    sketch.memory_bytes = 9 * GIB;
    assert_health(0.9, "memory-overuse");
}

static void waste_costs_in_proportion(void **state)
{
    (void)state;
    sketch.busy_cores = 3.2;
    assert_health(1, "sound");
    sketch.busy_cores = 1.6;
    assert_health(0.75, "idle-cpu");
    assert_text(text_at(report(), "health.reasons.0.text"), "its cores were busy 40% of the time");
    sketch.busy_cores = sketch.memory_bytes = 0;
    sketch.limit_seconds = 100 * 3600;
    assert_health(0.3, "idle-cpu unused-memory unused-time");
}

static void the_score_stops_at_zero(void **state)
{
    (void)state;
    sketch.state = "TIMEOUT";
    sketch.oom_kills = 1;
    sketch.busy_cores = 0;
    sketch.memory_bytes = 9 * GIB;
    assert_health(0, "time-limit out-of-memory idle-cpu memory-overuse");
    assert_figure(figure_at(report(), "health.reasons.3.points"), -5);
}

static void where_use_cannot_be_judged_only_the_outcome_counts(void **state)
{
    (void)state;
    sketch.state = "FAILED";
    sketch.busy_cores = UNKNOWN;
    assert_health(0.7, "failed no-figures");
    sketch.busy_cores = 0;
    sketch.seconds = 5;
    assert_health(0.7, "failed too-short");
    sketch.scope = SCOPE_COMMAND;
    assert_health(0.7, "failed no-request");
}

static void a_job_with_no_end_has_no_score(void **state)
{
    (void)state;
    sketch.exit_code = UNKNOWN;
    assert_health(UNKNOWN, "no-outcome");
}

static void every_point_has_a_stated_reason(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        sketch_randomize();
        const cJSON *document = report();
        const cJSON *reason = item_at(document, "health.reasons.0");
        assert_non_null(reason);
        double points = 100;
        for (; reason; reason = reason->next) {
            assert_non_null(json_get_text(reason, "text"));
            assert_true(json_get_figure(reason, "points") <= 0);
            points += json_get_figure(reason, "points");
        }
        assert_true(points >= 0 && points == round(points));
        const bool ended = !same(text_at(document, "job.state"), "UNKNOWN");
        assert_figure(figure_at(document, "health.score"), ended ? points / 100 : UNKNOWN);
    }
}

static void an_allocation_that_ran_no_step_was_idle(void **state)
{
    (void)state;
    struct record *record = record_create();
    text_set(&record->job.id, "1");
    text_set(&record->job.scope, SCOPE_SALLOC);
    struct record_allocation *allocation = record_item(record, SECTION_ALLOCATION, "1");
    text_set(&allocation->nodes, "n1");
    record->node.launches_known = 1;
    record->slurm.started = record->slurm.exit_code = 0;
    record->slurm.ended = 60;
    assert_figure(figure_at(report_of(record), "health.score"), 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(an_allocation_that_ran_no_step_was_idle),
        sketch_test(a_sound_job_has_all_its_points),
        sketch_test(a_bad_end_costs_points_but_a_cancellation_does_not),
        sketch_test(running_out_of_memory_is_counted_once),
        sketch_test(going_over_the_memory_limit_costs_points),
        sketch_test(waste_costs_in_proportion),
        sketch_test(the_score_stops_at_zero),
        sketch_test(where_use_cannot_be_judged_only_the_outcome_counts),
        sketch_test(a_job_with_no_end_has_no_score),
        sketch_test(every_point_has_a_stated_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
