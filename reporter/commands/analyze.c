/* analyze.c - nomad analyze: score and group the jobs that have finished. */
#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/settings.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/analysis/clusters.h"
#include "reporter/analysis/update.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/reporting.h"
#include "sql/clusters.h"
#include "sql/copies.h"
#include "sql/recall/recall.h"

#include <unistd.h>

#define COMMAND "nomad analyze"

struct options {
    struct settings_flags settings;
    const char *cluster;
    bool full, copies, json;
};

static const char help[] =
    "Usage: " COMMAND " [OPTION...]\n"
    "Gives the jobs that have finished or changed since last time their health score,\n"
    "features and cluster, for \"nomad similarity\". The collector runs it too.\n\n"
    "  --full          start again from the first job\n"
    "  --cluster NAME  give this Slurm cluster's totals; all jobs are analysed\n"
    "  --copies        also renew each user's copy of their jobs in history_dir\n"
    "  --db FILE       the database to analyse\n"
    "  --config FILE   read this instead of nomad.toml\n"
    "  --json          print JSON\n";

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option table[] = {
        {"full", .flag = &options->full},
        {"cluster", .text = &options->cluster},
        {"copies", .flag = &options->copies},
        REPORTING_OPTIONS(options),
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    return optind < argc ? cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]) : CLI_PROCEED;
}

static int print_result(const struct analysis_result *result, bool as_json)
{
    if (!as_json) {
        printf("Analysed %s. In all, %s: %s, and %zu in none.\n",
               units_count((double)result->analysed, "job").text,
               units_count((double)result->jobs, "finished job").text,
               units_count((double)result->clusters, "cluster").text, result->misfits);
        return EXIT_SUCCESS;
    }
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "analyzed_jobs", (double)result->analysed);
    json_add_figure(document, "jobs", (double)result->jobs);
    json_add_figure(document, "clusters", (double)result->clusters);
    json_add_figure(document, "unclustered_jobs", (double)result->misfits);
    const int status = json_print(document);
    cJSON_Delete(document);
    return status;
}

/* The groups are the whole database's, so a cluster can be counted but not analysed alone. */
static int count_cluster(struct store *store, const char *cluster, struct analysis_result *result,
                         struct errtext *err)
{
    struct census census;
    store->only_cluster = cluster;
    store_require_cluster(store, cluster);
    const struct sieve sieve = sieve_load(store);
    clusters_count(store, &sieve, NULL, &census);
    free(sieve.bits);
    result->jobs = census.jobs;
    result->misfits = census.tallies[0].jobs;
    result->clusters = 0;
    for (size_t i = 1; i <= CENTRES_MAX; i++)
        result->clusters += census.tallies[i].jobs > 0;
    return db_finish(store, err);
}

int command_analyze(int argc, char **argv)
{
    struct options options = {0};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    if (options.copies && !*settings.history_dir)
        return text_complain("--copies needs a history_dir in %s", settings.file);
    /* A mistyped path is to get the reader's message, and no new database. */
    const bool exists = access(settings.database, F_OK) == 0;
    struct store *store = recall_open(&settings, exists ? STORE_WRITE : STORE_READ, &err);
    struct analysis_result result;
    const bool done =
        store && analysis_update(store, options.full, clock_now(), &result, &err) == 0 &&
        (!options.copies || copies_update(store, settings.history_dir, clock_now(), &err) == 0) &&
        (!options.cluster || count_cluster(store, options.cluster, &result, &err) == 0);
    store_close(store);
    return done ? print_result(&result, options.json) : text_complain("%s", err.text);
}
