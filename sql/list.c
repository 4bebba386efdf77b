/* list.c - the history of jobs. */
#include "config.h"

#include "common/slurm/hostlist.h"
#include "sql/jobrows.h"
#include "sql/list.h"
#include "sql/packs.h"

#include <float.h>

#define CPU_EFFICIENCY "cpu_seconds / (covered_cpus * wall_seconds)"
#define LAST_SEEN "coalesce(end_time, start_time)"
/* As the index jobs_live spells it. */
#define IS_LIVE "(state = 'RUNNING' OR state = 'SUSPENDED' OR state = 'PENDING')"
#define HEALTH "(SELECT health_score FROM job_summary WHERE run_id = jobs.run_id)"

static const struct listed {
    const char *key;
    const char *value; /* NULL for the column of that name */
    const char *order; /* NULL for the value's own */
} listed[] = {
    {"id", "job_id",
     "CAST(job_id AS INTEGER) * 1e7 + coalesce(CAST(array_task AS INTEGER), het_offset, 0)"},
    {.key = "raw_id"},
    {.key = "cluster"},
    {"name", "job_name", "job_name COLLATE NOCASE"},
    {.key = "user", .value = "user_name"},
    {.key = "uid"},
    {.key = "tag"},
    {.key = "partition"},
    {.key = "account"},
    {.key = "state"},
    {.key = "exit_code"},
    {.key = "signal"},
    {.key = "submit_time"},
    {.key = "start_time"},
    {.key = "end_time"},
    {.key = "wall_seconds"},
    {.key = "limit_seconds"},
    {.key = "nodes"},
    {.key = "covered_nodes"},
    {.key = "cpus"},
    {.key = "cpu_seconds"},
    {.key = "cpu_efficiency", .value = CPU_EFFICIENCY},
    {.key = "memory_peak_bytes"},
    {.key = "memory_requested_bytes"},
    {.key = "memory_efficiency", .value = "1.0 * memory_peak_bytes / covered_memory_bytes"},
    {.key = "read_bytes"},
    {.key = "write_bytes"},
    {.key = "qos"},
    {.key = "node_list"},
    {.key = "gpus"},
    {.key = "wait_seconds", .value = "max(start_time - submit_time, 0)"},
    {.key = "idle_cpu_seconds", .value = "max(covered_cpus * wall_seconds - cpu_seconds, 0)"},
    {.key = "time_efficiency", .value = "wall_seconds / limit_seconds"},
    {.key = "waiting_tasks"},
    {.key = "source", .value = "use_source"},
};

const char *store_job_key(size_t index)
{
    return index < ARRAY_SIZE(listed) ? listed[index].key : NULL;
}

static const char *value_of(const struct listed *column)
{
    return column->value ? column->value : column->key;
}

