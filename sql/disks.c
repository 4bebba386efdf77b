#include "config.h"

#include "sql/discreet.h"
#include "sql/disks.h"

#include "common/mount.h"
#include "common/text.h"
#include "sql/recall/recall.h"
#include "sql/rollup/tables.h"
#include "sql/sightings.h"
#include "sql/window.h"

#define HOUR 3600.0

#define FIGURES SIGHTING_FIGURES
#define NAMES SIGHTING_NAMES
#define OF_NODE " AND (?2 IS NULL OR node = ?2)"
#define OF_DISK " cluster = ?1 AND node = ?2 AND mount = ?3"

enum { SPREAD = SIGHTING_FIRST_NAME };

static const struct sample_source source = {
    DISK_COLLECTOR, LATEST_OF("filesystems", "node"), "filesystems",
    "total_bytes used_bytes available_bytes inodes used_inodes"};

double disk_fullness(const struct disk_reading *reading)
{
    return fmax(ratio(reading->used_bytes, reading->used_bytes + reading->available_bytes),
                ratio(reading->used_inodes, reading->inodes));
}

static void take_sighting(struct disk *disk, const struct sighting *seen)
{
    text_set(&disk->cluster, seen->cluster);
    text_set(&disk->node, seen->node);
    text_set(&disk->mount, seen->mount);
    text_set(&disk->type, seen->type);
    text_set(&disk->source, seen->source);
    disk->last = seen->reading;
}

static void start_with(struct disk *disk, const struct sighting *seen)
{
    take_sighting(disk, seen);
    disk->nodes = 1;
    struct mount mount = {.type = seen->type, .source = disk->source};
    mount_classify(&mount);
    disk->shared = mount.medium == MEDIUM_NETWORK;
}

static void append(struct store *store, struct disks *disks, const struct sighting *seen)
{
    struct disk *list = with_room(disks->list, disks->count, sizeof(*list));
    if (!list) {
        db_fail(store, "cannot list the file systems: out of memory");
        return;
    }
    disks->list = list;
    list[disks->count] = (struct disk){0};
    start_with(&list[disks->count++], seen);
}

static void append_row(struct store *store, struct disks *disks, sqlite3_stmt *row)
{
    const struct sighting seen = sighting_read(row);
    append(store, disks, &seen);
}

