/* trail.h - works out where one process's bytes went, from views of it over time.
 *
 * The kernel counts a process's bytes exactly, but not by file. Between two views they are given
 * to the files whose offsets moved or that grew, then to those that were closed meanwhile, and then
 * to leads. No more is ever placed than was counted, and what has no evidence is not placed. */
#ifndef TRAIL_H
#define TRAIL_H

#include "sampler/watch/files/leads.h"
#include "sampler/watch/files/view.h"

enum { MAX_TAILS = 8 };

/* What a file may have taken between its last view and its closing. */
struct tail {
    struct place place;
    double bytes;
};

/* One direction of a process's traffic. */
struct flow {
    double loose;                      /* counted, and not placed yet */
    double recent;                     /* the part of that which is from the last two views */
    double loose_stored;               /* the kernel's count of stored bytes, less those placed */
    double stray_bytes, stray_seconds; /* of late: bytes that found no place, and in what time */
    double sizes, pages;    /* of the short-lived files seen: their bytes, and in whole pages */
    unsigned channel_views; /* for how many more a channel is taken to be in use */
    struct leads leads;
    struct tail *tails;
    size_t tail_count;
};

/* Starts zeroed. */
struct trail {
    struct counters taken; /* in its views, and in those of the children that it has reaped */
    struct flow flows[DIRECTIONS];
    struct handle *handles;
    size_t handle_count;
    double viewed_at;             /* or when the process began, before the first view */
    bool had_channel[DIRECTIONS]; /* in that view */
};

void trail_clear(struct trail *trail);
/* Returns whether bytes were counted that offsets and growth do not explain, so that the process is
 * worth watching closely. */
bool trail_follow(struct trail *trail, struct ledger *ledger, const struct view *view);
/* The process has gone, and its counts go to heir's. Leaves the trail cleared. */
void trail_bequeath(struct trail *trail, struct trail *heir, double now);

#endif
