/* memory.c - section 6: memory that was asked for, against the most that was used. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

/* Bytes times hours, so that a crowd of short jobs weighs no more than the time that it ran. */
struct memory_held {
    size_t jobs;
    double hours, requested, peak;
};

struct memory_use {
    struct memory_held asked;    /* jobs whose request is known */
    struct memory_held measured; /* and whose peak is too */
};

struct memory {
    struct memory_use all, *by_class;      /* of partition */
    double *placement_peaks, *class_peaks; /* on one node; 0 where there is none */
    uint32_t *class_ends;                  /* for each node, the next one of another class */
};

static void add_held(struct memory_held *held, double hours, double requested, double peak)
{
    held->jobs++;
    held->hours += hours;
    held->requested += requested * hours;
    held->peak += peak * hours;
}

static void add_use(struct memory_use *use, const struct usage_run *run, double hours)
{
    add_held(&use->asked, hours, run->memory_requested_bytes, 0);
    if (known(run->memory_peak_bytes))
        add_held(&use->measured, hours, run->memory_requested_bytes, run->memory_peak_bytes);
}

static void add_runs(struct memory *memory, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        if (run->memory_peak_bytes > 0 &&
            run->memory_peak_bytes > memory->placement_peaks[run->placement])
            memory->placement_peaks[run->placement] = run->memory_peak_bytes;
        if (!(run->memory_requested_bytes > 0))
            continue;
        const double hours = run->elapsed * (1 / TALLY_HOUR) * tally_part(data, run);
        add_use(&memory->all, run, hours);
        if (run->partition_class != USAGE_NONE)
            add_use(&memory->by_class[run->partition_class], run, hours);
    }
}

static void find_class_peaks(struct memory *memory, const struct usage_data *data)
{
    for (size_t i = data->node_count; i-- > 0;) {
        const bool goes_on =
            i + 1 < data->node_count && data->nodes[i + 1].class == data->nodes[i].class;
        memory->class_ends[i] = goes_on ? memory->class_ends[i + 1] : (uint32_t)i + 1;
    }
    for (size_t i = 0; i < data->placement_count; i++) {
        const struct usage_placement *placement = &data->placements[i];
        if (!(memory->placement_peaks[i] > 0))
            continue;
        const double peak = memory->placement_peaks[i] / placement->node_count;
        for (uint32_t r = 0; r < placement->range_count; r++) {
            const struct usage_node_range range = placement->ranges[r];
            for (uint32_t node = range.first; node < range.first + range.count;
                 node = memory->class_ends[node]) {
                double *most = &memory->class_peaks[data->nodes[node].class];
                *most = fmax(*most, peak);
            }
        }
    }
}

static const char *why_no_requests(const struct usage_data *data)
{
    return tally_either(
        tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.memory_requested),
        "no job of the period has a record of the memory that it asked for");
}

static const char *why_no_peaks(const struct usage_data *data)
{
    return tally_either(tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.memory_peak),
                        "no job of the period has a record of the memory that it used");
}

static const char *why_no_share(const struct usage_data *data, const struct memory_use *use)
{
    return use->asked.hours > 0 ? why_no_peaks(data) : why_no_requests(data);
}

static struct usage_value mean_request(const struct memory_held *held)
{
    return VALUE(MEMORY_BYTES, ratio(held->requested, held->hours));
}

static struct usage_value mean_peak(const struct memory_use *use)
{
    return VALUE(MEMORY_BYTES, ratio(use->measured.peak, use->measured.hours));
}

static struct usage_value share_used(const struct memory_use *use)
{
    return VALUE(SHARE, ratio(use->measured.peak, use->measured.requested));
}

/* label is NULL for all jobs. */
static void tell_facts(struct usage_sheet *sheet, const struct usage_data *data,
                       const struct memory_use *use, const char *label)
{
    const char *dot = label ? "." : "", *why = why_no_share(data, use);
    label = label ? label : "";
    sheet_fact(sheet, mean_request(&use->asked), why_no_requests(data),
               "memory.mean_requested_bytes%s%s", dot, label);
    sheet_fact(sheet, mean_peak(use), why, "memory.mean_peak_bytes%s%s", dot, label);
    sheet_fact(sheet, share_used(use), why, "memory.used_share%s%s", dot, label);
}

static void tell_partitions(struct usage_sheet *sheet, const struct usage_data *data,
                            const struct memory *memory)
{
    const bool has_peaks = memory->all.measured.hours > 0;
    if (data->lacks.partition) {
        sentence_not_measured(sheet, "Memory by partition", data->lacks.partition);
        return;
    }
    sheet_table(sheet, "Memory by class of partition",
                (const char *[]){"Class", "Jobs", "Average request",
                                 has_peaks ? "Jobs measured" : NULL, "Their average request",
                                 "Their average peak", "Peak as a share of request", NULL});
    for (size_t i = 0; i < data->class_count; i++) {
        const struct memory_use *use = &memory->by_class[i];
        if (!use->asked.jobs)
            continue;
        const char *label = data->classes[i].label.text;
        const struct usage_value end = VALUE(END, 0);
        sheet_row(sheet,
                  VALUES(LABEL(label), VALUE(JOBS, use->asked.jobs), mean_request(&use->asked),
                         has_peaks ? VALUE(JOBS, use->measured.jobs) : end,
                         mean_request(&use->measured), mean_peak(use), share_used(use)));
        tell_facts(sheet, data, use, label);
    }
}

