/* phases.c - what the job used from each mark to the next. A node that made a mark knows its own
 * totals at that moment; for the others they are read off the samples. */
#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/job/document.h"
#include "reporter/render/grid.h"

#define BEFORE_MARKS "(start)"
#define MIN_START_SHARE 0.01
enum { MAX_PHASES = 512, MAX_IN_LINE = 8 };

static const struct {
    const char *series, *key;
} counters[] = {{"cpu", "cpu_seconds"}, {"io", "read_bytes"}, {"io", "write_bytes"}};

/* Where a phase begins. The job's start and end have no mark. */
struct boundary {
    double time;
    const cJSON *mark;
    size_t record;
};

struct boundaries {
    struct boundary *items;
    size_t count;
};

static void add_boundary(struct boundaries *all, struct boundary boundary)
{
    struct boundary *items = with_room(all->items, all->count, sizeof(*items));
    if (!items)
        return;
    all->items = items;
    items[all->count++] = boundary;
}

static int by_time(const void *left, const void *right)
{
    const struct boundary *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

static const char *name_of(const struct boundary *boundary)
{
    return boundary->mark ? json_get_text(boundary->mark, "name") : BEFORE_MARKS;
}

/* Returns how many marks found no room. */
static double gather(struct boundaries *all, const struct job *job)
{
    double left_out = known_or(aspect_sum(job, "marks", "left_out"), 0);
    add_boundary(all, (struct boundary){.time = job->started});
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *mark = json_first(aspect_detail(job, i, "marks"), "marks");
        for (; mark; mark = mark->next) {
            const double time = json_get_figure(mark, "time");
            if (known(time) && json_get_text(mark, "name"))
                add_boundary(all, (struct boundary){fmax(time, job->started), mark, i});
        }
    }
    if (all->count < 2)
        return 0;
    qsort(all->items + 1, all->count - 1, sizeof(*all->items), by_time);
    size_t kept = 1;
    for (size_t i = 1; i < all->count; i++) {
        if (same(name_of(&all->items[i]), name_of(&all->items[kept - 1])))
            continue;
        if (kept > MAX_PHASES)
            left_out++;
        else
            all->items[kept++] = all->items[i];
    }
    all->count = kept;
    add_boundary(all, (struct boundary){.time = INFINITY});
    return left_out;
}

