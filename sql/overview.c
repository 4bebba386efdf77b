/* The names of the queries' columns are the keys of the JSON. */
#include "config.h"

#include "sql/overview.h"

#include "common/slurm/hostlist.h"
#include "sql/discreet.h"
#include "sql/disks.h"
#include "sql/fleet.h"
#include "sql/jobrows.h"
#include "sql/recall/recall.h"
#include "sql/rollcall.h"
#include "sql/window.h"

enum { RECENT_SECONDS = 86400 };

#define IN_WINDOW " WHERE" OF_CLUSTER "AND time BETWEEN ?2 AND ?3"
/* Slurm is asked about the whole cluster at once. */
#define AT_ONE_TIME " WHERE" OF_CLUSTER "AND time = ?3"

static const char nodes[] =
    "SELECT nullif(count(*), 0) AS count, sum(kind = 'allocated') AS allocated,"
    " sum(kind = 'mixed') AS mixed, sum(kind = 'idle') AS idle, sum(kind = 'off') AS powered_down,"
    " sum(kind = 'out') AS unavailable, sum(cpus) AS cpus, sum(allocated_cpus) AS allocated_cpus,"
    " sum((kind <> 'out') * cpus) AS usable_cpus, sum(memory_bytes) AS memory_bytes,"
    " sum(allocated_memory_bytes) AS allocated_memory_bytes, sum(gpus) AS gpus,"
    " sum(allocated_gpus) AS allocated_gpus"
    " FROM (SELECT *, iif(unavailable, 'out'," FLEET_USE ") AS kind FROM node_state" AT_ONE_TIME
    ")";

/* clang-format off */
static const char unavailable_nodes[] =
    "SELECT" FLEET_OUTAGE "AS state, " FREE_TEXT("reason") " AS reason, count(*) AS count,"
    " min(reason_time) AS first_time, max(reason_time) AS last_time,"
    " group_concat(node) AS node_list FROM node_state" AT_ONE_TIME " AND unavailable"
    " GROUP BY 1, 2 ORDER BY count DESC, last_time DESC";
/* clang-format on */

/* Beside max(), SQLite takes the other columns from the row that has it. */
static const char cpu[] =
    "SELECT nullif(count(*), 0) AS nodes, sum(cpus) AS cpus, sum(busy * cpus) / sum(cpus) AS busy"
    " FROM (SELECT max(time), cpus, busy FROM mpstat_summary" IN_WINDOW
    " AND busy IS NOT NULL GROUP BY node)";

static const char memory[] =
    "SELECT nullif(count(*), 0) AS nodes, sum(total_bytes) AS total_bytes,"
    " sum(total_bytes - available_bytes) AS used_bytes"
    " FROM (SELECT max(time), total_bytes, available_bytes FROM meminfo" IN_WINDOW
    " AND available_bytes IS NOT NULL GROUP BY node)";

static const char gpus[] =
    "SELECT nullif(count(*), 0) AS count, avg(utilization) AS utilization,"
    " sum(utilization < 0.01) AS idle, sum(power_watts) AS power_watts,"
    " max(temperature_celsius) AS hottest_celsius,"
    " CASE WHEN temperature_celsius IS NOT NULL THEN node END AS hottest_node"
    " FROM (SELECT max(time), node, utilization, power_watts, temperature_celsius"
    " FROM gpu_stats" IN_WINDOW " AND uuid NOT LIKE 'MIG-%' GROUP BY node, bus_id, uuid)";

static const char queue[] =
    "SELECT max(running_jobs) AS running_jobs, running_cpus, pending_jobs, pending_cpus,"
    " pending_cpu_seconds, longest_wait_seconds FROM queue_state" AT_ONE_TIME " AND partition = ''";

static const char partitions[] =
    "SELECT partition AS name, running_jobs, running_cpus, pending_jobs, pending_cpus,"
    " pending_cpu_seconds, longest_wait_seconds FROM queue_state" AT_ONE_TIME
    " AND partition <> '' ORDER BY pending_jobs DESC, name";

