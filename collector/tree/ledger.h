/* ledger.h - what the processes that share an outbox know of it, so that none has to list it.
 *
 * Bundles are the files samples.NUMBER and facts.NUMBER, numbered as they come. The ledger is the
 * file .ledger beside them. It is overwritten in place by one write, which a kill cannot split and
 * which needs no room on the disk. It is always written before the files change, and is put right
 * from them after a reboot or when one is missing. */
#ifndef TREE_LEDGER_H
#define TREE_LEDGER_H

#include "collector/tree/loss.h"

struct queue {
    uint64_t first, next; /* the bundles that wait are first to next - 1 */
    uint64_t swept;       /* those from here to first - 1 are yet to be deleted */
    uint64_t taken;       /* those before this are on their way to the next hop */
    double bytes;
};

struct ledger {
    char magic[16], boot[40];
    struct queue queues[CARGO_FACTS + 1];
    struct loss lost[LOSS_CAUSES];
    struct loss dropped_on_the_way; /* no loss if the next hop takes it after all */

    /* The parcel that reports losses is the same each time, until the next hop has it. */
    struct stream stream;
    uint8_t has_report; /* no bool, as the file may hold any byte */
    struct loss reported[LOSS_CAUSES];

    /* These mean nothing in the file. */
    int dir, fd;
};

enum { LEDGER_NAME_SIZE = 40 };

/* Wait for the lock and read it. Those that return an int give 0, or -1 with errno set. */
int ledger_lock(struct ledger *ledger, int dir);
void ledger_unlock(struct ledger *ledger);
int ledger_save(const struct ledger *ledger);
/* Put it right if it was last written before this boot. */
int ledger_check_boot(struct ledger *ledger);
/* List the folder, put the queues right and save them. */
int ledger_recount(struct ledger *ledger);
/* Delete the files that the queues have passed, and save. */
int ledger_sweep(struct ledger *ledger);

/* Fills name, and returns it. */
const char *ledger_file_name(char name[LEDGER_NAME_SIZE], enum cargo cargo, uint64_t number);
/* What a file of that size takes of the disk, or on a diskless node of the memory. */
double ledger_room_for(size_t size);

#endif
