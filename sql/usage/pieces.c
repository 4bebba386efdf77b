#include "config.h"

#include "sql/rollup/tables.h"
#include "sql/usage/pieces.h"

/* The year 3000, which mktime() can still give. */
#define LATEST_TIME 32503680000.0

/* The bookmark stands still while any one table fails, and the others' raw rows expire meanwhile.
 */
static double rolled_up_until(struct store *store, const char *table)
{
    const double bookmark = tables_rolled_up_to(store);
    const double first_raw = rollup_hour_of(tables_first_time(store, table, 0));
    return fmax(bookmark, known_or(first_raw, LATEST_TIME));
}

struct pieces pieces_of(struct store *store, const char *table, double from, double to)
{
    struct pieces pieces = {.from = fmax(from, 0), .to = fmin(to, LATEST_TIME)};
    pieces.has_rollups = tables_has_rollups(store, table);
    pieces.days_from = dates_midnight(pieces.from, 0) - HALF_DAY;
    pieces.days_to = dates_midnight(pieces.to - 1, 1) - HALF_DAY;
    pieces.raw_from =
        fmax(pieces.from, pieces.has_rollups ? fmin(rolled_up_until(store, table), pieces.to) : 0);
    return pieces;
}

sqlite3_stmt *pieces_query(struct store *store, const char *sql, const char *cluster, double from,
                           double to)
{
    return db_query(store, sql, DB_VALUES(db_text(cluster), db_figure(from), db_figure(to)));
}

void pieces_require(struct store *store, bool has_memory)
{
    if (!has_memory)
        db_fail(store, "cannot read the samples in %s: out of memory", store->path);
}
