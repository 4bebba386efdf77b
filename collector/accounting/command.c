/* command.c - nomad import sacct: its options, and what it says. */
#include "config.h"

#include "collector/accounting/import.h"
#include "collector/commands.h"
#include "collector/say.h"
#include "common/cli.h"
#include "common/json.h"
#include "common/settings.h"
#include "common/settings_options.h"
#include "common/text.h"
#include "common/units.h"

#include <unistd.h>

#define COMMAND "nomad import sacct"

static const char help[] =
    "Usage: " COMMAND " [OPTION...] FILE...\n"
    "Loads the jobs in exports of Slurm's accounting, plain or gzipped; - is standard\n"
    "input. No run is stored twice, so exports may overlap and an import that was\n"
    "interrupted can be run again. Local times are read in TZ's zone. To export:\n\n"
    "  sacct -a -D -P -o ALL -S 2024-01-01 | gzip >jobs.psv.gz\n\n"
    "  --cluster NAME  the cluster of rows that name none\n"
    "  --dates ORDER   day-first or month-first, where a spreadsheet's copy has\n"
    "                  dates such as 03/04/2025 and does not show which\n"
    "  --db FILE       the database, created if missing (or NOMAD_DB)\n"
    "  --config FILE   the settings file (or NOMAD_CONFIG)\n"
    "  --json          print what was done as JSON\n";

struct options {
    struct settings_flags settings;
    const char *cluster, *dates;
    bool json;
};

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option list[] = {
        {"cluster", .text = &options->cluster},
        {"dates", .text = &options->dates},
        SETTINGS_OPTIONS(&options->settings),
        {"json", .flag = &options->json},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COMMAND, help, list, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (options->dates && !same(options->dates, "day-first") &&
        !same(options->dates, "month-first"))
        return cli_misuse(COMMAND, "--dates is day-first or month-first");
    for (int i = optind; i < argc; i++) {
        if (!*argv[i])
            return cli_misuse(COMMAND, "a file's name is empty");
    }
    return optind < argc ? CLI_PROCEED : cli_misuse(COMMAND, "name the files to import");
}

static struct label count_of(const cJSON *object, const char *key, const char *noun)
{
    return units_count(json_get_figure(object, key), noun);
}

static void print_problems(const cJSON *file, const char *name)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, json_get(file, "problems"))
    {
        text_complain("%s:%.0f: row left out: %s", name, json_get_figure(item, "line"),
                      json_get_text(item, "reason"));
    }
    const double more =
        json_get_figure(file, "unreadable_rows") - cJSON_GetArraySize(json_get(file, "problems"));
    if (more > 0)
        text_complain("%s: and %.0f more", name, more);
    cJSON_ArrayForEach(item, json_get(file, "notes"))
        text_complain("%s: %s", name, item->valuestring);
    if (json_get_text(file, "error"))
        text_complain("cannot import %s: %s", name, json_get_text(file, "error"));
}

static void print_counts(const cJSON *file, const char *name)
{
    char shown[1024];
    text_for_display(shown, sizeof(shown), name, 240, text_env_is_utf8(environ));
    printf("%s: read %s (%.0f new) and %s", shown, count_of(file, "jobs", "job").text,
           json_get_figure(file, "new_jobs"), count_of(file, "steps", "step").text);
    if (json_get_figure(file, "unreadable_rows") > 0)
        printf("; left out %s", count_of(file, "unreadable_rows", "unreadable row").text);
    if (json_get_figure(file, "steps_without_job") > 0)
        printf("; left out %s with no job", count_of(file, "steps_without_job", "step").text);
    puts(".");
    fflush(stdout);
}

static int import_all(struct importer *importer, char **paths, bool json)
{
    int status = EXIT_SUCCESS;
    cJSON *document = cJSON_CreateObject();
    json_add_text(document, "database", importer->database);
    cJSON *files = cJSON_AddArrayToObject(document, "files");
    for (; *paths && !importer->database_failed; paths++) {
        cJSON *file = json_append_object(files);
        const bool whole = import_file(importer, *paths, file) == 0;
        status = whole ? status : EXIT_FAILURE;
        print_problems(file, *paths);
        if (!json && (whole || json_get_figure(file, "jobs") > 0))
            print_counts(file, *paths);
    }
    if (json && json_print(document) != EXIT_SUCCESS)
        status = EXIT_FAILURE;
    cJSON_Delete(document);
    return status;
}

int command_import_sacct(int argc, char **argv)
{
    struct options options = {0};
    int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &options.settings, &err) != 0)
        return text_complain("%s", err.text);
    struct importer importer = {.database = settings.database, .cluster = options.cluster};
    if (options.dates)
        importer.date_order =
            same(options.dates, "day-first") ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
    if (!importer.cluster && *settings.cluster)
        importer.cluster = settings.cluster;
    status = import_all(&importer, argv + optind, options.json);
    store_close(importer.store);
    return status;
}
