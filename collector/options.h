/* options.h - the collector's command line. */
#ifndef COLLECTOR_OPTIONS_H
#define COLLECTOR_OPTIONS_H

#include "collector/tree/settings.h"
#include "common/cli.h"

#define COLLECTOR_COMMAND "nomad collect"
#define OPTIONS_NAME_SEPARATORS ", "

struct collector_options {
    bool once, list, hand_over;
    double interval;             /* 0 unless it was given */
    char chosen[2048];           /* the names of every -C; "" for all that are on */
    const char *root;            /* or NULL */
    char metrics[TREE_URL_SIZE]; /* "" unless it was given */
    bool json;
    struct settings_flags settings;
    struct tree_flags tree;
    char parents[TREE_MAX_PARENTS * TREE_URL_SIZE]; /* of every --send, for tree.send */
};

/* Returns CLI_PROCEED, or the status to exit with after printing the help or a complaint. */
int options_parse(struct collector_options *options, int argc, char **argv);

#endif
