/* address.h - where a server listens, and who is at the other end. */
#ifndef NET_ADDRESS_H
#define NET_ADDRESS_H

#include "common/errtext.h"

#include <sys/socket.h>

#define ADDRESS_FORMS "HOST:PORT, [IPV6]:PORT or :PORT"

struct address {
    char host[64]; /* in digits */
    char text[80]; /* with the port: 10.0.0.1:9464 or [::1]:9464 */
    bool is_loopback;
    bool is_unix; /* and then the rest is empty */
};

struct address address_describe(const struct sockaddr *socket_address);
/* Whether address_listen() takes text for an address. No name is looked up. */
bool address_is_well_formed(const char *text);
/* Listen on HOST:PORT, [IPV6]:PORT or, for every interface, :PORT. Port 0 takes a free one. Returns
 * the socket and fills bound, or returns -1. */
int address_listen(const char *text, struct address *bound, struct errtext *err);
/* Likewise on a Unix socket that all may connect to. It replaces one that nobody listens on. */
int address_listen_at_path(const char *path, struct errtext *err);

#endif
