#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/job/outcome.h"
#include "common/text.h"
#include "probes/source.h"
#include "sampler/describe.h"
#include "sampler/follower.h"
#include "sampler/notes.h"
#include "sampler/pace.h"

#include <sys/resource.h>
#include <sys/stat.h>

#define FIRST_LOOK 0.005
/* The cost of a look is a running mean, since not every watch takes part in each. */
#define COST_MEMORY 0.75
#define SPOOL_PERIOD 30.0
/* The watches' findings are spooled whole, so each time the job has aged by this share. */
#define FINDINGS_SHARE 0.25
#define FIRST_PUBLISH 1.0
#define MIN_EARLY_ROW 1.0
/* The totals are written whole, so writing them after each of many steps would cost the square. */
enum { FEW_STEPS = 32 };
#define PUBLISH_AMID_STEPS 5.0

int follower_init(struct follower *follower, const struct follower_setup *setup)
{
    *follower = (struct follower){.setup = *setup,
                                  .record = record_create(),
                                  .recorder.spool_fd = -1,
                                  .notes_fd = -1,
                                  .next_spool = INFINITY,
                                  .next_publish = INFINITY};
    struct record *record = follower->record;
    if (!record || recorder_init(&follower->recorder, record, setup->spool_fd) != 0)
        return -1;
    text_set(&record->job.id, setup->job);
    text_set(&record->node.name, setup->node);
    text_set(&record->node.not_spooled, setup->spool_trouble);
    record->job.uid = setup->uid;
    follower->meter =
        meter_create(record, (struct tree_listener){watches_forget, &follower->watches});
    return follower->meter && record->job.id && record->node.name ? 0 : -1;
}

void follower_clear(struct follower *follower)
{
    files_close(&follower->notes_fd);
    publisher_clear(&follower->publisher);
    meter_destroy(follower->meter);
    watches_clear(&follower->watches);
    recorder_clear(&follower->recorder);
    record_destroy(follower->record);
}

bool follower_has_directory(const struct follower *follower)
{
    return jobdir_is_wanted(&follower->request, &follower->run, follower->record);
}

struct jobdir_owner follower_directory(const struct follower *follower)
{
    return (struct jobdir_owner){&follower->request, &follower->run, &follower->record->job};
}

/* A step can ask for more than its job did, but not for less. */
static void take_request(struct follower *follower, const char *text)
{
    struct request request;
    struct errtext err;
    if (request_parse(&request, text, &err) != 0)
        request = (struct request){.mode = MODE_RECORD};
    if (request.mpi)
        follower->record->job.wants_mpi = 1;
    if (request.mode <= follower->request.mode && follower->begun)
        return;
    follower->request = request;
    text_set(&follower->record->job.tag, request.tag);
    if (request.mode == MODE_FULL)
        recorder_keep_rows(&follower->recorder);
    if (follower->begun)
        recorder_add_section(&follower->recorder, SECTION_JOB);
}

/* Returns whether the step belongs to the run that we follow. */
static bool take_run(struct follower *follower, const char *text)
{
    struct run run;
    if (run_parse(&run, text) != 0)
        run_begin(&run, SCOPE_STEPS);
    if (follower->begun && !(text && same(follower->run.scope, SCOPE_STEPS)))
        return same(run.token, follower->run.token);
    follower->run = run;
    text_set(&follower->record->job.scope, run.scope);
    text_set(&follower->record->job.run, run.token);
    return true;
}

static double message_time(const struct message *message)
{
    return clock_now() - fmax(0, clock_read(CLOCK_BOOTTIME) - message->time);
}

static void add_rows(struct follower *follower, double now)
{
    double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH];
    follower->last_row = fmax(now, follower->last_row + 0.001);
    meter_take_rows(follower->meter, follower->last_row, rows);
    recorder_add_samples(&follower->recorder, rows);
}

