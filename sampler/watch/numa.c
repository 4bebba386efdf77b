/* numa.c - the use, hits and misses of each NUMA node, and where the job's memory lay. */
#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "probes/machine/machine.h"
#include "probes/machine/placement.h"
#include "sampler/watch/tracker.h"

#include <unistd.h>

#define SPACING 1.0
/* A survey is made each time the job has aged by this share, within the two bounds. */
#define SURVEY_AGE_SHARE 0.25
#define MIN_SURVEY_SPACING 1.0
#define MAX_SURVEY_SPACING 300.0
/* The CPU time that all surveys together may take, and so may keep the job's mappings locked. */
#define FIRST_ALLOWANCE 0.02
#define ALLOWANCE_PER_AGE 0.001
#define SPARE_SECONDS 0.002
#define GUESSED_SECONDS_PER_BYTE (0.008 / GIB)
/* A smaller process works mostly from the processor's caches. */
#define MIN_PROCESS_BYTES (32 * MIB)

struct survey {
    struct placement placement;
    double cpu_seconds;
    size_t next_member;
    double next_cost; /* of the process that the allowance did not cover; 0 if none */
};

struct numa {
    struct tracker counts; /* its tracks follow topology->domains */
    struct topology *topology;
    double started, read_at;

    struct child surveyor;
    double surveyed_at;
    double covers_seconds, needed_bytes; /* of the survey that is under way */
    size_t next_member;
    double spent_seconds, next_cost, seconds_per_byte;

    /* Sums over the surveys, each weighted by the time since the one before. */
    double byte_seconds[TOPOLOGY_MAX_DOMAINS], seconds;
    double thread_seconds, remote_seconds, misplaced_seconds, running_seconds;
    double surveys;
};

static const struct column plot_columns[] = {
    {"nodeN", "bytes", GAUGE, .help = "The job's memory on NUMA node N; one column for each"},
};
static const struct table plot_table = {"numa", TABLE_COLUMNS(plot_columns),
                                        .help = "Only where there are several NUMA nodes"};

static void *numa_create(const struct scene *scene, struct errtext *why_not)
{
    (void)why_not;
    struct numa *numa = calloc(1, sizeof(*numa));
    if (!numa)
        return NULL;
    numa->counts.probe = &numa_counts_probe;
    if (!tracker_open(&numa->counts, scene)) {
        free(numa);
        return NULL;
    }
    numa->topology = numa->counts.state;
    numa->started = numa->read_at = numa->surveyed_at = scene->now;
    numa->seconds_per_byte = GUESSED_SECONDS_PER_BYTE;
    return numa;
}

static void numa_destroy(void *state)
{
    struct numa *numa = state;
    child_release(&numa->surveyor);
    tracker_close(&numa->counts);
    free(numa);
}

static void read_capacity(const struct numa *numa, double capacity[])
{
    for (size_t i = 0; i < numa->topology->count; i++)
        capacity[i] =
            i < numa->counts.count ? numa->counts.tracks[i]->figures[NUMA_TOTAL].raw : UNKNOWN;
}

static double allowance(const struct numa *numa, const struct scene *scene)
{
    return FIRST_ALLOWANCE + ALLOWANCE_PER_AGE * (scene->now - numa->started) - numa->spent_seconds;
}

/* What a survey of the process should take; 0 if it is not worth one. The meter's own figures may
 * be from before the process grew. */
static double cost_of(const struct numa *numa, pid_t pid)
{
    struct process_memory memory;
    const bool large =
        process_read_memory(pid, NULL, &memory) == 0 && memory.anonymous >= MIN_PROCESS_BYTES;
    return large ? numa->seconds_per_byte * add_known(memory.anonymous, memory.shared + memory.file)
                 : 0;
}

