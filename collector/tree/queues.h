/* queues.h - the bundles of a locked ledger: reading the oldest, and giving them up. */
#ifndef TREE_QUEUES_H
#define TREE_QUEUES_H

#include "collector/tree/ledger.h"

/* Returns 0 or -1. What the disk cannot give back is read as empty, which is a damaged bundle. */
int queues_read(int dir, enum cargo cargo, uint64_t number, struct bytes *content);
/* Returns 1, or 0 if none waits, or -1. */
int queues_read_first(struct ledger *ledger, enum cargo cargo, struct bytes *content);
/* Its file stays until ledger_sweep(). */
void queues_pass_first(struct ledger *ledger, enum cargo cargo);
/* The count and the end of what it counts are one write, which comes before any file goes. */
int queues_commit_loss(struct ledger *ledger);
double queues_bytes_held(const struct ledger *ledger);
/* Drop the oldest samples, and then the oldest facts, and count them as lost. */
void queues_keep_under_cap(struct ledger *ledger, double cap);

#endif
