/* The usage report's sections on jobs and nodes, on the site of usage_site.h. */
#include "tests/unit/support/usage_site.h"

#include "reporter/stats/median.h"
#include "reporter/usage/output/wording.h"
#include "reporter/usage/sections/per_node.h"
#include "reporter/usage/sections/tally.h"

/* A fact has six decimals. */
#define assert_fact(id, expected) assert_figure(section_fact(id), round(1e6 * (expected)) / 1e6)
#define assert_says(text) assert_contains(section_markdown(), text)

static const usage_section_f sections[] = {
    usage_headline, usage_who,  usage_waits,       usage_held,   usage_memory,
    usage_gpus,     usage_runs, usage_reliability, usage_policy, usage_departments};

static struct usage_label family_labels[] = {{"folding"}, {"learning"}, {"unused"}};
static const struct usage_labels families = {family_labels, ARRAY_SIZE(family_labels)};

static void run(usage_section_f section)
{
    section_run(section, &site, UNKNOWN);
}

static struct usage_run *used(struct usage_run *job, double cpu_hours)
{
    job->cpu_seconds = cpu_hours * 3600;
    job->measured_cpus = job->cpus;
    return job;
}

static struct usage_run *with_memory(struct usage_run *job, double requested_gib, double peak_gib)
{
    job->memory_requested_bytes = (float)(requested_gib * GIB);
    job->memory_peak_bytes = (float)(peak_gib * GIB);
    return job;
}

static struct usage_run *waited(struct usage_run *job, double hours)
{
    job->submit = job->start - hours * 3600;
    return job;
}

static void core_hours_are_split_evenly_clipped_and_also_given_whole(void **state)
{
    (void)state;
    site_run(0, -6, 10, 4, 0, 1);    /* 16 of 40 */
    site_run(1, 740, 10, 20, 3, 2);  /* 100 the institution's and 100 condo; 4 hours in January */
    site_run(1, 1410, 12, 8, 4, 2);  /* half in the period and half on the map: 24 of 48 */
    site_run(2, 1416, 5, 100, 0, 1); /* only waited */
    site_run(2, -5, 5, 100, 0, 1);   /* ended as the period began */
    site_run(2, 0, 0, 100, 0, 1);
    run(usage_headline);
    assert_fact("headline.core_hours", 240);
    assert_fact("headline.core_hours_institutional", 116);
    assert_fact("headline.core_hours_condo", 124);
    assert_fact("headline.core_hours_whole", 288);
    assert_fact("headline.month_core_hours.2025-01", 96);
    assert_fact("headline.month_core_hours.2025-02", 144);
    assert_fact("headline.jobs", 4);
    assert_fact("headline.people", 3);
    assert_fact("headline.top_person_share", 100.0 / 116);
    const struct tally_core_hours sum = tally_core_hours(&site);
    assert_figure(sum.clipped, 240);
    assert_figure(sum.clipped_institutional, 116);
    assert_figure(sum.whole, 288);
    assert_figure(sum.whole_institutional, 140);
}

static void core_hours_go_by_slurms_elapsed_time(void **state)
{
    (void)state;
    site_run(0, -5, 10, 4, 0, 1)->elapsed = 6 * 3600; /* suspended for 4 hours */
    run(usage_headline);
    assert_fact("headline.core_hours", 12);
}

static void maximum_is_cores_times_exact_hours(void **state)
{
    (void)state;
    site_run(0, 0, 708, 50, 0, 4);
    site.core_hours_year_before = 28320;
    run(usage_headline);
    assert_fact("headline.max_core_hours_institutional", 50 * 1416);
    assert_fact("headline.max_core_hours_condo", 50 * 1416);
    assert_fact("headline.share_of_max", 0.25);
    assert_fact("headline.change_on_year_before", 0.25);
    assert_text(section_finding(),
                "The cluster served 1 person and ran 1 job, delivering 35,400 core-hours; the "
                "institution's own nodes delivered 50% of the most that they could.");
    assert_lacks(section_markdown(), "threads");

    site.nodes[1].counts = site.nodes[2].counts = false;
    run(usage_headline);
    assert_fact("headline.share_of_max_institutional", 1.25);
    assert_says("where Slurm counts threads");

    site.nodes[0].cores = UNKNOWN;
    run(usage_headline);
    assert_fact("headline.max_core_hours_institutional", UNKNOWN);
    assert_fact("headline.core_hours", 35400);
}

