#include "config.h"

#include "sql/clusters.h"
#include "sql/reruns.h"

#include "common/cause.h"
#include "common/jobname.h"
#include "common/text.h"
#include "common/visitor.h"
#include "sql/jobrows.h"

#define OWNER JOBROWS_OWNER
#define NAME JOBROWS_NAME
#define GPUS "coalesce(gpus_requested, gpus, 0)"
#define FAMILY OWNER ", cluster, partition, cpus, " GPUS ", name_stem(" NAME ")"
/* Slurm samples memory every 30 s as a rule, so it may have seen nothing of a shorter run. */
#define TRUSTED_PEAK                                                                               \
    "CASE WHEN nodes = 1 AND memory_peak_bytes > 0"                                                \
    " AND CASE use_source WHEN 'sampler' THEN scope IS NOT 'steps' ELSE wall_seconds >= 60 END"    \
    " THEN memory_peak_bytes + coalesce(swap_peak_bytes, 0) END"
/* Times that lost their seconds are taken at their latest, when they were surely known. */
#define SELECT_RUNS(family)                                                                        \
    "SELECT run_id, job_id, state, " OWNER " = '' OR het_id NOTNULL, submit_time,"                 \
    " start_time + 59 * whole_minutes, end_time + 59 * whole_minutes, wall_seconds,"               \
    " nullif(limit_seconds, 0), nodes, nullif(memory_requested_bytes, 0), " TRUSTED_PEAK ","       \
    " NOT accounted AND scope IS 'steps', " family " AS family"                                    \
    " FROM jobs WHERE " JOBROWS_VISIBLE

static void name_stem(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct jobname name = jobname_read((const char *)sqlite3_value_text(values[0]));
    sqlite3_result_text(context, name.stem, -1, SQLITE_TRANSIENT);
}

static void name_rule(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct jobname name = jobname_read((const char *)sqlite3_value_text(values[0]));
    if (name.rule_at)
        sqlite3_result_text(context, name.stem + name.rule_at, -1, SQLITE_TRANSIENT);
}

/* What all names with the same stem begin with. */
static void name_start(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct jobname name = jobname_read((const char *)sqlite3_value_text(values[0]));
    sqlite3_result_text(context, name.stem, (int)jobname_fixed_length(&name), SQLITE_TRANSIENT);
}

static void add_functions(struct store *store)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    if (sqlite3_create_function(store->db, "name_stem", 1, flags, NULL, name_stem, NULL, NULL) ||
        sqlite3_create_function(store->db, "name_start", 1, flags, NULL, name_start, NULL, NULL) ||
        sqlite3_create_function(store->db, "name_rule", 1, flags, NULL, name_rule, NULL, NULL))
        db_fail_from_sqlite(store);
}

enum rerun_ending reruns_ending(const char *state, double end_time, bool only_steps)
{
    if (!known(end_time) || same(state, "RUNNING") || same(state, "PENDING"))
        return RERUN_UNFINISHED;
    if (same(state, "TIMEOUT"))
        return RERUN_TIMEOUT;
    if (same(state, "OUT_OF_MEMORY"))
        return RERUN_OOM;
    return same(state, "COMPLETED") && !only_steps ? RERUN_COMPLETED : RERUN_CUT;
}

static struct rerun rerun_of(sqlite3_stmt *row, size_t family)
{
    struct rerun run = {.run_id = sqlite3_column_int64(row, 0),
                        .family = family,
                        .stands_alone = sqlite3_column_int(row, 3),
                        .submit_time = db_column_figure(row, 4),
                        .start_time = db_column_figure(row, 5),
                        .end_time = db_column_figure(row, 6),
                        .wall_seconds = db_column_figure(row, 7),
                        .limit_seconds = db_column_figure(row, 8),
                        .nodes = db_column_figure(row, 9),
                        .requested_bytes = db_column_figure(row, 10),
                        .peak_bytes = db_column_figure(row, 11)};
    text_set(&run.job_id, db_column_text(row, 1));
    run.ending = reruns_ending(db_column_text(row, 2), run.end_time, sqlite3_column_int(row, 12));
    return run;
}

