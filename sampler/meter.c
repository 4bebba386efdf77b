#include "config.h"

#include "common/clock.h"
#include "common/text.h"
#include "probes/tmpfs.h"
#include "sampler/adoption.h"
#include "sampler/meter.h"
#include "sampler/pace.h"

#include <stdlib.h>
#include <unistd.h>

/* The kernel updates a group's counts in batches, so below this the processes know better. */
#define CGROUP_MIN_BYTES (4 * MIB)
/* Less than this, this early, is a program that is still being loaded. */
#define LOADING_BYTES (64 * KIB)
#define LOADING_SECONDS 0.1

struct meter {
    struct record *record;
    struct tree_listener listener;
    struct newcomers newcomers;
    bool seeks_processes;
    struct meter_step *steps;
    size_t step_count;
    struct tally ended;
    double process_count;
    double needed, cache;
    double highest_since_row;
    struct tmpfs_watch tmpfs;
    struct walk_pace walks;
    bool walked; /* at the last look */
};

struct meter *meter_create_fed(struct record *record, struct tree_listener listener)
{
    struct meter *meter = malloc(sizeof(*meter));
    if (!meter)
        return NULL;
    *meter = (struct meter){.record = record,
                            .listener = listener,
                            .ended.io = PROCESS_IO_UNKNOWN,
                            .needed = UNKNOWN,
                            .cache = UNKNOWN,
                            .highest_since_row = UNKNOWN};
    tmpfs_watch_init(&meter->tmpfs);
    text_set(&record->node.memory_method, "it ended before the first sample");
    return meter;
}

struct meter *meter_create(struct record *record, struct tree_listener listener)
{
    struct meter *meter = meter_create_fed(record, listener);
    if (meter) {
        meter->seeks_processes = true;
        newcomers_init(&meter->newcomers);
    }
    return meter;
}

void meter_remove(struct meter *meter, struct meter_step *step)
{
    struct meter_step **link = &meter->steps;
    while (*link != step)
        link = &(*link)->next;
    *link = step->next;
    meter->step_count--;
    meter->ended.cpu_seconds += step->used.cpu_seconds;
    process_io_add(&meter->ended.io, &step->used.io);
    tree_clear(&step->tree);
    cgroup_close(&step->cgroup);
    free(step);
}

void meter_destroy(struct meter *meter)
{
    if (!meter)
        return;
    while (meter->steps)
        meter_remove(meter, meter->steps);
    if (meter->seeks_processes)
        newcomers_clear(&meter->newcomers);
    tmpfs_watch_clear(&meter->tmpfs);
    free(meter);
}

size_t meter_step_count(const struct meter *meter)
{
    return meter->step_count;
}

const struct meter_step *meter_steps(const struct meter *meter)
{
    return meter->steps;
}

double meter_needed_bytes(const struct meter *meter)
{
    return meter->needed;
}

static void add_task(struct meter_step *step, pid_t pid, double now)
{
    struct process_stat stat;
    if (process_read_stat(pid, NULL, &stat) == 0 && stat.parent == step->begin.parent)
        tree_add(&step->tree, pid, &stat, now);
    struct member *member = tree_find(&step->tree, pid);
    if (member)
        member->is_task = true;
}

struct meter_step *meter_begin(struct meter *meter, const struct message *begin, const pid_t *tasks,
                               struct record_step *entry, double now)
{
    struct meter_step *step = malloc(sizeof(*step));
    if (!step)
        return NULL;
    *step = (struct meter_step){.next = meter->steps,
                                .entry = entry,
                                .begin = *begin,
                                .used.io = PROCESS_IO_UNKNOWN,
                                .reaped = {.major_faults = UNKNOWN,
                                           .voluntary_switches = UNKNOWN,
                                           .involuntary_switches = UNKNOWN},
                                .needed = UNKNOWN,
                                .memory_peak_bytes = UNKNOWN};
    meter->steps = step;
    meter->step_count++;
    meter->walked = true;
    pace_step_began(&meter->walks, now);
    tree_init(&step->tree, begin->parent, meter->listener);
    footprint_init(&step->footprint, now);
    for (size_t i = 0; i < begin->task_count; i++)
        add_task(step, tasks[i], now);
    step->born = step->tree.count > 0 ? step->tree.members[0]->stat.born : UNKNOWN;
    /* Inside a Slurm job, nomad run would find a group that holds more than its command. */
    const bool own_group = !begin->adopts && step->tree.count > 0;
    cgroup_locate(&step->cgroup, own_group ? step->tree.members[0]->pid : 0);
    cgroup_read(&step->cgroup, &step->reading);
    step->anonymous_at_start = step->reading.anonymous;
    text_set(&meter->record->node.cpu_method, step->cgroup.cpu_version ? "cgroup" : "processes");
    return step;
}

