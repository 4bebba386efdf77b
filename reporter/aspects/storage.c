/* storage.c - what the job's nodes asked of NFS, Lustre, DVS and their disks, and a slow server. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/merged.h"
#include "reporter/render/grid.h"

#define EVIDENCE_SECONDS 5
#define FEWEST_REQUESTS 20
#define SLOW_ROUND_TRIP_SECONDS 0.1
#define MANY_RETRANSMITS_SHARE 0.05
#define NOTABLE_WAIT_SHARE 0.1

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct shown_column {
    const char *title, *key;
    struct label (*format)(const cJSON *entry, const char *key); /* NULL for the entry's name */
};

static struct label bytes(const cJSON *entry, const char *key)
{
    return units_bytes(merged_figure(entry, key));
}

static struct label percent(const cJSON *entry, const char *key)
{
    return units_percent(merged_figure(entry, key));
}

static struct label milliseconds(const cJSON *entry, const char *key)
{
    const double count = merged_figure(entry, key) * 1000;
    return known(count) ? units_label("%.*f ms", count < 9.95, count) : units_label("-");
}

static void derive_nfs(cJSON *entry, const cJSON *item, const char *node)
{
    (void)item;
    (void)node;
    const double operations = json_get_figure(entry, "operations");
    merged_set(entry, "mean_round_trip_seconds",
               ratio(json_get_figure(entry, "round_trip_seconds"), operations));
    merged_set(entry, "retransmit_share", ratio(json_get_figure(entry, "retransmits"), operations));
}

static void derive_disk(cJSON *entry, const cJSON *item, const char *node)
{
    /* The kernel counts busy time in ticks, so a short job's can pass its length. */
    const double busy = ratio(merged_figure(item, "busy_seconds"), merged_figure(item, "seconds"));
    merged_keep_highest(entry, "busy_share", busy > 1 ? 1 : busy, "busiest_node", node);
}

enum { MAX_SHOWN = 7 };

static const struct source {
    const char *key, *probe;
    struct merge merge;
    void (*derive)(cJSON *entry, const cJSON *item, const char *node);
    struct shown_column shown[MAX_SHOWN];
} sources[] = {
    {"nfs",
     "nfs",
     {KEYS("mount", "export", "type"),
      KEYS("read_bytes", "write_bytes", "server_read_bytes", "server_write_bytes", "operations",
           "reads", "writes", "retransmits", "timeouts", "round_trip_seconds",
           "read_round_trip_seconds", "write_round_trip_seconds")},
     derive_nfs,
     {{"NFS mount", "mount", NULL},
      {"Read", "read_bytes", bytes},
      {"Written", "write_bytes", bytes},
      {"Requests", "operations", merged_count},
      {"Round trip", "mean_round_trip_seconds", milliseconds},
      {"Sent again", "retransmits", merged_count}}},
    {"lustre",
     "lustre",
     {KEYS("filesystem"),
      KEYS("read_bytes", "write_bytes", "reads", "writes", "read_seconds", "write_seconds", "opens",
           "getattrs", "setattrs", "unlinks", "renames", "mkdirs", "rmdirs", "readdirs", "fsyncs")},
     NULL,
     {{"Lustre", "filesystem", NULL},
      {"Read", "read_bytes", bytes},
      {"Written", "write_bytes", bytes},
      {"Reads", "reads", merged_count},
      {"Writes", "writes", merged_count},
      {"Opens", "opens", merged_count},
      {"Stats", "getattrs", merged_count}}},
    {"lnet",
     "lnet",
     {KEYS(NULL), KEYS("received_bytes", "sent_bytes", "received_messages", "sent_messages",
                       "dropped_messages", "errors")},
     NULL,
     {{"LNet received", "received_bytes", bytes},
      {"Sent", "sent_bytes", bytes},
      {"Dropped", "dropped_messages", merged_count},
      {"Errors", "errors", merged_count}}},
    {"dvs",
     "dvs",
     {KEYS("mount"),
      KEYS("read_bytes", "write_bytes", "reads", "writes", "opens", "requests", "failed_requests")},
     NULL,
     {{"DVS mount", "mount", NULL},
      {"Read", "read_bytes", bytes},
      {"Written", "write_bytes", bytes},
      {"Reads", "reads", merged_count},
      {"Writes", "writes", merged_count},
      {"Opens", "opens", merged_count},
      {"Requests", "requests", merged_count}}},
    {"devices",
     "iostat",
     {KEYS("device"), KEYS("read_bytes", "write_bytes", "reads", "writes", "read_seconds",
                           "write_seconds", "busy_seconds")},
     derive_disk,
     {{"Disk", "device", NULL},
      {"Read", "read_bytes", bytes},
      {"Written", "write_bytes", bytes},
      {"Reads", "reads", merged_count},
      {"Writes", "writes", merged_count},
      {"Busy", "busy_share", percent}}},
};

