#include "config.h"

#include "reporter/alerts/ledger.h"

#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "reporter/alerts/policy.h"
#include "sql/discreet.h"
#include "sql/jobrows.h"

/* A query gives an event and then these, in an order that keeps each entry's rows together. */
#define COLUMNS                                                                                    \
    " severity, rule, cluster, object, cause, severity <= acknowledged_severity AS acknowledged,"  \
    " cleared_time IS NULL AND checked_time < (SELECT max(time) FROM alert_checks) AS stale,"      \
    " alert_id, node, value, detail, first_time, measured_time, cleared_time"
#define IN_ORDER                                                                                   \
    " ORDER BY cleared_time NOT NULL, 2 DESC, 1, 3, 4, 5, 6, 7, 8, urgency DESC, alert_id"

/* A host without Slurm belongs to every cluster. */
#define IN_SCOPE(chosen) " (" chosen " IS NULL OR coalesce(cluster, '') IN (" chosen ", ''))"

enum { EVENT, SEVERITY, RULE, CLUSTER, OBJECT, CAUSE, ACKNOWLEDGED, STALE, KEY_COLUMNS };
enum { ID = KEY_COLUMNS, NODE, VALUE, DETAIL, FIRST_TIME, MEASURED_TIME, CLEARED_TIME };

struct entry {
    cJSON *object;
    char *key[KEY_COLUMNS];
    sqlite3_str *nodes;
    double count, first_time;
};

static bool belongs_to(const struct entry *entry, sqlite3_stmt *row)
{
    for (int i = 0; i < KEY_COLUMNS; i++) {
        const char *text = db_column_text(row, i);
        if (!same(entry->key[i] ? entry->key[i] : "", text ? text : ""))
            return false;
    }
    return entry->object != NULL;
}

static void add_column(cJSON *object, const char *key, sqlite3_stmt *row, int column)
{
    char *text = NULL;
    text_set(&text, db_column_text(row, column));
    text_repair(text);
    json_add_text(object, key, text);
    free(text);
}

/* The first row is the worst, and its figure stands for all. */
static void begin_entry(struct entry *entry, cJSON *list, sqlite3_stmt *row)
{
    const struct rule *rule = rule_find(db_column_text(row, RULE));
    cJSON *object = entry->object = json_append_object(list);
    entry->nodes = sqlite3_str_new(NULL);
    entry->first_time = UNKNOWN;
    json_add_figure(object, "id", db_column_figure(row, ID));
    add_column(object, "event", row, EVENT);
    json_add_text(object, "severity",
                  severity_name((enum severity)sqlite3_column_int(row, SEVERITY)));
    add_column(object, "rule", row, RULE);
    json_add_text(object, "title", rule ? rule->title : db_column_text(row, RULE));
    add_column(object, "cluster", row, CLUSTER);
    add_column(object, "object", row, OBJECT);
    add_column(object, "worst_node", row, NODE);
    json_add_figure(object, "value", db_column_figure(row, VALUE));
    add_column(object, "detail", row, DETAIL);
    json_add_figure(object, "measured_time", db_column_figure(row, MEASURED_TIME));
    json_add_figure(object, "cleared_time", db_column_figure(row, CLEARED_TIME));
    cJSON_AddBoolToObject(object, "acknowledged", sqlite3_column_int(row, ACKNOWLEDGED));
    cJSON_AddBoolToObject(object, "stale", sqlite3_column_int(row, STALE));
    for (int i = 0; i < KEY_COLUMNS; i++)
        text_set(&entry->key[i], db_column_text(row, i));
}

static void end_entry(struct entry *entry)
{
    if (entry->nodes) {
        char *names = sqlite3_str_finish(entry->nodes);
        char *folded = names && *names ? hostlist_fold(names) : NULL;
        text_repair(folded);
        json_add_text(entry->object, "nodes", folded);
        json_add_figure(entry->object, "count", entry->count);
        json_add_figure(entry->object, "first_time", entry->first_time);
        free(folded);
        sqlite3_free(names);
    }
    for (int i = 0; i < KEY_COLUMNS; i++)
        free(entry->key[i]);
    *entry = (struct entry){0};
}

static int add_entries(struct store *store, sqlite3_stmt *row, cJSON *document)
{
    cJSON *list = cJSON_AddArrayToObject(document, "alerts");
    struct entry entry = {0};
    while (db_next(store, row)) {
        if (!belongs_to(&entry, row)) {
            end_entry(&entry);
            begin_entry(&entry, list, row);
        }
        const char *node = db_column_text(row, NODE);
        if (node && *node)
            sqlite3_str_appendf(entry.nodes, "%s%s", sqlite3_str_length(entry.nodes) ? "," : "",
                                node);
        entry.count++;
        entry.first_time = fmin(entry.first_time, db_column_figure(row, FIRST_TIME));
    }
    end_entry(&entry);
    return cJSON_GetArraySize(list);
}

