/* source.h - what the collector runs, each at its own interval: gatherers, which read the node, and
 * chores, which work on the database. The name is what -C, nomad.toml and collection_log call it.
 * A new gatherer is one more entry in system/list.c, and a new chore in chores.c.
 */
#ifndef COLLECTOR_SOURCE_H
#define COLLECTOR_SOURCE_H

#include "common/settings.h"
#include "probes/probe.h"
#include "sql/store.h"

/* Takes rows of levels, shares and rates. seconds is what the rates cover, or UNKNOWN. */
struct row_sink {
    void (*take)(void *context, const struct table *table, double seconds,
                 const char *const labels[], const double *values);
    void *context;
};

struct change;
/* Fill the values of a gatherer's row, whose labels are the first of its probe's. Returns whether
 * there is to be such a row. */
typedef bool (*derive_f)(const struct table *raw, const struct change *change, double *values);

/* It never sees the database, so that its rows can be queued or sent on. Those that do not wait
 * share their readings, so all of them run in one thread. */
struct gatherer {
    const char *name;
    const struct table *const *tables; /* ends with NULL */
    double interval;                   /* unless the site sets another; 0 stands for -i's */
    bool may_wait;                     /* on a driver or a mount, so it runs beside the rest */
    bool has_rates;                    /* its first rows need a second reading, a moment later */
    bool off_by_default;
    const struct probe *probe; /* where it is made from one */
    derive_f derive;           /* likewise, unless it has the probe's own columns */

    /* Returns its state, or NULL with the reason where the node has no such source. */
    void *(*open)(const struct gatherer *gatherer, const struct settings *settings,
                  struct errtext *why_not);
    /* now is on a clock that is never set. Returns 0, or -1 if it failed in whole or in part. In
     * that case, and when it gave no row, note says why. */
    int (*gather)(void *state, double now, const struct row_sink *sink, struct errtext *note);
    void (*close)(void *state);
};

/* A gatherer of the probe's own table, in which a counter NAME becomes NAME_per_second. It borrows
 * the probe, and is released with free(). */
struct gatherer *gatherer_from_probe(const struct probe *probe);
/* The built-in ones in turn; NULL past the last. */
const struct gatherer *gatherer_at(size_t index);

enum outcome { OUTCOME_OK, OUTCOME_EMPTY, OUTCOME_ABSENT, OUTCOME_FAILED };

/* As collection_log has it. */
static inline const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"ok", "empty", "absent", "failed"};
    return names[outcome];
}

struct tree_settings;

struct errand {
    struct store *store; /* its own connection, outside any transaction */
    const struct settings *settings;
    const struct tree_settings *tree;
    const char *cluster; /* "" where there is no Slurm */
    const char *node;
    double interval;     /* until its next run; UNKNOWN under --once */
    size_t rows;         /* for it to fill: how many it stored */
    struct errtext note; /* likewise: the reason for any outcome but OUTCOME_OK */
};

/* It may take minutes, but holds the write lock for a fraction of a second at a time. It keeps its
 * state in the database alone, and may be killed at any moment. */
struct chore {
    const char *name;
    double interval;  /* as for a gatherer */
    bool for_cluster; /* one host does it for all, so not every compute node */
    bool for_hub;     /* it works on what is stored, so not on a host that only sends */
    bool (*is_wanted)(const struct settings *settings); /* NULL if it always is */
    enum outcome (*run)(struct errand *errand);
};

/* Whether what it stores is for forward_chore to pass on. Accepts NULL. */
static inline bool chore_feeds_forward(const struct chore *chore)
{
    return chore && chore->for_cluster && !chore->for_hub;
}

extern const struct chore queue_chore, node_state_chore, jobs_chore, slurm_usage_chore,
    coordinators_chore, forward_chore, rollup_chore, analyze_chore, alerts_chore,
    remote_write_chore;
extern const struct chore *const chores[]; /* ends with NULL */

#endif
