/* stats.c - nomad stats: statistics of many jobs, and who left the most idle. */
#include "config.h"

#include "common/cause.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/dates.h"
#include "common/text.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/jobs_options.h"
#include "reporter/demo/notice.h"
#include "reporter/repeat/repeat_text.h"
#include "reporter/stats/stats_csv.h"
#include "reporter/stats/stats_text.h"
#include "reporter/stats/summary.h"
#include "reporter/stats/waste_document.h"
#include "reporter/usage/config/report_toml.h"
#include "sql/clusters.h"
#include "sql/repeats.h"

#include <time.h>
#include <unistd.h>

#define COMMAND "nomad stats"
#define USUAL_FIGURES "time,wait,cpus,efficiency"
#define DEFAULT_DAYS 30
#define DEFAULT_MONTHS 12
#define DEFAULT_ROWS 10
#define SLOW_NODE_DAYS 2

struct options {
    struct jobs_options jobs;
    struct summary_choice choice;
    enum group_by by;
    const char *report_toml;
    bool waste, slow_nodes;
};

/* clang-format off */
static const char help[] =
    "Usage: " COMMAND " [OPTION...]\n"
    "Gives statistics of the jobs that ended in the last " CLI_SPELL(DEFAULT_DAYS)
    " days, or by month in the\n"
    "last " CLI_SPELL(DEFAULT_MONTHS) " months. Only admins see all users'.\n\n"
    "  --by GROUP            day, month, user, account, partition, application or name\n"
    "  --figure LIST         of time, wait, cpus, nodes, gpus, memory, efficiency,\n"
    "                        memory-efficiency and time-efficiency\n"
    "  --histogram           also count the jobs in each range of a figure\n"
    "  --waste               who held the most idle core-hours, GPU-hours and memory\n"
    "  --slow-nodes          the nodes that were slow for everyone in the last "
    CLI_SPELL(SLOW_NODE_DAYS) " days\n"
    "  --from, --since DATE  the jobs that ended on or after DATE\n"
    "  --to, --until DATE    those that ended on or before DATE\n"
    JOBS_FILTER_HELP
    "  --limit N             at most N rows in a table, not " CLI_SPELL(DEFAULT_ROWS) "\n"
    "  --all                 lift the default period and the limit on rows\n"
    "  --csv, --json         print these, with every row\n"
    "  --db FILE             the database to read\n"
    "  --config FILE         read this instead of nomad.toml\n"
    "  --report-config FILE  take applications from this report.toml\n\n"
    "\"nomad jobs --help\" says what a DATE and a FIGURE are.\n";
/* clang-format on */

static int take_group(void *owner, const char *text, struct errtext *err)
{
    struct options *options = owner;
    for (options->by = BY_NOTHING + 1; options->by < BY_COUNT; options->by++) {
        if (strcasecmp(text, grouping_word(options->by)) == 0)
            return 0;
    }
    return errtext_set(
        err, "--by takes day, month, user, account, partition, application or name, not \"%.40s\"",
        text);
}

static void choose(struct summary_choice *choice, const struct stats_figure *figure)
{
    for (size_t i = 0; i < choice->figure_count; i++) {
        if (choice->figures[i] == figure)
            return;
    }
    choice->figures[choice->figure_count++] = figure;
}

static int take_figures(void *choice, const char *text, struct errtext *err)
{
    text += strspn(text, ", ");
    do {
        const size_t length = strcspn(text, ", ");
        const struct stats_figure *figure = stats_find_figure(text, length);
        if (!figure)
            return errtext_set(err, "\"%.*s\" is not a figure such as time, wait or efficiency",
                               (int)fmin((double)length, 40), text);
        choose(choice, figure);
        text += length + strspn(text + length, ", ");
    } while (*text);
    return 0;
}

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option table[] = {
        JOBS_OPTIONS(&options->jobs),
        {"by", .take = take_group, .owner = options},
        {"figure", .take = take_figures, .owner = &options->choice},
        {"histogram", .flag = &options->choice.histograms},
        {"waste", .flag = &options->waste},
        {"slow-nodes", .flag = &options->slow_nodes},
        {"report-config", .text = &options->report_toml, .is_path = true},
        {0},
    };
    const int status = question_parse(&options->jobs.question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]);
    if (options->jobs.json && options->jobs.csv)
        return cli_misuse(COMMAND, "give --json or --csv, not both");
    if (options->jobs.limit > STATS_MAX_ROWS)
        return cli_misuse(COMMAND, "--limit may be %d at most", STATS_MAX_ROWS);
    if (options->waste && (options->choice.figure_count || options->choice.histograms))
        return cli_misuse(COMMAND, "--waste goes with neither --figure nor --histogram");
    if (options->slow_nodes &&
        question_has_other(&options->jobs.question, " slow-nodes from to cluster json db "))
        return cli_misuse(COMMAND, "--slow-nodes takes only --from, --to, --cluster and --json");
    if (options->report_toml && options->by != BY_APPLICATION)
        return cli_misuse(COMMAND, "--report-config is for --by application");
    return CLI_PROCEED;
}

