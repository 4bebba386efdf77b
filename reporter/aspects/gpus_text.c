#include "config.h"

#include "common/run.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/gpus_text.h"
#include "reporter/job/document.h"
#include "reporter/render/grid.h"

#define LEAD "  GPU     "
#define INDENT "          "
/* Less is not worth a word. */
#define NOTABLE_SHARE 0.05

struct overview {
    double count, slices, shared, unused;
    double with_use, use; /* summed */
    const cJSON *fullest;
    double watts, celsius, video, throttled, overheated;
    const char *name; /* NULL if they differ */
};

struct sentence {
    char text[512];
};

static struct overview overview_of(const cJSON *first)
{
    struct overview all = {.watts = 0, .celsius = UNKNOWN, .name = json_get_text(first, "name")};
    for (const cJSON *gpu = first; gpu; gpu = gpu->next) {
        const double use = json_get_figure(gpu, "utilization");
        all.count++;
        all.slices += cJSON_IsTrue(json_get(gpu, "mig"));
        all.shared += same(json_get_text(gpu, "scope"), "node");
        all.unused += json_get_figure(gpu, "processes") == 0 && !(use > 0);
        all.with_use += known(use);
        all.use += known_or(use, 0);
        if (json_get_figure(gpu, "memory_peak_bytes") >
            known_or(json_get_figure(all.fullest, "memory_peak_bytes"), -1))
            all.fullest = gpu;
        all.watts += json_get_figure(gpu, "power_mean_watts");
        all.celsius = fmax(all.celsius, json_get_figure(gpu, "temperature_peak_celsius"));
        all.video = fmax(all.video, json_get_figure(gpu, "video_utilization"));
        all.throttled = fmax(all.throttled, json_get_figure(gpu, "throttled_share"));
        all.overheated = fmax(all.overheated, json_get_figure(gpu, "overheated_share"));
        all.name = same(all.name, json_get_text(gpu, "name")) ? all.name : NULL;
    }
    return all;
}

#define ADD_CLAUSE(sentence, ...)                                                                  \
    text_append((sentence)->text, sizeof((sentence)->text), "; ", __VA_ARGS__)

static void print_use(const struct page *page, const cJSON *document, const struct overview *all)
{
    if (all->with_use == 0) {
        const char *reason = json_get_text(json_get(document, "not_measured"), "gpus.utilization");
        page_paragraph(page, LEAD, "%s; use not measured: %s",
                       units_count(all->count, all->slices == all->count ? "slice" : "GPU").text,
                       reason ? reason : "the driver did not give it");
        return;
    }
    char figures[96];
    snprintf(figures, sizeof(figures), "%s of %s%s", units_percent(all->use / all->with_use).text,
             units_count(all->with_use, "GPU").text, all->shared > 0 ? ", others' use too" : "");
    fputs(LEAD, page->out);
    /* Under nomad run no line has a bar. */
    if (!document_has_scope(document, SCOPE_COMMAND)) {
        page_bar(page, all->use / all->with_use, BAR_COLUMNS);
        fputs("  ", page->out);
    }
    const cJSON *timeline = json_get(json_get(document, "timelines"), "busy_gpus");
    fprintf(page->out, "%-*.*s", timeline ? FIGURE_COLUMNS + 1 : 0, FIGURE_COLUMNS, figures);
    page_sparkline(page, timeline, all->with_use, LINE_COLUMNS);
    fputc('\n', page->out);
}

static void describe_load(struct sentence *sentence, const struct overview *all)
{
    const bool several = all->count > 1;
    if (all->name)
        ADD_CLAUSE(sentence, "%.40s", all->name);
    if (all->fullest)
        ADD_CLAUSE(sentence, "%s of %s%s",
                   units_bytes(json_get_figure(all->fullest, "memory_peak_bytes")).text,
                   units_bytes(json_get_figure(all->fullest, "memory_total_bytes")).text,
                   several ? " on the fullest" : "");
    if (known(all->watts))
        ADD_CLAUSE(sentence, "%.6g W%s", round(all->watts), several ? " in all" : "");
    if (known(all->celsius))
        ADD_CLAUSE(sentence, "up to %.6g C", round(all->celsius));
}

static void describe_oddities(struct sentence *sentence, const struct overview *all)
{
    const char *most = all->count > 1 ? "up to " : "";
    if (all->video >= NOTABLE_SHARE)
        ADD_CLAUSE(sentence, "video engines %s%s busy", most, units_percent(all->video).text);
    if (all->overheated >= NOTABLE_SHARE)
        ADD_CLAUSE(sentence, "slowed by heat %s%s of the time", most,
                   units_percent(all->overheated).text);
    else if (all->throttled >= NOTABLE_SHARE)
        ADD_CLAUSE(sentence, "throttled %s%s of the time", most,
                   units_percent(all->throttled).text);
    if (all->unused > 0 && all->count == 1)
        ADD_CLAUSE(sentence, "no process of the job seen on it");
    else if (all->unused > 0)
        ADD_CLAUSE(sentence, "no process of the job seen on %.0f", all->unused);
    if (all->with_use > 0 && all->with_use < all->count)
        ADD_CLAUSE(sentence, "use of %.0f more not measured", all->count - all->with_use);
    if (all->shared > all->slices)
        ADD_CLAUSE(sentence, "shared, so only the memory is the job's own");
}

void gpus_print_line(const struct page *page, const cJSON *document)
{
    const cJSON *first = json_first(document, "gpus");
    const char *reason = json_get_text(json_get(document, "not_measured"), "gpus");
    if (!first) {
        if (reason && json_get_figure(document, "gpus_held") > 0)
            page_paragraph(page, LEAD, "not measured: %s", reason);
        return;
    }
    const struct overview all = overview_of(first);
    struct sentence sentence = {""};
    print_use(page, document, &all);
    describe_load(&sentence, &all);
    describe_oddities(&sentence, &all);
    if (*sentence.text)
        page_paragraph(page, INDENT, "%s", sentence.text);
}

static struct label whole_number(const cJSON *gpu, const char *key, const char *unit)
{
    const double number = round(json_get_figure(gpu, key));
    return known(number) ? units_label("%.6g%s", number, unit) : units_label("-");
}

static void add_row(struct grid *grid, const cJSON *gpu)
{
    const struct label index = whole_number(gpu, "index", ""),
                       use = units_percent(json_get_figure(gpu, "utilization")),
                       memory = units_bytes(json_get_figure(gpu, "memory_peak_bytes")),
                       power = whole_number(gpu, "power_mean_watts", " W"),
                       heat = whole_number(gpu, "temperature_peak_celsius", " C"),
                       throttled = units_percent(json_get_figure(gpu, "throttled_share")),
                       processes = whole_number(gpu, "processes", "");
    const char *name = json_get_text(gpu, "name");
    const char *model = name ? after_prefix(name, "NVIDIA ") : NULL;
    grid_add_row(grid, (const char *const[]){
                           json_get_text(gpu, "node"), index.text, model ? model : name, use.text,
                           memory.text, power.text, heat.text, throttled.text, processes.text});
}

void gpus_print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Node", false, true}, {"GPU", true, false},       {"Model", false, true},
        {"Use", true, false},  {"Memory", true, false},    {"Power", true, false},
        {"Heat", true, false}, {"Throttled", true, false}, {"Procs", true, false}};
    const cJSON *gpu = json_first(document, "gpus");
    if (!gpu)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; gpu; gpu = gpu->next)
        add_row(grid, gpu);
    grid_finish_apart(grid, page);
}
