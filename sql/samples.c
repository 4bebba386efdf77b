#include "config.h"

#include "sql/samples.h"

enum { MAX_COLUMNS = 4 };

/* Each statement takes the time, the record and then the columns. A probe that is not here is kept
 * only in the record's thinned series. */
static const struct destination {
    const char *probe;
    const char *columns[MAX_COLUMNS];
    const char *sql;
} destinations[] = {
    {"cpu",
     {"cpu_seconds", "processes"},
     "INSERT INTO job_metrics (time, record_id, cpu_seconds, processes) VALUES (?1, ?2, ?3, ?4)"
     " ON CONFLICT (time, record_id) DO UPDATE SET cpu_seconds = ?3, processes = ?4"},
    {"memory",
     {"needed_bytes", "cache_bytes"},
     "INSERT INTO job_metrics (time, record_id, needed_bytes, cache_bytes) VALUES (?1, ?2, ?3, ?4)"
     " ON CONFLICT (time, record_id) DO UPDATE SET needed_bytes = ?3, cache_bytes = ?4"},
    {"io",
     {"read_bytes", "write_bytes", "storage_read_bytes", "storage_write_bytes"},
     "INSERT OR REPLACE INTO job_io_samples (time, record_id, read_bytes, write_bytes,"
     " storage_read_bytes, storage_write_bytes) VALUES (?, ?, ?, ?, ?, ?)"},
};

static void insert(const struct sample_sink *sink, const struct destination *destination,
                   const struct series *series, const double *row)
{
    struct db_value values[2 + MAX_COLUMNS] = {db_figure(row[0]), db_integer(sink->record_id)};
    for (size_t i = 0; i < MAX_COLUMNS && destination->columns[i]; i++) {
        const size_t place = series_column(series, destination->columns[i]);
        values[2 + i] = db_figure(place ? row[place] : UNKNOWN);
    }
    db_run(sink->store, destination->sql, values);
}

void samples_store(void *context, const struct series *series, const double *row)
{
    struct sample_sink *sink = context;
    sink->first_time = fmin(sink->first_time, row[0]);
    sink->last_time = fmax(sink->last_time, row[0]);
    for (size_t i = 0; i < ARRAY_SIZE(destinations); i++) {
        if (same(series->table.name, destinations[i].probe))
            insert(sink, &destinations[i], series, row);
    }
}