static int read_runs(struct store *store, sqlite3_stmt *rows, struct reruns *reruns,
                     struct errtext *err)
{
    *reruns = (struct reruns){0};
    char *family = NULL;
    size_t families = 0;
    while (db_next(store, rows)) {
        if (!same(family, db_column_text(rows, 13))) {
            text_set(&family, db_column_text(rows, 13));
            families++;
        }
        struct rerun *runs = with_room(reruns->runs, reruns->count, sizeof(*runs));
        if (!runs) {
            db_fail(store, "cannot read the jobs: out of memory");
            continue;
        }
        reruns->runs = runs;
        runs[reruns->count++] = rerun_of(rows, families);
    }
    free(family);
    if (db_finish(store, err) == 0)
        return 0;
    reruns_clear(reruns);
    return -1;
}

int reruns_load_all(struct store *store, struct reruns *reruns, struct errtext *err)
{
    static const char sql[] =
        SELECT_RUNS("json_array(" FAMILY ")") " AND (?3 IS NULL OR cluster = ?3)"
                                              " ORDER BY family, nullif(limit_seconds, 0)";
    add_functions(store);
    const struct viewer viewer = jobrows_viewer(store);
    sqlite3_stmt *rows =
        db_query(store, sql, DB_VALUES(VIEWER_VALUES(&viewer), db_text(store->only_cluster)));
    return read_runs(store, rows, reruns, err);
}

static int by_limit(const void *left, const void *right)
{
    const double a = known_or(((const struct rerun *)left)->limit_seconds, 0);
    const double b = known_or(((const struct rerun *)right)->limit_seconds, 0);
    return (a > b) - (a < b);
}

static void sort_family(struct reruns *family)
{
    if (family->count > 1)
        qsort(family->runs, family->count, sizeof(*family->runs), by_limit);
}

const char *reruns_name(const cJSON *row)
{
    const char *name = json_get_text(row, "workflow_name");
    return name ? name : json_get_text(row, "job_name");
}

int reruns_load_family(struct store *store, const cJSON *row, struct reruns *family,
                       struct errtext *err)
{
    /* clang-format off */
    static const char sql[] =
        SELECT_RUNS("NULL") " AND " JOBROWS_OF("coalesce(?3, ?4)")
        " AND " NAME " >= name_start(?5) AND " NAME " < name_start(?5) || x'ffff'"
        " AND name_stem(" NAME ") = name_stem(?5)"
        " AND cluster IS ?6 AND partition IS ?7 AND cpus IS ?8 AND " GPUS " = coalesce(?9, ?10, 0)";
    /* clang-format on */
    add_functions(store);
    const struct viewer viewer = jobrows_viewer(store);
    sqlite3_stmt *rows = db_query(
        store, sql,
        DB_VALUES(VIEWER_VALUES(&viewer), db_text(json_get_text(row, "user_name")),
                  db_figure(json_get_figure(row, "uid")), db_text(reruns_name(row)),
                  db_text(json_get_text(row, "cluster")), db_text(json_get_text(row, "partition")),
                  db_figure(json_get_figure(row, "cpus")),
                  db_figure(json_get_figure(row, "gpus_requested")),
                  db_figure(json_get_figure(row, "gpus"))));
    const int result = read_runs(store, rows, family, err);
    sort_family(family);
    return result;
}

static bool lists(const cJSON *runs, const char *id)
{
    const cJSON *run = runs->child;
    while (run && !same(json_get_text(run, "id"), id))
        run = run->next;
    return run != NULL;
}

