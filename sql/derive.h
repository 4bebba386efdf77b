/* derive.h - the rows of jobs, worked out from their records. Failures go to db_fail(). */
#ifndef NOMAD_DERIVE_H
#define NOMAD_DERIVE_H

#include "sql/db.h"

/* Derive each run in changed_runs, and empty that table. */
void derive_changed_runs(struct store *store);

#endif
