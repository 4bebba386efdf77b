/* turn.h - the entries that one view makes in a process's trail: payments, tails and leads. */
#ifndef TURN_H
#define TURN_H

#include "sampler/watch/files/trail.h"

#define PAGE_BYTES (4 * KIB)
/* How much faster than on average a file may have been written just before it was closed. */
#define TAIL_FACTOR 1.5
/* What is left of the leads after a view that brought new ones. */
#define FADE_FOR_NEWS 0.9
enum { MAX_PAYMENTS = 16 };

/* One view being taken in. */
struct turn {
    struct trail *trail;
    struct ledger *ledger;
    const struct view *view;
    enum direction direction; /* that pay_lead() pays */
    bool has_news[DIRECTIONS];
    double own_share;    /* the most of its shared files' moves that can be this process's */
    bool shares_storage; /* another process may have been paid for its stored bytes */
    struct tail written[MAX_PAYMENTS];
    size_t written_count;
};

static inline bool same_place(struct place a, struct place b)
{
    return a.filesystem == b.filesystem && a.file == b.file;
}

/* Take bytes from those that are not placed yet, and credit them to place. */
void turn_pay(struct turn *turn, struct place place, enum direction direction, enum method method,
              double bytes);
void turn_add_lead(struct turn *turn, enum direction direction, struct lead lead);
void flow_add_tail(struct flow *flow, struct tail tail);

#endif
