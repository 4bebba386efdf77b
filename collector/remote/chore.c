/* chore.c - the chore that runs nomad-shipper. */
#include "config.h"

#include "collector/program.h"
#include "common/install.h"

static const struct program program = {INSTALLED_SHIPPER, {"shipped"}, "no new sample"};

static bool is_wanted(const struct settings *settings)
{
    return settings->has_remote_write;
}

static enum outcome ship(struct errand *errand)
{
    if (!is_wanted(errand->settings)) {
        errtext_set(&errand->note, "%s has no [remote_write]", errand->settings->file);
        return OUTCOME_ABSENT;
    }
    return program_run(errand, &program, (const char *const[]){NULL});
}

const struct chore remote_write_chore = {
    .name = "remote_write", .interval = 15, .for_hub = true, .is_wanted = is_wanted, .run = ship};
