#include "config.h"

#include "common/clock.h"
#include "common/run.h"
#include "common/text.h"
#include "sampler/monitor/charge.h"

#include <sys/fsuid.h>
#include <unistd.h>

extern const struct watch files_watch;
/* The other watches must see a job from its start, or more often. */
static const struct watch *const monitor_watches[] = {&files_watch, NULL};

struct charge *charge_create(const struct step_name *name, const char *cluster, const char *spool,
                             double interval)
{
    struct charge *charge = calloc(1, sizeof(*charge));
    if (!charge)
        return NULL;
    charge->recorder.spool_fd = -1;
    charge->task_uid = UNKNOWN;
    charge->request = (struct request){.mode = MODE_RECORD, .interval = interval};
    parts_init(&charge->parts, spool);
    struct record *record = charge->record = record_create();
    if (record && recorder_init(&charge->recorder, record, -1) == 0) {
        text_set(&record->job.id, name->job);
        text_set(&record->job.cluster, cluster);
        text_set(&record->job.scope, SCOPE_MONITOR);
        text_set(&record->node.name, name->node);
        record->node.interval = interval;
        charge->meter =
            meter_create_fed(record, (struct tree_listener){watches_forget, &charge->watches});
    }
    if (!record || !charge->meter || !record->job.id || !record->node.name) {
        charge_destroy(charge);
        return NULL;
    }
    watches_start_some(&charge->watches, monitor_watches, charge->meter, &charge->recorder,
                       &charge->request, clock_now());
    return charge;
}

void charge_destroy(struct charge *charge)
{
    if (!charge)
        return;
    while (charge->steps) {
        struct charge_step *step = charge->steps;
        charge->steps = step->next;
        free(step);
    }
    parts_release(&charge->parts, charge->record);
    meter_destroy(charge->meter);
    watches_clear(&charge->watches);
    recorder_clear(&charge->recorder);
    record_destroy(charge->record);
    free(charge);
}

bool charge_has_had(const struct charge *charge, const char *step)
{
    for (size_t i = 0; i < charge->record->steps.count; i++) {
        const struct record_step *entry = charge->record->steps.items[i];
        if (same(entry->id, step))
            return known(entry->ended);
    }
    return false;
}

/* Under cgroup v2 a user can move a task to a group of their own naming, but not the daemon. Under
 * v1 the daemon is not in every group of its step, and users are given no groups. */
static void locate_groups(struct charge_step *step, pid_t task)
{
    pid_t witness = step->stepd;
    if (!cgroup_step_line(witness, step->group) || !after_prefix(step->group, "0::")) {
        witness = task;
        if (!cgroup_step_line(witness, step->group) || after_prefix(step->group, "0::"))
            *step->group = '\0';
    }
    cgroup_locate(&step->meter->cgroup, *step->group ? witness : 0);
    /* What it holds by now is not the daemon's. */
    step->meter->anonymous_at_start = 0;
    text_set(&step->charge->record->node.cpu_method,
             step->meter->cgroup.cpu_version ? "cgroup" : "processes");
}

struct charge_step *charge_add_step(struct charge *charge, const char *id,
                                    const struct census *census, const struct resident *stepd,
                                    const struct resident *task)
{
    struct record *record = charge->record;
    const double started = census_start_time(census, stepd);
    const bool named = record->steps.count < MAX_NAMED_STEPS;
    struct record_step *entry = record_item(record, SECTION_STEP, named ? id : "other");
    const struct message begin = {.parent = stepd->pid, .session = stepd->stat.session};
    struct charge_step *step = entry ? malloc(sizeof(*step)) : NULL;
    struct meter_step *meter =
        step ? meter_begin(charge->meter, &begin, NULL, entry, started) : NULL;
    if (!meter) {
        free(step);
        return NULL;
    }
    *step = (struct charge_step){.next = charge->steps,
                                 .charge = charge,
                                 .meter = meter,
                                 .stepd = stepd->pid,
                                 .stepd_born = stepd->stat.born};
    charge->steps = step;
    locate_groups(step, task->pid);
    entry->started = fmin(entry->started, started);
    entry->ended = UNKNOWN;
    record->node.started = fmin(record->node.started, started);
    /* The extern step's own child is root's. */
    if (!known(charge->task_uid) && !same(id, "extern"))
        charge->task_uid = process_real_uid(task->pid);
    watches_begin(&charge->watches, meter, (char *const[]){NULL}, clock_now());
    return step;
}

static struct resident *find_living(const struct census *census, pid_t pid, double born)
{
    struct resident *resident = census_find(census, pid);
    return resident && resident->stat.born == born ? resident : NULL;
}

static void end_step(struct charge *charge, struct charge_step *step)
{
    struct record_node *node = &charge->record->node;
    watches_end(&charge->watches, step->meter, node->updated);
    meter_end(charge->meter, step->meter, NULL);
    step->meter->entry->ended = known_or(node->updated, step->meter->entry->started);
    meter_remove(charge->meter, step->meter);
    free(step);
}

