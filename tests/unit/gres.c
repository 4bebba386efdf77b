#include "tests/unit/support/unit.h"

#include "common/slurm/gres.h"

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
    write_file("etc/gres.conf", "Include gres.conf\nInclude gres.conf\nName=gpu File=n[0-999]\n");
    files_of("n1");
    assert_int_equal(gpus.count, GRES_MAX_GPUS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_node_gets_its_own_gpus_in_the_order_of_the_file),
        scratch_test(a_nodes_own_autodetect_wins_wherever_it_stands),
        scratch_test(blanks_and_continued_lines_are_read_as_slurm_does),
        scratch_test(includes_are_followed_but_not_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
