/* syscheck.c - nomad syscheck: whether this host has what nomad needs, and is set up rightly. */
#include "config.h"

#include "common/cli.h"
#include "common/text.h"
#include "reporter/commands/commands.h"
#include "reporter/syscheck/checkup.h"

#include <unistd.h>

#define COMMAND "nomad syscheck"

enum { FIRST_TEXT = 256 };

static const char help[] =
    "Usage: " COMMAND " [OPTION...]\n"
    "Checks this host's installation, Slurm, the spool, the database and the\n"
    "collector, and says how to fix what is wrong. It changes nothing. Run it as the\n"
    "account that runs the collector. The exit status is 1 if a check failed.\n\n"
    "  --config FILE   the settings to read, in place of the installed nomad.toml\n"
    "  --spool DIR     the collector's spool\n"
    "  --db FILE       the collector's database\n"
    "  --node NAME     the collector's name for this host\n"
    "  --cluster NAME  and for its cluster\n"
    "  --send URL,..., --listen ADDR:PORT, --token-file FILE, --munge-socket PATH\n"
    "                  as the collector is given them\n"
    "  --no-plugin     this site uses only nomad monitor or accounting\n"
    "  --json          print JSON\n";

static int report(struct checkup *checkup, const struct settings_flags *flags, bool json)
{
    struct settings settings;
    checkup->findings = cJSON_CreateArray();
    check_settings(checkup, &settings, flags);
    check_host(checkup);
    check_slurm(checkup);
    checkup->plugin_is_optional = checkup->plugin_is_optional || checkup_knows_monitor(checkup);
    check_plugin(checkup);
    check_epilog(checkup);
    check_spool(checkup);
    check_database(checkup);
    check_places(checkup);
    check_tree(checkup);
    check_services(checkup);
    check_server(checkup);
    cJSON_Delete(checkup->slurm);
    cJSON_Delete(checkup->plan);

    cJSON *document = checkup_document(checkup);
    char *text = json_format(document);
    int status = json_get_figure(document, "failures") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!text)
        status = text_complain("out of memory");
    else if (json)
        fputs(text, stdout);
    else
        checkup_print(document, stdout, text_env_is_utf8(environ));
    free(text);
    cJSON_Delete(document);
    return status;
}

int command_syscheck(int argc, char **argv)
{
    struct settings_flags flags = {0};
    /* Only passed on to the collector. */
    const char *parents = NULL, *address = NULL, *token_file = NULL, *munge_socket = NULL;
    const struct {
        const char *flag, **value;
    } texts[] = {
        {"--config", &flags.file}, {"--spool", &flags.spool},     {"--db", &flags.database},
        {"--node", &flags.node},   {"--cluster", &flags.cluster}, {"--send", &parents},
        {"--listen", &address},    {"--token-file", &token_file}, {"--munge-socket", &munge_socket},
    };
    _Static_assert(2 * ARRAY_SIZE(texts) <= CHECKUP_MAX_WORDS, "each needs two words");
    struct option names[ARRAY_SIZE(texts) + 4] = {
        [ARRAY_SIZE(texts)] = {.name = "no-plugin", .val = 'p'},
        {.name = "json", .val = 'j'},
        {.name = "help", .val = 'h'}};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        names[i] = (struct option){texts[i].flag + strlen("--"), required_argument, NULL,
                                   FIRST_TEXT + (int)i};
    struct checkup checkup = {0};
    bool json = false;
    for (int code; (code = getopt_long(argc, argv, ":h", names, NULL)) != -1;) {
        if (code == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (code >= FIRST_TEXT && !*optarg)
            return cli_misuse(COMMAND, "%s needs a value", texts[code - FIRST_TEXT].flag);
        if (code >= FIRST_TEXT)
            *texts[code - FIRST_TEXT].value = optarg;
        else if (code == 'p')
            checkup.plugin_is_optional = true;
        else if (code == 'j')
            json = true;
        else
            return cli_bad_option(COMMAND, code, argv);
    }
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]);
    for (size_t i = 0, count = 0; i < ARRAY_SIZE(texts); i++) {
        if (*texts[i].value) {
            checkup.words[count++] = texts[i].flag;
            checkup.words[count++] = *texts[i].value;
        }
    }
    return report(&checkup, &flags, json);
}