static void without_node_lists_only_the_owners_parts_are_missing(void **state)
{
    (void)state;
    site_run(0, 0, 10, 4, 0, 1);
    site.lacks.nodes = "the export has no NodeList column";
    site.placements[0].institutional_share = UNKNOWN;
    run(usage_headline);
    assert_fact("headline.core_hours", 40);
    assert_text(section_fact_why("headline.core_hours_condo"), site.lacks.nodes);
    assert_text(section_fact_why("headline.top_person_share"), site.lacks.nodes);
}

static void the_check_against_slurm_takes_whole_settled_months(void **state)
{
    (void)state;
    site.all_core_hours = (double[]){900, 5000};
    site_totals(0, 1000, 0, 2000);
    struct usage_totals *february = site_totals(1, 4000, 0, 8000);
    february->may_be_revised = true;
    run(usage_headline);
    assert_fact("headline.check.months", 1);
    assert_fact("headline.check.difference", -0.1);
    assert_says("The difference is 100 core-hours, or 10%. Jobs may be missing");

    february->may_be_revised = false;
    run(usage_headline);
    assert_fact("headline.check.difference_core_hours", 900);
    assert_says("furthest apart in February 2025, by 1,000 core-hours");

    site.period = (struct usage_span){site_hour(1), site_hour(1415)};
    run(usage_headline);
    assert_fact("headline.check.difference", UNKNOWN);
}

static void more_than_one_class_counts_no_overlay(void **state)
{
    (void)state;
    site_run(0, 0, 1, 1, 0, 1);
    site_run(0, 0, 1, 1, 4, 1);
    site_run(1, 0, 1, 1, 0, 1);
    site_run(1, 0, 1, 1, 2, 1)->partition_class = OVERLAY;
    run(usage_who);
    assert_fact("who.people_in_several_classes", 1);
    assert_fact("who.people.basic", 2);
    assert_fact("who.people.overlay", 1);
}

static void a_jobs_class_is_its_nodes_tier_or_its_partition_by_figure(void **state)
{
    (void)state;
    with_memory(used(waited(site_run(0, 10, 4, 5, 2, 1), 2), 10), 8, 6)->partition_class = OVERLAY;
    run(usage_who);
    assert_fact("who.core_hours.overlay", 20);
    assert_fact("who.core_hours.large", 0);
    assert_fact("who.node_core_hours.large", 20);
    run(usage_waits);
    assert_fact("waits.median_hours.large", 2);
    run(usage_runs);
    assert_fact("runs.median_hours.large", 4);
    run(usage_held);
    assert_fact("held.cpu_used_share.overlay", 0.5);
    assert_false(section_has_fact("held.cpu_used_share.large"));
    run(usage_memory);
    assert_fact("memory.used_share.overlay", 0.75);
    assert_false(section_has_fact("memory.used_share.large"));
    assert_fact("memory.largest_peak_bytes.large", 6 * GIB);
}

static void each_node_has_its_share_and_its_people(void **state)
{
    (void)state;
    site_run(0, 0, 708, 10, 0, 1);
    site_run(1, 0, 708, 10, 0, 2);
    site_run(2, 5, 0, 1, 0, 1);
    run(usage_who);
    assert_fact("who.share_of_max.basic", 0.5);
    assert_fact("who.least_node_share.basic", 0.25);
    assert_fact("who.most_node_share.basic", 0.75);
    assert_fact("who.median_node_people.basic", 2);
    assert_fact("who.most_node_people.basic", 3);
    assert_fact("who.most_node_people.large", 0);
}

