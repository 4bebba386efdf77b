/* parts.h - a monitored job's record goes to the spool in parts, so that its samples reach the
 * database while it runs. Each part is a record with the totals so far and the samples since the
 * last part; sql/monitored.c joins them. */
#ifndef MONITOR_PARTS_H
#define MONITOR_PARTS_H

#include "common/record/record.h"
#include "common/record/tables.h"
#include "common/spool.h"

struct parts {
    const char *spool;
    int fd; /* of the open part, which its lock keeps from the collector */
    struct spool_name open, released; /* the latest of each; started_ms is 0 before the first */
    double steps_written_at;
};

void parts_init(struct parts *parts, const char *spool);
/* Append the totals and, unless rows is NULL, a sample. Returns 0, or -1 with err filled. */
int parts_add(struct parts *parts, const struct record *record,
              double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH], struct errtext *err);
/* Whether to release the open part: not while the one before still waits for the collector. */
bool parts_are_due(const struct parts *parts, const struct record *record, double now);
/* End the open part with the record's details. Returns whether there was one. */
bool parts_release(struct parts *parts, const struct record *record);

#endif