static const char reasons[] = "SELECT reason AS name, pending_jobs FROM queue_reasons" AT_ONE_TIME
                              " AND partition = '' ORDER BY pending_jobs DESC, name";

static const struct subject {
    const char *key;
    struct sample_source source;
    const char *figures;
    struct {
        const char *key, *sql;
        const char *table, *columns; /* where they are not the source's */
    } lists[2];
} subjects[] = {
    {"nodes",
     {"node_state", LATEST_OF("node_state", "node"), "node_state",
      "state reason reason_time unavailable cpus allocated_cpus memory_bytes"
      " allocated_memory_bytes gpus allocated_gpus"},
     nodes,
     {{.key = "out", .sql = unavailable_nodes}}},
    {"cpu",
     {"mpstat", LATEST_OF("mpstat_summary", "node"), "mpstat_summary", "cpus busy"},
     cpu,
     {{0}}},
    {"memory",
     {"meminfo", LATEST_OF("meminfo", "node"), "meminfo", "total_bytes available_bytes"},
     memory,
     {{0}}},
    {"gpus",
     {"gpu", LATEST_OF("gpu_stats", "node"), "gpu_stats",
      "utilization power_watts temperature_celsius"},
     gpus,
     {{0}}},
    {"queue",
     {"queue", LATEST_OF("queue_state", "NULL"), "queue_state",
      "running_jobs running_cpus pending_jobs pending_cpus pending_cpu_seconds"
      " longest_wait_seconds"},
     queue,
     {{.key = "partitions", .sql = partitions},
      {"reasons", reasons, "queue_reasons", "pending_jobs"}}},
};

/* However many jobs end in a day, only this many are read. */
#define MOST_JOBS "10000"
#define SEEN "coalesce(end_time, start_time)"
#define LAST_JOBS                                                                                  \
    " FROM jobs WHERE " SEEN " BETWEEN ?4 AND ?5 ORDER BY " SEEN " DESC LIMIT " MOST_JOBS
#define ENDED_JOBS(which)                                                                          \
    " FROM (SELECT cluster, account, job_id, job_name, uid, user_name, state, end_time,"           \
    " wall_seconds, cpu_seconds, covered_cpus * wall_seconds AS held" LAST_JOBS ")"                \
    " WHERE coalesce(cluster, '') IN (?3, '') AND end_time IS NOT NULL"                            \
    " AND state NOT IN ('RUNNING', 'PENDING') AND " which

static const char job_span[] =
    "SELECT CASE WHEN count(*) < " MOST_JOBS " THEN ?4 ELSE min(seen) END AS from_time"
    " FROM (SELECT " SEEN " AS seen" LAST_JOBS ")";

#define COUNTS                                                                                     \
    "SELECT count(*) AS ended, total(state = 'COMPLETED') AS completed,"                           \
    " total(state IN ('FAILED', 'NODE_FAIL', 'BOOT_FAIL')) AS failed,"                             \
    " total(state = 'TIMEOUT') AS timed_out, total(state = 'OUT_OF_MEMORY') AS out_of_memory,"     \
    " total(state = 'CANCELLED') AS cancelled, sum(CASE WHEN held > 0 THEN cpu_seconds END)"       \
    " / sum(CASE WHEN cpu_seconds >= 0 THEN held END) AS cpu_efficiency"

static const char job_counts[] = COUNTS ENDED_JOBS(JOBROWS_VISIBLE);
static const char everyones_counts[] =
    COUNTS ENDED_JOBS(DISCREET_IN_REACH) " GROUP BY NULL HAVING " DISCREET_MAY_TELL;

static const char latest_jobs[] =
    "SELECT job_id AS id, job_name AS name, user_name AS user, uid, state, end_time, wall_seconds,"
    " cpu_seconds / held AS cpu_efficiency" ENDED_JOBS(JOBROWS_VISIBLE) " LIMIT 5";

/* As window_is_overdue(). A node is silent when even its quickest collector is. */
#define TOO_OLD(time) " ?2 - " time " > 3 * interval_seconds + 60"
/* What the hub knows of the host of a row of `runs`. */
#define OF_SENDER(column)                                                                          \
    "(SELECT " column " FROM senders WHERE (cluster, node) = (runs.cluster, runs.node))"
