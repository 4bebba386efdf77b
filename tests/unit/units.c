#include "tests/unit/support/unit.h"

#include "common/slurm/values.h"
#include "common/units.h"

#include <time.h>

#define MARCH_1_UTC 1772323200.0 /* of 2026 */
#define CENTRAL_EUROPE "CET-1CEST,M3.5.0,M10.5.0/3"

static void use_zone(const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
}

static void bytes_have_at_most_three_digits(void **state)
{
    (void)state;
    assert_text(units_bytes(0).text, "0 B");
    assert_text(units_bytes(999).text, "999 B");
    assert_text(units_bytes(1000).text, "1.0 KiB");
    assert_text(units_bytes(2.1 * MIB).text, "2.1 MiB");
    assert_text(units_bytes(9.96 * MIB).text, "10 MiB");
    assert_text(units_bytes(18 * GIB).text, "18 GiB");
    assert_text(units_bytes(GIB - 1).text, "1.0 GiB");
}

static void durations_round_into_the_next_unit(void **state)
{
    (void)state;
    assert_text(units_duration(0).text, "0s");
    assert_text(units_duration(0.0001).text, "<0.001s");
    assert_text(units_duration(0.004).text, "0.004s");
    assert_text(units_duration(0.0097).text, "0.01s");
    assert_text(units_duration(0.213).text, "0.21s");
    assert_text(units_duration(0.997).text, "1.0s");
    assert_text(units_duration(9.97).text, "10s");
    assert_text(units_duration(4.26).text, "4.3s");
    assert_text(units_duration(45).text, "45s");
    assert_text(units_duration(59.6).text, "1m");
    assert_text(units_duration(61).text, "1m 1s");
    assert_text(units_duration(3599.7).text, "1h");
    assert_text(units_duration(4320).text, "1h 12m");
    assert_text(units_duration(86390).text, "1d");
    assert_text(units_duration(36 * 3600).text, "1d 12h");
}

static void a_small_share_is_not_shown_as_none(void **state)
{
    (void)state;
    assert_text(units_cores(0).text, "0");
    assert_text(units_cores(0.04).text, "<0.1");
    assert_text(units_cores(1.54).text, "1.5");
    assert_text(units_percent(0).text, "0%");
    assert_text(units_percent(0.004).text, "<1%");
    assert_text(units_percent(0.005).text, "1%");
    assert_text(units_percent(0.314).text, "31%");
    assert_text(units_percent(1.5).text, "150%");
}

static void only_one_is_singular(void **state)
{
    (void)state;
    assert_text(units_count(0, "core").text, "0 cores");
    assert_text(units_count(0.5, "core").text, "1 core");
    assert_text(units_count(1, "core").text, "1 core");
    assert_text(units_count(2, "core").text, "2 cores");
}

static void what_is_unknown_is_a_dash(void **state)
{
    (void)state;
    assert_text(units_bytes(UNKNOWN).text, "-");
    assert_text(units_duration(UNKNOWN).text, "-");
    assert_text(units_percent(UNKNOWN).text, "-");
    assert_text(units_count(UNKNOWN, "core").text, "-");
    assert_text(units_slurm_memory(UNKNOWN).text, "-");
    assert_text(units_slurm_time(UNKNOWN).text, "-");
}

static void values_for_sbatch_are_tidy(void **state)
{
    (void)state;
    assert_text(units_slurm_memory(0).text, "100M");
    assert_text(units_slurm_memory(MIB).text, "100M");
    assert_text(units_slurm_memory(301 * MIB).text, "350M");
    assert_text(units_slurm_memory(2 * GIB).text, "2G");
    assert_text(units_slurm_memory(2 * GIB + 1).text, "2100M");
    assert_text(units_slurm_memory(21.2 * GIB).text, "22G");
    assert_text(units_slurm_time(0).text, "0:05:00");
    assert_text(units_slurm_time(26 * 60).text, "0:30:00");
    assert_text(units_slurm_time(3601).text, "1:15:00");
    assert_text(units_slurm_time(35.1 * 3600).text, "1-12:00:00");
}

static void values_for_sbatch_are_never_too_small_nor_far_too_large(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        const double bytes = exp2(random_between(20, 42)), seconds = exp2(random_between(0, 22));
        char tres[64];
        snprintf(tres, sizeof(tres), "mem=%s", units_slurm_memory(bytes).text);
        const double memory = slurm_parse_tres_memory(tres);
        const double limit = slurm_parse_duration(units_slurm_time(seconds).text);
        assert_true(memory >= bytes && memory <= bytes * 1.25 + 100 * MIB);
        assert_true(limit >= seconds && limit <= seconds * 1.25 + 300);
    }
}

static void a_date_has_many_spellings(void **state)
{
    (void)state;
    use_zone("UTC0");
    const char *const spellings[] = {"2026-03-01",  "2026/3/1",   "2026.03.01",   "1 Mar 2026",
                                     "01-mar-2026", "Mar 1 2026", "March 1, 2026"};
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
        assert_figure(units_parse_date(spellings[i], false), MARCH_1_UTC);
        assert_figure(units_parse_date(spellings[i], true), MARCH_1_UTC + 86400);
    }
    assert_figure(units_parse_date("2026-03-01T14:30", true), MARCH_1_UTC + 52200);
    assert_figure(units_parse_date("2026-03-01 14:30:05", false), MARCH_1_UTC + 52205);
}

static void doubtful_and_impossible_dates_are_unknown(void **state)
{
    (void)state;
    const char *const wrong[] = {
        "",           "01/02/2026",  "26-03-01",    "2026-02-29",       "2026-04-31",
        "2026-13-01", "2026-03-01x", "2026-03-01T", "2026-03-01T25:00", "tomorrow"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_unknown(units_parse_date(wrong[i], false));
}

static void dates_are_local_and_follow_summer_time(void **state)
{
    (void)state;
    use_zone(CENTRAL_EUROPE);
    assert_figure(units_parse_date("2026-03-01", false), MARCH_1_UTC - 3600);
    assert_figure(units_parse_date("2026-03-29", true) - units_parse_date("2026-03-29", false),
                  23 * 3600);
}

static void yesterday_ends_as_today_begins(void **state)
{
    (void)state;
    use_zone("UTC0");
    double today, end_of_yesterday;
    do {
        today = units_parse_date("today", false);
        end_of_yesterday = units_parse_date("Yesterday", true);
    } while (today < units_parse_date("today", false)); /* midnight came between */
    assert_figure(end_of_yesterday, today);
    assert_figure(fmod(today, 86400), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_have_at_most_three_digits),
        cmocka_unit_test(durations_round_into_the_next_unit),
        cmocka_unit_test(a_small_share_is_not_shown_as_none),
        cmocka_unit_test(only_one_is_singular),
        cmocka_unit_test(what_is_unknown_is_a_dash),
        cmocka_unit_test(values_for_sbatch_are_tidy),
        cmocka_unit_test(values_for_sbatch_are_never_too_small_nor_far_too_large),
        cmocka_unit_test(a_date_has_many_spellings),
        cmocka_unit_test(doubtful_and_impossible_dates_are_unknown),
        cmocka_unit_test(dates_are_local_and_follow_summer_time),
        cmocka_unit_test(yesterday_ends_as_today_begins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
