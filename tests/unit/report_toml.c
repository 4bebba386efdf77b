#include "tests/unit/support/unit.h"

#include "reporter/usage/config/report_toml.h"

#include <time.h>

#define EXAMPLE FIXTURES "/../../reporter/usage/report.example.toml"
#define C1 "[report.clusters.c1]\n"
#define TIERS C1 "tiers = { small = 'n[1-2]', big = 'm1' }\n"
#define FAMILY(name, regex) "[[report.families]]\nname = '" name "'\nregex = '" regex "'\n"

static struct usage_config config;
static struct errtext err;

static int try_cluster(const char *text, const char *cluster)
{
    usage_config_clear(&config);
    write_file("report.toml", text);
    return usage_config_read(&config, "report.toml", cluster, &err);
}

static void load(const char *text)
{
    if (try_cluster(text, "c1") != 0)
        fail_msg("%s", err.text);
}

static void tiers_keep_the_files_order_and_nodes_their_sizes(void **state)
{
    (void)state;
    load(C1 "tiers = { small = 'n[1-2], n4', condo = ['z1', 'z2'], big = 'm1' }\n"
            "cores_per_node = { 'n[1-4],m1' = 52, n2 = '64' }\n"
            "gpus_per_node = { m1 = 4 }\n");
    assert_int_equal(config.tier_count, 3);
    assert_text(config.tiers[0].name, "small");
    assert_text(config.tiers[2].name, "big");
    assert_true(config.tiers[0].institutional && config.tiers[2].institutional);
    assert_false(config.tiers[1].institutional);
    const struct config_node expected[] = {
        {"m1", 2, 52, 4},
        {"n1", 0, 52, UNKNOWN},
        {"n2", 0, 64, UNKNOWN},
        {"n3", USAGE_NONE, 52, UNKNOWN},
        {"n4", 0, 52, UNKNOWN},
        {"z1", 1, UNKNOWN, UNKNOWN},
        {"z2", 1, UNKNOWN, UNKNOWN},
    };
    assert_int_equal(config.node_count, ARRAY_SIZE(expected));
    for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
        assert_text(config.nodes[i].name, expected[i].name);
        assert_int_equal(config.nodes[i].tier, expected[i].tier);
        assert_figure(config.nodes[i].cores, expected[i].cores);
        assert_figure(config.nodes[i].gpus, expected[i].gpus);
    }
}

static void an_empty_file_gives_the_defaults(void **state)
{
    (void)state;
    load("");
    assert_int_equal(config.tier_count, 0);
    assert_unknown(config.min_cell);
    assert_unknown(config.gpu_accounting_start);
    assert_text(config.unlisted_partitions, "other");
    assert_figure(config.capacity.practical, 0.75);
    assert_figure(config.capacity.core_weight, 1.45);
    assert_figure(config.capacity.core_weight_high, 1.6);
    assert_unknown(config.capacity.growth_central);
    assert_int_equal(config.capacity.horizon_years, 10);
    assert_int_equal(families_match(config.families, "relax", "/a/b"), USAGE_NONE);
}

static void a_cluster_adds_to_or_outranks_the_keys_for_all(void **state)
{
    (void)state;
    load("[report]\nexclude_users = 'root, slurm'\nmin_cell = 5\n"
         "capacity = { practical = 0.5, horizon_years = 4, planned = [{ cores = 100 }] }\n"
         "[report.clusters.c0]\nmin_cell = 9\n" C1 "exclude_users = [1001]\nmin_cell = 3\n"
         "capacity = { practical = 0.8, core_weight = 2, base = 'whole', hours_per_year = 8760,"
         " growth = { low = 0.1, central = 0.2, high = 0.3 } }\n");
    assert_int_equal(config.exclude_users.count, 3);
    assert_text(config.exclude_users.list[1], "slurm");
    assert_text(config.exclude_users.list[2], "1001");
    assert_figure(config.min_cell, 3);
    const struct usage_capacity *capacity = &config.capacity;
    assert_figure(capacity->practical, 0.8);
    assert_int_equal(capacity->horizon_years, 4);
    assert_true(capacity->from_whole_runs);
    assert_figure(capacity->hours_per_year, 8760);
    assert_figure(capacity->growth_high, 0.3);
    assert_figure(capacity->core_weight_low, 2);
    assert_text(capacity->planned[0].label.text, "planned 1");
    assert_figure(capacity->planned[0].weight, 2);
}