static void note_memory(struct meter *meter, double bytes, const char *method)
{
    struct record_node *node = &meter->record->node;
    meter->highest_since_row = fmax(meter->highest_since_row, bytes);
    if (!known(bytes) || bytes <= node->memory_peak_bytes)
        return;
    node->memory_peak_bytes = bytes;
    node->memory_ceiling_bytes = fmax(node->memory_ceiling_bytes, bytes);
    if (!same(node->memory_method, method))
        text_set(&node->memory_method, method);
}

static void note_spike(struct meter *meter, struct meter_step *step, double bytes)
{
    /* Where the two nearly agree, the sample is the better figure. */
    if (!known(bytes) || bytes <= 1.01 * step->memory_peak_bytes)
        return;
    step->memory_peak_bytes = bytes;
    note_memory(meter, bytes, "high-water mark");
}

static void count_use(struct meter_step *step, const struct tally *reaped)
{
    const struct tally total = tree_total(&step->tree, reaped);
    step->used.cpu_seconds =
        fmax(step->used.cpu_seconds, fmax(total.cpu_seconds, step->reading.cpu_seconds));
    process_io_raise(&step->used.io, &total.io);
}

static double counted_bytes(const struct meter_step *step)
{
    return step->reading.anonymous - step->anonymous_at_start + step->reading.shared;
}

static void take_group_reading(struct meter_step *step)
{
    step->used.cpu_seconds = fmax(step->used.cpu_seconds, step->reading.cpu_seconds);
    step->from_cgroup = counted_bytes(step) >= CGROUP_MIN_BYTES;
    step->needed = step->from_cgroup ? counted_bytes(step) : fmin(step->needed, CGROUP_MIN_BYTES);
    step->memory_peak_bytes = fmax(step->memory_peak_bytes, step->needed);
}

static void walk_step(struct meter_step *step, double now, enum look_depth depth)
{
    tree_look(&step->tree, depth == LOOK_AT_ALL);
    count_use(step, &(struct tally){step->reaper_seconds, PROCESS_IO_UNKNOWN});
    const double counted = counted_bytes(step);
    step->from_cgroup = counted >= CGROUP_MIN_BYTES;
    step->needed =
        footprint_look(&step->footprint, &step->tree, step->from_cgroup ? counted : UNKNOWN, now);
    /* What else its processes map is charged to another step, and counted there. */
    if (known(counted) && !step->from_cgroup && step->needed > CGROUP_MIN_BYTES)
        step->needed = CGROUP_MIN_BYTES;
    if (step->needed < LOADING_BYTES && now - step->entry->started < LOADING_SECONDS)
        step->needed = UNKNOWN;
    step->memory_peak_bytes = fmax(step->memory_peak_bytes, step->needed);
}

/* With no cgroup to say whose they are, any of the node's new tmpfs files may be the job's. */
static void allow_for_tmpfs(struct meter *meter)
{
    double mapped = 0;
    for (const struct meter_step *step = meter->steps; step; step = step->next)
        mapped = fmax(mapped, step->footprint.most_shared);
    const double unseen = fmax(0, tmpfs_watch_growth(&meter->tmpfs) - mapped);
    struct record_node *node = &meter->record->node;
    node->memory_ceiling_bytes = fmax(node->memory_ceiling_bytes, meter->needed + unseen);
}

static void add_up_memory(struct meter *meter)
{
    double needed = UNKNOWN, job_shared = UNKNOWN, steps_shared = 0;
    int version = 0;
    meter->cache = UNKNOWN;
    for (const struct meter_step *step = meter->steps; step; step = step->next) {
        needed = add_known(needed, step->needed);
        steps_shared += step->reading.shared;
        job_shared = fmax(job_shared, step->reading.job_shared);
        meter->cache = fmax(meter->cache, step->reading.job_cache);
        version = step->from_cgroup ? step->cgroup.memory_version : version;
    }
    meter->needed = needed + fmax(0, job_shared - steps_shared);
    note_memory(meter, meter->needed,
                version == 2 ? "cgroup v2"
                : version    ? "cgroup v1"
                             : "processes");
    struct record_node *node = &meter->record->node;
    node->cache_peak_bytes = fmax(node->cache_peak_bytes, meter->cache);
    if (!known(job_shared))
        allow_for_tmpfs(meter);
}

static void add_up_use(struct meter *meter)
{
    struct tally total = meter->ended;
    meter->process_count = 0;
    for (const struct meter_step *step = meter->steps; step; step = step->next) {
        total.cpu_seconds += step->used.cpu_seconds;
        process_io_add(&total.io, &step->used.io);
        meter->process_count += (double)step->tree.count;
    }
    struct record_node *node = &meter->record->node;
    node->cpu_seconds = total.cpu_seconds;
    node->read_bytes = total.io.read_bytes;
    node->write_bytes = total.io.write_bytes;
    node->storage_read_bytes = total.io.storage_read_bytes;
    node->storage_write_bytes = total.io.storage_write_bytes;
}

