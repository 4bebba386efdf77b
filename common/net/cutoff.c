#include "config.h"

#include "common/net/cutoff.h"

#include "common/clock.h"

#include <pthread.h>

struct cutoff {
    cutoff_warn_f warn;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct cutoff_entry *first;
    double next_look;
    bool is_ending;
};

/* Returns the earliest deadline that is left. */
static double cut_overdue(struct cutoff *cutoff)
{
    const double now = clock_read(CLOCK_MONOTONIC);
    double earliest = INFINITY;
    for (struct cutoff_entry *entry = cutoff->first; entry; entry = entry->next) {
        if (entry->deadline > now) {
            earliest = fmin(earliest, entry->deadline);
        } else if (!entry->was_cut) {
            if (entry->is_mid_request)
                cutoff->warn(cutoff->context, entry);
            shutdown(entry->fd, SHUT_RDWR);
            entry->was_cut = true;
        }
    }
    return earliest;
}

static void *keep_watch(void *context)
{
    struct cutoff *cutoff = context;
    pthread_mutex_lock(&cutoff->lock);
    while (!cutoff->is_ending) {
        const double next = cutoff->next_look = cut_overdue(cutoff);
        const struct timespec until = clock_to_timespec(known_or(next, 0));
        if (known(next))
            pthread_cond_timedwait(&cutoff->changed, &cutoff->lock, &until);
        else
            pthread_cond_wait(&cutoff->changed, &cutoff->lock);
    }
    pthread_mutex_unlock(&cutoff->lock);
    return NULL;
}

struct cutoff *cutoff_create(cutoff_warn_f warn, void *context)
{
    struct cutoff *cutoff = malloc(sizeof(*cutoff));
    if (!cutoff)
        return NULL;
    *cutoff = (struct cutoff){.warn = warn, .context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&cutoff->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (pthread_create(&cutoff->thread, NULL, keep_watch, cutoff) == 0)
        return cutoff;
    free(cutoff);
    return NULL;
}

void cutoff_destroy(struct cutoff *cutoff)
{
    if (!cutoff)
        return;
    pthread_mutex_lock(&cutoff->lock);
    cutoff->is_ending = true;
    pthread_cond_signal(&cutoff->changed);
    pthread_mutex_unlock(&cutoff->lock);
    pthread_join(cutoff->thread, NULL);
    pthread_cond_destroy(&cutoff->changed);
    free(cutoff);
}

void cutoff_add(struct cutoff *cutoff, struct cutoff_entry *entry, double seconds)
{
    entry->deadline = INFINITY;
    pthread_mutex_lock(&cutoff->lock);
    entry->next = cutoff->first;
    entry->link = &cutoff->first;
    if (entry->next)
        entry->next->link = &entry->next;
    cutoff->first = entry;
    pthread_mutex_unlock(&cutoff->lock);
    cutoff_allow(cutoff, entry, seconds, false);
}

bool cutoff_allow(struct cutoff *cutoff, struct cutoff_entry *entry, double seconds,
                  bool is_mid_request)
{
    pthread_mutex_lock(&cutoff->lock);
    const bool is_alive = !entry->was_cut;
    entry->deadline = clock_read(CLOCK_MONOTONIC) + seconds;
    entry->is_mid_request = is_mid_request;
    if (entry->deadline < cutoff->next_look)
        pthread_cond_signal(&cutoff->changed);
    pthread_mutex_unlock(&cutoff->lock);
    return is_alive;
}

void cutoff_remove(struct cutoff *cutoff, struct cutoff_entry *entry)
{
    pthread_mutex_lock(&cutoff->lock);
    *entry->link = entry->next;
    if (entry->next)
        entry->next->link = entry->link;
    pthread_mutex_unlock(&cutoff->lock);
}
