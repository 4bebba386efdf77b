/* legacy.h - reading a database of the Python NØMAD, whose tables and columns vary by version.
 * Failures go to db_fail(). */
#ifndef PYTHON_LEGACY_H
#define PYTHON_LEGACY_H

#include "sql/db.h"

#include <sys/stat.h>

struct legacy {
    struct store *store;
    bool is_hub;   /* its rows name their site */
    bool unlocked; /* it is read without SQLite's locks, and must stay as it was at `opened` */
    struct stat opened;
};

/* Never alters the file, nor makes one beside it. Returns 0, or -1 with err filled. */
int legacy_open(struct legacy *source, const char *path, struct errtext *err);
void legacy_close(struct legacy *source);
/* Fail if what has been read cannot be trusted. */
void legacy_check_unchanged(struct legacy *source);

/* The columns that are read from a table, as lists with blanks between. */
struct inputs {
    const char *table;
    const char *texts, *figures;
    const char *times; /* each NAME is there as text, and as NAME_epoch */
};

/* A subquery with those columns, `site` and `row`, for the caller to sqlite3_free(). A column that
 * the table lacks is NULL, as is a figure or time that is none. */
char *legacy_select(struct legacy *source, const struct inputs *inputs);

#endif
