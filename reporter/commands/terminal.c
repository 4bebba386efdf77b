/* terminal.c - nomad terminal: runs a command as it would run in a user's terminal, and prints its
 * transcript. The server runs it, for the routes of that name. */
#include "config.h"

#include "common/cause.h"
#include "common/cli.h"
#include "common/text.h"
#include "common/visitor.h"
#include "reporter/advise/history.h"
#include "reporter/client/transcript.h"
#include "reporter/client/zone.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "reporter/job/served.h"

#define COMMAND "nomad terminal"

static const char help[] =
    "Usage: " COMMAND " COMMAND [OPTION...]\n"
    "Prints as JSON what a command prints, for \"nomad serve\". Besides the command's\n"
    "own options it takes --zone=NAME, --zone-rule=RULE, --utf8 and --operand=WORD.\n";

typedef int command_f(int argc, char **argv);

/* For history_add_served(). */
static int command_history(int argc, char **argv)
{
    struct settings_flags flags = {0};
    const struct cli_option table[] = {SETTINGS_OPTIONS(&flags), {0}};
    if (cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv) != CLI_PROCEED)
        return EXIT_USAGE;
    struct errtext err = {"that describes no job"};
    cJSON *described = argv[optind] ? cJSON_Parse(argv[optind]) : NULL;
    const bool is_job = json_get_text(json_get(described, "run"), "state");
    cJSON *rulings = is_job ? history_rulings(described, &flags, &err) : NULL;
    const int status = rulings ? json_print(rulings) : text_complain("%s", err.text);
    cJSON_Delete(rulings);
    cJSON_Delete(described);
    return status;
}

/* An operand comes from a client, so none of these may take it for a path. */
static const struct command {
    const char *name;
    command_f *run;
    bool has_operand;
} commands[] = {
    {"job", served_command_lookup, true}, {"history", command_history, true},
    {"jobs", command_jobs, false},        {"stats", command_stats, false},
    {"advise", command_advise, true},     {"status", command_status, false},
    {"disk", command_disk, false},        {"similarity", command_similarity, true},
};

struct terminal {
    const char *zone, *rule;
    char *operand;
    bool utf8;
};

/* Moves the command's own words to the front. Returns how many there are. */
static int take_options(struct terminal *terminal, int argc, char **argv)
{
    int kept = 1;
    for (int i = 1; i < argc; i++) {
        if (after_prefix(argv[i], "--zone="))
            terminal->zone = strchr(argv[i], '=') + 1;
        else if (after_prefix(argv[i], "--zone-rule="))
            terminal->rule = strchr(argv[i], '=') + 1;
        else if (after_prefix(argv[i], "--operand="))
            terminal->operand = strchr(argv[i], '=') + 1;
        else if (same(argv[i], "--utf8"))
            terminal->utf8 = true;
        else
            argv[kept++] = argv[i];
    }
    return kept;
}

static int transcribe(const struct command *command, int argc, char **argv)
{
    struct terminal terminal = {.zone = "", .rule = ""};
    int count = take_options(&terminal, argc, argv);
    if (!zone_adopt(terminal.zone, terminal.rule))
        return cli_misuse(COMMAND, "that is not a time zone's name or rule");
    if (terminal.operand && !command->has_operand)
        return cli_misuse(COMMAND, "%s takes no operand", command->name);
    visitor_grant_terminal();
    setenv("LC_ALL", terminal.utf8 ? "C.UTF-8" : "C", 1);
    char **words = calloc((size_t)count + 3, sizeof(*words));
    if (!words || transcript_begin() != 0) {
        free(words);
        return text_complain("out of memory");
    }
    memcpy(words, argv, (size_t)count * sizeof(*words));
    if (terminal.operand) {
        words[count++] = "--";
        words[count++] = terminal.operand;
    }
    const int status = command->run(count, words);
    free(words);
    /* What is wrong with the server's host is for its log. */
    if (status == EXIT_FAILURE && cause_exit_status() == CAUSE_SITE) {
        transcript_abandon();
        return EXIT_FAILURE;
    }
    transcript_end(status);
    return EXIT_SUCCESS;
}

int command_terminal(int argc, char **argv)
{
    if (same(argv[1], "--help")) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (same(argv[1], commands[i].name))
            return transcribe(&commands[i], argc - 1, argv + 1);
    }
    return cli_misuse(COMMAND, "the server runs no such command");
}
