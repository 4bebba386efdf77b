#include "config.h"

#include "common/text.h"
#include "reporter/group/members.h"
#include "reporter/render/buffer.h"
#include "reporter/render/grid.h"
#include "reporter/render/group_text.h"
#include "reporter/render/words.h"

#include <ctype.h>

enum { MAX_STAGES = 12, MAX_OUTLIERS = 5, MAX_LIST_BYTES = 110 };

static bool is_array(const cJSON *document)
{
    return same(json_get_text(json_get(document, "group"), "kind"), "array");
}

static const char *noun_of(const cJSON *document)
{
    return is_array(document) ? "task" : "job";
}

static void print_headline(const struct page *page, const cJSON *document)
{
    const cJSON *group = json_get(document, "group");
    const double jobs = json_get_figure(group, "jobs");
    const double completed = known_or(quantity_at(document, "states.COMPLETED"), 0);
    char title[200];
    if (is_array(document))
        snprintf(title, sizeof(title), "array %.48s \"%.64s\"", words_or(group, "id", "-"),
                 words_or(group, "name", ""));
    else
        snprintf(title, sizeof(title), "tag \"%.64s\"", words_or(group, "id", "-"));
    page_paragraph(page, "nomad: ", "%s: %.0f of %s completed", title, completed,
                   units_count(jobs, noun_of(document)).text);
    const char *user = json_get_text(group, "user");
    if (!known(json_get_figure(group, "started")))
        return;
    page_paragraph(page, "  Ran     ", "for %s from %s%s%.64s",
                   units_duration(json_get_figure(document, "wall_seconds")).text,
                   words_moment(json_get_figure(group, "started")).text, user ? ", as " : "",
                   user ? user : "");
}

static void print_totals(const struct page *page, const cJSON *document)
{
    const cJSON *totals = json_get(document, "totals");
    const double use = json_get_figure(totals, "cpu_efficiency");
    const double cpu = json_get_figure(totals, "cpu_seconds");
    if (known(use))
        page_paragraph(page, "  CPU     ", "%s in all, %s of the %s held", units_duration(cpu).text,
                       units_percent(use).text,
                       units_duration(json_get_figure(totals, "held_cpu_seconds")).text);
    else if (known(cpu))
        page_paragraph(page, "  CPU     ", "%s in all", units_duration(cpu).text);
    if (known(json_get_figure(totals, "highest_memory_share")))
        page_paragraph(page, "  Memory  ", "the fullest %s needed %s of its limit",
                       noun_of(document),
                       units_percent(json_get_figure(totals, "highest_memory_share")).text);
    if (known(json_get_figure(totals, "highest_time_share")))
        page_paragraph(
            page, "  Time    ", "no %s took more than %s of its limit", noun_of(document),
            units_percent(fmax(json_get_figure(totals, "highest_time_share"), 0.01)).text);
    if (known(json_get_figure(totals, "read_bytes")))
        page_paragraph(page, "  I/O     ", "read %s, wrote %s in all",
                       units_bytes(json_get_figure(totals, "read_bytes")).text,
                       units_bytes(json_get_figure(totals, "write_bytes")).text);
}

static double task_of(const cJSON *job)
{
    const char *underscore = strchr(words_or(job, "id", ""), '_');
    return underscore ? text_to_number(underscore + 1) : UNKNOWN;
}

static bool has_state(const cJSON *job, const char *state)
{
    return same(json_get_text(job, "state"), state);
}

/* An array's tasks come as sbatch --array takes them: "3,7-9". */
static void list_jobs(char *list, size_t size, const cJSON *document, const char *state)
{
    const bool tasks = is_array(document);
    size_t used = 0;
    for (const cJSON *job = json_first(document, "jobs"); job; job = job->next) {
        if (!has_state(job, state))
            continue;
        const cJSON *first = job;
        while (tasks && has_state(job->next, state) && task_of(job->next) == task_of(job) + 1)
            job = job->next;
        char item[64];
        const char *range = strstr(words_or(job, "id", ""), "_[");
        if (tasks && range)
            snprintf(item, sizeof(item), "%.*s", (int)fmin((double)strcspn(range + 2, "%]"), 48),
                     range + 2);
        else if (!tasks || !known(task_of(first)))
            snprintf(item, sizeof(item), "%.48s", words_or(job, "id", "-"));
        else
            snprintf(item, sizeof(item), first == job ? "%.10g" : "%.10g-%.10g", task_of(first),
                     task_of(job));
        const bool fits = used + strlen(item) + sizeof(", , ...") <= size;
        used += (size_t)snprintf(list + used, size - used, "%s%s",
                                 !used   ? ""
                                 : tasks ? ","
                                         : ", ",
                                 fits ? item : "...");
        if (!fits)
            return;
    }
}

static void print_states(const struct page *page, const cJSON *document)
{
    const cJSON *states = json_get(document, "states");
    const char *lead = "  Others  ";
    for (const cJSON *state = cJSON_IsObject(states) ? states->child : NULL; state;
         state = state->next) {
        if (same(state->string, "COMPLETED"))
            continue;
        char list[MAX_LIST_BYTES] = "";
        list_jobs(list, sizeof(list), document, state->string);
        page_paragraph(page, lead, "%.0f %.24s: %s", cJSON_GetNumberValue(state), state->string,
                       list);
        lead = "          ";
    }
}

