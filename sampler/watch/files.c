/* files.c - the job's reads and writes by file system and by file. This chooses which processes to
 * view, and when; files/trail.c makes sense of the views. */
#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "probes/source.h"
#include "sampler/watch/files/handles.h"
#include "sampler/watch/files/space.h"
#include "sampler/watch/files/trail.h"
#include "sampler/watch/watch.h"

#include <fcntl.h>
#include <unistd.h>

/* What one glance may do. Those that it does not reach come first in the next. */
enum { GLANCE_COUNTERS = 128, GLANCE_DESCRIPTORS = 256, GLANCE_GLIMPSES = 4 };
/* In a step this small, a process is viewed even before it has moved any bytes. */
enum { FEW_PROCESSES = 16 };
enum { MAX_HANDLES = 1024, MAX_PLOTS = 6, GENERATIONS_GLIMPSED = 3 };
/* Less than this since a process's last view is no reason for another. */
#define NOTABLE_BYTES (64 * KIB)
#define NOTABLE_CALLS 16
#define PLOTTED_BYTES MIB
#define SHORTEST_WAIT 0.004
#define LONGEST_WAIT 60
/* The wait between glances grows by this whenever one leaves no riddle. */
#define BACKOFF 1.3

/* Stands for slurmstepd, which reaps a step's tasks. */
struct reaper {
    struct reaper *next;
    const struct meter_step *step;
    struct trail trail;
    struct streams streams;
    size_t next_member;
};

struct process {
    struct reaper *reaper;
    struct trail trail;
    double cpu_seconds; /* when its counters were last read */
    double moved_bytes; /* by the meter's count, at the last visit */
    bool departed;
};

struct files {
    struct ledger ledger;
    struct space space;
    struct reaper *reapers;
    struct view view;
    struct filesystem *plotted[MAX_PLOTS];
    double plotted_at, plotted_sample;
    size_t slot; /* in each member */
    double wait;
    size_t handles;
    unsigned turns, seed;
};

/* One glance's remaining means, and its result. */
struct round {
    int counters, descriptors, glimpses;
    bool follows_walk;
    bool traffic, riddle;
};

static const struct column columns[] = {
    {"read_bytes", "bytes", COUNTER, "What the job read from this file system", NULL, 0},
    {"write_bytes", "bytes", COUNTER, "What the job wrote to it", NULL, 0},
};

static const struct table table = {
    .name = "filesystems",
    TABLE_COLUMNS(columns),
    .labels = {"mount", "type"},
    .help = "The job's reads and writes on each file system, as far as they could be placed"};

static const struct table plot_table = {.name = "filesystem_K",
                                        TABLE_COLUMNS(columns),
                                        .help = "The same for the page's file system K, from 0"};

static void *create(const struct scene *scene, struct errtext *why_not)
{
    if (!source_exists("/proc/self/io")) {
        errtext_set(why_not, "the kernel has no /proc/PID/io");
        return NULL;
    }
    struct files *files = calloc(1, sizeof(*files));
    if (!files)
        return NULL;
    files->slot = scene->slot;
    files->plotted_at = scene->now;
    scene_note_source(scene, "files", NULL);
    return files;
}

static void drop_reaper(struct files *files, struct reaper *reaper)
{
    struct reaper **link = &files->reapers;
    while (*link != reaper)
        link = &(*link)->next;
    *link = reaper->next;
    trail_clear(&reaper->trail);
    free(reaper);
}

static void destroy(void *state)
{
    struct files *files = state;
    while (files->reapers)
        drop_reaper(files, files->reapers);
    space_clear(&files->space);
    ledger_clear(&files->ledger);
    free(files);
}

static void begin(void *state, const struct scene *scene, const struct meter_step *step,
                  char *const env[])
{
    (void)env;
    struct files *files = state;
    if (!files->reapers)
        space_survey(&files->space, &files->ledger);
    struct reaper *reaper = malloc(sizeof(*reaper));
    if (!reaper)
        return;
    *reaper = (struct reaper){.next = files->reapers, .step = step, .trail.viewed_at = scene->now};
    files->reapers = reaper;
    files->wait = SHORTEST_WAIT;
    if (step->tree.count > 0)
        view_read_streams(&reaper->streams, step->tree.members[0]->pid);
}