static void ranges_give_what_counting_node_by_node_does(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        site_reset(state);
        site.node_count =
            round % 2 ? 64 * (1 + random_below(3)) : 1 + random_below(SITE_MOST_NODES);
        double core_hours[SITE_MOST_NODES] = {0};
        uint64_t people[SITE_MOST_NODES] = {0};
        for (size_t left = random_below(8); left > 0; left--) {
            const size_t first = random_below(site.node_count), count = 1 + random_below(150);
            const int person = (int)random_below(4);
            site_run(person, 0, 1, 7, (uint32_t)first, (uint32_t)count);
            for (size_t i = first; i < first + count && i < site.node_count; i++) {
                core_hours[i] += 7.0 / (double)count;
                people[i] |= 1U << person;
            }
        }
        struct per_node per_node;
        assert_true(per_node_begin(&per_node, &site));
        for (size_t i = 0; i < site.run_count; i++)
            per_node_add(&per_node, &site, &site.runs[i], 7);
        per_node_finish(&per_node, &site);
        for (size_t i = 0; i < site.node_count; i++) {
            assert_figure(per_node.nodes[i].core_hours, core_hours[i]);
            assert_true(people[i] || per_node.nodes[i].core_hours == 0);
            assert_int_equal(per_node.nodes[i].people, __builtin_popcountll(people[i]));
        }
        per_node_clear(&per_node);
    }
}

static void waiting_is_more_than_a_day_weighted_by_core_hours(void **state)
{
    (void)state;
    for (int i = 0; i < 10; i++)
        waited(site_run(0, 100, 1, 1, 0, 1), 30); /* an array: 10 core-hours */
    waited(site_run(1, 100, 9, 10, 2, 1), 24);    /* 90, and not more than a day */
    waited(site_run(2, 1500, 10, 10, 2, 1), 100); /* 100, from February, started after the period */
    waited(site_run(3, 800, 10, 30, 1, 2), -0.5); /* 300, on two tiers */
    waited(site_run(4, 10, 10, 10, 0, 1), 50);    /* submitted before the period */
    waited(site_run(5, 100, 10, 10, 2, 2), 50);   /* partly on a GPU node */
    run(usage_waits);
    assert_fact("waits.share_over_day", 110.0 / 500);
    assert_fact("waits.month_share_over_day.2025-01", 0.1);
    assert_fact("waits.month_share_over_day.2025-02", 0.25);
    assert_fact("waits.people", 2);
    assert_fact("waits.jobs", 13);
    assert_fact("waits.median_hours.basic", 30);
    assert_fact("waits.median_hours.large", 62);
    assert_false(section_has_fact("waits.median_hours.gpu"));
    section_run(usage_waits, &site, 5);
    assert_text(section_finding(),
                "On the \"basic\" and \"large\" nodes, 22% of the work, counted in core-hours, "
                "waited more than a day to start; fewer than 5 people waited that long.");
}

static void sample_node(size_t at, double hours, double allocated, double load)
{
    site.sources[SOURCE_NODES].absence = NULL;
    site.nodes[at].sampled_seconds = hours * 3600;
    site.nodes[at].allocated_cores = allocated;
    site.nodes[at].load = load;
}

static void cpu_time_used_is_weighted_and_shown_beside_node_load(void **state)
{
    (void)state;
    used(site_run(0, 0, 10, 9, 0, 1), 9);  /* 10% of 90 */
    used(site_run(0, 0, 10, 1, 0, 1), 10); /* 100% of 10 */
    site_run(0, 0, 10, 10, 0, 1);
    sample_node(0, 300, 8, 4);
    sample_node(1, 100, 0, 0);
    run(usage_held);
    assert_fact("held.cpu_used_share", 0.19);
    assert_fact("held.cpu_coverage", 0.5);
    assert_fact("held.allocated_share", 0.6);
    assert_fact("held.node_coverage", 400.0 / (5 * 1416));
    assert_fact("held.load_share.basic", 0.3);
    assert_fact("held.load_share.large", UNKNOWN);
    assert_fact("held.idle_core_hours", UNKNOWN);
    assert_fact("held.energy_kwh", UNKNOWN);
}

static void idle_hours_and_energy_say_how_much_they_cover(void **state)
{
    (void)state;
    used(site_run(0, -10, 20, 4, 3, 1), 20)->gpus = 2; /* half of it: 40 held, 10 used */
    site_sample(6 * 3.6e6, 40, 30);
    used(site_run(0, 0, 10, 1, 0, 1), 12); /* more than it held, which frees no other's */
    site_sample(UNKNOWN, UNKNOWN, UNKNOWN);
    site_run(0, 0, 30, 5, 3, 1)->gpus = 2;
    run(usage_held);
    assert_fact("held.idle_core_hours", 30);
    assert_fact("held.idle_coverage", 0.25);
    assert_fact("held.energy_kwh", 3);
    assert_fact("held.energy_coverage", 0.2);
    run(usage_gpus);
    assert_fact("gpus.idle_gpu_hours", 15);
    assert_fact("gpus.idle_coverage", 0.25);
    assert_fact("gpus.energy_kwh", 3);
}

