/* queue.h - which raw rows the time-series store has yet to get. A mark moves through each table in
 * order of time and queues what it passes; a trigger queues what comes in behind it, from any
 * writer. Failures go to db_fail(). */
#ifndef REMOTE_QUEUE_H
#define REMOTE_QUEUE_H

#include "sql/db.h"

/* Each of these three begins and ends its own transactions. */

/* Begin with the tables that are new, from their first row. */
void remote_queue_start(struct store *store);
/* Forget the queue and drop the triggers. What was refused and what has moved is remembered. */
void remote_queue_stop(struct store *store);
/* Queue some more of what is earlier than until. */
void remote_queue_advance(struct store *store, double until);

/* Move *name, which starts as NULL, on to the next table that is shipped, and at last to NULL. */
bool remote_queue_next_table(struct store *store, char **name);
/* The time of the first row, of any table, that is yet to be queued; or UNKNOWN. */
double remote_queue_horizon(struct store *store);
/* Whether any table's mark is earlier than time. */
bool remote_queue_is_behind(struct store *store, double time);
/* The earlier of `time` and that of the table's first row that may still have to be shipped. */
double remote_queue_clear_until(struct store *store, const char *table, double time);

/* These return SQL for the caller to sqlite3_free(). */

/* Whether the row `t` belongs to the entry with time ?1, cluster ?2 and origin ?3. */
char *remote_queue_member_sql(struct store *store, const char *table);
/* Whether the row `t` must stay, as the store lacks it. NULL where none between those times does.
 */
char *remote_queue_held_sql(struct store *store, const char *table, double from, double to);

#endif
