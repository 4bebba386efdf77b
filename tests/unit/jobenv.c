#include "tests/unit/support/unit.h"

#include "common/slurm/jobenv.h"

static struct record *job_from(char *const env[], const char *id)
{
    struct record *record = record_create();
    assert_int_equal(jobenv_read(record, env, id), 0);
    return record;
}

static char *const heterogeneous[] = {
    "SLURM_JOB_ID=63",
    "SLURM_JOB_NODELIST=n1",
    "SLURM_JOB_CPUS_PER_NODE=1",
    "SLURM_JOB_ID_HET_GROUP_0=63",
    "SLURM_JOB_NODELIST_HET_GROUP_0=n1",
    "SLURM_JOB_CPUS_PER_NODE_HET_GROUP_0=1",
    "SLURM_JOB_ID_PACK_GROUP_1=64",
    "SLURM_JOB_NODELIST_PACK_GROUP_1=n[1-2]",
    "SLURM_JOB_CPUS_PER_NODE_PACK_GROUP_1=3,2",
    NULL,
};

static void a_plain_job_has_one_allocation(void **state)
{
    (void)state;
    char *const env[] = {"SLURM_JOB_ID=42",
                         "SLURM_JOB_NAME=relax",
                         "SLURM_CLUSTER_NAME=elm",
                         "SLURM_JOB_NODELIST=n[1-3]",
                         "SLURM_JOB_CPUS_PER_NODE=4(x2),1",
                         "SLURM_NTASKS=9",
                         NULL};
    struct record *record = job_from(env, NULL);
    assert_text(record->job.id, "42");
    assert_text(record->job.name, "relax");
    assert_text(record->job.cluster, "elm");
    assert_figure(record->job.restarts, 0);
    assert_unknown(record->slurm.limit_seconds);
    assert_int_equal(record->allocations.count, 1);
    const struct record_allocation *allocation = record->allocations.items[0];
    assert_figure(allocation->tasks, 9);
    assert_unknown(allocation->cpus_per_task);
    assert_int_equal(jobenv_node_count(record), 3);
    assert_figure(jobenv_cpus_on(record, "n2"), 4);
    assert_figure(jobenv_cpus_on(record, "n3"), 1);
    assert_unknown(jobenv_cpus_on(record, "n4"));
    record_destroy(record);
}

static void an_id_must_be_a_number(void **state)
{
    (void)state;
    struct record *record = record_create();
    assert_int_equal(jobenv_read(record, (char *[]){NULL}, NULL), -1);
    assert_int_equal(jobenv_read(record, (char *[]){"SLURM_JOB_ID=../1", NULL}, NULL), -1);
    assert_int_equal(jobenv_read(record, (char *[]){"SLURM_JOB_ID=12345678901", NULL}, NULL), -1);
    record_destroy(record);
}

static void an_array_task_needs_both_its_numbers(void **state)
{
    (void)state;
    struct record *record =
        job_from((char *[]){"SLURM_ARRAY_JOB_ID=15", "SLURM_ARRAY_TASK_ID=0", NULL}, "16");
    assert_text(record->job.array_id, "15");
    assert_text(record->job.array_task, "0");
    record_destroy(record);
    record = job_from((char *[]){"SLURM_ARRAY_JOB_ID=15", "SLURM_ARRAY_TASK_ID=..", NULL}, "16");
    assert_null(record->job.array_id);
    assert_null(record->job.array_task);
    record_destroy(record);
}

static void the_limit_runs_from_start_to_end_and_a_year_is_none(void **state)
{
    (void)state;
    struct record *record =
        job_from((char *[]){"SLURM_JOB_START_TIME=1000", "SLURM_JOB_END_TIME=4600", NULL}, "1");
    assert_figure(record->slurm.limit_seconds, 3600);
    record_destroy(record);
    record =
        job_from((char *[]){"SLURM_JOB_START_TIME=1000", "SLURM_JOB_END_TIME=31537000", NULL}, "1");
    assert_figure(record->slurm.limit_seconds, 0);
    record_destroy(record);
}

static void a_component_knows_the_others(void **state)
{
    (void)state;
    struct record *record = job_from(heterogeneous, "64");
    assert_text(record->job.het_id, "63");
    assert_figure(record->job.het_offset, 1);
    assert_int_equal(record->allocations.count, 2);
    assert_int_equal(jobenv_node_count(record), 3);
    assert_figure(jobenv_cpus_on(record, "n1"), 3);
    record_destroy(record);
}

static void inherited_components_are_not_this_jobs(void **state)
{
    (void)state;
    struct record *record = job_from(heterogeneous, "70");
    assert_null(record->job.het_id);
    assert_int_equal(record->allocations.count, 1);
    assert_figure(jobenv_cpus_on(record, "n1"), 1);
    record_destroy(record);
}

static void a_long_name_is_cut(void **state)
{
    (void)state;
    char name[1000];
    snprintf(name, sizeof(name), "SLURM_JOB_NAME=%s", repeated('x', 900));
    struct record *record = job_from((char *[]){name, NULL}, "1");
    assert_text(record->job.name, repeated('x', 200));
    record_destroy(record);
}

/* Escaped, two such lists would make a line too long for the record to be read back. */
static void a_list_with_control_characters_is_unknown(void **state)
{
    (void)state;
    struct record *record = job_from((char *[]){"SLURM_JOB_NODELIST=n\001", NULL}, "1");
    assert_null(((struct record_allocation *)record->allocations.items[0])->nodes);
    record_destroy(record);
}

static void a_lone_srun_has_only_the_older_name_for_its_nodes(void **state)
{
    (void)state;
    struct record *record = job_from((char *[]){"SLURM_NODELIST=n[1-3]", NULL}, "1");
    assert_int_equal(jobenv_node_count(record), 3);
    record_destroy(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_job_has_one_allocation),
        cmocka_unit_test(an_id_must_be_a_number),
        cmocka_unit_test(an_array_task_needs_both_its_numbers),
        cmocka_unit_test(the_limit_runs_from_start_to_end_and_a_year_is_none),
        cmocka_unit_test(a_component_knows_the_others),
        cmocka_unit_test(inherited_components_are_not_this_jobs),
        cmocka_unit_test(a_long_name_is_cut),
        cmocka_unit_test(a_list_with_control_characters_is_unknown),
        cmocka_unit_test(a_lone_srun_has_only_the_older_name_for_its_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
