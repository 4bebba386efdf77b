/* The usage report's sections on load, storage, teaching and capacity, on figures that can be
 * checked on paper. */
#include "tests/unit/support/usage_sheet.h"

#include "reporter/usage/read/calendar.h"

#include <time.h>

#define TB 1e12

static struct usage_data data;
static struct usage_totals totals[60];
static struct usage_fullest highs[12];
static struct usage_filesystem filesystem;
static struct usage_run run;

static struct usage_month month(int year, int number)
{
    return calendar_month(year * 12 + number - 1);
}

/* In 2025, one run holds 50 of the institution's 100 cores all year. */
static int set_up(void **state)
{
    (void)state;
    static struct usage_class tier = {{"basic"}, CLASS_TIER, false, true};
    static struct usage_node node = {.counts = true, .cores = 100};
    static struct usage_placement placement = {1, 0, .mapped_share = 1, .institutional_share = 1};
    setenv("TZ", "UTC0", 1);
    tzset();
    const struct usage_span year = {month(2025, 1).span.from, month(2026, 1).span.from};
    run =
        (struct usage_run){.start = year.from, .end = year.to, .cpus = 50, .elapsed = 8760 * 3600};
    data = (struct usage_data){
        .period = year,
        .capacity = {0.75, 1.45, 1.3, 1.6, UNKNOWN, false, UNKNOWN, UNKNOWN, UNKNOWN,
                     .horizon_years = 10},
        .classes = &tier,
        .class_count = 1,
        .nodes = &node,
        .node_count = 1,
        .placements = &placement,
        .placement_count = 1,
        .runs = &run,
        .run_count = 1,
        .totals = totals,
    };
    data.sources[SOURCE_JOBS].covered = year;
    return 0;
}

static void add_months(int year, int first, int last, double allocated)
{
    for (int number = first; number <= last; number++)
        totals[data.total_count++] = (struct usage_totals){
            month(year, number), allocated, 989 - allocated, 10, 1, 1000, false};
}

/* Growth of 10% and then 30.9%, which compounds to 20%. */
static void add_three_years(void)
{
    add_months(2022, 7, 12, 10);
    add_months(2023, 1, 12, 100);
    add_months(2024, 1, 12, 110);
    add_months(2025, 1, 12, 144);
}

static void growth_rates_are_over_the_full_years(void **state)
{
    (void)state;
    add_three_years();
    section_run(usage_load, &data, UNKNOWN);
    assert_contains(section_finding(), "grew by 20% a year");
    assert_figure(section_fact("load.lowest_growth"), 0.1);
    assert_figure(section_fact("load.highest_growth"), 0.309091);
    assert_unknown(section_fact("load.growth.2023"));
    assert_figure(section_fact("load.earmarked_core_hours.2024"), 120);
    assert_figure(section_fact("load.summer_core_hours.2024"), 330);
    assert_false(section_has_fact("load.summer_core_hours.2022"));
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.growth.low"), 0.1);
    assert_figure(section_fact("capacity.growth.central"), 0.2);
    assert_figure(section_fact("capacity.growth.high"), 0.309091);
}

static void monthly_totals_that_may_be_revised_are_left_out_of_the_yearly_figures(void **state)
{
    (void)state;
    add_months(2024, 1, 12, 100);
    add_months(2025, 1, 11, 150);
    add_months(2025, 12, 12, 900);
    totals[23].may_be_revised = true;
    totals[14].allocated_core_hours = 260;
    section_run(usage_load, &data, UNKNOWN);
    assert_figure(section_fact("load.allocated_core_hours.2025"), 1760);
    assert_figure(section_fact("load.growth.2025"), 0.6);
    assert_text(section_fact_text("load.busiest_month"), "2025-03");
    assert_unknown(section_fact("load.compound_growth"));
    assert_contains(section_finding(), "too few full years");
    assert_contains(section_markdown(), "December 2025 is left out");
}

/* Months from January 2025, of 100 TB, last read on the 15th. */
static void run_storage(const double *terabytes, int count, double last)
{
    for (int i = 0; i < count; i++)
        highs[i] = (struct usage_fullest){month(2025, i + 1), terabytes[i] * TB};
    filesystem = (struct usage_filesystem){
        {"/data"}, highs,    (size_t)count,     month(2025, count).span.from + 14 * 86400,
        last * TB, 100 * TB, (100 - last) * TB, 1,
        false};
    data.filesystems = &filesystem;
    data.filesystem_count = 1;
    section_run(usage_storage, &data, UNKNOWN);
}

static void storage_growth_is_the_slope_after_the_last_cleanup(void **state)
{
    (void)state;
    run_storage((double[]){90, 70, 80, 40, 50, 60}, 6, 60);
    assert_text(section_fact_text("storage.cleanup_month.data"), "2025-04");
    assert_figure(section_fact("storage.growth_bytes_per_month.data"), 10 * TB);
    assert_text(section_fact_text("storage.full_month.data"), "2025-10");
    /* A fall of exactly 5% is none. */
    run_storage((double[]){40, 38, 60}, 3, 60);
    assert_figure(section_fact("storage.growth_bytes_per_month.data"), 10 * TB);
}

