#include "config.h"

#include "reporter/aspects/aspect.h"

bool aspect_covers(const struct job *job, size_t index)
{
    const struct record *record = job->records[index];
    return record->node.name && (!job->component || same(record->job.id, job->component));
}

const cJSON *aspect_detail(const struct job *job, size_t index, const char *watch)
{
    return aspect_covers(job, index) ? json_get(job->records[index]->details, watch) : NULL;
}

double aspect_sum(const struct job *job, const char *watch, const char *key)
{
    double sum = UNKNOWN;
    for (size_t i = 0; i < job->record_count; i++)
        sum = add_known(sum, json_get_figure(aspect_detail(job, i, watch), key));
    return sum;
}

cJSON *aspect_node(cJSON *document, const struct job *job, size_t index)
{
    const struct record *record = job->records[index];
    cJSON *nodes = cJSON_GetObjectItemCaseSensitive(document, "nodes");
    cJSON *entry = nodes ? nodes->child : NULL;
    for (size_t i = 0; entry && i < job->node_count; i++, entry = entry->next) {
        const struct job_node *node = &job->nodes[i];
        if (same(node->name, record->node.name) && same(node->allocation->id, record->job.id))
            return entry;
    }
    return NULL;
}

cJSON *aspect_add_row(cJSON *rows, const char *node, const cJSON *found, const char *left_out)
{
    cJSON *row = json_append_object(rows);
    json_add_text(row, "node", node);
    for (const cJSON *item = row && cJSON_IsObject(found) ? found->child : NULL; item;
         item = item->next) {
        if (!same(item->string, left_out) && !same(item->string, "node"))
            cJSON_AddItemToObject(row, item->string, cJSON_Duplicate(item, true));
    }
    return row;
}

const char *aspect_why_absent(const struct job *job, const char *source)
{
    const char *reason = "no node recorded it";
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *sources = aspect_detail(job, i, "sources");
        if (json_get_text(sources, source))
            return json_get_text(sources, source);
        if (sources)
            reason = "the job ended before it was sampled";
    }
    return reason;
}

void aspect_explain(cJSON *document, const char *key, const char *reason)
{
    cJSON *reasons = json_object_at(document, "not_measured");
    cJSON_DeleteItemFromObjectCaseSensitive(reasons, key);
    json_add_text(reasons, key, reason);
}
