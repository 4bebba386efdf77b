#include "config.h"

#include "sql/jobrows.h"
#include "sql/repeats.h"

/* As the index jobs_by_last_seen has it. */
#define ENDED "coalesce(end_time, start_time)"
#define MONTH "30 * 86400"
#define WHO "coalesce(user_name, uid)"
#define SAME_JOB "cluster, " WHO ", " JOBROWS_NAME ", work_dir, array_task, nodes, cpus, gpus"
/* Equal wherever SAME_JOB is, and without the NULLs that IN would not match. */
#define SIMILAR_JOB JOBROWS_OWNER ", " JOBROWS_NAME ", coalesce(work_dir, ''), coalesce(cpus, 0)"
#define OF_RUN(columns) "(SELECT " columns " FROM jobs WHERE run_id = ?3)"

static cJSON *rows_as_json(struct store *store, const char *sql, const struct db_value *values,
                           struct errtext *err)
{
    cJSON *array = cJSON_CreateArray();
    if (!array)
        db_fail(store, "cannot read the jobs: out of memory");
    sqlite3_stmt *rows = db_query(store, sql, values);
    while (db_next(store, rows))
        cJSON_AddItemToArray(array, jobrows_to_json(store, rows));
    if (db_finish(store, err) == 0)
        return array;
    cJSON_Delete(array);
    return NULL;
}

static cJSON *rows_about_run(struct store *store, const char *sql, int64_t run_id,
                             struct errtext *err)
{
    const struct viewer viewer = jobrows_viewer(store);
    return rows_as_json(store, sql, DB_VALUES(VIEWER_VALUES(&viewer), db_integer(run_id)), err);
}

/* The + drops a column's affinity, with which SQLite would not seek in the index. */
cJSON *repeats_earlier(struct store *store, int64_t run_id, struct errtext *err)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT * FROM jobs WHERE " JOBROWS_OF(OF_RUN(WHO))
        " AND " JOBROWS_NAME " = " OF_RUN("coalesce(workflow_name, job_name)")
        " AND end_time <= " OF_RUN("+start_time") " AND state = 'COMPLETED' AND wall_seconds > 0"
        " AND run_id != ?3 AND (" SAME_JOB ") IS " OF_RUN(SAME_JOB) " AND " JOBROWS_VISIBLE
        " ORDER BY " JOBROWS_WEEK " DESC, end_time DESC LIMIT 20";
    /* clang-format on */
    return rows_about_run(store, sql, run_id, err);
}

cJSON *repeats_neighbours(struct store *store, int64_t run_id, struct errtext *err)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT job_id AS id FROM jobs WHERE (cluster, node_list) IS " OF_RUN("cluster, node_list")
        " AND node_list NOT NULL AND " WHO " != " OF_RUN(WHO)
        " AND " ENDED " BETWEEN " OF_RUN("start_time - " MONTH) " AND " OF_RUN("end_time + " MONTH)
        " AND min(coalesce(end_time, start_time + wall_seconds), " OF_RUN("end_time") ")"
        "   - max(start_time, " OF_RUN("start_time") ") >= " OF_RUN("wall_seconds / 2")
        " ORDER BY start_time LIMIT 10";
    /* clang-format on */
    return rows_about_run(store, sql, run_id, err);
}

/* A job is steady if its other nodes' times deviate by at most 15% of their mean. Whatever slows
 * all nodes at once makes every job unsteady, and so blames no node. */
cJSON *repeats_slow_nodes(struct store *store, const struct slow_query *query, struct errtext *err)
{
    static const char sql[] =
        "WITH runs AS (SELECT cluster, node_list AS node, " WHO " AS who, end_time,"
        "  wall_seconds AS wall, count(*) OVER job - count(*) OVER here AS elsewhere,"
        "  total(wall_seconds) OVER job - total(wall_seconds) OVER here AS walls,"
        "  total(wall_seconds * wall_seconds) OVER job"
        "   - total(wall_seconds * wall_seconds) OVER here AS squares"
        " FROM jobs WHERE " ENDED " >= ?3 - " MONTH " AND " ENDED " < ?4"
        "  AND (?1 IS NULL OR cluster = ?1) AND " WHO " IS NOT ?2 AND job_name NOT NULL"
        "  AND state = 'COMPLETED' AND nodes = 1 AND node_list NOT NULL AND wall_seconds >= 60"
        "  AND (" SIMILAR_JOB ") IN (SELECT " SIMILAR_JOB " FROM jobs"
        "   WHERE " ENDED " >= ?3 AND " ENDED " < ?4)"
        " WINDOW here AS (PARTITION BY " SAME_JOB ", node_list),"
        "  job AS (PARTITION BY " SAME_JOB ")),"
        " judged AS (SELECT cluster, node, who, wall * elsewhere / walls AS factor FROM runs"
        "  WHERE end_time >= ?3 AND elsewhere >= 3"
        "  AND squares * elsewhere <= (1 + 0.15 * 0.15) * walls * walls)"
        "SELECT cluster, node, count(*) AS runs, sum(factor >= 1.3) AS slow_runs,"
        " count(DISTINCT CASE WHEN factor >= 1.3 THEN who END) AS users,"
        " round(avg(factor), 3) AS slowdown FROM judged GROUP BY cluster, node"
        " HAVING slow_runs >= 3 AND slow_runs >= 0.75 * runs AND users >= 2"
        " ORDER BY slowdown DESC, node";
    return rows_as_json(store, sql,
                        DB_VALUES(db_text(query->cluster), db_text(query->except_user),
                                  db_figure(query->from), db_figure(query->to)),
                        err);
}