static struct process *process_of(const struct scene *scene, struct reaper *reaper,
                                  struct member *member)
{
    struct process *process = scene_member_state(scene, member, sizeof(*process));
    if (process && !process->reaper) {
        const double age =
            clock_read(CLOCK_BOOTTIME) - member->stat.born / (double)sysconf(_SC_CLK_TCK);
        process->reaper = reaper;
        process->trail.viewed_at = clock_now() - fmax(0, age);
    }
    return process;
}

/* Whose counters will take over those of a member that goes; NULL if nobody's. */
static struct trail *heir_of(const struct member *member, const struct process *process,
                             size_t slot)
{
    for (const struct member *parent = member->parent; parent; parent = parent->parent) {
        struct process *elder = parent->slots[slot];
        if (parent->stat.ignores_children)
            return NULL;
        if (elder && !elder->departed)
            return &elder->trail;
    }
    return &process->reaper->trail;
}

static void depart(struct files *files, const struct member *member, struct process *process)
{
    if (!process || process->departed || !process->reaper)
        return;
    struct trail *heir = heir_of(member, process, files->slot);
    process->departed = true;
    files->handles -= process->trail.handle_count;
    if (heir)
        trail_bequeath(&process->trail, heir, clock_now());
    trail_clear(&process->trail);
}

static void forget(void *state, const struct member *member, void *kept)
{
    depart(state, member, kept);
}

/* Take leads from the children that the meter has not found. Returns whether it has any children.
 */
static bool glimpse_children(struct files *files, struct round *round, struct process *elder,
                             pid_t pid, int generations)
{
    char text[512];
    const long length =
        source_read(NULL, text, sizeof(text), "/proc/%d/task/%d/children", pid, pid);
    struct view *view = &files->view;
    for (char *next = text, *end; round->glimpses > 0; next = end) {
        const pid_t child = (pid_t)strtol(next, &end, 10);
        if (*end != ' ')
            break;
        if (tree_find(&elder->reaper->step->tree, child))
            continue;
        round->glimpses--;
        round->traffic = round->riddle = true;
        view_reset(view, view->now);
        if (view_read_files(view, &files->ledger, child, &elder->reaper->streams) > 0 &&
            view_read_counters(&view->counters, child, NULL) == 0)
            handles_glimpse(&elder->trail, &files->ledger, view);
        if (generations > 1)
            glimpse_children(files, round, elder, child, generations - 1);
    }
    return length > 0;
}

/* Each in turn, since any of them may be the one that does the I/O. */
static pid_t some_thread(struct files *files, const struct member *member)
{
    DIR *threads = member->stat.threads > 1 ? source_list("/proc/%d/task", member->pid) : NULL;
    if (!threads)
        return member->pid;
    const char *name = files_next(threads);
    for (int skipped = rand_r(&files->seed) % (int)fmin(member->stat.threads, 64); skipped > 0;
         skipped--)
        name = files_next(threads);
    const pid_t thread = name ? (pid_t)strtol(name, NULL, 10) : member->pid;
    closedir(threads);
    return thread;
}

/* A child that was reaped is in its parent's counters, and must not be counted twice. */
static void find_departed(struct files *files, const struct tree *tree, const struct member *elder)
{
    for (size_t i = tree->count; i-- > 0 && tree->members[i] != elder;) {
        const struct member *member = tree->members[i], *ancestor = member->parent;
        const struct process *process = member->slots[files->slot];
        while (ancestor && ancestor != elder)
            ancestor = ancestor->parent;
        if (ancestor && process && !process->departed && !known(process_cpu_seconds(member->pid)))
            depart(files, member, member->slots[files->slot]);
    }
}

