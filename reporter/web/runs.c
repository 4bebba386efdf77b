#include "config.h"

#include "common/clock.h"
#include "common/net/digest.h"
#include "reporter/web/runs.h"

#include <pthread.h>
#include <stdint.h>

enum {
    MAX_WAITING_PER_USER = 128, /* requests, each of which holds a connection */
    MAX_SLOW_PER_USER = 4,
    MAX_SLOW = 64,
    MAX_KEPT = 1024,
    MAX_KEPT_BYTES = 64 << 20,
    SLOW_KEPT_SECONDS = 300,
    /* Long enough for a browser's hidden tab, whose timers fire once a minute. */
    SLOW_ABANDONED_SECONDS = 120,
};

#define SLOW_PATIENCE_SECONDS 0.1

enum stage { WAITING, RUNNING, DONE };

struct run {
    struct run *next; /* the list is in the order of asking */
    struct visitor visitor;
    struct digest rights; /* of all that the command is told about the visitor */
    struct call call;
    enum stage stage;
    uint64_t turn;
    unsigned holders;
    double expires; /* when a run that nobody holds, and that is not running, is dropped */
    struct outcome outcome;
};

static const struct web_settings *settings;
static pthread_t threads[WEB_MAX_WORKERS];
static size_t thread_count;
static atomic_bool is_stopping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_outcome;
static struct run *runs;
static uint64_t present_turn;

static double now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static bool is_slow(const struct run *run)
{
    return run->call.route->is_slow;
}

/* Drops what has expired and, oldest first, the answers that there is no room for. */
static void tidy(void)
{
    size_t count = 0, bytes = 0;
    for (const struct run *run = runs; run; run = run->next) {
        count += run->stage == DONE;
        bytes += run->outcome.size;
    }
    const double moment = now();
    for (struct run **link = &runs, *run; (run = *link);) {
        /* Another's quick answers must not push out a slow one before it is fetched. */
        const bool is_excess =
            run->stage == DONE && (bytes > MAX_KEPT_BYTES || (count > MAX_KEPT && !is_slow(run)));
        if (run->holders > 0 || run->stage == RUNNING || (run->expires > moment && !is_excess)) {
            link = &run->next;
            continue;
        }
        count -= run->stage == DONE;
        bytes -= run->outcome.size;
        *link = run->next;
        call_clear(&run->call);
        free(run->outcome.body);
        free(run);
    }
}

/* No user takes the last worker, and slow reports leave half of them. */
static struct run *choose(void)
{
    uid_t served[WEB_MAX_WORKERS];
    size_t busy = 0, slow = 0;
    for (const struct run *run = runs; run; run = run->next) {
        if (run->stage == RUNNING) {
            served[busy++] = run->visitor.uid;
            slow += is_slow(run);
        }
    }
    const size_t workers = (size_t)settings->workers;
    struct run *first = NULL;
    for (struct run *run = runs; run; run = run->next) {
        if (run->stage != WAITING || (first && first->turn <= run->turn) ||
            (is_slow(run) && slow >= workers / 2))
            continue;
        size_t own = 0;
        for (size_t i = 0; i < busy; i++)
            own += served[i] == run->visitor.uid;
        if (own < workers - 1)
            first = run;
    }
    return first;
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!is_stopping) {
        tidy();
        struct run *run = choose();
        if (!run) {
            pthread_cond_wait(&has_work, &lock);
            continue;
        }
        run->stage = RUNNING;
        present_turn = run->turn > present_turn ? run->turn : present_turn;
        /* The run that has just ended may have made room for more than this one. */
        pthread_cond_signal(&has_work);
        pthread_mutex_unlock(&lock);
        const struct outcome outcome =
            worker_run(settings, &run->call, &run->visitor, &is_stopping);
        pthread_mutex_lock(&lock);
        run->outcome = outcome;
        run->stage = DONE;
        run->expires = now() + (is_slow(run) ? SLOW_KEPT_SECONDS : settings->cache);
        pthread_cond_broadcast(&has_outcome);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

int runs_start(const struct web_settings *lasting, struct errtext *err)
{
    settings = lasting;
    is_stopping = false;
    /* Its first call is not safe in threads. */
    clock_now();
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&has_outcome, &steady);
    for (; thread_count < (size_t)settings->workers; thread_count++) {
        if (pthread_create(&threads[thread_count], NULL, work, NULL) != 0)
            return errtext_set(err, "cannot start the server's threads");
    }
    return 0;
}

