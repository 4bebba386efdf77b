/* main.c - nomad-server, which is "nomad serve". */
#include "config.h"

#include "common/cli.h"
#include "common/install.h"
#include "common/keys.h"
#include "common/net/address.h"
#include "common/settings_options.h"
#include "common/text.h"
#include "reporter/web/check.h"
#include "reporter/web/door.h"
#include "reporter/web/gates.h"
#include "reporter/web/runs.h"
#include "reporter/web/sessions.h"

#include <signal.h>
#include <unistd.h>

#define COMMAND "nomad serve"

static const char help[] =
    "Usage: nomad serve [OPTION...]\n"
    "Serves the dashboard, and the reports as JSON under /api/v1/. Run it as the\n"
    "database's owner. Its other settings are under [server] in nomad.toml.\n\n"
    "  --listen ADDR:PORT   where to listen, and not " WEB_DEFAULT_LISTEN "\n"
    "  --munge-socket PATH  munged's socket, if it is not the usual one\n"
    "  --cache SECONDS      how long an answer is used again; 0 for not at all\n"
    "  --db FILE            the database to read\n"
    "  --config FILE        read this instead of nomad.toml\n";

struct options {
    struct settings_flags flags;
    const char *listen, *munge_socket;
    double cache;     /* or UNKNOWN */
    bool only_checks; /* for nomad syscheck, which also says --json */
};

static int parse_options(struct options *options, int argc, char **argv)
{
    const char *cache = NULL;
    bool json = false;
    const struct cli_option table[] = {
        {"listen", .text = &options->listen},
        {"munge-socket", .text = &options->munge_socket, .is_path = true},
        SETTINGS_OPTIONS(&options->flags),
        {"cache", .text = &cache},
        {"check", .flag = &options->only_checks},
        {"json", .flag = &json},
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    options->cache = text_to_number(cache);
    if (cache && !(options->cache >= 0 && options->cache <= WEB_MAX_CACHE_SECONDS))
        return cli_misuse(COMMAND, "--cache needs a number from 0 to %d", WEB_MAX_CACHE_SECONDS);
    if (options->listen && !address_is_well_formed(options->listen))
        return cli_misuse(COMMAND, "--listen: \"%.60s\" is not " ADDRESS_FORMS, options->listen);
    if (json && !options->only_checks)
        return cli_misuse(COMMAND, "unknown option --json");
    return optind < argc ? cli_misuse(COMMAND, "unexpected \"%.40s\"", argv[optind]) : CLI_PROCEED;
}

/* The commands run elsewhere. */
static void make_absolute(char path[PATH_MAX])
{
    char here[PATH_MAX], whole[PATH_MAX];
    if (*path != '/' && getcwd(here, sizeof(here)) &&
        snprintf(whole, sizeof(whole), "%s/%s", here, path) < PATH_MAX)
        memcpy(path, whole, PATH_MAX);
}

static int load(struct web_settings *settings, const struct options *options, struct errtext *err)
{
    if (web_settings_load(settings, &options->flags, err) != 0 ||
        keys_set_text(settings->listen, sizeof(settings->listen), options->listen, err) != 0)
        return -1;
    settings->cache = known_or(options->cache, settings->cache);
    make_absolute(settings->site.database);
    make_absolute(settings->site.file);
    return keys_set_text(settings->munge_socket, PATH_MAX, options->munge_socket, err);
}

/* Without MUNGE there is no other way in. A link must stay out of the journal, which others read.
 */
static void offer_link(const struct web_settings *settings, const char *url)
{
    struct errtext why;
    const bool is_wanted =
        isatty(STDOUT_FILENO) || (!getenv("JOURNAL_STREAM") && check_munged(settings, &why) != 0);
    struct digest secret;
    if (is_wanted && sessions_open(PASS_LINK, geteuid(), &secret))
        printf("This link signs you in, once, within %d minutes:\n  %s" DOOR_LINK "%s\n",
               LINK_SECONDS / 60, url, secret.text);
}

static void announce(const struct web_settings *settings, const struct gates *gates)
{
    printf("Listening on %s/\n", gates->url);
    if (gates->proxy)
        printf("and for %s on %s\n", settings->proxy_user, settings->proxy_socket);
    fflush(stdout);
    offer_link(settings, gates->url);
    fflush(stdout);
    struct errtext why;
    if (check_database(settings, &why) != 0)
        text_complain("%s", why.text);
}

static int serve(const struct web_settings *settings)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaddset(&stops, SIGHUP);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    /* If it came ignored, a command's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);

    struct errtext err;
    struct gates gates = {0};
    const bool is_open = runs_start(settings, &err) == 0 && gates_open(&gates, settings, &err) == 0;
    if (is_open) {
        announce(settings, &gates);
        sigwait(&stops, &(int){0});
    }
    runs_stop();
    gates_close(&gates);
    return is_open ? EXIT_SUCCESS : text_complain("%s", err.text);
}

int main(int argc, char **argv)
{
    static struct web_settings settings;
    install_locate(INSTALLED_SERVER, NULL);
    signal(SIGXFSZ, SIG_IGN);
    struct options options = {0};
    const int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return cli_finish(status);
    struct errtext err;
    if (load(&settings, &options, &err) != 0)
        return text_complain("%s", err.text);
    return options.only_checks ? cli_finish(check_print(&settings)) : serve(&settings);
}
