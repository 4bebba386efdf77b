#include "config.h"

#include "common/net/client.h"

#include "common/net/address.h"
#include "common/units.h"

#include <curl/curl.h>
#include <stdio.h>
#include <strings.h>

/* A server that refuses by the headers hangs up, and its answer would be lost while a long body is
 * still being written. Past this size, the body waits for the server's consent. */
enum { UNASKED_BODY_BYTES = 16 << 10 };
/* Some releases of libcurl keep every header, without a limit. */
enum { MAX_HEADERS_KIB = 256 };

struct client {
    CURL *curl;
};

struct transfer {
    const struct client_request *request;
    struct client_reply *reply;
    FILE *body;
    size_t received, header_bytes;
    bool would_leak;
};

struct client *client_create(void)
{
    struct client *client = malloc(sizeof(*client));
    if (client)
        client->curl = curl_easy_init();
    return client;
}

void client_destroy(struct client *client)
{
    if (client)
        curl_easy_cleanup(client->curl);
    free(client);
}

static size_t take_body(char *data, size_t one, size_t size, void *context)
{
    struct transfer *transfer = context;
    transfer->received += size;
    if (transfer->received > transfer->request->max_reply_bytes)
        return 0;
    return fwrite(data, one, size, transfer->body);
}

/* CURLINFO_RETRY_AFTER is newer than the oldest libcurl that we build with. */
static size_t take_header(char *data, size_t one, size_t size, void *context)
{
    static const char name[] = "Retry-After:";
    struct transfer *transfer = context;
    transfer->header_bytes += size;
    if (transfer->header_bytes > MAX_HEADERS_KIB << 10)
        return 0;
    char line[64], *end;
    snprintf(line, sizeof(line), "%.*s", (int)size, data);
    if (strncasecmp(line, name, strlen(name)) == 0) {
        const long seconds = strtol(line + strlen(name), &end, 10);
        if (end > line + strlen(name) && seconds >= 0)
            transfer->reply->retry_after = (double)seconds;
    }
    return one * size;
}

static int check_cancelled(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                           curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    const struct client_request *request = ((struct transfer *)context)->request;
    return request->is_cancelled && request->is_cancelled();
}

/* Judging the address itself leaves no room for a name that resolves to something else. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    (void)purpose;
    struct transfer *transfer = context;
    const struct client_request *request = transfer->request;
    if (request->holds_secret && strncasecmp(request->url, "https://", strlen("https://")) != 0 &&
        !address_describe(&to->addr).is_loopback) {
        transfer->would_leak = true;
        return CURL_SOCKET_BAD;
    }
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

static bool add_header(struct curl_slist **list, const char *header)
{
    struct curl_slist *longer = strpbrk(header, "\r\n") ? NULL : curl_slist_append(*list, header);
    if (longer)
        *list = longer;
    return longer;
}

static bool list_headers(struct curl_slist **list, const struct client_request *request)
{
    for (const char *const *header = request->headers; header && *header; header++) {
        if (!add_header(list, *header))
            return false;
    }
    return add_header(list,
                      request->body_size > UNASKED_BODY_BYTES ? "Expect: 100-continue" : "Expect:");
}

static void set_route(CURL *curl, struct transfer *transfer)
{
    const struct client_request *request = transfer->request;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, transfer);
    if (request->authority && *request->authority) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->authority);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void set_patience(CURL *curl, struct transfer *transfer)
{
    const struct client_request *request = transfer->request;
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)fmax(1, request->seconds * 1000));
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)(request->connect_seconds * 1000));
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)ceil(request->stall_seconds));
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
}

static void set_content(CURL *curl, struct transfer *transfer, struct curl_slist *headers)
{
    const struct client_request *request = transfer->request;
    curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE "/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request->password);
    if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
}

static int perform(CURL *curl, struct transfer *transfer, struct curl_slist *headers,
                   struct errtext *err)
{
    char reason[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason);
    set_route(curl, transfer);
    set_patience(curl, transfer);
    set_content(curl, transfer, headers);
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->reply->status);
    curl_easy_reset(curl);
    const size_t limit = transfer->request->max_reply_bytes;
    if (code == CURLE_OK)
        return 0;
    if (transfer->would_leak)
        return errtext_set(err, "the secret would travel in the clear; use https://");
    if (transfer->received > limit)
        return errtext_set(err, "the answer is larger than %s", units_bytes((double)limit).text);
    if (transfer->header_bytes > MAX_HEADERS_KIB << 10)
        return errtext_set(err, "the answer's headers are larger than %d KiB", MAX_HEADERS_KIB);
    if (code == CURLE_GOT_NOTHING && after_prefix(transfer->request->url, "http:"))
        return errtext_set(err, "it hung up without an answer; if it speaks TLS, use https://");
    if (code == CURLE_SSL_CONNECT_ERROR && strstr(reason, "wrong version number"))
        return errtext_set(err, "it does not speak TLS; use http://, or give it a certificate");
    if (code == CURLE_SSL_CONNECT_ERROR &&
        (strstr(reason, "SSL_ERROR_SYSCALL") || strstr(reason, "reset by peer")))
        return errtext_set(err,
                           "it hung up in the handshake; if it does not speak TLS, use http://");
    const bool may_quote_url = code == CURLE_URL_MALFORMAT;
    return errtext_set(err, "%s", *reason && !may_quote_url ? reason : curl_easy_strerror(code));
}

int client_ask(struct client *client, const struct client_request *request,
               struct client_reply *reply, struct errtext *err)
{
    *reply = (struct client_reply){.retry_after = UNKNOWN};
    struct transfer transfer = {
        .request = request,
        .reply = reply,
        .body = open_memstream(&reply->body, &reply->size),
    };
    struct curl_slist *headers = NULL;
    int result;
    if (!client || !client->curl || !transfer.body)
        result = errtext_set(err, "out of memory");
    else if (!list_headers(&headers, request))
        result = errtext_set(err, "a header is not one line");
    else
        result = perform(client->curl, &transfer, headers, err);
    curl_slist_free_all(headers);
    if (transfer.body && (fclose(transfer.body) != 0 || !reply->body))
        result = errtext_set(err, "out of memory");
    if (result != 0) {
        free(reply->body);
        *reply = (struct client_reply){.retry_after = UNKNOWN};
    }
    return result;
}

char *client_escape(const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    char *copy = escaped ? strdup(escaped) : NULL;
    curl_free(escaped);
    return copy;
}