void runs_stop(void)
{
    pthread_mutex_lock(&lock);
    is_stopping = true;
    pthread_cond_broadcast(&has_work);
    pthread_cond_broadcast(&has_outcome);
    pthread_mutex_unlock(&lock);
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
    pthread_mutex_lock(&lock);
    for (struct run *run = runs; run; run = run->next)
        run->expires = 0;
    tidy();
    pthread_mutex_unlock(&lock);
}

static struct run *find(const struct call *call, const struct digest *rights)
{
    const double moment = now();
    struct run *run = runs;
    while (run && !(same(run->rights.text, rights->text) && call_equals(&run->call, call) &&
                    (run->stage != DONE || run->expires > moment)))
        run = run->next;
    return run;
}

/* What is not done yet. */
struct load {
    size_t own_requests, own_slow, slow;
    uint64_t next_turn; /* the user's: after their own runs, but not after everybody's */
};

static struct load load_of(uid_t uid)
{
    struct load load = {.next_turn = present_turn};
    for (const struct run *run = runs; run; run = run->next) {
        if (run->stage == DONE)
            continue;
        load.slow += is_slow(run);
        if (run->visitor.uid != uid)
            continue;
        load.own_requests += run->holders;
        load.own_slow += is_slow(run);
        if (run->turn >= load.next_turn)
            load.next_turn = run->turn + 1;
    }
    return load;
}

static struct run *refuse(struct outcome *outcome, unsigned status, const char *why)
{
    *outcome = (struct outcome){.status = status};
    errtext_set(&outcome->why, "%s", why);
    return NULL;
}

static struct run *find_or_add(struct call *call, const struct visitor *visitor,
                               const struct digest *rights, struct outcome *outcome)
{
    tidy();
    struct run *run = find(call, rights);
    if (run && run->stage == DONE)
        return run;
    const struct load load = load_of(visitor->uid);
    const bool adds_slow = !run && call->route->is_slow;
    if (load.own_requests >= MAX_WAITING_PER_USER ||
        (adds_slow && load.own_slow >= MAX_SLOW_PER_USER))
        return refuse(outcome, 429, "too many of your requests are waiting; let them finish");
    if (adds_slow && load.slow >= MAX_SLOW)
        return refuse(outcome, 503, "too many long reports are being made");
    if (run)
        return run;
    run = malloc(sizeof(*run));
    if (!run)
        return refuse(outcome, 503, "out of memory");
    *run =
        (struct run){.visitor = *visitor, .rights = *rights, .call = *call, .turn = load.next_turn};
    *call = (struct call){0};
    struct run **end = &runs;
    while (*end)
        end = &(*end)->next;
    *end = run;
    pthread_cond_signal(&has_work);
    return run;
}

static void await(const struct run *run)
{
    const double deadline = now() + (is_slow(run) ? SLOW_PATIENCE_SECONDS : settings->timeout);
    const struct timespec until = clock_to_timespec(deadline);
    while (run->stage != DONE && !is_stopping) {
        if (now() < deadline)
            pthread_cond_timedwait(&has_outcome, &lock, &until);
        else if (run->stage == RUNNING && !is_slow(run))
            pthread_cond_wait(&has_outcome, &lock); /* it has a time limit of its own */
        else
            return;
    }
}

static void collect(struct run *run, struct outcome *outcome)
{
    if (run->stage == DONE) {
        *outcome = run->outcome;
        if (outcome->status != 200 || settings->cache == 0)
            run->expires = 0;
    } else if (is_stopping) {
        refuse(outcome, 503, "the server is stopping");
    } else if (is_slow(run)) {
        refuse(outcome, 202, "the report is being made; ask again");
        run->expires = now() + SLOW_ABANDONED_SECONDS;
    } else {
        refuse(outcome, 503, "the server is too busy");
    }
}

struct run *runs_ask(struct call *call, const struct visitor *visitor, struct outcome *outcome)
{
    cJSON *description = visitor_to_json(visitor);
    char *text = known(json_get_figure(description, "uid")) ? json_format(description) : NULL;
    cJSON_Delete(description);
    if (!text)
        return refuse(outcome, 503, "out of memory");
    const struct digest rights = digest_of(text, strlen(text));
    free(text);

    pthread_mutex_lock(&lock);
    struct run *run = find_or_add(call, visitor, &rights, outcome);
    if (run) {
        run->holders++;
        await(run);
        collect(run, outcome);
    }
    pthread_mutex_unlock(&lock);
    return run;
}

void runs_release(struct run *run)
{
    if (!run)
        return;
    pthread_mutex_lock(&lock);
    run->holders--;
    tidy();
    pthread_mutex_unlock(&lock);
}
