#include "config.h"

#include "common/net/address.h"

#include "common/files.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

struct address address_describe(const struct sockaddr *socket_address)
{
    if (!socket_address || socket_address->sa_family == AF_UNIX)
        return (struct address){.is_unix = true};
    struct address address = {0};
    const struct sockaddr_in *four = (const void *)socket_address;
    const struct sockaddr_in6 *six = (const void *)socket_address;
    const bool is_six = socket_address->sa_family == AF_INET6;
    const unsigned port = ntohs(is_six ? six->sin6_port : four->sin_port);
    if (is_six && !IN6_IS_ADDR_V4MAPPED(&six->sin6_addr)) {
        inet_ntop(AF_INET6, &six->sin6_addr, address.host, sizeof(address.host));
        snprintf(address.text, sizeof(address.text), "[%s]:%u", address.host, port);
        address.is_loopback = IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
        return address;
    }
    const unsigned char *octets =
        is_six ? &six->sin6_addr.s6_addr[12] : (const void *)&four->sin_addr;
    inet_ntop(AF_INET, octets, address.host, sizeof(address.host));
    snprintf(address.text, sizeof(address.text), "%s:%u", address.host, port);
    address.is_loopback = octets[0] == IN_LOOPBACKNET;
    return address;
}

/* Fills host, and returns the port or NULL. */
static const char *split(const char *text, char host[NI_MAXHOST])
{
    const char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] ||
        strtoul(colon + 1, NULL, 10) > UINT16_MAX)
        return NULL;
    const int brackets = text[0] == '[' && colon[-1] == ']';
    snprintf(host, NI_MAXHOST, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    return strpbrk(host, brackets ? "[]/" : "[]/:") ? NULL : colon + 1;
}

bool address_is_well_formed(const char *text)
{
    char host[NI_MAXHOST];
    return split(text, host) != NULL;
}

static int listen_at(const struct addrinfo *place)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (place->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, place->ai_addr, place->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
        files_close(&fd);
    return fd;
}

static int listen_on_host(const char *host, const char *port, struct errtext *err)
{
    struct addrinfo *places;
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int code = getaddrinfo(host, port, &wanted, &places);
    if (code != 0)
        return errtext_set(err, "%s", gai_strerror(code));
    int fd = listen_at(places);
    for (const struct addrinfo *place = places->ai_next; place; place = place->ai_next) {
        if (fd < 0 && errno != EADDRINUSE)
            fd = listen_at(place);
    }
    if (fd < 0)
        errtext_set(err, "%s", strerror(errno));
    freeaddrinfo(places);
    return fd;
}

int address_listen(const char *text, struct address *bound, struct errtext *err)
{
    char host[NI_MAXHOST];
    const char *port = split(text, host);
    if (!port)
        return errtext_set(err, "cannot listen on '%s': write " ADDRESS_FORMS, text);
    int fd = listen_on_host(*host ? host : "::", port, err);
    if (fd < 0 && !*host && errno == EAFNOSUPPORT)
        fd = listen_on_host("0.0.0.0", port, err);
    if (fd < 0)
        return errtext_set(err, "cannot listen on %s: %s", text, err->text);
    struct sockaddr_storage own = {0};
    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof(own)});
    *bound = address_describe((struct sockaddr *)&own);
    return fd;
}

static bool is_abandoned(const struct sockaddr_un *place)
{
    struct stat status;
    if (lstat(place->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool is_refused = fd >= 0 &&
                            connect(fd, (const struct sockaddr *)place, sizeof(*place)) != 0 &&
                            errno == ECONNREFUSED;
    files_close(&fd);
    return is_refused;
}

int address_listen_at_path(const char *path, struct errtext *err)
{
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof(place.sun_path))
        return errtext_set(err, "cannot listen on %s: a socket's path has at most %zu bytes", path,
                           sizeof(place.sun_path) - 1);
    memcpy(place.sun_path, path, strlen(path) + 1);
    if (is_abandoned(&place))
        unlink(path);
    /* chmod() would follow a link that someone had put there meanwhile. */
    const mode_t mask = umask(0111);
    const int fd = listen_at(&(struct addrinfo){
        .ai_family = AF_UNIX, .ai_addr = (struct sockaddr *)&place, .ai_addrlen = sizeof(place)});
    umask(mask);
    return fd >= 0 ? fd : errtext_set(err, "cannot listen on %s: %s", path, strerror(errno));
}
