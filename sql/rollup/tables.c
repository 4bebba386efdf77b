#include "config.h"

#include "common/text.h"
#include "sql/rollup/tables.h"

bool tables_next(struct store *store, char **name)
{
    sqlite3_stmt *row = db_query(store,
                                 "SELECT name FROM sample_tables WHERE name > coalesce(?, '')"
                                 " AND name IN (SELECT name FROM sqlite_master) ORDER BY name",
                                 DB_VALUES(db_text(*name)));
    text_set(name, db_next(store, row) ? db_column_text(row, 0) : NULL);
    sqlite3_reset(row);
    return *name;
}

double tables_first_time(struct store *store, const char *name, double from)
{
    sqlite3_stmt *row = db_prepare(store, "SELECT min(time) FROM \"%w\" WHERE time >= ?", name);
    const double time = db_next(store, db_bind(store, row, DB_VALUES(db_figure(from))))
                            ? db_column_figure(row, 0)
                            : UNKNOWN;
    sqlite3_finalize(row);
    return time;
}

bool tables_has_rollups(struct store *store, const char *name)
{
    return db_run(store, "SELECT 1 FROM sqlite_master WHERE name = (? || '_hourly')",
                  DB_VALUES(db_text(name)));
}

double tables_rolled_up_to(struct store *store)
{
    return (double)db_run(
        store, "SELECT time FROM bookmarks WHERE cluster = '' AND name = 'rolled_up'", NULL);
}
