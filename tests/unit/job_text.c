#include "tests/unit/support/sketch.h"

#include "common/run.h"
#include "reporter/render/job_text.h"

#include <locale.h>
#include <wchar.h>

/* In a buffer that the next call reuses. */
static const char *render(const cJSON *document, bool utf8, size_t max_rows)
{
    static char kept[1 << 17];
    char *text = job_text(document, utf8, max_rows);
    assert_non_null(text);
    assert_in_range(snprintf(kept, sizeof(kept), "%s", text), 1, sizeof(kept) - 1);
    free(text);
    return kept;
}

static const char *summary(void)
{
    return render(report(), false, JOB_TEXT_ROWS);
}

static const char *summary_of_json(const char *json)
{
    cJSON *document = cJSON_Parse(json);
    assert_non_null(document);
    const char *text = render(document, false, JOB_TEXT_ROWS);
    cJSON_Delete(document);
    return text;
}

/* Fails unless a terminal would show text as it is, in 80 columns. Returns its number of lines. */
static size_t check_lines(const char *text, bool utf8)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    size_t lines = 0;
    int columns = 0;
    for (const char *next = text; *next;) {
        wchar_t c = 0;
        const int bytes = mbtowc(&c, next, 4);
        const bool ends = c == '\n';
        if (bytes < 1 || (bytes > 1 && !utf8) || (!ends && wcwidth(c) < 0) || c == 0x202e ||
            (ends && (columns > 80 || (columns > 0 && next[-1] == ' '))))
            fail_msg("line %zu is unfit to show:\n%s", lines + 1, text);
        columns = ends ? 0 : columns + wcwidth(c);
        lines += ends;
        next += bytes;
    }
    assert_int_equal(columns, 0);
    return lines;
}

static void a_wasteful_job_reads_like_this(void **state)
{
    (void)state;
    sketch.nodes = 2;
    sketch.tasks = 2;
    sketch.steps = 1;
    sketch.memory_bytes = GIB;
    sketch.limit_seconds = 12 * 3600;
    assert_text(summary(),
                "nomad: job 42 \"relax\" completed in 1h on 2 nodes\n"
                "  CPU     ######......  48% of 8 cores (3h 48m used)       ----------\n"
                "  Memory  #...........  1.0 GiB of 16 GiB                  ..:-==+**#\n"
                "  Time    #...........  1h of 12h\n"
                "  I/O     read 2.0 MiB, wrote 2.0 MiB\n"
                "  Health  62/100  -20: its cores were busy 48% of the time\n"
                "                  -14: it needed 6% of the memory that it asked for\n"
                "                  -4: it needed 8% of its time limit\n"
                "\n"
                "  Node  CPUs  CPU use   Memory     Read  Written\n"
                "  n1       4      95%  1.0 GiB  2.0 MiB  2.0 MiB\n"
                "  n2       4        -        -        -        -  no step ran\n"
                "\n"
                "  Step   Program   Tasks  Time  CPU time   Memory  Written  Exit\n"
                "  0      solver        1    1h    1h 54m  1.0 GiB  1.0 MiB  0\n"
                "  batch  (script)      1    1h    1h 54m  1.0 GiB  1.0 MiB  0\n"
                "\n"
                "  - No step ran on 1 of its 2 nodes (n2). Ask for fewer, or start the program\n"
                "    on all of them with srun.\n"
                "  - It needed 1.0 GiB of the 8.0 GiB of memory that it asked for per node.\n"
                "    Smaller jobs start sooner.\n"
                "  - It took 1h of the 12h that it asked for. Shorter jobs start sooner.\n"
                "  Next time: #SBATCH --nodes=1 --mem=1300M --time=1:30:00\n"
                "  Where its srun lines name sizes of their own, change those too.\n"
                "\n"
                "  Covers 2 of 2 nodes. Memory source: cgroup v2. Measuring cost 0.25s of CPU.\n");
}