static void energy_covers_only_the_nodes_that_have_a_meter(void **state)
{
    (void)state;
    used(site_run(0, 0, 10, 4, 0, 2), 20);
    site_sample(3.6e6, UNKNOWN, UNKNOWN); /* on one of its two nodes */
    run(usage_held);
    assert_fact("held.energy_kwh", 1);
    assert_fact("held.energy_coverage", 0.5);
}

static void memory_weighs_by_hours_and_peaks_are_for_one_node(void **state)
{
    (void)state;
    with_memory(site_run(0, 0, 3, 1, 0, 1), 10, 2);
    with_memory(site_run(0, 0, 1, 3, 0, 3), 50, 24);
    with_memory(site_run(0, 0, 4, 1, 0, 1), 100, UNKNOWN);
    run(usage_memory);
    assert_fact("memory.mean_requested_bytes", 60 * GIB);
    assert_fact("memory.used_share", 30.0 / 80);
    assert_fact("memory.coverage", 0.5);
    assert_fact("memory.largest_peak_bytes.basic", 8 * GIB);
    assert_fact("memory.largest_peak_bytes.large", 8 * GIB);
    assert_fact("memory.largest_peak_bytes.gpu", UNKNOWN);
}

static void gpu_hours_start_with_accounting_and_cards_are_the_institutions(void **state)
{
    (void)state;
    site.gpu_accounting_start = site_hour(1316);
    site.gpu_families = families;
    site_run(0, 0, 10, 1, 3, 1)->gpus = 2;
    site_run(1, 1306, 35, 1, 3, 1)->gpus = 2; /* 25 hours of it */
    site.runs[1].gpu_family = 1;
    site_run(2, 1400, 10, 1, 4, 1)->gpus = 1;
    site.sources[SOURCE_GPUS].absence = NULL;
    sample_node(3, 10, 0, 0);
    sample_node(4, 10, 0, 0);
    site.nodes[3].gpu_activity = 0.2;
    site.nodes[4].gpu_activity = 1;
    run(usage_gpus);
    assert_fact("gpus.gpu_hours", 60);
    assert_fact("gpus.card_hours", 200);
    assert_fact("gpus.share_of_card_hours", 0.25);
    assert_fact("gpus.card_activity", 0.2);
    assert_fact("gpus.people", 2);
    assert_fact("gpus.application_gpu_hours.learning", 50);
    assert_fact("gpus.application_people.learning", 1);
    assert_fact("gpus.unidentified_gpu_hours", 10);

    site.gpu_accounting_start = site.period.to;
    run(usage_gpus);
    assert_fact("gpus.gpu_hours", UNKNOWN);
    assert_fact("gpus.card_activity", 0.2);
}

static void no_gpu_in_any_record_is_not_zero_gpu_hours(void **state)
{
    (void)state;
    site.gpu_accounting_start = UNKNOWN;
    site_run(0, 0, 10, 1, 3, 1);
    run(usage_gpus);
    assert_false(section_is_measured());
    run(usage_policy);
    assert_fact("policy.cpu_only_on_gpu_jobs", UNKNOWN);
}

static void lengths_widths_and_applications_share_out_the_core_hours(void **state)
{
    (void)state;
    site.families = families;
    site_run(0, 0, 1, 1, 0, 1);
    site_run(0, 0, 24, 1, 0, 1)->family = 0;
    site_run(1, 0, 25, 3, 0, 3)->family = 1;
    site_run(1, -100, 200, 1, 0, 1)->family = 1;
    run(usage_runs);
    assert_fact("runs.length_jobs.up_to_1_hour", 1);
    assert_fact("runs.length_jobs.up_to_1_day", 1);
    assert_fact("runs.length_core_hours.over_7_days", 100);
    assert_fact("runs.over_day_job_share", 0.5);
    assert_fact("runs.over_day_share", 175.0 / 200);
    assert_fact("runs.multi_node_share", 75.0 / 200);
    assert_fact("runs.most_nodes", 3);
    assert_fact("runs.median_hours.basic", 24);
    assert_says(
        "| learning | 175 | 88% | 2 | 1 |\n| folding | 24 | 12% | 1 | 1 |\n| Not identified | 1 |");
}

