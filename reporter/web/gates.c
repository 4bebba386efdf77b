#include "config.h"

#include "common/files.h"
#include "common/text.h"
#include "reporter/web/api.h"
#include "reporter/web/assets.h"
#include "reporter/web/door.h"
#include "reporter/web/gates.h"
#include "reporter/web/reply.h"
#include "reporter/web/routes.h"

#include <arpa/inet.h>
#include <sys/resource.h>
#include <unistd.h>

#define IN_THE_CLEAR "credentials and cookies would cross the network in the clear"

static void admit(void *context, struct server_request *request)
{
    const struct gates *gates = context;
    if (request->peer.is_unix && server_peer_uid(request) != gates->proxy_uid)
        reply_error(request, 403, "this socket is for the front proxy");
}

static void answer(void *context, struct server_request *request)
{
    const struct web_settings *settings = ((const struct gates *)context)->settings;
    const char *route = after_prefix(request->path, ROUTES_PREFIX);
    const bool posts = same(request->method, "POST");
    if (route) {
        api_answer(settings, request, route);
    } else if (after_prefix(request->path, "/api/")) {
        reply_error(request, 404, "the API is under " ROUTES_PREFIX);
    } else if (posts && same(request->path, "/sign-in")) {
        door_sign_in(settings, request);
    } else if (posts && same(request->path, "/sign-out")) {
        door_sign_out(settings, request);
    } else if (same(request->method, "GET") || same(request->method, "HEAD")) {
        assets_answer(request);
    } else {
        reply_error(request, 405, "the server is read-only");
        server_add_header(request, "Allow", "GET, HEAD");
    }
}

static struct server *start(struct gates *gates, int listener, bool takes_tls, struct errtext *err)
{
    const unsigned connections = (unsigned)gates->settings->connections;
    const struct server_setup setup = {
        .listener = listener,
        .certificate = takes_tls ? gates->settings->certificate : NULL,
        .key = takes_tls ? gates->settings->key : NULL,
        /* Behind a proxy, or on a login node, everyone has the same address. */
        .limits = {.body_bytes = 1024,
                   .all_bodies_bytes = connections * 1024,
                   .connections = connections,
                   .connections_per_address = connections - connections / 4},
        .context = gates,
        .admit = admit,
        .answer = answer,
    };
    return listener < 0 ? NULL : server_start(&setup, err);
}

static bool is_plain_and_remote(const char *url)
{
    if (strncasecmp(url, "http://", strlen("http://")) != 0)
        return false;
    url += strlen("http://");
    char host[SETTINGS_ARGUMENT_SIZE];
    snprintf(host, sizeof(host), "%.*s", (int)strcspn(url, ":/"), url);
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") != 0 && !after_prefix(url, "[::1]");
}

static int open_direct(struct gates *gates, const char *listen, struct errtext *err)
{
    const struct web_settings *settings = gates->settings;
    struct address address;
    const int listener = address_listen(listen, &address, err);
    if (listener < 0)
        return -1;
    if (!address.is_loopback && !*settings->certificate && !settings->allow_plain_http) {
        close(listener);
        return errtext_set(err,
                           "on %s, " IN_THE_CLEAR "; under [server] in %s, set certificate and "
                           "key, or allow_plain_http = true",
                           settings->listen, settings->site.file);
    }
    snprintf(gates->url, sizeof(gates->url), "http%s://%s", *settings->certificate ? "s" : "",
             address.text);
    gates->direct = start(gates, listener, true, err);
    return gates->direct ? 0 : -1;
}

static int find_proxy(struct gates *gates, struct errtext *err)
{
    const struct web_settings *settings = gates->settings;
    if (!*settings->proxy_socket && !*settings->proxy_user && !*settings->proxy_header)
        return 0;
    if (!*settings->proxy_socket || !*settings->proxy_user)
        return errtext_set(err, "%s: a front proxy needs both proxy_socket and proxy_user",
                           settings->site.file);
    if (settings->proxy_header[strcspn(settings->proxy_header, ":,;=")])
        return errtext_set(err, "%s: proxy_header is a name alone, such as \"X-Forwarded-User\"",
                           settings->site.file);
    if (!door_find_user(settings->proxy_user, &gates->proxy_uid))
        return errtext_set(err, "%s: proxy_user \"%s\" is no account's name", settings->site.file,
                           settings->proxy_user);
    return 0;
}

static int prepare(struct gates *gates, const struct web_settings *settings, struct errtext *err)
{
    gates->settings = settings;
    if (is_plain_and_remote(settings->url) && !settings->allow_plain_http)
        return errtext_set(err,
                           "to %s, " IN_THE_CLEAR "; under [server] in %s, give an https:// url, "
                           "or set allow_plain_http = true",
                           settings->url, settings->site.file);
    return find_proxy(gates, err);
}

int gates_open(struct gates *gates, const struct web_settings *settings, struct errtext *err)
{
    /* The usual 1,024 would run out before the connections do. */
    const rlim_t wanted = (rlim_t)(4 * settings->connections + 512);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < wanted)
        files_limit_open(wanted);
    if (prepare(gates, settings, err) != 0 || open_direct(gates, settings->listen, err) != 0)
        return -1;
    if (!*settings->proxy_socket)
        return 0;
    gates->proxy = start(gates, address_listen_at_path(settings->proxy_socket, err), false, err);
    return gates->proxy ? 0 : -1;
}

int gates_try(const struct web_settings *settings, struct errtext *err)
{
    const char *colon = strrchr(settings->listen, ':');
    const double port = colon ? text_to_number(colon + 1) : UNKNOWN;
    char any_port[SETTINGS_ARGUMENT_SIZE + 2];
    snprintf(any_port, sizeof(any_port), "%.*s:0", colon ? (int)(colon - settings->listen) : 0,
             settings->listen);
    struct gates gates = {0};
    int result = prepare(&gates, settings, err);
    if (result == 0)
        result = open_direct(&gates, port <= UINT16_MAX ? any_port : settings->listen, err);
    gates_close(&gates);
    return result;
}

void gates_close(struct gates *gates)
{
    if (gates->proxy)
        unlink(gates->settings->proxy_socket);
    server_stop(gates->proxy);
    server_stop(gates->direct);
}
