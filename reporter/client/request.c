#include "config.h"

#include "reporter/client/request.h"

#include "common/clock.h"
#include "common/net/client.h"
#include "common/net/credential.h"
#include "common/text.h"
#include "reporter/web/routes.h"

#include <errno.h>

enum { MAX_REPLY_BYTES = 16 << 20 };

static int exchange(const struct web_settings *settings, const struct api_request *request,
                    const char *credential, struct client_reply *reply, struct errtext *err)
{
    char *url = NULL, *proof = NULL;
    text_setf(&url, "%s" ROUTES_PREFIX "%s%s", request->server, request->route, request->query);
    text_setf(&proof, "Authorization: Munge %s", credential);
    const struct client_request http = {.url = url,
                                        .headers = (const char *const[]){proof, NULL},
                                        .body = same(request->method, "POST") ? "" : NULL,
                                        .authority = settings->ca_file,
                                        .holds_secret = !settings->allow_plain_http,
                                        .seconds = settings->client_timeout,
                                        .max_reply_bytes = MAX_REPLY_BYTES};
    struct client *client = url && proof ? client_create() : NULL;
    const double began = clock_now();
    const int result = client_ask(client, &http, reply, err);
    /* libcurl counts whole milliseconds. */
    if (result != 0 && clock_now() - began > http.seconds - 0.002)
        errtext_set(err, "the server at %s did not answer in %g s", request->server, http.seconds);
    else if (result != 0)
        errtext_set(err, "cannot reach the server at %s: %s%s", request->server, err->text,
                    strstr(err->text, "certificate problem") && !*settings->ca_file
                        ? "; ca_file under [server] names a private authority"
                        : "");
    client_destroy(client);
    free(url);
    free(proof);
    return result;
}

static cJSON *read_reply(const char *server, const struct client_reply *reply, struct errtext *err)
{
    errno = 0;
    cJSON *answer = cJSON_Parse(reply->body);
    if (reply->status == 200 && cJSON_IsObject(answer))
        return answer;
    const char *reason = json_get_text(answer, "error");
    if (!answer && errno == ENOMEM)
        errtext_set(err, "cannot read the answer from %s: out of memory", server);
    else if (!reason)
        errtext_set(err, "the answer from %s (HTTP %ld) is not that of \"nomad serve\"", server,
                    reply->status);
    else if (reply->status == 400 || reply->status == 404 || reply->status == 405)
        errtext_set(err,
                    "the server at %s may be of another version than this " PACKAGE_STRING ": %s",
                    server, reason);
    else
        errtext_set(err, "the server at %s answered: %s", server, reason);
    cJSON_Delete(answer);
    return NULL;
}

cJSON *request_send(const struct web_settings *settings, const struct api_request *request,
                    struct errtext *err)
{
    char payload[256];
    snprintf(payload, sizeof(payload), "%s " ROUTES_PREFIX "%s", request->method, request->route);
    char *credential = credential_make(settings->munge_socket, payload, err);
    if (!credential) {
        errtext_set(err, "cannot sign in to %s, since %s", request->server, err->text);
        return NULL;
    }
    struct client_reply reply;
    cJSON *answer = exchange(settings, request, credential, &reply, err) == 0
                        ? read_reply(request->server, &reply, err)
                        : NULL;
    free(reply.body);
    free(credential);
    return answer;
}
