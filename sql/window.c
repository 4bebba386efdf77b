#include "config.h"

#include "sql/discreet.h"
#include "sql/window.h"

#include "sql/recall/recall.h"
#include "sql/rollup/rollup.h"

enum { USUAL_INTERVAL = 60 };

static double find_latest(struct store *store, const struct sample_source *source,
                          const char *cluster, const char *node, double until)
{
    double time = UNKNOWN;
    sqlite3_stmt *row = db_query(store, source->latest,
                                 DB_VALUES(db_text(cluster), db_text(node), db_figure(until)));
    while (db_next(store, row))
        time = db_column_figure(row, 0);
    return time;
}

struct window window_find(struct store *store, const struct sample_source *source,
                          const char *cluster, const char *node, double now)
{
    static const char last_run[] =
        "SELECT max(ok_time), max(interval_seconds), count(*) > 0"
        " FROM collectors WHERE" OF_CLUSTER "AND collector = ?3 AND (?2 IS NULL OR node = ?2)";
    struct last_runs runs = {.ok_time = UNKNOWN, .interval = UNKNOWN};
    sqlite3_stmt *row = db_query(
        store, last_run, DB_VALUES(db_text(cluster), db_text(node), db_text(source->collector)));
    while (db_next(store, row)) {
        runs.ok_time = db_column_figure(row, 0);
        runs.interval = db_column_figure(row, 1);
        runs.any = sqlite3_column_int(row, 2);
    }
    return window_find_by(store, source, cluster, node, now, &runs);
}

struct window window_find_by(struct store *store, const struct sample_source *source,
                             const char *cluster, const char *node, double now,
                             const struct last_runs *runs)
{
    const double before = fmin(now, runs->ok_time), interval = runs->interval;
    const bool never_stored = runs->any && !known(runs->ok_time);
    const char *telling = *runs->telling.node ? runs->telling.node : NULL;
    const double width = 1.1 * known_or(interval, USUAL_INTERVAL) + 5;
    const double until = before + CLOCK_SLACK_SECONDS;
    double latest = find_latest(store, source, cluster, node, until);

    struct recall_ask ask = {.table = source->table,
                             .columns = source->columns,
                             .cluster = cluster,
                             .with_clusterless = true,
                             .nodes = &node,
                             .node_count = node != NULL,
                             .to = until};
    const double moved = never_stored ? UNKNOWN : recall_moved(store, source->table).until;
    /* The latest is as a rule of the last run, and otherwise in the last hour that has moved. */
    const double reaches[] = {width, HOUR_SECONDS + width};
    bool is_whole = true;
    for (size_t i = 0; i < ARRAY_SIZE(reaches) && known(moved) && !(latest >= moved); i++) {
        ask.from = fmin(before, moved) - reaches[i];
        is_whole = recall_rows(store, &ask);
        latest = find_latest(store, source, cluster, node, until);
        if (latest >= ask.from)
            break;
    }
    ask.from = latest - width;
    ask.to = latest;
    if (is_whole && recall_rows(store, &ask))
        return (struct window){ask.from, ask.to, interval, NULL, telling};
    return (struct window){UNKNOWN, UNKNOWN, interval, recall_trouble(store), telling};
}

bool window_is_overdue(const struct window *window, double time, double now)
{
    return now - time > 3 * known_or(window->interval, USUAL_INTERVAL) + 60;
}

struct errtext window_why_empty(struct store *store, const struct sample_source *source,
                                const char *cluster, const struct window *window)
{
    /* clang-format off */
#define LAST_WORD(which)                                                                           \
    "SELECT iif(outcome = 'failed', coalesce(" FREE_TEXT("reason") ", 'its collector failed'),"    \
    " reason) FROM collectors WHERE" OF_CLUSTER "AND collector = ?2" which                         \
    " ORDER BY outcome = 'failed' DESC, time DESC LIMIT 1"
    /* clang-format on */
    static const char of_any[] = LAST_WORD(""), of_one[] = LAST_WORD(" AND node = ?3");
    struct errtext why;
    errtext_set(&why, "the collector \"%s\" has not run", source->collector);
    sqlite3_stmt *row = db_query(
        store, window->telling_node ? of_one : of_any,
        DB_VALUES(db_text(cluster), db_text(source->collector), db_text(window->telling_node)));
    while (db_next(store, row)) {
        const char *reason = db_column_text(row, 0);
        errtext_set(&why, "%s", reason ? reason : "its samples have expired");
    }
    return why;
}

void window_describe(struct store *store, const struct sample_source *source, const char *cluster,
                     const struct window *window, double now, cJSON *object)
{
    struct errtext why = {""};
    if (window->trouble)
        errtext_set(&why, "%s", window->trouble);
    else if (!known(window->to))
        why = window_why_empty(store, source, cluster, window);
    json_add_text(object, "not_measured", known(window->to) ? NULL : why.text);
    json_add_figure(object, "time", window->to);
    cJSON_AddBoolToObject(object, "stale", window_is_overdue(window, window->to, now));
}