static void add_checks(struct store *store, cJSON *document)
{
    double time = UNKNOWN;
    cJSON *unmeasured = cJSON_AddArrayToObject(document, "not_measured");
    sqlite3_stmt *row = db_query(store, "SELECT rule, time, readings FROM alert_checks", NULL);
    while (db_next(store, row)) {
        time = fmax(time, db_column_figure(row, 1));
        if (db_column_figure(row, 2) == 0)
            cJSON_AddItemToArray(unmeasured, cJSON_CreateString(db_column_text(row, 0)));
    }
    json_add_figure(document, "checked_time", time);
}

static void add_channel(struct store *store, const struct channel *channel, cJSON *object)
{
    json_add_text(object, "name", channel->name);
    /* clang-format off */
    static const char sql[] =
        "SELECT max(first_time), max(coalesce(" FREE_TEXT("reason") ", 'admins see why'))"
        " FROM alert_failures WHERE channel = ?";
    /* clang-format on */
    sqlite3_stmt *row = db_query(store, sql, DB_VALUES(db_text(channel->name)));
    while (db_next(store, row)) {
        json_add_figure(object, "failing_time", db_column_figure(row, 0));
        add_column(object, "failure", row, 1);
    }
}

/* Slurm's reason follows a node's state, and may name anyone. */
static void withhold_from_user(struct store *store, cJSON *list)
{
    for (cJSON *next, *alert = list ? list->child : NULL; alert; alert = next) {
        next = alert->next;
        char *detail = cJSON_GetStringValue(json_get(alert, "detail"));
        if (detail && same(json_get_text(alert, "rule"), "node-out"))
            detail[strcspn(detail, ":")] = '\0';
        if (discreet_hides_path(store, json_get_text(alert, "object")))
            cJSON_Delete(cJSON_DetachItemViaPointer(list, alert));
    }
}

void alerts_list(struct store *store, const struct policy *policy, double cleared_since,
                 cJSON *document)
{
    static const char sql[] =
        "SELECT CASE WHEN cleared_time IS NULL THEN 'open' ELSE 'cleared' END," COLUMNS
        " FROM alerts WHERE (cleared_time IS NULL OR cleared_time >= ?3)"
        " AND (instr(?4, ' ' || rule || ' ') OR ?1 IS NULL OR " JOBROWS_OWN
        "  OR EXISTS (SELECT 1 FROM jobs WHERE job_id = object AND cluster = alerts.cluster"
        "   AND coalesce(uid = alerts.uid, user_name = alerts.user_name) AND " JOBROWS_COORDINATED
        "  )) AND" IN_SCOPE("?5") IN_ORDER;
    struct errtext open_to_all = {" "};
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (!rules[i].of_jobs)
            errtext_set(&open_to_all, "%s%s ", open_to_all.text, rules[i].name);
    }
    const struct viewer viewer = jobrows_viewer(store);
    db_script(store, "BEGIN");
    add_entries(store,
                db_query(store, sql,
                         DB_VALUES(VIEWER_VALUES(&viewer), db_figure(cleared_since),
                                   db_text(open_to_all.text), db_text(store->only_cluster))),
                document);
    if (known(viewer.uid))
        withhold_from_user(store, cJSON_GetObjectItem(document, "alerts"));
    cJSON_AddBoolToObject(document, "only_own", known(viewer.uid));
    add_checks(store, document);
    cJSON *channels = cJSON_AddArrayToObject(document, "channels");
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        if (policy->channels[i].enabled)
            add_channel(store, &policy->channels[i], json_append_object(channels));
    }
    db_script(store, "COMMIT");
}

void alerts_list_of_node(struct store *store, const char *cluster, const char *node,
                         double cleared_since, cJSON *document)
{
    static const char sql[] =
        "SELECT CASE WHEN cleared_time IS NULL THEN 'open' ELSE 'cleared' END," COLUMNS
        " FROM alerts WHERE alert_id IN (SELECT alert_id FROM alerts WHERE node = ?2"
        "  AND coalesce(cleared_time >= ?3, 1) AND" IN_SCOPE(
            "?1") "  ORDER BY cleared_time NOT NULL, first_time DESC LIMIT 100)"
                  " ORDER BY cleared_time NOT NULL, first_time DESC";
    const struct db_value values[] = {db_text(cluster), db_text(node), db_figure(cleared_since)};
    add_entries(store, db_query(store, sql, values), document);
    add_checks(store, document);
}

