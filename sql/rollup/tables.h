/* tables.h - the sample tables, and what they hold. No call leaves a statement open. */
#ifndef NOMAD_TABLES_H
#define NOMAD_TABLES_H

#include "sql/db.h"

/* Move *name, which starts as NULL, on to the next table. After the last it is NULL again. */
bool tables_next(struct store *store, char **name);
/* The time of the table's first row at or after `from`, or UNKNOWN. */
double tables_first_time(struct store *store, const char *name, double from);
bool tables_has_rollups(struct store *store, const char *name);
/* The end of the last hour that was rolled up in all tables, or 0. */
double tables_rolled_up_to(struct store *store);

#endif
