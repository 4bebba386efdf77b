/* reading.h - the layer that sees names, and turns them into the numbers of usage_data. Each call
 * returns 0, or -1 with err filled. */
#ifndef USAGE_READING_H
#define USAGE_READING_H

#include "reporter/usage/config/report_toml.h"
#include "reporter/usage/read/names.h"
#include "reporter/usage/request.h"
#include "reporter/usage/textset.h"

struct store;

/* A node as its samples in some span show it. */
struct sampled_node {
    char *name, *partitions;   /* as last seen; with commas between, or NULL */
    struct usage_node figures; /* but for its class */
};

struct sampled_nodes {
    struct sampled_node *list; /* sorted by name, as strcmp() does */
    size_t count;
};

struct reading {
    const struct usage_request *request;
    struct usage_config config;
    struct store *store; /* NULL without a database */
    char *cluster;       /* the one asked for, or else the only one; "" if it has no name */
    struct textset stored_clusters;
    struct names *names;
    struct sampled_nodes sampled;
    int32_t *person_names; /* for each of data.people, its number in names */
    /* For each of data.sampled_runs, which start with only their run: its run_id in the store. */
    int64_t *sampled_run_ids;
    struct usage_data data;
    struct errtext why_no_runs; /* which data may point to */
};

/* Everything up to the runs and the people. Call reading_clear() whatever it returns. */
int reading_begin(struct reading *reading, const struct usage_request *request,
                  struct errtext *err);
/* Then all the rest: the calls below, in their order. */
int reading_finish(struct reading *reading, struct errtext *err);
void reading_clear(struct reading *reading);

/* Each fills its part of data and its entry of data.sources, also where there is no database or
 * option. What they allocate is freed by the reading_clear_*() beside them. */
int reading_add_user_map(struct reading *reading, struct errtext *err);
void reading_clear_user_map(struct usage_data *data);
/* Slurm's totals, file systems, outages, the teaching server and the sampled runs. */
int reading_add_samples(struct reading *reading, struct errtext *err);
void reading_clear_samples(struct usage_data *data);

/* store may be NULL, which gives none. */
int sampled_nodes_read(struct sampled_nodes *nodes, struct store *store, const char *cluster,
                       struct usage_span span, struct errtext *err);
void sampled_nodes_clear(struct sampled_nodes *nodes);

#endif
