/* totals.c - everyone's jobs, added up by day. Each day of each cluster is given whole or not at
 * all, so that no two answers differ by the jobs of a few people. */
#include "config.h"

#include "common/clock.h"
#include "reporter/views/views.h"
#include "sql/discreet.h"
#include "sql/rollup/rollup.h"

enum { DEFAULT_DAYS = 30, MAX_DAYS = 92 };

/* clang-format off */
static const char of_day[] =
    "SELECT date(?3, 'unixepoch', 'localtime') AS date, cluster, count(*) AS jobs,"
    " total(state = 'COMPLETED') AS completed, sum(cpus * wall_seconds) / 3600 AS core_hours,"
    " sum(gpus * wall_seconds) / 3600 AS gpu_hours,"
    " sum(iif(covered_cpus * wall_seconds > 0, cpu_seconds, NULL))"
    "  / sum(iif(cpu_seconds >= 0, covered_cpus * wall_seconds, NULL)) AS cpu_efficiency,"
    " avg(max(start_time - submit_time, 0)) AS mean_wait_seconds, " DISCREET_MAY_TELL " AS is_open"
    " FROM jobs WHERE coalesce(end_time, start_time) >= ?3 AND coalesce(end_time, start_time) < ?4"
    " AND end_time NOT NULL AND start_time NOT NULL AND state NOT IN ('RUNNING', 'PENDING')"
    " AND (?5 IS NULL OR +cluster = ?5) AND " DISCREET_IN_REACH " GROUP BY +cluster";
/* clang-format on */

/* Returns how many clusters' figures were withheld. */
static size_t add_day(struct store *store, const struct viewer *viewer, double start, cJSON *days)
{
    size_t withheld = 0;
    sqlite3_stmt *rows =
        db_query(store, of_day,
                 DB_VALUES(VIEWER_VALUES(viewer), db_figure(start),
                           db_figure(dates_midnight(start, 1)), db_text(store->only_cluster)));
    while (db_next(store, rows)) {
        cJSON *day = jobrows_to_json(store, rows);
        const bool is_open = json_get_figure(day, "is_open") == 1;
        cJSON_DeleteItemFromObjectCaseSensitive(day, "is_open");
        withheld += !is_open;
        if (!is_open || !cJSON_AddItemToArray(days, day))
            cJSON_Delete(day);
    }
    return withheld;
}

cJSON *view_totals(const struct view_request *request, struct errtext *err)
{
    const struct job_filter *filter = &request->options.filter;
    const double to = dates_midnight(known_or(filter->to - 1, clock_read(CLOCK_REALTIME)), 1);
    const double asked = known_or(filter->from, dates_midnight(to, -DEFAULT_DAYS));
    const double from = dates_midnight(fmax(asked, dates_midnight(to, -MAX_DAYS)), 0);
    const struct viewer viewer = jobrows_viewer(request->store);
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "from_time", from);
    json_add_figure(document, "to_time", to);
    cJSON *days = cJSON_AddArrayToObject(document, "days");
    size_t withheld = 0;
    for (int day = 0; day < MAX_DAYS && dates_midnight(from, day) < to; day++)
        withheld += add_day(request->store, &viewer, dates_midnight(from, day), days);
    json_add_figure(document, "days_withheld", (double)withheld);
    if (db_finish(request->store, err) == 0)
        return document;
    cJSON_Delete(document);
    return NULL;
}
