/* cores.c - each of the job's CPUs: its load, its clock, and what was bound to it. */
#include "config.h"

#include "common/run.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/job/document.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

/* Pinning is worth a word if it lasted this long and cost this share of the work that was ready. */
#define PINNED_SECONDS 5.0
#define PINNED_SHARE 0.2
/* The summary speaks of the cores only if they were this uneven, and one was at work. */
#define UNEVEN 0.25
#define WORKING_SHARE 0.5
#define MIN_SECONDS 2.0
enum { INDENT = 2 };

static const char *const kinds[] = {"busy", "user", "system", "iowait", "interrupts", "steal"};

static double busiest_of(const cJSON *node)
{
    double most = UNKNOWN;
    for (const cJSON *share = json_first(node, "busy"); share; share = share->next)
        most = fmax(most, cJSON_GetNumberValue(share));
    return most;
}

static bool has_own_cpus(const cJSON *node)
{
    return same(json_get_text(node, "scope"), "job");
}

static void add_totals(cJSON *document, const struct job *job)
{
    double imbalance = UNKNOWN, cycles = 0, seconds = 0;
    bool measured = false;
    for (const cJSON *node = json_first(document, "cores"); node; node = node->next) {
        const double weight = json_get_figure(node, "cpu_seconds");
        measured |= known(json_get_figure(node, "imbalance"));
        if (has_own_cpus(node))
            imbalance = fmax(imbalance, json_get_figure(node, "imbalance"));
        if (json_get_figure(node, "frequency_hz") > 0 && weight > 0) {
            cycles += json_get_figure(node, "frequency_hz") * weight;
            seconds += weight;
        }
    }
    cJSON *cpu = json_object_at(document, "cpu");
    json_add_figure(cpu, "imbalance", imbalance);
    json_add_figure(cpu, "frequency_hz", round(ratio(cycles, seconds)));
    if (!known(imbalance))
        aspect_explain(document, "cpu.imbalance",
                       measured ? "the job was not confined to CPUs of its own"
                                : aspect_why_absent(job, "mpstat"));
    if (seconds == 0)
        aspect_explain(document, "cpu.frequency_hz", aspect_why_absent(job, "cpufreq"));
}

static void copy_array(cJSON *node, const char *key, const cJSON *array)
{
    if (cJSON_IsArray(array) && !json_get(node, key))
        cJSON_AddItemToObject(node, key, cJSON_Duplicate(array, true));
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *cores = cJSON_AddArrayToObject(document, "cores");
    cJSON *bindings = cJSON_AddArrayToObject(document, "bindings");
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *found = aspect_detail(job, i, "cores");
        const struct record_node *node = &job->records[i]->node;
        if (!cJSON_IsObject(found))
            continue;
        cJSON *entry = aspect_add_row(cores, node->name, found, "bindings");
        json_add_figure(entry, "cpu_seconds", node->cpu_seconds);
        for (const cJSON *item = json_first(found, "bindings"); item; item = item->next)
            aspect_add_row(bindings, node->name, item, NULL);
        cJSON *listed = aspect_node(document, job, i);
        if (listed) {
            copy_array(listed, "core_ids", json_get(found, "ids"));
            copy_array(listed, "core_busy", json_get(found, "busy"));
        }
    }
    add_totals(document, job);
}

/* Of the work that was ready to run on the node, the share that idle cores could have done. */
static double pinned_share(const cJSON *node)
{
    const cJSON *pinned = json_get(node, "pinned");
    const double lost = json_get_figure(pinned, "lost_cpu_seconds");
    if (!(json_get_figure(pinned, "seconds") >= PINNED_SECONDS &&
          json_get_figure(pinned, "threads") >= 2))
        return UNKNOWN;
    return ratio(lost, lost + json_get_figure(node, "cpu_seconds"));
}

static const char *remedy(const cJSON *document, bool threads)
{
    if (document_has_scope(document, SCOPE_COMMAND))
        return "Check taskset, numactl, OMP_PLACES and mpirun's --bind-to.";
    if (threads)
        return "Give each task a core for every thread, with srun --cpus-per-task or mpirun "
               "--map-by slot:PE=N, and check taskset and OMP_PLACES.";
    return "Give each a core of its own, with srun --cpu-bind=cores or mpirun --bind-to core, and "
           "drop any taskset or numactl that names one CPU. If one task starts them all, give "
           "srun --cpus-per-task.";
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *worst = NULL;
    double count = 0;
    for (const cJSON *node = json_first(document, "cores"); node; node = node->next) {
        if (!(pinned_share(node) >= PINNED_SHARE))
            continue;
        count++;
        worst = worst && pinned_share(worst) >= pinned_share(node) ? worst : node;
    }
    if (!worst)
        return;
    const cJSON *pinned = json_get(worst, "pinned");
    const double threads = json_get_figure(pinned, "threads");
    const bool of_threads = threads > json_get_figure(pinned, "processes");
    char others[96] = "";
    if (count > 1)
        snprintf(others, sizeof(others), " The same happened on %s.",
                 units_count(count - 1, "other node").text);
    verdicts_add(verdicts, URGENCY_CAUSE, "pinned-ranks",
                 "On %.64s, %.6g %s of \"%.32s\" were pinned to one core (CPU %.48s) and took "
                 "turns on it for %s, while other cores stood idle.%s %s",
                 words_or(worst, "node", "-"), threads, of_threads ? "threads" : "processes",
                 words_or(pinned, "program", "-"), words_or(pinned, "cpus", "-"),
                 units_duration(json_get_figure(pinned, "seconds")).text, others,
                 remedy(document, of_threads));
}