static void note_own_cost(struct follower *follower)
{
    struct record_node *node = &follower->record->node;
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    node->updated = clock_now();
    node->sampler_cpu_seconds = clock_read(CLOCK_PROCESS_CPUTIME_ID) +
                                clock_from_timeval(children.ru_utime) +
                                clock_from_timeval(children.ru_stime);
    /* A watch's child that still runs is not among those. */
    for (const cJSON *detail = follower->record->details ? follower->record->details->child : NULL;
         detail; detail = detail->next)
        node->sampler_cpu_seconds += known_or(json_get_figure(detail, "child_cpu_seconds"), 0);
    /* Not ru_maxrss, which remembers the slurmstepd that we were forked from. */
    char status[16384];
    source_read(NULL, status, sizeof(status), "/proc/self/status");
    node->sampler_peak_bytes = source_value(status, "VmHWM") * KIB;
}

static void flush_spool(struct follower *follower)
{
    note_own_cost(follower);
    const double age = clock_now() - follower->record->node.started;
    if (clock_now() >= follower->next_findings) {
        watches_record(&follower->watches, clock_now());
        recorder_add_findings(&follower->recorder);
        follower->next_findings = clock_now() + fmax(SPOOL_PERIOD, age * FINDINGS_SHARE);
    }
    recorder_flush(&follower->recorder);
    follower->next_spool = clock_now() + fmax(SPOOL_PERIOD, age / 5000);
}

static bool start_publishing(struct follower *follower)
{
    const struct jobdir_owner owner = follower_directory(follower);
    watches_record(&follower->watches, clock_now());
    note_own_cost(follower);
    return publisher_start(&follower->publisher, &follower->recorder, &owner, follower->claims);
}

void follower_save(struct follower *follower, double deadline)
{
    if (!follower->begun)
        return;
    flush_spool(follower);
    if (!follower_has_directory(follower))
        return;
    struct publisher *publisher = &follower->publisher;
    struct recorder *recorder = &follower->recorder;
    const struct jobdir_owner owner = follower_directory(follower);
    if (!publisher_wait(publisher, recorder, deadline) ||
        (start_publishing(follower) && !publisher_wait(publisher, recorder, deadline)))
        publisher_give_up(publisher, &owner);
}

void follower_save_step(struct follower *follower, double deadline)
{
    /* Only the node that makes the summary knows that it will save again before that. */
    if (!follower->owns_run || meter_step_count(follower->meter) == 0 ||
        follower->record->steps.count <= FEW_STEPS) {
        follower_save(follower, deadline);
        return;
    }
    flush_spool(follower);
    follower->next_publish = fmin(follower->next_publish, clock_now() + PUBLISH_AMID_STEPS);
}

static void begin_job(struct follower *follower, const struct message *begin, char *const env[],
                      double started)
{
    struct record_node *node = &follower->record->node;
    umask(begin->umask);
    follower->utf8 = text_env_is_utf8(env);
    follower->claims = follower->owns_run = begin->step == STEP_BATCH || begin->adopts;
    if (begin->step == STEP_BATCH)
        follower->notes_fd = notes_listen(follower->run.token);
    node->started = started;
    node->launches_known = follower->notes_fd >= 0 ? 1 : UNKNOWN;
    describe_job(follower, begin, env);
    const double nodes = text_to_number(text_env(env, "SLURM_JOB_NUM_NODES"));
    recorder_set_nodes(&follower->recorder, nodes >= 1 && nodes < 1e6 ? (size_t)nodes : 1);
    follower->next_findings = started + SPOOL_PERIOD;
    follower->begun = true;
}

