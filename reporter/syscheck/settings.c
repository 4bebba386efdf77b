/* settings.c - checks nomad.toml. */
#include "config.h"

#include "common/install.h"
#include "reporter/syscheck/checkup.h"

#include <sys/stat.h>

#define PATIENCE_SECONDS 20.0

/* Only the collector knows its collectors' names, and its own for this node. Returns -1 if it
 * refuses the settings; one that cannot be run is another check's finding. */
static int ask_collector(struct checkup *checkup, struct errtext *err)
{
    const int result =
        checkup_ask(checkup, INSTALLED_COLLECTOR, "--list", PATIENCE_SECONDS, &checkup->plan, err);
    const char *node = json_get_text(checkup->plan, "node");
    const char *cluster = json_get_text(checkup->plan, "cluster");
    snprintf(checkup->node, sizeof(checkup->node), "%s", node ? node : "this host");
    snprintf(checkup->cluster, sizeof(checkup->cluster), "%s", cluster ? cluster : "");
    return result;
}

void check_settings(struct checkup *checkup, struct settings *settings,
                    const struct settings_flags *flags)
{
    struct errtext err;
    if (settings_load(settings, flags, &err) != 0 || ask_collector(checkup, &err) != 0) {
        checkup_note(checkup, "settings", FINDING_FAILED, "%s", err.text);
        checkup_fix(checkup, "correct that, or delete the line: no setting is required");
        return;
    }
    checkup->settings = settings;
    struct stat status;
    const bool exists = stat(settings->file, &status) == 0;
    if (exists && status.st_uid == 0 && !(status.st_mode & (S_IRGRP | S_IROTH))) {
        checkup_note(checkup, "settings", FINDING_WARNING,
                     "only root can read %s, and users' commands need it", settings->file);
        checkup_fix(checkup, "chmod a+r %s", settings->file);
        return;
    }
    checkup_note(checkup, "settings", FINDING_OK, "%s%s", exists ? "" : "defaults; there is no ",
                 settings->file);
}
