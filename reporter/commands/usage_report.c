/* usage_report.c - nomad usage-report: the administrators' report for a period. */
#include "config.h"

#include "common/cli.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/commands/commands.h"
#include "reporter/usage/output/publish.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/reading.h"
#include "reporter/usage/subcommands.h"

#define COMMAND "nomad usage-report"

enum { MAX_MIN_CELL = 1000 };

static const char help[] =
    "Usage: " COMMAND " [init | people] [OPTION...]\n"
    "Writes the report on a cluster's use in a period, as Markdown, HTML and JSON,\n"
    "and prints each section's finding. People are counted and never named. Or else:\n\n"
    "  init    draft report.toml from the latest samples of the nodes\n"
    "  people  write the period's usernames to a CSV file, to fill in as a user map\n\n"
    "  --from DATE           the period's first day (a year before --to)\n"
    "  --to DATE             the day after its last (today)\n"
    "  --cluster NAME        which one, where there are several\n"
    "  --sacct FILE          take the jobs from this export of sacct, plain or\n"
    "                        gzipped; may be repeated, and - is standard input\n"
    "  --dates ORDER         day-first or month-first, where a spreadsheet's copy has\n"
    "                        dates such as 03/04/2025 and does not show which\n"
    "  --db FILE             the database to read (or NOMAD_DB)\n"
    "  --config FILE         a report.toml, in place of ~/.config/nomad/report.toml\n"
    "  --user-map FILE       each user's department and school, as CSV\n"
    "  --teaching SITE       add the sessions of this teaching server\n"
    "  --min-cell N          show fewer than N people as \"fewer than N\"\n"
    "  --allow WORD          let a word through that is also a name; may be repeated\n"
    "  --guard-details FILE  if names are found in the report, list them there\n"
    "  --out DIR             where to write (here); for init and people, the file\n"
    "  --json                print JSON\n";

struct options {
    struct usage_request request;
    const char *from, *to, *min_cell, *dates, *subcommand;
};

static int take_export(void *owner, const char *path, struct errtext *err)
{
    struct usage_request *request = owner;
    if (request->export_count == USAGE_MAX_EXPORTS)
        return errtext_set(err, "--sacct may be given %d times at most", USAGE_MAX_EXPORTS);
    request->exports[request->export_count++] = path;
    return 0;
}

static int take_allowed(void *owner, const char *word, struct errtext *err)
{
    struct usage_request *request = owner;
    if (request->allowed_count == USAGE_MAX_ALLOWED)
        return errtext_set(err, "--allow may be given %d times at most", USAGE_MAX_ALLOWED);
    request->allowed[request->allowed_count++] = word;
    return 0;
}

static int parse_options(struct options *options, int argc, char **argv)
{
    struct usage_request *request = &options->request;
    const struct cli_option table[] = {
        {"from", .text = &options->from},
        {"to", .text = &options->to},
        {"cluster", .text = &request->cluster},
        {"sacct", .take = take_export, .owner = request},
        {"dates", .text = &options->dates},
        {"db", .text = &request->database},
        {"config", .text = &request->report_toml},
        {"user-map", .text = &request->user_map},
        {"teaching", .text = &request->teaching},
        {"min-cell", .text = &options->min_cell},
        {"allow", .take = take_allowed, .owner = request},
        {"guard-details", .text = &request->guard_details},
        {"out", .text = &request->out},
        {"json", .flag = &request->json},
        {0},
    };
    const int status = cli_parse(
        &(struct cli){COMMAND, help, .options = table, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (same(argv[optind], "init") || same(argv[optind], "people"))
        options->subcommand = argv[optind++];
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%.80s\"%s", argv[optind],
                          request->export_count ? "; each export needs its --sacct" : "");
    return CLI_PROCEED;
}

static int take_day(double *day, const char *text)
{
    *day = units_parse_date(text, false);
    if (!known(*day))
        return cli_misuse(COMMAND, "\"%.40s\" is not a date such as 2026-03-01", text);
    if (*day != calendar_years_on(*day, 0))
        return cli_misuse(COMMAND, "a period is whole days, and \"%.40s\" has a time", text);
    return CLI_PROCEED;
}

static int take_period(struct options *options)
{
    struct usage_span *period = &options->request.period;
    int status = take_day(&period->to, options->to ? options->to : "today");
    if (status != CLI_PROCEED)
        return status;
    period->from = calendar_years_on(period->to, -1);
    if (options->from && (status = take_day(&period->from, options->from)) != CLI_PROCEED)
        return status;
    if (period->from >= period->to)
        return cli_misuse(COMMAND, "--from must be before --to, which is the day after the period");
    if (period->from < calendar_years_on(period->to, -USAGE_MAX_YEARS))
        return cli_misuse(COMMAND, "a period may be %d years long at most", USAGE_MAX_YEARS);
    return CLI_PROCEED;
}

static int take_values(struct options *options)
{
    struct usage_request *request = &options->request;
    const double cell = request->min_cell = text_to_number(options->min_cell);
    if (options->min_cell && !(cell >= 0 && cell <= MAX_MIN_CELL && cell == floor(cell)))
        return cli_misuse(COMMAND, "--min-cell is a whole number from 0 to %d", MAX_MIN_CELL);
    request->date_order = same(options->dates, "day-first")     ? DATES_DAY_FIRST
                          : same(options->dates, "month-first") ? DATES_MONTH_FIRST
                                                                : DATES_UNDECIDED;
    if (options->dates && request->date_order == DATES_UNDECIDED)
        return cli_misuse(COMMAND, "--dates is day-first or month-first");
    return take_period(options);
}

static int write_report(const struct usage_request *request)
{
    struct reading reading;
    struct errtext err;
    const bool written =
        reading_begin(&reading, request, &err) == 0 && reading_finish(&reading, &err) == 0 &&
        usage_publish(&reading.data, reading.names, request,
                      known_or(request->min_cell, reading.config.min_cell), &err) == 0;
    reading_clear(&reading);
    return written ? EXIT_SUCCESS : text_complain("%s", err.text);
}

int command_usage_report(int argc, char **argv)
{
    struct options options = {0};
    int status = parse_options(&options, argc, argv);
    if (status == CLI_PROCEED)
        status = take_values(&options);
    if (status != CLI_PROCEED)
        return status;
    if (same(options.subcommand, "init"))
        return usage_init(&options.request);
    if (same(options.subcommand, "people"))
        return usage_people(&options.request);
    return write_report(&options.request);
}
