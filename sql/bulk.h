/* bulk.h - a transaction that adds thousands of runs. */
#ifndef NOMAD_BULK_H
#define NOMAD_BULK_H

#include "sql/store.h"

struct bulk {
    struct store *store;
    char *triggers;    /* the statements that bring them back */
    int64_t first_run; /* the lowest id that was added */
};

/* In place of store_begin(), which it calls. If it succeeds, bulk_end() must follow. */
int bulk_begin(struct bulk *bulk, struct store *store, struct errtext *err);
/* Commits, or with is_good false only lets go of a transaction that has been rolled back. */
int bulk_end(struct bulk *bulk, bool is_good, struct errtext *err);

#endif
