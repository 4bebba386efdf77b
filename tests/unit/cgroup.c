#include "tests/unit/support/unit.h"

#include "probes/cgroup.h"
#include "probes/source.h"

#include <limits.h>

#define V2_SCOPE "/system.slice/elm01_slurmstepd.scope"
#define V2_JOB V2_SCOPE "/job_301"
/* From Slurm 26.05 a job's group is not named for its id. */
#define V2_SLUID_JOB "/system.slice/slurmstepd.scope/s7QX2M4TB9KD00"
#define V1_JOB "/slurm_elm01/uid_4021/job_302"
#define V1_STEP V1_JOB "/step_batch"

static struct cgroup cgroup;

static void put(const char *group, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "sys/fs/cgroup%s/%s", group, name);
    write_file(path, text);
}

static struct cgroup_reading reading_for(const char *memberships)
{
    struct cgroup_reading reading;
    write_file("proc/77/cgroup", memberships);
    cgroup_locate(&cgroup, 77);
    cgroup_read(&cgroup, &reading);
    cgroup_close(&cgroup);
    return reading;
}

static void put_v2_job(const char *job)
{
    put(job, "cpu.stat", "usage_usec 99000000\n");
    put(job, "memory.stat", "anon 9999\nfile 7000\nshmem 300\n");
    put(job, "memory.peak", "20000\n");
    put(job, "step_0/user/cpu.stat", "usage_usec 1500000\nuser_usec 1000000\n");
    put(job, "step_0/user/memory.stat", "anon_thp 1\nanon 4000\nfile 900\nshmem 200\n");
    put(job, "step_0/user/memory.events", "oom 5\noom_kill 2\noom_group_kill 0\n");
}

static void assert_job_figures(struct cgroup_reading reading)
{
    assert_figure(reading.cpu_seconds, 1.5);
    assert_figure(reading.anonymous, 4000);
    assert_figure(reading.shared, 200);
    assert_figure(reading.job_shared, 300);
    assert_figure(reading.job_cache, 6700);
    assert_figure(cgroup_job_peak_bytes(&cgroup), 20000);
    assert_figure(cgroup_oom_kills(&cgroup), 2);
}

static void v2_counts_the_tasks_without_slurmstepd(void **state)
{
    (void)state;
    put_v2_job(V2_JOB);
    assert_job_figures(reading_for("0::" V2_JOB "/step_0/user/task_0\n"));
}

static void v2_needs_no_job_id_in_the_path(void **state)
{
    (void)state;
    put_v2_job(V2_SLUID_JOB);
    assert_job_figures(reading_for("0::" V2_SLUID_JOB "/step_0/user/task_0\n"));
}

static void v1_has_a_tree_for_each_controller(void **state)
{
    (void)state;
    put("/cpuacct" V1_STEP, "cpuacct.usage", "1500000000\n");
    put("/memory" V1_JOB, "memory.stat", "cache 1\ntotal_cache 7000\ntotal_shmem 300\n");
    put("/memory" V1_JOB, "memory.max_usage_in_bytes", "20000\n");
    put("/memory" V1_STEP, "memory.stat",
        "rss 1\ntotal_rss_huge 2\ntotal_rss 4000\ntotal_shmem 200\n");
    put("/memory" V1_STEP, "memory.oom_control", "oom_kill_disable 0\noom_kill 0\n");
    put("/memory" V1_STEP, "task_0/memory.oom_control", "oom_kill_disable 0\noom_kill 1\n");
    put("/memory" V1_STEP, "task_1/memory.oom_control", "oom_kill_disable 0\noom_kill 1\n");
    assert_job_figures(reading_for("5:cpu,cpuacct:" V1_STEP "/task_0\n4:memory:" V1_STEP "/task_0\n"
                                   "1:name=systemd:/system.slice/slurmd.service\n0::/\n"));
}

static void groups_that_are_not_the_jobs_give_nothing(void **state)
{
    (void)state;
    put("/user.slice", "cpu.stat", "usage_usec 1\n");
    put("/user.slice", "memory.stat", "anon 1\n");
    const char *const lists[] = {"", "junk\n", "0::/user.slice\n", "7:freezer:" V1_STEP "\n",
                                 "0::" V2_JOB "/step_0/user/task_0\n"};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        const struct cgroup_reading reading = reading_for(lists[i]);
        assert_unknown(reading.cpu_seconds);
        assert_unknown(reading.anonymous);
        assert_unknown(cgroup_job_peak_bytes(&cgroup));
        assert_unknown(cgroup_oom_kills(&cgroup));
    }
}

static void a_step_holds_only_its_own_processes(void **state)
{
    (void)state;
    reading_for("7:freezer:" V1_JOB "/step_1\n");
    write_file("proc/2/cgroup", "7:freezer:" V1_JOB "/step_1\n0::/\n");
    write_file("proc/3/cgroup", "7:freezer:" V1_JOB "/step_10\n");
    write_file("proc/4/cgroup", "7:freezer:" V1_JOB "0/step_1\n");
    assert_true(cgroup_holds(&cgroup, 2));
    assert_false(cgroup_holds(&cgroup, 3));
    assert_false(cgroup_holds(&cgroup, 4));
    assert_false(cgroup_holds(&cgroup, 5));
}

static void leaving_v2_stays_in_slurms_scope(void **state)
{
    (void)state;
    write_file("proc/self/cgroup", "0::" V2_JOB "/step_0/slurm\n");
    assert_int_equal(cgroup_leave_job(), -1);
    put("", "cgroup.procs", "");
    put(V2_SCOPE, "system/cgroup.procs", "");
    assert_int_equal(cgroup_leave_job(), 0);
    assert_text(read_file("sys/fs/cgroup" V2_SCOPE "/system/cgroup.procs"), "0");
    assert_text(read_file("sys/fs/cgroup/cgroup.procs"), "");
}

static void leaving_v1_moves_only_where_the_job_is_named(void **state)
{
    (void)state;
    write_file("proc/self/cgroup", "7:freezer:" V1_JOB "\n4:memory:/system.slice\n0::/\n");
    put("/freezer", "cgroup.procs", "");
    put("/memory", "cgroup.procs", "");
    assert_int_equal(cgroup_leave_job(), 0);
    assert_text(read_file("sys/fs/cgroup/freezer/cgroup.procs"), "0");
    assert_text(read_file("sys/fs/cgroup/memory/cgroup.procs"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(v2_counts_the_tasks_without_slurmstepd),
        scratch_test(v2_needs_no_job_id_in_the_path),
        scratch_test(v1_has_a_tree_for_each_controller),
        scratch_test(groups_that_are_not_the_jobs_give_nothing),
        scratch_test(a_step_holds_only_its_own_processes),
        scratch_test(leaving_v2_stays_in_slurms_scope),
        scratch_test(leaving_v1_moves_only_where_the_job_is_named),
    };
    source_set_root(".");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
