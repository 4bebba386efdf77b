#include "config.h"

#include "collector/daemon/crew.h"
#include "collector/daemon/lookout.h"
#include "collector/daemon/outlets.h"
#include "collector/daemon/output.h"
#include "collector/daemon/scheduler.h"
#include "collector/daemon/timing.h"
#include "collector/metrics/posting.h"
#include "collector/orders/duty.h"
#include "common/clock.h"
#include "common/slurm/command.h"
#include "common/text.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_SECONDS = 10, EXIT_SECONDS = 2, DYING_SECONDS = 2 };
/* Between runs of the spool, when many jobs end together. */
#define RECORD_PAUSE 0.1

struct scheduler {
    struct plan *plan;
    const struct collector_options *options;
    struct outlets outlets;
    struct crew crew;
    struct lookout lookout;
    struct duty duty;
    bool has_records;  /* to send, which no run of the spool has yet begun to look for */
    struct bytes rows; /* of the run that is being ended */
    int signal_fd;
    int board; /* of /metrics; -1 while that is off */
    double origin;
    double stop_deadline; /* 0 until a stop is asked for */
    bool is_cut_short;    /* by a second signal, or under --once by the first */
};

/* A failure is printed when it begins, changes or ends, and not at every run. */
static void mention_failure(struct task *task, const char *failure)
{
    struct errtext *complaint = &task->state.complaint;
    if (same(complaint->text, failure))
        return;
    text_complain("%s: %s", task->name, *failure ? failure : "working again");
    errtext_set(complaint, "%s", failure);
}

static void take_refusal(void *context, const struct batch *batch)
{
    const struct scheduler *scheduler = context;
    struct task *task = plan_find(scheduler->plan, batch->collector);
    if (!task)
        return;
    task->state.was_refused = true;
    task->state.last.outcome = OUTCOME_FAILED;
    task->state.last.rows = 0;
    errtext_set(&task->state.last.note, "%s", batch->note);
    mention_failure(task, batch->note);
}

static void check_triggers(struct scheduler *scheduler, const struct task *task, double now)
{
    struct plan *plan = scheduler->plan;
    for (size_t i = 0; i < plan->settings.trigger_count; i++) {
        struct trigger *trigger = &plan->triggers[i];
        if (trigger->watched == task && trigger->target->order.enabled != CHOICE_NO &&
            trigger_check(trigger, &scheduler->rows, now))
            timing_hurry(trigger->target, trigger->rule.interval, trigger->until, now);
    }
}

static void wake_forward(const struct plan *plan, double now)
{
    struct task *forward = plan_find(plan, forward_chore.name);
    if (forward->is_on)
        forward->state.due = fmin(forward->state.due, now);
}

static void record_run(struct scheduler *scheduler, struct task *task, const struct result *result,
                       double now)
{
    const struct collector_options *options = scheduler->options;
    struct task_state *state = &task->state;
    state->last = *result;
    state->runs++;
    state->due = options->once ? INFINITY : timing_next(task, scheduler->origin, now);
    if (!options->once) {
        check_triggers(scheduler, task, now);
        if (chore_feeds_forward(task->chore) && result->rows > 0)
            wake_forward(scheduler->plan, now);
        output_tally(&result->tally, scheduler->plan, options->json);
    }
    if (result->outcome == OUTCOME_FAILED || !state->was_refused)
        mention_failure(task, result->outcome == OUTCOME_FAILED ? result->note.text : "");
    struct batch run = {.facts = {.time = state->time,
                                  .took = now - state->started,
                                  .interval = options->once ? UNKNOWN : timing_interval(task),
                                  .rows = result->rows,
                                  .outcome = result->outcome,
                                  .is_whole = task->order.is_whole},
                        .collector = task->name,
                        .note = result->note.text,
                        .rows = bytes_span(&scheduler->rows)};
    posting_add(scheduler->board, scheduler->plan, task, run);
    outlets_add(&scheduler->outlets, &run, task->kind == TASK_CHORE);
}

static void end_run(struct scheduler *scheduler, struct task *task, const struct result *result)
{
    const double now = clock_now();
    if (result->is_open)
        task->state.own_interval = result->own_interval;
    if (result->is_baseline)
        task->state.due = timing_after_baseline(task, now);
    else
        record_run(scheduler, task, result, now);
    bytes_reset(&scheduler->rows);
    /* A trigger had started it. Its next rates must not reach back to this burst. */
    if (!task->is_on && task->state.due == INFINITY)
        task_close(task);
}

/* Such a run is made even after a stop, as a diskless node's spool goes with its power. */
static bool has_records_to_send(const struct scheduler *scheduler, const struct task *task)
{
    return scheduler->has_records && task->kind == TASK_SPOOL && task->is_on;
}