/* By the hub's clock. The hub has already moved a time from the future back to its own. */
#define TRUE_TIME "(time - coalesce(" OF_SENDER("min(clock_ahead_seconds, 0)") ", 0))"
/* The first test spares nearly all rows the second. */
#define OVERDUE " (" TOO_OLD("time") " AND" TOO_OLD(TRUE_TIME) ")"
#define IS_HEARD " NOT" TOO_OLD(OF_SENDER("heard_time"))
#define SENDS_OLD TOO_OLD(OF_SENDER("parcel_time - coalesce(clock_ahead_seconds, 0)"))
/* As ROLLCALL_SERVICE_SECONDS. */
#define IN_SERVICE " time > ?2 - 30 * 86400"
/* nomad monitor is a program of its own, and must not speak for a daemon that has died. */
#define DAEMONS_HEARD                                                                              \
    " (SELECT cluster, node, max(time) AS time, min(interval_seconds) AS interval_seconds"         \
    " FROM collectors WHERE" OF_CLUSTER "AND collector != 'monitor' AND node IN suspects"          \
    " GROUP BY cluster, node) AS runs"

/* The time is of the last run where silent or late, and of the last that stored a row where
 * failing. A node is late if old parcels of its daemon still come. */
/* clang-format off */
static const char collector_problems[] =
    "WITH suspects AS (SELECT value FROM json_each(?4)),"
    " silent AS (SELECT node, " TRUE_TIME " AS time,"
    "  iif(" IS_HEARD " AND" SENDS_OLD ", 'late', 'silent') AS kind"
    "  FROM" DAEMONS_HEARD " WHERE" OVERDUE " AND" IN_SERVICE "),"
    " problems AS (SELECT kind, NULL AS collector, node, time, NULL AS reason"
    "  FROM silent UNION ALL"
    "  SELECT CASE WHEN" OVERDUE " THEN 'silent' ELSE 'failing' END, collector, node,"
    "  CASE WHEN" OVERDUE " THEN " TRUE_TIME " ELSE ok_time END,"
    "  CASE outcome WHEN 'failed' THEN " FREE_TEXT("reason") " END FROM collectors AS runs"
    "  WHERE" OF_CLUSTER "AND (outcome = 'failed' OR" OVERDUE ") AND" IN_SERVICE
    "  AND node IN suspects AND node NOT IN (SELECT node FROM silent))"
    " SELECT kind, collector, count(*) AS count, group_concat(node) AS node_list,"
    " min(time) AS first_time, max(time) AS last_time, min(reason) AS reason"
    " FROM problems GROUP BY kind, collector"
    " ORDER BY collector IS NOT NULL, kind, count DESC, collector";

/* A week, so that a weekend's loss is still there to be seen. */
static const char losses[] =
    "SELECT 'lost' AS kind, NULL AS collector, count(DISTINCT node) AS count,"
    " group_concat(DISTINCT node) AS node_list, min(time) AS first_time, max(time) AS last_time,"
    " " FREE_TEXT("reason") " AS reason, sum(runs) AS runs, sum(records) AS records,"
    " min(from_time) AS from_time, max(to_time) AS to_time"
    " FROM losses WHERE time > ?2 - 7 * 86400 AND" OF_CLUSTER
    "GROUP BY reason ORDER BY records DESC, runs DESC, reason";
/* clang-format on */

static const char skews[] =
    "SELECT 'skewed' AS kind, NULL AS collector, count(*) AS count,"
    " group_concat(node) AS node_list, NULL AS first_time, NULL AS last_time, NULL AS reason,"
    " min(clock_ahead_seconds) AS least_ahead_seconds,"
    " max(clock_ahead_seconds) AS most_ahead_seconds FROM senders WHERE" OF_CLUSTER
    "AND abs(clock_ahead_seconds) >= ?3 AND heard_time > ?2 - 86400"
    " GROUP BY clock_ahead_seconds < 0";

