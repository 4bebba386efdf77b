/* server.h - the sampler's loop: answers the steps of message.h, and samples in between. */
#ifndef SERVER_H
#define SERVER_H

#include "sampler/follower.h"

struct server_sockets {
    int listener;   /* or -1 */
    int connection; /* a step that is already connected, or -1 */
    int lock;       /* or -1 */
};

/* Returns when told to stop, or when the job seems gone. The result is an exit status. */
int server_run(const struct follower_setup *setup, const struct server_sockets *sockets);

#endif