/* As many of the large processes as the allowance pays for, from where the last survey stopped. */
_Noreturn static void survey_in_child(const struct numa *numa, const struct scene *scene)
{
    struct survey survey = {.next_member = numa->next_member};
    double capacity[TOPOLOGY_MAX_DOMAINS];
    read_capacity(numa, capacity);
    const size_t count = scene_member_count(scene);
    const double limit = clock_read(CLOCK_PROCESS_CPUTIME_ID) + allowance(numa, scene);
    for (size_t left = count; left > 0; left--, survey.next_member++) {
        const pid_t pid = scene_member_at(scene, survey.next_member % count)->pid;
        const double cost = cost_of(numa, pid);
        if (clock_read(CLOCK_PROCESS_CPUTIME_ID) + cost > limit) {
            survey.next_cost = cost;
            break;
        }
        if (cost > 0)
            placement_add(&survey.placement, numa->topology, capacity, pid);
    }
    if (!placement_has_room(&survey.placement, numa->topology, capacity, scene->needed_bytes))
        survey.placement.misplaced_threads = 0;
    survey.cpu_seconds = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    _exit(files_write_all(STDOUT_FILENO, &survey, sizeof(survey)) != 0);
}

static void start_survey(struct numa *numa, const struct scene *scene)
{
    const double seconds = scene->now - numa->surveyed_at;
    const double spacing = SURVEY_AGE_SHARE * (scene->now - numa->started);
    /* Where only the allowance is lacking, the next survey stands for this time too. */
    if (seconds < fmin(fmax(spacing, MIN_SURVEY_SPACING), MAX_SURVEY_SPACING) ||
        !topology_refine(numa->topology, 0) ||
        allowance(numa, scene) < numa->next_cost + SPARE_SECONDS)
        return;
    numa->surveyed_at = scene->now;
    numa->covers_seconds = seconds;
    numa->needed_bytes = scene->needed_bytes;
    if (scene->needed_bytes >= MIN_PROCESS_BYTES && child_fork(&numa->surveyor, -1, -1) == 0)
        survey_in_child(numa, scene);
}

static void plot(const struct numa *numa, const struct scene *scene, const double bytes[])
{
    struct column columns[SERIES_MAX_COLUMNS];
    char names[SERIES_MAX_COLUMNS][16];
    double row[SERIES_MAX_COLUMNS + 1] = {numa->surveyed_at};
    const size_t count = (size_t)fmin((double)numa->topology->count, SERIES_MAX_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof(names[i]), "node%d", numa->topology->domains[i].id);
        columns[i] = plot_columns[0];
        columns[i].name = names[i];
        row[i + 1] = bytes[i];
    }
    recorder_plot(scene->recorder, &(struct table){plot_table.name, columns, .column_count = count},
                  row);
}

static void take_survey(struct numa *numa, const struct scene *scene, const struct survey *survey)
{
    const struct placement *placement = &survey->placement;
    const double seconds = numa->covers_seconds;
    double bytes = 0, threads = 0, scaled[TOPOLOGY_MAX_DOMAINS] = {0};
    for (size_t i = 0; i < numa->topology->count; i++) {
        bytes += placement->bytes[i];
        threads += placement->threads[i];
    }
    numa->spent_seconds += survey->cpu_seconds;
    numa->next_member = survey->next_member;
    numa->next_cost = survey->next_cost;
    if (bytes == 0)
        return;
    /* Huge pages make it far cheaper than the guess. */
    if (bytes >= GIB)
        numa->seconds_per_byte = survey->cpu_seconds / bytes;
    for (size_t i = 0; i < numa->topology->count; i++) {
        scaled[i] = round(placement->bytes[i] / bytes * known_or(numa->needed_bytes, bytes));
        numa->byte_seconds[i] += scaled[i] * seconds;
    }
    plot(numa, scene, scaled);
    numa->seconds += seconds;
    numa->thread_seconds += threads * seconds;
    numa->remote_seconds += placement->remote_threads * seconds;
    numa->misplaced_seconds += placement->misplaced_threads * seconds;
    numa->running_seconds += threads > 0 ? seconds : 0;
    numa->surveys += threads > 0;
}

