#include "tests/unit/support/unit.h"

#include "common/slurm/values.h"

static void durations_have_two_to_four_parts(void **state)
{
    (void)state;
    assert_figure(slurm_parse_duration("0:07"), 7);
    assert_figure(slurm_parse_duration("30:00"), 1800);
    assert_figure(slurm_parse_duration("1:12:05"), 4325);
    assert_figure(slurm_parse_duration("2-01:00:30"), 176430);
}

static void other_text_is_no_duration(void **state)
{
    (void)state;
    const char *const wrong[] = {"",      "5",           "1-12",  "1-12:00",   "1:2:3:4", "1:00:",
                                 "-1:00", "1-2-3:00:00", "1:00x", "UNLIMITED", "INVALID"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_unknown(slurm_parse_duration(wrong[i]));
}

static void memory_is_in_mebibytes_unless_it_has_a_unit(void **state)
{
    (void)state;
    assert_figure(slurm_parse_tres_memory("cpu=2,mem=1.50G,node=1"), 1610612736);
    assert_figure(slurm_parse_tres_memory("mem=512K"), 524288);
    assert_figure(slurm_parse_tres_memory("mem=2T"), 2199023255552);
    assert_figure(slurm_parse_tres_memory("mem=100,node=1"), 104857600);
    assert_figure(slurm_parse_tres_memory("cpu=1,mem=100"), 104857600);
}

static void only_mem_itself_is_memory(void **state)
{
    (void)state;
    assert_figure(slurm_parse_tres_memory("gres/gpumem=8G,vmem=4G,mem=1M"), 1048576);
    const char *const wrong[] = {"", "cpu=2", "vmem=4G", "mem=", "mem=-1G", "mem=1X", "mem=1e999"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_unknown(slurm_parse_tres_memory(wrong[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_two_to_four_parts),
        cmocka_unit_test(other_text_is_no_duration),
        cmocka_unit_test(memory_is_in_mebibytes_unless_it_has_a_unit),
        cmocka_unit_test(only_mem_itself_is_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