int alerts_list_due(struct store *store, const struct policy *policy, const struct channel *channel,
                    double now, cJSON *document)
{
    /* One reminder brings along the rest of its rule, or nodes that failed an hour apart would each
     * have a message every day. */
    static const char find[] =
        "WITH owed AS (SELECT * FROM alert_notices JOIN alerts USING (alert_id) WHERE channel = "
        "?1),"
        " loud AS (SELECT * FROM owed WHERE cleared_time IS NULL AND severity >= ?3"
        "  AND severity > acknowledged_severity)"
        " INSERT INTO due SELECT alert_id, 'cleared', severity FROM owed WHERE cleared_time NOT "
        "NULL"
        " UNION ALL SELECT alert_id, CASE WHEN told_severity = 0 THEN 'new'"
        "  WHEN severity > told_severity THEN 'worse' ELSE 'reminder' END, severity FROM loud"
        " WHERE severity > told_severity OR (calm_time IS NULL"
        "  AND rule IN (SELECT rule FROM loud WHERE told_time <= ?2 AND calm_time IS NULL))";
    static const char list[] =
        "SELECT event," COLUMNS " FROM due JOIN alerts USING (alert_id)" IN_ORDER;
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS due (alert_id INTEGER PRIMARY KEY,"
                     " event TEXT, due_severity INTEGER); DELETE FROM due");
    db_run(store, find,
           DB_VALUES(db_text(channel->name), db_figure(now - policy->repeat_hours * 3600),
                     db_integer(channel->least)));
    return add_entries(store, db_query(store, list, NULL), document);
}

void alerts_record_send(struct store *store, const struct channel *channel, double now,
                        const char *failure)
{
    const struct db_value values[] = {db_text(channel->name), db_figure(now), db_text(failure)};
    if (failure) {
        db_run(store,
               "INSERT INTO alert_failures VALUES (?1, ?2, ?3)"
               " ON CONFLICT (channel) DO UPDATE SET reason = ?3",
               values);
        return;
    }
    db_script(store, "BEGIN IMMEDIATE");
    db_run(store, "REPLACE INTO alert_notices SELECT alert_id, ?1, due_severity, ?2 FROM due",
           values);
    db_run(store,
           "DELETE FROM alert_notices WHERE channel = ?1"
           " AND alert_id IN (SELECT alert_id FROM due WHERE event = 'cleared')",
           values);
    db_run(store, "DELETE FROM alert_failures WHERE channel = ?1", values);
    db_script(store, "COMMIT");
}

/* Fills `chosen` with the open alerts of a rule, or of the entry that has this id. */
static int choose(struct store *store, const char *which)
{
#define ENTRY_KEY                                                                                  \
    " rule, cluster, object, cause, severity, severity <= acknowledged_severity,"                  \
    " checked_time < (SELECT max(time) FROM alert_checks)"
    static const char sql[] =
        "INSERT INTO chosen SELECT alert_id FROM alerts WHERE cleared_time IS NULL"
        " AND" IN_SCOPE("?3") " AND (rule = ?1"
                              " OR (" ENTRY_KEY ") IS (SELECT" ENTRY_KEY " FROM alerts"
                              "  WHERE alert_id = ?2 AND cleared_time IS NULL))";
    const struct rule *rule = rule_find(which);
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS chosen (alert_id INTEGER PRIMARY KEY);"
                     "DELETE FROM chosen");
    db_run(store, sql,
           DB_VALUES(db_text(rule ? rule->name : NULL), db_figure(text_to_number(which)),
                     db_text(store->only_cluster)));
    return (int)db_run(store, "SELECT count(*) FROM chosen", NULL);
}

int alerts_acknowledge(struct store *store, const char *which)
{
    const int count = choose(store, which);
    db_script(store, "UPDATE alerts SET acknowledged_severity = severity WHERE alert_id IN chosen");
    return count;
}

int alerts_close(struct store *store, const char *which, double now)
{
    const int count = choose(store, which);
    db_run(store,
           "UPDATE alerts SET cleared_time = ?, detail = 'closed by hand' WHERE alert_id IN chosen",
           DB_VALUES(db_figure(now)));
    db_script(store, "DELETE FROM alert_notices WHERE alert_id IN chosen");
    return count;
}
