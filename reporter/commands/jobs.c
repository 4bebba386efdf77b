/* jobs.c - nomad jobs: the history of jobs in the database. */
#include "config.h"

#include "common/clock.h"
#include "common/text.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/jobs_options.h"
#include "reporter/demo/notice.h"
#include "reporter/render/csv.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"
#include "sql/clusters.h"

#include <stdlib.h>
#include <unistd.h>

#define COMMAND "nomad jobs"
#define DEFAULT_DAYS 7
#define DEFAULT_ROWS 50

/* A column that was asked for does not squeeze the names. */
enum { WIDTH = 80, EXTRA_WIDTH = 10 };

/* clang-format off */
static const char help[] =
    "Usage: " COMMAND " [OPTION...]\n"
    "Lists stored jobs, the newest last: at most " CLI_SPELL(DEFAULT_ROWS)
    ", and without --from or --to only\n"
    "those of the last " CLI_SPELL(DEFAULT_DAYS) " days. Only admins see all users'.\n\n"
    "  --from, --since DATE  those that ran on or after DATE\n"
    "  --to, --until DATE    those that ran on or before DATE\n"
    JOBS_FILTER_HELP
    "  --sort [-]KEY         the smallest first, or with - the largest\n"
    "  --limit N             list at most N\n"
    "  --all                 lift the default window and the limit on rows\n"
    "  --csv, --json         print these, with more figures\n"
    "  --db FILE             the database to read\n"
    "  --config FILE         read this instead of nomad.toml\n\n"
    "A DATE is local time, such as 2026-03-01, 2026-03-01T14:30, today or yesterday,\n"
    "or an age, such as 12h or 30d.\n"
    "A FIGURE is time, wait, cpus, nodes, gpus, efficiency, cpu-time, idle, memory,\n"
    "memory-efficiency, time-efficiency, read, written or exit-code.\n"
    "A KEY is a FIGURE, id, name, user, state, account, partition, submit, start or\n"
    "end. In the table, CPU is a job's efficiency: the share of its CPUs that it used.\n";
/* clang-format on */

