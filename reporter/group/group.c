#include "config.h"

#include "common/text.h"
#include "reporter/group/group.h"
#include "reporter/group/stages.h"
#include "reporter/job/document.h"
#include "reporter/render/words.h"

/* More than Slurm has. */
enum { MAX_STATES = 32 };

static void add_group(cJSON *document, const struct members *members, const char *tag)
{
    const struct member *first = members->items;
    const char *cluster = NULL;
    double started = UNKNOWN, ended = UNKNOWN, completed = 0, jobs = 0;
    for (const struct member *member = first; member < first + members->count; member++) {
        cluster = cluster ? cluster : member->cluster;
        started = fmin(started, member->figures[MEMBER_STARTED]);
        ended = fmax(ended, member->figures[MEMBER_STARTED] + member->figures[MEMBER_WALL]);
        jobs += member->tasks;
        completed += same(member->state, "COMPLETED");
    }
    char array_id[48];
    snprintf(array_id, sizeof(array_id), "%.*s", (int)strcspn(first->id, "_"), first->id);
    cJSON *group = cJSON_AddObjectToObject(document, "group");
    json_add_text(group, "kind", tag ? "tag" : "array");
    json_add_text(group, "id", tag ? tag : array_id);
    json_add_text(group, "name", tag ? NULL : first->name);
    json_add_text(group, "user", first->user);
    json_add_figure(group, "uid", first->uid);
    json_add_text(group, "cluster", cluster);
    json_add_figure(group, "jobs", jobs);
    json_add_figure(group, "completed_share", completed / jobs);
    json_add_figure(group, "earlier_runs", (double)members->earlier_runs);
    json_add_figure(group, "unreadable", (double)members->unreadable);
    json_add_figure(group, "started", started);
    json_add_figure(document, "wall_seconds", ended - started);
}

static void add_states(cJSON *document, const struct members *members)
{
    cJSON *states = cJSON_AddObjectToObject(document, "states");
    for (size_t i = 0; i < members->count; i++) {
        const char *state = members->items[i].state;
        if (!json_get(states, state) && cJSON_GetArraySize(states) >= MAX_STATES)
            state = "UNKNOWN";
        cJSON *count = cJSON_GetObjectItemCaseSensitive(states, state);
        if (count)
            cJSON_SetNumberValue(count, count->valuedouble + members->items[i].tasks);
        else
            json_add_figure(states, state, members->items[i].tasks);
    }
}

static void add_totals(cJSON *document, const struct members *members)
{
    static const enum member_figure summed[] = {MEMBER_WALL, MEMBER_CPU, MEMBER_READ,
                                                MEMBER_WRITTEN};
    cJSON *totals = cJSON_AddObjectToObject(document, "totals");
    for (size_t s = 0; s < ARRAY_SIZE(summed); s++) {
        double sum = UNKNOWN;
        for (size_t i = 0; i < members->count; i++)
            sum = add_known(sum, members->items[i].figures[summed[s]]);
        json_add_figure(totals, member_columns[summed[s]].key, sum);
    }
    double used = UNKNOWN, held = UNKNOWN, unmeasured = 0, fullest = UNKNOWN, longest = UNKNOWN;
    for (size_t i = 0; i < members->count; i++) {
        const double *figures = members->items[i].figures;
        unmeasured += !known(figures[MEMBER_CPU]) && known(figures[MEMBER_STARTED]);
        fullest = fmax(fullest, ratio(figures[MEMBER_MEMORY], figures[MEMBER_MEMORY_LIMIT]));
        longest = fmax(longest, ratio(figures[MEMBER_WALL], figures[MEMBER_TIME_LIMIT]));
        /* "nomad run" holds no CPUs. */
        if (!known(figures[MEMBER_CPU] + figures[MEMBER_CPUS] + figures[MEMBER_WALL]) ||
            after_prefix(members->items[i].id, "run-"))
            continue;
        used = add_known(used, figures[MEMBER_CPU]);
        held = add_known(held, figures[MEMBER_CPUS] * figures[MEMBER_WALL]);
    }
    json_add_figure(totals, "held_cpu_seconds", held);
    json_add_figure(totals, "cpu_efficiency", ratio(used, held));
    json_add_figure(totals, "highest_memory_share", fullest);
    json_add_figure(totals, "highest_time_share", longest);
    if (unmeasured > 0)
        document_note(document, "The totals lack %s whose use was not measured.",
                      units_count(unmeasured, "job").text);
}

static void add_sources(cJSON *document, const struct members *members)
{
    static const char *const names[USE_SOURCE_COUNT] = {"sampler", "monitor", "sacct"};
    double counts[USE_SOURCE_COUNT] = {0};
    for (size_t i = 0; i < members->count; i++) {
        const double *figures = members->items[i].figures;
        counts[members->items[i].source] +=
            known(figures[MEMBER_CPU]) || known(figures[MEMBER_MEMORY]);
    }
    cJSON *sources = cJSON_AddObjectToObject(document, "use_sources");
    char text[160] = "";
    for (int source = 0; source < USE_SOURCE_COUNT; source++) {
        json_add_figure(sources, names[source], counts[source]);
        if (counts[source] > 0)
            text_append(text, sizeof(text), ", ", "from %s for %s", words_source(names[source]),
                        units_count(counts[source], "job").text);
    }
    if (counts[USE_OF_MONITOR] + counts[USE_OF_SACCT] > 0)
        document_note(document, "CPU, memory and I/O are %s.", text);
}

static void add_jobs(cJSON *document, const struct members *members)
{
    cJSON *array = cJSON_AddArrayToObject(document, "jobs");
    for (size_t i = 0; i < members->count; i++) {
        const struct member *member = &members->items[i];
        cJSON *object = json_append_object(array);
        json_add_text(object, "id", member->id);
        json_add_text(object, "name", member->name);
        json_add_text(object, "state", member->state);
        json_add_text(object, "node", member->node);
        json_add_text(object, "directory", member->directory);
        for (int figure = 0; figure < MEMBER_FIGURE_COUNT; figure++)
            json_add_figure(object, member_columns[figure].key, member->figures[figure]);
    }
}

static void add_notes(cJSON *document, const struct members *members)
{
    cJSON_AddArrayToObject(document, "notes");
    if (members->earlier_runs > 0)
        document_note(document, "Left out: %s of jobs that ran again.",
                      units_count((double)members->earlier_runs, "earlier run").text);
    if (members->strangers > 0)
        document_note(document, "Left out: %s of an earlier array.",
                      units_count((double)members->strangers, "task").text);
    if (members->unreadable > 0)
        document_note(document, "Left out: %s that could not be read. The first: %s.",
                      units_count((double)members->unreadable, "job").text,
                      members->first_trouble.text);
}

cJSON *group_document(const struct members *members, const char *tag)
{
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "format", DOCUMENT_FORMAT);
    add_group(document, members, tag);
    add_notes(document, members);
    add_states(document, members);
    add_totals(document, members);
    add_sources(document, members);
    if (stages_add(document, members, tag != NULL) != 0) {
        cJSON_Delete(document);
        return NULL;
    }
    add_jobs(document, members);
    return document;
}