/* Under --once, there is no later run for what the others have yet to store. */
static bool awaits_slurm(const struct scheduler *scheduler, const struct task *task)
{
    if (task->chore != &forward_chore || !scheduler->options->once)
        return false;
    for (size_t i = 0; i < scheduler->plan->task_count; i++) {
        const struct task *other = &scheduler->plan->tasks[i];
        if (other->is_on && chore_feeds_forward(other->chore) && other->state.runs == 0)
            return true;
    }
    return false;
}

static double start_time(const struct scheduler *scheduler, const struct task *task)
{
    const struct task_state *state = &task->state;
    const bool uses_database = task->kind == TASK_CHORE ||
                               (task->kind == TASK_SPOOL && tree_stores(&scheduler->plan->tree));
    /* Chores wait for the writer, so that only one process creates or migrates the database. */
    if (state->is_running || (uses_database && !outlets_have_database(&scheduler->outlets)))
        return INFINITY;
    if (awaits_slurm(scheduler, task))
        return INFINITY;
    double due = scheduler->stop_deadline > 0 ? INFINITY : state->due;
    if (has_records_to_send(scheduler, task))
        due = fmin(due, state->woke + RECORD_PAUSE);
    const bool is_dying = state->runner.pid > 0 && !state->runner.is_open;
    return is_dying ? fmax(due, state->runner.closed + DYING_SECONDS) : due;
}

static double next_event(const struct scheduler *scheduler, const struct task *task)
{
    if (task->state.is_running)
        return task->state.started + task->timeout;
    return start_time(scheduler, task);
}

static void watch_spool(struct scheduler *scheduler)
{
    const struct plan *plan = scheduler->plan;
    scheduler->has_records = false;
    if (tree_sends(&plan->tree) && !scheduler->options->once && scheduler->stop_deadline == 0)
        lookout_watch(&scheduler->lookout, plan->settings.spool);
    else
        lookout_close(&scheduler->lookout);
}

/* Returns when there is next something to do. */
static double tend_tasks(struct scheduler *scheduler)
{
    struct plan *plan = scheduler->plan;
    const struct scene scene = {&plan->settings, &plan->tree, &plan->place,
                                scheduler->options->once};
    /* Rows follow the system's clock, which may have been set since we started. */
    const double now = clock_now(), time = clock_read(CLOCK_REALTIME);
    struct result result;
    for (size_t i = 0; i < plan->task_count; i++) {
        struct task *task = &plan->tasks[i];
        if (task_check_time(task, &result))
            end_run(scheduler, task, &result);
        if (start_time(scheduler, task) > now)
            continue;
        if (task->kind == TASK_SPOOL)
            watch_spool(scheduler);
        task->state.woke = now;
        task->state.time = time;
        if (task_start(task, &scene, &result, &scheduler->rows))
            end_run(scheduler, task, &result);
    }
    double next = INFINITY;
    for (size_t i = 0; i < plan->task_count; i++)
        next = fmin(next, next_event(scheduler, &plan->tasks[i]));
    return next;
}

/* What is on and has not run is due now, and the rest as their new intervals have it. */
static void begin_plan(struct scheduler *scheduler)
{
    const struct plan *plan = scheduler->plan;
    const double now = clock_now();
    struct bytes roster = {0};
    posting_follow(&scheduler->board, plan);
    for (size_t i = 0; i < plan->task_count; i++) {
        struct task *task = &plan->tasks[i];
        if (!task->is_on) {
            task->state.due = now < task->hurried_until ? task->state.due : INFINITY;
            continue;
        }
        if (task->state.due == INFINITY)
            task->state.due = 0;
        task->state.due = fmin(task->state.due, timing_next(task, scheduler->origin, now));
        bytes_add(&roster, ",", 1);
        bytes_add(&roster, task->name, strlen(task->name));
    }
    bytes_add_text(&roster, ",");
    /* With -C, another collector may be running the rest. */
    if (!scheduler->options->once && !*scheduler->options->chosen && !roster.overflowed)
        outlets_add(
            &scheduler->outlets,
            &(struct batch){.facts = {.kind = BATCH_ROSTER, .time = clock_read(CLOCK_REALTIME)},
                            .note = roster.data},
            false);
    bytes_clear(&roster);
}

static void stand_down(struct scheduler *scheduler, struct task *task)
{
    task_close(task);
    task->hurried_until = 0;
    /* With -C there is no roster to say that no more runs are due. */
    if (*scheduler->options->chosen && task->state.runs > 0)
        outlets_add(&scheduler->outlets,
                    &(struct batch){.facts = {.time = clock_read(CLOCK_REALTIME),
                                              .took = UNKNOWN,
                                              .interval = UNKNOWN,
                                              .outcome = OUTCOME_EMPTY},
                                    .collector = task->name,
                                    .note = "turned off as an order began or ended"},
                    false);
}