static void storage_growth_leaves_out_a_spike_and_fills_from_the_last_reading(void **state)
{
    (void)state;
    run_storage((double[]){40, 45, 50, 95}, 4, 55);
    assert_figure(section_fact("storage.growth_bytes_per_month.data"), 5 * TB);
    assert_text(section_fact_text("storage.full_month.data"), "2026-01");
    assert_contains(section_markdown(), "reached 95 TB in April 2025 and was back at 55 TB");
}

static void storage_that_does_not_grow_or_has_one_month_gets_no_date(void **state)
{
    (void)state;
    run_storage((double[]){50, 49}, 2, 49);
    assert_text(section_fact_why("storage.full_month.data"), "not growing");
    run_storage((double[]){50, 20}, 2, 20);
    assert_contains(section_finding(), "too few months");
    run_storage((double[]){100}, 1, 100);
    assert_contains(section_finding(), "was full on 15 January 2025");
}

/* In cores, demand is 50 and at 20% goes 60, 72, 86, 104, 124, 149, 179, 215. */
static void practical_capacity_is_cores_times_weight_times_hours_times_three_quarters(void **state)
{
    (void)state;
    add_three_years();
    data.capacity.planned = (struct usage_planned[]){{{"new"}, 100, 1.45}, {{"used"}, 10, 1}};
    data.capacity.planned_count = 2;
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.demand_core_hours"), 50 * 8760);
    assert_figure(section_fact("capacity.practical_core_hours.today"), 75 * 8760);
    assert_figure(section_fact("capacity.practical_core_hours.together"), 191.25 * 8760);
    assert_figure(section_fact("capacity.year_passed.today.low"), 2030);
    assert_figure(section_fact("capacity.year_passed.today.high"), 2027);
    assert_contains(section_finding(), "pass it in 2028");
    assert_figure(section_fact("capacity.year_passed.planned_1.central"), 2030);
    assert_figure(section_fact("capacity.year_passed.planned_1.low_weight"), 2029);
    assert_false(section_has_fact("capacity.year_passed.planned_2.low_weight"));
    assert_figure(section_fact("capacity.year_passed.together.central"), 2033);
    assert_text(section_fact_why("capacity.year_passed.together.low"), "not by 2035");
    assert_figure(section_fact("capacity.replacement_cores"), 69);
}

static void without_two_full_years_only_given_rates_are_projected(void **state)
{
    (void)state;
    add_months(2025, 1, 12, 100);
    section_run(usage_capacity, &data, UNKNOWN);
    assert_contains(section_finding(), "too few years");
    assert_unknown(section_fact("capacity.year_passed.today.central"));
    data.capacity.growth_low = data.capacity.growth_central = data.capacity.growth_high = 0.6;
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.year_passed.today.central"), 2026);
}

static void demand_is_scaled_to_a_year_and_is_of_a_long_periods_last(void **state)
{
    (void)state;
    data.period.from = month(2023, 1).span.from;
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.demand_core_hours"), 50 * 8760);
    assert_figure(section_fact("capacity.base_year"), 2025);
    data.period = (struct usage_span){run.start, run.start + 73 * 86400};
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.demand_core_hours"), 50 * 8760);
    data.capacity.from_whole_runs = true;
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.demand_core_hours"), 5 * 50 * 8760);
    data.now = data.period.to;
    data.period.to += 73 * 86400;
    section_run(usage_capacity, &data, UNKNOWN);
    assert_figure(section_fact("capacity.demand_core_hours"), 5 * 50 * 8760);
    assert_contains(section_finding(), "already passed");
}

/* Five students, three staff and one guest: the guest would be the total less the others. */
static void teaching_folds_roles_until_none_is_of_too_few_people(void **state)
{
    (void)state;
    struct usage_session sessions[9];
    for (int i = 0; i < 9; i++)
        sessions[i] =
            (struct usage_session){i, 0, (i > 4) + (i > 7), {0, 0}, 7200, 1e9, 3600, 1800};
    data.teaching = (struct usage_teaching){
        .site = {"teach"},
        .cores = 8,
        .kinds = {&(struct usage_label){"RStudio"}, 1},
        .roles = {(struct usage_label[]){{"students"}, {"staff"}, {"guests"}}, 3},
        .sessions = sessions,
        .session_count = 9,
        .person_count = 9,
        .peak_sessions = 4,
        .peak_busy_cores = 2,
    };
    section_run(usage_teaching, &data, 3);
    assert_figure(section_fact("teaching.hours"), 18);
    assert_figure(section_fact("teaching.idle_share"), 0.25);
    assert_figure(section_fact("teaching.peak_busy_share"), 0.25);
    assert_figure(section_fact("teaching.people_by_role.students"), 5);
    assert_figure(section_fact("teaching.people_by_role.small_groups_together"), 4);
    assert_lacks(section_markdown(), "guests");
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(growth_rates_are_over_the_full_years),
        TEST(monthly_totals_that_may_be_revised_are_left_out_of_the_yearly_figures),
        TEST(storage_growth_is_the_slope_after_the_last_cleanup),
        TEST(storage_growth_leaves_out_a_spike_and_fills_from_the_last_reading),
        TEST(storage_that_does_not_grow_or_has_one_month_gets_no_date),
        TEST(practical_capacity_is_cores_times_weight_times_hours_times_three_quarters),
        TEST(without_two_full_years_only_given_rates_are_projected),
        TEST(demand_is_scaled_to_a_year_and_is_of_a_long_periods_last),
        TEST(teaching_folds_roles_until_none_is_of_too_few_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
