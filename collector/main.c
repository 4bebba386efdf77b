/* main.c - nomad-collector: does the chosen work, and says what it did. */
#include "config.h"

#include "collector/commands.h"
#include "collector/daemon/output.h"
#include "collector/daemon/scheduler.h"
#include "collector/handover.h"
#include "collector/options.h"
#include "collector/orders/duty.h"
#include "collector/system/reference.h"
#include "common/cli.h"
#include "common/install.h"
#include "common/text.h"
#include "common/units.h"
#include "probes/source.h"
#include "sql/remote/settings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int hand_over(const struct collector_options *options)
{
    const char *job = text_env(environ, "SLURM_JOB_ID");
    if (!job)
        return cli_misuse(COLLECTOR_COMMAND, "--hand-over needs SLURM_JOB_ID, as in an Epilog");
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options->settings, &err) != 0)
        return text_complain("%s", err.text);
    const int moved = handover_job(settings.spool, job, text_env(environ, "SLURMD_NODENAME"), &err);
    if (moved < 0)
        return text_complain("%s", err.text);
    if (options->json)
        printf("{\"handed_over\": %d}\n", moved);
    else
        printf("Handed over %s.\n", units_count(moved, "record").text);
    return EXIT_SUCCESS;
}

/* The daemon leaves [remote_write] to a child. The JSON is syscheck's, which reads it itself. */
static int list(const struct plan *plan, bool json)
{
    static struct remote_settings remote;
    struct errtext err;
    if (!json && remote_settings_load(&remote, &plan->settings, &err) != 0)
        return text_complain("%s", err.text);
    output_plan(plan, json);
    return EXIT_SUCCESS;
}

static int collect(const struct collector_options *options)
{
    static struct plan plan;
    struct errtext err;
    const enum plan_result result = plan_make(&plan, options, &err);
    /* Whoever names collectors for one run wants just those. */
    const bool obeys_once = options->once && !*options->chosen;
    if (result == PLAN_MADE && obeys_once)
        bulletin_run_here(&plan);
    if (result == PLAN_MADE && (obeys_once || options->list))
        duty_apply_once(&plan);
    int status = EXIT_SUCCESS;
    if (result == PLAN_BAD_USAGE)
        status = cli_misuse(COLLECTOR_COMMAND, "%s", err.text);
    else if (result == PLAN_BAD_SETTINGS)
        status = text_complain("%s", err.text);
    else if (options->list)
        status = list(&plan, options->json);
    else
        status = scheduler_run(&plan, options);
    plan_clear(&plan);
    return status;
}

static int run(const struct collector_options *options)
{
    if (options->root) {
        source_set_root(options->root);
        if (access(options->root, X_OK) != 0)
            return text_complain("cannot read %s: %s", options->root, strerror(errno));
    }
    return options->hand_over ? hand_over(options) : collect(options);
}

int main(int argc, char **argv)
{
    install_locate(INSTALLED_COLLECTOR, NULL);
    /* A limit on file size then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    /* orders.json is obeyed, so it is for its owner to write whatever the caller's umask. */
    umask(umask(0) | S_IWGRP | S_IWOTH);
    if (same(argv[1], "import"))
        return cli_finish(command_import(argc - 1, argv + 1));
    if (same(argv[1], "db"))
        return cli_finish(command_db(argc - 1, argv + 1));
    if (same(argv[1], "probe"))
        return cli_finish(command_orders(argc - 1, argv + 1));
    if (same(argv[1], "monitor"))
        return cli_finish(command_monitor(argc - 1, argv + 1));
    /* For make metrics. */
    if (argc == 2 && same(argv[1], "--markdown")) {
        system_print_reference();
        return cli_finish(EXIT_SUCCESS);
    }
    struct collector_options options;
    const int status = options_parse(&options, argc, argv);
    return cli_finish(status == CLI_PROCEED ? run(&options) : status);
}
