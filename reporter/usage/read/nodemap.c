#include "config.h"

#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "reporter/usage/read/nodemap.h"

#define ALL_NODES "all nodes"

static struct usage_data *data_of(const struct nodemap *map)
{
    return &map->ledger->reading->data;
}

static const struct usage_config *config_of(const struct nodemap *map)
{
    return &map->ledger->reading->config;
}

static int class_labelled(struct nodemap *map, const char *text, enum usage_class_kind kind)
{
    struct usage_data *data = data_of(map);
    struct usage_class class = {.kind = kind};
    snprintf(class.label.text, sizeof(class.label.text), "%s", text);
    text_repair(class.label.text);
    for (size_t i = 0; i < data->class_count; i++) {
        if (data->classes[i].kind == kind && same(data->classes[i].label.text, class.label.text))
            return (int)i;
    }
    struct usage_class *classes = with_room(data->classes, data->class_count, sizeof(class));
    map->failed |= !classes;
    if (!classes)
        return USAGE_NONE;
    data->classes = classes;
    classes[data->class_count] = class;
    return (int)data->class_count++;
}

static int class_of_tier(struct nodemap *map, const struct config_tier *tier)
{
    return tier->institutional ? class_labelled(map, tier->name, CLASS_TIER)
                               : class_labelled(map, "condo", CLASS_CONDO);
}

int nodemap_class_named(struct nodemap *map, const char *name)
{
    const struct usage_config *config = config_of(map);
    for (size_t i = 0; i < config->tier_count; i++) {
        if (same(config->tiers[i].name, name))
            return class_of_tier(map, &config->tiers[i]);
    }
    if (config->tier_count == 0 && same(name, ALL_NODES))
        return 0;
    return class_labelled(map, name,
                          same(name, "condo")     ? CLASS_CONDO
                          : same(name, "overlay") ? CLASS_OVERLAY
                                                  : CLASS_OTHER);
}

static void add_tiers(struct nodemap *map)
{
    const struct usage_config *config = config_of(map);
    if (config->tier_count == 0)
        class_labelled(map, ALL_NODES, CLASS_TIER);
    for (size_t i = 0; i < config->tier_count; i++) {
        if (config->tiers[i].institutional)
            class_of_tier(map, &config->tiers[i]);
        else if (!same(config->tiers[i].name, "condo"))
            names_add(map->ledger->reading->names, NAME_CONDO, config->tiers[i].name);
    }
}

static void gather(struct nodemap *map, struct textset *names, const char *name)
{
    map->failed |= textset_add(names, name, strlen(name), 0) == USAGE_NONE;
}

static bool gather_host(void *names, const char *name, size_t length)
{
    return textset_add(names, name, length, 0) != USAGE_NONE;
}

