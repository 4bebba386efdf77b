#include "config.h"

#include "collector/options.h"
#include "collector/tree/address.h"
#include "common/cli.h"
#include "common/settings_options.h"
#include "common/text.h"

#include <stdlib.h>

static const char help[] =
    "Usage: " COLLECTOR_COMMAND " --once|-i SECONDS|--list|--hand-over [OPTION...]\n"
    "Stores this node's figures, Slurm's queue, nodes and accounting, and the records\n"
    "of finished jobs in the database. nomad-collector is the same program.\n\n"
    "  --once                  run each collector once, and exit\n"
    "  -i, --interval SECONDS  run them this often, unless one has its own interval,\n"
    "                          until SIGTERM or SIGINT; SIGHUP reloads the settings\n"
    "  --list                  check the settings, and show what would run how often\n"
    "  --hand-over             for the Epilog: mark the records of SLURM_JOB_ID on\n"
    "                          SLURMD_NODENAME as done; opens no database\n"
    "  -C, --collectors NAME,...\n"
    "                          run just these, even if they are off\n"
    "  --node NAME             this node's name, if not slurm.conf's or the host's\n"
    "  --cluster NAME          its cluster's name, if not slurm.conf's\n"
    "  --send URL,...          send all to the first of these relays or hubs that\n"
    "                          answers, in place of storing it\n"
    "  --listen ADDR:PORT      take what other hosts send: as a relay with --send,\n"
    "                          and else as the hub\n"
    "  --token-file FILE       the token to show or to ask for, in place of MUNGE\n"
    "  --munge-socket PATH     munged's socket, if not the usual one\n"
    "  --metrics ADDR:PORT     with -i: serve this host's latest samples at /metrics\n"
    "  --root DIR              read /proc and /sys under DIR\n"
    "  --spool DIR             the spool (or NOMAD_SPOOL)\n"
    "  --db FILE               the database, created if missing (or NOMAD_DB)\n"
    "  --config FILE           the settings file (or NOMAD_CONFIG)\n"
    "  --json                  print what was done as a line of JSON\n";

static int take_interval(void *owner, const char *text, struct errtext *err)
{
    struct collector_options *options = owner;
    options->interval = text_to_number(text);
    if (options->interval >= SETTINGS_MIN_INTERVAL && options->interval <= SETTINGS_MAX_INTERVAL)
        return 0;
    return errtext_set(err, "-i takes from %g to %g seconds, not \"%.40s\"", SETTINGS_MIN_INTERVAL,
                       SETTINGS_MAX_INTERVAL, text);
}

static int take_names(void *owner, const char *names, struct errtext *err)
{
    struct collector_options *options = owner;
    const size_t used = strlen(options->chosen), room = sizeof(options->chosen) - used;
    if (!names[strspn(names, OPTIONS_NAME_SEPARATORS)])
        return errtext_set(err, "-C needs a collector's name; --list shows them");
    if ((size_t)snprintf(options->chosen + used, room, "%s,", names) >= room)
        return errtext_set(err, "-C has too many names: over %zu bytes",
                           sizeof(options->chosen) - 2);
    return 0;
}

static int take_parents(void *owner, const char *urls, struct errtext *err)
{
    struct collector_options *options = owner;
    char list[sizeof(options->parents)];
    if (snprintf(list, sizeof(list), "%s", urls) >= (int)sizeof(list))
        return errtext_set(err, "--send takes up to %d URLs", TREE_MAX_PARENTS);
    const char *url = strtok(list, OPTIONS_NAME_SEPARATORS);
    if (!url)
        return errtext_set(err, "--send needs a URL, such as http://hub:8426");
    for (; url; url = strtok(NULL, OPTIONS_NAME_SEPARATORS)) {
        const size_t used = strlen(options->parents), room = sizeof(options->parents) - used;
        char tidy[TREE_URL_SIZE];
        if (address_tidy_url(tidy, url, err) != 0)
            return errtext_set(err, "--send: %s", err->text);
        if ((size_t)snprintf(options->parents + used, room, "%s,", tidy) >= room)
            return errtext_set(err, "--send takes up to %d URLs", TREE_MAX_PARENTS);
    }
    options->tree.send = options->parents;
    return 0;
}

static int check_listen(void *owner, const char *address, struct errtext *err)
{
    (void)owner;
    char tidy[TREE_URL_SIZE];
    return address_tidy_listen(tidy, address, err) == 0
               ? 0
               : errtext_set(err, "--listen: %s", err->text);
}

static int take_metrics(void *metrics, const char *address, struct errtext *err)
{
    return address_tidy_listen(metrics, address, err) == 0
               ? 0
               : errtext_set(err, "--metrics: %s", err->text);
}

int options_parse(struct collector_options *options, int argc, char **argv)
{
    *options = (struct collector_options){0};
    bool version = false;
    const struct cli_option list[] = {
        {"once", .flag = &options->once},
        {"interval", .take = take_interval, .owner = options, .letter = 'i'},
        {"list", .flag = &options->list},
        {"hand-over", .flag = &options->hand_over},
        {"collectors", .take = take_names, .owner = options, .letter = 'C'},
        {"node", .text = &options->settings.node},
        {"cluster", .text = &options->settings.cluster},
        {"send", .take = take_parents, .owner = options},
        {"listen", .text = &options->tree.listen, .take = check_listen},
        {"token-file", .text = &options->tree.token_file},
        {"munge-socket", .text = &options->tree.munge_socket},
        {"metrics", .take = take_metrics, .owner = options->metrics},
        {"root", .text = &options->root},
        {"spool", .text = &options->settings.spool},
        SETTINGS_OPTIONS(&options->settings),
        {"json", .flag = &options->json},
        {"version", .flag = &version},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COLLECTOR_COMMAND, help, list, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (version) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    if (optind < argc)
        return cli_misuse(COLLECTOR_COMMAND, "unexpected \"%.40s\"", argv[optind]);
    if (options->once + options->hand_over + (options->interval > 0 || options->list) != 1)
        return cli_misuse(COLLECTOR_COMMAND,
                          "give one of --once, -i SECONDS, --list and --hand-over");
    if (*options->metrics && (options->once || options->hand_over))
        return cli_misuse(COLLECTOR_COMMAND, "--metrics needs -i SECONDS");
    options->tree.interval = options->interval;
    return CLI_PROCEED;
}
