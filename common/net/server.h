/* server.h - an HTTP server, by libmicrohttpd. Each connection has a thread of its own, so the
 * callbacks may block, and run side by side. The threads inherit the caller's signal mask. */
#ifndef NET_SERVER_H
#define NET_SERVER_H

#include "common/net/address.h"

struct server;

struct server_request {
    const char *method, *path; /* path is decoded, and has no query */
    struct address peer;
    size_t body_size;
    const char *body; /* with a NUL after it; NULL until answer() */
    void *note;       /* note_size bytes, zeroed, for admit() to pass to answer() */
};

/* One that is 0 takes the default. */
struct server_limits {
    size_t body_bytes;                /* of one request, else 413; none */
    size_t all_bodies_bytes;          /* in memory at once, else 503; four times body_bytes */
    unsigned connections;             /* more are closed unanswered; 256 */
    unsigned connections_per_address; /* likewise; 32 */
    /* For the headers, and again for the body and for the reply, else 408 where that can still be
     * said. The last two get a second more for each bytes_per_second. 10, and 64 KiB. */
    double seconds, bytes_per_second;
};

struct server_setup {
    int listener;                  /* from address_listen(); the server closes it */
    const char *certificate, *key; /* PEM files for TLS; NULL or "" for none */
    struct server_limits limits;
    bool hangs_up; /* after each reply, as clients far outnumber connections */

    void *context;
    size_t note_size;
    /* After the headers. If it replies, the body is never read. May be NULL. */
    void (*admit)(void *context, struct server_request *request);
    /* After the body. It must reply. */
    void (*answer)(void *context, struct server_request *request);
    /* Told of each server_refuse(), the server's own too. It must not block. May be NULL. */
    void (*refused)(void *context, const struct address *peer, unsigned status, const char *reason);
};

/* Returns NULL on failure. */
struct server *server_start(const struct server_setup *setup, struct errtext *err);
/* Waits for the callbacks that are running. Accepts NULL. */
void server_stop(struct server *server);

/* A header, in whatever letter case, and a cookie; NULL if there is none. */
const char *server_header(const struct server_request *request, const char *name);
const char *server_cookie(const struct server_request *request, const char *name);
/* The query's decoded names and values, in order. A value may be NULL. Fills at most `most`, and
 * returns how many there are. */
struct server_pair {
    const char *name, *value;
};
size_t server_arguments(const struct server_request *request, struct server_pair *pairs,
                        size_t most);
/* What follows scheme, such as "Bearer", in the Authorization header; or NULL. */
const char *server_authorization(const struct server_request *request, const char *scheme);
/* Who is at the other end of a Unix socket, as the kernel says; else (uid_t)-1. */
uid_t server_peer_uid(const struct server_request *request);

/* body is copied. */
void server_reply(struct server_request *request, unsigned status, const char *content_type,
                  const void *body, size_t size);
/* Reply with one line of plain text. A 503 has a Retry-After. */
void server_refuse(struct server_request *request, unsigned status, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* After either of those. */
void server_add_header(struct server_request *request, const char *name, const char *value);

#endif
