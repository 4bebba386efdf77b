#include "config.h"

#include "common/net/server.h"

#include "common/clock.h"
#include "common/net/cutoff.h"
#include "common/net/secret.h"
#include "common/text.h"
#include "common/units.h"

#include <malloc.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

#if MHD_VERSION >= 0x00097002
typedef enum MHD_Result verdict_t;
#else
typedef int verdict_t;
#endif

#define PLAIN_TEXT "text/plain; charset=utf-8"
#define TLS_VERSIONS "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"
#define RETRY_SECONDS "5"
#define TOO_SLOW "the body came too slowly"
#define PAUSE_AFTER_FAILED_ACCEPT 0.1

enum { HEADER_BYTES = 32 << 10, PEM_BYTES = 64 << 10, STACK_BYTES = 1 << 20 };

struct server {
    struct server_setup setup;
    struct MHD_Daemon *daemon;
    struct cutoff *cutoff;
    atomic_size_t bodies_bytes;
    const char *certificate, *key; /* in the files' texts, or NULL */
    char certificate_file[PEM_BYTES], key_file[PEM_BYTES];
};

struct exchange {
    struct server_request request; /* first, so that one converts to the other */
    struct server *server;
    struct MHD_Connection *connection;
    struct cutoff_entry *entry;
    char *body;
    size_t received;
    unsigned status; /* 0 until there is a reply */
    struct MHD_Response *response;
    size_t response_size;
    max_align_t note[];
};

static const char *look_up(const struct server_request *request, enum MHD_ValueKind kind,
                           const char *name)
{
    return MHD_lookup_connection_value(((const struct exchange *)request)->connection, kind, name);
}

const char *server_header(const struct server_request *request, const char *name)
{
    return look_up(request, MHD_HEADER_KIND, name);
}

const char *server_cookie(const struct server_request *request, const char *name)
{
    return look_up(request, MHD_COOKIE_KIND, name);
}

struct pair_list {
    struct server_pair *pairs;
    size_t count, most;
};

static verdict_t add_pair(void *context, enum MHD_ValueKind kind, const char *name,
                          const char *value)
{
    (void)kind;
    struct pair_list *list = context;
    if (list->count < list->most)
        list->pairs[list->count] = (struct server_pair){name, value};
    list->count++;
    return MHD_YES;
}

size_t server_arguments(const struct server_request *request, struct server_pair *pairs,
                        size_t most)
{
    struct pair_list list = {pairs, 0, most};
    MHD_get_connection_values(((const struct exchange *)request)->connection, MHD_GET_ARGUMENT_KIND,
                              add_pair, &list);
    return list.count;
}

const char *server_authorization(const struct server_request *request, const char *scheme)
{
    const char *header = server_header(request, "Authorization");
    const size_t length = strlen(scheme);
    if (!header || strncasecmp(header, scheme, length) != 0 || header[length] != ' ')
        return NULL;
    return header + length + strspn(header + length, " ");
}

uid_t server_peer_uid(const struct server_request *request)
{
    struct ucred peer;
    const int fd = ((const struct exchange *)request)->entry->fd;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0
               ? peer.uid
               : (uid_t)-1;
}

void server_add_header(struct server_request *request, const char *name, const char *value)
{
    struct MHD_Response *response = ((struct exchange *)request)->response;
    if (response)
        MHD_add_response_header(response, name, value);
}

void server_reply(struct server_request *request, unsigned status, const char *content_type,
                  const void *body, size_t size)
{
    struct exchange *exchange = (struct exchange *)request;
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    exchange->status = status;
    exchange->response = MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    exchange->response_size = size;
    server_add_header(request, "Content-Type", content_type);
    server_add_header(request, "X-Content-Type-Options", "nosniff");
    if (exchange->server->setup.hangs_up)
        server_add_header(request, "Connection", "close");
}

void server_refuse(struct server_request *request, unsigned status, const char *format, ...)
{
    char reason[512], line[sizeof(reason) + 1];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    text_for_display(line, sizeof(reason), reason, sizeof(reason), false);
    const struct server_setup *setup = &((struct exchange *)request)->server->setup;
    if (setup->refused)
        setup->refused(setup->context, &request->peer, status, line);
    const size_t length = strlen(line);
    line[length] = '\n';
    server_reply(request, status, PLAIN_TEXT, line, length + 1);
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        server_add_header(request, "Retry-After", RETRY_SECONDS);
}

