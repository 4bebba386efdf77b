/* settings_options.h - the options that say where the database and the settings are. */
#ifndef SETTINGS_OPTIONS_H
#define SETTINGS_OPTIONS_H

#include "common/cli.h"
#include "common/settings.h"

/* For a table of struct cli_option. */
/* clang-format off */
#define SETTINGS_OPTIONS(flags) \
    {"db", .text = &(flags)->database}, {"config", .text = &(flags)->file}
/* clang-format on */

#endif
