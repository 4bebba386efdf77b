#include "config.h"

#include "common/job/missed.h"
#include "common/record/read.h"
#include "common/record/write.h"
#include "common/text.h"
#include "sql/monitored.h"
#include "sql/runs.h"
#include "sql/samples.h"

/* A stint is one monitor's unbroken watch of the job on the node, and is known by its first_seen.
 * Its counters start anew, so the record's detail keeps what must be added to each. */
#define STINT "stint"
#define LAST_PART "last_part_ms"
#define CARRIED "carried"

#define NODE_COUNTER(member, again)                                                                \
    {                                                                                              \
        .name = #member, .offset = offsetof(struct record_node, member),                           \
        .is_counted_again = (again)                                                                \
    }
static const struct counter {
    const char *name; /* of the node's figure, and of the samples' column */
    size_t offset;
    bool is_counted_again; /* by a later stint, for the processes that still live */
} counters[] = {
    NODE_COUNTER(cpu_seconds, true),
    NODE_COUNTER(read_bytes, true),
    NODE_COUNTER(write_bytes, true),
    NODE_COUNTER(storage_read_bytes, true),
    NODE_COUNTER(storage_write_bytes, true),
    NODE_COUNTER(oom_kills, true),
    NODE_COUNTER(samples, false),
    NODE_COUNTER(sampler_cpu_seconds, false),
};

struct joining {
    struct record *whole;
    cJSON *detail; /* whole's */
    struct sample_sink samples;
};

static double *counter_in(const struct record_node *node, const struct counter *counter)
{
    return (double *)((const char *)node + counter->offset);
}

static void set_figure(cJSON *object, const char *key, double figure)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    json_add_figure(object, key, figure);
}

static double carried(const struct joining *joining, const char *name)
{
    return json_get_figure(json_get(joining->detail, CARRIED), name);
}

static void begin_stint(const struct joining *joining, const struct record_node *part)
{
    const struct record_node *before = &joining->whole->node;
    const bool shares_steps = part->started <= before->updated;
    for (const struct counter *counter = counters; counter < counters + ARRAY_SIZE(counters);
         counter++) {
        const double again =
            shares_steps && counter->is_counted_again ? known_or(*counter_in(part, counter), 0) : 0;
        const double left = *counter_in(before, counter) - again;
        set_figure(json_object_at(joining->detail, CARRIED), counter->name, left < 0 ? 0 : left);
    }
    const double paused = known(before->gone_by) ? 0 : part->first_seen - before->updated;
    set_figure(joining->detail, MONITOR_PAUSED,
               known_or(json_get_figure(joining->detail, MONITOR_PAUSED), 0) + fmax(0, paused));
    set_figure(joining->detail, STINT, part->first_seen);
}

static void take_sample(void *context, const struct series *series, const double *row)
{
    struct joining *joining = context;
    const struct table *table = &series->table;
    double shifted[SERIES_MAX_COLUMNS + 1] = {row[0]};
    for (size_t i = 0; i < table->column_count; i++)
        shifted[i + 1] = row[i + 1] + known_or(carried(joining, table->columns[i].name), 0);
    samples_store(&joining->samples, series, shifted);

    struct series *kept = (struct series *)record_series(joining->whole, table->name);
    kept = kept ? kept : record_add_series(joining->whole, table);
    if (kept && kept->table.column_count == table->column_count &&
        (kept->row_count == 0 || row[0] > series_row(kept, kept->row_count - 1)[0]))
        series_add(kept, shifted);
}

/* Copy what `from` knows. */
static void overlay(enum section section, void *into, const void *from)
{
    for (const struct field *field = record_sections[section].fields; into && field->key; field++) {
        void *target = (char *)into + field->offset;
        const void *source = (const char *)from + field->offset;
        if (field->is_text && *(char *const *)source)
            text_set(target, *(char *const *)source);
        else if (!field->is_text && known(*(const double *)source))
            *(double *)target = *(const double *)source;
    }
}

