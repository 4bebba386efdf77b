/* check.h - whether a database is sound. It only reads, so the collector can carry on. */
#ifndef NOMAD_CHECK_H
#define NOMAD_CHECK_H

#include "sql/store.h"

/* The report of `nomad db check`, whose keys docs/json.md lists. NULL if memory runs out. */
cJSON *check_database(struct store *store);

#endif
