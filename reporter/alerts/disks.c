#include "config.h"

#include "reporter/alerts/disks.h"

#include "common/mount.h"
#include "common/text.h"
#include "reporter/disk/document.h"
#include "sql/rollup/tables.h"

enum { FORECAST_DISKS = 1000 };

typedef void (*measure_f)(const struct survey *survey, const struct disk *disk,
                          struct reading *reading);

static void copy_row(struct disk *disk, sqlite3_stmt *row)
{
    text_set(&disk->cluster, db_column_text(row, 0));
    text_set(&disk->node, db_column_text(row, 1));
    text_set(&disk->mount, db_column_text(row, 2));
    text_set(&disk->source, db_column_text(row, 3));
    struct mount mount = {.source = db_column_text(row, 3), .type = db_column_text(row, 4)};
    mount_classify(&mount);
    disk->shared = mount.medium == MEDIUM_NETWORK;
    disk->last = (struct disk_reading){db_column_figure(row, 5), db_column_figure(row, 6),
                                       db_column_figure(row, 7), db_column_figure(row, 8),
                                       db_column_figure(row, 9), db_column_figure(row, 10)};
}

static bool is_same_share(const struct disk *disk, sqlite3_stmt *row)
{
    return disk->shared && same(disk->cluster ? disk->cluster : "", db_column_text(row, 0)) &&
           same(disk->mount, db_column_text(row, 2)) && same(disk->source, db_column_text(row, 3));
}

static void read_each(const struct survey *survey, measure_f measure)
{
    static const char sql[] =
        "SELECT cluster, node, mount, source, type, max(time), total_bytes, used_bytes,"
        " available_bytes, inodes, used_inodes FROM filesystems"
        " WHERE time BETWEEN ?1 AND ?2 + 300 AND total_bytes NOT NULL"
        " GROUP BY cluster, mount, node ORDER BY cluster, mount, source, node";
    struct disk disk = {0};
    sqlite3_stmt *row =
        db_query(survey->store, sql, DB_VALUES(db_figure(survey->from), db_figure(survey->now)));
    while (db_next(survey->store, row)) {
        if (is_same_share(&disk, row))
            continue;
        copy_row(&disk, row);
        struct reading reading = {.cluster = db_column_text(row, 0),
                                  .node = disk.shared ? "" : db_column_text(row, 1),
                                  .object = db_column_text(row, 2),
                                  .time = disk.last.time,
                                  .value = UNKNOWN,
                                  .may_raise = true,
                                  .uid = UNKNOWN};
        measure(survey, &disk, &reading);
        if (!isnan(reading.value))
            survey->take(survey->context, &reading);
    }
    free(disk.cluster);
    free(disk.node);
    free(disk.mount);
    free(disk.source);
}

static void measure_level(const struct survey *survey, const struct disk *disk,
                          struct reading *reading)
{
    (void)survey;
    reading->value = disk_fullness(&disk->last);
    if (reading->value == ratio(disk->last.used_inodes, disk->last.inodes))
        reading->note = "inodes";
}

static double hours_left(const struct disk_reading *history, struct fill *fills, size_t count,
                         struct fill (*fill_of)(const struct disk_reading *reading), double now)
{
    for (size_t i = 0; i < count; i++)
        fills[i] = fill_of(&history[i]);
    const struct forecast forecast = forecast_make(fills, count, now);
    if (forecast.outlook == OUTLOOK_FULL)
        return 0;
    if (forecast.outlook == OUTLOOK_FILLING)
        return forecast.seconds_to_full / 3600;
    return forecast.outlook < OUTLOOK_ERRATIC ? INFINITY : UNKNOWN;
}

