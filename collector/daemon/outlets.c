#include "config.h"

#include "collector/daemon/outlets.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

static bool is_in_use(const struct outlet *outlet)
{
    return outlet->is_wanted || !backlog_is_empty(&outlet->backlog);
}

static void follow(struct outlets *outlets, const struct plan *plan)
{
    outlets->each[OUTLET_DATABASE].is_wanted = plan->has_database;
    outlets->each[OUTLET_OUTBOX].is_wanted = tree_sends(&plan->tree);
}

void outlets_init(struct outlets *outlets, const struct plan *plan, backlog_refused_f refused,
                  void *context)
{
    *outlets = (struct outlets){
        .plan = plan,
        .writer = {.path = plan->settings.database},
        .dispatch = {.settings = &plan->settings, .tree = &plan->tree, .place = &plan->place},
    };
    outlets->each[OUTLET_DATABASE] = (struct outlet){
        .name = "database",
        .backlog = {.path = plan->settings.database,
                    .role = {.name = "nomad:database",
                             .ignores_stop = true,
                             .answer = writer_answer,
                             .finish = writer_close,
                             .context = &outlets->writer},
                    .refused = refused,
                    .context = context},
    };
    outlets->each[OUTLET_OUTBOX] = (struct outlet){
        .name = "outbox",
        .backlog = {.path = plan->settings.spool,
                    .role = {.name = "nomad:outbox",
                             .ignores_stop = true,
                             .answer = dispatch_answer,
                             .finish = dispatch_close,
                             .context = &outlets->dispatch}},
    };
    follow(outlets, plan);
}

void outlets_replan(struct outlets *outlets, const struct plan *next)
{
    const struct plan *plan = outlets->plan;
    const bool has_moved = !same(next->settings.spool, plan->settings.spool) ||
                           tree_role(&next->tree) != tree_role(&plan->tree);
    if (has_moved || !same(next->settings.database, plan->settings.database))
        backlog_restart(&outlets->each[OUTLET_DATABASE].backlog);
    if (has_moved || next->tree.spool_cap_bytes != plan->tree.spool_cap_bytes ||
        !same(next->place.node, plan->place.node) ||
        !same(next->place.cluster, plan->place.cluster))
        backlog_restart(&outlets->each[OUTLET_OUTBOX].backlog);
    follow(outlets, next);
}

static void mark_end(struct outlet *outlet)
{
    /* An answer that is on its way does not cover what came since. */
    outlet->answers_at_end = outlet->backlog.answers + outlet->backlog.is_asking;
}

static bool is_refused(const struct outlet *outlet)
{
    return outlet->backlog.is_failing && outlet->backlog.answers > outlet->answers_at_end;
}

static void add_to(const struct outlets *outlets, struct outlet *outlet, struct batch *batch)
{
    batch->cluster = outlets->plan->place.cluster;
    batch->node = outlets->plan->place.node;
    backlog_add(&outlet->backlog, batch);
    mark_end(outlet);
}

void outlets_add(struct outlets *outlets, struct batch *batch, bool is_chore)
{
    struct outlet *database = &outlets->each[OUTLET_DATABASE];
    if (database->is_wanted && (is_chore || tree_stores(&outlets->plan->tree)))
        add_to(outlets, database, batch);
    if (outlets->each[OUTLET_OUTBOX].is_wanted)
        add_to(outlets, &outlets->each[OUTLET_OUTBOX], batch);
}

void outlets_mark_end(struct outlets *outlets)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++)
        mark_end(&outlets->each[i]);
}

double outlets_deliver(struct outlets *outlets, bool in_haste)
{
    double next = INFINITY;
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        struct outlet *outlet = &outlets->each[i];
        if (is_in_use(outlet))
            next = fmin(next, backlog_deliver(&outlet->backlog, in_haste && !is_refused(outlet)));
    }
    return next;
}

void outlets_bury(struct outlets *outlets, pid_t pid, int status)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        if (pid == outlets->each[i].backlog.writer.pid)
            backlog_bury(&outlets->each[i].backlog, status);
    }
}

/* The log can tell of an outlet's own failure only once it is over. */
static void mention(struct outlets *outlets, struct outlet *outlet)
{
    struct backlog *backlog = &outlet->backlog;
    struct errtext *trouble = &outlet->trouble;
    if (backlog->is_failing) {
        if (!same(trouble->text, backlog->failure.text))
            text_complain("%s; samples wait in memory", backlog->failure.text);
        *trouble = backlog->failure;
        return;
    }
    if (!*trouble->text && (backlog->lost.runs == 0 || backlog->is_asking))
        return;
    const struct label lost = units_count((double)backlog->lost.runs, "run");
    struct errtext note;
    errtext_set(&note, "%s; %s lost", *trouble->text ? trouble->text : "it was too slow",
                lost.text);
    text_complain("the %s works again; %s lost", outlet->name, lost.text);
    struct batch notice = {.facts = {.time = clock_read(CLOCK_REALTIME),
                                     .took = UNKNOWN,
                                     .kind = BATCH_NOTICE,
                                     .outcome = OUTCOME_FAILED,
                                     .lost = backlog->lost},
                           .collector = outlet->name,
                           .note = note.text};
    trouble->text[0] = '\0';
    backlog->lost = (struct lost_runs){0};
    add_to(outlets, outlet, &notice);
}

void outlets_mention(struct outlets *outlets)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        if (is_in_use(&outlets->each[i]))
            mention(outlets, &outlets->each[i]);
    }
}

bool outlets_have_database(const struct outlets *outlets)
{
    const struct outlet *database = &outlets->each[OUTLET_DATABASE];
    return database->is_wanted && database->backlog.answers > 0;
}

bool outlets_failed_to_open(const struct outlets *outlets)
{
    bool has_failed = false;
    for (size_t i = 0; i < OUTLET_COUNT; i++)
        has_failed |= outlets->each[i].backlog.is_failing && outlets->each[i].backlog.answers == 1;
    return has_failed;
}

bool outlets_are_settled(const struct outlets *outlets)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        const struct backlog *backlog = &outlets->each[i].backlog;
        if (backlog->is_asking || !(backlog_is_empty(backlog) || is_refused(&outlets->each[i])))
            return false;
    }
    return true;
}

int outlets_check(const struct outlets *outlets, struct errtext *err)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        const struct outlet *outlet = &outlets->each[i];
        if (is_in_use(outlet) && outlet->backlog.is_failing)
            return errtext_set(err, "%s", outlet->backlog.failure.text);
    }
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        if (!backlog_is_empty(&outlets->each[i].backlog))
            return errtext_set(err, "the %s did not answer in time", outlets->each[i].name);
    }
    return 0;
}

void outlets_clear(struct outlets *outlets)
{
    for (size_t i = 0; i < OUTLET_COUNT; i++)
        backlog_clear(&outlets->each[i].backlog);
}
