#include "tests/unit/support/unit.h"

#include "common/files.h"
#include "probes/source.h"
#include "sampler/watch/files/space.h"
#include "sampler/watch/files/view.h"

#include <unistd.h>

#define ROOT "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
#define HOME "21 20 0:50 / /home rw shared:7 - nfs4 srv:/home rw\n"

static struct ledger ledger;
static char root[PATH_MAX];

static int enter(void **state)
{
    scratch_enter(state);
    snprintf(root, sizeof(root), "%s", scratch_path("."));
    source_set_root(root);
    return 0;
}

static int leave(void **state)
{
    ledger_clear(&ledger);
    source_set_root("");
    return scratch_leave(state);
}

#define proc_test(test) cmocka_unit_test_setup_teardown(test, enter, leave)

static void write_own_mounts(const char *text)
{
    char path[64];
    snprintf(path, sizeof(path), "proc/%d/mountinfo", getpid());
    write_file(path, text);
}

static void open_as(int fd, const char *target, int mount_id)
{
    char path[64], text[64];
    snprintf(path, sizeof(path), "proc/7/fd/%d", fd);
    files_make_parents(path, 0700);
    assert_int_equal(symlink(target, path), 0);
    snprintf(path, sizeof(path), "proc/7/fdinfo/%d", fd);
    snprintf(text, sizeof(text), "pos:\t512\nflags:\t0102001\nmnt_id:\t%d\n", mount_id);
    write_file(path, text);
}

static void each_type_has_its_medium(void **state)
{
    (void)state;
    static const struct {
        const char *type;
        enum medium medium;
    } cases[] = {{"nfs", MEDIUM_NETWORK},
                 {"nfs4", MEDIUM_NETWORK},
                 {"lustre", MEDIUM_NETWORK},
                 {"gpfs", MEDIUM_NETWORK},
                 {"beegfs", MEDIUM_NETWORK},
                 {"ceph", MEDIUM_NETWORK},
                 {"fuse.ceph-fuse", MEDIUM_NETWORK},
                 {"xfs", MEDIUM_DISK},
                 {"tmpfs", MEDIUM_MEMORY},
                 {"proc", MEDIUM_NONE},
                 {"overlay", MEDIUM_UNKNOWN},
                 {"fuse.ext4", MEDIUM_UNKNOWN},
                 {"ext", MEDIUM_UNKNOWN},
                 {"ext3\\040ext4", MEDIUM_UNKNOWN}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        char line[128];
        struct mount mount;
        snprintf(line, sizeof(line), "3 1 0:9 / /m rw - %s source rw\n", cases[i].type);
        assert_int_equal(mounts_parse(line, &mount), 0);
        assert_int_equal(mount.medium, cases[i].medium);
    }
}

static void a_line_is_unescaped_and_a_broken_one_refused(void **state)
{
    (void)state;
    char line[] =
        "41 22 0:50 /u1 /my\\040data\\134 ro,noatime shared:7 master:1 - nfs4 srv:/a rw\n";
    struct mount mount;
    assert_int_equal(mounts_parse(line, &mount), 0);
    assert_int_equal(mount.id, 41);
    assert_text(mount.point, "/my data\\");
    assert_text(mount.source, "srv:/a");
    assert_true(mount.read_only);
    char broken[][48] = {"", "41 22 0:50 / /a rw", "41 22 0:50 / /a rw - nfs",
                         "x 2 0:5 / /a rw - nfs s rw"};
    for (size_t i = 0; i < ARRAY_SIZE(broken); i++)
        assert_int_equal(mounts_parse(broken[i], &mount), -1);
    assert_true(mount_leads_to("/home", "/home/u1"));
    assert_false(mount_leads_to("/home", "/homework"));
}