static void measure_time_left(const struct survey *survey, const struct disk *disk,
                              struct reading *reading)
{
    static const char sql[] = "SELECT interval_seconds FROM collectors"
                              " WHERE cluster = ? AND node = ? AND collector = 'filesystems'";
    const double interval = (double)db_run(
        survey->store, sql, DB_VALUES(db_text(reading->cluster), db_text(disk->node)));
    struct disk_reading *history;
    size_t count;
    struct errtext err;
    if (store_disk_history(survey->store, disk, interval > 0 ? interval : UNKNOWN,
                           disk->last.time - FORECAST_HISTORY_SECONDS, &history, &count, &err)) {
        db_fail(survey->store, "%s", err.text);
        free(history);
        return;
    }
    struct fill *fills = calloc(count, sizeof(*fills));
    if (fills) {
        const double space = hours_left(history, fills, count, disk_fill_of_space, survey->now);
        const double inodes = hours_left(history, fills, count, disk_fill_of_inodes, survey->now);
        /* Steady inodes say nothing of space that cannot be forecast. */
        const bool by_inodes = known(inodes) && !(space <= inodes);
        reading->value = by_inodes ? inodes : space;
        reading->note = by_inodes ? "inodes" : NULL;
        /* One that is full already is for the rule on levels. */
        reading->may_raise = reading->value > 0;
    } else {
        db_fail(survey->store, "cannot forecast %s: out of memory", reading->object);
    }
    free(fills);
    free(history);
}

void disks_read_levels(const struct survey *survey)
{
    read_each(survey, measure_level);
}

static void list_disk(const struct survey *survey, const struct disk *disk, struct reading *reading)
{
    (void)reading;
    db_run(survey->store, "INSERT INTO forecast_disks VALUES (?, ?, ?)",
           DB_VALUES(db_text(disk->node), db_text(disk->mount), db_integer(disk->shared)));
}

/* Fills forecast_disks. On a large site they take turns, unless shared or with an open alert. */
static void choose_disks(const struct survey *survey)
{
    struct store *store = survey->store;
    db_script(store, "CREATE TEMP TABLE forecast_disks (node TEXT, mount TEXT, shared INTEGER)");
    read_each(survey, list_disk);
    const int64_t count =
        db_run(store, "SELECT count(*) FROM forecast_disks WHERE NOT shared", NULL);
    if (count <= FORECAST_DISKS)
        return;
    db_run(store,
           "INSERT INTO bookmarks VALUES ('', 'forecast_turn', 0)"
           " ON CONFLICT (cluster, name) DO UPDATE SET time = time + 1",
           NULL);
    db_run(store,
           "DELETE FROM forecast_disks WHERE NOT shared AND (rowid + (SELECT time FROM bookmarks"
           "  WHERE cluster = '' AND name = 'forecast_turn')) % ? != 0 AND node || ' ' || mount"
           " NOT IN (SELECT node || ' ' || object FROM alerts WHERE rule = 'disk-filling'"
           "  AND cleared_time IS NULL)",
           DB_VALUES(db_figure(ceil((double)count / FORECAST_DISKS))));
}

/* Samples are keyed by time, so each step of one disk's history would pass all other nodes' rows.
 * A temporary copy of the hours that are read raw, keyed by disk, hides the table meanwhile.
 * Without recent roll-ups that copy could be weeks long, so there is none. */
static void key_samples_by_disk(const struct survey *survey)
{
    const double rolled_up = tables_rolled_up_to(survey->store);
    if (rolled_up < survey->now - 2 * DISK_RAW_HISTORY_SECONDS)
        return;
    choose_disks(survey);
    db_scriptf(survey->store,
               "CREATE TEMP TABLE filesystems AS SELECT * FROM main.filesystems WHERE time >= %f"
               " AND +node IN (SELECT node FROM forecast_disks)"
               " AND (+node, +mount) IN (SELECT node, mount FROM forecast_disks);"
               "DROP TABLE forecast_disks;"
               "CREATE INDEX temp.filesystems_by_disk ON filesystems (cluster, node, mount, time)",
               fmin(rolled_up, survey->from - DISK_RAW_HISTORY_SECONDS));
}

void disks_read_forecasts(const struct survey *survey)
{
    key_samples_by_disk(survey);
    read_each(survey, measure_time_left);
    db_script(survey->store, "DROP TABLE IF EXISTS temp.filesystems");
}
