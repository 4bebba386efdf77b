/* filter.h - the options that choose among many jobs. */
#ifndef FILTER_H
#define FILTER_H

#include "common/cli.h"
#include "sql/store.h"

/* For a table of struct cli_option. */
/* clang-format off */
#define FILTER_OPTIONS(filter) \
    {"user", .text = &(filter)->user, .letter = 'u'}, \
    {"cluster", .text = &(filter)->cluster}, \
    {"from", .take = filter_take_from, .owner = (filter), .alias = "since"}, \
    {"to", .take = filter_take_to, .owner = (filter), .alias = "until"}, \
    {"tag", .text = &(filter)->tag}
/* clang-format on */

cli_take_f filter_take_from, filter_take_to;

#endif
