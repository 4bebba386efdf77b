#include "tests/unit/support/unit.h"

#include "common/slurm/conf.h"

static bool is_standard(double mebibytes, double cpus)
{
    return slurm_conf_is_standard_memory("etc/slurm.conf", mebibytes * MIB, cpus);
}

static void defaults_and_whole_nodes_are_standard(void **state)
{
    (void)state;
    write_file("etc/slurm.conf", "DefMemPerCPU=256\n"
                                 "PartitionName=big defmempernode=9000\n"
                                 "NodeName=n1\tRealMemory=4096 # RealMemory=77\n"
                                 "MaxMemPerNode=88\n");
    assert_true(is_standard(768, 3));
    assert_true(is_standard(9000, 3));
    assert_true(is_standard(4096, 1));
    assert_false(is_standard(256, 3));
    assert_false(is_standard(77, 1));
    assert_false(is_standard(88, 1));
    assert_false(is_standard(UNKNOWN, 1));
}

static void includes_are_relative_to_the_main_file(void **state)
{
    (void)state;
    write_file("etc/slurm.conf", "Include\ninclude missing.conf\nInclude more/a.conf\n");
    write_file("etc/more/a.conf", "Include more/b.conf\n");
    write_file("etc/more/b.conf", "NodeName=n1 RealMemory=4096");
    assert_true(is_standard(4096, 1));
}

static void an_include_may_hold_the_clusters_name(void **state)
{
    (void)state;
    write_file("etc/slurm.conf", "ClusterName=Big\nInclude %c/%c.nodes\n");
    write_file("etc/big/big.nodes", "NodeName=n1 RealMemory=4096");
    assert_true(is_standard(4096, 1));
}

static void ignore_line(void *context, const struct conf_line *line)
{
    (void)context, (void)line;
}

static void an_include_that_is_left_out_is_named(void **state)
{
    (void)state;
    struct errtext why = {""};
    write_file("etc/slurm.conf", "Include gone.conf\n");
    assert_true(slurm_conf_each("etc/slurm.conf", ignore_line, NULL, &why));
    assert_string_equal(why.text, "etc/gone.conf was left out: No such file or directory");
    write_file("etc/slurm.conf", "Include slurm.conf\n");
    assert_true(slurm_conf_each("etc/slurm.conf", ignore_line, NULL, &why));
    assert_string_equal(why.text, "etc/slurm.conf was left out: Include goes at most 4 deep");
}

static void a_file_may_include_itself_or_be_missing(void **state)
{
    (void)state;
    assert_false(slurm_conf_is_standard_memory(NULL, GIB, 1));
    assert_false(is_standard(1024, 1));
    write_file("etc/slurm.conf", "Include slurm.conf\n");
    assert_false(is_standard(1024, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(defaults_and_whole_nodes_are_standard),
        scratch_test(includes_are_relative_to_the_main_file),
        scratch_test(an_include_may_hold_the_clusters_name),
        scratch_test(an_include_that_is_left_out_is_named),
        scratch_test(a_file_may_include_itself_or_be_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
