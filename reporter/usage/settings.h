/* settings.h - [usage_report] of nomad.toml, for the dashboard's usage report. */
#ifndef USAGE_SETTINGS_H
#define USAGE_SETTINGS_H

#include "common/settings.h"
#include "common/toml.h"
#include "reporter/usage/request.h"

struct report_settings {
    struct usage_request request; /* borrows from the rest, and has no period or cluster yet */
    char config[PATH_MAX], user_map[PATH_MAX], teaching[SETTINGS_NAME_SIZE];
    struct toml_value root;
};

/* Returns 0 or -1. Call toml_clear() on root either way. */
int report_settings_load(struct report_settings *own, const struct settings *site,
                         struct errtext *err);

#endif
