/* stall.c - processes that a file system has kept waiting in one call. */
#include "config.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/identity.h"
#include "probes/source.h"
#include "sampler/watch/stall/culprit.h"
#include "sampler/watch/stall/suspect.h"
#include "sampler/watch/watch.h"

#include <unistd.h>

#define STALL_SECONDS 5.0
#define SHORTEST_WAIT 1.0
#define LONGEST_WAIT 30.0
/* How soon the child that reads a path is looked at, and when it is given up. */
#define INQUIRY_WAIT 0.05
#define INQUIRY_SECONDS 3.0
/* A lone thread that ran for more of the time was not stuck throughout. */
#define BUSY_SHARE 0.01
#define LONGEST_NEWS_GAP 600.0
enum { MAX_STALLS = 16, MAX_SUSPECTS = 32 };
/* What one glance may read. The next goes on from there. */
enum { GLANCE_PROCESSES = 256, GLANCE_THREADS = 64 };

struct stall {
    struct suspect suspect;
    char program[16];
    struct culprit culprit;
    double seen_at;
    bool is_confirmed, is_over;
    bool outlived_step; /* no signal freed it */
    bool needs_inquiry; /* into the path of its call */
};

struct process {
    double cpu_seconds, checked_at;
    bool is_cleared; /* none of its threads waited for a file system at that CPU time */
    long next_thread;
};

struct stalls {
    struct stall *items[MAX_STALLS + MAX_SUSPECTS];
    size_t count;
    size_t next_process;
    double next_search;
    struct child inquiry;
    struct stall *inquired;
    double inquiry_began;
    bool has_news;
    double next_news, news_gap;
};

static void *create(const struct scene *scene, struct errtext *why_not)
{
    (void)why_not;
    struct stalls *stalls = calloc(1, sizeof(*stalls));
    if (!stalls)
        return NULL;
    stalls->next_search = scene->now + SHORTEST_WAIT / 2;
    scene_note_source(scene, "stall", NULL);
    return stalls;
}

static void drop(struct stalls *stalls, size_t index)
{
    if (stalls->inquired == stalls->items[index]) {
        child_release(&stalls->inquiry);
        stalls->inquired = NULL;
    }
    free(stalls->items[index]);
    stalls->items[index] = stalls->items[--stalls->count];
}

static void destroy(void *state)
{
    struct stalls *stalls = state;
    while (stalls->count > 0)
        drop(stalls, 0);
    free(stalls);
}

static double seconds_of(const struct stall *stall)
{
    return stall->seen_at - stall->suspect.since;
}

static struct stall *open_stall_of(const struct stalls *stalls, pid_t pid)
{
    for (size_t i = 0; i < stalls->count; i++) {
        if (stalls->items[i]->suspect.pid == pid && !stalls->items[i]->is_over)
            return stalls->items[i];
    }
    return NULL;
}

/* Keep the confirmed stalls that go on, and of the others the longest. */
static void prune(struct stalls *stalls)
{
    size_t over = 0, shortest = 0;
    for (size_t i = stalls->count; i-- > 0;) {
        if (stalls->items[i]->is_over && !stalls->items[i]->is_confirmed)
            drop(stalls, i);
    }
    for (size_t i = 0; i < stalls->count; i++) {
        if (stalls->items[i]->is_over &&
            (over++ == 0 || seconds_of(stalls->items[i]) < seconds_of(stalls->items[shortest])))
            shortest = i;
    }
    if (over > MAX_STALLS)
        drop(stalls, shortest);
}

static void follow(struct stalls *stalls, struct stall *stall, double now)
{
    const struct suspect *suspect = &stall->suspect;
    if (!suspect_is_stuck(suspect, now)) {
        stall->is_over = true;
        stalls->has_news |= stall->is_confirmed;
        return;
    }
    stall->seen_at = now;
    if (stall->is_confirmed || seconds_of(stall) < STALL_SECONDS)
        return;
    stall->is_confirmed = stalls->has_news = true;
    stall->needs_inquiry = suspect->call.kind == CALL_ON_PATH;
    culprit_find(&stall->culprit, suspect->pid, &suspect->call, &suspect->sleep);
}

