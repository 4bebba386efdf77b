#include "config.h"

#include "reporter/alerts/rules.h"

#include "common/slurm/hostlist.h"
#include "common/units.h"
#include "reporter/alerts/disks.h"

#include <ctype.h>

/* Noisy figures are means over this long at least. */
enum { LEAST_WINDOW_SECONDS = 300 };

/* The slack is for clocks that run a little ahead. */
#define FRESH " time BETWEEN ?1 AND ?2 + 300"
#define NO_USER ", NULL, NULL"

#define NFS_MEAN(column)                                                                           \
    "SELECT cluster, node, mount, max(time),"                                                      \
    " sum(" column " * operations_per_second * seconds) / sum(operations_per_second * seconds),"   \
    " sum(operations_per_second * seconds) >= 100, NULL" NO_USER " FROM nfs_stats WHERE" FRESH     \
    " AND " column " NOT NULL GROUP BY cluster, node, mount"

/* Beside max(), SQLite takes the other columns from the row that has it. */
#define WORST_GPU(figure)                                                                          \
    "SELECT cluster, node, '', time, max(mean), 1, 'GPU ' || bus_id" NO_USER                       \
    " FROM (SELECT cluster, node, bus_id, max(time) AS time, avg(" figure ") AS mean"              \
    " FROM gpu_stats WHERE" FRESH " GROUP BY cluster, node, bus_id, uuid) GROUP BY cluster, node"

#define LATEST_NODES                                                                               \
    " (SELECT cluster, node, max(time) AS time, state, reason, unavailable, cpus, load"            \
    " FROM node_state WHERE" FRESH " GROUP BY cluster, node)"

static const char memory[] =
    "SELECT cluster, node, '', max(time), avg(1 - 1.0 * available_bytes / total_bytes), 1,"
    " NULL" NO_USER " FROM meminfo WHERE" FRESH " GROUP BY cluster, node";

/* Slurm's figure stands in on a node that has no collector. Jobs that keep their CPUs busy are no
 * fault, so where they explain the load, with a little for the system, only the rest counts. The
 * load lags behind a job's end, so the most that was allocated lately does. */
static const char load[] =
    "WITH loads AS (SELECT cluster, node, time, load, cpus, min(rank) FROM ("
    " SELECT cluster, node, time, load_5 AS load, cpus, 1 AS rank FROM"
    "  (SELECT cluster, node, max(time) AS time, load_5 FROM vmstat WHERE" FRESH " GROUP BY 1, 2)"
    "  JOIN (SELECT cluster, node, max(cpus) AS cpus FROM mpstat_summary WHERE" FRESH
    "  GROUP BY 1, 2) USING (cluster, node)"
    " UNION ALL SELECT cluster, node, time, load, cpus, 2 FROM" LATEST_NODES
    "  WHERE NOT unavailable) WHERE load / cpus NOT NULL GROUP BY cluster, node),"
    " judged AS (SELECT *, CASE WHEN given > 0 AND load <= 1.1 * given + 0.5 THEN given END AS due"
    "  FROM loads LEFT JOIN (SELECT cluster, node, max(allocated_cpus) AS given FROM node_state"
    "   WHERE" FRESH " GROUP BY 1, 2) USING (cluster, node))"
    " SELECT cluster, node, '', time, max(0, load - coalesce(due, 0)) / cpus, due ISNULL,"
    "  'beyond the ' || CAST(due AS INTEGER) || ' that Slurm allocated'" NO_USER " FROM judged";

static const char node_out[] =
    "SELECT cluster, node, '', time, CASE WHEN NOT unavailable THEN 0"
    "  WHEN instr('+' || state, '+DOWN') OR instr(state, 'NOT_RESPONDING') THEN 2"
    "  WHEN unavailable THEN 1 END, 1,"
    " CASE WHEN unavailable THEN state || coalesce(': ' || reason, '') END" NO_USER
    " FROM" LATEST_NODES;

/* As in nomad status, a monitor does not speak for a daemon, and 30 days mean retirement. */
static const char node_silent[] =
    "SELECT cluster, node, '', ?2,"
    " CASE WHEN node IS NOT ?3 AND ?2 - time > 3 * seconds + 60 THEN (?2 - time) / 60 ELSE 0 END,"
    " 1, NULL" NO_USER " FROM (SELECT cluster, node, max(time) AS time,"
    "  min(interval_seconds) AS seconds FROM collectors WHERE collector != 'monitor' GROUP BY 1, 2)"
    " WHERE seconds NOT NULL AND time > ?2 - 30 * 86400 AND (cluster, node) NOT IN"
    "  (SELECT cluster, node FROM" LATEST_NODES " WHERE instr(state, 'POWERED_DOWN')"
    "   OR instr(state, 'POWERING'))";

