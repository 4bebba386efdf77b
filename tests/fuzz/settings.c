#include "tests/fuzz/support/fuzz.h"

#include "collector/tree/settings.h"
#include "common/files.h"
#include "reporter/web/settings.h"
#include "sql/remote/settings.h"

#include <sys/mman.h>
#include <unistd.h>

static void try_sections(const char *path)
{
    static struct web_settings web;
    static struct remote_settings remote;
    struct errtext err;
    if (web_settings_load(&web, &(struct settings_flags){.file = path}, &err) == 0 &&
        remote_settings_load(&remote, &web.site, &err) == 0)
        REQUIRE(web.workers >= 2 && !*remote.url == !*remote.query_url);
    else
        REQUIRE(after_prefix(err.text, path));
}

void fuzz_one(char *text, size_t size)
{
    const int file = memfd_create("nomad.toml", 0);
    REQUIRE(files_write_all(file, text, size) == 0);
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    static struct settings settings;
    struct errtext err;
    static struct tree_settings tree;
    if (settings_load(&settings, &(struct settings_flags){.file = path}, &err) == 0 &&
        tree_settings_load(&tree, &settings, "n1", &(struct tree_flags){0}, &err) == 0)
        REQUIRE(settings.keep_days >= 1 && *settings.probe_dir == '/' && tree.send_interval > 0);
    else
        REQUIRE(after_prefix(err.text, path));
    tree_settings_clear(&tree);
    try_sections(path);
    close(file);
}
