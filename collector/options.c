#include "config.h"

#include "collector/options.h"
#include "common/cli.h"
#include "common/text.h"

#include <stdlib.h>

#define MIN_INTERVAL 0.01
#define MAX_INTERVAL 86400.0

static const char help[] =
    "Usage: " COLLECTOR_COMMAND " --once|-i SECONDS|--hand-over [OPTION...]\n"
    "Moves the records of finished jobs from the spool into the database.\n"
    "nomad-collector is the same program.\n\n"
    "  --once                  collect, and exit\n"
    "  -i, --interval SECONDS  collect this often, until SIGTERM or SIGINT\n"
    "  --hand-over             for the Epilog: mark the records of SLURM_JOB_ID on\n"
    "                          SLURMD_NODENAME as done; opens no database\n"
    "  --spool DIR             the spool (or NOMAD_SPOOL)\n"
    "  --db FILE               the database, created if missing (or NOMAD_DB)\n"
    "  --config FILE           the settings file (or NOMAD_CONFIG)\n"
    "  --json                  print what was done as a line of JSON\n";

static int take_interval(struct collector_options *options, const char *text)
{
    options->interval = text_to_number(text);
    if (options->interval >= MIN_INTERVAL && options->interval <= MAX_INTERVAL)
        return OPTIONS_PROCEED;
    return cli_misuse(COLLECTOR_COMMAND, "-i takes from %g to %g seconds, not \"%.40s\"",
                      MIN_INTERVAL, MAX_INTERVAL, text);
}

static int take_path(const char **path, const char *option, const char *text)
{
    *path = text;
    return *text ? OPTIONS_PROCEED : cli_misuse(COLLECTOR_COMMAND, "%s needs a value", option);
}

static int take_option(struct collector_options *options, int code, char **argv)
{
    switch (code) {
    case 'o':
        options->once = true;
        return OPTIONS_PROCEED;
    case 'i':
        return take_interval(options, optarg);
    case 'e':
        options->hand_over = true;
        return OPTIONS_PROCEED;
    case 's':
        return take_path(&options->settings.spool, "--spool", optarg);
    case 'd':
        return take_path(&options->settings.database, "--db", optarg);
    case 'c':
        return take_path(&options->settings.file, "--config", optarg);
    case 'j':
        options->json = true;
        return OPTIONS_PROCEED;
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    case 'v':
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    default:
        return cli_bad_option(COLLECTOR_COMMAND, code, argv);
    }
}

int options_parse(struct collector_options *options, int argc, char **argv)
{
    static const struct option names[] = {
        {"once", no_argument, NULL, 'o'},      {"interval", required_argument, NULL, 'i'},
        {"hand-over", no_argument, NULL, 'e'}, {"spool", required_argument, NULL, 's'},
        {"db", required_argument, NULL, 'd'},  {"config", required_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},      {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},   {0},
    };
    *options = (struct collector_options){0};
    for (int code; (code = getopt_long(argc, argv, ":hi:", names, NULL)) != -1;) {
        const int status = take_option(options, code, argv);
        if (status != OPTIONS_PROCEED)
            return status;
    }
    if (optind < argc)
        return cli_misuse(COLLECTOR_COMMAND, "unexpected \"%.40s\"", argv[optind]);
    if (options->once + options->hand_over + (options->interval > 0) != 1)
        return cli_misuse(COLLECTOR_COMMAND, "give one of --once, -i SECONDS and --hand-over");
    return OPTIONS_PROCEED;
}
