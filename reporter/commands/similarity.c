/* similarity.c - nomad similarity: a job's nearest jobs, or the clusters of all. */
#include "config.h"

#include "common/cli.h"
#include "common/settings.h"
#include "common/text.h"
#include "reporter/analysis/document.h"
#include "reporter/analysis/nearest.h"
#include "reporter/client/question.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "reporter/demo/notice.h"
#include "reporter/render/similarity_text.h"
#include "sql/clusters.h"
#include "sql/recall/recall.h"

#include <unistd.h>

#define COMMAND "nomad similarity"

enum { MAX_RUN = 1000000 };

struct options {
    struct settings_flags settings;
    struct question question;
    struct run_query query;
    size_t limit;
    bool json;
};

static const char help[] =
    "Usage: " COMMAND " [OPTION...] [ID]\n"
    "Shows the jobs that are most like job ID, why, and how they ended. Without ID,\n"
    "shows the clusters of like jobs, and the jobs that fit none.\n\n"
    "  --limit N       this many nearest jobs, up to 100, and not 10\n"
    "  --run N         this run of a job that ran several times, and not the last\n"
    "  --cluster NAME  the Slurm cluster that ID is of; without ID, only its jobs\n"
    "  --db FILE       the database to read\n"
    "  --config FILE   read this instead of nomad.toml\n"
    "  --json          print JSON\n";

static int parse_options(struct options *options, int argc, char **argv)
{
    const char *limit = NULL, *run = NULL;
    const struct cli_option table[] = {
        {"limit", .text = &limit},
        {"run", .text = &run},
        {"cluster", .text = &options->query.cluster},
        REPORTING_OPTIONS(options),
        {0},
    };
    const int status = question_parse(&options->question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    options->limit = text_to_count(limit, NEAREST_MAX);
    if (limit && !options->limit)
        return cli_misuse(COMMAND, "--limit takes a number from 1 to %d", NEAREST_MAX);
    options->query.number = text_to_count(run, MAX_RUN);
    if (run && !options->query.number)
        return cli_misuse(COMMAND, "--run takes a number; 1 is the first run");
    if (argc - optind > 1)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" after the job's id", argv[optind + 1]);
    options->query.id = options->question.operand = argv[optind];
    if (!options->query.id && (options->limit || options->query.number))
        return cli_misuse(COMMAND, "--limit and --run need a job's id");
    return same(argv[optind], "") ? cli_misuse(COMMAND, "the job's id is empty") : CLI_PROCEED;
}

int command_similarity(int argc, char **argv)
{
    struct options options = {.question.command = "similarity"};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    if (question_is_needed(&settings, &options.settings))
        return question_print_answer(&options.question, &settings);
    struct store *store = demo_notice(recall_open(&settings, STORE_READ, &err));
    if (!options.query.id)
        store = store_narrow(store, options.query.cluster, &err);
    cJSON *document = NULL;
    if (store && options.query.id)
        document = analysis_document_of_job(store, &options.query,
                                            options.limit ? options.limit : NEAREST_USUAL, &err);
    else if (store)
        document = analysis_document_of_clusters(store, &err);
    store_close(store);
    reporting_print_f *print =
        options.query.id ? similarity_text_print_job : similarity_text_print_clusters;
    return reporting_finish(document, options.json ? NULL : print, &err);
}