/* Returns whether none is under way. */
static bool collect_survey(struct numa *numa, const struct scene *scene)
{
    struct child *surveyor = &numa->surveyor;
    if (!child_wait(surveyor, 0))
        return false;
    if (surveyor->succeeded && surveyor->output_size == sizeof(struct survey))
        take_survey(numa, scene, (const struct survey *)surveyor->output);
    child_release(surveyor);
    return true;
}

static void read_counts(struct numa *numa, const struct scene *scene)
{
    const double seconds = scene->now - numa->read_at;
    numa->read_at = scene->now;
    tracker_look(&numa->counts, scene);
    if (numa->topology->count == 1 && known(scene->needed_bytes) && scene->needed_bytes > 0) {
        numa->byte_seconds[0] += scene->needed_bytes * seconds;
        numa->seconds += seconds;
    }
}

static double numa_glance(void *state, const struct scene *scene)
{
    struct numa *numa = state;
    if (scene->now - numa->read_at >= SPACING)
        read_counts(numa, scene);
    if (numa->topology->count > 1 && collect_survey(numa, scene))
        start_survey(numa, scene);
    return INFINITY;
}

/* The time between steps is no part of the next survey. */
static void numa_begin(void *state, const struct scene *scene, const struct meter_step *step,
                       char *const env[])
{
    (void)env;
    struct numa *numa = state;
    if (!step->next)
        numa->surveyed_at = scene->now;
}

static void numa_end(void *state, const struct scene *scene, const struct meter_step *step)
{
    (void)step;
    struct numa *numa = state;
    if (numa->topology->asked)
        topology_refine(numa->topology, 0);
    collect_survey(numa, scene);
    read_counts(numa, scene);
}

static cJSON *numa_findings(void *state, const struct scene *scene)
{
    const struct numa *numa = state;
    const struct topology *topology = numa->topology;
    if (topology->asked)
        scene_note_source(scene, "hwloc",
                          topology->from_hwloc ? NULL
                                               : "no answer, so each NUMA node counts as a socket");
    cJSON *findings = cJSON_CreateObject();
    cJSON *domains = cJSON_AddArrayToObject(findings, "domains");
    for (size_t i = 0; i < topology->count && i < numa->counts.count; i++) {
        const struct track_figure *figures = numa->counts.tracks[i]->figures;
        cJSON *domain = json_append_object(domains);
        json_add_figure(domain, "id", topology->domains[i].id);
        json_add_text(domain, "kind", topology->domains[i].kind);
        json_add_text(domain, "cpus", topology->domains[i].cpus);
        json_add_figure(domain, "total_bytes", figures[NUMA_TOTAL].raw);
        json_add_figure(domain, "used_bytes",
                        round(figures[NUMA_TOTAL].total - figures[NUMA_FREE].total));
        json_add_figure(domain, "job_bytes", round(ratio(numa->byte_seconds[i], numa->seconds)));
        json_add_figure(domain, "hits", figures[NUMA_HITS].total);
        json_add_figure(domain, "misses", figures[NUMA_MISSES].total);
    }
    json_add_figure(findings, "remote_share", ratio(numa->remote_seconds, numa->thread_seconds));
    json_add_figure(findings, "misplaced_share",
                    ratio(numa->misplaced_seconds, numa->thread_seconds));
    json_add_figure(findings, "surveys", numa->surveys);
    json_add_figure(findings, "surveyed_seconds", numa->running_seconds);
    return findings;
}

const struct watch numa_watch = {
    .name = "numa",
    .tables = (const struct table *const[]){&plot_table, NULL},
    /* It takes this only where there are several NUMA nodes, to fork its surveys. */
    .weight = 4,
    .create = numa_create,
    .destroy = numa_destroy,
    .begin = numa_begin,
    .glance = numa_glance,
    .end = numa_end,
    .findings = numa_findings,
};