static bool is_notable(const struct counters *now, const struct counters *before)
{
    return now->bytes[READING] - before->bytes[READING] >= NOTABLE_BYTES ||
           now->bytes[WRITING] - before->bytes[WRITING] >= NOTABLE_BYTES ||
           now->stored[WRITING] - before->stored[WRITING] >= NOTABLE_BYTES ||
           now->write_calls - before->write_calls >= NOTABLE_CALLS;
}

static void view_process(struct files *files, struct round *round, struct member *member,
                         struct process *process, bool has_children)
{
    struct view *view = &files->view;
    struct trail *trail = &process->trail;
    view_reset(view, view->now);
    const int descriptors =
        view_read_files(view, &files->ledger, member->pid, &process->reaper->streams);
    round->descriptors -= 4 + descriptors;
    /* After the offsets, so that no offset is ahead of the counters. */
    if (view_read_counters(&view->counters, member->pid, &member->files.io) != 0)
        return;
    if (is_notable(&view->counters, &trail->taken)) {
        round->traffic = true;
        view_read_wait(view, member->pid, some_thread(files, member));
        find_departed(files, &process->reaper->step->tree, member);
    }
    /* What they read will be counted as its own. */
    view->has_channel[READING] |= has_children;
    files->handles -= trail->handle_count;
    const size_t room = MAX_HANDLES - files->handles;
    view->count = view->count < room ? view->count : room;
    round->riddle |= trail_follow(trail, &files->ledger, view) && round->traffic;
    files->handles += trail->handle_count;
}

static void visit(struct files *files, struct round *round, struct member *member,
                  struct process *process)
{
    const bool few = process->reaper->step->tree.count <= FEW_PROCESSES;
    const double moved_bytes =
        member->io.read_bytes + member->io.write_bytes + member->io.storage_write_bytes;
    if (round->follows_walk && !few && moved_bytes == process->moved_bytes)
        return;
    process->moved_bytes = moved_bytes;
    const double cpu_seconds = process_cpu_seconds(member->pid);
    if (!known(cpu_seconds)) {
        find_departed(files, &process->reaper->step->tree, member);
        depart(files, member, process);
        return;
    }
    if (cpu_seconds == process->cpu_seconds)
        return;
    process->cpu_seconds = cpu_seconds;
    round->counters--;
    struct counters counters;
    const bool notable = view_read_counters(&counters, member->pid, &member->files.io) == 0 &&
                         is_notable(&counters, &process->trail.taken);
    if (notable || few)
        view_process(files, round, member, process,
                     glimpse_children(files, round, process, member->pid, GENERATIONS_GLIMPSED));
}

static void visit_step(struct files *files, const struct scene *scene, struct round *round,
                       struct reaper *reaper)
{
    const struct tree *tree = &reaper->step->tree;
    for (size_t left = tree->count; left > 0 && round->counters > 0 && round->descriptors > 0;
         left--) {
        struct member *member = tree->members[reaper->next_member++ % tree->count];
        struct process *process = process_of(scene, reaper, member);
        if (process && !process->departed)
            visit(files, round, member, process);
    }
}

static bool is_plotted(struct files *files, struct filesystem *filesystem, size_t *place)
{
    for (*place = 0; *place < MAX_PLOTS && files->plotted[*place]; ++*place) {
        if (files->plotted[*place] == filesystem)
            return true;
    }
    const double bytes =
        ledger_sum(filesystem->bytes[READING]) + ledger_sum(filesystem->bytes[WRITING]);
    if (*place < MAX_PLOTS && bytes >= PLOTTED_BYTES)
        files->plotted[*place] = filesystem;
    return *place < MAX_PLOTS && files->plotted[*place];
}