static void print_spread(const struct page *page, const cJSON *spread)
{
    static const char *const keys[] = {"min", "p10", "median", "p90", "max"};
    char title[64];
    snprintf(title, sizeof(title), "Of %.9g%s", json_get_figure(spread, "jobs"),
             same(json_get_text(spread, "of"), "completed") ? " completed" : " so far");
    const struct grid_column columns[] = {{title, false, true}, {"Least", true, false},
                                          {"10%", true, false}, {"Median", true, false},
                                          {"90%", true, false}, {"Most", true, false}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (int figure = 0; figure < MEMBER_SPREAD_COUNT; figure++) {
        const struct member_column *column = &member_columns[figure];
        struct label labels[ARRAY_SIZE(columns)];
        const char *cells[ARRAY_SIZE(columns)] = {labels[0].text};
        labels[0] = units_label("%c%s", toupper(*column->label), column->label + 1);
        for (size_t i = 1; i < ARRAY_SIZE(columns); i++) {
            labels[i] = quantity_label(column->unit,
                                       json_get_figure(json_get(spread, column->key), keys[i - 1]));
            cells[i] = labels[i].text;
        }
        grid_add_row(grid, cells);
    }
    grid_finish_apart(grid, page);
}

static void print_stages(const struct page *page, const cJSON *document, bool all)
{
    static const struct grid_column columns[] = {{"Stage", false, true},   {"Done", true, false},
                                                 {"Time", true, false},    {"at most", true, false},
                                                 {"CPU use", true, false}, {"Memory", true, false},
                                                 {"at most", true, false}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    size_t count = 0;
    for (const cJSON *stage = json_first(document, "stages"); stage; stage = stage->next) {
        if (count++ >= MAX_STAGES && !all)
            continue;
        char done[48];
        snprintf(done, sizeof(done), "%.9g/%.9g", json_get_figure(stage, "completed"),
                 json_get_figure(stage, "jobs"));
        const cJSON *spread = json_get(stage, "spread");
        const struct label time = units_duration(quantity_at(spread, "wall_seconds.median")),
                           longest = units_duration(quantity_at(spread, "wall_seconds.max")),
                           use = units_percent(quantity_at(spread, "cpu_efficiency.median")),
                           memory = units_bytes(quantity_at(spread, "memory_peak_bytes.median")),
                           most = units_bytes(quantity_at(spread, "memory_peak_bytes.max"));
        grid_add_row(grid, (const char *const[]){json_get_text(stage, "name"), done, time.text,
                                                 longest.text, use.text, memory.text, most.text});
    }
    grid_finish_apart(grid, page);
    if (count > MAX_STAGES && !all)
        page_paragraph(page, "  ", "and %zu more; --all lists every stage", count - MAX_STAGES);
    page_paragraph(page, "  ", "Time, CPU use and memory are the medians of a stage's jobs.");
}

static void print_outlier(const struct page *page, const cJSON *outlier, bool names_stage)
{
    char text[512] = "";
    for (const cJSON *entry = json_first(outlier, "figures"); entry; entry = entry->next) {
        for (const struct member_column *column = member_columns;
             column < member_columns + MEMBER_SPREAD_COUNT; column++) {
            if (same(column->key, json_get_text(entry, "key")))
                text_append(text, sizeof(text), ", ", "%s %s (median %s)", column->label,
                            quantity_label(column->unit, json_get_figure(entry, "value")).text,
                            quantity_label(column->unit, json_get_figure(entry, "median")).text);
        }
    }
    const char *node = json_get_text(outlier, "node");
    page_paragraph(page, "  - ", "%.48s%s%.64s%s%s%.64s: %s", words_or(outlier, "id", "-"),
                   names_stage ? " (" : "", names_stage ? words_or(outlier, "stage", "") : "",
                   names_stage ? ")" : "", node ? " on " : "", node ? node : "", text);
}

static void print_outliers(const struct page *page, const cJSON *document, bool staged, bool all)
{
    const cJSON *outlier = json_first(document, "outliers");
    if (!outlier)
        return;
    fputs("\n  Outliers, the furthest first:\n", page->out);
    size_t count = 0;
    for (; outlier; outlier = outlier->next) {
        if (count++ < MAX_OUTLIERS || all)
            print_outlier(page, outlier, staged);
    }
    if (count > MAX_OUTLIERS && !all)
        page_paragraph(page, "  ", "and %zu more; --all lists every one", count - MAX_OUTLIERS);
}

static void print_jobs(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {{"Job", false, true},   {"Name", false, true},
                                                 {"Node", false, true},  {"State", false, true},
                                                 {"Time", true, false},  {"CPU use", true, false},
                                                 {"Memory", true, false}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (const cJSON *job = json_first(document, "jobs"); job; job = job->next) {
        const struct label time = units_duration(json_get_figure(job, "wall_seconds")),
                           use = units_percent(json_get_figure(job, "cpu_efficiency")),
                           memory = units_bytes(json_get_figure(job, "memory_peak_bytes"));
        grid_add_row(grid,
                     (const char *const[]){json_get_text(job, "id"), json_get_text(job, "name"),
                                           json_get_text(job, "node"), json_get_text(job, "state"),
                                           time.text, use.text, memory.text});
    }
    grid_finish_apart(grid, page);
}

char *group_text(const cJSON *document, bool utf8, bool all)
{
    struct buffer buffer;
    const struct page page = {buffer_open(&buffer), utf8};
    if (!page.out)
        return NULL;
    const bool staged = cJSON_GetArraySize(json_get(document, "stages")) > 1;
    print_headline(&page, document);
    print_totals(&page, document);
    print_states(&page, document);
    if (staged)
        print_stages(&page, document, all);
    else if (quantity_at(document, "spread.wall_seconds.count") > 0)
        print_spread(&page, json_get(document, "spread"));
    print_outliers(&page, document, staged, all);
    if (all)
        print_jobs(&page, document);
    fputc('\n', page.out);
    words_print_notes(&page, document);
    if (json_get_text(document, "directory"))
        page_paragraph(&page, "  Data: ", "%s/", json_get_text(document, "directory"));
    return buffer_close(&buffer);
}
