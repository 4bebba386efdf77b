#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/slurm/command.h"
#include "common/text.h"
#include "sampler/monitor/main.h"
#include "sampler/monitor/patrol.h"

#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

enum { ARG_SPOOL = 1, ARG_INTERVAL, ARG_SLURM_BIN, ARG_SQUEUE, ARG_COUNT };

/* The lock lasts as long as the process. */
static int become_the_only_monitor(const char *spool)
{
    struct errtext err;
    const int fd = spool_open(spool, SPOOL_RUN, &err);
    if (fd < 0)
        return text_complain("%s", err.text);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0)
        return text_complain("another nomad monitor is using %s", spool);
    return EXIT_SUCCESS;
}

static void make_round(struct patrol *patrol, enum round_kind kind)
{
    cJSON *report = patrol_round(patrol, kind);
    json_print_line(report);
    fflush(stdout);
    cJSON_Delete(report);
}

int monitor_main(int argc, char **argv)
{
    if (argc != ARG_COUNT || !(text_to_number(argv[ARG_INTERVAL]) > 0))
        return cli_misuse("nomad monitor", "nomad-sampler monitor is started by nomad monitor");
    /* A service manager signals both halves, and the other says when to stop. */
    const int ignored[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        signal(ignored[i], SIG_IGN);
    if (become_the_only_monitor(argv[ARG_SPOOL]) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    /* Each job keeps a few open, and a node may run hundreds. */
    files_limit_open(16384);
    slurm_commands_from(argv[ARG_SLURM_BIN]);
    struct patrol patrol = {.spool = argv[ARG_SPOOL],
                            .interval = text_to_number(argv[ARG_INTERVAL]),
                            .asks_slurm = same(argv[ARG_SQUEUE], "squeue")};
    for (double next = clock_now(); !clock_await(STDIN_FILENO, POLLIN, next);) {
        make_round(&patrol, ROUND_USUAL);
        next = fmax(next + patrol.interval, clock_now() + patrol.interval / 2);
    }
    make_round(&patrol, ROUND_LAST);
    patrol_clear(&patrol);
    return EXIT_SUCCESS;
}
