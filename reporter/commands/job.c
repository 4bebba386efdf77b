/* job.c - nomad job: the summary of a job, an array or a tag, or what changed between two. */
#include "config.h"

#include "common/cause.h"
#include "common/cli.h"
#include "common/files.h"
#include "common/text.h"
#include "reporter/aspects/energy.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/filter.h"
#include "reporter/commands/reporting.h"
#include "reporter/compare/comparison.h"
#include "reporter/html/job_html.h"
#include "reporter/job/lookup.h"
#include "reporter/job/saved.h"
#include "reporter/render/comparison_text.h"
#include "reporter/render/group_text.h"
#include "reporter/render/job_text.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMMAND "nomad job"

static const char help[] =
    "Usage: nomad job [OPTION...] ID|DIR\n"
    "       nomad job [OPTION...] tag=NAME [DIR...]\n"
    "Shows what a job used, or has used so far, whether or not it ran with --nomad.\n"
    "ID is 48213, an array's task 15_3, or a component 63+1. It is looked up in the\n"
    "database or through the site's server, then as nomad-ID/ here, then with sacct.\n"
    "A whole array, or your jobs with one tag, get one summary with their spread and\n"
    "outliers. A tag is looked up in the DIRs, or else in the database and then here.\n\n"
    "      --compare B     show what changed from this to B, the largest change first\n"
    "      --all           list every node, step, change, outlier and job\n"
    "      --run N         of a job that ran more than once, the Nth run (default:\n"
    "                      the last, as always for B)\n"
    "      --steps         of a job that did not opt in, only the steps that did\n"
    "      --tag NAME      the same as tag=NAME\n"
    "      --from DATE     of an array or a tag, the jobs that ran on or after DATE\n"
    "      --to DATE       and those that ran on or before it\n"
    "      --user USER     whose array or tag, for admins and coordinators\n"
    "      --cluster NAME  where the database holds several\n"
    "      --no-squeue     ask Slurm nothing, with squeue or sacct\n"
    "      --db FILE       the database\n"
    "      --config FILE   read this instead of nomad.toml\n"
    "      --html FILE     write one job's report as a web page\n"
    "      --json          print JSON: for one job, what summary.json holds\n"
    "      --help          print this help\n";

struct options {
    struct lookup lookup;
    const char *compare, *html;
    char tag[256]; /* as a name for lookup */
    bool json, all;
};

static int take_operands(struct options *options, char **operands)
{
    struct lookup *lookup = &options->lookup;
    if (lookup->filter.tag) {
        snprintf(options->tag, sizeof(options->tag), LOOKUP_TAG_PREFIX "%s", lookup->filter.tag);
        lookup->filter.tag = NULL;
        lookup->name = options->tag;
    } else if (*operands) {
        lookup->name = *operands++;
    }
    const char *tag = lookup->name ? after_prefix(lookup->name, LOOKUP_TAG_PREFIX) : NULL;
    if (!lookup->name || !*lookup->name || (!tag && *operands))
        return cli_misuse(COMMAND, "give one job id or directory, or tag=NAME");
    if (tag && (!*tag || lookup->run > 0))
        return cli_misuse(COMMAND, *tag ? "--run is for one job, not a tag" : "the tag is empty");
    for (char **place = operands; *place; place++) {
        if (!**place)
            return cli_misuse(COMMAND, "a directory's name is empty");
    }
    lookup->places = *operands ? operands : NULL;
    return CLI_PROCEED;
}