#define FAILED " state IN ('FAILED', 'NODE_FAIL', 'BOOT_FAIL')"
#define ENDED_SINCE(seconds)                                                                       \
    " coalesce(end_time, start_time) BETWEEN ?2 - " seconds " AND ?2 + 300 AND (" FAILED           \
    " OR state IN ('COMPLETED', 'TIMEOUT', 'OUT_OF_MEMORY'))"
#define JOBS_CLUSTER " coalesce(cluster, '')"

static const char failure_rate[] =
    "SELECT" JOBS_CLUSTER ", '', '', max(end_time), avg(" FAILED "), count(*) >= 20,"
    " sum(" FAILED ") || ' of ' || count(*)" NO_USER
    " FROM jobs WHERE" ENDED_SINCE("3600") " GROUP BY 1";

/* One user's broken script, or a fault of the whole cluster, is not the node's doing. */
/* clang-format off */
static const char node_failures[] =
    "WITH ended AS (SELECT run_id," JOBS_CLUSTER " AS cluster, end_time," FAILED " AS failed,"
    "  coalesce(user_name, uid) AS who FROM jobs WHERE" ENDED_SINCE("21600") "),"
    " whole AS (SELECT cluster, count(*) AS all_jobs, sum(failed) AS all_failed FROM ended"
    "  GROUP BY cluster)"
    " SELECT cluster, node, '', time, 1.0 * failed / jobs, failed >= 5 AND users >= 2"
    "  AND all_jobs > jobs AND failed * (all_jobs - jobs) >= 2 * jobs * (all_failed - failed),"
    "  failed || ' of ' || jobs" NO_USER
    " FROM (SELECT cluster, node, max(end_time) AS time, count(*) AS jobs, sum(failed) AS failed,"
    "  count(DISTINCT CASE WHEN failed THEN who END) AS users"
    "  FROM ended JOIN job_nodes USING (run_id) GROUP BY cluster, node) JOIN whole USING (cluster)";
/* clang-format on */

static const char backlog[] =
    "SELECT cluster, '', '', time,"
    " CASE WHEN pending_jobs = 0 THEN 0 ELSE pending_cpu_seconds / cpus / 3600 END, 1,"
    " 'waiting jobs: ' || CAST(pending_jobs AS INTEGER)" NO_USER
    " FROM (SELECT cluster, max(time) AS time, pending_jobs, pending_cpu_seconds FROM queue_state"
    "  WHERE" FRESH " AND partition = '' GROUP BY cluster)"
    " JOIN (SELECT cluster, sum(cpus) AS cpus FROM" LATEST_NODES " WHERE NOT unavailable"
    "  GROUP BY cluster) USING (cluster)";

#define HOLDS_GPUS " unfinished_at >= ?2 - 1800 AND state = 'RUNNING' AND gpus > 0"

/* Nothing says which of a node's GPUs a running job has. So every GPU of its nodes that is not
 * known to have idled throughout is taken for the job's, and the count is a lower bound. */
static const char idle_gpus[] =
    "WITH cards AS (SELECT cluster, node, max(time) AS time, count(utilization) = count(*)"
    "  AND max(utilization) < 0.01 AND min(time) <= ?2 - 1500 AND max(time) >= ?1 AS idle,"
    "  max(utilization) >= 0.01 AS busy"
    "  FROM gpu_stats WHERE time BETWEEN ?2 - 1800 AND ?2 + 300 GROUP BY 1, 2, bus_id, uuid),"
    " hosts AS (SELECT cluster, node, max(time) AS time, sum(NOT idle) AS doubtful,"
    "  total(busy) AS busy, count(*) AS cards FROM cards GROUP BY 1, 2)"
    " SELECT coalesce(jobs.cluster, ''), '', job_id, min(time), max(0, gpus - sum(doubtful)), 1,"
    "  coalesce(user_name || ', ', '') || 'on ' || node_list, uid, user_name"
    " FROM job_nodes JOIN jobs USING (run_id) LEFT JOIN hosts"
    "  ON hosts.node = job_nodes.node AND hosts.cluster = coalesce(jobs.cluster, '')"
    " WHERE start_time <= ?2 - 1800 GROUP BY run_id"
    " HAVING count(time) = count(*) AND min(time) >= ?1 AND sum(cards) >= gpus"
    "  AND (gpus > sum(doubtful) OR sum(busy) >= gpus)"
    " UNION ALL SELECT cluster, node, object, ?2, 0, 1, 'it has ended', uid, user_name FROM alerts"
    " WHERE rule = 'idle-gpus' AND cleared_time IS NULL AND (SELECT min(unfinished_at IS NULL"
    "  OR state = 'PENDING') FROM jobs WHERE job_id = object"
    "  AND coalesce(jobs.cluster, '') = alerts.cluster)";

