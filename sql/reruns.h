/* reruns.h - the runs of jobs that are repeated. A family is the runs of one user that have the
 * same cluster, partition, CPUs, GPUs and stem of a name. Only what the caller may see is read. */
#ifndef NOMAD_RERUNS_H
#define NOMAD_RERUNS_H

#include "sql/store.h"

#include <stdint.h>

enum rerun_ending { RERUN_UNFINISHED, RERUN_COMPLETED, RERUN_TIMEOUT, RERUN_OOM, RERUN_CUT };

struct rerun {
    int64_t run_id;
    char *job_id;
    size_t family;
    enum rerun_ending ending;
    bool stands_alone; /* its user is not known, or it is a part of a heterogeneous job */
    double submit_time, start_time, end_time;
    double wall_seconds, limit_seconds;
    double nodes, requested_bytes;
    double peak_bytes; /* with swap; UNKNOWN unless it can be trusted as what one node needed */
};

struct reruns {
    struct rerun *runs; /* each family's together, by time limit */
    size_t count;
};

enum rerun_ending reruns_ending(const char *state, double end_time, bool only_steps);
/* The name by which a row of jobs is put in a family, or NULL. */
const char *reruns_name(const cJSON *row);

/* Read every run, or the family of a row of jobs, which need not be stored. Each returns 0, or -1
 * with nothing read. */
int reruns_load_all(struct store *store, struct reruns *reruns, struct errtext *err);
int reruns_load_family(struct store *store, const cJSON *row, struct reruns *family,
                       struct errtext *err);
/* NULL if it is not among them. */
struct rerun *reruns_get(const struct reruns *reruns, int64_t run_id);
/* Add a run to a family, in place of any with its run_id. Its job_id is not taken. Returns 0 or -1.
 */
int reruns_put(struct reruns *family, const struct rerun *run);
void reruns_clear(struct reruns *reruns);

struct rerun_query {
    const char *id, *name;      /* one of these */
    const char *user, *cluster; /* may be NULL */
};

/* The row of jobs that was submitted last of a job, an array, or those with a name like this one or
 * of this workflow rule. Returns NULL with err filled. */
cJSON *reruns_find(struct store *store, const struct rerun_query *query, struct errtext *err);
/* The latest that were submitted before a row of jobs, by its user, on its cluster and with a name
 * like its own, whatever they asked for: jobs, the same task of other arrays, or with of_arrays one
 * row for each array. Returns an array, or NULL with err filled. */
cJSON *reruns_before(struct store *store, const cJSON *row, bool of_arrays, int limit,
                     struct errtext *err);
/* The stored row of a run that is described as one, or NULL. */
cJSON *reruns_row_like(struct store *store, const cJSON *run);

#endif
