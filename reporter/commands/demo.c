/* demo.c - nomad demo: a made-up site to try the reports on. */
#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/commands/commands.h"
#include "reporter/demo/folder.h"

#define COMMAND "nomad demo"
/* 1 January 2000 and 2100. */
#define EARLIEST 946684800.0
#define LATEST 4102444800.0

static const char help[] =
    "Usage: " COMMAND " [OPTION...] DIR\n"
    "Builds a made-up site with three full years and the current one in DIR, which\n"
    "must be new or empty, and prints the commands to try. It needs no Slurm or root.\n\n"
    "  --seed N      build another site; the same number gives the same one (default: 1)\n"
    "  --until DATE  end its history then, and not now\n";

struct options {
    double seed, until;
};

static int parse_options(struct options *options, int argc, char **argv)
{
    const char *seed = "1", *until = NULL;
    const struct cli_option table[] = {
        {"seed", .text = &seed},
        {"until", .text = &until},
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    options->seed = text_to_number(seed);
    if (!(options->seed >= 0 && options->seed <= UINT32_MAX) || fmod(options->seed, 1) > 0)
        return cli_misuse(COMMAND, "--seed needs a whole number, not \"%.40s\"", seed);
    options->until = until ? units_parse_date(until, false) : clock_read(CLOCK_REALTIME);
    if (until && !(options->until >= EARLIEST && options->until < LATEST))
        return cli_misuse(COMMAND, "--until needs a date such as 2026-03-01, not \"%.40s\"", until);
    if (argc - optind != 1 || !*argv[optind])
        return cli_misuse(COMMAND, "name one folder to build the site in");
    return CLI_PROCEED;
}

int command_demo(int argc, char **argv)
{
    struct options options = {0};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err = {"out of memory"};
    struct demo_site *site = demo_site_create((uint32_t)options.seed, options.until);
    const int result = site ? demo_write_folder(argv[optind], site, &err) : -1;
    if (result == 0)
        demo_write_guide(stdout, site, argv[optind]);
    demo_site_destroy(site);
    return result == 0 ? EXIT_SUCCESS : text_complain("%s", err.text);
}