static void a_utf8_locale_gets_blocks_and_the_name_as_it_is(void **state)
{
    (void)state;
    sketch.name = "Ångström";
    const char *text = render(report(), true, JOB_TEXT_ROWS);
    assert_contains(text, "\"Ångström\"");
    assert_contains(text, "  Memory  █████████░░░  6.0 GiB of 8.0 GiB");
    assert_contains(summary(), "\"?ngstr?m\"");
}

static void the_headline_gives_the_outcome(void **state)
{
    (void)state;
    sketch.exit_code = 3;
    assert_contains(summary(), "job 42 \"relax\" failed with exit code 3 after 1h on 1 node\n");
    sketch.signal = 11;
    assert_contains(summary(), "was killed by signal 11 (Segmentation fault) after 1h");
    const char *const outcomes[][2] = {{"TIMEOUT", "hit its time limit after 1h"},
                                       {"OUT_OF_MEMORY", "ran out of memory after 1h"},
                                       {"CANCELLED", "was cancelled after 1h"},
                                       {"BOOT_FAIL", "ended as BOOT_FAIL after 1h"}};
    for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
        sketch.state = outcomes[i][0];
        assert_contains(summary(), outcomes[i][1]);
    }
}

static void the_headline_leaves_out_what_is_not_known(void **state)
{
    (void)state;
    assert_contains(summary_of_json("{\"job\":{\"id\":\"7\"}}"),
                    "nomad: job 7 has no recorded end\n");
}

static void a_command_has_no_allocation_to_compare_with(void **state)
{
    (void)state;
    sketch.scope = SCOPE_COMMAND;
    sketch.steps = 1;
    sketch.memory_limit_bytes = UNKNOWN;
    assert_contains(summary(), "nomad: \"relax\" completed in 1h\n"
                               "  CPU     3h 48m, 3.8 cores on average       ##########\n"
                               "  Memory  6.0 GiB at its peak ");
    assert_lacks(summary(), "Time");
    sketch.busy_cores = 0.001;
    assert_contains(summary(), "3.6s, <0.1 cores on average");
}

static void cpus_that_were_only_held_are_named(void **state)
{
    (void)state;
    sketch.cpus_per_task = sketch.busy_cores = 1;
    assert_contains(summary(), "100% of 1 core (4 CPUs held)");
}

static void what_was_not_measured_says_why(void **state)
{
    (void)state;
    sketch.memory_bytes = sketch.io_bytes = sketch.limit_seconds = UNKNOWN;
    assert_contains(summary(), "  Memory  not measured: too brief\n"
                               "  Time    1h; limit not measured: Slurm did not tell it\n"
                               "  I/O     not measured: the kernel gave no I/O counts\n");
    sketch.limit_seconds = 0;
    assert_contains(summary(), "  Time    1h, with no limit\n");
}

static void a_long_sbatch_line_becomes_two(void **state)
{
    (void)state;
    assert_contains(
        summary_of_json("{\"sbatch\":\"#SBATCH --nodes=1 --ntasks=1 --cpus-per-task=1 --mem=1300M "
                        "--time=1:30:00\"}"),
        "  Next time: #SBATCH --nodes=1 --ntasks=1 --cpus-per-task=1 --mem=1300M\n"
        "             #SBATCH --time=1:30:00\n");
}

static void a_long_path_is_broken_and_loses_nothing(void **state)
{
    (void)state;
    char json[256];
    snprintf(json, sizeof(json), "{\"directory\":\"%s/a  b\"}", repeated('d', 75));
    const char *text = summary_of_json(json);
    assert_contains(text, repeated('d', 71));
    assert_contains(text, "\n        dddd/a  b/\n");
}

