#include "config.h"

#include "sql/rollup/counted.h"
#include "sql/rollup/digest.h"
#include "sql/rollup/rollup.h"
#include "sql/rollup/totals.h"

#include <search.h>

/* The samples that share a key: one node's, or one device's. */
struct strand {
    char *key; /* its texts, each with its NUL */
    size_t key_size;
    struct totals *hour, *day;
    struct strand *next;
};

struct digest {
    struct store *store;
    const struct layout *layout;
    sqlite3_stmt *read_raw, *read_hours, *write_hour, *write_day, *delete_shifted_day;
    sqlite3_str *key; /* of the row at hand */
    double hour, day_start, day_end;
    bool expired;
    void *tree;
    struct strand *first, **last; /* in the order of the table's key, mostly */
};

/* "?, ?, ?", for the caller to sqlite3_free(). */
static char *parameters(int count)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (int i = 0; i < count; i++)
        sqlite3_str_appendall(text, i ? ", ?" : "?");
    return sqlite3_str_finish(text);
}

/* Times come last, so that the layout's columns and parameters have the same places in all. */
static void prepare_statements(struct digest *digest)
{
    struct store *store = digest->store;
    const struct layout *layout = digest->layout;
    const char *name = layout->name;
    char *key = parameters(layout->key_count);
    char *row = parameters(layout->key_count + 2 + layout->text_count + 3 * layout->figure_count);
    char *counted = counted_sql(store, name);
    digest->read_raw = db_prepare(store,
                                  "SELECT %s, time FROM \"%w\" AS t"
                                  " WHERE time >= ?1 AND time < ?1 + 3600 AND NOT (?2 AND %s)",
                                  layout->raw_columns, name, counted);
    sqlite3_free(counted);
    digest->read_hours = db_prepare(
        store, "SELECT %s, time FROM \"%w_hourly\" WHERE (%s) = (%s) AND time >= ? AND time < ?",
        layout->rolled_columns, name, layout->keys, key);
    static const char write[] = "INSERT OR REPLACE INTO \"%w_%s\" (%s, time) VALUES (%s, ?)";
    digest->write_hour = db_prepare(store, write, name, "hourly", layout->rolled_columns, row);
    digest->write_day = db_prepare(store, write, name, "daily", layout->rolled_columns, row);
    digest->delete_shifted_day =
        db_prepare(store, "DELETE FROM \"%w_daily\" WHERE (%s) = (%s) AND time > ? AND time <= ?",
                   name, layout->keys, key);
    sqlite3_free(key);
    sqlite3_free(row);
}

struct digest *digest_create(struct store *store, const struct layout *layout)
{
    struct digest *digest = malloc(sizeof(*digest));
    if (!digest) {
        db_fail(store, "out of memory");
        return NULL;
    }
    *digest = (struct digest){.store = store, .layout = layout, .key = sqlite3_str_new(NULL)};
    prepare_statements(digest);
    return digest;
}

static void destroy_strand(void *item)
{
    struct strand *strand = item;
    if (!strand)
        return;
    free(strand->key);
    totals_destroy(strand->hour);
    totals_destroy(strand->day);
    free(strand);
}

static void forget_strands(struct digest *digest)
{
    tdestroy(digest->tree, destroy_strand);
    digest->tree = digest->first = NULL;
    digest->last = &digest->first;
}

void digest_destroy(struct digest *digest)
{
    if (!digest)
        return;
    forget_strands(digest);
    sqlite3_finalize(digest->read_raw);
    sqlite3_finalize(digest->read_hours);
    sqlite3_finalize(digest->write_hour);
    sqlite3_finalize(digest->write_day);
    sqlite3_finalize(digest->delete_shifted_day);
    sqlite3_free(sqlite3_str_finish(digest->key));
    free(digest);
}

static int compare_strands(const void *a, const void *b)
{
    const struct strand *left = a, *right = b;
    if (left->key_size != right->key_size)
        return left->key_size < right->key_size ? -1 : 1;
    return memcmp(left->key, right->key, left->key_size);
}

static struct strand *add_strand(struct digest *digest, const struct strand *wanted)
{
    struct strand *strand = malloc(sizeof(*strand));
    if (!strand)
        return NULL;
    *strand = (struct strand){.key = malloc(wanted->key_size),
                              .key_size = wanted->key_size,
                              .hour = totals_create(digest->layout),
                              .day = totals_create(digest->layout)};
    if (strand->key)
        memcpy(strand->key, wanted->key, wanted->key_size);
    if (!strand->key || !strand->hour || !strand->day ||
        !tsearch(strand, &digest->tree, compare_strands)) {
        destroy_strand(strand);
        return NULL;
    }
    *digest->last = strand;
    digest->last = &strand->next;
    return strand;
}

