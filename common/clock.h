/* clock.h - time in seconds, and waiting with a deadline. */
#ifndef NOMAD_CLOCK_H
#define NOMAD_CLOCK_H

#include <poll.h>
#include <stdbool.h>
#include <sys/time.h>
#include <time.h>

/* Seconds since the epoch. The system clock is read once, so setting it later moves nothing. */
double clock_now(void);
/* Any POSIX clock; UNKNOWN if it cannot be read. */
double clock_read(clockid_t clock);
struct boot {
    char id[40]; /* "" if it cannot be read */
};
/* The boot from which CLOCK_BOOTTIME counts. */
struct boot clock_boot(void);
double clock_from_timeval(struct timeval value);
struct timespec clock_to_timespec(double seconds);
/* The time left until deadline, as poll() takes it. */
int clock_poll_timeout(double deadline);
void clock_sleep(double seconds);
/* Whether fd became ready for events, or was closed at the far end, before deadline. */
bool clock_await(int fd, short events, double deadline);
/* Whether any did. A watch whose fd is -1 is skipped, and takes nothing of the limit on open files,
 * past which poll() fails at once. A signal ends the wait. */
bool clock_await_any(struct pollfd *watches, size_t count, double deadline);

#endif
