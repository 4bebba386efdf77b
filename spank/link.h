/* link.h - starts, joins and stops the one sampler of a job on this node. Runs as root, and opens
 * nothing outside the spool. */
#ifndef LINK_H
#define LINK_H

#include "sampler/client.h"
#include "spank/site.h"

struct link_job {
    uint32_t id;
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    int group_count;
};

struct link {
    struct client client;
    int lock_fd;
    struct errtext trouble; /* why the sampler is out of reach; empty while it is not */
};

/* Connect to the job's sampler, starting it if need be. On failure, trouble says why. */
void link_open(struct link *link, const struct site *site, const struct link_job *job);
/* Whether the sampler answered. Once it has failed to, nobody waits for it until it shows life. */
bool link_exchange(struct link *link, const struct site *site, struct message *message);
void link_close(struct link *link);
/* End the job's sampler if there is one, by `stop` or else by force, and remove its files. */
void link_stop(struct link *link, const struct site *site, const struct link_job *job,
               struct message *stop);

#endif
