#include "tests/fuzz/support/fuzz.h"

#include "common/files.h"
#include "reporter/usage/config/report_toml.h"

#include <sys/mman.h>
#include <unistd.h>

void fuzz_one(char *text, size_t size)
{
    const int file = memfd_create("report.toml", 0);
    REQUIRE(files_write_all(file, text, size) == 0);
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    struct usage_config config;
    struct errtext err;
    if (usage_config_read(&config, path, NULL, &err) == 0) {
        for (size_t i = 0; i < config.node_count; i++) {
            REQUIRE(config.nodes[i].tier < (int)config.tier_count);
            REQUIRE(i == 0 || strcmp(config.nodes[i - 1].name, config.nodes[i].name) < 0);
        }
        const int family = families_match(config.families, "relax", text);
        REQUIRE(family < (int)families_labels(config.families).count);
        REQUIRE(config.capacity.practical > 0 && config.unlisted_partitions);
    } else {
        REQUIRE(after_prefix(err.text, path));
    }
    usage_config_clear(&config);
    close(file);
}
