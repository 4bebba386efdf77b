/* forward.h - how what Slurm's collectors store on one host gets into the hub's database, as items
 * {"kind": "slurm", "table", "time", "rows": [objects]}. docs/protocol.md describes it. */
#ifndef NOMAD_FORWARD_H
#define NOMAD_FORWARD_H

#include "sql/store.h"

/* Call these in the transaction that stores the run, or a table's rows of that time. They do
 * nothing until the host has begun to forward. Failures go to db_fail(). */
void forward_note_job(struct store *store, int64_t run_id);
void forward_note_reading(struct store *store, const char *table, const char *cluster, double time);

struct forward_item {
    const char *cluster; /* NULL or "" for rows that name none */
    const char *table;
    double time; /* of two words on a job, that with the later time holds */
    bool is_sample;
    cJSON *rows;
};

struct forwarder {
    struct store *store; /* outside any transaction */
    const char *cluster; /* this host's */
    double now;
    bool drops_samples; /* once they are forwarded, unless they are history */
    /* Returns 0 once the item is safe, or -1 with err filled. It may take the rows' elements. */
    int (*take)(void *context, const struct forward_item *item, struct errtext *err);
    void *context;
    size_t rows; /* taken so far */
};

/* Pass on some of what is due, the newest first. On first use, all that this host
 * collected itself is due. Returns 1 if it did any, 0 if nothing is due, or -1. It may be killed at
 * any moment, and then passes the same on again. */
int forward_some(struct forwarder *forwarder, struct errtext *err);

/* Store an item under that cluster, between store_begin() and store_commit(). A table that this
 * version does not know is skipped. Returns STORE_ADDED; STORE_DAMAGED with err filled if rows were
 * malformed, and only they are left out; or STORE_FAILED. */
enum store_result forward_store(struct store *store, const char *cluster, const cJSON *item,
                                struct errtext *err);

#endif