static int parse_options(struct jobs_options *options, int argc, char **argv)
{
    const struct cli_option table[] = {JOBS_OPTIONS(options), JOBS_SORT_OPTION(options), {0}};
    const int status = question_parse(&options->question,
                                      (struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" (for one job, use \"nomad job ID\")",
                          argv[optind]);
    if (options->json && options->csv)
        return cli_misuse(COMMAND, "give --json or --csv, not both");
    return CLI_PROCEED;
}

/* What is shown, once the defaults have narrowed what was asked for. */
struct selection {
    struct job_filter filter;
    size_t limit;
    size_t shown, left_out;
    size_t too_old; /* of those left out */
};

static int select_jobs(struct store *store, const struct jobs_options *options,
                       struct selection *selection, struct errtext *err)
{
    const struct job_filter *asked = &options->filter;
    *selection = (struct selection){.filter = *asked, .limit = options->limit};
    if (!options->all && !options->limit)
        selection->limit = DEFAULT_ROWS;
    const bool has_window = !options->all && !known(asked->from) && !known(asked->to);
    if (has_window)
        selection->filter.from = clock_now() - DEFAULT_DAYS * 86400;
    if (store_count_jobs(store, &selection->filter, &selection->shown, err) != 0)
        return -1;
    size_t matching = selection->shown;
    if (has_window && store_count_jobs(store, asked, &matching, err) != 0)
        return -1;
    selection->too_old = matching > selection->shown ? matching - selection->shown : 0;
    if (selection->limit && selection->shown > selection->limit)
        selection->shown = selection->limit;
    selection->left_out = matching > selection->shown ? matching - selection->shown : 0;
    return 0;
}

static void print_left_out(FILE *out, const struct jobs_options *options,
                           const struct selection *selection)
{
    const bool sorted = selection->filter.sort_key != NULL;
    if (selection->left_out == 0)
        return;
    fprintf(out, "%s left out",
            units_count((double)selection->left_out, sorted ? "job" : "older job").text);
    if (sorted && selection->too_old > 0)
        fprintf(out, ", %zu for being over %d days old", selection->too_old, DEFAULT_DAYS);
    fputs(options->limit ? ".\n"
          : sorted       ? "; --all lists them.\n"
                         : "; add --all to see every one.\n",
          out);
}

static void print_json_row(void *context, const cJSON *job)
{
    size_t *printed = context;
    char *text = cJSON_PrintUnformatted(job);
    printf("%s\n  %s", (*printed)++ ? "," : "", text ? text : "null");
    free(text);
}

/* Row by row, so that --all needs no more memory for a long history than for a short one. */
static int print_json(struct store *store, const struct selection *selection, struct errtext *err)
{
    size_t printed = 0;
    fputs("{\"jobs\": [", stdout);
    if (store_list_jobs(store, &selection->filter, selection->limit, print_json_row, &printed,
                        err) != 0)
        return -1;
    printf("%s], \"left_out\": %zu}\n", printed ? "\n" : "", selection->left_out);
    return 0;
}

/* The time of day for this year's jobs, and the year for others. */
static struct label format_moment(double moment)
{
    return units_moment(moment, words_is_this_year(moment) ? "%b %d %H:%M" : "%F");
}

struct table_of_jobs {
    struct grid *grid;
    const struct job_key *extra; /* of a last column, or NULL */
    bool names_clusters;
};

static void add_table_row(void *context, const cJSON *job)
{
    const struct table_of_jobs *table = context;
    const struct job_key *extra = table->extra;
    const char *user = json_get_text(job, "user");
    const char *state = json_get_text(job, "state");
    struct label uid = {"-"}, last = {"-"};
    if (known(json_get_figure(job, "uid")))
        uid = units_label("%.0f", json_get_figure(job, "uid"));
    if (extra)
        last = extra->kind == KEY_MOMENT
                   ? format_moment(json_get_figure(job, extra->key))
                   : quantity_label(extra->unit, json_get_figure(job, extra->key));
    const struct label started = format_moment(json_get_figure(job, "start_time"));
    const struct label wall = units_duration(json_get_figure(job, "wall_seconds"));
    const struct label cpu = units_percent(json_get_figure(job, "cpu_efficiency"));
    const struct label memory = units_bytes(json_get_figure(job, "memory_peak_bytes"));
    char id[20];
    text_for_display(id, sizeof(id), json_get_text(job, "id"), sizeof(id), false);
    const char *const cells[] = {
        json_get_text(job, "cluster"),
        id,
        json_get_text(job, "name"),
        user ? user : uid.text,
        same(state, "OUT_OF_MEMORY") ? "OOM" : state,
        started.text,
        wall.text,
        cpu.text,
        memory.text,
        extra && extra->kind == KEY_TEXT ? json_get_text(job, extra->key) : last.text,
    };
    grid_add_row(table->grid, cells + !table->names_clusters);
}

static int print_table(struct store *store, const struct jobs_options *options,
                       const struct selection *selection, struct errtext *err)
{
    const struct job_key *extra = options->lead && options->lead->title ? options->lead : NULL;
    const struct grid_column columns[] = {
        {.title = "CLUSTER"},
        {.title = "JOB"},
        {.title = "NAME", .shrinks = true},
        {.title = "USER", .shrinks = true},
        {.title = "STATE"},
        {.title = "STARTED"},
        {.title = "TIME", .right = true},
        {.title = "CPU", .right = true},
        {.title = "MEMORY", .right = true},
        {.title = extra ? extra->title : NULL, .right = extra && extra->kind == KEY_FIGURE},
    };
    const bool names_clusters = !selection->filter.cluster && store_has_several_clusters(store);
    struct table_of_jobs table = {
        grid_create(columns + !names_clusters, ARRAY_SIZE(columns) - !names_clusters - !extra),
        extra, names_clusters};
    if (!table.grid)
        return errtext_set(err, "out of memory");
    const int result =
        store_list_jobs(store, &selection->filter, selection->limit, add_table_row, &table, err);
    if (result != 0) {
        grid_destroy(table.grid);
        return result;
    }
    const struct page page = page_of_stdout();
    grid_finish(table.grid, &page, 0, WIDTH + EXTRA_WIDTH * (!!extra + names_clusters));
    print_left_out(stdout, options, selection);
    return 0;
}

static void print_csv_row(void *context, const cJSON *job)
{
    (void)context;
    for (const cJSON *field = job->child; field; field = field->next) {
        const char *suffix = strrchr(field->string, '_');
        if (cJSON_IsString(field))
            csv_put_text(stdout, field->valuestring);
        else if (same(suffix, "_time"))
            csv_put_moment(stdout, cJSON_GetNumberValue(field));
        else
            csv_put_figure(stdout, cJSON_GetNumberValue(field));
        putchar(field->next ? ',' : '\n');
    }
}

static int print_csv(struct store *store, const struct jobs_options *options,
                     const struct selection *selection, struct errtext *err)
{
    for (size_t i = 0; store_job_key(i); i++)
        printf("%s%c", store_job_key(i), store_job_key(i + 1) ? ',' : '\n');
    if (store_list_jobs(store, &selection->filter, selection->limit, print_csv_row, NULL, err) != 0)
        return -1;
    fflush(stdout);
    print_left_out(stderr, options, selection);
    return 0;
}

static void print_empty(struct store *store, const struct jobs_options *options,
                        const struct selection *selection)
{
    const bool sees_all = store_shows_all_users(store);
    const bool narrowed = question_has_other(&options->question, " db sort limit all ");
    const struct page page = page_of_stdout();
    struct errtext why;
    if (selection->left_out > 0)
        printf("No jobs in the last %d days. Add --all to see %s.\n", DEFAULT_DAYS,
               units_count((double)selection->left_out, "older job").text);
    else if (store_lacks_cluster(store, options->filter.cluster, &why))
        page_paragraph(&page, "", "No jobs match: %s.", why.text);
    else if (!sees_all)
        printf("No jobs of yours %s. Only admins and coordinators see other users'.\n",
               narrowed ? "match" : "are stored");
    else if (narrowed)
        puts("No jobs match. \"nomad jobs --all\" lists every stored job.");
    else
        puts("No jobs are stored yet. \"nomad collect --once\" stores those in Slurm's\n"
             "accounting, and those run with \"srun --nomad\" or \"sbatch --nomad\".");
}

static int report(struct store *store, const struct jobs_options *options, struct errtext *err)
{
    struct selection selection;
    if (select_jobs(store, options, &selection, err) != 0)
        return -1;
    if (selection.shown == 0 && (options->json || options->csv))
        store_warn_of_cluster(store, options->filter.cluster);
    if (options->json)
        return print_json(store, &selection, err);
    if (options->csv)
        return print_csv(store, options, &selection, err);
    if (selection.shown > 0)
        return print_table(store, options, &selection, err);
    print_empty(store, options, &selection);
    return 0;
}

int command_jobs(int argc, char **argv)
{
    struct jobs_options options = {.filter = {.from = UNKNOWN, .to = UNKNOWN},
                                   .question.command = "jobs"};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    if (question_is_needed(&settings, &options.settings))
        return question_print_answer(&options.question, &settings);
    struct store *store = demo_notice(store_open(settings.database, STORE_READ, &err));
    if (!store && geteuid() != 0 && !options.settings.database)
        return text_complain("%s. Without the site's database or server, sacct lists your jobs and "
                             "\"nomad job ID\" shows one",
                             err.text);
    const int result = store ? report(store, &options, &err) : -1;
    store_close(store);
    return result == 0 ? EXIT_SUCCESS : text_complain("%s", err.text);
}
