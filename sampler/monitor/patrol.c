#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/text.h"
#include "sampler/monitor/patrol.h"

#include <errno.h>
#include <unistd.h>

/* A job's state is decided only after its Epilog, so its end may take a few rounds to learn. */
enum { MOST_QUESTIONS = 8 };
/* Questions to Slurm that would take a round longer than this wait for the next. */
#define ASKING_SECONDS 10.0

struct round {
    struct patrol *patrol;
    enum round_kind kind;
    double now, asks_until;
    struct source_text sockets;
    cJSON *events;
    size_t sampled, left_to_plugin, parts;
    struct errtext problem;
};

void patrol_clear(struct patrol *patrol)
{
    while (patrol->charges) {
        struct charge *charge = patrol->charges;
        patrol->charges = charge->next;
        charge_destroy(charge);
    }
    census_clear(&patrol->census);
}

static cJSON *add_event(struct round *round, const struct charge *charge, const char *what)
{
    cJSON *event = json_append_object(round->events);
    json_add_text(event, "event", what);
    json_add_text(event, "job", charge->record->job.id);
    json_add_text(event, "node", charge->record->node.name);
    return event;
}

/* Until it calls exec, a task is root's and in none of the step's groups. */
static const struct resident *find_task(const struct census *census, const struct resident *stepd)
{
    for (size_t i = 0; i < census->count; i++) {
        const struct resident *resident = census->by_age[i];
        if (resident->stat.parent == stepd->pid && !resident->stat.forked)
            return resident;
    }
    return NULL;
}

static bool knows_cluster(struct round *round)
{
    struct cluster *cluster = &round->patrol->cluster;
    struct errtext err;
    if (!*cluster->spool_pattern && clock_now() < round->asks_until &&
        ask_about_cluster(cluster, &err) != 0) {
        errtext_set(&round->problem, "cannot tell whose steps run here: %s", err.text);
        round->asks_until = 0;
    }
    return *cluster->spool_pattern;
}

static bool find_node(struct round *round, pid_t stepd, struct step_name *name)
{
    if (!round->sockets.text &&
        !source_read_all(&round->sockets, "/proc/net/unix", &round->problem)) {
        source_text_close(&round->sockets);
        return false;
    }
    return stepd_find_node(stepd, round->sockets.text, round->patrol->cluster.spool_pattern,
                           name) == 0;
}

static bool is_of(const struct charge *charge, const char *job, const char *node)
{
    return same(charge->record->job.id, job) && same(charge->record->node.name, node);
}

/* The list has the newest first. */
static struct charge *charge_for(struct patrol *patrol, const struct step_name *name)
{
    struct charge *charge = patrol->charges;
    while (charge && !is_of(charge, name->job, name->node))
        charge = charge->next;
    if (charge && !known(charge->record->node.ended) && !charge_has_had(charge, name->step))
        return charge;
    charge = charge_create(name, patrol->cluster.name, patrol->spool, patrol->interval);
    if (charge) {
        charge->questions_left = MOST_QUESTIONS;
        charge->next = patrol->charges;
        patrol->charges = charge;
    }
    return charge;
}

static void find_new_steps(struct round *round)
{
    const struct census *census = &round->patrol->census;
    for (size_t i = 0; i < census->count; i++) {
        struct resident *stepd = census->by_age[i];
        struct step_name name;
        if (stepd->owner || !stepd_is_genuine(stepd) || stepd_read_title(stepd->pid, &name) != 0)
            continue;
        /* A daemon's fork has its title and its socket. */
        const struct resident *parent = census_find(census, stepd->stat.parent);
        const struct resident *task = find_task(census, stepd);
        if ((parent && stepd_is_genuine(parent)) || !task || !knows_cluster(round) ||
            !find_node(round, stepd->pid, &name))
            continue;
        struct charge *charge = charge_for(round->patrol, &name);
        stepd->owner = charge ? charge_add_step(charge, name.step, census, stepd, task) : NULL;
        if (!stepd->owner)
            errtext_set(&round->problem, "cannot follow job %s: out of memory", name.job);
    }
}

