#include "tests/unit/support/unit.h"

#include "common/clock.h"
#include "common/net/client.h"
#include "common/net/digest.h"
#include "common/net/server.h"
#include "common/net/token.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOKEN "0123456789abcdef0123456789abcdef"
#define POST_HEAD(length) "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: " #length "\r\n"

static struct server *server;
static struct address bound;
static struct client_reply reply;
static struct errtext err;

static void admit(void *context, struct server_request *request)
{
    (void)context;
    if (same(request->path, "/closed"))
        server_refuse(request, 401, "not\nyou");
}

static void answer(void *context, struct server_request *request)
{
    (void)context;
    struct server_pair say = {0};
    server_arguments(request, &say, 1);
    const char *said = say.value ? say.value : server_authorization(request, "Bearer");
    said = said ? said : request->body;
    server_reply(request, same(request->path, "/moved") ? 302 : 200, "text/plain", said,
                 strlen(said));
    server_add_header(request, "Location", "/closed");
}

static void serve(struct server_limits limits)
{
    const struct server_setup setup = {
        .listener = address_listen("127.0.0.1:0", &bound, &err),
        .limits = limits,
        .admit = admit,
        .answer = answer,
    };
    server = server_start(&setup, &err);
    assert_non_null(server);
}

static int stop(void **state)
{
    (void)state;
    server_stop(server);
    free(reply.body);
    reply.body = NULL;
    return 0;
}

/* Returns the status, or 0. */
static long ask(const char *path, struct client_request request)
{
    char url[256];
    snprintf(url, sizeof(url), "http://%s%s", bound.text, path);
    request.url = request.url ? request.url : url;
    request.seconds = 30;
    request.max_reply_bytes = request.max_reply_bytes ? request.max_reply_bytes : 1 << 20;
    free(reply.body);
    struct client *client = client_create();
    client_ask(client, &request, &reply, &err);
    client_destroy(client);
    return reply.status;
}

static long post(const char *path, size_t size)
{
    static char body[1 << 20];
    memset(body, 'x', size);
    return ask(path, (struct client_request){.body = body, .body_size = size});
}

static int call_from(const char *source, const char *text)
{
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(source)};
    assert_int_equal(bind(fd, (struct sockaddr *)&place, sizeof(place)), 0);
    place.sin_addr.s_addr = inet_addr(bound.host);
    place.sin_port = htons((uint16_t)strtoul(strchr(bound.text, ':') + 1, NULL, 10));
    assert_int_equal(connect(fd, (struct sockaddr *)&place, sizeof(place)), 0);
    send(fd, text, strlen(text), MSG_NOSIGNAL);
    return fd;
}

