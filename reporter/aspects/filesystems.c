/* filesystems.c - the job's reads and writes by file system, and its busiest files. */
#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

enum { MAX_FILESYSTEMS = 64, MAX_CANDIDATE_FILES = 512, MAX_FILES = 16, NAMED_FILESYSTEMS = 3 };
enum { SHOWN_PATH_BYTES = 40 };
/* Below this a job's I/O is not worth a line, and below that share a file system is not. */
#define NOTABLE_BYTES (16 * MIB)
#define NOTABLE_SHARE 0.02
#define FEWEST_SMALL_WRITES 1000
#define SMALL_WRITES_PER_SECOND 50
#define SMALL_WRITE_SECONDS 5
#define SMALL_WRITE_SHARE 0.1

static const char *const methods[] = {"offsets", "growth", "free space", "sampled"};
static const char *const byte_keys[] = {"read_bytes", "write_bytes"};

static double amount(const cJSON *object, const char *key)
{
    const double figure = json_get_figure(object, key);
    return figure >= 0 && figure < RECORD_MAX_FIGURE ? figure : 0;
}

static double traffic_of(const cJSON *item)
{
    return amount(item, "read_bytes") + amount(item, "write_bytes");
}

/* As the sampler ranks files. */
static double business_of(const cJSON *item)
{
    return traffic_of(item) + 4 * KIB * amount(item, "small_writes");
}

static const char *text_of(const cJSON *object, const char *key)
{
    return words_or(object, key, "-");
}

static void set_figure(cJSON *object, const char *key, double figure)
{
    cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsNumber(item))
        cJSON_SetNumberValue(item, figure);
    else
        json_add_figure(object, key, figure);
}

static void add_amount(cJSON *sum, const cJSON *item, const char *key)
{
    set_figure(sum, key, amount(sum, key) + amount(item, key));
}

/* The entry that has the same two keys as item, added if there is room. */
static cJSON *entry_for(cJSON *list, const cJSON *item, const char *const keys[2], int room)
{
    if (!json_get_text(item, keys[0]) || !json_get_text(item, keys[1]))
        return NULL;
    for (cJSON *entry = list ? list->child : NULL; entry; entry = entry->next, room--) {
        if (same(text_of(entry, keys[0]), text_of(item, keys[0])) &&
            same(text_of(entry, keys[1]), text_of(item, keys[1])))
            return entry;
    }
    cJSON *entry = room > 0 ? json_append_object(list) : NULL;
    for (int i = 0; i < 2; i++)
        json_add_text(entry, keys[i], json_get_text(item, keys[i]));
    return entry;
}

static void add_traffic(cJSON *entry, const cJSON *item)
{
    add_amount(entry, item, "read_bytes");
    add_amount(entry, item, "write_bytes");
    add_amount(entry, item, "small_writes");
    cJSON *by_method = json_object_at(entry, "methods");
    for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
        if (amount(json_get(item, "methods"), methods[i]) > 0)
            add_amount(by_method, json_get(item, "methods"), methods[i]);
    }
    set_figure(entry, "nodes", amount(entry, "nodes") + 1);
}

static void add_filesystem(cJSON *list, const cJSON *item)
{
    cJSON *entry = entry_for(list, item, (const char *[]){"mount", "type"}, MAX_FILESYSTEMS);
    if (!entry)
        return;
    if (!json_get(entry, "kind")) {
        json_add_text(entry, "source", json_get_text(item, "source"));
        json_add_text(entry, "kind", json_get_text(item, "kind"));
    }
    add_traffic(entry, item);
    add_amount(entry, item, "small_write_bytes");
    set_figure(entry, "small_write_seconds",
               fmax(amount(entry, "small_write_seconds"), amount(item, "small_write_seconds")));
}

static void add_file(cJSON *list, const cJSON *item)
{
    cJSON *entry = entry_for(list, item, (const char *[]){"path", "mount"}, MAX_CANDIDATE_FILES);
    if (entry)
        add_traffic(entry, item);
}

/* Keep the busiest, in that order. */
static void rank(cJSON *list, int kept)
{
    cJSON *ranked = cJSON_CreateArray();
    for (; ranked && list && list->child && kept > 0; kept--) {
        cJSON *most = list->child;
        for (cJSON *entry = most; entry; entry = entry->next)
            most = business_of(entry) > business_of(most) ? entry : most;
        cJSON_AddItemToArray(ranked, cJSON_DetachItemViaPointer(list, most));
    }
    if (ranked && list) {
        cJSON *const rest = list->child;
        list->child = ranked->child;
        ranked->child = rest;
    }
    cJSON_Delete(ranked);
}