static void reliability_has_endings_down_time_and_outages(void **state)
{
    (void)state;
    const enum usage_state endings[] = {STATE_COMPLETED, STATE_COMPLETED, STATE_COMPLETED,
                                        STATE_NODE_FAIL, STATE_RUNNING};
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        site_run(0, 0, 2, 3, 0, 1)->state = (uint8_t)endings[i];
    run(usage_reliability);
    assert_fact("reliability.jobs.completed", 3);
    assert_fact("reliability.core_hours.node_fail", 6);
    assert_fact("reliability.completed_share", 0.75);
    assert_fact("reliability.down_core_hours", UNKNOWN);
    assert_fact("reliability.outages", UNKNOWN);

    site_totals(0, 500, 50, 1000);
    site_totals(1, 500, 900, 1000)->may_be_revised = true;
    sample_node(0, 100, 0, 0);
    sample_node(1, 300, 0, 0);
    site.nodes[0].unavailable_share = 0.4;
    site.nodes[1].unavailable_share = 0;
    struct usage_outage outages[12];
    for (size_t i = 0; i < ARRAY_SIZE(outages); i++)
        outages[i] =
            (struct usage_outage){{site_hour(24 * (double)i), site_hour(25 * (double)i + 1)}, 0.5};
    site.outages = outages;
    site.outage_count = ARRAY_SIZE(outages);
    run(usage_reliability);
    assert_fact("reliability.down_share", 0.05);
    assert_fact("reliability.nodes_out_of_service", 1);
    assert_fact("reliability.out_of_service_share", 0.1);
    assert_fact("reliability.outage_hours", 78);
    assert_says("| 3 January 2025 | 3 hours | 50% |");
    assert_lacks(section_markdown(), "| 2 January 2025");
}

static void no_time_limit_is_measured_over_the_jobs_that_can_tell(void **state)
{
    (void)state;
    site_run(0, 0, 1, 1, 0, 1);
    run(usage_policy);
    assert_fact("policy.no_time_limit_jobs", UNKNOWN);
    site_run(0, 0, 2, 3, 0, 1)->unlimited = ANSWER_YES;
    site_run(0, 0, 1, 1, 0, 1)->unlimited = ANSWER_NO;
    run(usage_policy);
    assert_fact("policy.no_time_limit_jobs", 1);
    assert_fact("policy.no_time_limit_share", 0.5);
    assert_fact("policy.no_time_limit_core_hours", 6);
    assert_fact("policy.home_jobs", UNKNOWN);
}

