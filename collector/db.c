/* db.c - nomad db: the upkeep of a database that may be in use. */
#include "config.h"

#include "collector/commands.h"
#include "collector/roster.h"
#include "collector/say.h"
#include "common/cli.h"
#include "common/json.h"
#include "common/settings.h"
#include "common/settings_options.h"
#include "common/text.h"
#include "common/units.h"
#include "sql/backup.h"
#include "sql/check.h"
#include "sql/db.h"
#include "sql/privacy.h"

#include <errno.h>
#include <libgen.h>
#include <pwd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define COMMAND "nomad db"

static const char help[] =
    "Usage: " COMMAND " backup [FILE|DIR] [OPTION...]\n"
    "       " COMMAND " check [OPTION...]\n"
    "       " COMMAND " forget NODES [OPTION...]\n"
    "       " COMMAND " give ACCOUNT [OPTION...]\n"
    "       " COMMAND " home [CLUSTER,...] [OPTION...]\n"
    "Looks after the database. The collector may carry on meanwhile.\n\n"
    "  backup         copy it to a new FILE, or under its name and the time into DIR;\n"
    "                 by default, into its own directory\n"
    "  check          read all of it, and exit 1 if anything is wrong\n"
    "  forget         expect no more runs from these retired nodes, such as n[01-04];\n"
    "                 their samples stay\n"
    "  give           make ACCOUNT its owner, so that the server needs no root\n"
    "  home           set which other clusters have the same users as this host, so\n"
    "                 that readers see their own jobs there; '' for none\n\n"
    "  --cluster NAME  for forget: whose nodes, where several have such names\n"
    "  --db FILE       the database (or NOMAD_DB)\n"
    "  --config FILE   the settings file (or NOMAD_CONFIG)\n"
    "  --json          print JSON\n";

/* wanted is a file, a directory or NULL. Returns 0, or -1 with errno set. */
static int choose_target(char target[PATH_MAX], const char *database, const char *wanted)
{
    char directory[PATH_MAX], name[PATH_MAX], real[PATH_MAX];
    snprintf(directory, sizeof(directory), "%s", wanted ? wanted : database);
    snprintf(name, sizeof(name), "%s.%s.backup", strrchr(database, '/') + 1,
             units_moment((double)time(NULL), "%Y%m%dT%H%M%S").text);
    struct stat status;
    const bool is_directory = wanted && (wanted[strlen(wanted) - 1] == '/' ||
                                         (stat(wanted, &status) == 0 && S_ISDIR(status.st_mode)));
    if (wanted && !is_directory)
        snprintf(name, sizeof(name), "%s",
                 strrchr(wanted, '/') ? strrchr(wanted, '/') + 1 : wanted);
    if (!realpath(is_directory ? directory : dirname(directory), real))
        return -1;
    errno = ENAMETOOLONG;
    return snprintf(target, PATH_MAX, "%s/%s", same(real, "/") ? "" : real, name) < PATH_MAX ? 0
                                                                                             : -1;
}

/* SQLite would take a file of such a name for the database's journal, and delete it. */
static bool names_a_journal(const char *target, const char *database)
{
    const char *suffix = after_prefix(target, database);
    return same(suffix, "-journal") || same(suffix, "-wal") || same(suffix, "-shm");
}

static int back_up(const struct store *store, const char *wanted, bool json)
{
    const char *database = store->path;
    if (geteuid() != 0 && !store_is_owned_by(store, geteuid()))
        return text_complain("only root and its owner may back up %s, which has everyone's jobs",
                             database);
    char target[PATH_MAX];
    struct errtext err;
    struct stat status;
    if (choose_target(target, database, wanted) != 0)
        return text_complain("cannot write %s: %s", wanted ? wanted : "a backup", strerror(errno));
    if (names_a_journal(target, database))
        return text_complain("%s is the name of one of the database's own files", target);
    if (backup_write(database, target, BACKUP_NEW, &err) != 0)
        return text_complain("%s", err.text);
    const double bytes = stat(target, &status) == 0 ? (double)status.st_size : UNKNOWN;
    if (!json) {
        say("Backed up %s to %s (%s).", database, target, units_bytes(bytes).text);
        return EXIT_SUCCESS;
    }
    cJSON *report = cJSON_CreateObject();
    json_add_text(report, "database", database);
    json_add_text(report, "backup", target);
    json_add_figure(report, "bytes", bytes);
    const int result = json_print(report);
    cJSON_Delete(report);
    return result;
}

static bool has_problem(const cJSON *report, const char *kind)
{
    const cJSON *problem;
    cJSON_ArrayForEach(problem, json_get(report, "problems"))
    {
        if (same(json_get_text(problem, "kind"), kind))
            return true;
    }
    return false;
}

static void print_problems(const cJSON *report)
{
    const cJSON *problem;
    putchar('\n');
    cJSON_ArrayForEach(problem, json_get(report, "problems"))
        say("  - %s", json_get_text(problem, "text"));
    if (has_problem(report, "damage") || has_problem(report, "schema"))
        say("Stop the collector, keep these files, and restore a backup.");
    if (has_problem(report, "access"))
        say("Take that access away with \"chmod o=\".");
}