static void the_only_cluster_needs_no_name(void **state)
{
    (void)state;
    assert_int_equal(try_cluster(TIERS, NULL), 0);
    assert_text(config.cluster, "c1");
    assert_int_equal(try_cluster(TIERS "[report.clusters.c2]\n", NULL), -1);
    assert_contains(err.text, "name one with --cluster: c1, c2");
}

static void the_example_sets_every_kind_of_key(void **state)
{
    (void)state;
    usage_config_clear(&config);
    assert_int_equal(usage_config_read(&config, EXAMPLE, "c1", &err), 0);
    assert_int_equal(config.node_count, 24 + 4 + 3 + 6);
    assert_false(config.tiers[3].institutional);
    assert_text(config.wait_tiers.list[1], "bigmem");
    assert_text(config.partition_classes.list[0].value, "standard");
    assert_text(config.tier_partitions.list[0].key, "large");
    assert_text(config.gpu_partitions.list[0], "accelerated");
    assert_text(config.overlay_partitions.list[0], "everything");
    assert_text(config.storage_paths.list[1], "/scratch");
    assert_figure(config.teaching_cores, 64);
    assert_text(config.teaching_roles.list[1].value, "employees");
    assert_figure(config.capacity.planned[0].cores, 1024);
    assert_int_equal(families_match(config.gpu_families, "AF3-run", NULL), 1);
    assert_int_equal(families_match(config.families, "AF3-run", NULL), USAGE_NONE);
}

static void dates_may_be_quoted_or_not(void **state)
{
    (void)state;
    setenv("TZ", "EST5", 1);
    tzset();
    static const char *const forms[] = {
        "2026-01-02",
        "'2026-01-02'",
        "2026-01-02T00:00:00",
        "2026-01-02 00:00:00",
        "'2026-01-02T00:00:00'",
        "'2026-01-02 00:00'",
        "2026-01-02T05:00:00Z",
        "'2026-01-02T06:00+01:00'",
        "2026-01-02T01:00:00.25-04:00",
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        char text[128];
        snprintf(text, sizeof(text), C1 "gpu_accounting_start = %s\n", forms[i]);
        load(text);
        assert_figure(config.gpu_accounting_start, 1767330000);
    }
}

static void each_mistake_names_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {C1 "[report.clusters.c1.tiers]\nb = 'n[1-3]'\na = 'n3'\n",
         ":4: the node n3 is in two tiers, b and a"},
        {TIERS "institutional_tiers = [\n'small',\n'huge']\n",
         ":5: \"huge\" is not a tier; the tiers are small, big"},
        {TIERS "wait_tiers = 'huge'\n", ":3: \"huge\" is not a tier"},
        {TIERS "partition_classes = { a = 'huge' }\n", ":3: \"huge\" is not overlay, condo"},
        {TIERS "tier_partitions = { a = 'huge' }\n", ":3: \"huge\" is not overlay, condo"},
        {TIERS "unlisted_partitions = 'huge'\n", ":3: \"huge\" is not overlay, condo"},
        {C1 "tiers = { a = 'n[1-' }\n", ":2: \"n[1-\" is not a list"},
        {C1 "tiers = { a = 'n[1-999999999]' }\n", ":2: \"n[1-999999999]\" is not a list"},
        {C1 "tiers = ['n1']\n", ":2: tiers must be a table"},
        {C1 "cores_per_node = { n1 = 1.5 }\n", ":2: n1 must be a whole number"},
        {C1 "gpu_accounting_start = '2026-02-30'\n", ":2: gpu_accounting_start must be a date"},
        {C1 "gpu_accounting_start = '01/02/2026'\n", ":2: gpu_accounting_start must be a date"},
        {C1 "gpu_accounting_start = 2026\n", ":2: gpu_accounting_start must be a date"},
        {C1 "capacity.practical = 75\n", ":2: practical must be a number from 0.05 to 1"},
        {C1 "capacity.growth = { low = 0.1 }\n", ":2: growth needs low, central and high"},
        {C1 "capacity.planned = [{ label = 'a' }]\n", ":2: each entry of planned needs cores"},
        {C1 "capacity.base = 'all'\n", ":2: base must be"},
        {FAMILY("a", "(b"), ":3: the regex '(b' is not valid: missing closing parenthesis"},
        {"\n[[report.families]]\nname = 'a'\n", ":2: each family needs a name and a regex"},
        {"[[report.families]]\nregex = \"\\d\"\n", "in 'single quotes'"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_int_equal(try_cluster(cases[i][0], "c1"), -1);
        assert_contains(err.text, "report.toml:");
        assert_contains(err.text, cases[i][1]);
    }
}

