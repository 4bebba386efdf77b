/* launch.h - runs a command so that it behaves as it would without us in between. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include <signal.h>
#include <sys/types.h>

struct launch {
    pid_t pid;
    int gate; /* the command starts when this is closed */
    sigset_t relayed;
};

/* Fork the command's process and hold it before exec. Returns 0 or -1. */
int launch_prepare(struct launch *launch, char *const command[]);
/* Let it run, pass signals on and reap orphans until it ends. Returns its wait() status. */
int launch_run(struct launch *launch);
/* Die of the signal that the command died of, or return its exit code. */
int launch_exit_like(int status);

#endif
