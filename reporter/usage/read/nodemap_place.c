/* nodemap_place.c - where on the map a run's nodes lie, worked out once for each node list. */
#include "config.h"

#include "common/slurm/hostlist.h"
#include "reporter/usage/read/nodemap.h"

static void add_to_ranges(struct nodemap *map, struct usage_placement *placement, uint32_t node)
{
    struct usage_node_range *ranges = (struct usage_node_range *)placement->ranges;
    struct usage_node_range *last = ranges ? &ranges[placement->range_count - 1] : NULL;
    if (last && last->first + last->count == node) {
        last->count++;
        return;
    }
    ranges = with_room(ranges, placement->range_count, sizeof(*ranges));
    map->failed |= !ranges;
    if (!ranges)
        return;
    ranges[placement->range_count++] = (struct usage_node_range){node, 1};
    placement->ranges = ranges;
}

/* A placement in the making, and counts of its hosts. */
struct placing {
    struct nodemap *map;
    struct usage_placement placement;
    size_t mapped, institutional, with_gpus, waiting, alike;
};

static bool place_host(void *context, const char *name, size_t length)
{
    struct placing *placing = context;
    struct nodemap *map = placing->map;
    const struct usage_data *data = &map->ledger->reading->data;
    placing->placement.node_count++;
    const int32_t number = textset_find(&map->names, name, length);
    if (number == USAGE_NONE)
        return true;
    const int class = data->nodes[number].class;
    if (placing->mapped++ == 0)
        placing->placement.class = class;
    placing->alike += class == placing->placement.class;
    placing->institutional += data->classes[class].kind == CLASS_TIER;
    placing->with_gpus += data->classes[class].has_gpus;
    placing->waiting += map->counts_waits[number];
    add_to_ranges(map, &placing->placement, (uint32_t)number);
    return true;
}

static struct usage_placement place_hosts(struct nodemap *map, const char *node_list,
                                          uint32_t node_count)
{
    struct placing placing = {.map = map};
    struct usage_placement *placement = &placing.placement;
    if (hostlist_visit(node_list, place_host, &placing) != 0) {
        free((void *)placement->ranges);
        return (struct usage_placement){.node_count = node_count, .class = USAGE_NONE};
    }
    const double hosts = placement->node_count;
    placement->class = placing.alike == placement->node_count ? placement->class : USAGE_NONE;
    placement->mapped_share = (double)placing.mapped / hosts;
    placement->institutional_share = (double)placing.institutional / hosts;
    placement->gpu_tier_share = (double)placing.with_gpus / hosts;
    placement->counts_waits = placing.waiting == placement->node_count;
    return *placement;
}

static struct usage_placement placement_of(struct nodemap *map, const char *node_list,
                                           uint32_t node_count)
{
    const struct usage_data *data = &map->ledger->reading->data;
    struct usage_placement placement = place_hosts(map, node_list, node_count);
    if (map->ledger->reading->config.tier_count == 0) {
        placement.class = 0;
        placement.mapped_share = placement.institutional_share = 1;
        placement.gpu_tier_share = data->classes[0].has_gpus;
        placement.counts_waits = true;
    } else if (!(map->ledger->fields_seen & 1U << FIELD_NODES)) {
        /* Records that name no nodes at all are not thereby off the map. */
        placement.mapped_share = 1;
        placement.institutional_share = placement.gpu_tier_share = UNKNOWN;
    }
    return placement;
}

int32_t nodemap_place(struct nodemap *map, const struct ledger_entry *entry)
{
    const struct textset *lists = &map->ledger->node_lists;
    const int32_t list = (int32_t)entry->run.placement;
    int32_t *slot =
        &map->placements[list == USAGE_NONE ? lists->count + entry->node_count : (size_t)list];
    if (*slot != USAGE_NONE)
        return *slot;
    struct usage_data *data = &map->ledger->reading->data;
    struct usage_placement *placements =
        with_room(data->placements, data->placement_count, sizeof(*placements));
    map->failed |= !placements;
    if (!placements)
        return USAGE_NONE;
    data->placements = placements;
    placements[data->placement_count] =
        placement_of(map, list == USAGE_NONE ? NULL : lists->texts[list], entry->node_count);
    return *slot = (int32_t)data->placement_count++;
}
