/* main.c - nomad-collector: does the chosen work, and says what it did. */
#include "config.h"

#include "collector/drain.h"
#include "collector/handover.h"
#include "collector/options.h"
#include "collector/stop.h"
#include "collector/sweep.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/text.h"
#include "common/units.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void print_count(size_t count, const char *what)
{
    if (count > 0)
        printf("; %zu %s", count, what);
}

static void print_tally(const struct tally *tally, const char *database, bool json)
{
    if (json) {
        printf("{\"stored\": %zu, \"duplicates\": %zu, \"damaged\": %zu, \"running\": %zu, "
               "\"stuck\": %zu}\n",
               tally->stored, tally->duplicates, tally->damaged, tally->running, tally->stuck);
        return;
    }
    printf("Stored %s in %s", units_count((double)tally->stored, "record").text, database);
    print_count(tally->duplicates, "already there");
    print_count(tally->damaged, "damaged");
    print_count(tally->running, "still being written");
    print_count(tally->stuck, "stuck in the spool");
    puts(".");
}

static int collect(const struct collector_options *options, const struct settings *settings)
{
    struct errtext err;
    struct tally tally;
    const bool drained = drain_spool(settings, &tally, &err) == 0;
    /* A loop keeps quiet while there is nothing to do. */
    if (tally.stored + tally.duplicates + tally.damaged > 0 || (drained && options->once))
        print_tally(&tally, settings->database, options->json);
    fflush(stdout);
    if (!drained)
        return text_complain("%s; what was not stored stays in the spool", err.text);
    if (sweep_run_folder(settings->spool, &err) < 0)
        return text_complain("%s", err.text);
    return tally.stuck > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A cycle that fails has said why, and the next one tries again. */
static int collect_until_stopped(const struct collector_options *options,
                                 const struct settings *settings)
{
    stop_listen();
    double next;
    do {
        next = clock_now() + options->interval;
        collect(options, settings);
    } while (!stop_wait(next - clock_now()));
    return EXIT_SUCCESS;
}

static int hand_over(const struct collector_options *options, const struct settings *settings)
{
    const char *job = text_env(environ, "SLURM_JOB_ID");
    if (!job)
        return cli_misuse(COLLECTOR_COMMAND, "--hand-over needs SLURM_JOB_ID, as in an Epilog");
    struct errtext err;
    const int moved =
        handover_job(settings->spool, job, text_env(environ, "SLURMD_NODENAME"), &err);
    if (moved < 0)
        return text_complain("%s", err.text);
    if (options->json)
        printf("{\"handed_over\": %d}\n", moved);
    else
        printf("Handed over %s.\n", units_count(moved, "record").text);
    return EXIT_SUCCESS;
}

static int run(const struct collector_options *options)
{
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options->settings, &err) != 0)
        return text_complain("%s", err.text);
    if (options->hand_over)
        return hand_over(options, &settings);
    return options->once ? collect(options, &settings) : collect_until_stopped(options, &settings);
}

int main(int argc, char **argv)
{
    install_locate(INSTALLED_COLLECTOR, NULL);
    /* A limit on file size then fails a write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    struct collector_options options;
    const int status = options_parse(&options, argc, argv);
    return cli_finish(status == OPTIONS_PROCEED ? run(&options) : status);
}