/* Each that placed a tenth of the entry's bytes or more. */
static void name_methods(cJSON *list)
{
    for (cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
        char names[64] = "";
        for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
            const double bytes = amount(json_get(entry, "methods"), methods[i]);
            if (bytes > 0 && bytes >= 0.1 * traffic_of(entry))
                text_append(names, sizeof(names), ", ", "%s", methods[i]);
        }
        json_add_text(entry, "method", *names ? names : NULL);
    }
}

static void add_unplaced(cJSON *io, const cJSON *filesystems)
{
    cJSON *unplaced = cJSON_AddObjectToObject(io, "unplaced");
    for (size_t i = 0; i < ARRAY_SIZE(byte_keys); i++) {
        double bytes = json_get_figure(io, byte_keys[i]);
        for (const cJSON *entry = filesystems ? filesystems->child : NULL; entry;
             entry = entry->next)
            bytes -= amount(entry, byte_keys[i]);
        /* While a job runs, its files may have been read later than its totals. */
        json_add_figure(unplaced, byte_keys[i], bytes < 0 ? 0 : bytes);
    }
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *io = json_object_at(document, "io"), *filesystems = NULL, *files = NULL;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *detail = aspect_detail(job, i, "files");
        if (cJSON_IsObject(detail) && !filesystems) {
            filesystems = cJSON_AddArrayToObject(io, "filesystems");
            files = cJSON_AddArrayToObject(io, "files");
        }
        int left = MAX_FILESYSTEMS;
        for (const cJSON *item = json_first(detail, "filesystems"); item && left--;
             item = item->next)
            add_filesystem(filesystems, item);
        left = MAX_FILES;
        for (const cJSON *item = json_first(detail, "files"); item && left--; item = item->next)
            add_file(files, item);
        if (cJSON_GetArraySize(files) > MAX_CANDIDATE_FILES - MAX_FILES)
            rank(files, MAX_CANDIDATE_FILES / 8);
    }
    if (!filesystems) {
        cJSON_AddNullToObject(io, "filesystems");
        cJSON_AddNullToObject(io, "files");
        cJSON_AddNullToObject(io, "unplaced");
        aspect_explain(document, "io.filesystems", aspect_why_absent(job, "files"));
        return;
    }
    rank(filesystems, MAX_FILESYSTEMS);
    rank(files, MAX_FILES);
    name_methods(filesystems);
    name_methods(files);
    add_unplaced(io, filesystems);
}

static const cJSON *file_with_most_small_writes(const cJSON *io, const cJSON *filesystem)
{
    for (const cJSON *file = json_first(io, "files"); file; file = file->next) {
        if (same(json_get_text(file, "mount"), json_get_text(filesystem, "mount")) &&
            amount(file, "small_writes") > amount(filesystem, "small_writes") / 2)
            return file;
    }
    return NULL;
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *io = json_get(document, "io"), *worst = NULL;
    const double wall = json_get_figure(document, "wall_seconds");
    for (const cJSON *entry = json_first(io, "filesystems"); entry; entry = entry->next) {
        const double calls = amount(entry, "small_writes");
        const double seconds = amount(entry, "small_write_seconds");
        if (same(json_get_text(entry, "kind"), "network") &&
            seconds >= fmax(SMALL_WRITE_SECONDS, SMALL_WRITE_SHARE * wall) &&
            calls >= fmax(FEWEST_SMALL_WRITES, SMALL_WRITES_PER_SECOND * seconds) &&
            calls > amount(worst, "small_writes"))
            worst = entry;
    }
    if (!worst)
        return;
    const double calls = amount(worst, "small_writes");
    const double seconds = amount(worst, "small_write_seconds");
    const cJSON *file = file_with_most_small_writes(io, worst);
    /* They explain idle cores only if they went on for most of the job, and not on a busy core. */
    const bool slowed =
        seconds > wall / 2 && json_get_figure(json_get(document, "cpu"), "seconds") <
                                  0.5 * seconds * amount(worst, "nodes");
    verdicts_add(verdicts, slowed ? URGENCY_CAUSE : URGENCY_NOTE, "small-writes",
                 "It made %.0f writes of %s on average to %.200s (%.32s) in %s%s%.300s. Small "
                 "writes are slow on a network file system, and slow it for others. Buffer them "
                 "and flush less often, or write to a local disk and copy the result at the end.",
                 calls, units_bytes(amount(worst, "small_write_bytes") / calls).text,
                 text_of(worst, "mount"), text_of(worst, "type"), units_duration(seconds).text,
                 file ? ", most of them to " : "", file ? text_of(file, "path") : "");
}

