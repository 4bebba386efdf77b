#include "config.h"

#include "common/text.h"
#include "sampler/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in a shell. */
enum { EXIT_NOT_EXECUTABLE = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

_Noreturn static void exec_when_let(int gate, char *const command[])
{
    char nothing;
    while (read(gate, &nothing, 1) < 0 && errno == EINTR)
        ;
    execvp(command[0], command);
    const int cause = errno;
    text_complain("cannot run %s: %s", command[0], strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

int launch_prepare(struct launch *launch, char *const command[])
{
    /* Job control is left alone, so that Ctrl-Z stops us with the command. */
    sigfillset(&launch->relayed);
    sigdelset(&launch->relayed, SIGTSTP);
    sigdelset(&launch->relayed, SIGTTIN);
    sigdelset(&launch->relayed, SIGTTOU);
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) != 0)
        return -1;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &launch->relayed, &mask);
    const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    launch->pid = fork();
    if (launch->pid == 0) {
        close(gate[1]);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        exec_when_let(gate[0], command);
    }
    close(gate[0]);
    launch->gate = gate[1];
    return launch->pid < 0 ? -1 : 0;
}

static bool command_has_it_too(const siginfo_t *signal)
{
    /* The terminal signals the whole foreground group, but hangs up on the session's leader alone.
     * The kernel's other signals, such as that of an inherited alarm(), come to us alone. */
    const int number = signal->si_signo;
    return signal->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || number == SIGCONT ||
            (number == SIGHUP && getsid(0) != getpid()));
}

int launch_run(struct launch *launch)
{
    close(launch->gate);
    for (;;) {
        int status, command_status = -1;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            command_status = ended == launch->pid ? status : command_status;
        if (command_status != -1)
            return command_status;
        siginfo_t signal;
        if (sigwaitinfo(&launch->relayed, &signal) > 0 && signal.si_signo != SIGCHLD &&
            !command_has_it_too(&signal) && signal.si_pid != launch->pid)
            kill(launch->pid, signal.si_signo);
    }
}

int launch_exit_like(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* The core file that matters is the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return EXIT_SIGNAL_BASE + number;
}