static void add_columns(cJSON *object, sqlite3_stmt *row)
{
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *key = sqlite3_column_name(row, i);
        if (sqlite3_column_type(row, i) != SQLITE_TEXT) {
            json_add_figure(object, key, db_column_figure(row, i));
        } else if (same(key, "node_list")) {
            char *folded = hostlist_fold(db_column_text(row, i));
            json_add_text(object, key, folded);
            free(folded);
        } else {
            json_add_text(object, key, db_column_text(row, i));
        }
    }
}

static void add_figures(struct store *store, cJSON *object, const char *sql,
                        const struct db_value *values)
{
    for (sqlite3_stmt *row = db_query(store, sql, values); db_next(store, row);)
        add_columns(object, row);
}

static void append_rows(struct store *store, cJSON *list, const char *sql,
                        const struct db_value *values)
{
    for (sqlite3_stmt *row = db_query(store, sql, values); db_next(store, row);)
        add_columns(json_append_object(list), row);
}

static void add_list(struct store *store, cJSON *object, const char *key, const char *sql,
                     const struct db_value *values)
{
    append_rows(store, cJSON_AddArrayToObject(object, key), sql, values);
}

static struct window find_samples(struct store *store, const char *cluster, double now,
                                  const struct subject *subject, const struct last_runs *runs)
{
    const struct window window = window_find_by(store, &subject->source, cluster, NULL, now, runs);
    for (size_t i = 0; i < ARRAY_SIZE(subject->lists); i++) {
        const struct recall_ask ask = {.table = subject->lists[i].table,
                                       .columns = subject->lists[i].columns,
                                       .cluster = cluster,
                                       .with_clusterless = true,
                                       .from = window.to,
                                       .to = window.to};
        if (ask.table && !recall_rows(store, &ask))
            return (struct window){UNKNOWN, UNKNOWN, window.interval, recall_trouble(store), NULL};
    }
    return window;
}

static void add_subject(struct store *store, const char *cluster, double now,
                        const struct subject *subject, const struct last_runs *runs, cJSON *object)
{
    const struct window window = find_samples(store, cluster, now, subject, runs);
    window_describe(store, &subject->source, cluster, &window, now, object);
    const struct db_value values[] = {db_text(cluster), db_figure(window.from),
                                      db_figure(window.to)};
    add_figures(store, object, subject->figures, values);
    for (size_t i = 0; i < ARRAY_SIZE(subject->lists) && subject->lists[i].key; i++)
        add_list(store, object, subject->lists[i].key, subject->lists[i].sql, values);
}

static void add_jobs(struct store *store, const char *cluster, double now, cJSON *jobs)
{
    const struct viewer viewer = jobrows_viewer(store);
    struct db_value values[] = {VIEWER_VALUES(&viewer), db_text(cluster),
                                db_figure(now - RECENT_SECONDS),
                                db_figure(now + CLOCK_SLACK_SECONDS)};
    cJSON_AddBoolToObject(jobs, "only_own", known(viewer.uid));
    add_figures(store, jobs, job_span, values);
    add_figures(store, jobs, job_counts, values);
    if (known(viewer.uid)) {
        sqlite3_stmt *row = db_query(store, everyones_counts, values);
        cJSON *everyone = db_next(store, row) ? jobrows_to_json(store, row) : cJSON_CreateNull();
        sqlite3_reset(row);
        cJSON_AddItemToObject(jobs, "everyone", everyone);
    }
    values[3] = db_figure(0);
    add_list(store, jobs, "latest", latest_jobs, values);
}

static void add_collectors(struct store *store, const char *cluster, double now,
                           const struct rollcall *rollcall, cJSON *object)
{
    const struct db_value values[] = {db_text(cluster), db_figure(now),
                                      db_figure(CLOCK_SKEWED_SECONDS), db_text(rollcall->suspects)};
    json_add_figure(object, "nodes", rollcall->nodes);
    json_add_figure(object, "daemons", rollcall->daemons);
    json_add_figure(object, "time", rollcall->time);
    cJSON *problems = cJSON_AddArrayToObject(object, "problems");
    append_rows(store, problems, collector_problems, values);
    append_rows(store, problems, losses, values);
    append_rows(store, problems, skews, values);
}