struct placing {
    struct store *store;
    double run_id;
};

static bool place_on_node(void *context, const char *name, size_t length)
{
    const struct placing *placing = context;
    char node[HOSTLIST_MAX_NAME];
    snprintf(node, sizeof(node), "%.*s", (int)length, name);
    db_run(placing->store, "INSERT OR IGNORE INTO job_nodes VALUES (?, ?)",
           DB_VALUES(db_figure(placing->run_id), db_text(node)));
    return !placing->store->failed;
}

/* Fills job_nodes, since SQL cannot expand a host list. */
static void place_jobs(const struct survey *survey, const char *sql)
{
    db_script(survey->store, "CREATE TEMP TABLE IF NOT EXISTS job_nodes (run_id INTEGER, node TEXT,"
                             " PRIMARY KEY (run_id, node)) WITHOUT ROWID; DELETE FROM job_nodes");
    sqlite3_stmt *row =
        db_query(survey->store, sql, DB_VALUES(db_figure(survey->from), db_figure(survey->now)));
    while (db_next(survey->store, row)) {
        struct placing placing = {survey->store, db_column_figure(row, 0)};
        if (db_column_text(row, 1))
            hostlist_visit(db_column_text(row, 1), place_on_node, &placing);
    }
}

static void place_ended_jobs(const struct survey *survey)
{
    place_jobs(survey, "SELECT run_id, coalesce(node_list, (SELECT group_concat(node)"
                       " FROM job_records WHERE job_records.run_id = jobs.run_id))"
                       " FROM jobs WHERE" ENDED_SINCE("21600"));
}

static void place_gpu_jobs(const struct survey *survey)
{
    place_jobs(survey, "SELECT run_id, node_list FROM jobs WHERE" HOLDS_GPUS);
}

/* clang-format off */
const struct rule rules[RULE_COUNT] = {
    {.name = "disk", .title = "Disk nearly full", .lead = "", .tail = " used",
     .unit = UNIT_SHARE, .warning = 0.8, .critical = 0.95, .margin = 0.025,
     .collector = "filesystems", .read = disks_read_levels},
    {.name = "disk-filling", .title = "Disk filling", .lead = "full in ", .tail = "",
     .unit = UNIT_HOURS, .warning = 72, .critical = 24, .falls = true, .margin = 0.25,
     .collector = "filesystems", .read = disks_read_forecasts},
    {.name = "nfs-retransmits", .title = "NFS retransmits", .lead = "", .tail = " of calls resent",
     .unit = UNIT_SHARE, .warning = 0.01, .critical = 0.05, .margin = 0.25,
     .collector = "nfs", .sql = NFS_MEAN("retransmit_share")},
    {.name = "nfs-latency", .title = "Slow NFS", .lead = "", .tail = " a round trip",
     .unit = UNIT_SECONDS, .warning = 0.05, .critical = 0.1, .margin = 0.25,
     .collector = "nfs", .sql = NFS_MEAN("round_trip_seconds")},
    {.name = "gpu-heat", .title = "Hot GPU", .lead = "", .tail = " C",
     .unit = UNIT_NUMBER, .warning = 80, .critical = 90, .margin = 0.05,
     .collector = "gpu", .sql = WORST_GPU("temperature_celsius")},
    {.name = "gpu-memory", .title = "GPU memory nearly full", .lead = "", .tail = " used",
     .unit = UNIT_SHARE, .warning = 0.9, .critical = 0.98, .margin = 0.05,
     .collector = "gpu", .sql = WORST_GPU("memory_bytes / memory_total_bytes")},
    {.name = "memory", .title = "Memory nearly full", .lead = "", .tail = " used",
     .unit = UNIT_SHARE, .warning = 0.9, .critical = 0.98, .margin = 0.05,
     .collector = "meminfo", .sql = memory},
    {.name = "load", .title = "High load", .lead = "", .tail = " for each CPU",
     .unit = UNIT_NUMBER, .warning = 0.9, .critical = 1.5, .margin = 0.1,
     .collector = "vmstat", .sql = load},
    {.name = "node-out", .title = "Out of service",
     .unit = UNIT_STATE, .warning = 1, .critical = 2,
     .collector = "node_state", .sql = node_out},
    {.name = "node-silent", .title = "Silent collector", .lead = "not heard for ", .tail = "",
     .unit = UNIT_MINUTES, .warning = 10, .critical = 60,
     .collector = "node_state", .sql = node_silent},
    {.name = "node-failures", .title = "Node fails jobs", .lead = "", .tail = " failed in 6 hours",
     .unit = UNIT_SHARE, .warning = 0.5, .critical = 0.8, .margin = 0.25, .of_jobs = true,
     .collector = "jobs", .read = place_ended_jobs, .sql = node_failures},
    {.name = "failure-rate", .title = "Many jobs fail", .lead = "", .tail = " failed in an hour",
     .unit = UNIT_SHARE, .warning = 0.2, .critical = 0.5, .margin = 0.25, .of_jobs = true,
     .collector = "jobs", .sql = failure_rate},
    {.name = "backlog", .title = "Long queue", .lead = "", .tail = " of work for the whole cluster",
     .unit = UNIT_HOURS, .warning = 72, .critical = 168, .margin = 0.1,
     .collector = "queue", .sql = backlog},
    {.name = "idle-gpus", .title = "Idle GPUs in job", .lead = "", .tail = " idle for 30 minutes",
     .unit = UNIT_NUMBER, .warning = 1, .critical = 4, .of_jobs = true,
     .collector = "gpu", .read = place_gpu_jobs, .sql = idle_gpus},
};
/* clang-format on */

