/* import.h - loading one export of sacct into the database. */
#ifndef COLLECTOR_ACCOUNTING_IMPORT_H
#define COLLECTOR_ACCOUNTING_IMPORT_H

#include "common/slurm/timestamp.h"
#include "sql/store.h"

struct importer {
    const char *database;
    const char *cluster; /* for rows that name none; may be NULL */
    enum date_order date_order;
    struct store *store; /* opened once there is a job to store, for the caller to close */
    bool database_failed;
};

/* path may be "-". Shows progress on stderr, and fills report with the keys that docs/json.md
 * lists. Returns 0, or -1 if report has an error. */
int import_file(struct importer *importer, const char *path, cJSON *report);

#endif
