#include "config.h"

#include "reporter/aspects/merged.h"
#include "reporter/aspects/topology.h"
#include "reporter/render/grid.h"

enum { MAX_LEVELS = 16, MAX_SWITCHES = 1024 };

/* A node's way to the top of the tree. */
struct place {
    char text[1024];
    const char *switches[MAX_LEVELS]; /* the leaf first; "" where its branch skips a level */
    size_t levels;
    bool is_block;
};

/* The address "top.leaf.n1" has the pattern "switch.switch.node", and "b1.n1" has "block.node". */
static bool parse_place(struct place *place, const cJSON *detail, const char *node)
{
    const char *address = json_get_text(detail, "address");
    const char *pattern = json_get_text(detail, "pattern");
    if (!address || !pattern || strlen(address) >= sizeof(place->text))
        return false;
    *place = (struct place){.is_block = after_prefix(pattern, "block") != NULL};
    for (; (pattern = strchr(pattern, '.')); pattern++)
        place->levels++;
    if (place->levels == 0 || place->levels > MAX_LEVELS)
        return false;
    snprintf(place->text, sizeof(place->text), "%s", address);
    char *rest = place->text;
    for (size_t level = place->levels; level-- > 0;)
        place->switches[level] = strsep(&rest, ".");
    /* Any other dot is in a switch's name, and then the levels cannot be told apart. */
    return rest && (!strchr(rest, '.') || same(rest, node)) && *place->switches[0];
}

/* Returns false if there are too many. */
static bool count_node(cJSON *switches, const char *name, size_t level)
{
    size_t count = 0;
    cJSON *entry = switches ? switches->child : NULL;
    for (; entry && !same(json_get_text(entry, "name"), name); entry = entry->next)
        count++;
    if (!entry && count == MAX_SWITCHES)
        return false;
    if (!entry) {
        entry = json_append_object(switches);
        json_add_text(entry, "name", name);
        json_add_figure(entry, "level", (double)level);
    }
    merged_set(entry, "nodes", known_or(json_get_figure(entry, "nodes"), 0) + 1);
    return true;
}

static int from_the_top(const void *left, const void *right)
{
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    const double rise = json_get_figure(b, "level") - json_get_figure(a, "level");
    if (rise != 0)
        return rise > 0 ? 1 : -1;
    return strverscmp(json_get_text(a, "name"), json_get_text(b, "name"));
}

/* The switches below the lowest that has all the nodes, and that one, from the top down. */
static void add_span(cJSON *topology, const cJSON *seen, double nodes)
{
    const cJSON *common = NULL, *spanned[MAX_SWITCHES];
    size_t count = 0;
    double top = MAX_LEVELS, leaves = 0;
    for (const cJSON *entry = seen->child; entry; entry = entry->next) {
        const double level = json_get_figure(entry, "level");
        spanned[count++] = entry;
        leaves += level == 0;
        if (json_get_figure(entry, "nodes") == nodes && level < top) {
            common = entry;
            top = level;
        }
    }
    json_add_figure(topology, "nodes", nodes);
    json_add_figure(topology, "leaf_switches", leaves);
    json_add_text(topology, "common_switch", json_get_text(common, "name"));
    cJSON *switches = cJSON_AddArrayToObject(topology, "switches");
    qsort(spanned, count, sizeof(const cJSON *), from_the_top);
    for (size_t i = 0; switches && i < count; i++) {
        if (json_get_figure(spanned[i], "level") <= top)
            cJSON_AddItemToArray(switches, cJSON_Duplicate(spanned[i], true));
    }
}

static const char *why_unplaced(const struct job *job)
{
    const char *reason = "Slurm gave no topology address";
    for (size_t i = 0; i < job->record_count; i++) {
        const char *pattern = json_get_text(aspect_detail(job, i, "network"), "pattern");
        if (same(pattern, "node"))
            reason = "Slurm is not set up with the network's topology";
        else if (pattern)
            return "Slurm's topology address cannot be split into switches";
    }
    return reason;
}

void topology_add(cJSON *document, const struct job *job)
{
    cJSON *seen = cJSON_CreateArray();
    double nodes = 0;
    bool fits = true, is_block = false;
    for (size_t i = 0; seen && fits && i < job->record_count; i++) {
        struct place place;
        if (!parse_place(&place, merged_detail(job, i, "network"), job->records[i]->node.name))
            continue;
        cJSON *node = aspect_node(document, job, i);
        if (json_get(node, "switch"))
            continue;
        json_add_text(node, "switch", place.switches[0]);
        nodes++;
        is_block = place.is_block;
        for (size_t level = 0; level < place.levels; level++)
            fits &= !*place.switches[level] || count_node(seen, place.switches[level], level);
    }
    if (seen && nodes > 0 && fits) {
        cJSON *topology = cJSON_AddObjectToObject(document, "topology");
        json_add_text(topology, "kind", is_block ? "block" : "tree");
        add_span(topology, seen, nodes);
    } else {
        cJSON_AddNullToObject(document, "topology");
        aspect_explain(document, "topology",
                       fits ? why_unplaced(job) : "the job spans more than 1024 switches");
    }
    cJSON_Delete(seen);
}

struct label topology_span(const cJSON *document)
{
    const cJSON *topology = json_get(document, "topology");
    const double leaves = merged_figure(topology, "leaf_switches");
    const bool is_block = same(json_get_text(topology, "kind"), "block");
    const char *one = is_block ? "block" : "leaf switch";
    const char *several = is_block ? "blocks" : "leaf switches";
    const bool partial = json_get_figure(topology, "nodes") <
                         json_get_figure(json_get(document, "coverage"), "nodes");
    if (known(leaves))
        return units_label("%s%.6g %s", partial ? "at least " : "", leaves,
                           leaves == 1 ? one : several);
    return (struct label){""};
}

void topology_print(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Switch", false, true}, {"Level", true, false}, {"Job's nodes", true, false}};
    const cJSON *entry = json_first(json_get(document, "topology"), "switches");
    if (!entry)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; entry; entry = entry->next)
        grid_add_row(grid, (const char *const[]){json_get_text(entry, "name"),
                                                 merged_count(entry, "level").text,
                                                 merged_count(entry, "nodes").text});
    grid_finish_apart(grid, page);
}
