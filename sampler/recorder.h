/* recorder.h - where samples go: the spool's record, the thinned series, and rows for CSV files. */
#ifndef RECORDER_H
#define RECORDER_H

#include "common/record/record.h"
#include "probes/job.h"

#include <stdio.h>

struct text_buffer {
    FILE *stream;
    char *text;
    size_t size;
};

struct recorder {
    struct record *record;
    int spool_fd;        /* -1 if there is none, or it has failed */
    bool spool_is_tight; /* samples are left out, so that totals still fit */
    double last_spooled_sample;
    struct text_buffer lines; /* not yet in the spool */
    bool keeps_rows;
    struct text_buffer rows[JOB_PROBE_COUNT]; /* not yet in the job directory */
};

/* Borrows record and takes over spool_fd, which may be -1. Returns 0 or -1. */
int recorder_init(struct recorder *recorder, struct record *record, int spool_fd);
void recorder_clear(struct recorder *recorder);

/* Queue the present state of a section, or of one item of a list, for the spool. */
void recorder_add_section(struct recorder *recorder, enum section section);
void recorder_add_item(struct recorder *recorder, enum section section, const void *item);
void recorder_add_samples(struct recorder *recorder, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH]);
/* Write what is queued, and the node's totals. */
void recorder_flush(struct recorder *recorder);

/* From now on, collect rows for the job directory, beginning with the thinned past. */
void recorder_keep_rows(struct recorder *recorder);
/* Bring text and size of each of rows[] up to date. */
void recorder_settle_rows(struct recorder *recorder);
/* Forget the first bytes of each, which have been written. */
void recorder_drop_rows(struct recorder *recorder, const size_t bytes[JOB_PROBE_COUNT]);

#endif
