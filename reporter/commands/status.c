/* status.c - nomad status: the cluster at a glance. */
#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/settings.h"
#include "common/text.h"
#include "reporter/client/question.h"
#include "reporter/client/transcript.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "reporter/render/runs_text.h"
#include "reporter/render/status_text.h"
#include "reporter/status/document.h"
#include "sql/recall/recall.h"

#include <unistd.h>

#define COMMAND "nomad status"
#define DEFAULT_INTERVAL 10
#define DEFAULT_RUNS 22
#define MAX_RUNS 100000

struct options {
    struct settings_flags settings;
    struct question question;
    struct status_query query;
    bool all, json, log, watch;
    double interval;
};

/* clang-format off */
static const char help[] =
    "Usage: " COMMAND " [OPTION...]\n"
    "Shows on one screen what the collectors last stored: nodes, queue, disks, GPUs,\n"
    "recent jobs, and collectors that are silent or failing.\n\n"
    "  -w, --watch             show it afresh every " CLI_SPELL(DEFAULT_INTERVAL)
    " seconds, until interrupted\n"
    "  -i, --interval SECONDS  watch at this interval\n"
    "  --all                   cut no list and no line short\n"
    "  --log                   list the collectors' last " CLI_SPELL(DEFAULT_RUNS)
    " runs instead\n"
    "  --limit N               list their last N\n"
    "  --cluster NAME          this cluster, where the database has several\n"
    "  --db FILE               the database to read\n"
    "  --config FILE           read this instead of nomad.toml\n"
    "  --json                  print JSON; when watching, one line each time\n";
/* clang-format on */

static int parse_options(struct options *options, int argc, char **argv)
{
    const char *interval = CLI_SPELL(DEFAULT_INTERVAL), *limit = CLI_SPELL(DEFAULT_RUNS);
    const struct cli_option table[] = {
        {"watch", .flag = &options->watch, .letter = 'w'},
        {"interval", .text = &interval, .flag = &options->watch, .letter = 'i'},
        {"all", .flag = &options->all},
        {"cluster", .text = &options->query.cluster},
        {"log", .flag = &options->log},
        {"limit", .text = &limit, .flag = &options->log},
        REPORTING_OWN_CLUSTER(options),
        REPORTING_OPTIONS(options),
        {0},
    };
    const int status = question_parse(&options->question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    options->interval = text_to_number(interval);
    if (!(options->interval >= 0.1 && options->interval <= 86400))
        return cli_misuse(COMMAND, "the interval is 0.1 to 86400 seconds, not \"%.40s\"", interval);
    options->query.runs = (double)text_to_count(limit, MAX_RUNS);
    if (options->query.runs == 0)
        return cli_misuse(COMMAND, "the limit is 1 to %d runs, not \"%.40s\"", MAX_RUNS, limit);
    return optind < argc ? cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]) : CLI_PROCEED;
}

static int print(const struct options *options, const cJSON *document)
{
    if (options->json)
        return options->watch ? json_print_line(document) : json_print(document);
    const struct page page = page_of_stdout();
    if (options->log)
        runs_text_print(&page, document, options->all);
    else
        status_text_print(&page, document, options->all);
    return EXIT_SUCCESS;
}

static int show_from_server(const struct options *options, const struct settings *settings,
                            const char *before)
{
    struct errtext err;
    cJSON *transcript = question_ask(&options->question, settings, &err);
    if (!transcript)
        return text_complain("%s", err.text);
    const int status = transcript_exit_status(transcript);
    if (status == EXIT_SUCCESS)
        fputs(before, stdout);
    if (options->json && options->watch) {
        cJSON *document = transcript_document(transcript, stderr);
        if (document)
            print(options, document);
        cJSON_Delete(document);
    } else {
        transcript_replay(transcript, stdout, stderr);
    }
    cJSON_Delete(transcript);
    return status;
}

/* The database is opened each time, so that a watch outlasts its restoration from a backup. */
static int show(const struct options *options, const struct settings *settings, const char *before)
{
    if (question_is_needed(settings, &options->settings))
        return show_from_server(options, settings, before);
    struct errtext err;
    struct store *store = recall_open(settings, STORE_READ, &err);
    cJSON *document = NULL;
    if (store)
        document = (options->log ? status_document_of_runs
                                 : status_document)(store, &options->query, &err);
    store_close(store);
    if (!document)
        return text_complain("%s", err.text);
    fputs(before, stdout);
    const int status = print(options, document);
    cJSON_Delete(document);
    return status;
}

/* Only the first failure ends it. */
static int watch(const struct options *options, const struct settings *settings)
{
    static char screenful[1 << 16];
    /* Written at once, a new screen does not flicker. */
    setvbuf(stdout, screenful, _IOFBF, sizeof(screenful));
    const bool redraws = !options->json && isatty(STDOUT_FILENO) && !same(getenv("TERM"), "dumb");
    const char *clear = redraws ? "\033[H\033[J" : "";
    if (show(options, settings, clear) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    while (fflush(stdout) == 0) {
        clock_sleep(options->interval);
        show(options, settings, redraws || options->json ? clear : "\n");
    }
    return EXIT_FAILURE;
}

int command_status(int argc, char **argv)
{
    struct options options = {.question.command = "status"};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    options.query.own_cluster = settings.cluster;
    question_add(&options.question, "own-cluster", settings.cluster);
    return options.watch ? watch(&options, &settings) : show(&options, &settings, "");
}