static void the_name_is_tried_before_the_last_two_parts_of_the_directory(void **state)
{
    (void)state;
    load(FAMILY("md", "gmx") FAMILY("qc", "orca") FAMILY("md", "^namd/[^/]*$"));
    struct families *families = config.families;
    assert_int_equal(families_labels(families).count, 2);
    for (int again = 0; again < 2; again++) {
        assert_int_equal(families_match(families, "orca_gmx", NULL), 0);
        assert_int_equal(families_match(families, "orca", "/home/gmx"), 1);
        assert_int_equal(families_match(families, "run", "/home/orca/a/"), 1);
        assert_int_equal(families_match(families, "run", "/home/orca/a/b"), USAGE_NONE);
        assert_int_equal(families_match(families, NULL, "/home/namd/a"), 0);
        assert_int_equal(families_match(families, "", "/namd/a"), 0);
        assert_int_equal(families_match(families, "\xff orca", "/"), 1);
    }
    char name[400];
    snprintf(name, sizeof(name), "%sorca", repeated('x', 300));
    assert_int_equal(families_match(families, name, NULL), 1);
    /* More names than are remembered. */
    for (int i = 0; i < 50000; i++) {
        snprintf(name, sizeof(name), "%s%d", i % 2 ? "orca" : "gmx_", i);
        assert_int_equal(families_match(families, name, NULL), i % 2);
    }
}

static void patterns_are_pythons(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* As TOML spells it, a name that matches, and one that does not. */
        {"'\\baf\\d\\b'", "my-af2", "leaf2"},
        {"\"\\bmd\\b\"", "a md b", "amd"},
        {"'(?i)^vasp(?!_test)'", "VASP_std", "vasp_test"},
        {"'gmx'", "GMX", "gm"},
        {"'^a{,2}b'", "aab", "aaab"},
        {"'[{,}]'", "a{", "a0"},
        {"'(?P<c>.)(?P=c)\\Z'", "abb", "bba"},
        {"'(?u)^\\w\\u00e9$'", "çÉ", "ce"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        char text[128];
        snprintf(text, sizeof(text), "report.gpu_families = [{name='a', regex=%s}]", cases[i][0]);
        load(text);
        assert_int_equal(families_match(config.families, cases[i][1], NULL), 0);
        assert_int_equal(families_match(config.families, cases[i][2], NULL), USAGE_NONE);
        assert_int_equal(usage_config_check_matches(&config, &err), 0);
    }
}

static void a_pattern_that_gives_up_is_an_error(void **state)
{
    (void)state;
    load(FAMILY("a", "^(\\w+\\s?)+$"));
    char name[128];
    snprintf(name, sizeof(name), "%s!", repeated('a', 60));
    families_match(config.families, name, NULL);
    assert_int_equal(usage_config_check_matches(&config, &err), -1);
    assert_contains(err.text, "report.toml:3: the regex takes too long");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(tiers_keep_the_files_order_and_nodes_their_sizes),
        scratch_test(an_empty_file_gives_the_defaults),
        scratch_test(a_cluster_adds_to_or_outranks_the_keys_for_all),
        scratch_test(the_only_cluster_needs_no_name),
        scratch_test(the_example_sets_every_kind_of_key),
        scratch_test(dates_may_be_quoted_or_not),
        scratch_test(each_mistake_names_its_line),
        scratch_test(the_name_is_tried_before_the_last_two_parts_of_the_directory),
        scratch_test(patterns_are_pythons),
        scratch_test(a_pattern_that_gives_up_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
