/* programs.c - what each program used, over all the nodes. */
#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/render/grid.h"

#define OTHERS "(others)"
#define UNPLACED "(between samples)"
enum { MAX_NAMES = 512, MAX_LISTED = 24, MAX_IN_LINE = 4 };
#define MIN_SHOWN_CPU_SECONDS 1.0
#define MIN_SHOWN_SHARE 0.05

enum figure { PROCESSES, CPU, MEMORY, READ, WRITE, FIGURE_COUNT };

static const char *const keys[FIGURE_COUNT] = {"processes", "cpu_seconds", "memory_peak_bytes",
                                               "read_bytes", "write_bytes"};

struct program {
    const char *name;
    double figures[FIGURE_COUNT];
    double weight; /* its largest share of anything that the job used */
};

struct programs {
    struct program items[MAX_NAMES];
    size_t count;
    struct program others, unplaced;
};

static struct program program_of(const char *name)
{
    return (struct program){name, .figures = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
}

static struct program *program_named(struct programs *programs, const char *name)
{
    for (size_t i = 0; i < programs->count; i++) {
        if (same(programs->items[i].name, name))
            return &programs->items[i];
    }
    if (!name || same(name, OTHERS) || programs->count == MAX_NAMES)
        return &programs->others;
    programs->items[programs->count] = program_of(name);
    return &programs->items[programs->count++];
}

static void add_figures(struct program *program, const cJSON *found)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        program->figures[i] = add_known(program->figures[i], json_get_figure(found, keys[i]));
}

static void weigh(struct program *program, const struct job_use *use)
{
    const double *own = program->figures;
    program->weight = fmax(fmax(0, ratio(own[CPU], use->cpu_seconds)),
                           fmax(ratio(own[MEMORY], use->memory_peak_bytes),
                                ratio(own[READ] + own[WRITE], use->read_bytes + use->write_bytes)));
}

static int descending(double left, double right)
{
    return (left < right) - (left > right);
}

static int by_weight(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    return descending(a->weight, b->weight);
}

static int by_cpu(const void *left, const void *right)
{
    const struct program *a = left, *b = right;
    const int order = descending(known_or(a->figures[CPU], 0), known_or(b->figures[CPU], 0));
    return order ? order : strcmp(a->name, b->name);
}

static void keep_the_largest(struct programs *programs, const struct job_use *use)
{
    for (size_t i = 0; i < programs->count; i++)
        weigh(&programs->items[i], use);
    qsort(programs->items, programs->count, sizeof(*programs->items), by_weight);
    for (; programs->count > MAX_LISTED; programs->count--) {
        const double *small = programs->items[programs->count - 1].figures;
        double *sum = programs->others.figures;
        for (int i = 0; i < FIGURE_COUNT; i++)
            sum[i] = i == MEMORY ? fmax(sum[i], small[i]) : add_known(sum[i], small[i]);
    }
    qsort(programs->items, programs->count, sizeof(*programs->items), by_cpu);
}

static void add_program(cJSON *list, const struct program *program)
{
    cJSON *object = json_append_object(list);
    json_add_text(object, "name", program->name);
    for (int i = 0; i < FIGURE_COUNT; i++)
        json_add_figure(object, keys[i], program->figures[i]);
}

static void add(cJSON *document, const struct job *job)
{
    struct programs programs = {.others = program_of(OTHERS), .unplaced = program_of(UNPLACED)};
    bool measured = false;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *detail = aspect_detail(job, i, "programs");
        measured |= detail != NULL;
        for (const cJSON *found = json_first(detail, "programs"); found; found = found->next)
            add_figures(program_named(&programs, json_get_text(found, "name")), found);
        add_figures(&programs.unplaced, json_get(detail, "unplaced"));
    }
    if (!measured) {
        cJSON_AddNullToObject(document, "programs");
        aspect_explain(document, "programs", aspect_why_absent(job, "programs"));
        return;
    }
    keep_the_largest(&programs, &job->use);
    cJSON *list = cJSON_AddArrayToObject(document, "programs");
    for (size_t i = 0; i < programs.count; i++)
        add_program(list, &programs.items[i]);
    if (programs.others.figures[PROCESSES] > 0)
        add_program(list, &programs.others);
    const double *unplaced = programs.unplaced.figures;
    if (unplaced[CPU] > 0 || unplaced[READ] > 0 || unplaced[WRITE] > 0)
        add_program(list, &programs.unplaced);
}

static void print_line(const struct page *page, const cJSON *document)
{
    const double total = json_get_figure(json_get(document, "cpu"), "seconds");
    char line[256] = "";
    int shown = 0;
    double unseen = 0;
    for (const cJSON *item = json_first(document, "programs"); item; item = item->next) {
        const double share = ratio(json_get_figure(item, keys[CPU]), total);
        const char *name = json_get_text(item, "name");
        if (same(name, UNPLACED))
            unseen = share;
        if (!(share >= MIN_SHOWN_SHARE) || !name || same(name, UNPLACED) || shown == MAX_IN_LINE)
            continue;
        text_append(line, sizeof(line), ", ", "%.20s %s", name, units_percent(share).text);
        shown++;
    }
    if (shown < 2 || !(total >= MIN_SHOWN_CPU_SECONDS))
        return;
    if (unseen >= 2 * MIN_SHOWN_SHARE)
        page_paragraph(page, "  Ran     ",
                       "%s of the CPU time; %s went to processes too brief to be seen", line,
                       units_percent(unseen).text);
    else
        page_paragraph(page, "  Ran     ", "%s of the CPU time", line);
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Program", .shrinks = true}, {"Processes", .right = true}, {"CPU time", .right = true},
        {"Memory", .right = true},    {"Read", .right = true},      {"Written", .right = true}};
    const cJSON *item = json_first(document, "programs");
    if (!item)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; item; item = item->next) {
        const double count = json_get_figure(item, keys[PROCESSES]);
        char processes[32];
        snprintf(processes, sizeof(processes), "%.9g", count);
        grid_add_row(grid, (const char *const[]){
                               json_get_text(item, "name"), known(count) ? processes : NULL,
                               units_duration(json_get_figure(item, keys[CPU])).text,
                               units_bytes(json_get_figure(item, keys[MEMORY])).text,
                               units_bytes(json_get_figure(item, keys[READ])).text,
                               units_bytes(json_get_figure(item, keys[WRITE])).text});
    }
    grid_finish_apart(grid, page);
}

const struct aspect programs_aspect = {
    .add = add, .print_line = print_line, .print_details = print_details};
