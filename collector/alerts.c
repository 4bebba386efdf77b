/* alerts.c - the chore that runs "nomad alerts check". */
#include "config.h"

#include "collector/program.h"
#include "common/install.h"

static const struct program program = {
    INSTALLED_ALERTS, {"raised", "cleared"}, "no alert appeared or cleared"};

static enum outcome check_alerts(struct errand *errand)
{
    const char *const arguments[] = {"check", "--json", "--node", errand->node, NULL};
    return program_run(errand, &program, arguments);
}

const struct chore alerts_chore = {
    .name = "alerts", .interval = 60, .for_cluster = true, .for_hub = true, .run = check_alerts};
