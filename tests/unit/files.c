#include "tests/unit/support/unit.h"

#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void only_the_parents_are_made(void **state)
{
    (void)state;
    assert_int_equal(files_make_parents(scratch_path("a//b/c/"), 0755), 0);
    assert_true(exists("a/b"));
    assert_false(exists("a/b/c"));
    write_file("file", "");
    assert_int_equal(files_make_parents("file/a/b", 0755), -1);
    assert_int_equal(errno, ENOTDIR);
}

static void replacing_a_link_spares_its_target(void **state)
{
    (void)state;
    write_file("target", "kept");
    assert_int_equal(symlink("target", "name"), 0);
    assert_int_equal(files_replace(AT_FDCWD, "name", "new", 3), 0);
    assert_text(read_file("name"), "new");
    assert_text(read_file("target"), "kept");
}

static void a_failed_replacement_leaves_no_draft(void **state)
{
    (void)state;
    write_file("name/inside", "");
    assert_int_equal(files_replace(AT_FDCWD, "name", "new", 3), -1);
    assert_int_equal(errno, EISDIR);
    DIR *listing = files_list_at(AT_FDCWD, ".");
    assert_text(files_next(listing), "name");
    assert_null(files_next(listing));
    closedir(listing);
}

static void links_and_fifos_are_not_read(void **state)
{
    (void)state;
    write_file("dir/file", "");
    assert_int_equal(symlink("dir/file", "file-link"), 0);
    assert_int_equal(symlink("dir", "dir-link"), 0);
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_null(files_read_at(AT_FDCWD, "file-link"));
    assert_null(files_read_at(AT_FDCWD, "fifo"));
    assert_null(files_read_at(AT_FDCWD, "dir"));
    assert_null(files_list_at(AT_FDCWD, "dir-link"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(only_the_parents_are_made),
        scratch_test(replacing_a_link_spares_its_target),
        scratch_test(a_failed_replacement_leaves_no_draft),
        scratch_test(links_and_fifos_are_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