static double largest_node(const struct usage_data *data, size_t class)
{
    double bytes = UNKNOWN;
    for (size_t i = 0; i < data->node_count; i++)
        if (data->nodes[i].class == (int)class)
            bytes = fmax(bytes, data->nodes[i].memory_bytes);
    return bytes;
}

static void tell_node_classes(struct usage_sheet *sheet, const struct usage_data *data,
                              const struct memory *memory)
{
    sheet_paragraph(
        sheet,
        "The largest peak is the most that one job has needed on one node of a class, whatever its "
        "partition. A node bought to replace these has to hold at least that much.",
        NULL);
    sheet_table(sheet, "The largest peak by class of node",
                (const char *[]){"Class", "Largest peak", "Memory of its largest node",
                                 "Peak as a share of that", NULL});
    for (size_t i = 0; i < data->class_count; i++) {
        if (!tally_is_node_class(&data->classes[i]))
            continue;
        const char *label = data->classes[i].label.text;
        const double peak = memory->class_peaks[i] > 0 ? memory->class_peaks[i] : UNKNOWN;
        const double node = largest_node(data, i);
        sheet_row(sheet, VALUES(LABEL(label), VALUE(MEMORY_BYTES, peak), VALUE(MEMORY_BYTES, node),
                                VALUE(SHARE, ratio(peak, node))));
        sheet_fact(sheet, VALUE(MEMORY_BYTES, peak),
                   "no job on these nodes has a record of its peak", "memory.largest_peak_bytes.%s",
                   label);
        sheet_fact(sheet, VALUE(MEMORY_BYTES, node), "no node sample gives their memory",
                   "memory.node_bytes.%s", label);
    }
    sheet_assumption(sheet, "The peak memory of a job on several nodes is split evenly among them.",
                     NULL);
}

static void tell(struct usage_sheet *sheet, const struct usage_data *data,
                 const struct memory *memory)
{
    const struct memory_use *all = &memory->all;
    double largest = UNKNOWN;
    for (size_t i = 0; i < data->class_count; i++)
        if (memory->class_peaks[i] > 0)
            largest = fmax(largest, memory->class_peaks[i]);
    const struct usage_value request = mean_request(&all->asked), share = share_used(all);
    const struct usage_value coverage =
        VALUE(SHARE, known(share.figure) ? all->measured.hours / all->asked.hours : UNKNOWN);
    const char *why_no_largest = tally_either(data->lacks.nodes, why_no_peaks(data));
    tell_facts(sheet, data, all, NULL);
    sheet_fact(sheet, coverage, why_no_share(data, all), "memory.coverage");
    sheet_fact(sheet, VALUE(MEMORY_BYTES, largest), why_no_largest, "memory.largest_peak_bytes");

    struct sentence finding = {0};
    if (known(share.figure))
        sentence_add(&finding,
                     coverage.figure >= 0.99
                         ? "At their peak, jobs used {} of the memory that they asked for"
                         : "At their peak, the jobs that were measured used {} of the memory that "
                           "they asked for",
                     VALUES(share));
    else if (known(request.figure))
        sentence_add(
            &finding,
            "Jobs asked for {} of memory on average, and how much of it they used was not measured",
            VALUES(request));
    if (known(largest))
        sentence_add(&finding,
                     finding.count ? "; the most that one needed on a single node was {}"
                                   : "The most memory that a job needed on a single node was {}",
                     VALUES(VALUE(MEMORY_BYTES, largest)));
    if (!finding.count) {
        sheet_not_measured(sheet, why_no_requests(data));
        return;
    }
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);

    struct sentence text = {0};
    sentence_add(&text,
                 "A job reserves memory before it starts, and its peak is the most that it then "
                 "used at one time. In the averages, each job weighs by the hours that it ran.",
                 NULL);
    if (known(coverage.figure))
        sentence_add(&text, " Peaks were measured for {} of those hours.", VALUES(coverage));
    sheet_paragraph(sheet, text.text, text.values);
    if (known(request.figure))
        tell_partitions(sheet, data, memory);
    else
        sentence_not_measured(sheet, "Memory requested", why_no_requests(data));
    if (known(largest))
        tell_node_classes(sheet, data, memory);
    else
        sentence_not_measured(sheet,
                              known(share.figure) ? "The largest peak on a node" : "Peak memory",
                              why_no_largest);
}

void usage_memory(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOB_USE, BASIS_MEASURED);
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct memory memory = {
        .by_class = calloc(data->class_count + 1, sizeof(*memory.by_class)),
        .placement_peaks = calloc(data->placement_count + 1, sizeof(*memory.placement_peaks)),
        .class_peaks = calloc(data->class_count + 1, sizeof(*memory.class_peaks)),
        .class_ends = calloc(data->node_count + 1, sizeof(*memory.class_ends)),
    };
    if (memory.by_class && memory.placement_peaks && memory.class_peaks && memory.class_ends) {
        add_runs(&memory, data);
        find_class_peaks(&memory, data);
        tell(sheet, data, &memory);
    } else {
        sheet_not_measured(sheet, tally_why_no_memory);
    }
    free(memory.by_class);
    free(memory.placement_peaks);
    free(memory.class_peaks);
    free(memory.class_ends);
}