static void a_file_on_a_server_is_never_asked_for_its_size(void **state)
{
    (void)state;
    static struct view view;
    write_file("local", "12345");
    write_file("remote", "12345");
    write_file("proc/7/mountinfo", ROOT HOME);
    open_as(3, scratch_path("local"), 20);
    open_as(4, scratch_path("remote"), 21);
    open_as(5, "socket:[9]", 8);
    view_reset(&view, 1);
    assert_int_equal(view_read_files(&view, &ledger, 7, &(struct streams){{0}}), 3);
    assert_int_equal(view.count, 2);
    for (size_t i = 0; i < view.count; i++) {
        const struct sighting *file = &view.files[i];
        assert_text(file->place.filesystem->point, file->fd == 3 ? "/" : "/home");
        assert_figure(file->state.size, file->fd == 3 ? 5 : UNKNOWN);
        assert_figure(file->offset, 512);
        assert_true(file->appends && file->open_for[WRITING] && !file->open_for[READING]);
    }
    assert_true(view.has_channel[WRITING]);
}

static void a_mount_id_is_looked_up_again_when_it_is_used_again(void **state)
{
    (void)state;
    write_file("proc/7/mountinfo", ROOT HOME);
    assert_text(ledger_resolve(&ledger, 7, 1, 21, "/home/a")->type, "nfs4");
    write_file("proc/7/mountinfo", ROOT "21 20 0:51 / /work rw - lustre mgs:/work rw\n");
    assert_text(ledger_resolve(&ledger, 7, 1, 21, "/home/b")->type, "nfs4");
    assert_text(ledger_resolve(&ledger, 7, 1, 21, "/work/a")->type, "lustre");
}

static void a_container_keeps_the_mount_of_the_stdout_that_it_was_given(void **state)
{
    (void)state;
    write_own_mounts(ROOT HOME);
    write_file("proc/7/mountinfo", "90 1 0:70 / / rw - overlay overlay rw\n");
    assert_text(ledger_resolve(&ledger, 7, 2, 90, "/out")->type, "overlay");
    assert_text(ledger_resolve(&ledger, 7, 2, 21, "/home/slurm.out")->type, "nfs4");
    assert_null(ledger_resolve(&ledger, 7, 2, 99, "/nowhere"));
}

static void the_busiest_files_outlast_any_number_of_others(void **state)
{
    (void)state;
    write_file("proc/7/mountinfo", ROOT);
    struct filesystem *disk = ledger_resolve(&ledger, 7, 1, 20, "/");
    for (int i = 0; i < 10 * LEDGER_FILES; i++) {
        char path[16];
        snprintf(path, sizeof(path), "/%d", i);
        const struct place place = {disk, ledger_hash(path)};
        ledger_see(&ledger, place, path, i);
        ledger_credit(&ledger, place, WRITING, BY_OFFSET, i == 5 ? 1000 : 1);
    }
    cJSON *detail = cJSON_CreateObject();
    ledger_describe(&ledger, detail);
    assert_text(json_get_text(json_first(detail, "files"), "path"), "/5");
    assert_figure(json_get_figure(json_first(detail, "filesystems"), "write_bytes"),
                  999 + 10 * LEDGER_FILES);
    cJSON_Delete(detail);
}

static void free_space_is_asked_only_where_the_way_there_cannot_hang(void **state)
{
    (void)state;
    struct space space = {0};
    write_own_mounts(ROOT HOME "22 21 0:60 / /home/cache rw - tmpfs tmpfs rw\n"
                               "23 20 0:61 / /auto rw - autofs map rw\n"
                               "24 23 8:2 / /auto/disk rw - xfs /dev/sda2 rw\n"
                               "25 20 8:1 /tmp /bound rw - ext4 /dev/sda1 rw\n");
    space_survey(&space, &ledger);
    assert_int_equal(space.count, 1);
    assert_text(space.volumes[0].mount.point, "/");
    assert_true(space.has_other_storage);
    space_clear(&space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_its_medium),
        cmocka_unit_test(a_line_is_unescaped_and_a_broken_one_refused),
        proc_test(a_file_on_a_server_is_never_asked_for_its_size),
        proc_test(a_mount_id_is_looked_up_again_when_it_is_used_again),
        proc_test(a_container_keeps_the_mount_of_the_stdout_that_it_was_given),
        proc_test(the_busiest_files_outlast_any_number_of_others),
        proc_test(free_space_is_asked_only_where_the_way_there_cannot_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