/* Returns the bytes that the cgroups count, or UNKNOWN if any step needs its processes read. */
static double read_groups(struct meter *meter)
{
    double bytes = 0;
    for (struct meter_step *step = meter->steps; step; step = step->next) {
        cgroup_read(&step->cgroup, &step->reading);
        const bool suffices = known(step->reading.cpu_seconds) && known(step->needed);
        bytes += suffices ? counted_bytes(step) : UNKNOWN;
    }
    return bytes;
}

static void walk(struct meter *meter, double now, enum look_depth depth)
{
    if (meter->seeks_processes)
        adopt_newcomers(&meter->newcomers, meter->steps, meter->record, now);
    for (struct meter_step *step = meter->steps; step; step = step->next)
        walk_step(step, now, depth);
    add_up_memory(meter);
    for (struct meter_step *step = meter->steps; step; step = step->next)
        note_spike(meter, step, footprint_spike(&step->footprint, &step->tree));
}

bool meter_look(struct meter *meter, double now, enum look_depth depth)
{
    const double counted = read_groups(meter);
    meter->walked =
        depth == LOOK_AT_ALL || !known(counted) ||
        pace_walk_is_due(&meter->walks, now, counted, meter->record->node.memory_limit_bytes);
    if (meter->walked) {
        const double before = clock_read(CLOCK_THREAD_CPUTIME_ID);
        walk(meter, now, depth);
        if (depth != LOOK_AT_ALL)
            pace_walked(&meter->walks, clock_read(CLOCK_THREAD_CPUTIME_ID) - before, counted);
    } else {
        for (struct meter_step *step = meter->steps; step; step = step->next)
            take_group_reading(step);
        add_up_memory(meter);
    }
    add_up_use(meter);
    return meter->walked;
}

double meter_glance(struct meter *meter, double now)
{
    double wait = INFINITY;
    for (struct meter_step *step = meter->steps; step; step = step->next) {
        if (!step->cgroup.cpu_version)
            wait = fmin(wait, tree_watch_orphans(&step->tree, now));
    }
    return wait;
}

static void take_final_counts(struct meter *meter, struct meter_step *step,
                              const struct reaped *reaped)
{
    step->reaped = *reaped;
    count_use(step, &(struct tally){reaped->cpu_seconds, reaped->io});
    note_spike(meter, step,
               footprint_final_spike(&step->footprint, reaped, step->begin.parent_resident_bytes));
    /* Neither mark is free of file pages, but advice must not ask for less than either. */
    struct record_node *node = &meter->record->node;
    const double kernel =
        cgroup_job_peak_bytes(&step->cgroup) - known_or(node->cache_peak_bytes, 0);
    const double process = reaped->max_resident_bytes - step->footprint.file_peak;
    node->memory_ceiling_bytes = fmax(node->memory_ceiling_bytes, fmax(kernel, process));
}

static void add_to_entry(const struct meter_step *step, double oom_kills)
{
    /* Adding, because the steps past the record's limit share one entry. */
    struct record_step *entry = step->entry;
    entry->cpu_seconds = add_known(entry->cpu_seconds, step->used.cpu_seconds);
    entry->memory_peak_bytes = fmax(entry->memory_peak_bytes, step->memory_peak_bytes);
    entry->read_bytes = add_known(entry->read_bytes, step->used.io.read_bytes);
    entry->write_bytes = add_known(entry->write_bytes, step->used.io.write_bytes);
    entry->oom_kills = add_known(entry->oom_kills, oom_kills);
}

void meter_end(struct meter *meter, struct meter_step *step, const struct message *end)
{
    if (end)
        take_final_counts(meter, step, &end->reaped);
    const double oom_kills = cgroup_oom_kills(&step->cgroup);
    meter->record->node.oom_kills = add_known(meter->record->node.oom_kills, oom_kills);
    add_to_entry(step, oom_kills);
    add_up_use(meter);
    meter->process_count -= (double)step->tree.count;
}

void meter_take_rows(struct meter *meter, double now, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH])
{
    const struct record_node *node = &meter->record->node;
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++)
        rows[probe][0] = now;
    rows[PROBE_CPU][CPU_SECONDS] = node->cpu_seconds;
    if (!meter->walked)
        rows[PROBE_IO][0] = UNKNOWN;
    rows[PROBE_CPU][CPU_PROCESSES] = meter->walked ? meter->process_count : UNKNOWN;
    rows[PROBE_MEMORY][MEMORY_NEEDED] = meter->highest_since_row;
    rows[PROBE_MEMORY][MEMORY_CACHE] = meter->cache;
    rows[PROBE_IO][IO_READ] = node->read_bytes;
    rows[PROBE_IO][IO_WRITE] = node->write_bytes;
    rows[PROBE_IO][IO_STORAGE_READ] = node->storage_read_bytes;
    rows[PROBE_IO][IO_STORAGE_WRITE] = node->storage_write_bytes;
    meter->highest_since_row = UNKNOWN;
}
