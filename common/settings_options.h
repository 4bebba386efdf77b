/* settings_options.h - the options that say where the database and the settings are. */
#ifndef SETTINGS_OPTIONS_H
#define SETTINGS_OPTIONS_H

#include "common/cli.h"
#include "common/settings.h"

/* For a table of struct cli_option. */
/* clang-format off */
#define SETTINGS_OPTIONS(flags) \
    {"db", .text = &(flags)->database, .is_path = true}, \
    {"config", .text = &(flags)->file, .is_path = true}
/* clang-format on */

#endif
