/* database.h - a database for the targets that commit. */
#ifndef FUZZ_DATABASE_H
#define FUZZ_DATABASE_H

#include "sql/db.h"

/* The same one each time, emptied. That is far quicker than the migrations. */
struct store *fuzz_empty_store(void);

#endif