static void policy_finds_cpu_only_jobs_and_far_too_much_memory(void **state)
{
    (void)state;
    site.gpu_accounting_start = site_hour(100);
    with_memory(site_run(0, 90, 20, 1, 3, 1), 16, 3);  /* before GPUs were accounted */
    with_memory(site_run(0, 100, 2, 4, 2, 2), 16, 4);  /* half on the GPU node */
    with_memory(site_run(0, 100, 1, 1, 4, 1), 1, 0.1); /* a lab's GPU node; under 1 GiB unused */
    site_run(0, 100, 1, 1, 3, 1)->gpus = 1;
    run(usage_policy);
    assert_fact("policy.cpu_only_on_gpu_share", 0.5);
    assert_fact("policy.cpu_only_on_gpu_core_hours", 4);
    assert_fact("policy.memory_over_request_jobs", 1);
    assert_fact("policy.memory_over_request_checked_jobs", 3);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void the_median_is_that_of_the_sorted_values(void **state)
{
    (void)state;
    assert_unknown(median_of(NULL, 0));
    for (int round = 0; round < ROUNDS; round++) {
        double values[200], sorted[200];
        const size_t count = 1 + random_below(200), kinds = 1 + random_below(round % 2 ? 4 : 1000);
        for (size_t i = 0; i < count; i++)
            sorted[i] = values[i] = (double)random_below(kinds);
        qsort(sorted, count, sizeof(*sorted), ascending);
        assert_figure(median_of(values, count), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
    }
}

static double perhaps(double figure)
{
    return random_below(3) ? figure : UNKNOWN;
}

static void randomize_runs(void)
{
    site.families = site.gpu_families = site.departments = site.schools = families;
    site.sources[SOURCE_USER_MAP].absence = NULL;
    for (size_t left = random_below(4) ? random_below(30) : random_below(2); left > 0; left--) {
        struct usage_run *job =
            site_run((int)random_below(9) - 1, (double)random_below(1600) - 100,
                     (double)random_below(200), (double)random_below(20),
                     (uint32_t)random_below(SITE_NODES), 1 + (uint32_t)random_below(2));
        waited(job, (double)random_below(50));
        used(job, perhaps(random_between(0, 500)));
        with_memory(job, perhaps(random_between(1, 64)), perhaps(random_between(0, 32)));
        job->gpus = (float)random_below(2);
        job->state = (uint8_t)random_below(STATE_COUNT);
        job->unlimited = (uint8_t)random_below(3);
        job->in_home = (uint8_t)random_below(3);
        job->family = job->gpu_family = (int16_t)((int)random_below(3) - 1);
        if (random_below(2))
            site_sample(perhaps(random_between(0, 1e8)), perhaps(9), random_between(0, 9));
    }
    for (size_t i = 0; i < site.person_count; i++)
        site.people[i] = (struct usage_person){(int)random_below(4) - 1, (int)random_below(3) - 1};
}

static void adjoining_periods_add_up(void **state)
{
    static const struct {
        usage_section_f section;
        const char *id;
    } sums[] = {{usage_headline, "headline.core_hours"},
                {usage_headline, "headline.core_hours_condo"},
                {usage_headline, "headline.max_core_hours"},
                {usage_who, "who.node_core_hours.basic"},
                {usage_waits, "waits.core_hours_over_day"},
                {usage_held, "held.idle_core_hours"},
                {usage_held, "held.energy_kwh"},
                {usage_gpus, "gpus.gpu_hours"},
                {usage_gpus, "gpus.idle_gpu_hours"},
                {usage_policy, "policy.home_core_hours"}};
    for (int round = 0; round < 30; round++) {
        site_reset(state);
        randomize_runs();
        const double cut = site_hour(1 + (double)random_below(1414));
        const struct usage_span periods[] = {
            {site_hour(0), site_hour(1416)}, {site_hour(0), cut}, {cut, site_hour(1416)}};
        for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
            double figures[ARRAY_SIZE(periods)];
            for (size_t p = 0; p < ARRAY_SIZE(periods); p++) {
                site.period = periods[p];
                run(sums[i].section);
                figures[p] =
                    section_has_fact(sums[i].id) ? known_or(section_fact(sums[i].id), 0) : 0;
            }
            assert_true(fabs(figures[1] + figures[2] - figures[0]) < 1e-5);
        }
    }
}

/* Whether some fact reads as the number that text begins with. */
static bool is_a_fact(const cJSON *document, const char *text)
{
    const size_t length = strspn(text, "0123456789,.");
    const size_t digits = length - (strchr(",.", text[length - 1]) != NULL);
    const cJSON *fact;
    cJSON_ArrayForEach(fact, json_get(document, "facts"))
    {
        const struct usage_value value = {wording_unit_named(json_get_text(fact, "unit")),
                                          json_get_figure(fact, "value"), NULL};
        const struct usage_label shown = wording_of(value, WORDING_CELL, UNKNOWN);
        const char *number = shown.text + strcspn(shown.text, "0123456789");
        if (strspn(number, "0123456789,.") == digits && strncmp(number, text, digits) == 0)
            return true;
    }
    return false;
}

static void check_sheet(const cJSON *document)
{
    assert_lacks(section_markdown(), "{");
    assert_lacks(section_markdown(), "(null)");
    for (const char *at = section_finding(); (at = strpbrk(at, "0123456789"));
         at += strspn(at, "0123456789,."))
        if (!is_a_fact(document, at))
            fail_msg("no fact for %s", at);
    if (section_is_measured() && !strstr(section_finding(), "was not measured"))
        assert_lacks(section_finding(), "not measured");
    const cJSON *item;
    cJSON_ArrayForEach(item, json_get(document, "facts"))
    {
        if (same(json_get_text(item, "why"), "not measured"))
            fail_msg("%s has no reason", item->string);
    }
    cJSON_ArrayForEach(item, json_get(json_first(document, "sections"), "blocks"))
    {
        const char *text = json_get_text(item, "text");
        if (text && !strstr(text, ": not measured, because "))
            assert_lacks(text, "not measured");
    }
}

static void lose_columns(void)
{
    const char *const why = "the export lacks a column";
    struct usage_lacks *lacks = &site.lacks;
    const char **fields[] = {&lacks->people,    &lacks->submit, &lacks->cpus,  &lacks->nodes,
                             &lacks->partition, &lacks->state,  &lacks->limit, &lacks->work_dir,
                             &lacks->names,     &lacks->gpus};
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        *fields[i] = random_below(5) ? NULL : why;
    for (size_t i = 0; i < site.run_count; i++) {
        site.runs[i].cpus = lacks->cpus ? NAN : site.runs[i].cpus;
        site.runs[i].person = lacks->people ? USAGE_NONE : site.runs[i].person;
        if (lacks->nodes)
            site.placements[i] = (struct usage_placement){.class = USAGE_NONE,
                                                          .mapped_share = 1,
                                                          .institutional_share = UNKNOWN,
                                                          .gpu_tier_share = UNKNOWN};
    }
}

static void findings_hold_only_facts_and_what_is_missing_has_a_reason(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        site_reset(state);
        randomize_runs();
        lose_columns();
        site.gpu_accounting_start = perhaps(site_hour((double)random_below(2000) - 400));
        site.core_hours_year_before = perhaps((double)random_below(3) * 1000);
        for (size_t i = 0; i < SITE_NODES && round % 2; i++) {
            sample_node(i, perhaps(100), perhaps(5), perhaps(3));
            site.nodes[i].gpu_activity = perhaps(0.3);
            site.nodes[i].unavailable_share = perhaps(0.1);
            site.nodes[i].cores = random_below(10) ? site.nodes[i].cores : UNKNOWN;
        }
        for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
            check_sheet(section_run(sections[i], &site, UNKNOWN));
    }
}

