#include "config.h"

#include "collector/tree/filter.h"
#include "collector/tree/parcel.h"
#include "collector/tree/summaries.h"

static cJSON *member(cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static cJSON *first_of(cJSON *object, const char *key)
{
    return (cJSON *)json_first(object, key);
}

/* Returns the one that followed it. */
static cJSON *remove_from(cJSON *list, cJSON *element)
{
    cJSON *next = element->next;
    cJSON_Delete(cJSON_DetachItemViaPointer(list, element));
    return next;
}

static void change_row_count(cJSON *run, int change)
{
    cJSON *count = member(run, "row_count");
    if (cJSON_IsNumber(count))
        cJSON_SetNumberHelper(count, fmax(count->valuedouble + change, 0));
}

static cJSON *remove_table(cJSON *run, cJSON *table)
{
    change_row_count(run, -cJSON_GetArraySize(member(table, "rows")));
    return remove_from(member(run, "tables"), table);
}

static bool has_table(const cJSON *run, const char *name)
{
    const cJSON *table = json_first(run, "tables");
    while (table && !same(json_get_text(table, "name"), name))
        table = table->next;
    return table != NULL;
}

struct reduction {
    const struct summary *summary;
    struct summing summing;
};

static void sum_row(void *context, const struct table *table, double seconds,
                    const char *const labels[], const double *values)
{
    struct reduction *reduction = context;
    reduction->summing.seconds = fmax(reduction->summing.seconds, seconds);
    reduction->summary->add(&reduction->summing, table, labels, values);
}

/* Returns false if the rows are malformed, and are left for the hub to complain of. */
static bool add_summary(cJSON *run, const struct summary *summary)
{
    struct reduction reduction = {
        summary, {.seconds = UNKNOWN, .per_cpu = calloc(SUMMARY_MAX_CPUS, 2 * sizeof(double))}};
    struct summing *summing = &reduction.summing;
    for (size_t i = 0; i < ARRAY_SIZE(summing->values); i++)
        summing->values[i] = UNKNOWN;
    bool ok = summing->per_cpu != NULL;
    struct errtext ignored;
    for (const cJSON *table = json_first(run, "tables"); ok && table; table = table->next) {
        if (same(json_get_text(table, "name"), summary->of))
            ok = parcel_read_table(table, &(struct row_sink){sum_row, &reduction}, &ignored) == 0;
    }
    free(summing->per_cpu);
    struct bytes row = {0};
    packer_take(&(struct packer){.out = &row}, summary->table, summing->seconds, NULL,
                summing->values);
    ok = ok && !row.overflowed && parcel_add_rows(run, bytes_span(&row));
    bytes_clear(&row);
    change_row_count(run, ok);
    return ok;
}

static void reduce(cJSON *run)
{
    const struct summary *summary;
    for (size_t i = 0; (summary = summary_at(i)); i++) {
        if (!has_table(run, summary->of) || (summary->table && !add_summary(run, summary)))
            continue;
        for (cJSON *table = first_of(run, "tables"); table;)
            table = same(json_get_text(table, "name"), summary->of) ? remove_table(run, table)
                                                                    : table->next;
    }
}

/* column is NULL for a whole collector or table. */
static bool is_dropped(const struct tree_settings *settings, const char *name, const char *column)
{
    for (size_t i = 0; name && i < settings->drop_count; i++) {
        const char *rest = after_prefix(settings->drops[i], name);
        if (rest && (column ? *rest == '.' && same(rest + 1, column) : !*rest))
            return true;
    }
    return false;
}

/* Returns whether it took the table's last. */
static bool drop_columns(const struct tree_settings *settings, cJSON *table)
{
    const char *name = json_get_text(table, "name");
    bool drops[1 + TABLE_MAX_LABELS + PACKED_MAX_COLUMNS] = {false}, any = false;
    size_t width = 1 + (size_t)cJSON_GetArraySize(member(table, "labels"));
    for (cJSON *column = first_of(table, "columns"); column && width < ARRAY_SIZE(drops); width++) {
        drops[width] = cJSON_IsString(column) && is_dropped(settings, name, column->valuestring);
        any |= drops[width];
        column = drops[width] ? remove_from(member(table, "columns"), column) : column->next;
    }
    for (cJSON *row = first_of(table, "rows"); any && row; row = row->next) {
        cJSON *cell = row->child;
        for (size_t i = 0; cell && i < width && i < ARRAY_SIZE(drops); i++)
            cell = drops[i] ? remove_from(row, cell) : cell->next;
    }
    return any && !json_first(table, "columns");
}

static void drop_tables(const struct tree_settings *settings, cJSON *run)
{
    for (cJSON *table = first_of(run, "tables"); table;) {
        const bool goes = is_dropped(settings, json_get_text(table, "name"), NULL) ||
                          drop_columns(settings, table);
        table = goes ? remove_table(run, table) : table->next;
    }
}

/* The hub would else report a dropped collector as silent. */
static void drop_from_roster(const struct tree_settings *settings, cJSON *roster)
{
    char *names = cJSON_GetStringValue(member(roster, "note"));
    for (size_t i = 0; names && i < settings->drop_count; i++) {
        char entry[SETTINGS_NAME_SIZE + 2];
        const int length = snprintf(entry, sizeof(entry), ",%s,", settings->drops[i]);
        char *kept = names;
        for (const char *next = names; *next;) {
            /* The comma after a name is the one before the next. */
            if (after_prefix(next, entry))
                next += length - 1;
            else
                *kept++ = *next++;
        }
        *kept = '\0';
    }
}

/* Returns whether the item stays. */
static bool filter_item(const struct tree_settings *settings, cJSON *item)
{
    if (!same(json_get_text(item, "kind"), "run") || cJSON_IsTrue(json_get(item, "whole")))
        return true;
    if (same(json_get_text(item, "type"), "roster"))
        drop_from_roster(settings, item);
    if (!same(json_get_text(item, "type"), "run"))
        return true;
    if (is_dropped(settings, json_get_text(item, "collector"), NULL))
        return false;
    if (settings->reduce)
        reduce(item);
    if (settings->drop_count > 0)
        drop_tables(settings, item);
    return true;
}

/* A parcel that is left empty still goes, as the hub expects its number. */
void filter_parcel(const struct tree_settings *settings, cJSON *parcel)
{
    for (cJSON *item = first_of(parcel, "items"); item;)
        item =
            filter_item(settings, item) ? item->next : remove_from(member(parcel, "items"), item);
}
