#include "tests/unit/support/unit.h"

#include "common/spool.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD "spool/active/42.1001.1700000000123.n1.example.jsonl"
static const struct spool_name job_42 = {"42", 1001, 1700000000123, "n1.example"};
static struct errtext err;

static unsigned mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

static void a_record_is_private_and_locked_while_it_is_open(void **state)
{
    (void)state;
    const int writer = spool_create_record("spool", &job_42, &err);
    assert_int_equal(mode_of("spool/active"), 0700);
    assert_int_equal(mode_of(RECORD), 0600);
    const int reader = open(RECORD, O_RDONLY);
    assert_int_equal(flock(reader, LOCK_EX | LOCK_NB), -1);
    close(writer);
    assert_int_equal(flock(reader, LOCK_EX | LOCK_NB), 0);
    close(reader);
}

static void a_record_is_never_overwritten(void **state)
{
    (void)state;
    write_file(RECORD, "earlier");
    assert_int_equal(spool_create_record("spool", &job_42, &err), -1);
    assert_text(err.text, "cannot write to the spool spool: File exists");
    assert_text(read_file(RECORD), "earlier");
}

static void an_open_folder_is_made_private(void **state)
{
    (void)state;
    write_file("spool/done/x", "");
    assert_int_equal(chmod("spool/done", 0777), 0);
    assert_int_equal(close(spool_open("spool", SPOOL_DONE, &err)), 0);
    assert_int_equal(mode_of("spool/done"), 0700);
}

static void a_link_is_no_folder(void **state)
{
    (void)state;
    assert_int_equal(symlink(".", SPOOL_DONE), 0);
    assert_int_equal(spool_open(".", SPOOL_DONE, &err), -1);
    assert_contains(err.text, "cannot open ./done");
}

static void a_folder_of_someone_else_is_refused(void **state)
{
    (void)state;
    write_file("spool/done/x", "");
    if (chown("spool/done", geteuid() + 1, (gid_t)-1) != 0)
        skip();
    assert_int_equal(spool_open("spool", SPOOL_DONE, &err), -1);
    assert_contains(err.text, "spool/done must belong to uid");
}

static void a_name_says_whose_job_it_is(void **state)
{
    (void)state;
    struct spool_name name;
    assert_int_equal(spool_parse_name(&name, "42.4294967295.1700000000123.n1.example.jsonl"), 0);
    assert_text(name.job, "42");
    assert_int_equal(name.uid, 4294967295);
    assert_int_equal(name.started_ms, 1700000000123);
    assert_text(name.node, "n1.example");
}

static void other_names_are_not_records(void **state)
{
    (void)state;
    const char *const wrong[] = {"",
                                 "42.1.2",
                                 "42.1.2.n1",
                                 "42.1.2..jsonl",
                                 "42.1.2.jsonl",
                                 "42.-1.2.n1.jsonl",
                                 "42.4294967296.2.n1.jsonl",
                                 "42.1.2.n1.jsonl.tmp",
                                 ".42.1.2.n1.jsonl"};
    struct spool_name name;
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_int_equal(spool_parse_name(&name, wrong[i]), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_record_is_private_and_locked_while_it_is_open),
        scratch_test(a_record_is_never_overwritten),
        scratch_test(an_open_folder_is_made_private),
        scratch_test(a_link_is_no_folder),
        scratch_test(a_folder_of_someone_else_is_refused),
        cmocka_unit_test(a_name_says_whose_job_it_is),
        cmocka_unit_test(other_names_are_not_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