/* The file is only looked for: trying its lock could keep a sampler from starting. */
static bool plugin_has(const struct patrol *patrol, const struct charge *charge)
{
    const struct record *record = charge->record;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/" SPOOL_RUN "/" SPOOL_LOCK_NAME, patrol->spool,
             (unsigned)strtoul(record->job.id, NULL, 10),
             (unsigned)known_or(record->job.uid, known_or(charge->task_uid, 0)), record->node.name);
    return access(path, F_OK) == 0;
}

static bool may_ask(const struct round *round, const struct charge *charge)
{
    return round->patrol->asks_slurm && charge->questions_left > 0 &&
           clock_now() < round->asks_until;
}

static void describe(struct round *round, struct charge *charge)
{
    struct record *record = charge->record;
    struct errtext err;
    if (!charge->described && may_ask(round, charge)) {
        charge->described = ask_about_job(record, &err) == 0;
        charge->questions_left = charge->described ? MOST_QUESTIONS : charge->questions_left - 1;
        text_set(&record->slurm.not_asked, charge->described ? NULL : err.text);
        if (!charge->described)
            errtext_set(&round->problem, "cannot describe job %s: %s", record->job.id, err.text);
    }
    if (!round->patrol->asks_slurm)
        text_set(&record->slurm.not_asked, "the monitor was run with --no-squeue");
    /* Whose job it is cannot be changed later, so it waits for Slurm's word while there is hope. */
    if (!round->patrol->asks_slurm || record->slurm.not_asked || round->kind == ROUND_LAST)
        record->job.uid = known_or(record->job.uid, charge->task_uid);
    /* The same on all of the run's nodes. */
    if (known(record->slurm.started) && !record->job.run)
        text_setf(&record->job.run, "monitor%.0f", record->slurm.started);
}

static bool is_spooled(const struct charge *charge)
{
    return charge->parts.open.started_ms > 0;
}

static void release(struct round *round, struct charge *charge)
{
    watches_record(&charge->watches, round->now);
    /* The series that it names are not spooled. */
    cJSON_DeleteItemFromObject((cJSON *)json_get(charge->record->details, "files"), "plots");
    round->parts += parts_release(&charge->parts, charge->record);
}

static void spool_sample(struct round *round, struct charge *charge)
{
    const struct record *record = charge->record;
    const bool is_first = !is_spooled(charge);
    if (!known(record->job.uid) ||
        parts_add(&charge->parts, record, charge->rows, &round->problem) != 0)
        return;
    round->sampled++;
    if (is_first)
        json_add_figure(add_event(round, charge, "found"), "missed_seconds",
                        record->node.first_seen - record->node.started);
    if (round->kind == ROUND_LAST || parts_are_due(&charge->parts, record, round->now))
        release(round, charge);
}

/* After a requeue, the next run may be here already. */
static double latest_end(const struct round *round, const struct record *record)
{
    const struct charge *newest = round->patrol->charges;
    while (newest && !is_of(newest, record->job.id, record->node.name))
        newest = newest->next;
    return newest && newest->record != record
               ? fmax(record->node.updated, newest->record->node.started - 0.01)
               : round->now;
}

/* A record that was begun before the plugin came must overlap the sampler's, for the store to see
 * that they are of one run. */
static void span_until(struct round *round, struct charge *charge, double time)
{
    charge->record->node.gone_by = time;
    if (is_spooled(charge) && parts_add(&charge->parts, charge->record, NULL, &round->problem) == 0)
        release(round, charge);
}

