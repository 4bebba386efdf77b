#include "config.h"

#include "collector/stop.h"
#include "common/base.h"
#include "common/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>

static sigset_t signals;
static bool requested;

void stop_listen(void)
{
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool stop_wait(double seconds)
{
    const double deadline = clock_now() + seconds;
    while (!requested) {
        const struct timespec timeout = clock_to_timespec(fmax(0, deadline - clock_now()));
        requested = sigtimedwait(&signals, NULL, &timeout) > 0;
        if (!requested && errno != EINTR)
            break;
    }
    return requested;
}

int stop_open_descriptor(void)
{
    return signalfd(-1, &signals, SFD_CLOEXEC);
}
