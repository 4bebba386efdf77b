#include "config.h"

#include "common/files.h"
#include "probes/source.h"
#include "sampler/watch/threads.h"

enum { MAX_THREADS = 4096 };
/* A thread that was off a core for less of the time is not asked why. */
#define NOTABLE_ABSENCE 0.05

bool threads_have_waits(void)
{
    char text[96];
    return source_read(NULL, text, sizeof(text), "/proc/self/schedstat") > 0 &&
           !after_prefix(text, "0 0 0");
}

/* The kernel lists threads in the same order each time, so the search starts after the last hit. */
static struct thread *thread_for(struct threads *threads, pid_t id, size_t *next)
{
    for (size_t i = 0; i < threads->count; i++) {
        const size_t at = (*next + i) % threads->count;
        if (threads->items[at].id == id) {
            *next = at + 1;
            return &threads->items[at];
        }
    }
    struct thread *items = threads->count < MAX_THREADS
                               ? with_room(threads->items, threads->count, sizeof(*items))
                               : NULL;
    if (!items)
        return NULL;
    threads->items = items;
    items[threads->count] = (struct thread){.id = id, .running = UNKNOWN};
    return &items[threads->count++];
}

static char state_of(const struct member *member, pid_t id)
{
    if (id == member->pid)
        return member->stat.state;
    return process_thread_state(member->pid, id);
}

static void add_thread(struct activity *activity, double running, double waiting, double blocked)
{
    activity->running += running;
    activity->waiting += waiting;
    activity->blocked += blocked;
    activity->busiest = fmax(activity->busiest, running + waiting + blocked);
    activity->most_running = fmax(activity->most_running, running);
}

static void take_schedstat(struct activity *activity, struct thread *thread,
                           const struct member *member, const char *text, double seconds)
{
    char *end;
    const double running = (double)strtoull(text, &end, 10) / 1e9;
    const double waiting = (double)strtoull(end, NULL, 10) / 1e9;
    if (end == text)
        return;
    const bool is_new = !known(thread->running);
    const double ran = fmax(0, running - known_or(thread->running, 0));
    const double waited = fmax(0, waiting - thread->waiting);
    const double away = fmax(0, seconds - ran - waited);
    if ((is_new || ran > 0) && away > NOTABLE_ABSENCE * seconds) {
        const char state = state_of(member, thread->id);
        if (state != 'R')
            thread->blocked = state == 'D';
    }
    /* A new thread may not have lived for all of the time. */
    add_thread(activity, ran, waited, thread->blocked && !is_new ? away : 0);
    thread->running = running;
    thread->waiting = waiting;
    thread->seen = true;
}

static void read_only_thread(struct threads *threads, struct activity *activity,
                             const struct member *member, double seconds)
{
    if (!threads->opened)
        threads->schedstat_fd = -1;
    threads->opened = true;
    char text[96];
    size_t next = 0;
    struct thread *thread = thread_for(threads, member->pid, &next);
    source_read(&threads->schedstat_fd, text, sizeof(text), "/proc/%d/schedstat", member->pid);
    if (thread)
        take_schedstat(activity, thread, member, text, seconds);
}

static void read_each_thread(struct threads *threads, struct activity *activity,
                             const struct member *member, double seconds)
{
    DIR *listing = source_list("/proc/%d/task", member->pid);
    size_t next = 0;
    for (const char *name; (name = files_next(listing));) {
        struct thread *thread = thread_for(threads, (pid_t)strtol(name, NULL, 10), &next);
        if (!thread)
            break;
        char text[96];
        source_read(NULL, text, sizeof(text), "/proc/%d/task/%s/schedstat", member->pid, name);
        take_schedstat(activity, thread, member, text, seconds);
    }
    if (listing)
        closedir(listing);
}

static void drop_unseen(struct threads *threads)
{
    size_t kept = 0;
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].seen)
            threads->items[kept++] = threads->items[i];
    }
    threads->count = kept;
    for (size_t i = 0; i < kept; i++)
        threads->items[i].seen = false;
}

struct activity threads_look(struct threads *threads, const struct member *member, double seconds)
{
    struct activity activity = {0};
    /* Threads that have not run are where they were. */
    if (threads->count > 0 && member->read_at_seconds == threads->cpu_seconds) {
        for (size_t i = 0; i < threads->count; i++)
            add_thread(&activity, 0, 0, threads->items[i].blocked ? seconds : 0);
        return activity;
    }
    const bool is_new = threads->count == 0;
    threads->cpu_seconds = member->read_at_seconds;
    if (member->stat.threads > 1)
        read_each_thread(threads, &activity, member, seconds);
    else
        read_only_thread(threads, &activity, member, seconds);
    drop_unseen(threads);
    if (is_new) {
        activity.new_running = activity.running;
        activity.new_waiting = activity.waiting;
        activity.new_runnable = member->stat.state == 'R';
    }
    return activity;
}

void threads_clear(struct threads *threads)
{
    if (threads->opened)
        files_close(&threads->schedstat_fd);
    free(threads->items);
    *threads = (struct threads){0};
}