/* "" if the server hangs up. */
static const char *hear(int fd)
{
    static char text[1024];
    assert_true(clock_await(fd, POLLIN, clock_now() + 30));
    const ssize_t size = recv(fd, text, sizeof(text) - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

static const char *hear_last(int fd)
{
    const char *text = hear(fd);
    close(fd);
    return text;
}

static void headers_queries_and_bodies_arrive(void **state)
{
    (void)state;
    serve((struct server_limits){.body_bytes = 1 << 20});
    assert_int_equal(post("/", 1 << 20), 200);
    assert_int_equal(strspn(reply.body, "x"), 1 << 20);
    assert_unknown(reply.retry_after);

    const char *headers[] = {"authorization: bearer  abc", NULL};
    assert_int_equal(ask("/", (struct client_request){.headers = headers}), 200);
    assert_text(reply.body, "abc");
    headers[0] = "A: b\r\nC: d";
    assert_int_equal(ask("/", (struct client_request){.headers = headers}), 0);

    char *value = client_escape("a&b=\"c d\"+"), path[64];
    snprintf(path, sizeof(path), "/?say=%s", value);
    free(value);
    assert_int_equal(ask(path, (struct client_request){0}), 200);
    assert_text(reply.body, "a&b=\"c d\"+");
}

static void a_refusal_by_the_headers_is_heard_whatever_the_body(void **state)
{
    (void)state;
    serve((struct server_limits){.body_bytes = 1024});
    for (size_t size = 1; size <= 1 << 20; size *= 4) {
        assert_int_equal(post("/closed", size), 401);
        assert_text(reply.body, "not?you\n");
        assert_int_equal(post("/", size), size <= 1024 ? 200 : 413);
    }
    assert_contains(hear_last(call_from("127.0.0.1", "POST / HTTP/1.1\r\nHost: h\r\n"
                                                     "Transfer-Encoding: chunked\r\n\r\n")),
                    " 411 ");
}

static void the_client_keeps_to_what_it_was_asked(void **state)
{
    (void)state;
    serve((struct server_limits){0});
    char url[128];
    assert_int_equal(ask("/moved", (struct client_request){0}), 302);
    assert_int_equal(ask("/?say=12345", (struct client_request){.max_reply_bytes = 4}), 0);
    assert_contains(err.text, "the answer is larger than 4 B");
    snprintf(url, sizeof(url), "ftp://%s/", bound.text);
    assert_int_equal(ask("", (struct client_request){.url = url}), 0);
    assert_contains(err.text, "ftp");

    snprintf(url, sizeof(url), "http://%s/", bound.text);
    setenv("http_proxy", url, 1);
    setenv("no_proxy", "", 1);
    assert_int_equal(ask("/closed", (struct client_request){0}), 401);
    unsetenv("http_proxy");

    assert_int_equal(ask("/", (struct client_request){.holds_secret = true}), 200);
    /* Linux takes this for the host itself, but it is no loopback address. */
    snprintf(url, sizeof(url), "http://0.0.0.0%s/", strchr(bound.text, ':'));
    assert_int_equal(ask("", (struct client_request){.url = url, .holds_secret = true}), 0);
    assert_contains(err.text, "in the clear");
}

static void bodies_in_memory_are_bounded_in_all(void **state)
{
    (void)state;
    serve((struct server_limits){.body_bytes = 100, .all_bodies_bytes = 100});
    const int first = call_from("127.0.0.1", POST_HEAD(2) "Expect: 100-continue\r\n\r\n");
    assert_contains(hear(first), " 100 ");
    assert_int_equal(post("/", 99), 503);
    assert_figure(reply.retry_after, 5);
    assert_int_equal(post("/", 98), 200);
    assert_int_equal(write(first, "ab", 2), 2);
    assert_contains(hear_last(first), " 200 ");
    assert_int_equal(post("/", 100), 200);
}

static void long_headers_are_refused(void **state)
{
    (void)state;
    serve((struct server_limits){0});
    static char head[40 << 10] = "GET / HTTP/1.1\r\nHost: h\r\nLong: ";
    memset(head + strlen(head), 'x', 33 << 10);
    assert_contains(hear_last(call_from("127.0.0.1", head)), " 431 ");
}

static void connections_are_limited_by_address_and_in_all(void **state)
{
    (void)state;
    serve((struct server_limits){.connections = 2, .connections_per_address = 1, .seconds = 60});
    const char *get = "GET / HTTP/1.1\r\nHost: h\r\n\r\n";
    const int first = call_from("127.0.0.1", get);
    assert_contains(hear(first), " 200 ");
    assert_text(hear_last(call_from("127.0.0.1", get)), "");
    const int second = call_from("127.0.0.2", get);
    assert_contains(hear(second), " 200 ");
    assert_text(hear_last(call_from("127.0.0.3", get)), "");
    close(first);
    close(second);
}

static const char *trickle(const char *start)
{
    const int fd = call_from("127.0.0.1", start);
    for (int sent = 0; !clock_await(fd, POLLIN, clock_now() + 0.02); sent++) {
        assert_true(sent < 999);
        send(fd, "x", 1, MSG_NOSIGNAL);
    }
    return hear_last(fd);
}

static void a_client_that_trickles_is_cut_off(void **state)
{
    (void)state;
    serve((struct server_limits){.body_bytes = 1000, .all_bodies_bytes = 1000, .seconds = 0.3});
    assert_text(trickle("GET / HTTP/1.1\r\nLong: "), "");
    const char *heard = trickle(POST_HEAD(1000) "\r\n");
    assert_contains(heard, " 408 ");
    assert_contains(heard, "the body came too slowly\n");
    for (int tries = 0; post("/", 1000) != 200; tries++)
        assert_true(tries < 10000);
}

static void addresses_are_read_strictly(void **state)
{
    (void)state;
    const char *bad[] = {"", "9464", "h:", "h:65536", "h:-1", "::1:80", "[::1:80", "http://h:80"};
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
        assert_int_equal(address_listen(bad[i], &bound, &err), -1);
        assert_contains(err.text, "write HOST:PORT");
    }
    const int fd = address_listen("localhost:0", &bound, &err);
    assert_true(fd >= 0 && bound.is_loopback);
    assert_int_equal(address_listen(bound.text, &(struct address){0}, &err), -1);
    assert_contains(err.text, "Address already in use");
    close(fd);

    const char *cases[][2] = {
        {"::1", "[::1]:80"}, {"::ffff:127.0.0.9", "127.0.0.9:80"}, {"::", "[::]:80"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(80)};
        inet_pton(AF_INET6, cases[i][0], &six.sin6_addr);
        const struct address address = address_describe((struct sockaddr *)&six);
        assert_text(address.text, cases[i][1]);
        assert_int_equal(address.is_loopback, i < 2);
    }
}

static const char *token_of(const char *text, mode_t mode)
{
    static char secret[SECRET_SIZE];
    write_file("token", text);
    assert_int_equal(chmod("token", mode), 0);
    return token_read(secret, "token", &err);
}

static void a_token_is_long_private_and_one_line(void **state)
{
    (void)state;
    assert_text(token_of(TOKEN, 0600), TOKEN);
    assert_text(token_of("\xEF\xBB\xBF " TOKEN " \r\n\r\n", 0640), TOKEN);
    assert_null(token_of(TOKEN, 0604));
    assert_text(err.text, "token is open to all users; chmod 600 it");
    assert_null(token_of(&TOKEN[1], 0600));
    assert_contains(err.text, "must be 32 or more");
    assert_null(token_of(TOKEN " " TOKEN, 0600));
    assert_null(token_of(TOKEN "\n" TOKEN, 0600));
    assert_contains(err.text, "must be one line");
    assert_null(token_of("\r\n", 0600));
    assert_text(err.text, "token is empty");
}

static void a_digest_is_sha256(void **state)
{
    (void)state;
    const struct digest abc = digest_of("abc", 3), ab = digest_of("abc", 2);
    assert_text(abc.text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_true(digest_equals(&abc, &abc));
    assert_false(digest_equals(&abc, &ab));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(headers_queries_and_bodies_arrive, stop),
        cmocka_unit_test_teardown(a_refusal_by_the_headers_is_heard_whatever_the_body, stop),
        cmocka_unit_test_teardown(the_client_keeps_to_what_it_was_asked, stop),
        cmocka_unit_test_teardown(bodies_in_memory_are_bounded_in_all, stop),
        cmocka_unit_test_teardown(long_headers_are_refused, stop),
        cmocka_unit_test_teardown(connections_are_limited_by_address_and_in_all, stop),
        cmocka_unit_test_teardown(a_client_that_trickles_is_cut_off, stop),
        cmocka_unit_test(addresses_are_read_strictly),
        scratch_test(a_token_is_long_private_and_one_line),
        cmocka_unit_test(a_digest_is_sha256),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