/* The first row that is not before time; row_count if there is none. */
static size_t row_from(const struct series *series, double time)
{
    size_t low = 0, high = series->row_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (series_row(series, middle)[0] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double counter_at(const struct series *series, const char *key, double time)
{
    const size_t column = series ? series_column(series, key) : 0;
    if (!column || series->row_count == 0)
        return UNKNOWN;
    const size_t index = row_from(series, time);
    if (index == 0)
        return 0;
    const double *before = series_row(series, index - 1);
    if (index == series->row_count)
        return before[column];
    const double *after = series_row(series, index), start = known_or(before[column], 0);
    return start + (after[column] - start) * (time - before[0]) / (after[0] - before[0]);
}

static double total_at(const struct job *job, size_t record, size_t counter,
                       const struct boundary *boundary)
{
    if (boundary->mark && boundary->record == record)
        return json_get_figure(boundary->mark, counters[counter].key);
    return counter_at(record_series(job->records[record], counters[counter].series),
                      counters[counter].key, boundary->time);
}

static double peak_between(const struct job *job, size_t record, const struct boundary *from)
{
    const struct boundary *to = from + 1;
    const cJSON *detail = aspect_detail(job, record, "marks");
    if (from->mark && from->record == record && from->mark->next == to->mark)
        return json_get_figure(from->mark, "memory_peak_bytes");
    if (!from->mark && to->mark == json_first(detail, "marks"))
        return json_get_figure(detail, "memory_peak_bytes");
    const struct series *series = record_series(job->records[record], "memory");
    const size_t column = series ? series_column(series, "needed_bytes") : 0;
    double peak = UNKNOWN;
    /* A row holds the most that was needed since the row before it. */
    for (size_t i = column ? row_from(series, from->time) : 0; column && i < series->row_count;
         i++) {
        peak = fmax(peak, series_row(series, i)[column]);
        if (series_row(series, i)[0] >= to->time)
            break;
    }
    return peak;
}

static void add_phase(cJSON *list, const struct job *job, const struct boundary *from)
{
    double used[ARRAY_SIZE(counters)] = {UNKNOWN, UNKNOWN, UNKNOWN}, peak = UNKNOWN;
    for (size_t record = 0; record < job->record_count; record++) {
        if (!aspect_detail(job, record, "sources"))
            continue;
        for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
            const double growth =
                total_at(job, record, i, from + 1) - known_or(total_at(job, record, i, from), 0);
            used[i] = add_known(used[i], growth < 0 ? 0 : growth);
        }
        peak = add_known(peak, peak_between(job, record, from));
    }
    cJSON *phase = json_append_object(list);
    json_add_text(phase, "name", name_of(from));
    json_add_figure(phase, "started", from->time);
    json_add_figure(phase, "wall_seconds", fmax(0, fmin(from[1].time, job->ended) - from->time));
    for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
        json_add_figure(phase, counters[i].key, i == 0 ? used[i] : round(used[i]));
    json_add_figure(phase, "memory_peak_bytes", peak);
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *list = cJSON_AddArrayToObject(document, "phases");
    struct boundaries all = {0};
    const double left_out = known(job->started) && known(job->ended) ? gather(&all, job) : 0;
    for (size_t i = 0; all.count > 2 && i + 1 < all.count; i++) {
        if (i > 0 || all.items[1].time - job->started >= MIN_START_SHARE * job->wall_seconds)
            add_phase(list, job, &all.items[i]);
    }
    if (left_out > 0)
        document_note(document, "Only the first %d marks are kept; the last phase holds the rest.",
                      MAX_PHASES);
    free(all.items);
}

/* The phases that share a name with this one and follow it. */
static double seconds_under_name(const cJSON *phase, int *count)
{
    const char *name = json_get_text(phase, "name");
    double seconds = UNKNOWN;
    for (*count = 0; phase; phase = phase->next) {
        if (same(json_get_text(phase, "name"), name)) {
            seconds = add_known(seconds, json_get_figure(phase, "wall_seconds"));
            ++*count;
        }
    }
    return seconds;
}

static void print_line(const struct page *page, const cJSON *document)
{
    const char *shown[MAX_IN_LINE];
    char line[MAX_IN_LINE * 128] = "";
    size_t shown_count = 0;
    for (const cJSON *phase = json_first(document, "phases"); phase; phase = phase->next) {
        const char *name = json_get_text(phase, "name");
        bool repeats = !name;
        for (size_t i = 0; i < shown_count; i++)
            repeats |= same(shown[i], name);
        if (repeats)
            continue;
        if (shown_count == MAX_IN_LINE) {
            text_append(line, sizeof(line), "", ", ...");
            break;
        }
        int count;
        const double seconds = seconds_under_name(phase, &count);
        char times[32] = "";
        if (count > 1)
            snprintf(times, sizeof(times), " (%d times)", count);
        text_append(line, sizeof(line), ", ", "%.64s %s%s", name, units_duration(seconds).text,
                    times);
        shown[shown_count++] = name;
    }
    if (*line)
        page_paragraph(page, "  Phases  ", "%s", line);
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {
        {"Phase", .shrinks = true}, {"Time", .right = true}, {"Busy cores", .right = true},
        {"Memory", .right = true},  {"Read", .right = true}, {"Written", .right = true}};
    const cJSON *phase = json_first(document, "phases");
    if (!phase)
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (; phase; phase = phase->next) {
        const double seconds = json_get_figure(phase, "wall_seconds");
        grid_add_row(grid,
                     (const char *const[]){
                         json_get_text(phase, "name"), units_duration(seconds).text,
                         units_cores(ratio(json_get_figure(phase, "cpu_seconds"), seconds)).text,
                         units_bytes(json_get_figure(phase, "memory_peak_bytes")).text,
                         units_bytes(json_get_figure(phase, "read_bytes")).text,
                         units_bytes(json_get_figure(phase, "write_bytes")).text});
    }
    grid_finish_apart(grid, page);
}

const struct aspect phases_aspect = {
    .add = add, .print_line = print_line, .print_details = print_details};
