#include "config.h"

#include "collector/remote/release.h"

#include "common/clock.h"
#include "common/units.h"
#include "sql/disks.h"
#include "sql/remote/queue.h"
#include "sql/remote/series.h"
#include "sql/rollup/counted.h"
#include "sql/rollup/rollup.h"
#include "sql/rollup/tables.h"

enum { RUN_SECONDS = 120, MAX_REPLY_BYTES = 1 << 20 };

/* The alerts read the last half hour, three of a collector's runs and a disk's recent rise. */
static double seconds_to_keep(struct store *store, const char *table)
{
    const double interval = (double)db_run(store,
                                           "SELECT max(interval_seconds) FROM collectors"
                                           " WHERE instr(? || '_', collector || '_') = 1",
                                           DB_VALUES(db_text(table)));
    const double history = same(table, "filesystems") ? DISK_RAW_HISTORY_SECONDS : 0;
    return history + fmax(HOUR_SECONDS, 3 * interval + 60);
}

static double first_hour(struct store *store, const char *table)
{
    const int64_t gone_until =
        db_run(store,
               "SELECT max(coalesce(moved_until, 0), coalesce(expired_until, 0))"
               " FROM remote_tables LEFT JOIN rollups USING (name) WHERE name = ?",
               DB_VALUES(db_text(table)));
    return rollup_hour_of(tables_first_time(store, table, (double)gone_until));
}

static bool is_ready(struct store *store, const char *table, double hour)
{
    const struct db_value *values = DB_VALUES(db_text(table), db_figure(hour));
    return db_run(store, "SELECT queued_until >= ?2 + 3600 FROM remote_tables WHERE name = ?1",
                  values) &&
           (remote_is_of_jobs(table) ||
            db_run(store,
                   "SELECT queued_until >= ?2 + 3600 AND NOT EXISTS"
                   " (SELECT 1 FROM rollup_queue WHERE name = ?1 AND time = ?2)"
                   " FROM rollups WHERE name = ?1",
                   values));
}

/* A query for the samples of a row, to be asked a second after its time. */
static char *query_for(const struct remote_shape *shape, sqlite3_stmt *row)
{
    sqlite3_str *query = sqlite3_str_new(NULL);
    sqlite3_str_appendf(query, "{" REMOTE_TABLE_LABEL "=\"%s\"", shape->table);
    for (size_t i = 0; i < shape->label_count; i++) {
        const char *value = db_column_text(row, 1 + (int)i);
        sqlite3_str_appendf(query, ",%s=", shape->labels[i]);
        remote_quote(query, value ? value : "");
    }
    sqlite3_str_appendall(query, "}[2s]");
    return sqlite3_str_finish(query);
}

/* For the first row of the hour that would go; NULL if none would. */
static char *pick_witness(struct store *store, const char *table, double hour, double *time)
{
    struct remote_shape shape;
    remote_shape_load(store, table, &shape);
    char *held = remote_queue_held_sql(store, table, hour, hour + HOUR_SECONDS);
    char *condition = sqlite3_mprintf("t.time >= ?1 AND t.time < ?1 + 3600 AND NOT %s LIMIT 1",
                                      held ? held : "0");
    sqlite3_stmt *row = remote_shape_select(store, &shape, condition);
    char *query = NULL;
    if (db_next(store, db_bind(store, row, DB_VALUES(db_figure(hour))))) {
        *time = sqlite3_column_double(row, 0);
        if (!(query = query_for(&shape, row)))
            db_fail(store, "out of memory");
    }
    sqlite3_finalize(row);
    sqlite3_free(condition);
    sqlite3_free(held);
    remote_shape_clear(&shape);
    return query;
}

enum answer { ANSWER_NONE, ANSWER_MISSING, ANSWER_THERE };

static enum answer ask_for(const struct shipping *shipping, const char *query, double time,
                           struct errtext *err)
{
    struct client_reply reply;
    if (remote_link_query(shipping->link, query, time + 1, MAX_REPLY_BYTES, &reply, err) != 0)
        return ANSWER_NONE;
    cJSON *document = cJSON_Parse(reply.body);
    const cJSON *series = json_get(json_get(document, "data"), "result");
    enum answer answer = cJSON_GetArraySize(series) > 0 ? ANSWER_THERE : ANSWER_MISSING;
    if (reply.status != 200 || !cJSON_IsArray(series)) {
        answer = ANSWER_NONE;
        remote_link_blame(shipping->remote->query_url, &reply, err);
    }
    cJSON_Delete(document);
    free(reply.body);
    return answer;
}

static enum answer check_hour(const struct shipping *shipping, const char *table, double hour,
                              struct errtext *err)
{
    double time = UNKNOWN;
    char *query = pick_witness(shipping->store, table, hour, &time);
    const enum answer answer = query ? ask_for(shipping, query, time, err) : ANSWER_THERE;
    sqlite3_free(query);
    return answer;
}

/* The span goes back to what expired unshipped, as far as that has left a gap. */
static size_t release_hour(struct store *store, const char *table, double hour)
{
    const struct db_value *values = DB_VALUES(db_text(table), db_figure(hour + HOUR_SECONDS));
    db_run(store,
           "UPDATE remote_tables SET moved_until = ?2, moved_from = coalesce("
           " (SELECT expired_until FROM rollups WHERE name = ?1"
           "   AND expired_until > coalesce(moved_until, 0)), moved_from, 0) WHERE name = ?1",
           values);
    db_run(store, "UPDATE rollups SET expired_until = ?2 WHERE name = ?1", values);
    return counted_drop_hour(store, table, hour);
}

static int blame_missing(const struct shipping *shipping, const char *table, double hour,
                         struct errtext *err)
{
    return errtext_set(err,
                       "%s does not give back what it took of %s at %s, so the database keeps it; "
                       "is the store's retention shorter than keep_days?",
                       shipping->remote->query_url, table, units_moment(hour, "%F %R").text);
}

static enum answer release_table(struct shipping *shipping, const char *table, double deadline,
                                 int *result, struct errtext *err)
{
    struct store *store = shipping->store;
    const double last_hour = shipping->now - seconds_to_keep(store, table) - HOUR_SECONDS;
    for (double hour; (hour = first_hour(store, table)) <= last_hour &&
                      is_ready(store, table, hour) && clock_now() < deadline;) {
        const enum answer answer = check_hour(shipping, table, hour, err);
        /* What this very run has shipped may take a moment to show. */
        if (answer == ANSWER_MISSING && !(shipping->oldest_shipped < hour + HOUR_SECONDS))
            *result = blame_missing(shipping, table, hour, err);
        if (answer != ANSWER_THERE)
            return answer;
        db_script(store, "BEGIN IMMEDIATE");
        if (first_hour(store, table) == hour && is_ready(store, table, hour))
            shipping->moved_rows += release_hour(store, table, hour);
        db_commit_and_yield(store);
    }
    return ANSWER_THERE;
}

int release_hours(struct shipping *shipping, struct errtext *err)
{
    const double deadline = clock_now() + RUN_SECONDS;
    int result = 0;
    char *table = NULL;
    while (remote_queue_next_table(shipping->store, &table)) {
        if (release_table(shipping, table, deadline, &result, err) == ANSWER_NONE) {
            result = errtext_set(err, "samples stay until they can be read back: %s", err->text);
            break;
        }
    }
    free(table);
    return db_finish(shipping->store, err) == 0 ? result : -1;
}