cJSON *reruns_before(struct store *store, const cJSON *row, bool of_arrays, int limit,
                     struct errtext *err)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT CASE WHEN ?7 THEN array_id ELSE job_id END AS id, job_name AS name, state,"
        " submit_time, start_time, wall_seconds, cpus,"
        " (SELECT health_score FROM job_summary WHERE run_id = jobs.run_id) AS health"
        " FROM jobs WHERE " JOBROWS_VISIBLE " AND " JOBROWS_OF("coalesce(?3, ?4)")
        " AND " NAME " >= name_start(?5) AND " NAME " < name_start(?5) || x'ffff'"
        " AND name_stem(" NAME ") = name_stem(?5) AND cluster IS ?6 AND start_time NOT NULL"
        " AND CASE WHEN ?7 THEN array_id != ?8 ELSE array_task IS ?9 AND job_id != ?10 END"
        " AND (coalesce(submit_time, start_time), run_id) < (coalesce(?11, ?12), ?13)"
        " ORDER BY " JOBROWS_WEEK " DESC, coalesce(submit_time, start_time) DESC, run_id DESC";
    /* clang-format on */
    add_functions(store);
    cJSON *runs = cJSON_CreateArray();
    if (!runs)
        db_fail(store, "cannot read the jobs: out of memory");
    const struct viewer viewer = jobrows_viewer(store);
    sqlite3_stmt *rows = db_query(
        store, sql,
        DB_VALUES(VIEWER_VALUES(&viewer), db_text(json_get_text(row, "user_name")),
                  db_figure(json_get_figure(row, "uid")), db_text(reruns_name(row)),
                  db_text(json_get_text(row, "cluster")), db_integer(of_arrays),
                  db_text(json_get_text(row, "array_id")),
                  db_text(json_get_text(row, "array_task")), db_text(json_get_text(row, "job_id")),
                  db_figure(json_get_figure(row, "submit_time")),
                  db_figure(json_get_figure(row, "start_time")),
                  db_figure(json_get_figure(row, "run_id"))));
    while (runs && cJSON_GetArraySize(runs) < limit && db_next(store, rows)) {
        if (!lists(runs, db_column_text(rows, 0)))
            cJSON_AddItemToArray(runs, jobrows_to_json(store, rows));
    }
    sqlite3_reset(rows);
    if (db_finish(store, err) == 0)
        return runs;
    cJSON_Delete(runs);
    return NULL;
}

struct rerun *reruns_get(const struct reruns *reruns, int64_t run_id)
{
    for (size_t i = 0; i < reruns->count; i++) {
        if (reruns->runs[i].run_id == run_id)
            return &reruns->runs[i];
    }
    return NULL;
}

int reruns_put(struct reruns *family, const struct rerun *run)
{
    struct rerun *place = reruns_get(family, run->run_id);
    if (!place) {
        struct rerun *runs = with_room(family->runs, family->count, sizeof(*runs));
        if (!runs)
            return -1;
        family->runs = runs;
        place = &runs[family->count++];
        place->job_id = NULL;
    }
    char *job_id = place->job_id;
    *place = *run;
    place->job_id = job_id;
    sort_family(family);
    return 0;
}

void reruns_clear(struct reruns *reruns)
{
    for (size_t i = 0; i < reruns->count; i++)
        free(reruns->runs[i].job_id);
    free(reruns->runs);
    *reruns = (struct reruns){0};
}

/* Each of these gives the latest match of every user, the caller's first. */
#define LATEST_WHERE(match)                                                                        \
    "SELECT coalesce(uid = ?6, user_name = ?7, 0) AS own, *,"                                      \
    " max(coalesce(submit_time, start_time, 0)) AS latest FROM jobs WHERE " JOBROWS_VISIBLE        \
    " AND (?4 IS NULL OR user_name = ?4 OR CAST(uid AS TEXT) = ?4)"                                \
    " AND (?5 IS NULL OR cluster = ?5) AND (" match ")"

/* instr() spares most names the slower functions. */
#define NAMED_LIKE                                                                                 \
    "instr(" NAME ", name_start(?3)) AND (name_stem(" NAME ") = name_stem(?3) OR name_rule(" NAME  \
    ") = ?3)"
