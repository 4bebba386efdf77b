/* reporting.h - the options that the commands which report from the database share. */
#ifndef REPORTING_H
#define REPORTING_H

#include "common/cli.h"
#include "common/settings.h"

/* For a table of struct cli_option. */
/* clang-format off */
#define REPORTING_SETTINGS(flags) \
    {"db", .text = &(flags)->database}, {"config", .text = &(flags)->file}
/* owner has the members settings and json. */
#define REPORTING_OPTIONS(owner) \
    REPORTING_SETTINGS(&(owner)->settings), {"json", .flag = &(owner)->json}
/* The server passes on the cluster that its client's nomad.toml names. */
#define REPORTING_OWN_CLUSTER(owner) {"own-cluster", .text = &(owner)->settings.cluster}
/* clang-format on */

#endif