int store_overview(struct store *store, const char *cluster, double now, cJSON *document,
                   struct last_runs *of_disks, struct errtext *err)
{
    enum { DISKS = ARRAY_SIZE(subjects) };
    struct last_runs runs[DISKS + 1] = {[DISKS].collector = DISK_COLLECTOR};
    for (size_t i = 0; i < DISKS; i++)
        runs[i].collector = subjects[i].source.collector;
    db_script(store, "BEGIN");
    const struct rollcall rollcall = rollcall_take(store, cluster, now, runs, ARRAY_SIZE(runs));
    *of_disks = runs[DISKS];
    for (size_t i = 0; i < DISKS; i++)
        add_subject(store, cluster, now, &subjects[i], &runs[i],
                    json_object_at(document, subjects[i].key));
    add_jobs(store, cluster, now, json_object_at(document, "jobs"));
    add_collectors(store, cluster, now, &rollcall, json_object_at(document, "collectors"));
    free(rollcall.suspects);
    db_script(store, "COMMIT");
    return db_finish(store, err);
}

int store_collector_health(struct store *store, const char *cluster, double now, cJSON *document,
                           struct errtext *err)
{
    static const char each[] =
        "SELECT collector AS name, count(*) AS nodes, sum(NOT overdue AND outcome = 'ok') AS ok,"
        " sum(NOT overdue AND outcome = 'empty') AS empty,"
        " sum(NOT overdue AND outcome = 'absent') AS absent,"
        " sum(NOT overdue AND outcome = 'failed') AS failing, sum(overdue) AS overdue,"
        " max(time) AS time, min(interval_seconds) AS interval_seconds"
        " FROM (SELECT *, CASE WHEN" OVERDUE " THEN 1 ELSE 0 END AS overdue FROM collectors AS runs"
        "  WHERE" OF_CLUSTER "AND" IN_SERVICE ") GROUP BY collector ORDER BY collector";
    db_script(store, "PRAGMA cache_size = -32768; BEGIN");
    cJSON *health = json_object_at(document, "collectors");
    const struct rollcall rollcall = rollcall_take(store, cluster, now, NULL, 0);
    add_collectors(store, cluster, now, &rollcall, health);
    free(rollcall.suspects);
    add_list(store, health, "each", each, DB_VALUES(db_text(cluster), db_figure(now)));
    db_script(store, "COMMIT");
    return db_finish(store, err);
}

int store_list_runs(struct store *store, const char *cluster, double limit, cJSON *document,
                    struct errtext *err)
{
    static const char sql[] = "SELECT * FROM (SELECT time, node, collector, outcome, " FREE_TEXT(
        "reason") " AS reason,"
                  " rows, took_seconds"
                  " FROM collection_log WHERE" OF_CLUSTER "ORDER BY time DESC LIMIT ?2)"
                  " ORDER BY time, node, collector";
    add_list(store, document, "runs", sql, DB_VALUES(db_text(cluster), db_figure(limit)));
    return db_finish(store, err);
}

int store_list_clusters(struct store *store, cJSON *names, struct errtext *err)
{
    /* An import brings clusters that no collector has run for. */
    static const char sql[] =
        "SELECT cluster FROM (SELECT * FROM (SELECT name AS cluster, (SELECT count(*) FROM"
        "  (SELECT 1 FROM collectors WHERE cluster = name LIMIT 20000)) AS runs, 0 AS rows"
        "  FROM cluster_names) WHERE runs > 0"
        " UNION ALL SELECT * FROM (SELECT cluster, 0, 1 FROM jobs"
        "  ORDER BY coalesce(end_time, start_time) DESC LIMIT 500)"
        " UNION ALL SELECT * FROM (SELECT cluster, 0, 1 FROM filesystems"
        "  ORDER BY time DESC LIMIT 500))"
        " WHERE cluster <> '' GROUP BY cluster ORDER BY sum(runs) DESC, sum(rows) DESC, cluster";
    for (sqlite3_stmt *row = db_query(store, sql, NULL); db_next(store, row);)
        cJSON_AddItemToArray(names, cJSON_CreateString(db_column_text(row, 0)));
    return db_finish(store, err);
}
