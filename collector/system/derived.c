#include "config.h"

#include "collector/system/derived.h"

#define RATE_SUFFIX "_per_second"
#define UNIT_SUFFIX "/s"

struct derived {
    const struct probe *probe;
    void *state;
    const struct table *table;
    derive_f derive;
    bool has_rates;
    struct history history;
    const struct row_sink *sink;
    size_t rows;
    double values[];
};

static bool has_counter(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].kind == COUNTER)
            return true;
    }
    return false;
}

struct derived *derived_create(const struct probe *probe, const struct table *table,
                               derive_f derive, struct errtext *why_not)
{
    struct derived *derived = calloc(1, sizeof(*derived) + table->column_count * sizeof(double));
    if (!derived) {
        errtext_set(why_not, "out of memory");
        return NULL;
    }
    *derived = (struct derived){
        .probe = probe, .table = table, .derive = derive, .has_rates = has_counter(&probe->table)};
    history_init(&derived->history, &probe->table);
    errtext_set(why_not, "%s did not start, and gave no reason", probe->table.name);
    derived->state = probe->open(why_not);
    if (derived->state)
        return derived;
    free(derived);
    return NULL;
}

void derived_close(void *state)
{
    struct derived *derived = state;
    if (!derived)
        return;
    if (derived->probe->close)
        derived->probe->close(derived->state);
    history_clear(&derived->history);
    free(derived);
}

static void take_change(void *context, const struct change *change)
{
    struct derived *derived = context;
    if (!derived->derive(&derived->probe->table, change, derived->values))
        return;
    derived->sink->take(derived->sink->context, derived->table, change->seconds, change->labels,
                        derived->values);
    derived->rows++;
}

static void take_levels(void *context, const char *const labels[], const double *values)
{
    take_change(context, &(struct change){.labels = labels, .values = values, .seconds = UNKNOWN});
}

int derived_gather(void *state, double now, const struct row_sink *sink, struct errtext *note)
{
    struct derived *derived = state;
    derived->sink = sink;
    derived->rows = 0;
    const struct probe_sink raw = derived->has_rates
                                      ? history_begin(&derived->history, now, take_change, derived)
                                      : (struct probe_sink){take_levels, derived};
    const int result = derived->probe->read(derived->state, &raw, note);
    if (result == 0 && derived->rows == 0) {
        const bool is_first = derived->has_rates && !known(history_seconds(&derived->history));
        errtext_set(note, is_first ? HISTORY_FIRST_READING : "its source lists nothing");
    }
    return result == 0 || result == PROBE_NOTHING ? 0 : -1;
}

bool derive_rates(const struct table *raw, const struct change *change, double *values)
{
    for (size_t i = 0; i < raw->column_count; i++)
        values[i] = raw->columns[i].kind == COUNTER ? change_rate(change, i) : change->values[i];
    return true;
}

void *derived_open(const struct gatherer *gatherer, const struct settings *settings,
                   struct errtext *why_not)
{
    (void)settings;
    return derived_create(gatherer->probe, gatherer->tables[0],
                          gatherer->derive ? gatherer->derive : derive_rates, why_not);
}

/* One allocation: the columns are followed by the names and units of the rates. */
struct probe_gatherer {
    struct gatherer gatherer;
    const struct table *tables[2];
    struct table table;
    struct column columns[];
};

/* Writes the two as one text at *room, and steps over it. */
static const char *join(char **room, const char *text, const char *suffix)
{
    const char *joined = *room;
    *room = stpcpy(stpcpy(*room, text), suffix) + 1;
    return joined;
}

struct gatherer *gatherer_from_probe(const struct probe *probe)
{
    const struct table *raw = &probe->table;
    size_t size = sizeof(struct probe_gatherer);
    for (const struct column *column = raw->columns; column < raw->columns + raw->column_count;
         column++)
        size += sizeof(*column) + (column->name ? strlen(column->name) : 0) + sizeof(RATE_SUFFIX) +
                (column->unit ? strlen(column->unit) : 0) + sizeof(UNIT_SUFFIX);
    struct probe_gatherer *made = calloc(1, size);
    if (!made)
        return NULL;
    char *room = (char *)&made->columns[raw->column_count];
    for (size_t i = 0; i < raw->column_count; i++) {
        const struct column *from = &raw->columns[i];
        struct column *column = &made->columns[i];
        *column = (struct column){from->name, from->unit, GAUGE, .help = from->help};
        if (from->kind == COUNTER && from->name)
            column->name = join(&room, from->name, RATE_SUFFIX);
        if (from->kind == COUNTER && from->unit)
            column->unit = join(&room, from->unit, UNIT_SUFFIX);
    }
    made->table = *raw;
    made->table.columns = made->columns;
    made->tables[0] = &made->table;
    made->gatherer = (struct gatherer){.name = raw->name,
                                       .tables = made->tables,
                                       .may_wait = true,
                                       .has_rates = has_counter(raw),
                                       .probe = probe,
                                       .open = derived_open,
                                       .gather = derived_gather,
                                       .close = derived_close};
    return &made->gatherer;
}
