/* recorder.h - where samples go: the spool's record, the thinned series, and rows for CSV files. */
#ifndef RECORDER_H
#define RECORDER_H

#include "common/record/record.h"
#include "common/record/tables.h"
#include "sampler/sheet.h"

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
    bool has_news;        /* set by a watch whose finding the job directory should get at once */
    struct sheet *sheets; /* not yet in the job directory */
    size_t nodes;         /* of the job: the more there are, the fewer rows each keeps */
};

/* Borrows record and takes over spool_fd, which may be -1. Returns 0 or -1. */
int recorder_init(struct recorder *recorder, struct record *record, int spool_fd);
void recorder_clear(struct recorder *recorder);

/* Queue the present state of a section, or of one item of a list, for the spool. */
void recorder_add_section(struct recorder *recorder, enum section section);
void recorder_add_item(struct recorder *recorder, enum section section, const void *item);
void recorder_add_samples(struct recorder *recorder, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH]);
/* Queue the details, and the series of recorder_plot(), in place of those spooled before. */
void recorder_add_findings(struct recorder *recorder);
/* Write what is queued, and the node's totals. */
void recorder_flush(struct recorder *recorder);
/* Call once, before the first sample. */
void recorder_set_nodes(struct recorder *recorder, size_t nodes);

/* Add a row (the time, then the columns) to the thinned series of the table's name, for the page's
 * timelines. The table is copied at the first call, and its columns must stay the same. */
void recorder_plot(struct recorder *recorder, const struct table *table, const double *row);
/* Add a row to NODE/TABLE.csv, if the job has a directory. Borrows table for good. labels is NULL
 * if the table has none. */
void recorder_log(struct recorder *recorder, const struct table *table, double time,
                  const char *const labels[], const double *values);
/* From now on, collect rows for the job directory, beginning with the thinned past. */
void recorder_keep_rows(struct recorder *recorder);

#endif
