#include "config.h"

#include "reporter/status/document.h"

#include "common/clock.h"
#include "reporter/disk/document.h"
#include "reporter/render/words.h"
#include "sql/overview.h"

enum { FORMAT = 1, MOST_FORECASTS = 12 };

static cJSON *find_name(const cJSON *names, const char *wanted)
{
    cJSON *name = names->child;
    while (name && !same(name->valuestring, wanted))
        name = name->next;
    return name;
}

static int choose_cluster(struct store *store, const struct status_query *query, cJSON *document,
                          struct errtext *err)
{
    cJSON *names = cJSON_AddArrayToObject(document, "other_clusters");
    if (!names)
        return errtext_set(err, "out of memory");
    if (store_list_clusters(store, names, err) != 0)
        return -1;
    cJSON *chosen = find_name(names, query->cluster ? query->cluster : query->own_cluster);
    if (!chosen && query->cluster)
        return errtext_set(err, "the database has nothing recent of a cluster \"%.40s\"%s%s",
                           query->cluster, names->child ? "; try one such as " : "",
                           names->child ? names->child->valuestring : "");
    chosen = cJSON_DetachItemViaPointer(names, chosen ? chosen : names->child);
    json_add_text(document, "cluster", cJSON_GetStringValue(chosen));
    cJSON_Delete(chosen);
    return 0;
}

static int add_status(struct store *store, const struct status_query *query,
                      const struct disk_query *scope, cJSON *document, struct errtext *err)
{
    (void)query;
    struct last_runs runs;
    if (store_overview(store, scope->cluster, scope->now, document, &runs, err) != 0)
        return -1;
    const struct disk_query disks = {scope->cluster, scope->node, scope->now,
                                     scope->node ? NULL : &runs};
    return disk_document_of_all(store, &disks, MOST_FORECASTS, json_object_at(document, "disks"),
                                err);
}

static int add_disks(struct store *store, const struct status_query *query,
                     const struct disk_query *scope, cJSON *document, struct errtext *err)
{
    return query->path ? disk_document_of_path(store, scope, query->path, document, err)
                       : disk_document_of_all(store, scope, 0, document, err);
}

static int add_runs(struct store *store, const struct status_query *query,
                    const struct disk_query *scope, cJSON *document, struct errtext *err)
{
    return store_list_runs(store, scope->cluster, query->runs, document, err);
}

cJSON *status_document_begin(struct store *store, const struct status_query *query,
                             struct errtext *err)
{
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "format", FORMAT);
    json_add_figure(document, "time", clock_read(CLOCK_REALTIME));
    if (choose_cluster(store, query, document, err) == 0)
        return document;
    cJSON_Delete(document);
    return NULL;
}

static cJSON *make(struct store *store, const struct status_query *query,
                   int (*add)(struct store *, const struct status_query *,
                              const struct disk_query *, cJSON *, struct errtext *),
                   struct errtext *err)
{
    cJSON *document = status_document_begin(store, query, err);
    const struct disk_query scope = {words_or(document, "cluster", ""), query->node,
                                     json_get_figure(document, "time"), NULL};
    if (document && add(store, query, &scope, document, err) == 0)
        return document;
    cJSON_Delete(document);
    return NULL;
}

cJSON *status_document(struct store *store, const struct status_query *query, struct errtext *err)
{
    return make(store, query, add_status, err);
}

cJSON *status_document_of_disks(struct store *store, const struct status_query *query,
                                struct errtext *err)
{
    return make(store, query, add_disks, err);
}

cJSON *status_document_of_runs(struct store *store, const struct status_query *query,
                               struct errtext *err)
{
    return make(store, query, add_runs, err);
}