/* Without a tier map, every node that the period's runs used is on it. */
static void gather_from_runs(struct nodemap *map, struct textset *names)
{
    struct ledger *ledger = map->ledger;
    bool *is_done = calloc(ledger->node_lists.count + 1, sizeof(*is_done));
    map->failed |= !is_done;
    for (size_t i = 0; is_done && !map->failed && i < ledger->count; i++) {
        const int32_t list = (int32_t)ledger->entries[i].run.placement;
        if (list == USAGE_NONE || is_done[list] ||
            !ledger_belongs(&ledger->entries[i], data_of(map)->period))
            continue;
        is_done[list] = true;
        hostlist_visit(ledger->node_lists.texts[list], gather_host, names);
        ledger->has_too_many_nodes = names->count > LEDGER_MAX_NODES;
        map->failed |= ledger->has_too_many_nodes;
    }
    free(is_done);
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* In the order that keeps n[8-11] in one range. */
static void list_names(struct nodemap *map)
{
    const struct usage_config *config = config_of(map);
    const struct sampled_nodes *sampled = &map->ledger->reading->sampled;
    struct textset names = {0};
    for (size_t i = 0; i < config->node_count; i++) {
        if (config->tier_count == 0 || config->nodes[i].tier != USAGE_NONE)
            gather(map, &names, config->nodes[i].name);
    }
    for (size_t i = 0; config->tier_count == 0 && i < sampled->count; i++)
        gather(map, &names, sampled->list[i].name);
    if (config->tier_count == 0)
        gather_from_runs(map, &names);
    char **sorted = calloc(names.count + 1, sizeof(*sorted));
    map->failed |= !sorted;
    if (sorted && names.count > 0) {
        memcpy(sorted, names.texts, names.count * sizeof(*sorted));
        qsort(sorted, names.count, sizeof(*sorted), compare_names);
        for (size_t i = 0; i < names.count; i++)
            gather(map, &map->names, sorted[i]);
    }
    free(sorted);
    textset_clear(&names);
}

static int32_t number_of(const struct nodemap *map, const char *name)
{
    return textset_find(&map->names, name, strlen(name));
}

static void describe_nodes(struct nodemap *map)
{
    const struct usage_config *config = config_of(map);
    const struct sampled_nodes *sampled = &map->ledger->reading->sampled;
    struct usage_node *nodes = data_of(map)->nodes;
    for (size_t i = 0; i < map->names.count; i++)
        nodes[i] = (struct usage_node){
            .counts = sampled->count == 0,
            .cores = UNKNOWN,
            .gpus = UNKNOWN,
            .memory_bytes = UNKNOWN,
            .allocated_cores = UNKNOWN,
            .load = UNKNOWN,
            .unavailable_share = UNKNOWN,
            .gpu_activity = UNKNOWN,
        };
    for (const struct sampled_node *it = sampled->list; it < sampled->list + sampled->count; it++) {
        map->largest_memory_bytes = fmax(map->largest_memory_bytes, it->figures.memory_bytes);
        const int32_t number = number_of(map, it->name);
        if (number == USAGE_NONE)
            continue;
        nodes[number] = it->figures;
        nodes[number].class = 0;
        nodes[number].counts = true;
    }
    for (const struct config_node *it = config->nodes; it < config->nodes + config->node_count;
         it++) {
        const int32_t number = number_of(map, it->name);
        if (number == USAGE_NONE)
            continue;
        nodes[number].cores = known_or(it->cores, nodes[number].cores);
        nodes[number].gpus = known_or(it->gpus, nodes[number].gpus);
        if (it->tier != USAGE_NONE)
            nodes[number].class = class_of_tier(map, &config->tiers[it->tier]);
    }
}

static void find_gpu_tiers(struct usage_data *data)
{
    for (size_t i = 0; i < data->class_count; i++) {
        size_t count = 0, with_gpus = 0;
        for (const struct usage_node *node = data->nodes; node < data->nodes + data->node_count;
             node++) {
            /* Of a node that is gone, nothing may be known. */
            count += node->class == (int)i && (node->counts || known(node->gpus));
            with_gpus += node->class == (int)i && node->gpus > 0;
        }
        data->classes[i].has_gpus =
            data->classes[i].kind == CLASS_TIER && count > 0 && with_gpus == count;
    }
}

static bool is_wait_tier(const struct usage_config *config, const struct config_tier *tier,
                         const struct usage_class *class)
{
    if (config->wait_tiers.count == 0)
        return tier->institutional && !class->has_gpus;
    return usage_texts_have(&config->wait_tiers, tier->name);
}

static void find_wait_tiers(struct nodemap *map)
{
    const struct usage_config *config = config_of(map);
    struct usage_data *data = data_of(map);
    if (config->tier_count == 0) {
        data->classes[0].counts_waits = true;
        memset(map->counts_waits, true, data->node_count);
    }
    for (const struct config_node *it = config->nodes; it < config->nodes + config->node_count;
         it++) {
        if (it->tier == USAGE_NONE)
            continue;
        const int32_t number = number_of(map, it->name);
        struct usage_class *class = &data->classes[data->nodes[number].class];
        map->counts_waits[number] = is_wait_tier(config, &config->tiers[it->tier], class);
        class->counts_waits |= map->counts_waits[number];
    }
}

bool nodemap_begin(struct nodemap *map, struct ledger *ledger)
{
    *map = (struct nodemap){.ledger = ledger, .largest_memory_bytes = UNKNOWN};
    struct usage_data *data = data_of(map);
    add_tiers(map);
    list_names(map);
    const size_t slots = ledger->node_lists.count + UINT16_MAX + 1;
    map->placements = calloc(slots, sizeof(*map->placements));
    map->counts_waits = calloc(map->names.count + 1, sizeof(*map->counts_waits));
    data->nodes = calloc(map->names.count + 1, sizeof(*data->nodes));
    if (map->failed || !map->placements || !map->counts_waits || !data->nodes)
        return false;
    for (size_t i = 0; i < slots; i++)
        map->placements[i] = USAGE_NONE;
    data->node_count = map->names.count;
    describe_nodes(map);
    if (map->failed)
        return false;
    find_gpu_tiers(data);
    find_wait_tiers(map);
    return true;
}

void nodemap_clear(struct nodemap *map)
{
    textset_clear(&map->names);
    free(map->counts_waits);
    free(map->placements);
}
