#include "config.h"

#include "common/clock.h"
#include "spank/deputy.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <unistd.h>

/* Before Slurm 24.05. */
#ifndef CONF_FLAG_CONTAIN_SPANK
#define CONF_FLAG_CONTAIN_SPANK 0
#endif

/* slurmstepd's own. Weak, since nomad syscheck loads the plugin without Slurm. */
extern slurm_conf_t slurm_conf __attribute__((weak));

/* All that the thread touches: a child that asks may be killed, and its stack freed. */
static struct {
    bool serves;
    double seconds;
    sem_t asked, answered;
    struct stepd_state state;
} deputy;

static void *serve(void *unused)
{
    (void)unused;
    for (;;) {
        if (sem_wait(&deputy.asked) != 0)
            continue;
        if (!getcwd(deputy.state.directory, sizeof(deputy.state.directory)))
            deputy.state.directory[0] = '\0';
        getrusage(RUSAGE_CHILDREN, &deputy.state.children);
        sem_post(&deputy.answered);
    }
    return NULL;
}

void deputy_start(double seconds)
{
    if (!&slurm_conf || !(slurm_conf.conf_flags & CONF_FLAG_CONTAIN_SPANK))
        return;
    deputy.seconds = seconds;
    sem_init(&deputy.asked, 0, 0);
    sem_init(&deputy.answered, 0, 0);
    /* Signals are for Slurm's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    deputy.serves = pthread_create(&thread, NULL, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

const struct stepd_state *deputy_ask(void)
{
    if (!deputy.serves)
        return NULL;
    /* Until this question is answered, a later one could get its answer. */
    deputy.serves = false;
    const struct timespec until = clock_to_timespec(clock_read(CLOCK_REALTIME) + deputy.seconds);
    sem_post(&deputy.asked);
    while (sem_timedwait(&deputy.answered, &until) != 0) {
        if (errno != EINTR)
            return NULL;
    }
    deputy.serves = true;
    return &deputy.state;
}