static bool accuse(struct stalls *stalls, const struct member *member, pid_t thread, double now)
{
    struct stall stall = {.seen_at = now};
    if (!suspect_examine(&stall.suspect, member->pid, thread, now))
        return false;
    char name[sizeof(stall.program) + 1];
    source_read(NULL, name, sizeof(name), "/proc/%d/comm", member->pid);
    snprintf(stall.program, sizeof(stall.program), "%.*s", (int)strcspn(name, "\n"), name);
    struct stall *kept = stalls->count < ARRAY_SIZE(stalls->items) ? malloc(sizeof(stall)) : NULL;
    if (kept) {
        *kept = stall;
        stalls->items[stalls->count++] = kept;
    }
    return true;
}

/* Returns whether it has been through them all, and found none waiting. */
static bool search_threads(struct stalls *stalls, const struct member *member,
                           struct process *process, int *threads, double now)
{
    DIR *listing = source_list("/proc/%d/task", member->pid);
    bool accused = false;
    long place = 0;
    const char *name = files_next(listing);
    for (; name && *threads > 0 && !accused; name = files_next(listing), place++) {
        if (place < process->next_thread)
            continue;
        --*threads;
        accused = accuse(stalls, member, (pid_t)strtol(name, NULL, 10), now);
    }
    if (listing)
        closedir(listing);
    process->next_thread = name ? place : 0;
    return !name && !accused;
}

static void search_process(struct stalls *stalls, const struct scene *scene, struct member *member,
                           int *threads)
{
    struct process *process = scene_member_state(scene, member, sizeof(*process));
    const double cpu_seconds = process_cpu_seconds(member->pid);
    if (!process || !known(cpu_seconds) || open_stall_of(stalls, member->pid))
        return;
    const double ran = cpu_seconds - process->cpu_seconds;
    /* One that has not run cannot have begun another call. */
    if (ran == 0 && process->is_cleared)
        return;
    const bool is_alone = !(member->stat.threads > 1);
    const bool is_busy =
        process->checked_at > 0 && ran > BUSY_SHARE * (scene->now - process->checked_at);
    const bool from_start = process->next_thread == 0;
    if (is_alone && is_busy) {
        process->is_cleared = false;
    } else {
        process->is_cleared = search_threads(stalls, member, process, threads, scene->now) &&
                              (from_start || ran == 0);
    }
    process->cpu_seconds = cpu_seconds;
    process->checked_at = scene->now;
}

static void search(struct stalls *stalls, const struct scene *scene)
{
    const size_t total = scene_member_count(scene);
    int threads = GLANCE_THREADS;
    for (size_t done = 0; done < total && done < GLANCE_PROCESSES && threads > 0; done++)
        search_process(stalls, scene, scene_member_at(scene, stalls->next_process++ % total),
                       &threads);
}

static void start_inquiry(struct stalls *stalls, struct stall *stall, double now)
{
    const struct suspect *suspect = &stall->suspect;
    stall->needs_inquiry = false;
    const pid_t pid = child_fork(&stalls->inquiry, -1, -1);
    if (pid == 0) {
        if (identity_become_user() == 0 &&
            culprit_find_by_path(&stall->culprit, suspect->pid, &suspect->call, &suspect->sleep))
            files_write_all(STDOUT_FILENO, &stall->culprit, sizeof(stall->culprit));
        _exit(EXIT_SUCCESS);
    }
    stalls->inquired = pid > 0 ? stall : NULL;
    stalls->inquiry_began = now;
}

