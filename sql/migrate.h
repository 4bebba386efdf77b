/* migrate.h - whose database it is, and which version of the schema it has. Failures go to
 * db_fail(). */
#ifndef NOMAD_MIGRATE_H
#define NOMAD_MIGRATE_H

#include "sql/db.h"

/* Fail unless the database is ours and up to date. */
void migrate_require(struct store *store);
/* Bring an empty or older database up to date. Any other is left as it is. */
void migrate_apply(struct store *store);

#endif
