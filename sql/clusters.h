/* clusters.h - the Slurm clusters that share a database. */
#ifndef NOMAD_CLUSTERS_H
#define NOMAD_CLUSTERS_H

#include "sql/store.h"

/* Whether no job or collector has had that cluster, which may be NULL. If so, why names the others,
 * as any reader may know them. */
bool store_lacks_cluster(struct store *store, const char *cluster, struct errtext *why);
/* If it lacks it, these fail by db_fail(), or only say so on stderr. */
void store_require_cluster(struct store *store, const char *cluster);
void store_warn_of_cluster(struct store *store, const char *cluster);
/* Keep the alerts, the back-test and the analysis's points to one cluster, or with NULL to none in
 * particular. Borrows cluster. Returns store; or closes it and returns NULL with err filled, as for
 * a name that it does not have. Accepts a store that is NULL. */
struct store *store_narrow(struct store *store, const char *cluster, struct errtext *err);
bool store_has_several_clusters(struct store *store);
/* An array of their names, or NULL with err filled. */
cJSON *store_cluster_names(struct store *store, struct errtext *err);

#endif