static const struct listed *find_listed(struct store *store, const char *key)
{
    static const struct listed health = {.key = LIST_HEALTH, .value = HEALTH};
    if (same(key, health.key))
        return &health;
    for (size_t i = 0; i < ARRAY_SIZE(listed); i++) {
        if (same(listed[i].key, key))
            return &listed[i];
    }
    db_fail(store, "a job has no \"%.40s\"", key);
    return listed;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void free_hosts(void *hosts)
{
    hostlist_clear(hosts);
    free(hosts);
}

static bool is_wanted(const struct hostlist *wanted, const char *name)
{
    return bsearch(&name, wanted->names, wanted->count, sizeof(char *), by_name) != NULL;
}

/* has_wanted_node(LIST) in SQL. */
static void has_wanted_node(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const struct hostlist *wanted = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(values[0]);
    bool found = text && is_wanted(wanted, text);
    struct hostlist hosts = {0};
    if (text && strpbrk(text, "[,"))
        hostlist_expand(&hosts, text);
    for (size_t i = 0; !found && i < hosts.count; i++)
        found = is_wanted(wanted, hosts.names[i]);
    hostlist_clear(&hosts);
    sqlite3_result_int(context, found);
}

static void add_nodes(struct store *store, sqlite3_str *sql, const char *nodes)
{
    struct hostlist *wanted = calloc(1, sizeof(*wanted));
    if (!wanted || hostlist_expand(wanted, nodes) != 0) {
        free(wanted);
        db_fail(store, "\"%.60s\" is not a list of nodes", nodes);
        return;
    }
    qsort(wanted->names, wanted->count, sizeof(char *), by_name);
    if (sqlite3_create_function_v2(store->db, "has_wanted_node", 1, SQLITE_UTF8, wanted,
                                   has_wanted_node, NULL, NULL, free_hosts) != SQLITE_OK)
        db_fail_from_sqlite(store);
    sqlite3_str_appendall(sql, " AND CASE WHEN node_list NOTNULL THEN has_wanted_node(node_list)"
                               " ELSE EXISTS (SELECT 1 FROM job_records WHERE run_id = jobs.run_id"
                               " AND has_wanted_node(node)) END");
}

/* "a, b" becomes " IN ('a','b')". */
static void add_words(sqlite3_str *sql, const char *words)
{
    sqlite3_str_appendall(sql, " IN (");
    for (const char *gap = ""; *(words += strspn(words, ", ")); gap = ",") {
        const size_t length = strcspn(words, ", ");
        sqlite3_str_appendf(sql, "%s'%.*q'", gap, (int)length, words);
        words += length;
    }
    sqlite3_str_appendall(sql, ")");
}

static void add_choice(sqlite3_str *sql, const char *column, const char *words)
{
    if (!words)
        return;
    sqlite3_str_appendf(sql, " AND %s COLLATE NOCASE", column);
    add_words(sql, words);
}

static void add_users(sqlite3_str *sql, const char *users)
{
    sqlite3_str_appendf(sql, " AND (user_name = %Q OR user_name", users);
    add_words(sql, users);
    sqlite3_str_appendall(sql, " OR uid");
    add_words(sql, users);
    sqlite3_str_appendall(sql, ")");
}

/* A job that waits counts when it was submitted. One that runs counts until its limit: an old
 * export leaves rows that say RUNNING for good. */
static void add_times(sqlite3_str *sql, const struct job_filter *filter)
{
    if (known(filter->from))
        sqlite3_str_appendf(
            sql,
            " AND (coalesce(end_time, start_time) >= %!.17g"
            " OR (coalesce(end_time, start_time) ISNULL AND submit_time >= %!.17g)"
            " OR (unfinished_at > 0"
            "     AND start_time + max(coalesce(wall_seconds, 0), coalesce(limit_seconds, 0))"
            "         >= %!.17g))",
            filter->from, filter->from, filter->from);
    if (known(filter->to))
        sqlite3_str_appendf(sql, " AND " JOBROWS_MOMENT " < %!.17g", filter->to);
}

/* Than a period and a cluster. */
static bool chooses_more(const struct job_filter *filter)
{
    return filter->user || filter->tag || filter->name || filter->accounts || filter->partitions ||
           filter->qos || filter->states || filter->sources || filter->bound_count || filter->nodes;
}

bool list_is_of_everyone(const struct store *store, const struct job_filter *filter)
{
    return store_shows_all_users(store) && !chooses_more(filter);
}

static bool has_owners(const struct store *store, const struct job_filter *filter)
{
    return filter->user || filter->accounts || !store_shows_all_users(store);
}

#define IN_WEEKS " SELECT run_id FROM jobs WHERE " JOBROWS_WEEK " IN weeks AND "
#define OR_IN_WEEKS " UNION ALL" IN_WEEKS
/* JOBROWS_VISIBLE, in parts that the indexes answer alone. */
#define VISIBLE_IN_WEEKS(and)                                                                      \
    IN_WEEKS "uid = ?1 AND " JOBROWS_OWN and OR_IN_WEEKS                                           \
        "uid ISNULL AND user_name = ?2 AND " JOBROWS_OWN and OR_IN_WEEKS                           \
        "account COLLATE NOCASE IN (SELECT account FROM (" JOBROWS_ACCOUNTS                        \
        ")) AND " JOBROWS_COORDINATED and

/* Those that have jobs, and week 0, which has the jobs that wait. */
static void add_weeks(sqlite3_str *sql, double from)
{
    sqlite3_str_appendf(sql,
                        "WITH RECURSIVE weeks(week) AS" DB_MATERIALIZED "(SELECT 0 UNION ALL"
                        " SELECT (SELECT " JOBROWS_WEEK " FROM jobs WHERE " LAST_SEEN
                        " >= max((week + 1) * 604800, %lld)"
                        " ORDER BY " LAST_SEEN " LIMIT 1) FROM weeks WHERE week < 1e9)",
                        (long long)fmin(fmax(from, 0), 1e15));
}

/* Changes no answer: it names at least the jobs that the other conditions choose, by way of the
 * indexes that begin with the week. */
static void add_shortcut(struct store *store, sqlite3_str *sql, const struct job_filter *filter,
                         double since)
{
    sqlite3_str_appendall(sql, " AND run_id IN (");
    add_weeks(sql, since);
    sqlite3_str_appendf(sql, " SELECT run_id FROM jobs WHERE %s",
                        known(filter->from) ? "unfinished_at > 0" : "0");
    if (known(since) && since != filter->from)
        sqlite3_str_appendall(sql, " UNION ALL SELECT run_id FROM jobs WHERE " IS_LIVE);
    const struct viewer viewer = jobrows_viewer(store);
    if (known(viewer.uid) && !(filter->user && jobrows_coordinates(store, &viewer))) {
        sqlite3_str_appendall(sql, " UNION ALL" VISIBLE_IN_WEEKS(""));
    } else if (filter->user) {
        sqlite3_str_appendf(sql, OR_IN_WEEKS JOBROWS_OWNER " = %Q" OR_IN_WEEKS JOBROWS_OWNER,
                            filter->user);
        add_words(sql, filter->user);
        sqlite3_str_appendall(sql, OR_IN_WEEKS "uid");
        add_words(sql, filter->user);
    } else {
        sqlite3_str_appendall(sql, OR_IN_WEEKS "account COLLATE NOCASE");
        add_words(sql, filter->accounts);
    }
    sqlite3_str_appendall(sql, ")");
}

/* Jobs that ended before since may be left out. */
static void add_conditions_since(struct store *store, sqlite3_str *sql,
                                 const struct job_filter *filter, double since)
{
    const bool is_indexed = has_owners(store, filter) || filter->tag;
    sqlite3_str_appendall(sql, " FROM ");
    /* A sort reads all of the period's rows, which is quicker in the table's own order. */
    if (filter->sort_key && known(filter->from) && !is_indexed && packs_cover(store, filter))
        packs_add_period(sql, filter);
    else
        sqlite3_str_appendall(sql, "jobs");
    sqlite3_str_appendf(sql, " WHERE %s", store_shows_all_users(store) ? "1" : JOBROWS_VISIBLE);
    if (has_owners(store, filter) && !filter->tag)
        add_shortcut(store, sql, filter, since);
    add_times(sql, filter);
    if (filter->user)
        add_users(sql, filter->user);
    if (filter->cluster)
        sqlite3_str_appendf(sql, " AND cluster = %Q", filter->cluster);
    if (filter->tag)
        sqlite3_str_appendf(sql, " AND tag = %Q", filter->tag);
    /* Brackets, which workflow managers put in names, stand for themselves. */
    if (filter->name)
        sqlite3_str_appendf(sql, " AND job_name GLOB replace(%Q, '[', '[[]')", filter->name);
    add_choice(sql, "account", filter->accounts);
    add_choice(sql, "partition", filter->partitions);
    add_choice(sql, "qos", filter->qos);
    add_choice(sql, "state", filter->states);
    add_choice(sql, "use_source", filter->sources);
    for (size_t i = 0; i < filter->bound_count; i++) {
        const struct job_bound *bound = &filter->bounds[i];
        sqlite3_str_appendf(sql, " AND %s %s %!.17g", value_of(find_listed(store, bound->key)),
                            bound->is_upper ? "<=" : ">=", bound->value);
    }
    if (filter->nodes)
        add_nodes(store, sql, filter->nodes);
}

static void add_conditions(struct store *store, sqlite3_str *sql, const struct job_filter *filter)
{
    add_conditions_since(store, sql, filter, filter->from);
}

/* Frees sql. The caller finalizes the statement, which may be NULL. */
static sqlite3_stmt *start_query(struct store *store, sqlite3_str *sql)
{
    char *text = sqlite3_str_finish(sql);
    const struct viewer viewer = jobrows_viewer(store);
    sqlite3_stmt *rows = NULL;
    if (!text)
        db_fail(store, "cannot list the jobs: out of memory");
    else if (!store->failed && sqlite3_prepare_v2(store->db, text, -1, &rows, NULL) != SQLITE_OK)
        db_fail_from_sqlite(store);
    sqlite3_free(text);
    if (rows && known(viewer.uid) &&
        (sqlite3_bind_double(rows, 1, viewer.uid) != SQLITE_OK ||
         sqlite3_bind_text(rows, 2, *viewer.name ? viewer.name : NULL, -1, SQLITE_TRANSIENT) !=
             SQLITE_OK))
        db_fail_from_sqlite(store);
    return rows;
}

sqlite3_stmt *list_select(struct store *store, const char *columns, const struct job_filter *filter)
{
    sqlite3_str *sql = sqlite3_str_new(store->db);
    sqlite3_str_appendf(sql, "SELECT %s", columns);
    add_conditions(store, sql, filter);
    return start_query(store, sql);
}

static sqlite3_stmt *select_visible(struct store *store, const char *column, const char *cluster)
{
    sqlite3_str *sql = sqlite3_str_new(store->db);
    add_weeks(sql, 0);
    sqlite3_str_appendf(sql, " SELECT %s FROM (%s)", column,
                        VISIBLE_IN_WEEKS(" AND (?3 ISNULL OR cluster = ?3)"));
    sqlite3_stmt *rows = start_query(store, sql);
    if (rows && sqlite3_bind_text(rows, 3, cluster, -1, SQLITE_STATIC) != SQLITE_OK)
        db_fail_from_sqlite(store);
    return rows;
}

sqlite3_stmt *list_visible_runs(struct store *store)
{
    return select_visible(store, "run_id", store->only_cluster);
}

int store_count_jobs(struct store *store, const struct job_filter *filter, size_t *count,
                     struct errtext *err)
{
    const bool is_all_visible = !store_shows_all_users(store) && !chooses_more(filter) &&
                                !known(filter->from) && !known(filter->to);
    sqlite3_stmt *row = is_all_visible
                            ? select_visible(store, "count(DISTINCT run_id)", filter->cluster)
                            : list_select(store, "count(*)", filter);
    *count = db_next(store, row) ? (size_t)sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    return db_finish(store, err);
}

static void visit_rows(struct store *store, sqlite3_stmt *rows, job_visit_f visit, void *context)
{
    while (db_next(store, rows)) {
        cJSON *job = jobrows_to_json(store, rows);
        if (job)
            visit(context, job);
        cJSON_Delete(job);
    }
}

/* What was not measured comes last either way: NULL is below all values, and a blob above. */
static void add_order(struct store *store, sqlite3_str *sql, const struct job_filter *filter,
                      const char *by_time)
{
    sqlite3_str_appendall(sql, " ORDER BY ");
    if (filter->sort_key) {
        const struct listed *column = find_listed(store, filter->sort_key);
        sqlite3_str_appendf(sql, filter->descending ? "%s DESC, " : "coalesce(%s, x''), ",
                            column->order ? column->order : value_of(column));
        by_time = "ASC";
    }
    sqlite3_str_appendf(sql, JOBROWS_MOMENT " %s, run_id %s", by_time, by_time);
}

static sqlite3_str *select_listed(struct store *store)
{
    sqlite3_str *sql = sqlite3_str_new(store->db);
    for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
        sqlite3_str_appendf(sql, "%s %s AS \"%w\"", i ? "," : "SELECT", value_of(&listed[i]),
                            listed[i].key);
    return sql;
}

static void add_page_order(struct store *store, sqlite3_str *sql, const struct job_filter *filter)
{
    if (filter->sort_key)
        add_order(store, sql, filter, "DESC");
    else
        sqlite3_str_appendall(sql,
                              " ORDER BY CASE state WHEN 'RUNNING' THEN 0 WHEN 'SUSPENDED'"
                              " THEN 0 WHEN 'PENDING' THEN 1 ELSE 2 END,"
                              " coalesce(end_time, start_time, submit_time) DESC, run_id DESC");
}

/* Like add_shortcut(), for the first count jobs in the usual order of a page. */
static void add_latest(struct store *store, sqlite3_str *sql, const struct job_filter *filter,
                       size_t count)
{
    struct job_filter any_start = *filter;
    any_start.from = UNKNOWN;
    sqlite3_str_appendall(sql, " AND run_id IN (SELECT run_id FROM jobs WHERE " IS_LIVE
                               " UNION ALL SELECT run_id FROM jobs WHERE unfinished_at > 0"
                               " UNION ALL SELECT run_id FROM jobs WHERE " LAST_SEEN " ISNULL"
                               " UNION ALL SELECT * FROM (SELECT run_id");
    add_conditions(store, sql, &any_start);
    sqlite3_str_appendf(sql,
                        " AND NOT " IS_LIVE " AND " LAST_SEEN " >= %!.17g"
                        " ORDER BY " LAST_SEEN " DESC, run_id DESC LIMIT %lld))",
                        known_or(filter->from, -1e300), (long long)count);
}

/* A time since which count of the filter's jobs have ended, or else the filter's own. */
static double start_of_latest(struct store *store, const struct job_filter *filter, size_t count)
{
    enum { WEEK = 604800, LONGEST_TRY = 16 * WEEK };
    const double end =
        fmin(filter->to, (double)db_run(store, "SELECT max(" LAST_SEEN ") FROM jobs", NULL));
    struct job_filter recent = *filter;
    for (int span = WEEK; span <= LONGEST_TRY && !(end - 2 * span < filter->from); span *= 4) {
        recent.from = end - span;
        sqlite3_str *sql = sqlite3_str_new(store->db);
        sqlite3_str_appendall(sql, "SELECT count(*)");
        add_conditions(store, sql, &recent);
        sqlite3_str_appendf(sql, " AND NOT " IS_LIVE " AND " LAST_SEEN " >= %!.17g", recent.from);
        sqlite3_stmt *row = start_query(store, sql);
        const bool has_enough =
            db_next(store, row) && (size_t)sqlite3_column_int64(row, 0) >= count;
        sqlite3_finalize(row);
        if (has_enough)
            return recent.from;
    }
    return filter->from;
}

sqlite3_stmt *list_page(struct store *store, const struct job_filter *filter, size_t offset,
                        size_t limit)
{
    sqlite3_str *sql = select_listed(store);
    sqlite3_str_appendall(sql, ", reason, " HEALTH " AS " LIST_HEALTH ", run_id"
                               " FROM jobs WHERE run_id IN (SELECT run_id");
    const bool is_of_owners = has_owners(store, filter);
    add_conditions_since(store, sql, filter,
                         !filter->sort_key && is_of_owners
                             ? start_of_latest(store, filter, offset + limit)
                             : filter->from);
    if (!filter->sort_key && !is_of_owners)
        add_latest(store, sql, filter, offset + limit);
    add_page_order(store, sql, filter);
    sqlite3_str_appendf(sql, " LIMIT %lld OFFSET %lld)", (long long)limit, (long long)offset);
    add_page_order(store, sql, filter);
    return start_query(store, sql);
}

int store_list_jobs(struct store *store, const struct job_filter *filter, size_t limit,
                    job_visit_f visit, void *context, struct errtext *err)
{
    sqlite3_str *sql = select_listed(store);
    if (limit > 0)
        sqlite3_str_appendall(sql, " FROM jobs WHERE run_id IN (SELECT run_id");
    add_conditions(store, sql, filter);
    if (limit > 0) {
        add_order(store, sql, filter, "DESC");
        sqlite3_str_appendf(sql, " LIMIT %lld)", (long long)limit);
    }
    add_order(store, sql, filter, "ASC");
    sqlite3_stmt *rows = start_query(store, sql);
    visit_rows(store, rows, visit, context);
    sqlite3_finalize(rows);
    return db_finish(store, err);
}

#define MEMBERS                                                                                    \
    "SELECT job_id AS id, cluster, job_name AS name, user_name AS user, uid, state, exit_code,"    \
    " submit_time, start_time, wall_seconds,"                                                      \
    " nullif(limit_seconds, 0) AS limit_seconds, covered_cpus, cpu_seconds, " CPU_EFFICIENCY       \
    " AS cpu_efficiency, memory_peak_bytes, memory_requested_bytes, read_bytes, write_bytes,"      \
    " waiting_tasks, use_source AS source,"                                                        \
    " coalesce((SELECT min(node) FROM job_records WHERE run_id = jobs.run_id), node_list) AS node" \
    " FROM jobs WHERE " JOBROWS_VISIBLE                                                            \
    " AND coalesce(end_time, start_time, submit_time, 0) >= ?4 AND coalesce(" JOBROWS_MOMENT       \
    ", 0) < ?5"

int store_list_members(struct store *store, const struct member_query *query, job_visit_f visit,
                       void *context, struct errtext *err)
{
    static const char of_array[] = MEMBERS " AND array_id = ?3 LIMIT ?6",
                      of_tag[] = MEMBERS " AND tag = ?3 LIMIT ?6";
    const struct viewer viewer = jobrows_viewer(store);
    sqlite3_stmt *rows = db_query(
        store, query->array_id ? of_array : of_tag,
        DB_VALUES(VIEWER_VALUES(&viewer), db_text(query->array_id ? query->array_id : query->tag),
                  db_figure(known_or(query->from, -DBL_MAX)),
                  db_figure(known_or(query->to, DBL_MAX)), db_figure((double)query->limit)));
    visit_rows(store, rows, visit, context);
    return db_finish(store, err);
}
