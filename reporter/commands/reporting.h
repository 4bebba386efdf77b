/* reporting.h - the options that the commands which report from the database share. */
#ifndef REPORTING_H
#define REPORTING_H

#include "common/settings_options.h"

/* For a table of struct cli_option. */
/* clang-format off */
/* owner has the members settings and json. */
#define REPORTING_OPTIONS(owner) \
    SETTINGS_OPTIONS(&(owner)->settings), {"json", .flag = &(owner)->json}
/* The server passes on the cluster that its client's nomad.toml names. */
#define REPORTING_OWN_CLUSTER(owner) {"own-cluster", .text = &(owner)->settings.cluster}
/* clang-format on */

#endif
