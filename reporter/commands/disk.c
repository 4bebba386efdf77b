/* disk.c - nomad disk: how full the file systems are, and when they will be. */
#include "config.h"

#include "common/cli.h"
#include "common/settings.h"
#include "common/text.h"
#include "reporter/client/question.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "reporter/demo/notice.h"
#include "reporter/render/disk_text.h"
#include "reporter/status/document.h"
#include "sql/recall/recall.h"

#include <unistd.h>

#define COMMAND "nomad disk"

struct options {
    struct settings_flags settings;
    struct question question;
    struct status_query query;
    bool json;
};

static const char help[] =
    "Usage: " COMMAND " [OPTION...] [PATH]\n"
    "Shows the use, trend and time to full of every sampled file system, or in detail\n"
    "of the one that PATH lies on, for space and for inodes.\n\n"
    "  --node NAME     this node's, and not the fullest node's\n"
    "  --cluster NAME  this cluster's, where the database has several\n"
    "  --db FILE       the database to read\n"
    "  --config FILE   read this instead of nomad.toml\n"
    "  --json          print JSON\n";

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option table[] = {
        {"node", .text = &options->query.node},
        {"cluster", .text = &options->query.cluster},
        REPORTING_OWN_CLUSTER(options),
        REPORTING_OPTIONS(options),
        {0},
    };
    const int status = question_parse(&options->question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (argc - optind > 1)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" after the path", argv[optind + 1]);
    options->query.path = argv[optind];
    return same(argv[optind], "") ? cli_misuse(COMMAND, "the path is empty") : CLI_PROCEED;
}

int command_disk(int argc, char **argv)
{
    struct options options = {.question.command = "disk"};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    options.query.own_cluster = settings.cluster;
    question_add(&options.question, "own-cluster", settings.cluster);
    if (question_is_needed(&settings, &options.settings))
        return options.query.path
                   ? text_complain(
                         "the server takes no path; \"nomad disk\" alone lists every file system")
                   : question_print_answer(&options.question, &settings);
    struct store *store = demo_notice(recall_open(&settings, STORE_READ, &err));
    cJSON *document = store ? status_document_of_disks(store, &options.query, &err) : NULL;
    store_close(store);
    return reporting_finish(document, options.json ? NULL : disk_text_print, &err);
}
