#include "config.h"

#include "common/slurm/hostlist.h"
#include "reporter/analysis/surroundings.h"
#include "sql/recall/recall.h"
#include "sql/rollup/rollup.h"
#include "sql/rollup/tables.h"

/* A longer job is read from hourly rows as far as there are any. */
#define LONGEST_RAW_SPAN (3.0 * HOUR_SECONDS)
/* The sample that covers a job's end comes this much later at most, at usual intervals. */
#define LATE_SECONDS 300.0

enum { MAX_FIGURES = 3, FIRST_FIGURE = 4 };

static const struct origin {
    const char *table, *columns, *raw, *hourly; /* columns are those that raw needs */
    bool by_device;
    int count;
    enum feature features[MAX_FIGURES];
} origins[] = {
    {"iostat_cpu", "iowait", "iowait, iowait", "iowait, iowait_max", .count = 2,
     .features = {FEATURE_IOWAIT, FEATURE_PEAK_IOWAIT}},
    {"iostat_device", "utilization", "max(utilization)", "max(utilization)", .by_device = true,
     .count = 1, .features = {FEATURE_DEVICE}},
    {"mpstat_summary", "busy imbalance busy_max", "busy, imbalance, busy_max",
     "busy, imbalance, busy_max_max", .count = 3,
     .features = {FEATURE_CORE_BUSY, FEATURE_IMBALANCE, FEATURE_BUSIEST_CORE}},
    {"meminfo", "available_bytes total_bytes", "1 - available_bytes / total_bytes",
     "1 - available_bytes / total_bytes", .count = 1, .features = {FEATURE_MEMORY_PRESSURE}},
    {"vmstat", "swap_in_bytes_per_second swap_out_bytes_per_second blocked",
     "max(swap_in_bytes_per_second, swap_out_bytes_per_second), blocked",
     "max(swap_in_bytes_per_second_max, swap_out_bytes_per_second_max), blocked", .count = 2,
     .features = {FEATURE_SWAP_RATE, FEATURE_BLOCKED}},
};

struct guest {
    double *values;
    double from, to;
    double split; /* in the table being read, hourly rows serve before this, and raw ones after */
    double weights[MAX_FIGURES];
};

struct stay {
    char *node; /* followed by its cluster's name, in the same allocation */
    const char *cluster;
    size_t guest;
    double from;
};

struct arrival {
    struct surroundings *surroundings;
    const char *cluster;
};

static bool add_stay(void *context, const char *name, size_t length)
{
    const struct arrival *arrival = context;
    struct surroundings *all = arrival->surroundings;
    struct stay *stays = with_room(all->stays, all->stay_count, sizeof(*stays));
    all->stays = stays ? stays : all->stays;
    const size_t cluster_size = strlen(arrival->cluster) + 1;
    char *node = stays ? malloc(length + 1 + cluster_size) : NULL;
    all->out_of_memory |= !node;
    if (!node)
        return false;
    *(char *)mempcpy(node, name, length) = '\0';
    memcpy(node + length + 1, arrival->cluster, cluster_size);
    const size_t guest = all->guest_count - 1;
    stays[all->stay_count++] =
        (struct stay){node, node + length + 1, guest, all->guests[guest].from};
    return true;
}

void surroundings_add(struct surroundings *all, const char *cluster, const char *nodes, double from,
                      double to, double *values)
{
    if (!nodes || !(to >= from))
        return;
    if (all->guest_count == 0 || all->guests[all->guest_count - 1].values != values) {
        struct guest *guests = with_room(all->guests, all->guest_count, sizeof(*guests));
        all->out_of_memory |= !guests;
        if (!guests)
            return;
        all->guests = guests;
        /* Slurm counts whole seconds. */
        guests[all->guest_count++] =
            (struct guest){.values = values, .from = from, .to = to > from ? to : from + 1};
    }
    hostlist_visit(nodes, add_stay, &(struct arrival){all, cluster ? cluster : ""});
}

static int by_host(const struct stay *stay, const char *node, const char *cluster)
{
    const int order = strcmp(stay->node, node);
    return order ? order : strcmp(stay->cluster, cluster);
}

static int by_host_and_start(const void *left, const void *right)
{
    const struct stay *a = left, *b = right;
    const int order = by_host(a, b->node, b->cluster);
    return order ? order : (a->from > b->from) - (a->from < b->from);
}

/* Each sample looks up its node, and there are millions of them. */
static bool index_stays(struct surroundings *all)
{
    bool fits = hcreate_r(2 * all->stay_count, &all->first_stays);
    for (struct stay *stay = all->stays; fits && stay < all->stays + all->stay_count; stay++) {
        ENTRY *first;
        fits = hsearch_r((ENTRY){stay->node, stay}, ENTER, &first, &all->first_stays);
    }
    return fits;
}

