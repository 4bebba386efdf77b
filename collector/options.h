/* options.h - the collector's command line. */
#ifndef COLLECTOR_OPTIONS_H
#define COLLECTOR_OPTIONS_H

#include "common/settings.h"

#define COLLECTOR_COMMAND "nomad collect"

struct collector_options {
    bool once, hand_over;
    double interval; /* 0 unless it is to loop */
    bool json;
    struct settings_flags settings;
};

enum { OPTIONS_PROCEED = -1 };

/* Returns OPTIONS_PROCEED, or the status to exit with after printing the help or a complaint. */
int options_parse(struct collector_options *options, int argc, char **argv);

#endif
