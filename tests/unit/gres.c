#include "tests/unit/support/unit.h"

#include "common/slurm/gres.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct gres_gpus gpus;

static const char *files_of(const char *node)
{
    static char text[4096];
    text[0] = '\0';
    gres_read(&gpus, "etc/slurm.conf", node);
    for (size_t i = 0; i < gpus.count; i++)
        sprintf(text + strlen(text), "%s%s", i ? " " : "", gpus.files[i]);
    return text;
}

static void a_node_gets_its_own_gpus_in_the_order_of_the_file(void **state)
{
    (void)state;
    write_file("etc/gres.conf",
               "NodeName=g[01-02] Name=gpu Type=a File=/dev/nvidia[2-3] # File=x\n"
               "nodename=g01 name=GPU \\\n  file=\"/dev/nvidia1,/dev/nvidia0\"\n"
               "Name=shard Count=8 File=/dev/nvidia7\n"
               "NodeName=a1 Name=gpu MultipleFiles=/dev/dri/card1,/dev/dri/renderD128");
    assert_text(files_of("g01"), "nvidia2 nvidia3 nvidia1 nvidia0");
    assert_false(gpus.detected);
    assert_text(files_of("g02"), "nvidia2 nvidia3");
    assert_text(files_of("a1"), "card1");
    assert_text(files_of("g1"), "");
}

static void a_nodes_own_autodetect_wins_wherever_it_stands(void **state)
{
    (void)state;
    write_file("etc/gres.conf", "NodeName=a AutoDetect=off\nAutoDetect=nvml\n"
                                "NodeName=b AutoDetect=off Name=gpu File=/dev/nvidia0\n");
    assert_text(files_of("a"), "");
    assert_false(gpus.detected);
    assert_text(files_of("b"), "nvidia0");
    assert_false(gpus.detected);
    assert_text(files_of("c"), "");
    assert_true(gpus.detected);
}

static void blanks_and_continued_lines_are_read_as_slurm_does(void **state)
{
    (void)state;
    write_file("etc/gres.conf", "Name = gpu File = /dev/nvidia[0,\\\r\n2]\r\n");
    assert_text(files_of("a"), "nvidia0 nvidia2");
}

static void includes_are_followed_but_not_for_ever(void **state)
{
    (void)state;
    assert_text(files_of("n1"), "");
    write_file("etc/gres.conf", "Include\nInclude gone\ninclude more/gpus.conf\n");
    write_file("etc/more/gpus.conf", "Name=gpu File=/dev/nvidia4\n");
    assert_text(files_of("n1"), "nvidia4");
    write_file("etc/gres.conf", "Name=gpu File=n0\nInclude gres.conf\n");
    assert_text(files_of("n1"), "");
}

/* How many GPUs the node has, if that many copies of line follow the line of its first. */
static size_t count_with(const char *line, size_t copies)
{
    FILE *out = fopen("etc/gres.conf", "w");
    assert_non_null(out);
    fputs("Name=gpu File=/dev/nvidia0\n", out);
    while (copies-- > 0)
        fputs(line, out);
    assert_int_equal(fclose(out), 0);
    files_of("n1");
    return gpus.count;
}

static void past_a_limit_none_of_it_is_used(void **state)
{
    (void)state;
    write_file("etc/empty", "");
    assert_int_equal(count_with("Name=gpu File=n[0-999]\n", 1), GRES_MAX_GPUS);
    assert_int_equal(count_with("Include empty\n", 15), 1);
    assert_int_equal(count_with("Include empty\n", 16), 0);
    assert_int_equal(mkfifo("etc/fifo", 0600), 0);
    assert_int_equal(count_with("Include fifo\n", 1), 0);
    assert_int_equal(count_with("NodeName=a[1-65536]\n", 10), 1);
    assert_int_equal(count_with("NodeName=a[1-65536]\n", 100000), 0);
    count_with("", 0);
    assert_int_equal(truncate("etc/gres.conf", (16 << 20) + 1), 0);
    assert_text(files_of("n1"), "");
}

/* As tests/lib/limits.bash does, since no command reads the file without Slurm and a GPU. */
static void confine(void)
{
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_AS, &(struct rlimit){300000 << 10, 300000 << 10});
#endif
    setrlimit(RLIMIT_CPU, &(struct rlimit){10, 10});
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128});
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_node_gets_its_own_gpus_in_the_order_of_the_file),
        scratch_test(a_nodes_own_autodetect_wins_wherever_it_stands),
        scratch_test(blanks_and_continued_lines_are_read_as_slurm_does),
        scratch_test(includes_are_followed_but_not_for_ever),
        scratch_test(past_a_limit_none_of_it_is_used),
    };
    confine();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
