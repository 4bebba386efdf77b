#include "config.h"

#include "reporter/aspects/merged.h"

static bool overlap(const struct record_node *a, const struct record_node *b)
{
    return same(a->name, b->name) && !(a->ended <= b->started) && !(b->ended <= a->started);
}

const cJSON *merged_detail(const struct job *job, size_t index, const char *watch)
{
    for (size_t i = 0; job->allocation_count > 1 && i < index; i++) {
        if (overlap(&job->records[i]->node, &job->records[index]->node) &&
            aspect_detail(job, i, watch))
            return NULL;
    }
    return aspect_detail(job, index, watch);
}

double merged_figure(const cJSON *item, const char *key)
{
    const double figure = json_get_figure(item, key);
    return figure >= 0 && figure < RECORD_MAX_FIGURE ? figure : UNKNOWN;
}

static void replace(cJSON *entry, const char *key, cJSON *value)
{
    if (!(json_get(entry, key) ? cJSON_ReplaceItemInObjectCaseSensitive(entry, key, value)
                               : cJSON_AddItemToObject(entry, key, value)))
        cJSON_Delete(value);
}

void merged_set(cJSON *entry, const char *key, double figure)
{
    replace(entry, key, json_figure(figure));
}

void merged_keep_highest(cJSON *entry, const char *key, double figure, const char *node_key,
                         const char *node)
{
    if (json_get(entry, key) && !(figure > known_or(json_get_figure(entry, key), -1)))
        return;
    merged_set(entry, key, figure);
    replace(entry, node_key, figure > 0 ? cJSON_CreateString(node) : cJSON_CreateNull());
}

static cJSON *entry_for(cJSON *list, const struct merge *merge, const cJSON *item)
{
    const char *key = merge->names[0], *name = key ? json_get_text(item, key) : "";
    size_t count = 0;
    for (cJSON *entry = list ? list->child : NULL; entry; entry = entry->next, count++) {
        if (!key || same(json_get_text(entry, key), name))
            return entry;
    }
    cJSON *entry = name && count < MERGED_MAX_ENTRIES ? json_append_object(list) : NULL;
    for (const char *const *next = merge->names; entry && *next; next++)
        json_add_text(entry, *next, json_get_text(item, *next));
    return entry;
}

cJSON *merged_add(cJSON *list, const struct merge *merge, const cJSON *item)
{
    cJSON *entry = entry_for(list, merge, item);
    for (const char *const *key = merge->sums; entry && *key; key++)
        merged_set(entry, *key, add_known(json_get_figure(entry, *key), merged_figure(item, *key)));
    return entry;
}

struct label merged_count(const cJSON *entry, const char *key)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T"};
    double count = merged_figure(entry, key);
    size_t power = 0;
    for (; count >= 9999.5 && power + 1 < ARRAY_SIZE(suffixes); power++)
        count /= 1000;
    if (known(count))
        return units_label("%.0f%s", count, suffixes[power]);
    return units_label("-");
}