static void plot(struct files *files, const struct scene *scene)
{
    for (size_t i = 0, place; i < files->ledger.filesystem_count; i++) {
        struct filesystem *filesystem = files->ledger.filesystems[i];
        double *logged = filesystem->logged_bytes;
        /* A step's end can take back what was guessed, but a counter must not fall. */
        const double row[] = {scene->now, round(ledger_sum(filesystem->bytes[READING])),
                              fmax(logged[WRITING], round(ledger_sum(filesystem->bytes[WRITING])))};
        if (row[1] > logged[READING] || row[2] > logged[WRITING])
            recorder_log(scene->recorder, &table, scene->now,
                         (const char *[]){filesystem->point, filesystem->type}, row + 1);
        memcpy(logged, row + 1, sizeof(filesystem->logged_bytes));
        if (!is_plotted(files, filesystem, &place))
            continue;
        char name[32];
        snprintf(name, sizeof(name), "filesystem_%zu", place);
        const struct table plotted = {.name = name, TABLE_COLUMNS(columns)};
        if (!record_series(scene->record, name))
            recorder_plot(scene->recorder, &plotted, (const double[]){files->plotted_at, 0, 0});
        recorder_plot(scene->recorder, &plotted, row);
    }
    files->plotted_at = scene->now;
}

static double glance(void *state, const struct scene *scene)
{
    struct files *files = state;
    struct round round = {GLANCE_COUNTERS, GLANCE_DESCRIPTORS, GLANCE_GLIMPSES,
                          .follows_walk = scene->walked_at == scene->now};
    files->view.now = clock_now();
    size_t steps = 0;
    for (const struct reaper *reaper = files->reapers; reaper; reaper = reaper->next)
        steps++;
    struct reaper *reaper = files->reapers;
    for (size_t skipped = steps > 0 ? files->turns++ % steps : 0; skipped > 0; skipped--)
        reaper = reaper->next;
    for (; steps > 0; steps--, reaper = reaper->next ? reaper->next : files->reapers)
        visit_step(files, scene, &round, reaper);
    if (scene->record->node.samples != files->plotted_sample)
        plot(files, scene);
    files->plotted_sample = scene->record->node.samples;

    const double shortest = SHORTEST_WAIT * sqrt(fmax(1, scene->now - scene->record->node.started));
    const bool unfinished = round.counters <= 0 || round.descriptors <= 0;
    files->wait = round.riddle || (unfinished && round.traffic) ? shortest : files->wait * BACKOFF;
    files->wait = fmin(files->wait, round.traffic ? 16 * shortest : LONGEST_WAIT);
    /* At odd times, so as not to keep step with a loop in the job. */
    return files->wait * (0.5 + rand_r(&files->seed) / (double)RAND_MAX);
}

static void end(void *state, const struct scene *scene, const struct meter_step *step)
{
    struct files *files = state;
    struct reaper *reaper = files->reapers;
    while (reaper && reaper->step != step)
        reaper = reaper->next;
    if (!reaper)
        return;
    for (size_t i = step->tree.count; i-- > 0;)
        depart(files, step->tree.members[i], step->tree.members[i]->slots[files->slot]);
    const struct process_io *io = &step->used.io;
    view_reset(&files->view, clock_now());
    files->view.counters = (struct counters){{io->read_bytes, io->write_bytes},
                                             {io->storage_read_bytes, io->storage_write_bytes},
                                             UNKNOWN};
    trail_follow(&reaper->trail, &files->ledger, &files->view);
    drop_reaper(files, reaper);
    if (!files->reapers)
        space_settle(&files->space, &files->ledger, scene->record->node.write_bytes,
                     scene->record->node.storage_write_bytes);
    plot(files, scene);
}

static cJSON *findings(void *state, const struct scene *scene)
{
    (void)scene;
    const struct files *files = state;
    cJSON *detail = cJSON_CreateObject();
    ledger_describe(&files->ledger, detail);
    cJSON *plots = cJSON_AddArrayToObject(detail, "plots");
    for (size_t i = 0; plots && i < MAX_PLOTS && files->plotted[i]; i++) {
        cJSON *mount = cJSON_CreateString(files->plotted[i]->point);
        text_repair(cJSON_GetStringValue(mount));
        cJSON_AddItemToArray(plots, mount);
    }
    return detail;
}

const struct watch files_watch = {.name = "files",
                                  .tables =
                                      (const struct table *const[]){&table, &plot_table, NULL},
                                  .weight = 3,
                                  .create = create,
                                  .destroy = destroy,
                                  .begin = begin,
                                  .glance = glance,
                                  .forget = forget,
                                  .end = end,
                                  .findings = findings};