/* It begins with a day or a month, so that the first row is of a whole one. */
static double default_start(enum group_by by)
{
    const double now = (double)time(NULL);
    if (by != BY_MONTH)
        return dates_midnight(now, -DEFAULT_DAYS);
    const struct tm today = dates_local(now);
    return dates_start(today.tm_year + 1900, today.tm_mon + 1 - (DEFAULT_MONTHS - 1), 1);
}

static void fill_in_defaults(struct options *options)
{
    struct jobs_options *jobs = &options->jobs;
    struct summary_choice *choice = &options->choice;
    if (options->slow_nodes) {
        jobs->filter.to = known_or(jobs->filter.to, floor(clock_now()));
        jobs->filter.from =
            known_or(jobs->filter.from, jobs->filter.to - SLOW_NODE_DAYS * DAY_SECONDS);
    }
    if (options->waste && options->by == BY_NOTHING)
        options->by = BY_USER;
    if (!jobs->all && !known(jobs->filter.from) && !known(jobs->filter.to))
        jobs->filter.from = default_start(options->by);
    const bool every_row = jobs->all || jobs->json || jobs->csv || grouping_is_by_date(options->by);
    if (!jobs->limit)
        jobs->limit = every_row ? STATS_MAX_ROWS : DEFAULT_ROWS;
    if (choice->figure_count > 0)
        return;
    if (options->by != BY_NOTHING || choice->histograms) {
        take_figures(choice, USUAL_FIGURES, &(struct errtext){0});
        return;
    }
    for (size_t i = 0; i < STATS_FIGURE_COUNT; i++)
        choose(choice, &stats_figures[i]);
}

static cJSON *slow_nodes_document(struct store *store, const struct job_filter *filter,
                                  struct errtext *err)
{
    if (!store_shows_all_users(store)) {
        cause_note(CAUSE_FORBIDDEN);
        errtext_set(err, "--slow-nodes is for the site's admins");
        return NULL;
    }
    const struct slow_query query = {filter->cluster, NULL, filter->from, filter->to};
    cJSON *nodes = repeats_slow_nodes(store, &query, err);
    if (!nodes)
        return NULL;
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "from_time", query.from);
    json_add_figure(document, "to_time", query.to);
    if (!cJSON_AddItemToObject(document, "slow_nodes", nodes)) {
        errtext_set(err, "out of memory");
        cJSON_Delete(nodes);
    }
    return document;
}

static cJSON *read_document(const struct options *options, const struct settings *settings,
                            struct families *families, struct errtext *err)
{
    const struct stats_query query = {options->jobs.filter, options->by, families,
                                      options->jobs.limit};
    struct store *store = demo_notice(store_open(settings->database, STORE_READ, err));
    if (!store)
        return NULL;
    store_warn_of_cluster(store, query.filter.cluster);
    cJSON *document = options->slow_nodes ? slow_nodes_document(store, &query.filter, err)
                      : options->waste    ? waste_document(store, &query, &settings->rates, err)
                                          : summary_document(store, &query, &options->choice, err);
    store_close(store);
    return document;
}

static cJSON *read_by_application(const struct options *options, const struct settings *settings,
                                  struct errtext *err)
{
    struct usage_config config;
    cJSON *document = NULL;
    if (usage_config_read(&config, options->report_toml, options->jobs.filter.cluster, err) == 0) {
        const bool has_families = families_labels(config.families).count > 0;
        document = read_document(options, settings, has_families ? config.families : NULL, err);
    }
    if (document && usage_config_check_matches(&config, err) != 0) {
        cJSON_Delete(document);
        document = NULL;
    }
    usage_config_clear(&config);
    return document;
}

static void print_csv(const struct page *page, const cJSON *document)
{
    stats_csv_print(page->out, document);
    const cJSON *waste = json_get(document, "waste");
    double left_out = json_get_figure(document, "groups_left_out");
    for (const cJSON *resource = waste ? waste->child : NULL; resource; resource = resource->next)
        left_out = fmax(left_out, json_get_figure(resource, "groups_left_out"));
    if (left_out > 0)
        fprintf(stderr, "%s left out.\n", units_count(left_out, "group").text);
}

int command_stats(int argc, char **argv)
{
    struct options options = {
        .jobs = {.filter = {.from = UNKNOWN, .to = UNKNOWN}, .question.command = "stats"}};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    fill_in_defaults(&options);
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.jobs.settings, &err) != 0)
        return text_complain("%s", err.text);
    if (question_is_needed(&settings, &options.jobs.settings))
        return options.report_toml ? text_complain("--report-config needs the database; the server "
                                                   "goes by its own report.toml")
                                   : question_print_answer(&options.jobs.question, &settings);
    cJSON *document = options.by == BY_APPLICATION ? read_by_application(&options, &settings, &err)
                                                   : read_document(&options, &settings, NULL, &err);
    reporting_print_f *print = options.jobs.csv     ? print_csv
                               : options.slow_nodes ? repeat_print_nodes
                                                    : stats_text_print;
    return reporting_finish(document, options.jobs.json ? NULL : print, &err);
}