static void without_records_no_section_shows_a_figure(void **state)
{
    (void)state;
    site.sources[SOURCE_JOBS].absence = "there are no job records";
    site.sources[SOURCE_USER_MAP].absence = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
        run(sections[i]);
        assert_false(section_is_measured());
        assert_contains(section_finding(), "Not measured: there are no job records");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        site_test(core_hours_are_split_evenly_clipped_and_also_given_whole),
        site_test(core_hours_go_by_slurms_elapsed_time),
        site_test(maximum_is_cores_times_exact_hours),
        site_test(without_node_lists_only_the_owners_parts_are_missing),
        site_test(the_check_against_slurm_takes_whole_settled_months),
        site_test(more_than_one_class_counts_no_overlay),
        site_test(a_jobs_class_is_its_nodes_tier_or_its_partition_by_figure),
        site_test(each_node_has_its_share_and_its_people),
        site_test(ranges_give_what_counting_node_by_node_does),
        site_test(waiting_is_more_than_a_day_weighted_by_core_hours),
        site_test(cpu_time_used_is_weighted_and_shown_beside_node_load),
        site_test(idle_hours_and_energy_say_how_much_they_cover),
        site_test(energy_covers_only_the_nodes_that_have_a_meter),
        site_test(memory_weighs_by_hours_and_peaks_are_for_one_node),
        site_test(gpu_hours_start_with_accounting_and_cards_are_the_institutions),
        site_test(no_gpu_in_any_record_is_not_zero_gpu_hours),
        site_test(lengths_widths_and_applications_share_out_the_core_hours),
        site_test(reliability_has_endings_down_time_and_outages),
        site_test(no_time_limit_is_measured_over_the_jobs_that_can_tell),
        site_test(policy_finds_cpu_only_jobs_and_far_too_much_memory),
        site_test(the_median_is_that_of_the_sorted_values),
        site_test(adjoining_periods_add_up),
        site_test(findings_hold_only_facts_and_what_is_missing_has_a_reason),
        site_test(without_records_no_section_shows_a_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