static size_t first_stay(struct surroundings *all, const char *node, const char *cluster)
{
    ENTRY *first;
    if (!hsearch_r((ENTRY){.key = (char *)node}, FIND, &first, &all->first_stays))
        return all->stay_count;
    size_t index = (size_t)((struct stay *)first->data - all->stays);
    while (index < all->stay_count && by_host(&all->stays[index], node, cluster) < 0)
        index++;
    return index;
}

static bool is_peak(enum feature feature)
{
    return feature == FEATURE_PEAK_IOWAIT || feature == FEATURE_BUSIEST_CORE ||
           feature == FEATURE_SWAP_RATE;
}

static void count_in(struct guest *guest, const struct origin *origin, sqlite3_stmt *row,
                     double weight)
{
    for (int i = 0; i < origin->count; i++) {
        const double figure = db_column_figure(row, FIRST_FIGURE + i);
        double *value = &guest->values[origin->features[i]];
        if (!known(figure))
            continue;
        guest->weights[i] += weight;
        if (is_peak(origin->features[i]) || !known(*value))
            *value = fmax(*value, figure);
        else
            *value += (figure - *value) * weight / guest->weights[i];
    }
}

/* Columns: node, cluster, time, seconds and the figures. */
static void share_out(struct surroundings *all, struct store *store, const struct origin *origin,
                      sqlite3_stmt *rows, bool hourly)
{
    while (db_next(store, rows)) {
        const char *node = db_column_text(rows, 0), *cluster = db_column_text(rows, 1);
        const double time = sqlite3_column_double(rows, 2);
        const double seconds = sqlite3_column_double(rows, 3);
        /* A level that comes without its seconds stands for one. */
        const double from = hourly ? time : time - (seconds > 0 ? seconds : 1);
        const double to = hourly ? time + HOUR_SECONDS : time;
        if (!node || !cluster)
            continue;
        for (size_t i = first_stay(all, node, cluster);
             i < all->stay_count && all->stays[i].from < to &&
             by_host(&all->stays[i], node, cluster) == 0;
             i++) {
            struct guest *guest = &all->guests[all->stays[i].guest];
            const double overlap = fmin(to, hourly ? guest->split : guest->to) -
                                   fmax(from, hourly ? guest->from : guest->split);
            if (overlap > 0)
                count_in(guest, origin, rows, overlap);
        }
    }
}

#define OWN "%s_hourly WHERE node = ?1 AND cluster = ?2"
#define IN_SPAN " AND time > ?3 - 3600 AND time < ?4"

static void read_hours(struct surroundings *all, struct store *store, const struct origin *origin)
{
    const char *table = origin->table;
    /* A device comes before time in the key, so this hops from each to the next. */
    sqlite3_stmt *rows =
        origin->by_device
            ? db_prepare(store,
                         "WITH RECURSIVE seen(name) AS (SELECT min(device) FROM " OWN
                         " UNION ALL SELECT (SELECT min(device) FROM " OWN " AND device > name)"
                         "  FROM seen WHERE name NOT NULL)"
                         " SELECT node, cluster, time, seconds, %s FROM seen CROSS JOIN " OWN
                         " AND device = name" IN_SPAN " GROUP BY time",
                         table, table, origin->hourly, table)
            : db_prepare(store, "SELECT node, cluster, time, seconds, %s FROM " OWN IN_SPAN,
                         origin->hourly, table);
    for (size_t i = 0; i < all->stay_count;) {
        const struct stay *first = &all->stays[i];
        double from = UNKNOWN, to = UNKNOWN;
        for (; i < all->stay_count && by_host(&all->stays[i], first->node, first->cluster) == 0;
             i++) {
            const struct guest *guest = &all->guests[all->stays[i].guest];
            if (guest->split > guest->from) {
                from = fmin(from, guest->from);
                to = fmax(to, guest->split);
            }
        }
        const struct db_value *values = DB_VALUES(db_text(first->node), db_text(first->cluster),
                                                  db_figure(from), db_figure(to));
        if (known(from))
            share_out(all, store, origin, db_bind(store, rows, values), true);
    }
    sqlite3_finalize(rows);
}

struct span {
    double from, to;
};

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

/* Fill spans with the times for which raw rows serve, in order and apart. Returns their number. */
static size_t list_raw_spans(const struct surroundings *all, struct span *spans)
{
    size_t count = 0, joined = 0;
    for (const struct guest *guest = all->guests; guest < all->guests + all->guest_count; guest++) {
        if (guest->to > guest->split)
            spans[count++] = (struct span){guest->split, guest->to + LATE_SECONDS};
    }
    qsort(spans, count, sizeof(*spans), by_start);
    for (size_t i = 0; i < count; i++) {
        if (joined > 0 && spans[i].from <= spans[joined - 1].to)
            spans[joined - 1].to = fmax(spans[joined - 1].to, spans[i].to);
        else
            spans[joined++] = spans[i];
    }
    return joined;
}