static void take_node(const struct joining *joining, const struct record_node *part)
{
    struct record_node *node = &joining->whole->node;
    const struct record_node before = *node;
    overlay(SECTION_NODE, node, part);
    node->ended = part->ended;
    node->gone_by = part->gone_by;
    node->started = fmin(before.started, part->started);
    node->first_seen = fmin(before.first_seen, part->first_seen);
    node->memory_peak_bytes = fmax(before.memory_peak_bytes, part->memory_peak_bytes);
    node->memory_ceiling_bytes = fmax(before.memory_ceiling_bytes, part->memory_ceiling_bytes);
    node->cache_peak_bytes = fmax(before.cache_peak_bytes, part->cache_peak_bytes);
    for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
        *counter_in(node, &counters[i]) =
            add_known(*counter_in(part, &counters[i]), carried(joining, counters[i].name));
}

static void take_totals(const struct joining *joining, const struct record *part)
{
    struct record *whole = joining->whole;
    overlay(SECTION_JOB, &whole->job, &part->job);
    overlay(SECTION_SLURM, &whole->slurm, &part->slurm);
    text_set(&whole->slurm.not_asked, part->slurm.not_asked);
    take_node(joining, &part->node);
    for (size_t i = 0; i < part->allocations.count; i++) {
        const struct record_allocation *allocation = part->allocations.items[i];
        overlay(SECTION_ALLOCATION, record_item(whole, SECTION_ALLOCATION, allocation->id),
                allocation);
    }
    for (size_t i = 0; i < part->steps.count; i++) {
        const struct record_step *step = part->steps.items[i];
        overlay(SECTION_STEP, record_item(whole, SECTION_STEP, step->id), step);
    }
    for (const cJSON *item = part->details ? part->details->child : NULL; item; item = item->next) {
        if (!same(item->string, MONITOR_DETAIL))
            record_set_detail(whole, item->string, cJSON_Duplicate(item, true));
    }
}

static double last_time_of(const struct record_node *node)
{
    return fmax(fmax(node->started, node->updated), node->gone_by);
}

static int load(struct joining *joining, int64_t run_id, const char *node)
{
    struct store *store = joining->samples.store;
    sqlite3_stmt *row = db_query(store,
                                 "SELECT record_id, record FROM job_records"
                                 " WHERE run_id = ? AND node = ? AND source = 'monitor'"
                                 " ORDER BY started_ms DESC LIMIT 1",
                                 DB_VALUES(db_integer(run_id), db_text(node)));
    struct errtext err = {"out of memory"};
    if (db_next(store, row)) {
        joining->samples.record_id = sqlite3_column_int64(row, 0);
        const char *text = db_column_text(row, 1);
        joining->whole = text ? record_from_text(text, "a monitor's record", &err) : NULL;
        sqlite3_reset(row);
    } else {
        joining->samples.record_id =
            db_run(store, "SELECT max(record_id) FROM job_records", NULL) + 1;
        joining->whole = record_create();
    }
    struct record *whole = joining->whole;
    if (whole && !cJSON_IsObject(json_get(whole->details, MONITOR_DETAIL)))
        record_set_detail(whole, MONITOR_DETAIL, cJSON_CreateObject());
    joining->detail = whole ? (cJSON *)json_get(whole->details, MONITOR_DETAIL) : NULL;
    if (!joining->detail)
        db_fail(store, "cannot read %s: %s", store->path, err.text);
    return joining->detail ? 0 : -1;
}

static enum store_result save(const struct joining *joining, int64_t run_id, const char *label,
                              const struct spool_name *name, struct errtext *err)
{
    const struct record *whole = joining->whole;
    char *text = record_to_text(whole);
    if (!text) {
        db_fail(joining->samples.store, "cannot store %s: out of memory", label);
        return STORE_FAILED;
    }
    /* A record that could not be read back would fail every later commit. */
    struct record *again = record_from_text(text, label, err);
    if (again)
        db_run(joining->samples.store,
               "INSERT OR IGNORE INTO job_records (record_id, run_id, cluster, raw_id, node,"
               " started_ms, token, first_time, last_time, record, source)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 'monitor')"
               " ON CONFLICT (record_id) DO UPDATE"
               " SET token = ?7, first_time = ?8, last_time = ?9, record = ?10",
               DB_VALUES(db_integer(joining->samples.record_id), db_integer(run_id),
                         db_text(whole->job.cluster), db_text(whole->job.id),
                         db_text(whole->node.name), db_figure((double)name->started_ms),
                         db_text(whole->job.run), db_figure(whole->node.started),
                         db_figure(fmax(last_time_of(&whole->node), joining->samples.last_time)),
                         db_text(text)));
    const enum store_result result = again ? STORE_ADDED : STORE_DAMAGED;
    record_destroy(again);
    free(text);
    return result;
}

