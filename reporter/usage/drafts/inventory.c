#include "config.h"

#include "common/settings.h"
#include "common/slurm/hostlist.h"
#include "common/slurm/nodes.h"
#include "common/slurm/sacct/reader.h"
#include "common/text.h"
#include "reporter/usage/drafts/inventory.h"
#include "sql/clusters.h"
#include "sql/usage/latest_nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
enum { BATCH_ROWS = 4096 };

struct gathering {
    struct inventory *inventory;
    void *tree; /* of struct place */
    const char *failure;
    struct errtext cluster_is_unknown; /* to the database; or empty */
};

struct place {
    const char *cluster, *name;
    size_t index;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->cluster, b->cluster);
}

/* NULL after a failure, and for what is no host's name. */
static struct inventory_node *find_or_add(struct gathering *all, const char *cluster,
                                          const char *name)
{
    struct inventory *inventory = all->inventory;
    struct place **found =
        tfind(&(struct place){.cluster = cluster, .name = name}, &all->tree, compare_places);
    if (found)
        return &inventory->nodes[(*found)->index];
    if (all->failure || !*name || name[strspn(name, NAME_CHARACTERS)])
        return NULL;
    if (inventory->count == HOSTLIST_MAX_HOSTS) {
        all->failure = "there are more than 65536";
        return NULL;
    }
    struct inventory_node *nodes = with_room(inventory->nodes, inventory->count, sizeof(*nodes));
    all->failure = "out of memory";
    if (!nodes)
        return NULL;
    inventory->nodes = nodes;
    struct inventory_node *node = &nodes[inventory->count++];
    *node = (struct inventory_node){.cluster = strdup(cluster),
                                    .name = strdup(name),
                                    .cores = UNKNOWN,
                                    .gpus = UNKNOWN,
                                    .memory_gib = UNKNOWN};
    struct place *place = node->cluster && node->name ? malloc(sizeof(*place)) : NULL;
    if (place)
        *place = (struct place){node->cluster, node->name, inventory->count - 1};
    if (!place || !tsearch(place, &all->tree, compare_places)) {
        free(place);
        return NULL;
    }
    all->failure = NULL;
    return node;
}

static void add_sample(void *context, const struct latest_node *sample)
{
    struct inventory_node *node = find_or_add(context, sample->cluster, sample->name);
    if (!node)
        return;
    text_set(&node->partitions, sample->partitions);
    node->cores = sample->cpus;
    node->gpus = known_or(sample->gpus, slurm_gres_gpus(sample->gres ? sample->gres : ""));
    node->memory_gib = round(sample->memory_bytes / GIB);
}

static int add_samples(struct gathering *all, const struct usage_request *request,
                       struct errtext *err)
{
    static struct settings settings;
    if (settings_load(&settings, &(struct settings_flags){.database = request->database}, err) != 0)
        return -1;
    if (!request->database && request->export_count > 0 && euidaccess(settings.database, R_OK) != 0)
        return 0;
    struct store *store = store_open(settings.database, STORE_READ, err);
    const int result =
        store ? store_latest_nodes(store, request->cluster, add_sample, all, err) : -1;
    if (result == 0)
        store_lacks_cluster(store, request->cluster, &all->cluster_is_unknown);
    store_close(store);
    return result;
}

static bool is_listed(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at++) {
        if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length]))
            return true;
    }
    return false;
}

static void add_job(struct gathering *all, const struct sacct_job *job)
{
    struct hostlist hosts;
    if (hostlist_expand(&hosts, job->node_list) != 0)
        return;
    const char *partition = job->partition && !strchr(job->partition, ',') ? job->partition : NULL;
    for (size_t i = 0; i < hosts.count; i++) {
        struct inventory_node *node = find_or_add(all, job->cluster, hosts.names[i]);
        if (!node)
            continue;
        node->cores = fmax(node->cores, ceil(job->cpus / (double)hosts.count));
        node->gpus = fmax(node->gpus, ceil(job->gpus / (double)hosts.count));
        if (partition && !is_listed(node->partitions, partition))
            text_setf(&node->partitions, "%s,%s", node->partitions ? node->partitions : "",
                      partition);
    }
    hostlist_clear(&hosts);
}

static int add_export(struct gathering *all, const char *path, const struct usage_request *request,
                      struct errtext *err)
{
    const char *cluster = request->cluster;
    const int fd = same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    const struct sacct_options options = {
        .cluster = cluster, .batch_rows = BATCH_ROWS, .date_order = request->date_order};
    struct sacct_reader *reader = sacct_open(fd, &options, err);
    int result = reader ? 0 : -1;
    if (reader && !sacct_has_column(reader, SACCT_NODE_LIST))
        result = errtext_set(err, "it has no NodeList column");
    struct sacct_batch batch = {.count = 1};
    while (result == 0 && batch.count > 0 && (result = sacct_read(reader, &batch, err)) == 0) {
        for (size_t i = 0; result == 0 && i < batch.count; i++) {
            const struct sacct_job *job = &batch.jobs[i];
            if (!job->cluster)
                result = errtext_set(err, "it does not say which cluster it is of; add --cluster");
            else if (!cluster || strcasecmp(cluster, job->cluster) == 0)
                add_job(all, job);
        }
    }
    sacct_close(reader);
    return result == 0 ? 0 : errtext_set(err, "%s: %s", path, err->text);
}

int inventory_read(struct inventory *inventory, const struct usage_request *request,
                   struct errtext *err)
{
    *inventory = (struct inventory){0};
    struct gathering all = {.inventory = inventory};
    int result = add_samples(&all, request, err);
    inventory->from_jobs = inventory->count == 0;
    for (size_t i = 0; result == 0 && inventory->from_jobs && i < request->export_count; i++)
        result = add_export(&all, request->exports[i], request, err);
    tdestroy(all.tree, free);
    if (result == 0 && all.failure)
        return errtext_set(err, "cannot list the nodes: %s", all.failure);
    if (result != 0 || inventory->count > 0)
        return result;
    if (request->export_count == 0 && *all.cluster_is_unknown.text)
        text_complain("%s", all.cluster_is_unknown.text);
    return errtext_set(err, "found no nodes%s%s; %s", request->cluster ? " of the cluster " : "",
                       request->cluster ? request->cluster : "",
                       request->export_count > 0
                           ? "the export has no job that ran there"
                           : "let the collector sample them first, or add --sacct EXPORT");
}

void inventory_clear(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++) {
        free(inventory->nodes[i].cluster);
        free(inventory->nodes[i].name);
        free(inventory->nodes[i].partitions);
    }
    free(inventory->nodes);
    *inventory = (struct inventory){0};
}
