/* samples.h - the larger parts of reading_add_samples(), and what they share. Each needs a
 * database, fills its part of data and its source, and returns 0 or -1. */
#ifndef USAGE_SAMPLES_H
#define USAGE_SAMPLES_H

#include "reporter/usage/read/reading.h"
#include "reporter/usage/textset.h"
#include "sql/usage/history.h"

int samples_add_sessions(struct reading *reading, struct errtext *err);
/* After the sessions, whose users its labels must not show. */
int samples_add_filesystems(struct reading *reading, struct errtext *err);
int samples_add_meters(struct reading *reading, struct errtext *err);

struct history_query samples_query(const struct reading *reading);
/* Add a clause to the source's gaps, if there is room for all of it. */
void samples_note_gap(struct usage_source *source, const char *format, ...) PRINTF_LIKE(2, 3);

/* The text's number in set, which it is added to; USAGE_NONE if memory runs out. */
static inline int32_t samples_number(struct textset *set, const char *text)
{
    return text ? textset_add(set, text, strlen(text), 0) : USAGE_NONE;
}

static inline int samples_out_of_memory(struct errtext *err)
{
    return errtext_set(err, "cannot read the samples: out of memory");
}

#endif