/* Returns whether they have changed the plan. */
static bool follow_orders(struct scheduler *scheduler)
{
    const double now = clock_now();
    if (scheduler->options->once || scheduler->stop_deadline > 0 || now < scheduler->duty.due)
        return false;
    bool has_changed = false;
    for (size_t i = 0; i < scheduler->plan->task_count; i++) {
        struct task *task = &scheduler->plan->tasks[i];
        if (!duty_apply(&scheduler->duty, task, now))
            continue;
        has_changed = true;
        duty_announce(task);
        if (!task->is_on)
            stand_down(scheduler, task);
    }
    duty_await_next_end(&scheduler->duty, now);
    return has_changed;
}

static void begin_plan_under_orders(struct scheduler *scheduler)
{
    if (!scheduler->options->once)
        duty_begin(&scheduler->duty, scheduler->plan);
    follow_orders(scheduler);
    begin_plan(scheduler);
}

static void reload(struct scheduler *scheduler)
{
    struct plan *plan = scheduler->plan;
    struct errtext err = {"out of memory"};
    struct plan *next = calloc(1, sizeof(*next));
    if (next && plan_make(next, scheduler->options, &err) == PLAN_MADE) {
        outlets_replan(&scheduler->outlets, next);
        plan_replace(plan, next);
        crew_renew(&scheduler->crew);
        scheduler->has_records = tree_sends(&plan->tree);
        begin_plan_under_orders(scheduler);
        text_complain("reloaded the settings and the site's probes");
    } else {
        text_complain("%s; the old settings stay", err.text);
    }
    if (next)
        plan_clear(next);
    free(next);
    slurm_commands_from(plan->settings.slurm_bin);
}

/* Only the spool is let finish: it would store a record again that it had not yet deleted. */
static void begin_stop(struct scheduler *scheduler)
{
    scheduler->is_cut_short = scheduler->options->once || scheduler->stop_deadline > 0;
    scheduler->stop_deadline = clock_now() + (scheduler->stop_deadline > 0 ? 0 : STOP_SECONDS);
    scheduler->has_records = tree_sends(&scheduler->plan->tree);
    outlets_mark_end(&scheduler->outlets);
    crew_stop_listening(&scheduler->crew);
    for (size_t i = 0; i < scheduler->plan->task_count; i++) {
        struct task *task = &scheduler->plan->tasks[i];
        if (task->kind == TASK_SPOOL && task->state.is_running && task->state.runner.pid > 0)
            kill(task->state.runner.pid, SIGTERM);
        else
            task_close(task);
    }
}

static void bury(struct scheduler *scheduler, pid_t pid, int status)
{
    outlets_bury(&scheduler->outlets, pid, status);
    crew_bury(&scheduler->crew, pid, status);
    bulletin_bury(&scheduler->duty.bulletin, pid, status);
    for (size_t i = 0; i < scheduler->plan->task_count; i++) {
        struct task *task = &scheduler->plan->tasks[i];
        struct result result;
        if (pid == task->state.runner.pid && task_bury(task, status, &result) &&
            scheduler->stop_deadline == 0)
            end_run(scheduler, task, &result);
    }
}

static void take_signals(struct scheduler *scheduler)
{
    struct signalfd_siginfo signal;
    while (read(scheduler->signal_fd, &signal, sizeof(signal)) == sizeof(signal)) {
        if (signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGINT)
            begin_stop(scheduler);
        else if (signal.ssi_signo == SIGHUP && scheduler->stop_deadline == 0)
            reload(scheduler);
    }
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        bury(scheduler, pid, status);
}

static void await_events(struct scheduler *scheduler, double deadline)
{
    enum { LOOKOUT = OUTLET_COUNT, SIGNALS, DUTY, FIRST_TASK = DUTY + DUTY_WATCHES };
    const size_t count = scheduler->plan->task_count;
    struct task *tasks = scheduler->plan->tasks;
    struct outlet *outlets = scheduler->outlets.each;
    struct pollfd watches[FIRST_TASK + count];
    for (size_t i = 0; i < OUTLET_COUNT; i++)
        watches[i] = runner_watch(&outlets[i].backlog.writer);
    watches[LOOKOUT] = (struct pollfd){.fd = scheduler->lookout.fd, .events = POLLIN};
    watches[SIGNALS] = (struct pollfd){.fd = scheduler->signal_fd, .events = POLLIN};
    duty_watch(&scheduler->duty, &watches[DUTY]);
    for (size_t i = 0; i < count; i++)
        watches[FIRST_TASK + i] = runner_watch(&tasks[i].state.runner);
    if (!clock_await_any(watches, FIRST_TASK + count, deadline))
        return;
    for (size_t i = 0; i < count; i++) {
        struct result result;
        if (watches[FIRST_TASK + i].revents && task_exchange(&tasks[i], &result, &scheduler->rows))
            end_run(scheduler, &tasks[i], &result);
    }
    for (size_t i = 0; i < OUTLET_COUNT; i++) {
        if (watches[i].revents)
            backlog_exchange(&outlets[i].backlog);
    }
    if (watches[LOOKOUT].revents)
        scheduler->has_records |= lookout_has_seen(&scheduler->lookout);
    duty_exchange(&scheduler->duty, scheduler->plan, &watches[DUTY]);
    if (watches[SIGNALS].revents)
        take_signals(scheduler);
}

