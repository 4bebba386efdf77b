/* handles.h - what a process's open files tell from one view to the next. */
#ifndef HANDLES_H
#define HANDLES_H

#include "sampler/watch/files/turn.h"

/* Pay the files whose offsets moved or that grew. Those that were closed leave tails and leads. */
void handles_follow(struct turn *turn);
/* Take them all for closed, and free the trail's list of them. */
void handles_close(struct turn *turn, double now);
/* Take leads from a child that has no trail. Its bytes will come to this one when it is reaped. */
void handles_glimpse(struct trail *trail, const struct ledger *ledger, const struct view *child);

#endif