/* libmicrohttpd cannot reply in the middle of a body, so this goes past it, which TLS rules out. */
static void refuse_slow(void *context, const struct cutoff_entry *entry)
{
    static const char reply[] = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
                                "Content-Type: " PLAIN_TEXT "\r\n\r\n" TOO_SLOW "\n";
    const struct server *server = context;
    if (server->setup.refused)
        server->setup.refused(server->setup.context, &entry->peer, 408, TOO_SLOW);
    if (!server->key)
        send(entry->fd, reply, strlen(reply), MSG_DONTWAIT | MSG_NOSIGNAL);
}

static double seconds_for(const struct server *server, size_t bytes)
{
    return server->setup.limits.seconds + (double)bytes / server->setup.limits.bytes_per_second;
}

static void drop_body(struct exchange *exchange)
{
    if (exchange->body)
        exchange->server->bodies_bytes -= exchange->request.body_size;
    free(exchange->body);
    exchange->request.body = exchange->body = NULL;
}

static void make_room(struct exchange *exchange)
{
    struct server *server = exchange->server;
    const size_t size = exchange->request.body_size;
    const size_t others = atomic_fetch_add(&server->bodies_bytes, size);
    if (others + size <= server->setup.limits.all_bodies_bytes)
        exchange->body = calloc(1, size + 1);
    if (!exchange->body) {
        server->bodies_bytes -= size;
        server_refuse(&exchange->request, 503, "too many bodies are arriving at once");
    }
}

static void take_headers(struct exchange *exchange)
{
    struct server_request *request = &exchange->request;
    const struct server_setup *setup = &exchange->server->setup;
    const char *length = server_header(request, "Content-Length");
    request->body_size = length ? strtoul(length, NULL, 10) : 0;
    if (setup->admit)
        setup->admit(setup->context, request);
    if (exchange->status)
        return;
    if (server_header(request, "Transfer-Encoding"))
        server_refuse(request, 411, "a body needs a Content-Length");
    else if (request->body_size > setup->limits.body_bytes)
        server_refuse(request, 413, "the body is larger than %s",
                      units_bytes((double)setup->limits.body_bytes).text);
    else
        make_room(exchange);
}

static verdict_t send_reply(struct exchange *exchange)
{
    struct server *server = exchange->server;
    drop_body(exchange);
    cutoff_allow(server->cutoff, exchange->entry, seconds_for(server, exchange->response_size),
                 false);
    return MHD_queue_response(exchange->connection, exchange->status, exchange->response);
}

static struct cutoff_entry *entry_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static verdict_t begin_exchange(struct server *server, struct MHD_Connection *connection,
                                const char *method, const char *path, void **state)
{
    struct cutoff_entry *entry = entry_of(connection);
    if (!entry || !cutoff_allow(server->cutoff, entry, INFINITY, false))
        return MHD_NO;
    struct exchange *exchange = *state = calloc(1, sizeof(*exchange) + server->setup.note_size);
    if (!exchange)
        return MHD_NO;
    *exchange = (struct exchange){
        .request = {.method = method, .path = path, .peer = entry->peer, .note = exchange->note},
        .server = server,
        .connection = connection,
        .entry = entry,
    };
    take_headers(exchange);
    if (exchange->status)
        return send_reply(exchange);
    cutoff_allow(server->cutoff, entry, seconds_for(server, exchange->request.body_size), true);
    return MHD_YES;
}

/* Called after the headers, with each piece of the body, and after the body. */
static verdict_t on_request(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *piece,
                            size_t *piece_size, void **state)
{
    (void)version;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return begin_exchange(server, connection, method, path, state);
    if (!exchange->body || *piece_size > exchange->request.body_size - exchange->received)
        return MHD_NO;
    if (*piece_size > 0) {
        memcpy(exchange->body + exchange->received, piece, *piece_size);
        exchange->received += *piece_size;
        *piece_size = 0;
        return MHD_YES;
    }
    if (!cutoff_allow(server->cutoff, exchange->entry, INFINITY, false))
        return MHD_NO;
    exchange->request.body = exchange->body;
    server->setup.answer(server->setup.context, &exchange->request);
    return send_reply(exchange);
}

