#include "config.h"

#include "collector/tree/address.h"

#include <netdb.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-" DIGITS

enum { NO_PORT = -1, MAX_PORT = 65535 };

struct address {
    char host[TREE_URL_SIZE]; /* without brackets */
    long port;
};

/* Returns what follows HOST[:PORT], or NULL. The host may be empty. */
static const char *split(struct address *address, const char *text)
{
    const bool is_bracketed = *text == '[';
    text += is_bracketed;
    const size_t length = strspn(text, is_bracketed ? NAME_LETTERS ":%" : NAME_LETTERS);
    snprintf(address->host, sizeof(address->host), "%.*s", (int)length, text);
    text += length;
    if (is_bracketed && *text++ != ']')
        return NULL;
    address->port = NO_PORT;
    if (*text != ':')
        return text;
    const size_t digits = strspn(++text, DIGITS);
    address->port = strtol(text, NULL, 10);
    return digits > 0 && address->port <= MAX_PORT ? text + digits : NULL;
}

static bool is_plain_path(const char *path)
{
    return !*path || (*path == '/' && !path[strspn(path, NAME_LETTERS "/~%")]);
}

int address_tidy_url(char url[TREE_URL_SIZE], const char *typed, struct errtext *err)
{
    static const char endpoint[] = "/v1/batches";
    const bool is_secure = strncasecmp(typed, "https://", 8) == 0;
    const char *rest = typed + (is_secure ? 8 : strncasecmp(typed, "http://", 7) == 0 ? 7 : 0);
    struct address address;
    const char *path = split(&address, rest);
    if (!path || !*address.host || address.port == 0 || !is_plain_path(path) ||
        (rest == typed && address.port == NO_PORT))
        return errtext_set(err, "\"%.60s\" is not a URL such as http://hub:8426", typed);
    if (snprintf(url, TREE_URL_SIZE, "%s://%s", is_secure ? "https" : "http", rest) >=
        TREE_URL_SIZE)
        return errtext_set(err, "\"%.40s...\" is too long: over %d bytes", typed,
                           TREE_URL_SIZE - 1);
    size_t end = strlen(url);
    while (url[end - 1] == '/')
        url[--end] = '\0';
    if (strlen(path) >= strlen(endpoint) && end > strlen(endpoint) &&
        same(url + end - strlen(endpoint), endpoint))
        url[end - strlen(endpoint)] = '\0';
    return 0;
}

int address_tidy_listen(char listen[TREE_URL_SIZE], const char *typed, struct errtext *err)
{
    const char *before = *typed == ':' ? "0.0.0.0" : typed[strspn(typed, DIGITS)] ? "" : "0.0.0.0:";
    struct address address;
    if (snprintf(listen, TREE_URL_SIZE, "%s%s", before, typed) >= TREE_URL_SIZE ||
        !same(split(&address, listen), "") || !*address.host || address.port == NO_PORT)
        return errtext_set(err, "\"%.60s\" is not ADDRESS:PORT, such as 0.0.0.0:8426", typed);
    return 0;
}

/* Only an address of this host can be bound. */
static bool is_local_number(const char *host)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    if (getaddrinfo(host, NULL, &hints, &found) != 0)
        return false;
    const int probe = socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const bool is_local = probe >= 0 && bind(probe, found->ai_addr, found->ai_addrlen) == 0;
    if (probe >= 0)
        close(probe);
    freeaddrinfo(found);
    return is_local;
}

/* hub is hub.example.org, but hub.east.org is not hub.west.org. */
static bool is_same_name(const char *a, const char *b)
{
    const size_t a_length = strlen(a), b_length = strlen(b);
    const size_t shared = a_length < b_length ? a_length : b_length;
    return strncasecmp(a, b, shared) == 0 &&
           (a_length == b_length || a[shared] == '.' || b[shared] == '.');
}

bool address_is_own(const char *url, const char *listen, const char *node)
{
    struct address parent, own;
    if (!split(&own, listen) || !split(&parent, strstr(url, "://") + 3))
        return false;
    if (parent.port == NO_PORT)
        parent.port = after_prefix(url, "https") ? 443 : 80;
    if (parent.port != own.port)
        return false;
    struct utsname system = {.nodename = "localhost"};
    uname(&system);
    if (strcasecmp(parent.host, own.host) == 0 || is_same_name(parent.host, node) ||
        is_same_name(parent.host, system.nodename))
        return true;
    const bool is_everywhere = same(own.host, "0.0.0.0") || same(own.host, "::");
    if (strcasecmp(parent.host, "localhost") == 0)
        return is_everywhere || same(own.host, "127.0.0.1") || same(own.host, "::1");
    return is_everywhere && is_local_number(parent.host);
}