static bool take_samples(struct joining *joining, FILE *in, const char *label, struct errtext *err)
{
    rewind(in);
    struct record *again =
        record_read(in, label, &(struct sample_listener){take_sample, joining}, err);
    const bool is_sound = again != NULL;
    record_destroy(again);
    return is_sound;
}

static enum store_result join(struct joining *joining, int64_t run_id, FILE *in, const char *label,
                              const struct record *part, const struct spool_name *name,
                              struct errtext *err)
{
    const double stint = json_get_figure(joining->detail, STINT);
    /* What had to be added to an earlier stint's counters is no longer known. */
    if (part->node.first_seen < stint - 0.0005)
        return STORE_DUPLICATE;
    const bool goes_on = part->node.first_seen <= stint + 0.0005;
    if (!goes_on)
        begin_stint(joining, &part->node);
    if (!take_samples(joining, in, label, err))
        return STORE_DAMAGED;
    if (goes_on && (double)name->started_ms <= json_get_figure(joining->detail, LAST_PART))
        return STORE_DUPLICATE;
    set_figure(joining->detail, LAST_PART, (double)name->started_ms);
    take_totals(joining, part);
    return save(joining, run_id, label, name, err);
}

enum store_result monitored_add(struct store *store, FILE *in, const char *label,
                                const struct record *part, const struct spool_name *name,
                                struct errtext *err)
{
    const int64_t run_id =
        runs_join(store, &part->job, part->node.started, last_time_of(&part->node));
    struct joining joining = {.samples = {store, 0, UNKNOWN, UNKNOWN}};
    const enum store_result result = load(&joining, run_id, part->node.name) == 0
                                         ? join(&joining, run_id, in, label, part, name, err)
                                         : STORE_FAILED;
    record_destroy(joining.whole);
    return result;
}

static void drop_record(struct store *store, int64_t record_id)
{
#define ITS_SAMPLES                                                                                \
    " WHERE record_id = ?1 AND time BETWEEN"                                                       \
    " (SELECT first_time - 1 FROM job_records WHERE record_id = ?1) AND"                           \
    " (SELECT last_time + 1 FROM job_records WHERE record_id = ?1)"
    const struct db_value *record = DB_VALUES(db_integer(record_id));
    db_run(store, "DELETE FROM job_metrics" ITS_SAMPLES, record);
    db_run(store, "DELETE FROM job_io_samples" ITS_SAMPLES, record);
    db_run(store, "DELETE FROM job_records WHERE record_id = ?1", record);
}

/* Steps that opted in by themselves are reported alone, so then every node's record gives way. */
static const char find_outranked[] =
    "SELECT record_id FROM job_records AS m WHERE run_id = ?1 AND source = 'monitor'"
    " AND (EXISTS (SELECT 1 FROM job_records WHERE run_id = ?1 AND source = 'sampler'"
    "              AND instr(record, '\"scope\":\"steps\"'))"
    "   OR EXISTS (SELECT 1 FROM job_records WHERE run_id = ?1 AND source = 'sampler'"
    "              AND node = m.node))";

void monitored_give_way(struct store *store)
{
    sqlite3_stmt *runs = db_query(store, "SELECT run_id FROM changed_runs", NULL);
    while (db_next(store, runs)) {
        const struct db_value *run = DB_VALUES(db_integer(sqlite3_column_int64(runs, 0)));
        for (int64_t record_id; (record_id = db_run(store, find_outranked, run));)
            drop_record(store, record_id);
    }
}