/* NULL if no node has the source. */
static cJSON *merge_source(const struct source *source, const struct job *job)
{
    cJSON *list = NULL;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *items = json_get(merged_detail(job, i, "storage"), source->key);
        if (!cJSON_IsArray(items))
            continue;
        list = list ? list : cJSON_CreateArray();
        for (const cJSON *item = items->child; item; item = item->next) {
            cJSON *entry = merged_add(list, &source->merge, item);
            if (entry && source->derive)
                source->derive(entry, item, job->records[i]->node.name);
        }
    }
    return list;
}

static void storage_add(cJSON *document, const struct job *job)
{
    cJSON *storage = cJSON_AddObjectToObject(document, "storage");
    json_add_text(storage, "scope", "node");
    for (const struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++) {
        cJSON *list = merge_source(source, job);
        if (cJSON_AddItemToObject(storage, source->key, list))
            continue;
        cJSON_Delete(list);
        char key[32];
        snprintf(key, sizeof(key), "storage.%s", source->key);
        cJSON_AddNullToObject(storage, source->key);
        aspect_explain(document, key, aspect_why_absent(job, source->probe));
    }
}

static bool is_slow(const cJSON *entry, const cJSON *document)
{
    const double wall = json_get_figure(document, "wall_seconds");
    const double nodes = json_get_figure(json_get(document, "coverage"), "covered_nodes");
    const double wait = json_get_figure(entry, "round_trip_seconds");
    if (!(wall >= EVIDENCE_SECONDS && json_get_figure(entry, "operations") >= FEWEST_REQUESTS))
        return false;
    return json_get_figure(entry, "retransmit_share") >= MANY_RETRANSMITS_SHARE ||
           (json_get_figure(entry, "mean_round_trip_seconds") >= SLOW_ROUND_TRIP_SECONDS &&
            wait >= fmax(EVIDENCE_SECONDS, NOTABLE_WAIT_SHARE * wall * nodes));
}

static void storage_judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *worst = NULL;
    const cJSON *entry = json_first(json_get(document, "storage"), "nfs");
    for (; entry; entry = entry->next) {
        if (json_get_text(entry, "mount") && is_slow(entry, document) &&
            !(json_get_figure(entry, "round_trip_seconds") <=
              json_get_figure(worst, "round_trip_seconds")))
            worst = entry;
    }
    if (!worst)
        return;
    char again[80] = "";
    if (json_get_figure(worst, "retransmit_share") >= MANY_RETRANSMITS_SHARE)
        snprintf(again, sizeof(again), ", and %s were sent again",
                 percent(worst, "retransmit_share").text);
    verdicts_add(verdicts, URGENCY_NOTE, "slow-nfs",
                 "Requests to the NFS server of %.80s took %s on average%s, counting those of "
                 "other jobs on the same nodes. Work in local scratch, and tell the "
                 "administrators if it lasts.",
                 json_get_text(worst, "mount"), milliseconds(worst, "mean_round_trip_seconds").text,
                 again);
}

static void print_source(const struct page *page, const struct source *source, const cJSON *entry)
{
    struct grid_column columns[MAX_SHOWN];
    size_t count = 0;
    for (; count < MAX_SHOWN && source->shown[count].title; count++) {
        const bool is_name = !source->shown[count].format;
        columns[count] = (struct grid_column){source->shown[count].title, !is_name, is_name};
    }
    struct grid *grid = grid_create(columns, count);
    for (; entry; entry = entry->next) {
        struct label labels[MAX_SHOWN];
        const char *cells[MAX_SHOWN];
        for (size_t i = 0; i < count; i++) {
            const struct shown_column *shown = &source->shown[i];
            if (shown->format)
                labels[i] = shown->format(entry, shown->key);
            cells[i] = shown->format ? labels[i].text : json_get_text(entry, shown->key);
        }
        grid_add_row(grid, cells);
    }
    grid_finish(grid, page, 2, PAGE_WIDTH);
}

static void storage_print_details(const struct page *page, const cJSON *document)
{
    const char *heading = "\n  Storage as the whole nodes used it, other jobs included:\n";
    for (const struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++) {
        const cJSON *first = json_first(json_get(document, "storage"), source->key);
        if (!first)
            continue;
        fputs(heading, page->out);
        heading = "\n";
        print_source(page, source, first);
    }
}

const struct aspect storage_aspect = {
    .add = storage_add, .judge = storage_judge, .print_details = storage_print_details};