static void on_completion(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode how)
{
    (void)connection, (void)how;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    cutoff_allow(server->cutoff, exchange->entry, server->setup.limits.seconds, false);
    drop_body(exchange);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    free(exchange);
    *state = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    struct server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*state)
            cutoff_remove(server->cutoff, *state);
        free(*state);
        return;
    }
    const int fd =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct cutoff_entry *entry = *state = calloc(1, sizeof(*entry));
    if (!entry) {
        shutdown(fd, SHUT_RDWR);
        return;
    }
    entry->fd = fd;
    entry->peer = address_describe(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    cutoff_add(server->cutoff, entry, server->setup.limits.seconds);
}

/* With no descriptor for a connection and none open whose end it could await, libmicrohttpd tries
 * again at once, for ever. Its log is the only hook in that loop. */
static void on_log(void *context, const char *format, va_list args)
{
    (void)context, (void)args;
    if (strstr(format, "resource limit at FIRST connection"))
        clock_sleep(PAUSE_AFTER_FAILED_ACCEPT);
}

static void fill_defaults(struct server_limits *limits)
{
    if (limits->all_bodies_bytes == 0)
        limits->all_bodies_bytes = 4 * limits->body_bytes;
    if (limits->connections == 0)
        limits->connections = 256;
    if (limits->connections_per_address == 0)
        limits->connections_per_address = 32;
    if (limits->seconds == 0)
        limits->seconds = 10;
    if (limits->bytes_per_second == 0)
        limits->bytes_per_second = 64 * KIB;
}

static int read_tls_files(struct server *server, struct errtext *err)
{
    const char *certificate = server->setup.certificate, *key = server->setup.key;
    const int count = (certificate && *certificate) + (key && *key);
    if (count < 2)
        return count == 0 ? 0 : errtext_set(err, "TLS needs both a certificate and its key");
    server->certificate =
        secret_read_whole(server->certificate_file, PEM_BYTES, certificate, true, err);
    if (server->certificate)
        server->key = secret_read_whole(server->key_file, PEM_BYTES, key, false, err);
    return server->key ? 0 : -1;
}

/* malloc() reserves 64 MiB for each of a process's first threads, eight for each CPU. Under
 * "ulimit -v" that would leave none for the connections' stacks. */
static void limit_arenas(void)
{
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1 + (int)fmin((double)space.rlim_cur / GIB, 1024));
}

static int start_daemon(struct server *server, struct errtext *err)
{
    const struct server_setup *setup = &server->setup;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, setup->listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, setup->limits.connections, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, setup->limits.connections_per_address, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, NULL},
        {server->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)server->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)server->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_VERSIONS},
        {MHD_OPTION_END, 0, NULL},
    };
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                           MHD_USE_ITC | MHD_USE_ERROR_LOG | (server->key ? MHD_USE_TLS : 0);
    limit_arenas();
    server->cutoff = cutoff_create(refuse_slow, server);
    if (server->cutoff)
        server->daemon = MHD_start_daemon(
            flags, 0, NULL, NULL, on_request, server, MHD_OPTION_EXTERNAL_LOGGER, on_log, NULL,
            MHD_OPTION_ARRAY, options, MHD_OPTION_NOTIFY_COMPLETED, on_completion, server,
            MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_END);
    if (server->daemon)
        return 0;
    if (server->cutoff && server->key)
        return errtext_set(err, "%s and %s are not a certificate and its unencrypted key, in PEM",
                           setup->certificate, setup->key);
    return errtext_set(err, "cannot start the server's threads");
}

struct server *server_start(const struct server_setup *setup, struct errtext *err)
{
    struct server *server = calloc(1, sizeof(*server));
    if (!server) {
        errtext_set(err, "out of memory");
    } else {
        server->setup = *setup;
        fill_defaults(&server->setup.limits);
        if (read_tls_files(server, err) == 0 && start_daemon(server, err) == 0)
            return server;
    }
    close(setup->listener);
    server_stop(server);
    return NULL;
}

void server_stop(struct server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    cutoff_destroy(server->cutoff);
    free(server);
}
