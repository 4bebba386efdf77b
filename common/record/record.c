#include "config.h"

#include "common/record/record.h"

#include <stdio.h>
#include <stdlib.h>

/* A member's name is its key in stored records: rename none. */
#define FIELD(section, member, text)                                                               \
    {                                                                                              \
        .key = #member, .offset = offsetof(struct record_##section, member), .is_text = (text)     \
    }
#define TEXT(section, member) FIELD(section, member, true)
#define FIGURE(section, member) FIELD(section, member, false)

static const struct field job_fields[] = {
    TEXT(job, id),         TEXT(job, cluster),      TEXT(job, name),
    TEXT(job, user),       TEXT(job, tag),          TEXT(job, scope),
    TEXT(job, run),        TEXT(job, array_id),     TEXT(job, array_task),
    TEXT(job, het_id),     FIGURE(job, het_offset), FIGURE(job, uid),
    FIGURE(job, restarts), FIGURE(job, wants_mpi),  {0},
};

static const struct field slurm_fields[] = {
    TEXT(slurm, state),       TEXT(slurm, partition),       TEXT(slurm, account),
    TEXT(slurm, not_asked),   FIGURE(slurm, submitted),     FIGURE(slurm, started),
    FIGURE(slurm, ended),     FIGURE(slurm, limit_seconds), FIGURE(slurm, suspended_seconds),
    FIGURE(slurm, exit_code), FIGURE(slurm, signal),        {0},
};

static const struct field node_fields[] = {
    TEXT(node, name),
    FIGURE(node, first),
    FIGURE(node, started),
    FIGURE(node, updated),
    FIGURE(node, ended),
    FIGURE(node, cpus),
    FIGURE(node, cores),
    FIGURE(node, memory_limit_bytes),
    FIGURE(node, memory_chosen),
    FIGURE(node, launches_known),
    FIGURE(node, cpu_seconds),
    TEXT(node, cpu_method),
    FIGURE(node, memory_peak_bytes),
    TEXT(node, memory_method),
    FIGURE(node, memory_ceiling_bytes),
    FIGURE(node, cache_peak_bytes),
    FIGURE(node, read_bytes),
    FIGURE(node, write_bytes),
    FIGURE(node, storage_read_bytes),
    FIGURE(node, storage_write_bytes),
    FIGURE(node, oom_kills),
    FIGURE(node, interval),
    FIGURE(node, first_seen),
    FIGURE(node, gone_by),
    TEXT(node, not_spooled),
    FIGURE(node, samples),
    FIGURE(node, sampler_cpu_seconds),
    FIGURE(node, sampler_peak_bytes),
    {0},
};

static const struct field allocation_fields[] = {
    TEXT(allocation, id),
    TEXT(allocation, nodes),
    TEXT(allocation, cpus_per_node),
    FIGURE(allocation, tasks),
    FIGURE(allocation, cpus_per_task),
    FIGURE(allocation, memory_bytes),
    FIGURE(allocation, memory_per_cpu_bytes),
    {0},
};

static const struct field step_fields[] = {
    TEXT(step, id),
    TEXT(step, name),
    FIGURE(step, started),
    FIGURE(step, ended),
    FIGURE(step, tasks),
    FIGURE(step, cpus),
    FIGURE(step, exit_code),
    FIGURE(step, signal),
    FIGURE(step, cpu_seconds),
    FIGURE(step, memory_peak_bytes),
    FIGURE(step, read_bytes),
    FIGURE(step, write_bytes),
    FIGURE(step, oom_kills),
    {0},
};

static const struct field launch_fields[] = {
    TEXT(launch, id),
    FIGURE(launch, nodes),
    {0},
};

const struct section_shape record_sections[SECTION_COUNT] = {
    [SECTION_JOB] = {"job", offsetof(struct record, job), 0, job_fields},
    [SECTION_SLURM] = {"slurm", offsetof(struct record, slurm), 0, slurm_fields},
    [SECTION_NODE] = {"node", offsetof(struct record, node), 0, node_fields},
    [SECTION_ALLOCATION] = {"allocation", offsetof(struct record, allocations),
                            sizeof(struct record_allocation), allocation_fields},
    [SECTION_STEP] = {"step", offsetof(struct record, steps), sizeof(struct record_step),
                      step_fields},
    [SECTION_LAUNCH] = {"launch", offsetof(struct record, launches), sizeof(struct record_launch),
                        launch_fields},
};

