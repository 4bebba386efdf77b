/* syscheck.c - nomad syscheck: whether this host has what nomad needs, and is set up rightly. */
#include "config.h"

#include "common/cli.h"
#include "common/install.h"
#include "reporter/commands/commands.h"
#include "reporter/syscheck/checkup.h"

#include <unistd.h>

#define COMMAND "nomad syscheck"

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
    int status = json_get_figure(document, "failures") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!json)
        checkup_print(document);
    else if (json_print(document) != EXIT_SUCCESS)
        status = EXIT_FAILURE;
    cJSON_Delete(document);
    return status;
}

/* The collector knows the forms of its addresses, and checks them before it tells its version. */
static int check_addresses(const struct checkup *checkup)
{
    enum { PATIENCE_SECONDS = 20 };
    cJSON *answer;
    struct errtext err;
    const int result =
        checkup_ask(checkup, INSTALLED_COLLECTOR, "--version", PATIENCE_SECONDS, &answer, &err);
    cJSON_Delete(answer);
    const char *hint = result == 0 ? NULL : strstr(err.text, "; see \"");
    return hint ? cli_misuse(COMMAND, "%.*s", (int)(hint - err.text), err.text) : CLI_PROCEED;
}

int command_syscheck(int argc, char **argv)
{
    struct settings_flags flags = {0};
    struct checkup checkup = {0};
    const char *send = NULL, *listen = NULL, *token_file = NULL, *munge_socket = NULL;
    bool json = false;
    const struct cli_option table[] = {
        {"config", .text = &flags.file},
        {"spool", .text = &flags.spool},
        {"db", .text = &flags.database},
        {"node", .text = &flags.node},
        {"cluster", .text = &flags.cluster},
        {"send", .text = &send},
        {"listen", .text = &listen},
        {"token-file", .text = &token_file},
        {"munge-socket", .text = &munge_socket},
        {"no-plugin", .flag = &checkup.plugin_is_optional},
        {"json", .flag = &json},
        {0},
    };
    const int status = cli_parse(
        &(struct cli){COMMAND, help, .options = table, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]);
    /* Those that have a value come first, and are the collector's. */
    char spelled[CHECKUP_MAX_WORDS / 2][32];
    for (size_t i = 0, count = 0; i < ARRAY_SIZE(spelled) && table[i].text; i++) {
        if (*table[i].text) {
            snprintf(spelled[i], sizeof(spelled[i]), "--%s", table[i].name);
            checkup.words[count++] = spelled[i];
            checkup.words[count++] = *table[i].text;
        }
    }
    if ((send || listen) && check_addresses(&checkup) != CLI_PROCEED)
        return EXIT_USAGE;
    return report(&checkup, &flags, json);
}