static void print_check(const cJSON *report)
{
    const int problems = cJSON_GetArraySize(json_get(report, "problems"));
    const double schema = json_get_figure(report, "schema");
    const double rolled_up = json_get_figure(report, "rolled_up_time");
    if (problems)
        say("%s has %s.", json_get_text(report, "database"), units_count(problems, "problem").text);
    else
        say("%s is sound.", json_get_text(report, "database"));
    say("  Size       %s, of which %s is free for new rows",
        units_bytes(json_get_figure(report, "bytes")).text,
        units_bytes(json_get_figure(report, "free_bytes")).text);
    say("  Schema     %g%s", schema,
        schema < json_get_figure(report, "latest_schema")
            ? "; the collector will back it up and migrate it"
            : "");
    say("  Jobs       %s", units_number(json_get_figure(report, "jobs")).text);
    say("  Rolled up  %s%s", known(rolled_up) ? "until " : "not yet",
        known(rolled_up) ? units_moment(rolled_up, "%F %R").text : "");
    if (problems)
        print_problems(report);
}

static int check(struct store *store, bool json)
{
    cJSON *report = check_database(store);
    if (!report)
        return text_complain("out of memory");
    int result = cJSON_IsTrue(json_get(report, "ok")) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (json)
        result |= json_print(report);
    else
        print_check(report);
    cJSON_Delete(report);
    return result;
}

/* Creates the database if need be, since the server may start before the collector. */
static int give(const char *database, const char *name, bool json)
{
    const struct passwd *account = getpwnam(name);
    if (!account)
        return text_complain("there is no account \"%.40s\"", name);
    if (geteuid() != 0)
        return text_complain("only root may give the database away");
    const uid_t owner = account->pw_uid;
    struct errtext err;
    struct stat status;
    if (stat(database, &status) != 0 || status.st_size == 0) {
        struct store *made = store_open(database, STORE_WRITE, &err);
        if (!made)
            return text_complain("%s", err.text);
        store_close(made);
    }
    /* Reading leaves the WAL's files, which a server that may not write cannot make. */
    struct store *store = store_open(database, STORE_READ, &err);
    if (!store || privacy_give(store->path, owner, &err) != 0) {
        store_close(store);
        return text_complain("%s", err.text);
    }
    int result = EXIT_SUCCESS;
    if (json) {
        cJSON *report = cJSON_CreateObject();
        json_add_text(report, "database", store->path);
        json_add_text(report, "owner", name);
        result = json_print(report);
        cJSON_Delete(report);
    } else {
        say("%s belongs to %s.", store->path, name);
    }
    store_close(store);
    return result;
}

struct request {
    struct settings_flags flags;
    const char *cluster;
    bool json;
};

static int run(char *const words[], int count, const struct request *request)
{
    const char *action = count > 0 ? words[0] : NULL, *argument = count > 1 ? words[1] : NULL;
    const bool forgetting = same(action, "forget"), checking = same(action, "check");
    const bool giving = same(action, "give");
    if (!forgetting && !checking && !giving && !same(action, "backup") && !same(action, "home"))
        return cli_misuse(COMMAND, "say backup, check, forget, give or home");
    const int most = checking ? 1 : 2;
    if (count > most)
        return cli_misuse(COMMAND, "unexpected \"%.40s\"%s", words[most],
                          most == 2 ? "" : "; --db names the database");
    if (forgetting && (!argument || !*argument))
        return cli_misuse(COMMAND, "name the nodes to forget");
    if (giving && !argument)
        return cli_misuse(COMMAND, "name the account that is to own the database");
    if (same(action, "backup") && same(argument, ""))
        return cli_misuse(COMMAND, "the backup's name is empty");
    if (request->cluster && !forgetting)
        return cli_misuse(COMMAND, "%s is for the whole database, and takes no --cluster", action);
    struct settings settings;
    struct errtext err;
    if (settings_load(&settings, &request->flags, &err) != 0)
        return text_complain("%s", err.text);
    if (giving)
        return give(settings.database, argument, request->json);
    struct store *store = store_open(settings.database, STORE_READ, &err);
    if (!store)
        return text_complain("%s", err.text);
    if (forgetting || (same(action, "home") && argument)) {
        /* It was opened to be sure that it is there, since writing would create it. */
        store_close(store);
        if (!(store = store_open(settings.database, STORE_WRITE, &err)))
            return text_complain("%s", err.text);
    }
    const int result = forgetting ? roster_forget(store, request->cluster, argument, request->json)
                       : checking ? check(store, request->json)
                       : same(action, "home") ? roster_home(store, argument, request->json)
                                              : back_up(store, argument, request->json);
    store_close(store);
    return result;
}

int command_db(int argc, char **argv)
{
    struct request request = {0};
    const struct cli_option list[] = {
        {"cluster", .text = &request.cluster},
        SETTINGS_OPTIONS(&request.flags),
        {"json", .flag = &request.json},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COMMAND, help, list, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    return run(argv + optind, argc - optind, &request);
}