static void *member_at(void *base, size_t offset)
{
    return (char *)base + offset;
}

void record_reset(enum section section, void *item)
{
    for (const struct field *field = record_sections[section].fields; field->key; field++) {
        if (field->is_text)
            *(char **)member_at(item, field->offset) = NULL;
        else
            *(double *)member_at(item, field->offset) = UNKNOWN;
    }
}

static void free_texts(enum section section, void *item)
{
    for (const struct field *field = record_sections[section].fields; field->key; field++) {
        if (field->is_text)
            free(*(char **)member_at(item, field->offset));
    }
}

struct record *record_create(void)
{
    struct record *record = calloc(1, sizeof(*record));
    for (enum section section = 0; record && section < SECTION_COUNT; section++) {
        if (!record_sections[section].item_size)
            record_reset(section, member_at(record, record_sections[section].offset));
    }
    return record;
}

void record_destroy(struct record *record)
{
    if (!record)
        return;
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        void *member = member_at(record, record_sections[section].offset);
        if (!record_sections[section].item_size) {
            free_texts(section, member);
            continue;
        }
        const struct record_list *list = member;
        for (size_t i = 0; i < list->count; i++) {
            free_texts(section, list->items[i]);
            free(list->items[i]);
        }
        free(list->items);
    }
    for (size_t i = 0; i < record->series_count; i++)
        series_clear(&record->series[i]);
    cJSON_Delete(record->details);
    free(record);
}

void *record_item(struct record *record, enum section section, const char *id)
{
    struct record_list *list = member_at(record, record_sections[section].offset);
    /* Every item begins with its id. The one that is wanted is usually the newest. */
    for (size_t i = list->count; i-- > 0;) {
        if (same(*(char **)list->items[i], id))
            return list->items[i];
    }
    if (list->count == RECORD_MAX_ITEMS)
        return NULL;
    void **items = reallocarray(list->items, list->count + 1, sizeof(*items));
    if (!items)
        return NULL;
    list->items = items;
    void *item = calloc(1, record_sections[section].item_size);
    char *copy = strdup(id);
    if (!item || !copy) {
        free(item);
        free(copy);
        return NULL;
    }
    record_reset(section, item);
    *(char **)item = copy;
    return items[list->count++] = item;
}

int record_add_launch(struct record *record, const char *note)
{
    char id[11], nodes[8];
    if (sscanf(note, "%10[0-9] %7[0-9]", id, nodes) != 2)
        return -1;
    struct record_launch *launch = record_item(record, SECTION_LAUNCH, id);
    if (!launch)
        return -1;
    /* A heterogeneous step is launched once for each component. */
    launch->nodes = add_known(launch->nodes, strtod(nodes, NULL));
    return 0;
}

const struct series *record_series(const struct record *record, const char *name)
{
    for (size_t i = 0; i < record->series_count; i++) {
        if (same(record->series[i].table.name, name))
            return &record->series[i];
    }
    return NULL;
}

struct series *record_add_series(struct record *record, const struct table *table)
{
    struct series *place = (struct series *)record_series(record, table->name);
    struct series fresh;
    if ((!place && record->series_count == RECORD_MAX_SERIES) || series_init(&fresh, table) != 0)
        return NULL;
    if (place)
        series_clear(place);
    else
        place = &record->series[record->series_count++];
    *place = fresh;
    return place;
}

int record_set_detail(struct record *record, const char *name, cJSON *value)
{
    if (!record->details)
        record->details = cJSON_CreateObject();
    cJSON_DeleteItemFromObjectCaseSensitive(record->details, name);
    if (!value || (cJSON_GetArraySize(record->details) < RECORD_MAX_DETAILS &&
                   cJSON_AddItemToObject(record->details, name, value)))
        return 0;
    cJSON_Delete(value);
    return -1;
}
