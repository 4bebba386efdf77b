/* notes.h - the socket on which the job itself speaks to its sampler. See run_notes_address(). */
#ifndef NOTES_H
#define NOTES_H

#include "common/request.h"
#include "common/run.h"

enum { NOTES_MAX_TEXT = REQUEST_MAX_TEXT + 64 };

/* Returns a descriptor, or -1. */
int notes_listen(const struct run *run);
/* Whether a note was waiting. One from anybody but the job's user is left empty. */
bool notes_receive(int fd, char note[NOTES_MAX_TEXT]);

#endif