static void read_raw(struct surroundings *all, struct store *store, const struct origin *origin,
                     struct span *spans)
{
    const size_t count = list_raw_spans(all, spans);
    sqlite3_stmt *rows = db_prepare(
        store, "SELECT node, cluster, time, seconds, %s FROM %s WHERE time > ? AND time <= ?%s",
        origin->raw, origin->table, origin->by_device ? " GROUP BY time, cluster, node" : "");
    for (const struct span *span = spans; span < spans + count; span++)
        share_out(all, store, origin,
                  db_bind(store, rows, DB_VALUES(db_figure(span->from), db_figure(span->to))),
                  false);
    sqlite3_finalize(rows);
}

/* Fill nodes with those of the jobs whose raw rows begin in the span. Returns their number. */
static size_t list_nodes(const struct surroundings *all, struct span span, const char **nodes)
{
    size_t count = 0;
    for (const struct stay *stay = all->stays; stay < all->stays + all->stay_count; stay++) {
        const struct guest *guest = &all->guests[stay->guest];
        if (guest->to > guest->split && guest->split >= span.from && guest->split < span.to &&
            (count == 0 || !same(nodes[count - 1], stay->node)))
            nodes[count++] = stay->node;
    }
    return count;
}

/* Returns what recall_all() does. */
static double recall_spans(struct surroundings *all, struct store *store,
                           const struct origin *origin, struct span *spans)
{
    const double moved = recall_moved(store, origin->table).until;
    const size_t span_count = list_raw_spans(all, spans);
    struct recall_ask *asks = calloc(all->guest_count, sizeof(*asks));
    const char **nodes = calloc(all->stay_count, sizeof(*nodes));
    all->out_of_memory |= !asks || !nodes;
    size_t count = 0;
    for (size_t used = 0; asks && nodes && count < span_count && spans[count].from < moved;) {
        const struct span span = {spans[count].from, fmin(spans[count].to, moved)};
        asks[count] = (struct recall_ask){.table = origin->table,
                                          .columns = origin->columns,
                                          .nodes = nodes + used,
                                          .node_count = list_nodes(all, span, nodes + used),
                                          .from = span.from,
                                          .to = span.to};
        used += asks[count].node_count;
        /* An empty list would stand for every node. */
        if (asks[count].node_count == 0)
            asks[count].from = UNKNOWN;
        count++;
    }
    const double kept_from = recall_all(store, asks, count);
    free(asks);
    free(nodes);
    return kept_from;
}

static void set_splits(struct surroundings *all, double expired, double rolled_up)
{
    for (struct guest *guest = all->guests; guest < all->guests + all->guest_count; guest++) {
        const bool is_long = guest->to - guest->from > LONGEST_RAW_SPAN;
        const double split = fmax(expired, is_long ? rolled_up : 0);
        guest->split = fmax(guest->from, fmin(split, guest->to));
        memset(guest->weights, 0, sizeof(guest->weights));
    }
}

static void read_table(struct surroundings *all, struct store *store, const struct origin *origin)
{
    struct span *spans = calloc(all->guest_count, sizeof(*spans));
    if (!spans) {
        all->out_of_memory = true;
        return;
    }
    if (tables_has_rollups(store, origin->table)) {
        const double rolled_up = tables_rolled_up_to(store);
        set_splits(all, recall_raw_from(store, origin->table, -INFINITY), rolled_up);
        const double kept_from = recall_spans(all, store, origin, spans);
        set_splits(all, recall_raw_from(store, origin->table, kept_from), rolled_up);
        read_hours(all, store, origin);
    } else {
        set_splits(all, 0, 0);
    }
    read_raw(all, store, origin, spans);
    free(spans);
}

void surroundings_measure(struct surroundings *all, struct store *store)
{
    if (all->stay_count > 0) {
        qsort(all->stays, all->stay_count, sizeof(*all->stays), by_host_and_start);
        all->out_of_memory |= !index_stays(all);
        for (size_t i = 0; i < ARRAY_SIZE(origins) && !all->out_of_memory; i++)
            read_table(all, store, &origins[i]);
        recall_forget(store);
    }
    if (all->out_of_memory)
        db_fail(store, "cannot analyse the jobs: out of memory");
    for (size_t i = 0; i < all->stay_count; i++)
        free(all->stays[i].node);
    hdestroy_r(&all->first_stays);
    free(all->stays);
    free(all->guests);
    *all = (struct surroundings){0};
}