static struct label gigahertz(double hertz)
{
    return hertz > 0 ? units_label("%.3g GHz", hertz / 1e9) : units_label("-");
}

/* Where Slurm lets jobs share CPUs, these did more than the job itself. */
static bool others_ran_there(const cJSON *node)
{
    double busy = 0;
    for (const cJSON *share = json_first(node, "busy"); share; share = share->next)
        busy += cJSON_GetNumberValue(share);
    const double own =
        ratio(json_get_figure(node, "cpu_seconds"), json_get_figure(node, "seconds"));
    return busy - own > fmax(UNEVEN * own, UNEVEN);
}

static void print_line(const struct page *page, const cJSON *document)
{
    const cJSON *worst = NULL;
    for (const cJSON *node = json_first(document, "cores"); node; node = node->next) {
        if (has_own_cpus(node) && !others_ran_there(node) &&
            json_get_figure(node, "seconds") >= MIN_SECONDS && busiest_of(node) >= WORKING_SHARE &&
            json_get_figure(node, "imbalance") >=
                (worst ? json_get_figure(worst, "imbalance") : UNEVEN))
            worst = node;
    }
    if (!worst)
        return;
    const double busiest = fmin(busiest_of(worst), 1);
    page_paragraph(page, "  Cores   ", "uneven on %.32s: the busiest worked %s, the average %s",
                   words_or(worst, "node", "-"), units_percent(busiest).text,
                   units_percent(busiest * (1 - json_get_figure(worst, "imbalance"))).text);
}

static void print_loads(const struct page *page, const cJSON *node)
{
    static const struct grid_column columns[] = {
        {"CPU", true, false},    {"Busy", true, false},     {"User", true, false},
        {"System", true, false}, {"I/O wait", true, false}, {"Interrupts", true, false},
        {"Steal", true, false}};
    const cJSON *shares[ARRAY_SIZE(kinds)];
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        shares[i] = json_first(node, kinds[i]);
    struct grid *grid = grid_create(columns, shares[1] ? ARRAY_SIZE(columns) : 2);
    for (const cJSON *id = json_first(node, "ids"); id; id = id->next) {
        struct label labels[ARRAY_SIZE(columns)] = {units_number(cJSON_GetNumberValue(id))};
        const char *cells[ARRAY_SIZE(columns)] = {labels[0].text};
        for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
            labels[i + 1] = units_percent(cJSON_GetNumberValue(shares[i]));
            cells[i + 1] = labels[i + 1].text;
            shares[i] = shares[i] ? shares[i]->next : NULL;
        }
        grid_add_row(grid, cells);
    }
    grid_finish(grid, page, INDENT, PAGE_WIDTH);
}

static void print_bindings(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Node", false, true}, {"Step", false, true},    {"Task", true, false},
        {"Rank", true, false}, {"Program", false, true}, {"Bound to CPUs", false, true},
        {"NUMA", false, true}};
    const cJSON *binding = json_first(document, "bindings");
    if (!binding)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; binding; binding = binding->next) {
        const struct label task = units_number(json_get_figure(binding, "task")),
                           rank = units_number(json_get_figure(binding, "rank"));
        grid_add_row(grid, (const char *const[]){json_get_text(binding, "node"),
                                                 json_get_text(binding, "step"), task.text,
                                                 rank.text, json_get_text(binding, "program"),
                                                 json_get_text(binding, "cpus"),
                                                 json_get_text(binding, "numa_nodes")});
    }
    grid_finish_apart(grid, page);
    double omitted = 0;
    for (const cJSON *node = json_first(document, "cores"); node; node = node->next)
        omitted = add_known(omitted, json_get_figure(node, "bindings_omitted"));
    if (omitted > 0)
        page_paragraph(page, "  ", "and %s more", units_number(omitted).text);
}

static void print_details(const struct page *page, const cJSON *document)
{
    for (const cJSON *node = json_first(document, "cores"); node; node = node->next) {
        if (!json_first(node, "busy"))
            continue;
        const double hertz = json_get_figure(node, "frequency_hz");
        const double top = json_get_figure(node, "max_frequency_hz");
        fputc('\n', page->out);
        page_paragraph(page, "  ", "CPUs of %s%s%s%s%s%s:", words_or(node, "node", "-"),
                       hertz > 0 ? ", at " : "", hertz > 0 ? gigahertz(hertz).text : "",
                       hertz > 0 && top > 0 ? " of up to " : "",
                       hertz > 0 && top > 0 ? gigahertz(top).text : "",
                       has_own_cpus(node) ? "" : ", with whatever else ran on them");
        print_loads(page, node);
    }
    print_bindings(page, document);
}

const struct aspect cores_aspect = {add, judge, print_line, print_details};
