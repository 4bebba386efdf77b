/* Readings are gathered in a temporary table, so that the write lock is held only to store them. */
#include "config.h"

#include "reporter/alerts/check.h"

#define IS_OPEN " cleared_time IS NULL"

struct judge {
    struct store *store;
    const struct rule *rule;
    const struct thresholds *thresholds;
    double readings;
};

static bool reaches(const struct rule *rule, double value, double threshold)
{
    return rule->falls ? value <= threshold : value >= threshold;
}

static void judge_reading(void *context, const struct reading *reading)
{
    struct judge *judge = context;
    const struct rule *rule = judge->rule;
    const double value = reading->value, warning = judge->thresholds->warning;
    const enum severity severity = !reading->may_raise ? SEVERITY_NONE
                                   : reaches(rule, value, judge->thresholds->critical)
                                       ? SEVERITY_CRITICAL
                                   : reaches(rule, value, warning) ? SEVERITY_WARNING
                                                                   : SEVERITY_NONE;
    const bool calm =
        !reaches(rule, value, warning * (rule->falls ? 1 + rule->margin : 1 - rule->margin));
    const struct errtext detail = rule_describe(rule, reading);
    judge->readings++;
    db_run(judge->store, "INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           DB_VALUES(db_text(rule->name), db_text(reading->cluster), db_text(reading->node),
                     db_text(reading->object), db_integer(severity), db_figure(value),
                     db_figure(rule->falls ? -value : value), db_text(detail.text),
                     db_text(rule->unit == UNIT_STATE ? detail.text : ""), db_figure(reading->uid),
                     db_text(reading->user_name), db_figure(reading->time), db_integer(calm)));
}

/* Where two readings have one key, as two servers' file systems at one path do, the worse counts.
 */
static const char store_readings[] =
    "INSERT INTO alerts (rule, cluster, node, object, severity, value, urgency, detail, cause, uid,"
    " user_name, first_time, measured_time, checked_time, calm_time)"
    " SELECT rule, cluster, node, object, severity, value, urgency, detail, cause, uid, user_name,"
    "  ?1, time, ?1, CASE WHEN calm THEN time END"
    " FROM (SELECT *, max(coalesce(urgency, -1e300)) FROM readings"
    "  GROUP BY rule, cluster, node, object) AS worst"
    " WHERE severity > 0 OR EXISTS (SELECT 1 FROM alerts WHERE" IS_OPEN " AND"
    "  (rule, cluster, node, object) = (worst.rule, worst.cluster, worst.node, worst.object))"
    " ON CONFLICT (rule, cluster, node, object) WHERE" IS_OPEN " DO UPDATE SET"
    " severity = coalesce(nullif(excluded.severity, 0), severity), value = excluded.value,"
    " urgency = excluded.urgency, detail = excluded.detail, cause = excluded.cause,"
    " measured_time = excluded.measured_time, checked_time = ?1,"
    " calm_time = CASE WHEN excluded.calm_time NOT NULL"
    "  THEN coalesce(calm_time, excluded.calm_time) END";

/* By the samples' own times, so that waiting without new ones clears nothing. */
static const char clear_calm[] = "UPDATE alerts SET cleared_time = ?1 WHERE" IS_OPEN
                                 " AND checked_time = ?1 AND measured_time - calm_time >= ?2";

static void drop_rule(struct store *store, const struct rule *rule, double now)
{
    const struct db_value values[] = {db_text(rule->name), db_figure(now)};
    db_run(store,
           "DELETE FROM alert_notices WHERE alert_id IN"
           " (SELECT alert_id FROM alerts WHERE rule = ?1)",
           values);
    db_run(store,
           "UPDATE alerts SET cleared_time = ?2, detail = 'the rule was turned off'"
           " WHERE rule = ?1 AND" IS_OPEN,
           values);
}

static void note_debts(struct store *store, const struct channel *channel)
{
    const struct db_value values[] = {db_text(channel->name), db_integer(channel->least)};
    if (channel->enabled) {
        db_run(store,
               "INSERT OR IGNORE INTO alert_notices (alert_id, channel) SELECT alert_id, ?1"
               " FROM alerts WHERE" IS_OPEN " AND severity >= ?2",
               values);
        return;
    }
    db_run(store, "DELETE FROM alert_notices WHERE channel = ?1", values);
    db_run(store, "DELETE FROM alert_failures WHERE channel = ?1", values);
}

int check_rules(struct store *store, const struct policy *policy, const char *this_node, double now,
                struct check_counts *counts, struct errtext *err)
{
    *counts = (struct check_counts){0};
    db_script(store, "CREATE TEMP TABLE IF NOT EXISTS readings (rule TEXT, cluster TEXT, node TEXT,"
                     " object TEXT, severity INTEGER, value REAL, urgency REAL, detail TEXT,"
                     " cause TEXT, uid INTEGER, user_name TEXT, time REAL, calm INTEGER);"
                     "DELETE FROM readings");
    struct judge judges[RULE_COUNT];
    for (size_t i = 0; i < RULE_COUNT; i++) {
        judges[i] = (struct judge){store, &rules[i], &policy->thresholds[i], 0};
        if (policy->thresholds[i].enabled)
            rule_survey(&rules[i], (struct survey){.store = store,
                                                   .now = now,
                                                   .this_node = this_node,
                                                   .take = judge_reading,
                                                   .context = &judges[i]});
        counts->readings += judges[i].readings;
    }

    const struct db_value times[] = {db_figure(now), db_figure(policy->clear_minutes * 60)};
    db_script(store, "BEGIN IMMEDIATE; DELETE FROM alert_checks");
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (policy->thresholds[i].enabled)
            db_run(
                store, "INSERT INTO alert_checks VALUES (?, ?, ?)",
                DB_VALUES(db_text(rules[i].name), db_figure(now), db_figure(judges[i].readings)));
        else
            drop_rule(store, &rules[i], now);
    }
    db_run(store, store_readings, times);
    counts->raised = (double)db_run(
        store, "SELECT count(*) FROM alerts WHERE" IS_OPEN " AND first_time = ?1", times);
    db_run(store, clear_calm, times);
    counts->cleared = sqlite3_changes(store->db);
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        note_debts(store, &policy->channels[i]);
    db_run(store,
           "DELETE FROM alerts WHERE cleared_time < ?1 - 365 * 86400"
           " AND alert_id NOT IN (SELECT alert_id FROM alert_notices)",
           times);
    db_script(store, "COMMIT");
    return db_finish(store, err);
}