void charge_claim(struct charge *charge, const struct census *census)
{
    for (struct charge_step **link = &charge->steps, *step; (step = *link);) {
        struct resident *stepd = find_living(census, step->stepd, step->stepd_born);
        if (!stepd || stepd->stat.state == 'Z') {
            *link = step->next;
            end_step(charge, step);
            continue;
        }
        stepd->owner = step;
        step->meter->reaper_seconds = stepd->stat.reaped_seconds;
        const struct tree *tree = &step->meter->tree;
        for (size_t i = 0; i < tree->count; i++) {
            const struct member *member = tree->members[i];
            struct resident *resident = find_living(census, member->pid, member->stat.born);
            if (resident)
                resident->owner = step;
        }
        link = &step->next;
    }
}

/* Nobody can join a session, so one that began with the daemon or under it is the step's. */
static bool shares_session(const struct charge_step *step, const struct census *census,
                           const struct resident *orphan)
{
    const struct resident *leader = census_find(census, orphan->stat.session);
    return leader ? leader->owner == step : orphan->stat.session == step->meter->begin.session;
}

static struct charge_step *step_of_orphan(struct charge *charges, const struct census *census,
                                          const struct resident *orphan)
{
    char groups[CGROUP_LIST_BYTES] = "";
    for (struct charge *charge = charges; charge; charge = charge->next) {
        for (struct charge_step *step = charge->steps; step; step = step->next) {
            if (orphan->stat.born < step->stepd_born)
                continue;
            if (*step->group && !*groups)
                source_read(NULL, groups, sizeof(groups), "/proc/%d/cgroup", orphan->pid);
            if (*step->group ? cgroup_list_has(groups, step->group)
                             : shares_session(step, census, orphan))
                return step;
        }
    }
    return NULL;
}

void charge_adopt_all(struct charge *charges, const struct census *census, double now)
{
    for (size_t i = 0; charges && i < census->count; i++) {
        struct resident *resident = census->by_age[i];
        if (resident->owner)
            continue;
        const struct resident *parent = census_find(census, resident->stat.parent);
        struct charge_step *step = parent ? parent->owner : NULL;
        step = resident->owner = step ? step : step_of_orphan(charges, census, resident);
        if (!step || step->charge->left_to_plugin)
            continue;
        tree_add(&step->meter->tree, resident->pid, &resident->stat, now);
        struct member *member = tree_find(&step->meter->tree, resident->pid);
        if (member)
            member->is_task = resident->stat.parent == step->stepd;
    }
}

/* The job's own group also counts the steps that came and went between samples. It is made anew
 * whenever the node has none, so it is trusted only beside a step that lasts as long as the job. */
static double whole_job_seconds(const struct charge *charge)
{
    for (const struct charge_step *step = charge->steps; step; step = step->next) {
        const char *id = step->meter->entry->id;
        if (same(id, "batch") || same(id, "extern"))
            return cgroup_job_cpu_seconds(&step->meter->cgroup);
    }
    return UNKNOWN;
}

/* What the files watch reads of the user's files, it reads with the user's rights. */
static void view_files(struct charge *charge, double now)
{
    const double uid = known_or(charge->record->job.uid, charge->task_uid);
    if (!known(uid))
        return;
    setfsuid((uid_t)uid);
    watches_look(&charge->watches, now, true);
    watches_glance(&charge->watches, now);
    setfsuid(geteuid());
}

/* Samples are far apart, and a node may have thousands of processes. */
static void close_files(const struct tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        process_close(&tree->members[i]->files);
}

void charge_sample(struct charge *charge, double now)
{
    struct record_node *node = &charge->record->node;
    const double cost_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    const double seconds_before = node->cpu_seconds;
    meter_look(charge->meter, now, LOOK_AT_ALL);
    node->cpu_seconds = fmax(fmax(node->cpu_seconds, seconds_before), whole_job_seconds(charge));
    meter_take_rows(charge->meter, now, charge->rows);
    view_files(charge, now);
    for (const struct charge_step *step = charge->steps; step; step = step->next) {
        const double kernel_peak = cgroup_job_peak_bytes(&step->meter->cgroup);
        node->memory_ceiling_bytes =
            fmax(node->memory_ceiling_bytes, kernel_peak - known_or(node->cache_peak_bytes, 0));
        close_files(&step->meter->tree);
    }
    node->first_seen = known_or(node->first_seen, now);
    node->updated = now;
    node->samples = known_or(node->samples, 0) + 1;
    node->sampler_cpu_seconds =
        known_or(node->sampler_cpu_seconds, 0) + clock_read(CLOCK_THREAD_CPUTIME_ID) - cost_before;
}