/* NULL if memory runs out. */
static struct strand *strand_of(struct digest *digest, sqlite3_stmt *row)
{
    sqlite3_str_reset(digest->key);
    for (int i = 0; i < digest->layout->key_count; i++) {
        const char *text = db_column_text(row, i);
        if (!text)
            return NULL;
        sqlite3_str_append(digest->key, text, (int)strlen(text) + 1);
    }
    const struct strand wanted = {.key = sqlite3_str_value(digest->key),
                                  .key_size = (size_t)sqlite3_str_length(digest->key)};
    if (!wanted.key)
        return NULL;
    struct strand **found = tfind(&wanted, &digest->tree, compare_strands);
    return found ? *found : add_strand(digest, &wanted);
}

static void bind_key(const struct digest *digest, sqlite3_stmt *statement,
                     const struct strand *strand)
{
    const char *text = strand->key;
    for (int i = 1; i <= digest->layout->key_count; i++, text += strlen(text) + 1)
        sqlite3_bind_text(statement, i, text, -1, SQLITE_STATIC);
}

static sqlite3_stmt *bind_span(const struct digest *digest, sqlite3_stmt *statement,
                               const struct strand *strand, double from, double to)
{
    bind_key(digest, statement, strand);
    sqlite3_bind_double(statement, digest->layout->key_count + 1, from);
    sqlite3_bind_double(statement, digest->layout->key_count + 2, to);
    return statement;
}

static double time_of(sqlite3_stmt *row)
{
    return sqlite3_column_double(row, sqlite3_column_count(row) - 1);
}

static void read_rest_of_day(struct digest *digest, struct strand *strand)
{
    sqlite3_stmt *rows =
        bind_span(digest, digest->read_hours, strand, digest->day_start, digest->day_end);
    while (db_next(digest->store, rows)) {
        if (time_of(rows) != digest->hour)
            totals_add_row(strand->day, rows, ROW_ROLLED, time_of(rows));
        else if (digest->expired)
            totals_add_row(strand->hour, rows, ROW_ROLLED, digest->hour);
    }
    totals_add(strand->day, strand->hour, digest->hour);
}

void digest_read(struct digest *digest, double hour, bool expired)
{
    if (!digest || digest->store->failed)
        return;
    forget_strands(digest);
    digest->hour = hour;
    digest->expired = expired;
    digest->day_start = dates_midnight(hour, 0);
    digest->day_end = dates_midnight(hour, 1);
    sqlite3_stmt *rows =
        db_bind(digest->store, digest->read_raw, DB_VALUES(db_figure(hour), db_integer(expired)));
    while (db_next(digest->store, rows)) {
        struct strand *strand = strand_of(digest, rows);
        if (strand)
            totals_add_row(strand->hour, rows, ROW_RAW, time_of(rows));
        else
            db_fail(digest->store, "out of memory");
    }
    for (struct strand *strand = digest->first; strand; strand = strand->next)
        read_rest_of_day(digest, strand);
}

static void write_row(const struct digest *digest, sqlite3_stmt *statement,
                      const struct strand *strand, const struct totals *totals, double time)
{
    bind_key(digest, statement, strand);
    totals_bind(totals, statement);
    sqlite3_bind_double(statement, sqlite3_bind_parameter_count(statement), time);
    db_next(digest->store, statement);
}

size_t digest_write(struct digest *digest)
{
    if (!digest || digest->store->failed)
        return 0;
    size_t count = 0;
    for (const struct strand *strand = digest->first; strand; strand = strand->next, count++) {
        write_row(digest, digest->write_hour, strand, strand->hour, digest->hour);
        /* A run in another time zone began this day at another time. */
        db_next(digest->store, bind_span(digest, digest->delete_shifted_day, strand,
                                         digest->day_start - DAY_SECONDS / 2.0,
                                         digest->day_start + DAY_SECONDS / 2.0));
        write_row(digest, digest->write_day, strand, strand->day, digest->day_start);
    }
    if (digest->expired)
        counted_drop_hour(digest->store, digest->layout->name, digest->hour);
    return count;
}
