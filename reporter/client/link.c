#include "config.h"

#include "reporter/client/link.h"

#include "common/cli.h"
#include "common/keys.h"
#include "common/net/client.h"
#include "common/slurm/jobid.h"
#include "common/text.h"
#include "reporter/client/request.h"

#include <pwd.h>
#include <unistd.h>

#define COMMAND "nomad web"

static const char help[] =
    "Usage: nomad web [OPTION...] [ID]\n"
    "Prints a link that signs your browser in to the dashboard, once and within a few\n"
    "minutes. With ID, it leads to that job's page.\n\n"
    "  --cluster NAME       the cluster to show, where the database has several\n"
    "  --url URL            the server, and not url under [server] in nomad.toml\n"
    "  --munge-socket PATH  munged's socket, if it is not the usual one\n"
    "  --config FILE        read this instead of nomad.toml\n"
    "  --json               print JSON\n";

struct options {
    struct settings_flags flags;
    const char *id, *cluster, *url, *munge_socket;
    bool json;
};

static int parse_options(struct options *options, int argc, char **argv)
{
    const struct cli_option table[] = {
        {"cluster", .text = &options->cluster},
        {"url", .text = &options->url},
        {"munge-socket", .text = &options->munge_socket, .is_path = true},
        {"config", .text = &options->flags.file, .is_path = true},
        {"json", .flag = &options->json},
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    options->id = argv[optind];
    if (argc - optind > 1)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" after the job's id", argv[optind + 1]);
    if (options->id && !jobid_fits_url(options->id, strlen(options->id)))
        return cli_misuse(COMMAND, "\"%.40s\" is not a job's id such as 48213 or 15_3",
                          options->id);
    return CLI_PROCEED;
}

/* Without a url, the server is taken to be on this host. */
static int find_own_server(struct web_settings *settings, struct errtext *err)
{
    const char *address = settings->listen, *port = strrchr(address, ':');
    const bool is_secure = *settings->certificate;
    char host[HOST_NAME_MAX + 1] = "127.0.0.1", url[2 * SETTINGS_ARGUMENT_SIZE];
    const bool is_everywhere =
        port == address || after_prefix(address, "0.0.0.0:") || after_prefix(address, "[::]:");
    if (is_everywhere && is_secure)
        gethostname(host, sizeof(host) - 1);
    snprintf(url, sizeof(url), "http%s://%s%s", is_secure ? "s" : "", is_everywhere ? host : "",
             is_everywhere ? port : address);
    return web_settings_set_url(settings->url, "listen", url, err);
}

/* Fills command if url is of the loopback interface, which a browser on another host cannot reach.
 */
static bool describe_tunnel(char *command, size_t size, const char *url)
{
    const char *host = strstr(url, "//") + 2;
    const int length = (int)(*host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":/"));
    char name[64], here[HOST_NAME_MAX + 1] = "";
    snprintf(name, sizeof(name), "%.*s", length, host);
    const bool is_loopback = strcasecmp(name, "localhost") == 0 || same(name, "[::1]") ||
                             (after_prefix(name, "127.") && !name[strspn(name, "0123456789.")]);
    if (!is_loopback)
        return false;
    const long usual = after_prefix(url, "https") ? 443 : 80;
    const long port = host[length] == ':' ? strtol(host + length + 1, NULL, 10) : usual;
    const struct passwd *account = getpwuid(geteuid());
    gethostname(here, sizeof(here) - 1);
    snprintf(command, size, "ssh -N -L %ld:%s:%ld %s%s%s", port, name, port,
             account ? account->pw_name : "", account ? "@" : "", here);
    return true;
}

/* path ends in the secret, after its #. Returns the link for the caller to free, or NULL. */
static char *spell_link(const char *url, const char *path, const struct options *options)
{
    char *link = NULL;
    char *id = options->id ? client_escape(options->id) : NULL;
    char *cluster = options->cluster ? client_escape(options->cluster) : NULL;
    const char *secret = strchr(path, '#');
    text_setf(&link, "%s%.*s%s%s%s%s%s", url, (int)(secret - path), path, id ? "?job=" : "",
              id ? id : "", cluster ? (id ? "&cluster=" : "?cluster=") : "", cluster ? cluster : "",
              secret);
    free(id);
    free(cluster);
    return link;
}

/* The link stands alone on stdout, for xdg-open "$(nomad web)". */
static int print_link(const char *link, double seconds, const char *tunnel, bool json)
{
    if (json) {
        cJSON *document = cJSON_CreateObject();
        json_add_text(document, "url", link);
        json_add_figure(document, "valid_seconds", seconds);
        json_add_text(document, "tunnel", tunnel);
        const int status = json_print(document);
        cJSON_Delete(document);
        return status;
    }
    puts(link);
    fflush(stdout);
    fprintf(stderr,
            "Open it within %.0f minutes. It works once, and signs whoever opens it in as you.\n",
            seconds / 60);
    if (tunnel)
        fprintf(stderr,
                "The server answers only on this host. If your browser is on another, first run\n"
                "this there, and leave it running:\n  %s\n",
                tunnel);
    return EXIT_SUCCESS;
}

static int show(const struct web_settings *settings, const struct options *options,
                const cJSON *answer)
{
    static const char allowed[] =
        "/#-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *path = json_get_text(answer, "path");
    const double seconds = json_get_figure(answer, "valid_seconds");
    if (!path || *path != '/' || path[strspn(path, allowed)] || !strchr(path, '#') ||
        !(seconds > 0))
        return text_complain("the server at %s gave no link that " PACKAGE_STRING " can read",
                             web_settings_api_url(settings));
    char tunnel[512], *link = spell_link(settings->url, path, options);
    if (!link)
        return text_complain("out of memory");
    const int status = print_link(
        link, seconds, describe_tunnel(tunnel, sizeof(tunnel), settings->url) ? tunnel : NULL,
        options->json);
    free(link);
    return status;
}

int link_command(int argc, char **argv)
{
    static struct web_settings settings;
    struct options options = {0};
    int status = parse_options(&options, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    if (web_settings_load(&settings, &options.flags, &err) != 0 ||
        keys_set_text(settings.munge_socket, PATH_MAX, options.munge_socket, &err) != 0)
        return text_complain("%s", err.text);
    if (options.url && web_settings_set_url(settings.url, "--url", options.url, &err) != 0)
        return cli_misuse(COMMAND, "%s", err.text);
    if (options.url)
        *settings.api_url = '\0';
    const bool is_guess = !*web_settings_api_url(&settings);
    if (is_guess && find_own_server(&settings, &err) != 0)
        return text_complain("%s", err.text);
    if (!*settings.url)
        memcpy(settings.url, settings.api_url, sizeof(settings.url));

    const struct api_request request = {web_settings_api_url(&settings), "POST", "sign-in-link",
                                        ""};
    cJSON *answer = request_send(&settings, &request, &err);
    status = answer ? show(&settings, &options, answer) : text_complain("%s", err.text);
    if (!answer && is_guess)
        text_complain("if the server is on another host, set url under [server] in %s",
                      settings.site.file);
    cJSON_Delete(answer);
    return status;
}