static int parse_options(struct options *options, int argc, char **argv)
{
    struct lookup *lookup = &options->lookup;
    const char *run = NULL;
    bool spares_slurm = false;
    const struct cli_option table[] = {
        FILTER_OPTIONS(&lookup->filter),
        {"all", .flag = &options->all},
        {"run", .text = &run},
        {"compare", .text = &options->compare, .flag = &lookup->is_compared, .is_path = true},
        SETTINGS_OPTIONS(&lookup->flags),
        {"json", .flag = &options->json},
        {"html", .text = &options->html, .flag = &lookup->wants_page, .is_path = true},
        {"steps", .flag = &lookup->only_steps},
        {"no-squeue", .flag = &spares_slurm},
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    lookup->asks_slurm = !spares_slurm;
    lookup->run = text_to_count(run, LOOKUP_MAX_RUN);
    if (run && !lookup->run)
        return cli_misuse(COMMAND, "--run needs a number from 1, not \"%s\"", run);
    if (same(options->compare, ""))
        return cli_misuse(COMMAND, "--compare needs a job id or a directory");
    if (options->compare && options->html)
        return cli_misuse(COMMAND, "--html shows one job, so it cannot go with --compare");
    return take_operands(options, argv + optind);
}

static int write_page(struct report *report, const struct options *options)
{
    struct stat status;
    /* A lone summary.json names a directory that may by now be another job's. */
    if (!report->job && !report->page &&
        !(stat(options->lookup.name, &status) == 0 && S_ISREG(status.st_mode)))
        saved_add_job(report);
    char *page = report->page ? strdup(report->page) : job_html(report->document, report->job);
    if (!page)
        return text_complain("out of memory");
    FILE *file = fopen(options->html, "we");
    if (file)
        fputs(page, file);
    const bool saved = file && files_finish(file, options->html) == 0;
    const int result =
        saved ? EXIT_SUCCESS : text_complain("cannot write %s: %s", options->html, strerror(errno));
    free(page);
    return result;
}

typedef char *(*render_f)(const cJSON *document, bool utf8, bool all);

static int print(const cJSON *document, render_f render, const struct options *options)
{
    char *text = options->json ? json_format(document)
                               : render(document, text_env_is_utf8(environ), options->all);
    if (!text)
        return text_complain("out of memory");
    fputs(text, stdout);
    free(text);
    return EXIT_SUCCESS;
}

static char *render_job(const cJSON *document, bool utf8, bool all)
{
    return job_text(document, utf8, all ? SIZE_MAX : JOB_TEXT_ROWS);
}

static int show(struct report *report, const struct options *options)
{
    const struct job_filter *filter = &options->lookup.filter;
    const bool is_group = !json_get(report->document, "job");
    if (is_group && options->html) {
        cause_note(CAUSE_UNFIT);
        return text_complain("--html shows one job; name one, such as the task 15_3");
    }
    if (is_group)
        return print(report->document, group_text, options);
    if (filter->user || known(filter->from) || known(filter->to))
        return cli_misuse(COMMAND, "--user, --from and --to are for an array or a tag");
    const int status = options->html ? write_page(report, options) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS || (options->html && !options->json))
        return status;
    return print(report->document, render_job, options);
}

static int compare(const struct report *first, const struct options *options)
{
    struct lookup lookup = options->lookup;
    lookup.name = options->compare;
    lookup.run = 0;
    struct errtext err;
    struct report second = {0};
    cJSON *comparison = lookup_report(&lookup, &second, &err) == 0
                            ? comparison_create(first->document, second.document, &err)
                            : NULL;
    const int status =
        comparison ? print(comparison, comparison_text, options) : text_complain("%s", err.text);
    cJSON_Delete(comparison);
    report_clear(&second);
    return status;
}

int command_job(int argc, char **argv)
{
    struct options options = {.lookup.filter = {.from = UNKNOWN, .to = UNKNOWN}};
    int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED || !options.lookup.name)
        return status;
    struct errtext err;
    struct report report = {0};
    energy_set_co2_factor(settings_co2_factor(options.lookup.flags.file));
    status = lookup_report(&options.lookup, &report, &err) != 0 ? text_complain("%s", err.text)
             : options.compare                                  ? compare(&report, &options)
                                                                : show(&report, &options);
    report_clear(&report);
    return status;
}
