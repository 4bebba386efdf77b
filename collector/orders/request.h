/* request.h - the command line of nomad probe enable, disable, reset and orders. */
#ifndef ORDERS_REQUEST_H
#define ORDERS_REQUEST_H

#include "collector/options.h"
#include "collector/orders/orders.h"

#define ORDERS_COMMAND "nomad probe enable"

enum { REQUEST_MAX_PROBES = 128 };

struct order_request {
    bool lists;         /* the orders, and gives none */
    struct order order; /* all but its probe and its end */
    double duration;    /* UNKNOWN for good */
    const char *probes[REQUEST_MAX_PROBES];
    size_t probe_count;
    bool resets_all, trusts_names, json;
    struct settings_flags settings;
    char cluster[SETTINGS_NAME_SIZE]; /* for order.cluster, as the database spells it */
};

/* Returns CLI_PROCEED, or the status to exit with. It borrows from argv, and changes it. */
int order_request_parse(struct order_request *request, int argc, char **argv);

#endif
