#include "config.h"

#include "reporter/usage/read/partitions.h"

/* Beside a class or USAGE_NONE: what the nodes of a partition come to. */
enum { SEVERAL = -2 };

static void hold(int *held, int class)
{
    *held = *held == USAGE_NONE || *held == class ? class : SEVERAL;
}

static const char *value_of(const struct usage_pairs *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (same(pairs->list[i].key, key))
            return pairs->list[i].value;
    }
    return NULL;
}

/* The tier of that name, or else the only one with GPUs. */
static const char *gpu_class(const struct reading *reading)
{
    const struct usage_config *config = &reading->config;
    const char *name = NULL;
    size_t count = 0, class = 0;
    for (const struct config_tier *tier = config->tiers; tier < config->tiers + config->tier_count;
         tier++) {
        if (same(tier->name, "gpu"))
            return tier->name;
        if (tier->institutional && class < reading->data.class_count &&
            reading->data.classes[class ++].has_gpus) {
            name = tier->name;
            count++;
        }
    }
    return count == 1 ? name : "gpu";
}

/* What report.toml says, or NULL. */
static const char *stated_class(const struct reading *reading, const char *partition)
{
    const struct usage_config *config = &reading->config;
    const char *class = value_of(&config->partition_classes, partition);
    if (class)
        return class;
    if (usage_texts_have(&config->overlay_partitions, partition) || strchr(partition, ','))
        return "overlay";
    if (usage_texts_have(&config->gpu_partitions, partition))
        return gpu_class(reading);
    return value_of(&config->tier_partitions, partition);
}

/* Returns whether any sample lists partitions. */
static bool hold_sampled(struct nodemap *map, int *held)
{
    struct reading *reading = map->ledger->reading;
    bool any = false;
    for (size_t i = 0; i < reading->sampled.count; i++) {
        const struct sampled_node *sampled = &reading->sampled.list[i];
        const int32_t node = textset_find(&map->names, sampled->name, strlen(sampled->name));
        char *copy = sampled->partitions ? strdup(sampled->partitions) : NULL;
        map->failed |= sampled->partitions && !copy;
        for (char *rest = copy; rest; any = true) {
            const char *name = strsep(&rest, ",");
            names_add(reading->names, NAME_PARTITION, name);
            const int32_t partition = textset_find(&map->ledger->partitions, name, strlen(name));
            if (partition != USAGE_NONE && node != USAGE_NONE)
                hold(&held[partition + 1], reading->data.nodes[node].class);
        }
        free(copy);
    }
    return any;
}

static void hold_placement(const struct usage_data *data, const struct usage_placement *placement,
                           int *held)
{
    if (placement->class != USAGE_NONE) {
        hold(held, placement->class);
        return;
    }
    for (uint32_t i = 0; i < placement->range_count && *held != SEVERAL; i++) {
        for (uint32_t node = 0; node < placement->ranges[i].count; node++)
            hold(held, data->nodes[placement->ranges[i].first + node].class);
    }
}

static void hold_used(struct nodemap *map, int *held)
{
    const struct ledger *ledger = map->ledger;
    const struct usage_data *data = &ledger->reading->data;
    for (const struct ledger_entry *entry = ledger->entries;
         entry < ledger->entries + ledger->count; entry++) {
        if (!known(entry->run.start) || !ledger_belongs(entry, data->period))
            continue;
        const int32_t placement = nodemap_place(map, entry);
        if (placement != USAGE_NONE && entry->partition != USAGE_NONE)
            hold_placement(data, &data->placements[placement], &held[entry->partition + 1]);
    }
}

static int class_of(struct nodemap *map, int32_t partition, int held)
{
    const struct reading *reading = map->ledger->reading;
    const char *stated = partition == USAGE_NONE
                             ? NULL
                             : stated_class(reading, map->ledger->partitions.texts[partition]);
    if (stated || held == SEVERAL)
        return nodemap_class_named(map, stated ? stated : "overlay");
    if (held != USAGE_NONE)
        return held;
    const struct usage_config *config = &reading->config;
    if (!same(config->unlisted_partitions, "other"))
        return nodemap_class_named(map, config->unlisted_partitions);
    if (config->tier_count == 0)
        return 0;
    map->ledger->lacks_partition_nodes |=
        reading->sampled.count == 0 && !(map->ledger->fields_seen & 1U << FIELD_NODES);
    return nodemap_class_named(map, "other");
}

int *partitions_classify(struct nodemap *map)
{
    const struct ledger *ledger = map->ledger;
    const struct reading *reading = ledger->reading;
    const size_t count = ledger->partitions.count + 1;
    int *classes = calloc(2 * count, sizeof(*classes));
    if (!classes)
        return NULL;
    int *held = classes + count;
    for (size_t i = 0; i < 2 * count; i++)
        classes[i] = USAGE_NONE;
    /* Where neither samples nor the site say, a partition holds the nodes that its runs used. */
    if (!hold_sampled(map, held) && same(reading->config.unlisted_partitions, "other"))
        hold_used(map, held);
    /* In the order of the runs, so that no name or order of rows decides that of the classes. */
    for (const struct ledger_entry *entry = ledger->entries;
         entry < ledger->entries + ledger->count; entry++) {
        const int32_t slot = entry->partition + 1;
        if (classes[slot] == USAGE_NONE && known(entry->run.start) &&
            ledger_belongs(entry, reading->data.period))
            classes[slot] = class_of(map, entry->partition, held[slot]);
    }
    return classes;
}