static bool is_spelling_of(const char *name, const char *typed)
{
    for (; *name && *name == (*typed == '_' ? '-' : tolower((unsigned char)*typed)); name++)
        typed++;
    return !*name && !*typed;
}

const struct rule *rule_find(const char *name)
{
    for (size_t i = 0; name && i < RULE_COUNT; i++) {
        if (is_spelling_of(rules[i].name, name))
            return &rules[i];
    }
    return NULL;
}

void rule_survey(const struct rule *rule, struct survey survey)
{
    const double interval = (double)db_run(
        survey.store, "SELECT max(interval_seconds) FROM collectors WHERE collector = ?",
        DB_VALUES(db_text(rule->collector)));
    survey.from = survey.now - fmax(LEAST_WINDOW_SECONDS, 3 * interval + 60);
    if (rule->read)
        rule->read(&survey);
    if (!rule->sql)
        return;
    sqlite3_stmt *row = db_query(
        survey.store, rule->sql,
        DB_VALUES(db_figure(survey.from), db_figure(survey.now), db_text(survey.this_node)));
    while (db_next(survey.store, row)) {
        const struct reading reading = {
            .cluster = db_column_text(row, 0),
            .node = db_column_text(row, 1),
            .object = db_column_text(row, 2),
            .time = db_column_figure(row, 3),
            .value = db_column_figure(row, 4),
            .may_raise = db_column_figure(row, 5) > 0,
            .note = db_column_text(row, 6),
            .uid = db_column_figure(row, 7),
            .user_name = db_column_text(row, 8),
        };
        if (known(reading.time) && known(reading.value))
            survey.take(survey.context, &reading);
    }
}

static struct label label_of(enum rule_unit unit, double value)
{
    if (unit == UNIT_MINUTES || unit == UNIT_HOURS)
        return units_duration(value * (unit == UNIT_HOURS ? 3600 : 60));
    if (unit == UNIT_SHARE)
        return units_label("%g%%", round(value * 1000) / 10);
    if (unit == UNIT_SECONDS)
        return units_label("%.0f ms", value * 1000);
    return units_label("%.3g", value);
}

struct errtext rule_describe(const struct rule *rule, const struct reading *reading)
{
    struct errtext words;
    if (rule->unit == UNIT_STATE) {
        errtext_set(&words, "%s", reading->note ? reading->note : "back in service");
        return words;
    }
    if (isinf(reading->value))
        errtext_set(&words, "no longer in sight of full");
    else if (rule->unit == UNIT_MINUTES && reading->value == 0)
        errtext_set(&words, "heard again");
    else
        errtext_set(&words, "%s%s%s", rule->lead, label_of(rule->unit, reading->value).text,
                    rule->tail);
    if (reading->note)
        errtext_set(&words, "%s (%.200s)", words.text, reading->note);
    return words;
}