#define OWN_FIRST " GROUP BY " OWNER " ORDER BY own DESC, latest DESC"

static cJSON *first_match(struct store *store, const char *sql, const struct rerun_query *query,
                          const struct viewer *viewer)
{
    const struct viewer caller = jobrows_caller();
    sqlite3_stmt *rows =
        db_query(store, sql,
                 DB_VALUES(VIEWER_VALUES(viewer), db_text(query->id ? query->id : query->name),
                           db_text(query->user), db_text(query->cluster), VIEWER_VALUES(&caller)));
    cJSON *row = NULL;
    while (db_next(store, rows)) {
        if (!row) {
            row = jobrows_to_json(store, rows);
        } else if (query->id) {
            cause_note(CAUSE_UNFIT);
            db_fail(store, "several clusters have a job %.48s; choose one%s", query->id,
                    visitor_hint(" with --cluster"));
        } else if (json_get_figure(row, "own") != 1) {
            cause_note(CAUSE_UNFIT);
            db_fail(store, "several users have jobs named like \"%.64s\"; choose one%s",
                    query->name, visitor_hint(" with --user"));
        }
    }
    return row;
}

static cJSON *find_latest(struct store *store, const struct rerun_query *query)
{
    static const char by_id[] =
        LATEST_WHERE("job_id = ?3 OR raw_id = ?3 OR array_id = ?3") " GROUP BY cluster";
    static const char of_user[] =
        LATEST_WHERE(JOBROWS_OF("coalesce(?4, ?7)") " AND " NAMED_LIKE) OWN_FIRST;
    static const char of_anyone[] = LATEST_WHERE(NAMED_LIKE) OWN_FIRST;
    const struct viewer viewer = jobrows_viewer(store);
    cJSON *row = first_match(store, query->id ? by_id : of_user, query, &viewer);
    if (!row && !query->id)
        row = first_match(store, of_anyone, query, &viewer);
    if (row)
        return row;
    store_require_cluster(store, query->cluster);
    db_fail(store, "no job%s %s%.64s%s%s%.48s%s%.48s in %s; \"nomad jobs\" lists those that are",
            known(viewer.uid) ? " of yours" : "", query->id ? "" : "named like \"",
            query->id ? query->id : query->name, query->id ? "" : "\"",
            query->user ? " of user " : "", query->user ? query->user : "",
            query->cluster ? " of cluster " : "", query->cluster ? query->cluster : "",
            db_name(store));
    return NULL;
}

cJSON *reruns_find(struct store *store, const struct rerun_query *query, struct errtext *err)
{
    add_functions(store);
    cJSON *row = find_latest(store, query);
    if (db_finish(store, err) == 0)
        return row;
    cJSON_Delete(row);
    return NULL;
}

static cJSON *only_row(struct store *store, sqlite3_stmt *rows)
{
    cJSON *row = db_next(store, rows) ? jobrows_to_json(store, rows) : NULL;
    sqlite3_reset(rows);
    db_finish(store, &(struct errtext){0});
    return row;
}

/* Slurm's clock and the node's may differ a little. */
cJSON *reruns_row_like(struct store *store, const cJSON *run)
{
    static const char sql[] =
        "SELECT * FROM jobs WHERE " JOBROWS_VISIBLE
        " AND raw_id = ?3 AND coalesce(uid = ?4, user_name = ?5)"
        " AND coalesce(cluster = ?6, 1) AND (submit_time = ?7 OR abs(start_time - ?8) <= 2)";
    const struct viewer viewer = jobrows_viewer(store);
    return only_row(
        store, db_query(store, sql,
                        DB_VALUES(VIEWER_VALUES(&viewer), db_text(json_get_text(run, "raw_id")),
                                  db_figure(json_get_figure(run, "uid")),
                                  db_text(json_get_text(run, "user_name")),
                                  db_text(json_get_text(run, "cluster")),
                                  db_figure(json_get_figure(run, "submit_time")),
                                  db_figure(json_get_figure(run, "start_time")))));
}
