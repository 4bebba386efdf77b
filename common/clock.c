#include "config.h"

#include "common/base.h"
#include "common/clock.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>

double clock_read(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        return UNKNOWN;
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_now(void)
{
    static double boot_time;
    if (boot_time == 0)
        boot_time = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME);
    return boot_time + clock_read(CLOCK_BOOTTIME);
}

struct boot clock_boot(void)
{
    struct boot boot = {""};
    FILE *in = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (in && fscanf(in, "%39s", boot.id) != 1)
        boot.id[0] = '\0';
    if (in)
        fclose(in);
    return boot;
}

double clock_from_timeval(struct timeval value)
{
    return (double)value.tv_sec + (double)value.tv_usec / 1e6;
}

int clock_poll_timeout(double deadline)
{
    const double left = (deadline - clock_now()) * 1000;
    if (left <= 0)
        return 0;
    return left < INT_MAX - 1 ? (int)left + 1 : INT_MAX;
}

struct timespec clock_to_timespec(double seconds)
{
    const time_t whole = (time_t)seconds;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
}

void clock_sleep(double seconds)
{
    struct timespec left = clock_to_timespec(seconds);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        ;
}

bool clock_await(int fd, short events, double deadline)
{
    struct pollfd watch = {.fd = fd, .events = events};
    int ready;
    do
        ready = poll(&watch, 1, clock_poll_timeout(deadline));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool clock_await_any(struct pollfd *watches, size_t count, double deadline)
{
    struct pollfd used[count + 1];
    size_t used_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (watches[i].fd >= 0)
            used[used_count++] = watches[i];
    }
    const double wanted = deadline - clock_now();
    const double left = wanted > INT_MAX ? INT_MAX : wanted > 0 ? wanted : 0;
    const struct timespec timeout = clock_to_timespec(left);
    if (ppoll(used, used_count, &timeout, NULL) <= 0)
        return false;
    for (size_t i = 0, next = 0; i < count; i++)
        watches[i].revents = (short)(watches[i].fd >= 0 ? used[next++].revents : 0);
    return true;
}
