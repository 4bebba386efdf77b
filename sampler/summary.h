/* summary.h - has the reporter explain what the sampler measured. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "sampler/follower.h"

/* After follower_save(): put in text what this node has to tell the user, which may be nothing. */
void summary_make(struct follower *follower, char text[REPLY_MAX_TEXT], double deadline);

#endif
