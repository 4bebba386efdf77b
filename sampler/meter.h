/* meter.h - measures the steps of one job on this node, and keeps the totals in its record. */
#ifndef METER_H
#define METER_H

#include "common/record/record.h"
#include "probes/job.h"
#include "sampler/message.h"

struct meter;
struct meter_step;

/* Borrows record, whose job id and node name must be set. Returns NULL if memory runs out. */
struct meter *meter_create(struct record *record);
void meter_destroy(struct meter *meter); /* accepts NULL */

/* Start to follow a step's tasks, and keep its figures in entry. Returns NULL if memory runs out.
 */
struct meter_step *meter_begin(struct meter *meter, const struct message *begin, const pid_t *tasks,
                               struct record_step *entry, double now);
/* After a last look, take a step's final figures and free it. end is NULL if the step vanished. */
void meter_end(struct meter *meter, struct meter_step *step, const struct message *end);
size_t meter_step_count(const struct meter *meter);

/* Read every step. */
void meter_look(struct meter *meter, double now);
/* The cheap readings between looks. Returns how long it may be until the next call. */
double meter_glance(struct meter *meter, double now);
/* The figures of the last look, one row for each probe. Memory is the highest since the last call.
 */
void meter_take_rows(struct meter *meter, double now, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH]);

#endif
