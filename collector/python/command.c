/* command.c - nomad import nomad-db. */
#include "config.h"

#include "collector/commands.h"
#include "collector/daemon/place.h"
#include "collector/python/history.h"
#include "collector/python/text.h"
#include "collector/say.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/json.h"
#include "common/settings.h"
#include "common/settings_options.h"
#include "common/text.h"
#include "sql/rollup/rollup.h"

#include <unistd.h>

#define COMMAND "nomad import nomad-db"

static const char help[] =
    "Usage: " COMMAND " FILE [OPTION...]\n"
    "Brings over the jobs, samples and monthly totals in a database of the Python\n"
    "nomad, a site's or a hub's. FILE is never altered, and what is here already is\n"
    "skipped. Its times are read as local: set TZ if the site's zone is another.\n\n"
    "  --cluster NAME  the cluster's name in Slurm (default: nomad.toml's, the file's\n"
    "                  or this host's; for a hub, each site's name)\n"
    "  --node NAME     the host that collected it (default: this one; for a hub,\n"
    "                  each site's name)\n"
    "  --site NAME     of a hub, only this site\n"
    "  --db FILE       the database, created if missing (or NOMAD_DB)\n"
    "  --config FILE   the settings file (or NOMAD_CONFIG)\n"
    "  --json          print JSON\n";

struct request {
    const char *file;
    struct history_plan plan;
    struct settings_flags flags;
    bool json;
};

static bool has_failed_table(const cJSON *report)
{
    const cJSON *table;
    cJSON_ArrayForEach(table, json_get(report, "tables"))
    {
        if (json_get_text(table, "error"))
            return true;
    }
    return false;
}

static int bring_over(struct legacy *source, const char *database, const struct request *request)
{
    struct errtext err;
    struct store *store = store_open(database, STORE_WRITE, &err);
    if (!store)
        return text_complain("%s", err.text);
    cJSON *report = history_run(source, store, &request->plan);
    const bool shows_progress = isatty(STDERR_FILENO);
    if (shows_progress)
        fputs("\033[KRolling up\r", stderr);
    const bool stored = db_finish(store, &err) == 0 &&
                        rollup_update(store, clock_read(CLOCK_REALTIME), &(size_t){0}, &err) == 0;
    if (shows_progress)
        fputs("\033[K", stderr);
    store_close(store);
    int status = has_failed_table(report) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (!stored)
        status = text_complain("%s; run the import again to go on from there", err.text);
    else if (request->json)
        status |= json_print(report);
    else
        history_print(report);
    cJSON_Delete(report);
    return status;
}

static int run(struct request request)
{
    struct settings settings;
    struct legacy source;
    struct errtext err;
    if (settings_load(&settings, &request.flags, &err) != 0 ||
        legacy_open(&source, request.file, &err) != 0)
        return text_complain("%s", err.text);
    struct history_plan *plan = &request.plan;
    int status = history_check_plan(&source, plan, &err) == 0 ? 0 : text_complain("%s", err.text);
    char *name_in_file = NULL;
    struct place place;
    if (!source.is_hub) {
        place_find(&place, &settings);
        if (!plan->cluster && !*settings.cluster)
            plan->cluster = name_in_file = history_cluster_name(&source);
        plan->cluster = plan->cluster ? plan->cluster : place.cluster;
        plan->host = plan->host ? plan->host : place.node;
    }
    if (status == 0)
        status = bring_over(&source, settings.database, &request);
    free(name_in_file);
    legacy_close(&source);
    return status;
}

int command_import_nomad_db(int argc, char **argv)
{
    struct request request = {0};
    const struct cli_option list[] = {
        {"cluster", .text = &request.plan.cluster},
        {"node", .text = &request.plan.host},
        {"site", .text = &request.plan.only_site},
        SETTINGS_OPTIONS(&request.flags),
        {"json", .flag = &request.json},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COMMAND, help, list, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (argc - optind != 1 || !*argv[optind])
        return cli_misuse(COMMAND, "name one file");
    request.file = argv[optind];
    return run(request);
}
