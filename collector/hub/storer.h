/* storer.h - from parcels to the database, each exactly once.
 *
 * A host that both sends and keeps has two outboxes, and its receiver adds to both. So a parent
 * that is down holds up no storing, and a locked database no sending. */
#ifndef HUB_STORER_H
#define HUB_STORER_H

#include "collector/tree/post.h"

/* Store what comes to the outbox, until SIGTERM or, with post->once, until it is empty. Returns the
 * status to exit with. */
int storer_run(struct post *post);

#endif
