/* site.h - the plugin's arguments in plugstack.conf. */
#ifndef SITE_H
#define SITE_H

#include "common/request.h"

#include <limits.h>

struct site {
    char spool[PATH_MAX];
    char squeue[PATH_MAX]; /* empty where it is turned off */
    char service_user[64];
    enum mode default_mode;
    double interval;
    double wait_seconds; /* the longest that one fault may delay a job */
};

/* A bad argument is logged if `logs` is set, and otherwise passed over: it must not stop jobs. */
void site_parse(struct site *site, int argc, char **argv, bool logs);

#endif
