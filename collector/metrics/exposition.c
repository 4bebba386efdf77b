#include "config.h"

#include "collector/metrics/exposition.h"

#include "common/text.h"
#include "sql/remote/series.h"
#include "sql/rows.h"

#include <search.h>

enum { NAME_SIZE = 256 };

/* The lines of one metric, which must stand together. */
struct family {
    char name[NAME_SIZE];
    struct bytes text;
};

/* promtool takes these words for a metric's type, or for a part of one when they come last. */
static const struct {
    const char *word, *substitute;
    bool only_last;
} reserved[] = {
    {"summary", "overall", false}, {"histogram", "spread", false}, {"counter", "tally", false},
    {"gauge", "level", false},     {"total", "all", true},         {"count", "number", true},
    {"sum", "added", true},        {"bucket", "bin", true},
};

static void name_metric(char name[NAME_SIZE], const char *table, const char *column)
{
    char plain[NAME_SIZE], *rest = plain;
    snprintf(plain, sizeof(plain), REMOTE_METRIC_FORMAT, table, column);
    *name = '\0';
    for (const char *word; (word = strsep(&rest, "_"));) {
        for (size_t i = 0; i < ARRAY_SIZE(reserved); i++) {
            if (same(word, reserved[i].word) && !(rest && reserved[i].only_last))
                word = reserved[i].substitute;
        }
        snprintf(name + strlen(name), NAME_SIZE - strlen(name), "%s%s", word, rest ? "_" : "");
    }
}

static void add_texts(struct bytes *out, const char *const texts[])
{
    for (; *texts; texts++)
        bytes_add(out, *texts, strlen(*texts));
}

/* Packed rows carry only their columns' names. */
static const char *help_of(const char *table_name, const char *column)
{
    const struct gatherer *gatherer;
    for (size_t i = 0; (gatherer = gatherer_at(i)); i++) {
        for (const struct table *const *table = gatherer->tables; *table; table++) {
            for (size_t k = 0; same((*table)->name, table_name) && k < (*table)->column_count;
                 k++) {
                if (same((*table)->columns[k].name, column))
                    return (*table)->columns[k].help;
            }
        }
    }
    return "A column of a site's probe";
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct family *)a)->name, ((const struct family *)b)->name);
}

/* help is NULL for a column of a table. Returns NULL for lack of memory. */
static struct family *family_of(struct exposition *exposition, const char *table,
                                const char *column, const char *help)
{
    struct family wanted = {0};
    name_metric(wanted.name, table, column);
    struct family **found = tfind(&wanted, &exposition->families, by_name);
    if (found)
        return *found;
    struct family *family = malloc(sizeof(*family));
    if (family)
        *family = wanted;
    if (!family || !tsearch(family, &exposition->families, by_name)) {
        free(family);
        exposition->lacks_memory = true;
        return NULL;
    }
    add_texts(&family->text, (const char *const[]){"# HELP ", family->name, " ",
                                                   help ? help : help_of(table, column),
                                                   "\n# TYPE ", family->name, " gauge\n", NULL});
    return family;
}

static void add_sample(struct exposition *exposition, const char *table, const char *column,
                       const char *help, sqlite3_str *labels, double value)
{
    struct family *family = known(value) ? family_of(exposition, table, column, help) : NULL;
    exposition->lacks_memory |= !sqlite3_str_value(labels);
    if (!family || exposition->lacks_memory)
        return;
    /* The fewer digits, unless that changes it. */
    char figure[40];
    snprintf(figure, sizeof(figure), "%.15g", value);
    if (text_to_number(figure) != value)
        snprintf(figure, sizeof(figure), "%.17g", value);
    add_texts(&family->text, (const char *const[]){family->name, "{", sqlite3_str_value(labels),
                                                   "} ", figure, "\n", NULL});
}

static void add_label(sqlite3_str *labels, const char *name, const char *value)
{
    if (!*value)
        return;
    sqlite3_str_appendf(labels, "%s%s=", sqlite3_str_length(labels) ? "," : "", name);
    remote_quote(labels, value);
}

static sqlite3_str *begin_labels(const struct batch *run, const char *name, const char *value)
{
    sqlite3_str *labels = sqlite3_str_new(NULL);
    add_label(labels, name, value);
    add_label(labels, "cluster", run->cluster);
    add_label(labels, "node", run->node);
    return labels;
}

static void add_row(struct exposition *exposition, const struct batch *run,
                    const struct unpacker *row)
{
    const struct table *table = &row->table;
    for (size_t i = 0; i < table_label_count(table); i++) {
        if (remote_is_private_label(table->labels[i]))
            return;
    }
    sqlite3_str *labels = begin_labels(run, REMOTE_TABLE_LABEL, table->name);
    for (size_t i = 0; i < table_label_count(table); i++)
        add_label(labels, table->labels[i], row->labels[i]);
    add_sample(exposition, table->name, "seconds", "The time that the row's rates cover", labels,
               row->seconds);
    for (size_t i = 0; i < table->column_count; i++)
        add_sample(exposition, table->name, table->columns[i].name, NULL, labels, row->values[i]);
    sqlite3_free(sqlite3_str_finish(labels));
}

/* A run's reason is left out, since it may name a job or a user. */
static void add_health(struct exposition *exposition, const struct batch *run)
{
    sqlite3_str *labels = begin_labels(run, "collector", run->collector);
    add_sample(exposition, "collector", "failed", "1 if the collector's last run failed", labels,
               run->facts.outcome == OUTCOME_FAILED);
    add_sample(exposition, "collector", "absent", "1 if this host lacks the collector's source",
               labels, run->facts.outcome == OUTCOME_ABSENT);
    add_sample(exposition, "collector", "last_run_timestamp_seconds",
               "When the collector's last run began", labels, run->facts.time);
    add_sample(exposition, "collector", "took_seconds", "How long the collector's last run took",
               labels, run->facts.took);
    add_sample(exposition, "collector", "interval_seconds", "How often the collector runs", labels,
               run->facts.interval);
    sqlite3_free(sqlite3_str_finish(labels));
}

void exposition_add(void *context, const struct batch *run)
{
    add_health(context, run);
    struct unpacker unpacker;
    unpacker_start(&unpacker, run->rows);
    bool is_well_named = false;
    for (enum unpacked item; (item = unpacker_next(&unpacker)) > UNPACKED_END;) {
        if (item == UNPACKED_TABLE)
            is_well_named = rows_check_table(&unpacker.table, &(struct errtext){0}) == 0;
        else if (is_well_named)
            add_row(context, run, &unpacker);
    }
}

/* twalk() passes no context, and RHEL 8's glibc has no twalk_r(). */
static _Thread_local struct bytes *walk_output;

static void copy_family(const void *node, VISIT visit, int depth)
{
    (void)depth;
    const struct family *family = *(struct family *const *)node;
    struct bytes *out = walk_output;
    if (visit != postorder && visit != leaf)
        return;
    out->overflowed |= family->text.overflowed;
    bytes_add(out, family->text.data, family->text.size);
}

static void destroy_family(void *item)
{
    bytes_clear(&((struct family *)item)->text);
    free(item);
}

bool exposition_finish(struct exposition *exposition, struct bytes *out)
{
    walk_output = out;
    twalk(exposition->families, copy_family);
    walk_output = NULL;
    tdestroy(exposition->families, destroy_family);
    exposition->families = NULL;
    return !exposition->lacks_memory && !out->overflowed;
}
