/* advise.c - nomad advise: what a repeated job should ask for, going by its earlier runs. */
#include "config.h"

#include "common/cli.h"
#include "common/settings.h"
#include "common/text.h"
#include "reporter/advise/backtest.h"
#include "reporter/advise/document.h"
#include "reporter/advise/history.h"
#include "reporter/client/question.h"
#include "reporter/client/transcript.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "reporter/demo/notice.h"
#include "reporter/render/advise_text.h"
#include "sql/clusters.h"

#include <sys/stat.h>
#include <unistd.h>

#define COMMAND "nomad advise"

struct options {
    struct settings_flags settings;
    struct question question;
    struct rerun_query query;
    const char *backtest;
    bool json;
};

static const char help[] =
    "Usage: " COMMAND " [OPTION...] ID | --name NAME | --backtest FILE\n"
    "Gives #SBATCH lines for the next run of a job, an array or a workflow's rule,\n"
    "where the same user's earlier runs justify a change.\n\n"
    "  --name NAME      the latest job with a name like this, or of this rule\n"
    "  --user USER      this user's, for admins and coordinators\n"
    "  --cluster NAME   this cluster's, where the database has several\n"
    "  --backtest FILE  write as CSV the advice that each job would have had when\n"
    "                   it was submitted, and show how that would have turned out\n"
    "  --db FILE        the database to read\n"
    "  --config FILE    read this instead of nomad.toml\n"
    "  --json           print JSON\n";

static int check_options(const struct options *options)
{
    const struct rerun_query *query = &options->query;
    if (!!query->id + !!query->name + !!options->backtest != 1)
        return cli_misuse(COMMAND, "give one of a job id, --name and --backtest");
    if (same(query->id, "") || same(query->name, "") || same(options->backtest, ""))
        return cli_misuse(COMMAND, "the %s is empty", query->id ? "job id" : "name");
    if (options->backtest && query->user)
        return cli_misuse(COMMAND, "--backtest replays every user's jobs, and takes no --user");
    return CLI_PROCEED;
}

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option table[] = {
        {"name", .text = &options->query.name},
        {"user", .text = &options->query.user},
        {"cluster", .text = &options->query.cluster},
        {"backtest", .text = &options->backtest, .is_path = true},
        REPORTING_OPTIONS(options),
        {0},
    };
    const int status = question_parse(&options->question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (argc - optind > 1)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" after the job id", argv[optind + 1]);
    options->query.id = options->question.operand = argv[optind];
    return check_options(options);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Returns the status to exit with, or CLI_PROCEED where the user's copy of their history may yet
 * do. */
static int ask_server(const struct options *options, const struct settings *settings)
{
    struct errtext err;
    cJSON *transcript = question_ask(&options->question, settings, &err);
    const int status =
        transcript ? transcript_replay(transcript, stdout, stderr) : text_complain("%s", err.text);
    const bool goes_on = !transcript && *settings->history_dir;
    cJSON_Delete(transcript);
    return goes_on ? CLI_PROCEED : status;
}

int command_advise(int argc, char **argv)
{
    struct options options = {.question.command = "advise"};
    int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    if (options.backtest && is_same_file(options.backtest, settings.database))
        return cli_misuse(COMMAND, "--backtest names the file to write, and that is the database");
    if (!options.backtest && question_is_needed(&settings, &options.settings))
        status = ask_server(&options, &settings);
    if (status != CLI_PROCEED)
        return status;
    struct store *store = demo_notice(history_open(&settings, &options.settings, &err));
    if (!store && options.backtest && question_is_needed(&settings, &options.settings))
        return text_complain("--backtest needs the database, which the server does not hand out");
    if (options.backtest)
        store = store_narrow(store, options.query.cluster, &err);
    if (!store)
        return text_complain("%s", err.text);
    cJSON *document = options.backtest ? backtest_run(store, options.backtest, &err)
                                       : advise_document(store, &options.query, &err);
    store_close(store);
    reporting_print_f *print = options.backtest ? advise_text_print_backtest : advise_text_print;
    return reporting_finish(document, options.json ? NULL : print, &err);
}