static void print_shares(const struct page *page, const cJSON *io, const char *key,
                         const char *verb, const char *link)
{
    const double total = amount(io, key);
    char text[1024] = "";
    int named = 0;
    double others = 0;
    for (const cJSON *entry = json_first(io, "filesystems"); entry; entry = entry->next) {
        const double share = fmin(1, amount(entry, key) / total);
        if (share < NOTABLE_SHARE || named == NAMED_FILESYSTEMS) {
            others += share;
            continue;
        }
        named++;
        text_append(text, sizeof(text), ", ", "%s %s %.200s (%.32s)", units_percent(share).text,
                    link, text_of(entry, "mount"), text_of(entry, "type"));
    }
    if (total < NOTABLE_BYTES || named == 0)
        return;
    if (others >= NOTABLE_SHARE)
        text_append(text, sizeof(text), ", ", "%s %s others", units_percent(others).text, link);
    const double unplaced = amount(json_get(io, "unplaced"), key) / total;
    if (unplaced >= NOTABLE_SHARE)
        text_append(text, sizeof(text), "; ", "%s not placed", units_percent(unplaced).text);
    page_paragraph(page, verb, "%s", text);
}

static void print_line(const struct page *page, const cJSON *document)
{
    print_shares(page, json_get(document, "io"), "read_bytes", "  Read    ", "from");
    print_shares(page, json_get(document, "io"), "write_bytes", "  Wrote   ", "to");
}

static void add_row(struct grid *grid, const cJSON *entry, const char *name, const char *kind)
{
    const struct label read = units_bytes(json_get_figure(entry, "read_bytes")),
                       written = units_bytes(json_get_figure(entry, "write_bytes"));
    grid_add_row(grid, (const char *const[]){name, read.text, written.text,
                                             json_get_text(entry, "method"), kind});
}

/* The end of a path tells more than its start, which is what a grid would keep. */
static const char *shortened(const char *path, char short_path[SHOWN_PATH_BYTES + 1])
{
    if (strlen(path) <= SHOWN_PATH_BYTES)
        return path;
    const char *tail = path + strlen(path) - (SHOWN_PATH_BYTES - 2);
    while ((*tail & 0xc0) == 0x80)
        tail++;
    snprintf(short_path, SHOWN_PATH_BYTES + 1, "..%s", tail);
    return short_path;
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column mount_columns[] = {{"File system", false, true},
                                                       {"Read", true, false},
                                                       {"Written", true, false},
                                                       {"Placed by", false, false},
                                                       {"Type", false, true}},
                                    file_columns[] = {{"Busiest files", false, true},
                                                      {"Read", true, false},
                                                      {"Written", true, false},
                                                      {"Placed by", false, false}};
    const cJSON *io = json_get(document, "io");
    if (!cJSON_IsArray(json_get(io, "filesystems")))
        return;
    char path[SHOWN_PATH_BYTES + 1];
    struct grid *grid = grid_create(mount_columns, ARRAY_SIZE(mount_columns));
    for (const cJSON *entry = json_first(io, "filesystems"); entry; entry = entry->next) {
        char type[64];
        snprintf(type, sizeof(type), "%.32s%s", text_of(entry, "type"),
                 same(json_get_text(entry, "kind"), "network") ? ", network" : "");
        add_row(grid, entry, shortened(text_of(entry, "mount"), path), type);
    }
    add_row(grid, json_get(io, "unplaced"), "not placed", NULL);
    grid_finish_apart(grid, page);
    page_paragraph(page, "  ",
                   "Not placed: pipes, sockets and devices, and files that no sample saw open or "
                   "that were rewritten in place.");
    if (!json_first(io, "files"))
        return;
    grid = grid_create(file_columns, ARRAY_SIZE(file_columns));
    for (const cJSON *entry = json_first(io, "files"); entry; entry = entry->next)
        add_row(grid, entry, shortened(text_of(entry, "path"), path), NULL);
    grid_finish_apart(grid, page);
}

const struct aspect filesystems_aspect = {
    .add = add, .judge = judge, .print_line = print_line, .print_details = print_details};