static void tend_inquiry(struct stalls *stalls, double now)
{
    struct child *inquiry = &stalls->inquiry;
    if (stalls->inquired) {
        if (!child_wait(inquiry, 0) && now - stalls->inquiry_began < INQUIRY_SECONDS)
            return;
        if (inquiry->output_size == sizeof(struct culprit)) {
            memcpy(&stalls->inquired->culprit, inquiry->output, sizeof(struct culprit));
            stalls->has_news = true;
        }
        child_release(inquiry);
        stalls->inquired = NULL;
    }
    for (size_t i = 0; i < stalls->count && !stalls->inquired; i++) {
        if (stalls->items[i]->needs_inquiry && !stalls->items[i]->is_over)
            start_inquiry(stalls, stalls->items[i], now);
    }
}

/* Less and less often, so that a server that comes and goes costs a long job little. */
static void spread_news(struct stalls *stalls, const struct scene *scene)
{
    if (!stalls->has_news || scene->now < stalls->next_news)
        return;
    stalls->has_news = false;
    stalls->news_gap = fmin(fmax(2 * stalls->news_gap, SHORTEST_WAIT), LONGEST_NEWS_GAP);
    stalls->next_news = scene->now + stalls->news_gap;
    scene->recorder->has_news = true;
}

static double glance(void *state, const struct scene *scene)
{
    struct stalls *stalls = state;
    const double now = scene->now;
    const bool was_inquiring = stalls->inquired != NULL;
    if (now >= stalls->next_search) {
        double wait =
            fmin(fmax(sqrt(now - scene->record->node.started) / 5, SHORTEST_WAIT), LONGEST_WAIT);
        for (size_t i = 0; i < stalls->count; i++) {
            if (!stalls->items[i]->is_over)
                follow(stalls, stalls->items[i], now);
        }
        prune(stalls);
        search(stalls, scene);
        for (size_t i = 0; i < stalls->count; i++) {
            if (!stalls->items[i]->is_confirmed)
                wait = fmin(wait, STALL_SECONDS - seconds_of(stalls->items[i]));
        }
        stalls->next_search = now + wait;
    }
    tend_inquiry(stalls, now);
    /* The first answer is worth waiting for, as it names the mount. */
    if (was_inquiring || !stalls->inquired)
        spread_news(stalls, scene);
    return stalls->inquired ? INQUIRY_WAIT : stalls->next_search - now;
}

static void forget(void *state, const struct member *member, void *kept)
{
    (void)kept;
    struct stalls *stalls = state;
    struct stall *stall = open_stall_of(stalls, member->pid);
    if (!stall)
        return;
    stall->is_over = true;
    stall->outlived_step = !member->gone && suspect_is_stuck(&stall->suspect, clock_now());
    stalls->has_news |= stall->is_confirmed;
}

static const char *text_or_null(const char *text)
{
    return *text ? text : NULL;
}

static cJSON *findings(void *state, const struct scene *scene)
{
    (void)scene;
    const struct stalls *stalls = state;
    cJSON *detail = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(detail, "stalls");
    for (size_t i = 0; i < stalls->count; i++) {
        const struct stall *stall = stalls->items[i];
        cJSON *object = stall->is_confirmed ? json_append_object(list) : NULL;
        if (!object)
            continue;
        json_add_figure(object, "pid", stall->suspect.pid);
        json_add_text(object, "program", text_or_null(stall->program));
        json_add_text(object, "mount", text_or_null(stall->culprit.mount));
        json_add_text(object, "type", text_or_null(stall->culprit.type));
        json_add_text(object, "path", text_or_null(stall->culprit.path));
        json_add_text(object, "method", text_or_null(stall->culprit.method));
        json_add_text(object, "call", stall->suspect.call.name);
        json_add_text(object, "kernel_function", text_or_null(stall->suspect.sleep.function));
        json_add_figure(object, "since", stall->suspect.since);
        json_add_figure(object, "seconds", seconds_of(stall));
        cJSON_AddBoolToObject(object, "ended", stall->is_over && !stall->outlived_step);
    }
    return detail;
}

const struct watch stall_watch = {.name = "stall",
                                  .weight = 0.5,
                                  .create = create,
                                  .destroy = destroy,
                                  .glance = glance,
                                  .forget = forget,
                                  .findings = findings};
