#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/identity.h"
#include "common/spool.h"
#include "common/text.h"
#include "probes/cgroup.h"
#include "probes/source.h"
#include "sampler/daemon.h"
#include "sampler/server.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Where the account's name cannot be looked up: the kernel's own id for nobody. */
enum { OVERFLOW_ID = 65534 };

struct options {
    struct follower_setup setup;
    const char *spool, *service;
    const char *uid, *gid, *groups;
};

static int parse_options(struct options *options, int argc, char **argv)
{
    const char **const values[] = {
        &options->setup.job, &options->setup.node, &options->setup.squeue, &options->spool,
        &options->service,   &options->uid,        &options->gid,          &options->groups};
    static const struct option names[] = {{"id", required_argument, NULL, 0},
                                          {"node", required_argument, NULL, 0},
                                          {"squeue", required_argument, NULL, 0},
                                          {"spool", required_argument, NULL, 0},
                                          {"service", required_argument, NULL, 0},
                                          {"uid", required_argument, NULL, 0},
                                          {"gid", required_argument, NULL, 0},
                                          {"groups", required_argument, NULL, 0},
                                          {0}};
    int code, index;
    while ((code = getopt_long(argc, argv, ":", names, &index)) == 0)
        *values[index] = optarg;
    const bool whole = options->setup.job && options->setup.node && options->spool &&
                       options->service && options->uid && options->gid && options->groups;
    return code == -1 && whole ? 0 : -1;
}

/* slurmstepd's protection from the OOM killer, and the job's limits, are not for us. */
static void shed_inheritance(void)
{
    int fd = source_open(O_WRONLY, "/proc/self/oom_score_adj");
    if (fd >= 0)
        files_write_all(fd, "0", 1);
    files_close(&fd);
    files_limit_open(16384);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

static int give_up_root(const struct options *options)
{
    /* A cluster that one user runs for themselves has no root to give up. */
    if (geteuid() != 0)
        return 0;
    gid_t *groups = calloc(strlen(options->groups) + 1, sizeof(*groups));
    if (!groups)
        return -1;
    size_t count = 0;
    for (char *next = (char *)options->groups; *next == ',';)
        groups[count++] = (gid_t)strtoul(next + 1, &next, 10);
    const struct passwd *service = getpwnam(options->service);
    const bool usable = service && service->pw_uid != 0 && service->pw_gid != 0;
    const int result = identity_split(options->setup.uid, (gid_t)strtoul(options->gid, NULL, 10),
                                      groups, count, usable ? service->pw_uid : OVERFLOW_ID,
                                      usable ? service->pw_gid : OVERFLOW_ID);
    free(groups);
    return result;
}

int daemon_main(int argc, char **argv)
{
    struct options options = {0};
    struct follower_setup *setup = &options.setup;
    if (parse_options(&options, argc, argv) != 0)
        return EXIT_USAGE;
    /* Inside the job's cgroups we would be charged to the job, and hold up its end. */
    if (cgroup_leave_job() != 0 || chdir("/") != 0)
        return EXIT_FAILURE;
    shed_inheritance();
    setup->uid = (uid_t)strtoul(options.uid, NULL, 10);
    setup->slurm_conf = text_env(environ, "SLURM_CONF");

    struct errtext trouble;
    struct spool_name name = {.uid = setup->uid, .started_ms = (uint64_t)(clock_now() * 1000)};
    snprintf(name.job, sizeof(name.job), "%s", setup->job);
    snprintf(name.node, sizeof(name.node), "%s", setup->node);
    setup->spool_fd = spool_create_record(options.spool, &name, &trouble);
    setup->spool_trouble = setup->spool_fd < 0 ? trouble.text : NULL;
    watches_prepare();
    if (give_up_root(&options) != 0)
        return EXIT_FAILURE;
    const struct server_sockets sockets = {SAMPLER_SOCKET_FD, -1, SAMPLER_LOCK_FD};
    return server_run(setup, &sockets);
}
