#include "config.h"

#include "common/units.h"
#include "reporter/render/grid.h"
#include "reporter/render/job_tables.h"
#include "reporter/render/progress_text.h"

#include <stdlib.h>

struct table_kind {
    const char *key, *noun;
    const struct grid_column *columns;
    size_t column_count;
    void (*add_row)(struct grid *grid, const cJSON *item);
    double (*interest)(const cJSON *item);
};

static struct label number_of(const cJSON *item, const char *key)
{
    const double number = json_get_figure(item, key);
    return known(number) ? units_label("%.9g", number) : units_label("-");
}

static struct label bytes_of(const cJSON *item, const char *key)
{
    return units_bytes(json_get_figure(item, key));
}

static const struct grid_column node_columns[] = {
    {"Node", false, true},   {"CPUs", true, false}, {"CPU use", true, false},
    {"Memory", true, false}, {"Read", true, false}, {"Written", true, false},
    {"", false, false}};

static struct label remark_on(const cJSON *node)
{
    const char *status = json_get_text(node, "status");
    const bool silent = cJSON_IsTrue(json_get(node, "silent"));
    const double age = json_get_figure(node, "age_seconds");
    if (known(age))
        return units_label(silent ? "silent for %.20s" : "%.20s ago", progress_age(age).text);
    return units_label("%s", silent                     ? "silent"
                             : same(status, "measured") ? ""
                             : same(status, "idle")     ? "no step ran"
                                                        : "not measured");
}

static void add_node(struct grid *grid, const cJSON *node)
{
    const struct label cores = number_of(node, "cores"),
                       use = units_percent(json_get_figure(node, "cpu_efficiency")),
                       memory = bytes_of(node, "memory_peak_bytes"),
                       read = bytes_of(node, "read_bytes"), written = bytes_of(node, "write_bytes"),
                       remark = remark_on(node);
    grid_add_row(grid, (const char *const[]){json_get_text(node, "name"), cores.text, use.text,
                                             memory.text, read.text, written.text, remark.text});
}

static double node_interest(const cJSON *node)
{
    if (cJSON_IsTrue(json_get(node, "silent")))
        return 2;
    if (same(json_get_text(node, "status"), "idle"))
        return 1;
    return known_or(-json_get_figure(node, "cpu_efficiency"), -1e9);
}

static const struct grid_column step_columns[] = {
    {"Step", false, true},    {"Program", false, true},  {"Tasks", true, false},
    {"Time", true, false},    {"CPU time", true, false}, {"Memory", true, false},
    {"Written", true, false}, {"Exit", false, false}};

static struct label exit_of(const cJSON *step)
{
    const char *state = json_get_text(step, "state");
    if (json_get(step, "running_seconds") || same(state, "RUNNING"))
        return units_label("running");
    if (json_get_figure(step, "oom_kills") > 0 || same(state, "OUT_OF_MEMORY"))
        return units_label("no memory");
    if (json_get_figure(step, "signal") > 0)
        return units_label("signal %.6g", json_get_figure(step, "signal"));
    return number_of(step, "exit_code");
}

static void add_step(struct grid *grid, const cJSON *step)
{
    char id[64];
    const char *own_id = json_get_text(step, "id");
    const double component = json_get_figure(step, "component");
    snprintf(id, sizeof(id), "+%.6g.%s", component, own_id ? own_id : "-");
    const struct label tasks = number_of(step, "tasks"), exit = exit_of(step),
                       time = units_duration(known_or(json_get_figure(step, "wall_seconds"),
                                                      json_get_figure(step, "running_seconds"))),
                       cpu = units_duration(json_get_figure(step, "cpu_seconds")),
                       memory = bytes_of(step, "memory_peak_bytes"),
                       written = bytes_of(step, "write_bytes");
    grid_add_row(grid, (const char *const[]){
                           known(component) ? id : own_id,
                           same(own_id, "batch") ? "(script)" : json_get_text(step, "name"),
                           tasks.text, time.text, cpu.text, memory.text, written.text, exit.text});
}

static double step_interest(const cJSON *step)
{
    const bool failed = json_get_figure(step, "exit_code") != 0;
    return (failed ? 1e9 : 0) + known_or(json_get_figure(step, "wall_seconds"), 0);
}

struct row {
    const cJSON *item;
    size_t place;
    double interest;
};

static int by_place(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static int by_interest(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->interest == b->interest ? by_place(a, b) : a->interest < b->interest ? 1 : -1;
}

/* What "nomad job" finds this job by. */
static const char *handle_of(const cJSON *document)
{
    const char *directory = json_get_text(document, "directory");
    const char *id = json_get_text(json_get(document, "job"), "id");
    return directory ? directory : id ? id : "ID";
}

static void print_table(const struct page *page, const cJSON *document,
                        const struct table_kind *kind, size_t max_rows)
{
    const cJSON *array = json_get(document, kind->key);
    const size_t count = cJSON_IsArray(array) ? (size_t)cJSON_GetArraySize(array) : 0;
    struct row *rows = count > 1 ? calloc(count, sizeof(*rows)) : NULL;
    if (!rows)
        return;
    size_t place = 0;
    for (const cJSON *item = array->child; item; item = item->next, place++)
        rows[place] = (struct row){item, place, kind->interest(item)};
    const size_t shown = count < max_rows ? count : max_rows;
    qsort(rows, count, sizeof(*rows), by_interest);
    qsort(rows, shown, sizeof(*rows), by_place);
    struct grid *grid = grid_create(kind->columns, kind->column_count);
    for (size_t i = 0; i < shown; i++)
        kind->add_row(grid, rows[i].item);
    grid_finish_apart(grid, page);
    if (shown < count)
        page_paragraph(page, "  ", "and %zu more; \"nomad job --all %s\" lists every %s%s",
                       count - shown, handle_of(document), kind->noun,
                       json_get_text(document, "directory") ? "" : " from the database");
    free(rows);
}

void job_tables_print(const struct page *page, const cJSON *document, size_t max_rows)
{
    static const struct table_kind kinds[] = {
        {"nodes", "node", node_columns, ARRAY_SIZE(node_columns), add_node, node_interest},
        {"steps", "step", step_columns, ARRAY_SIZE(step_columns), add_step, step_interest},
    };
    /* Accounting alone tells nothing of each node. */
    const cJSON *sources = json_get(document, "figure_sources");
    for (size_t i = sources && !json_get(sources, "details"); i < ARRAY_SIZE(kinds); i++)
        print_table(page, document, &kinds[i], max_rows);
}
