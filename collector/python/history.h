/* history.h - the whole of a Python NØMAD database: its sites, its tables and what is left behind.
 */
#ifndef PYTHON_HISTORY_H
#define PYTHON_HISTORY_H

#include "collector/python/legacy.h"

struct history_plan {
    const char *only_site; /* of a hub; NULL for all */
    const char *cluster;   /* NULL names each site of a hub after itself */
    const char *host;      /* likewise */
};

/* Returns 0 if the plan fits the file, or else -1 with err filled. */
int history_check_plan(struct legacy *source, const struct history_plan *plan, struct errtext *err);
/* The one name that a site's file has for its cluster, for the caller to free; or NULL. */
char *history_cluster_name(struct legacy *source);
/* Returns the report, whose keys docs/json.md lists. A table that cannot be read is named
 * there. A failure of store ends the import, and goes to its db_fail(). */
cJSON *history_run(struct legacy *source, struct store *store, const struct history_plan *plan);

#endif
