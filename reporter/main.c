/* main.c - nomad, also installed as nomad-report: finds the command and hands over to it. */
#include "config.h"

#include "common/cli.h"
#include "common/install.h"
#include "common/text.h"
#include "reporter/commands/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sighandler_t inherited_xfsz;

static int exec_installed(const char *installed, char **argv)
{
    /* The command of "nomad run" would inherit ours. */
    signal(SIGXFSZ, inherited_xfsz);
    char path[PATH_MAX];
    argv[0] = (char *)install_path(path, installed);
    execv(path, argv);
    return text_complain("cannot run %s: %s", path, strerror(errno));
}

static int command_of_sampler(int argc, char **argv)
{
    (void)argc;
    /* The sampler takes the command as its first argument, and argv[-1] is our own name. */
    return exec_installed(INSTALLED_SAMPLER, argv - 1);
}

static int command_collect(int argc, char **argv)
{
    (void)argc;
    return exec_installed(INSTALLED_COLLECTOR, argv);
}

static int command_alerts(int argc, char **argv)
{
    (void)argc;
    return exec_installed(INSTALLED_ALERTS, argv);
}

static int command_serve(int argc, char **argv)
{
    (void)argc;
    return exec_installed(INSTALLED_SERVER, argv);
}

static int command_web(int argc, char **argv)
{
    (void)argc;
    return exec_installed(INSTALLED_CLIENT, argv - 1);
}

static int command_of_collector(int argc, char **argv)
{
    (void)argc;
    return exec_installed(INSTALLED_COLLECTOR, argv - 1);
}

static int command_probe(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (same(argv[i], "enable") || same(argv[i], "disable") || same(argv[i], "reset") ||
            same(argv[i], "orders"))
            return command_of_collector(argc, argv);
    }
    return command_of_sampler(argc, argv);
}

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help; /* NULL keeps it out of the list */
} commands[] = {
    {"job", command_job, "show one job, from the database or its directory"},
    {"jobs", command_jobs, "list the jobs in the database"},
    {"stats", command_stats, "give statistics of many jobs, and who left the most idle"},
    {"advise", command_advise, "say what a repeated job should ask for, from its earlier runs"},
    {"status", command_status, "show the cluster at a glance"},
    {"disk", command_disk, "show how full the file systems are, and when they will be"},
    {"similarity", command_similarity, "show the jobs most like one, or the clusters of all"},
    {"analyze", command_analyze, "score and group the jobs that have finished"},
    {"alerts", command_alerts, "list, acknowledge and test the alerts"},
    {"demo", command_demo, "build a made-up site to try the reports on"},
    {"usage-report", command_usage_report, "write the report on a cluster's use in a period"},
    {"web", command_web, "print a link that signs you in to the dashboard"},
    {"serve", command_serve, "serve the dashboard and the API"},
    {"job-start", command_job_start, NULL},
    {"job-end", command_job_end, NULL},
    {"terminal", command_terminal, NULL},
    {"view", command_view, NULL},
    {"run", command_of_sampler, "measure a command, without Slurm or root"},
    {"mark", command_mark, "begin a named phase of the job that this runs in"},
    {"probe", command_probe, "list or read this node's probes, or choose which run where"},
    {"collect", command_collect, "store this node's figures, Slurm's state and finished jobs"},
    {"monitor", command_of_collector, "sample this node's jobs, where the plugin does not"},
    {"syscheck", command_syscheck, "check the installation, and say how to fix what is wrong"},
    {"import", command_of_collector, "load history from a file"},
    {"db", command_of_collector, "back up, check or tidy the database"},
};

static void print_help(FILE *out)
{
    fputs("Usage: nomad COMMAND [OPTION...]\n"
          "Tells you what your jobs really did. Under Slurm, add --nomad to srun, sbatch\n"
          "or salloc.\n\n",
          out);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (commands[i].help)
            fprintf(out, "  %-14s%s\n", commands[i].name, commands[i].help);
    }
    fputs("\n\"nomad COMMAND --help\" lists a command's options; --version prints the version.\n",
          out);
    const char *name = program_invocation_short_name;
    if (!same(name, "nomad") && !same(name, "nomad-report"))
        fprintf(out, "Here it is called \"%s\": type that where a message says \"nomad\".\n", name);
}

int main(int argc, char **argv)
{
    install_locate(INSTALLED_REPORTER, NULL);
    /* A limit on file size then fails a write, as a full disk does. */
    inherited_xfsz = signal(SIGXFSZ, SIG_IGN);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    static char help_flag[] = "--help";
    if (argc == 3 && same(argv[1], "help") && *argv[2] != '-') {
        argv[1] = argv[2];
        argv[2] = help_flag;
    }
    if (same(argv[1], "--help") || same(argv[1], "-h") || same(argv[1], "help")) {
        print_help(stdout);
        return cli_finish(EXIT_SUCCESS);
    }
    if (same(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return cli_finish(EXIT_SUCCESS);
    }
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (same(argv[1], commands[i].name))
            return cli_finish(commands[i].run(argc - 1, argv + 1));
    }
    return cli_misuse("nomad", "unknown command \"%.40s\"", argv[1]);
}
