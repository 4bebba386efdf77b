#include "config.h"

#include "common/text.h"
#include "sql/forward/readings.h"

#define KEEP_FIRST "DO NOTHING"

/* clang-format off */
#define NEEDED_TEXT(column) {#column, true, true}
#define NEEDED_FIGURE(column) {#column, false, true}
#define TEXT(column) {#column, true, false}
#define FIGURE(column) {#column, false, false}

const struct reading_table reading_tables[] = {
    {"node_state", "time", true, KEEP_FIRST,
     {NEEDED_FIGURE(time), NEEDED_TEXT(node), FIGURE(seconds), TEXT(state), TEXT(reason),
      FIGURE(reason_time), TEXT(partitions), TEXT(gres), FIGURE(unavailable), FIGURE(cpus),
      FIGURE(allocated_cpus), FIGURE(load), FIGURE(memory_bytes), FIGURE(allocated_memory_bytes),
      FIGURE(free_memory_bytes), FIGURE(gpus), FIGURE(allocated_gpus)}},
    {"queue_state", "time", true, KEEP_FIRST,
     {NEEDED_FIGURE(time), NEEDED_TEXT(partition), FIGURE(seconds), FIGURE(running_jobs),
      FIGURE(running_cpus), FIGURE(pending_jobs), FIGURE(pending_cpus),
      FIGURE(pending_cpu_seconds), FIGURE(longest_wait_seconds)}},
    {"queue_reasons", "time", true, KEEP_FIRST,
     {NEEDED_FIGURE(time), NEEDED_TEXT(partition), NEEDED_TEXT(reason), FIGURE(seconds),
      FIGURE(pending_jobs)}},
    {"slurm_usage", "collected_time", false,
     "(cluster, month, resource)"
     " DO UPDATE SET (allocated_seconds, down_seconds, planned_down_seconds, idle_seconds,"
     " planned_seconds, reported_seconds, may_be_revised, collected_time) ="
     " (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) WHERE coalesce(collected_time < ?11, 1)",
     {NEEDED_TEXT(month), NEEDED_TEXT(resource), FIGURE(allocated_seconds), FIGURE(down_seconds),
      FIGURE(planned_down_seconds), FIGURE(idle_seconds), FIGURE(planned_seconds),
      FIGURE(reported_seconds), NEEDED_FIGURE(may_be_revised), NEEDED_FIGURE(collected_time)}},
    /* A list from a clock that was ahead must not stand in the way of later ones. */
    {"coordinator_lists", "collected_time", false,
     "(cluster) DO UPDATE SET (collected_time, accounts) = (?2, ?3)"
     " WHERE collected_time < ?2 OR collected_time > strftime('%s') + 600",
     {NEEDED_FIGURE(collected_time), NEEDED_TEXT(accounts)}},
    {0},
};
/* clang-format on */

const struct reading_table *reading_table_named(const char *name)
{
    for (const struct reading_table *table = reading_tables; table->name; table++) {
        if (same(table->name, name))
            return table;
    }
    return NULL;
}

struct list {
    char text[READING_MAX_COLUMNS * 32];
};

/* The columns' names, or as many question marks, with commas between. */
static struct list list_columns(const struct reading_table *table, bool as_places)
{
    struct list list = {""};
    for (const struct reading_column *column = table->columns; column->name; column++)
        text_append(list.text, sizeof(list.text), ",", "%s", as_places ? "?" : column->name);
    return list;
}

sqlite3_stmt *reading_select(struct store *store, const struct reading_table *table)
{
    return db_prepare(store, "SELECT %s FROM %s WHERE cluster = ? AND %s = ?",
                      list_columns(table, false).text, table->name, table->time);
}

sqlite3_stmt *reading_insert(struct store *store, const struct reading_table *table)
{
    return db_prepare(store, "INSERT INTO %s (cluster, %s) VALUES (?, %s) ON CONFLICT %s",
                      table->name, list_columns(table, false).text, list_columns(table, true).text,
                      table->on_conflict);
}
