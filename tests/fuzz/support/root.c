#include "tests/fuzz/support/root.h"

#include "common/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

static char root[] = "/tmp/nomad-fuzz.XXXXXX";
static int input_fd = -1;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void root_link(const char *const paths[], size_t count)
{
    if (input_fd >= 0)
        return;
    char input[64], path[256];
    REQUIRE(mkdtemp(root));
    atexit(remove_root);
    source_set_root(root);
    snprintf(input, sizeof(input), "%s/input", root);
    input_fd = open(input, O_WRONLY | O_CREAT, 0600);
    for (size_t i = 0; i < count; i++) {
        snprintf(path, sizeof(path), "%s/%s", root, paths[i]);
        REQUIRE(files_make_parents(path, 0700) == 0 && link(input, path) == 0);
    }
}

void root_set_input(const char *text, size_t size)
{
    REQUIRE(pwrite(input_fd, text, size, 0) == (ssize_t)size &&
            ftruncate(input_fd, (off_t)size) == 0);
}