int follower_begin(struct follower *follower, struct follower_step *step,
                   const struct message *begin, const pid_t *tasks, char *const env[])
{
    struct record_node *node = &follower->record->node;
    const double started = message_time(begin);
    const bool first_step = !follower->begun;
    step->guest = !take_run(follower, text_env(env, RUN_ENV_RUN));
    take_request(follower, text_env(env, RUN_ENV_REQUEST));
    if (first_step)
        begin_job(follower, begin, env, started);
    if (follower->owns_run ||
        (begin->first_node && !step->guest && !same(follower->run.scope, SCOPE_BATCH) &&
         !(follower->record->job.het_offset > 0)))
        node->first = 1;

    const bool was_idle = meter_step_count(follower->meter) == 0;
    step->entry = describe_step(follower, begin, env, started);
    step->meter =
        step->entry ? meter_begin(follower->meter, begin, tasks, step->entry, started) : NULL;
    if (!step->meter)
        return -1;
    step->notes_fd = notes_listen(text_env(env, STEPNOTE_ENV));
    if (!follower->watches.record)
        watches_start(&follower->watches, follower->meter, &follower->recorder, &follower->request,
                      started);
    watches_begin(&follower->watches, step->meter, env, started);
    node->ended = UNKNOWN;
    node->cpu_seconds = known_or(node->cpu_seconds, 0);
    if (was_idle)
        add_rows(follower, started);
    recorder_add_item(&follower->recorder, SECTION_STEP, step->entry);
    follower->newest_step = clock_now();
    follower->next_look = follower->newest_step + FIRST_LOOK;
    follower->next_row = was_idle ? started + follower->request.interval : follower->next_row;
    follower->next_publish = fmin(follower->next_publish, started + FIRST_PUBLISH);
    flush_spool(follower);
    return 0;
}

void follower_end(struct follower *follower, struct follower_step *step, const struct message *end,
                  char *const env[])
{
    struct record *record = follower->record;
    const double now = clock_now();
    const double ended = end ? message_time(end) : now;
    follower_hear_step(follower, step);
    files_close(&step->notes_fd);
    meter_look(follower->meter, now, LOOK_AT_ALL);
    meter_end(follower->meter, step->meter, end);
    watches_end(&follower->watches, step->meter, ended);
    meter_remove(follower->meter, step->meter);
    add_rows(follower, ended);
    step->entry->ended = ended;
    if (end)
        outcome_keep_worst(step->entry, end->exit_code, end->signal);
    recorder_add_item(&follower->recorder, SECTION_STEP, step->entry);
    if (meter_step_count(follower->meter) == 0)
        record->node.ended = ended;
    /* A batch step learns of a requeue only after it has started. */
    const double restarts = env ? text_to_number(text_env(env, "SLURM_RESTART_COUNT")) : UNKNOWN;
    if (restarts > record->job.restarts && restarts < 1e6) {
        record->job.restarts = restarts;
        recorder_add_section(&follower->recorder, SECTION_JOB);
    }
    step->meter = NULL;
}

void follower_read_notes(struct follower *follower)
{
    char note[NOTES_MAX_TEXT];
    struct record *record = follower->record;
    /* Bounded, so that a flood of notes cannot keep us from the steps. */
    for (int left = RECORD_MAX_ITEMS; left > 0 && notes_receive(follower->notes_fd, note); left--) {
        char id[11] = "";
        int request_at = 0;
        if (sscanf(note, "%10[0-9] %*[0-9] %n", id, &request_at) < 1 || request_at == 0)
            continue;
        if (record_add_launch(record, note) == 0)
            recorder_add_item(&follower->recorder, SECTION_LAUNCH,
                              record_item(record, SECTION_LAUNCH, id));
        else
            record->node.launches_known = 0;
        take_request(follower, note + request_at);
    }
}

void follower_hear_step(struct follower *follower, const struct follower_step *step)
{
    char note[NOTES_MAX_TEXT];
    for (int left = RECORD_MAX_ITEMS; left > 0 && notes_receive(step->notes_fd, note); left--) {
        const double now = clock_now();
        if (watches_want_look(&follower->watches, note)) {
            meter_look(follower->meter, now, LOOK_AT_ALL);
            add_rows(follower, now);
        }
        watches_hear(&follower->watches, step->meter, note, now);
    }
}