static bool has_runs_left(const struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->plan->task_count; i++) {
        const struct task *task = &scheduler->plan->tasks[i];
        if (task->state.is_running || has_records_to_send(scheduler, task) ||
            (task->state.due < INFINITY && scheduler->stop_deadline == 0))
            return true;
    }
    return !scheduler->options->once && scheduler->stop_deadline == 0;
}

static bool is_over(const struct scheduler *scheduler)
{
    if (scheduler->stop_deadline > 0 && clock_now() >= scheduler->stop_deadline)
        return true;
    if (scheduler->options->once && outlets_failed_to_open(&scheduler->outlets))
        return true;
    return !has_runs_left(scheduler) && outlets_are_settled(&scheduler->outlets);
}

static void loop(struct scheduler *scheduler)
{
    struct outlets *outlets = &scheduler->outlets;
    do {
        if (follow_orders(scheduler))
            begin_plan(scheduler);
        double next = tend_tasks(scheduler);
        if (!scheduler->options->once && scheduler->stop_deadline == 0)
            next = fmin(
                next, duty_tend(&scheduler->duty, scheduler->plan, outlets_have_database(outlets)));
        next = fmin(next, outlets_deliver(outlets, !has_runs_left(scheduler)));
        next = fmin(next, scheduler->stop_deadline > 0
                              ? scheduler->stop_deadline
                              : crew_tend(&scheduler->crew, outlets_have_database(outlets)));
        if (!is_over(scheduler))
            await_events(scheduler, next);
        if (!scheduler->options->once)
            outlets_mention(outlets);
    } while (!is_over(scheduler));
}

/* The writer is closing the database, and site probes what they opened. */
static void await_runners(const struct scheduler *scheduler)
{
    const double deadline = clock_now() + EXIT_SECONDS;
    struct signalfd_siginfo signal;
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (pid == 0 && (!clock_await(scheduler->signal_fd, POLLIN, deadline) ||
                         read(scheduler->signal_fd, &signal, sizeof(signal)) < 0))
            return;
    }
}

static int conclude(struct scheduler *scheduler)
{
    const struct plan *plan = scheduler->plan;
    const bool has_passed_on =
        !scheduler->is_cut_short && crew_finish(&scheduler->crew, scheduler->signal_fd);
    struct errtext err;
    if (outlets_check(&scheduler->outlets, &err) != 0)
        return text_complain("%s; the last samples were not stored, and finished jobs stay in the "
                             "spool",
                             err.text);
    if (!scheduler->options->once)
        return EXIT_SUCCESS;
    output_runs(plan, has_passed_on, scheduler->options->json);
    fflush(stdout);
    if (!has_passed_on && tree_role(&plan->tree) != ROLE_ALONE)
        text_complain("what was not passed on waits in %s for the next run", plan->settings.spool);
    bool has_failed = !has_passed_on;
    for (size_t i = 0; i < plan->task_count; i++)
        has_failed |= plan->tasks[i].state.last.outcome == OUTCOME_FAILED;
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int listen_for_signals(bool reloads)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGCHLD);
    if (reloads)
        sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* Left ignored by whoever started us, it would hide how a runner ended. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

int scheduler_run(struct plan *plan, const struct collector_options *options)
{
    struct scheduler scheduler = {
        .plan = plan,
        .options = options,
        .crew = {.plan = plan, .options = options, .board = &scheduler.board},
        .board = -1,
        .lookout = {.fd = -1},
        .duty = {.watch_fd = -1},
        .signal_fd = listen_for_signals(!options->once),
        .origin = clock_now(),
    };
    if (scheduler.signal_fd < 0)
        return text_complain("cannot listen for signals: %s", strerror(errno));
    if (crew_listen(&scheduler.crew) != 0)
        return EXIT_FAILURE;
    outlets_init(&scheduler.outlets, plan, take_refusal, &scheduler);
    begin_plan_under_orders(&scheduler);
    loop(&scheduler);
    const int status = conclude(&scheduler);
    for (size_t i = 0; i < plan->task_count; i++)
        task_close(&plan->tasks[i]);
    outlets_clear(&scheduler.outlets);
    lookout_close(&scheduler.lookout);
    duty_clear(&scheduler.duty);
    bytes_clear(&scheduler.rows);
    await_runners(&scheduler);
    close(scheduler.signal_fd);
    return status;
}