/* Returns whether there is no more to learn of it. */
static bool see_off(struct round *round, struct charge *charge)
{
    struct record *record = charge->record;
    if (charge->left_to_plugin)
        span_until(round, charge, latest_end(round, record));
    if (charge->left_to_plugin || !is_spooled(charge))
        return true;
    const bool has_just_gone = !known(record->node.gone_by);
    if (has_just_gone) {
        record->node.ended = record->node.updated;
        record->node.gone_by = latest_end(round, record);
        cJSON *event = add_event(round, charge, "gone");
        json_add_figure(event, "samples", record->node.samples);
        json_add_figure(event, "missed_seconds", record->node.gone_by - record->node.updated);
    }
    const bool wants_state = round->patrol->asks_slurm && record->node.first > 0;
    struct errtext err;
    const bool is_due = round->now >= charge->next_question || round->kind == ROUND_LAST;
    if (wants_state && is_due && may_ask(round, charge)) {
        charge->questions_left = ask_about_end(record, &err) == 0 ? charge->questions_left - 1 : 0;
        /* However short the interval, the questions span a minute. */
        charge->next_question = round->now + ldexp(60, -charge->questions_left);
    }
    if ((has_just_gone || record->slurm.state) &&
        parts_add(&charge->parts, record, NULL, &round->problem) == 0)
        release(round, charge);
    return !wants_state || record->slurm.state || charge->questions_left == 0;
}

static void sample(struct round *round, struct charge *charge)
{
    const bool has_just_left = !charge->left_to_plugin && plugin_has(round->patrol, charge);
    charge->left_to_plugin |= has_just_left;
    if (!charge->left_to_plugin) {
        charge_sample(charge, round->now);
        return;
    }
    round->left_to_plugin++;
    if (has_just_left)
        add_event(round, charge, "left-to-plugin");
    if (has_just_left || round->kind == ROUND_LAST)
        span_until(round, charge, round->now);
}

static void visit_charges(struct round *round)
{
    struct patrol *patrol = round->patrol;
    for (struct charge *charge = patrol->charges; charge; charge = charge->next)
        charge_claim(charge, &patrol->census);
    find_new_steps(round);
    round->now = clock_now();
    charge_adopt_all(patrol->charges, &patrol->census, round->now);
    /* All are read before Slurm is asked anything, since that can take seconds. */
    for (struct charge *charge = patrol->charges; charge; charge = charge->next) {
        if (charge->steps)
            sample(round, charge);
    }
    for (struct charge **link = &patrol->charges, *charge; (charge = *link);) {
        if (charge->steps && !charge->left_to_plugin) {
            describe(round, charge);
            spool_sample(round, charge);
        }
        if (charge->steps || !see_off(round, charge)) {
            link = &charge->next;
            continue;
        }
        *link = charge->next;
        charge_destroy(charge);
    }
}

cJSON *patrol_round(struct patrol *patrol, enum round_kind kind)
{
    const double began = clock_now();
    struct round round = {.patrol = patrol,
                          .kind = kind,
                          .now = began,
                          .asks_until = began + ASKING_SECONDS,
                          .sockets = SOURCE_TEXT_CLOSED,
                          .events = cJSON_CreateArray()};
    if (census_take(&patrol->census) == 0)
        visit_charges(&round);
    else
        errtext_set(&round.problem, "cannot list the processes: %s", strerror(errno));
    source_text_close(&round.sockets);

    cJSON *report = cJSON_CreateObject();
    json_add_figure(report, "time", round.now);
    json_add_figure(report, "took_seconds", clock_now() - began);
    cJSON_AddBoolToObject(report, "last", kind == ROUND_LAST);
    json_add_figure(report, "sampled", (double)round.sampled);
    json_add_figure(report, "left_to_plugin", (double)round.left_to_plugin);
    json_add_figure(report, "spooled", (double)round.parts);
    json_add_text(report, "problem", *round.problem.text ? round.problem.text : NULL);
    if (!cJSON_AddItemToObject(report, "events", round.events))
        cJSON_Delete(round.events);
    return report;
}