static void a_huge_job_stays_short(void **state)
{
    (void)state;
    sketch.nodes = sketch.recorded_nodes = 256;
    sketch.steps = 500;
    sketch.cpus = 256;
    sketch.cores = sketch.cpus_per_task = sketch.busy_cores = 128;
    sketch.tasks = 256;
    const cJSON *document = report();
    const char *text = render(document, false, JOB_TEXT_ROWS);
    assert_in_range(check_lines(text, false), 25, 35);
    assert_contains(text,
                    "and 248 more; \"nomad job --all 42\" lists every node from the database\n");
    assert_contains(text,
                    "and 493 more; \"nomad job --all 42\" lists every step from the database\n");
    assert_in_range(check_lines(render(document, false, SIZE_MAX), false), 757, 775);
}

static void a_short_table_keeps_idle_nodes_and_failed_steps(void **state)
{
    (void)state;
    cJSON *document = cJSON_Parse(
        "{\"nodes\":[{\"name\":\"busy\",\"status\":\"measured\",\"cpu_efficiency\":1},"
        "{\"name\":\"spare\",\"status\":\"idle\"}],"
        "\"steps\":[{\"id\":\"0\",\"name\":\"long\",\"exit_code\":0,\"wall_seconds\":900},"
        "{\"id\":\"1\",\"name\":\"broken\",\"signal\":11,\"wall_seconds\":1}]}");
    const char *text = render(document, false, 1);
    cJSON_Delete(document);
    assert_contains(text, "spare");
    assert_lacks(text, "busy");
    assert_contains(text, "signal 11");
    assert_lacks(text, "long");
}

static void make_hostile(char *name, size_t size)
{
    static const char *const pieces[] = {"\033[2J",
                                         "\033]0;x\a",
                                         "\n",
                                         "\r",
                                         "\t",
                                         "\b",
                                         "\x7f",
                                         "\xc2\x9b",
                                         "\xff",
                                         "\xe2\x80",
                                         "\u2028",
                                         "漢字",
                                         "🙂",
                                         "e\u0301",
                                         " ",
                                         "\"",
                                         "%s%n",
                                         "\xe2\x80\xae\xe2\x80\xac",
                                         "a-long-piece-of-a-name"};
    snprintf(name, size, "x");
    for (size_t left = random_below(3) ? random_below(8) : random_below(120); left > 0; left--) {
        const size_t used = strlen(name);
        snprintf(name + used, size - used, "%s", pieces[random_below(ARRAY_SIZE(pieces))]);
    }
}

static void any_job_with_any_names_is_harmless_and_fits(void **state)
{
    (void)state;
    char name[512], step_name[512], node_prefix[512];
    for (int round = 0; round < 2 * ROUNDS; round++) {
        sketch_randomize();
        make_hostile(name, sizeof(name));
        make_hostile(step_name, sizeof(step_name));
        make_hostile(node_prefix, sizeof(node_prefix));
        sketch.name = name;
        sketch.step_name = step_name;
        sketch.node_prefix = sketch.recorded_nodes == sketch.nodes ? node_prefix : "n";
        const cJSON *document = report();
        for (int utf8 = 0; utf8 <= 1; utf8++) {
            const char *text = render(document, utf8, JOB_TEXT_ROWS);
            assert_in_range(check_lines(text, utf8), 5, 50);
            assert_lacks(text, "nan");
            assert_lacks(text, "inf");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sketch_test(a_wasteful_job_reads_like_this),
        sketch_test(a_utf8_locale_gets_blocks_and_the_name_as_it_is),
        sketch_test(the_headline_gives_the_outcome),
        sketch_test(the_headline_leaves_out_what_is_not_known),
        sketch_test(a_command_has_no_allocation_to_compare_with),
        sketch_test(cpus_that_were_only_held_are_named),
        sketch_test(what_was_not_measured_says_why),
        sketch_test(a_long_sbatch_line_becomes_two),
        sketch_test(a_long_path_is_broken_and_loses_nothing),
        sketch_test(a_huge_job_stays_short),
        sketch_test(a_short_table_keeps_idle_nodes_and_failed_steps),
        sketch_test(any_job_with_any_names_is_harmless_and_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