static void plan_next_look(struct follower *follower, double now, bool sampled)
{
    const double age = now - follower->newest_step, fixed = follower->request.interval;
    if (sampled)
        follower->next_row = fixed > 0 ? fmax(follower->next_row + fixed, now + fixed / 2)
                                       : now + pace_interval(age, follower->look_cost);
    const double needed = meter_needed_bytes(follower->meter);
    const double growth = ratio(needed - follower->needed_at_look, now - follower->looked_at);
    const double room = follower->record->node.memory_limit_bytes - needed;
    follower->next_look =
        fmin(follower->next_row, now + pace_extra_look(age, follower->look_cost, room, growth));
    follower->needed_at_look = needed;
    follower->looked_at = now;
}

static void look(struct follower *follower, double now)
{
    const double cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
    const bool walked = meter_look(follower->meter, now, LOOK_AS_NEEDED);
    const bool sampled = now >= follower->next_row;
    if (sampled)
        add_rows(follower, now);
    watches_look(&follower->watches, now, walked);
    const double cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    follower->look_cost = COST_MEMORY * follower->look_cost + (1 - COST_MEMORY) * cost;
    plan_next_look(follower, now, sampled);
}

double follower_tick(struct follower *follower)
{
    if (meter_step_count(follower->meter) == 0)
        return INFINITY;
    const double now = clock_now();
    const bool publishes = follower_has_directory(follower);
    /* What is published must be as fresh as it claims, however long the interval. */
    const bool must_refresh = publishes && now >= follower->next_publish;
    /* That look costs as much as a sample, so it stands for the next one. */
    if (must_refresh && follower->request.interval == 0 &&
        now - follower->looked_at > MIN_EARLY_ROW)
        follower->next_row = now;
    if (now >= follower->next_look || must_refresh) {
        look(follower, now);
        follower->next_glance = now;
        if (now >= follower->next_spool)
            flush_spool(follower);
    }
    if (now >= follower->next_glance)
        follower->next_glance = now + meter_glance(follower->meter, now);
    const double next_watch = watches_glance(&follower->watches, now);
    const bool is_free = publisher_wait(&follower->publisher, &follower->recorder, 0);
    if (must_refresh) {
        follower->next_publish = now + pace_publishing(now - follower->record->node.started);
        start_publishing(follower);
    } else if (is_free && follower->recorder.has_news) {
        follower->recorder.has_news = false;
        follower->next_publish = now;
    }
    return fmin(fmin(follower->next_look, follower->next_glance),
                fmin(publishes ? follower->next_publish : INFINITY, next_watch));
}

/* The Epilog is told no signal when srun itself cancels its job, as on Ctrl-C. */
static bool srun_was_killed(const struct follower *follower)
{
    const struct record_list *steps = &follower->record->steps;
    const struct record_step *first = steps->count > 0 ? steps->items[0] : NULL;
    return same(follower->run.scope, SCOPE_SRUN) && first && first->signal > 0;
}

void follower_close(struct follower *follower, const struct message *stop, char *const env[])
{
    struct record *record = follower->record;
    if (!follower->begun)
        return;
    if (stop) {
        /* Unlike a step's, this environment is Slurm's own. */
        if (text_env(env, "SLURM_CLUSTER_NAME"))
            text_set(&record->job.cluster, text_env(env, "SLURM_CLUSTER_NAME"));
        record->slurm.exit_code = stop->exit_code;
        record->slurm.signal = stop->signal;
        record->slurm.ended = message_time(stop);
        const bool signalled = stop->signal > 0 || srun_was_killed(follower);
        describe_verdict(follower, signalled ? SQUEUE_AFTER_KILL : SQUEUE_AFTER_END, signalled,
                         clock_now() + stop->seconds_to_answer / 2);
        recorder_add_section(&follower->recorder, SECTION_JOB);
        recorder_add_section(&follower->recorder, SECTION_SLURM);
    }
    follower->next_findings = 0;
    flush_spool(follower);
    files_close(&follower->recorder.spool_fd);
}