/* The mount's place in a list that is in their order. */
static size_t place_of(const struct disks *disks, const char *mount)
{
    size_t low = 0;
    for (size_t high = disks->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const char *other = disks->list[middle].mount;
        if (strcmp(other ? other : "", mount) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct store *store, struct disks *disks, size_t place,
                   const struct sighting *seen)
{
    const size_t count = disks->count;
    append(store, disks, seen);
    if (disks->count == count)
        return;
    const struct disk added = disks->list[count];
    memmove(&disks->list[place + 1], &disks->list[place], (count - place) * sizeof(added));
    disks->list[place] = added;
}

/* A shared file system keeps its first node, so that its history is always the same node's. */
static void merge(struct disk *disk, const struct sighting *seen)
{
    disk->nodes++;
    disk->shared = disk->shared && same(disk->source, seen->source);
    if ((!disk->shared || !disk_answered(&disk->last)) &&
        disk_fullness(&seen->reading) > known_or(disk_fullness(&disk->last), -1))
        take_sighting(disk, seen);
}

#define DISK_VALUES(disk)                                                                          \
    db_text((disk)->cluster ? (disk)->cluster : ""), db_text((disk)->node), db_text((disk)->mount)

static bool is_gone(struct store *store, const struct disk *disk)
{
    static const char sql[] =
        "SELECT EXISTS (SELECT 1 FROM collectors WHERE cluster = ?1 AND node = ?2"
        "  AND collector = 'filesystems' AND time > ?4 AND time > coalesce(ok_time, 0))"
        " OR EXISTS (SELECT 1 FROM (SELECT cluster, node FROM filesystems WHERE time > ?4"
        "  AND time <= ?4 + 86400 LIMIT 200000) WHERE cluster = ?1 AND node = ?2)";
    static const char is_of_last_run[] =
        "SELECT 1 FROM collectors WHERE cluster = ?1 AND node = ?2 AND collector = 'filesystems'"
        " AND time = ?4 AND ok_time = ?4";
    const struct db_value *values = DB_VALUES(DISK_VALUES(disk), db_figure(disk->last.time));
    return !db_run(store, is_of_last_run, values) && db_run(store, sql, values);
}

static void judge(struct store *store, struct disk *disk, double interval, double now)
{
    disk->gone = is_gone(store, disk);
    disk->stale = window_is_overdue(&(struct window){.interval = interval}, disk->last.time, now);
}

enum { WIDEST_ROWS = 2000, GAP_SAMPLES = 20000 };
#define WIDEST_RECALL_SECONDS (7 * 24 * HOUR)

/* Ever more of the past, until that makes as many rows. */
static void recall_widely(struct store *store, const struct window *window)
{
    static const char sql[] = "SELECT count(*) FROM (SELECT 1 FROM filesystems"
                              " WHERE time BETWEEN ? AND ? LIMIT ?)";
    struct recall_ask ask = {source.table, source.columns, .from = window->from, .to = window->to};
    if (!known(recall_moved(store, source.table).until))
        return;
    while (ask.to - ask.from < WIDEST_RECALL_SECONDS && recall_rows(store, &ask) &&
           db_run(store, sql,
                  DB_VALUES(db_figure(ask.from), db_figure(ask.to), db_integer(WIDEST_ROWS))) <
               WIDEST_ROWS)
        ask.from = ask.to - 3 * (ask.to - ask.from);
}

/* On a small site that takes in the last hours, with what was unmounted in them. */
static double widened(struct store *store, const struct window *window)
{
    static const char sql[] = "SELECT min(time) FROM (SELECT time FROM filesystems"
                              " WHERE time <= ?1 ORDER BY time DESC LIMIT ?2)";
    recall_widely(store, window);
    const struct db_value *values = DB_VALUES(db_figure(window->to), db_integer(WIDEST_ROWS));
    return fmin(window->from, (double)db_run(store, sql, values));
}

static void clear_disk(struct disk *disk)
{
    free(disk->cluster);
    free(disk->node);
    free(disk->mount);
    free(disk->type);
    free(disk->source);
    *disk = (struct disk){0};
}

/* Such as a home directory that is a file system of its own. */
static void drop_others(struct store *store, struct disks *disks)
{
    size_t kept = 0;
    for (size_t i = 0; i < disks->count; i++) {
        struct disk disk = disks->list[i];
        disks->list[i] = (struct disk){0};
        if (discreet_hides_path(store, disk.mount) || discreet_hides_path(store, disk.source))
            clear_disk(&disk);
        else
            disks->list[kept++] = disk;
    }
    disks->count = kept;
}

struct listing {
    struct store *store;
    struct disks *disks;
    double from; /* what was last seen before this counts only where nothing is newer */
};

static void list_sighting(void *context, const struct sighting *seen)
{
    const struct listing *listing = context;
    struct disks *disks = listing->disks;
    const size_t place = place_of(disks, seen->mount);
    struct disk *disk = place < disks->count ? &disks->list[place] : NULL;
    if (!disk || !same(disk->mount, seen->mount))
        insert(listing->store, disks, place, seen);
    else if (seen->reading.time >= listing->from && disk->last.time >= listing->from)
        merge(disk, seen);
    else if (seen->reading.time > disk->last.time)
        start_with(disk, seen);
}

int store_list_disks(struct store *store, const struct disk_query *query, struct disks *disks,
                     struct errtext *err)
{
    static const char sql[] = "SELECT time," FIGURES "," NAMES " FROM filesystems"
                              " WHERE" OF_CLUSTER OF_NODE " AND time BETWEEN ?3 AND ?4";
    db_script(store, "BEGIN");
    const struct window window =
        query->runs
            ? window_find_by(store, &source, query->cluster, query->node, query->now, query->runs)
            : window_find(store, &source, query->cluster, query->node, query->now);
    *disks = (struct disks){.interval = window.interval};
    sqlite3_stmt *rows =
        db_query(store, sql,
                 DB_VALUES(db_text(query->cluster), db_text(query->node),
                           db_figure(widened(store, &window)), db_figure(window.to)));
    sightings_visit_latest(store, rows, list_sighting,
                           &(struct listing){store, disks, window.from});
    drop_others(store, disks);
    for (size_t i = 0; i < disks->count; i++)
        judge(store, &disks->list[i], window.interval, query->now);
    if (window.trouble)
        errtext_set(&disks->why_none, "%s", window.trouble);
    else if (disks->count == 0 && query->node)
        errtext_set(&disks->why_none, "no samples come from a node \"%s\"", query->node);
    else if (disks->count == 0)
        disks->why_none = window_why_empty(store, &source, query->cluster, &window);
    db_script(store, "COMMIT");
    return db_finish(store, err);
}

/* Before this time there are hourly rows; 0 if there are none. */
static double rolled_up_to(struct store *store)
{
    return tables_has_rollups(store, source.table) ? tables_rolled_up_to(store) : 0;
}

int store_recall_disk(struct store *store, const struct disk_query *query, const char *mount,
                      double from, struct disks *disks, struct errtext *err)
{
#define LAST_AT_MOUNT " WHERE" OF_CLUSTER OF_NODE " AND mount = ?3 AND time BETWEEN ?4 AND ?5"
    static const char raw[] = "SELECT time," FIGURES "," NAMES " FROM filesystems" LAST_AT_MOUNT
                              " ORDER BY time DESC LIMIT 1";
    static const char hourly[] =
        "SELECT time," FIGURES "," NAMES " FROM filesystems_hourly" LAST_AT_MOUNT
        " AND node IN (SELECT node FROM collectors WHERE collector = 'filesystems')"
        " ORDER BY time DESC LIMIT 1";
    const double rolled = rolled_up_to(store);
    const size_t before = disks->count;
    struct db_value values[] = {db_text(query->cluster), db_text(query->node), db_text(mount),
                                db_figure(fmax(from, rolled)), db_figure(query->now)};
    for (sqlite3_stmt *row = db_query(store, raw, values); db_next(store, row);)
        append_row(store, disks, row);
    values[3] = db_figure(from);
    if (disks->count == before && rolled > 0) {
        for (sqlite3_stmt *row = db_query(store, hourly, values); db_next(store, row);)
            append_row(store, disks, row);
    }
    if (disks->count > before) {
        struct disk *disk = &disks->list[before];
        const struct window window =
            window_find(store, &source, query->cluster, disk->node, query->now);
        disk->stale = true;
        disk->gone = window.to > disk->last.time + (disk->last.time < rolled ? HOUR : 0);
    }
    return db_finish(store, err);
}

void disks_clear(struct disks *disks)
{
    for (size_t i = 0; i < disks->count; i++)
        clear_disk(&disks->list[i]);
    free(disks->list);
    *disks = (struct disks){0};
}

/* The newest first. */
struct readings {
    struct disk_reading *list;
    size_t count;
    double oldest;
};

static void add_reading(struct store *store, struct readings *readings, struct disk_reading reading)
{
    struct disk_reading *list = with_room(readings->list, readings->count, sizeof(*list));
    if (!list) {
        db_fail(store, "cannot read a file system's history: out of memory");
        return;
    }
    readings->list = list;
    list[readings->count++] = reading;
    readings->oldest = reading.time;
}

/* How wide a gap in a disk's rows is looked across. On a hub that means passing the rows of all
 * nodes, and for a new disk finding none. The roll-ups take over from there. */
static double widest_gap(struct store *store, double interval)
{
    const double senders = (double)db_run(store, "SELECT count(*) FROM senders", NULL);
    return senders > 0 ? known_or(interval, 60) * fmax(2, GAP_SAMPLES / senders) : INFINITY;
}

/* Steps are whole intervals, so that each search starts just after the row that it wants, and not
 * among the rows of all the other nodes. */
static void walk_back(struct store *store, const struct disk *disk, double interval, double from,
                      struct readings *readings)
{
    static const char sql[] = "SELECT time," FIGURES " FROM filesystems WHERE" OF_DISK
                              " AND time BETWEEN ?4 AND ?5 ORDER BY time DESC LIMIT 1";
    const double gap = widest_gap(store, interval);
    interval = fmin(known_or(interval, 0.1), 60);
    const double slack = fmin(interval / 2, 0.5);
    for (size_t count = 0; count < readings->count;) {
        count = readings->count;
        const double wanted = fmin((disk->last.time - readings->oldest) / 12, HOUR);
        const double step = fmax(1, floor(wanted / interval)) * interval;
        const double to = readings->oldest - step + slack;
        sqlite3_stmt *row =
            db_query(store, sql,
                     DB_VALUES(DISK_VALUES(disk), db_figure(fmax(from, to - gap)), db_figure(to)));
        while (db_next(store, row))
            add_reading(store, readings, sighting_read_figures(row));
    }
}

/* An hour's mean would spread a clean-up over two steps, so an hour with a leap in it is skipped.
 */
static void add_hours(struct store *store, const struct disk *disk, double from,
                      struct readings *readings)
{
    static const char sql[] =
        "SELECT time + 1800," FIGURES ", available_bytes_max - available_bytes_min"
        " FROM filesystems_hourly WHERE" OF_DISK " AND time BETWEEN ?4 AND ?5 ORDER BY time DESC";
    sqlite3_stmt *row =
        db_query(store, sql,
                 DB_VALUES(DISK_VALUES(disk), db_figure(from), db_figure(readings->oldest - HOUR)));
    for (double spread_after = UNKNOWN; db_next(store, row);) {
        const struct disk_reading reading = sighting_read_figures(row);
        const double spread = db_column_figure(row, SPREAD);
        if (!(spread > 4 * spread_after + reading.total_bytes / 1000))
            add_reading(store, readings, reading);
        spread_after = spread;
    }
}

int store_disk_history(struct store *store, const struct disk *disk, double interval, double from,
                       struct disk_reading **readings, size_t *count, struct errtext *err)
{
    struct readings found = {0};
    db_script(store, "BEGIN");
    const double rolled = rolled_up_to(store);
    add_reading(store, &found, disk->last);
    const struct recall_ask raw = {
        .table = source.table,
        .columns = source.columns,
        .cluster = disk->cluster ? disk->cluster : "",
        .nodes = (const char *const[]){disk->node},
        .node_count = disk->node != NULL,
        .from = fmax(from, fmin(rolled, disk->last.time - DISK_RAW_HISTORY_SECONDS)),
        .to = disk->last.time};
    /* Without them, the roll-ups reach further. */
    recall_rows(store, &raw);
    walk_back(store, disk, interval, raw.from, &found);
    if (rolled > 0)
        add_hours(store, disk, from, &found);
    db_script(store, "COMMIT");
    for (size_t i = 0; i < found.count / 2; i++) {
        const struct disk_reading newer = found.list[i];
        found.list[i] = found.list[found.count - 1 - i];
        found.list[found.count - 1 - i] = newer;
    }
    *readings = found.list;
    *count = found.count;
    return db_finish(store, err);
}
