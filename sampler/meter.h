/* meter.h - measures the steps of one job on this node, and keeps the totals in its record. */
#ifndef METER_H
#define METER_H

#include "common/record/record.h"
#include "common/record/tables.h"
#include "probes/cgroup.h"
#include "sampler/footprint.h"
#include "sampler/message.h"

/* Later steps share one entry of the record, "other". */
enum { MAX_NAMED_STEPS = 1000 };

struct meter;

struct meter_step {
    struct meter_step *next;
    struct record_step *entry;
    struct message begin;
    struct tree tree;
    struct footprint footprint;
    struct cgroup cgroup;
    struct cgroup_reading reading;
    double anonymous_at_start; /* slurmstepd's, which cgroup v1 charges to the step */
    struct tally used;         /* by all its processes, living or not */
    struct reaped reaped;      /* known once it has ended */
    double reaper_seconds;     /* what the tasks' parent has reaped so far, if the caller knows */
    double needed, memory_peak_bytes;
    bool from_cgroup;
    double born; /* its first task, in clock ticks */
};

/* Borrows record, whose job id and node name must be set. Returns NULL if memory runs out. */
struct meter *meter_create(struct record *record, struct tree_listener listener);
/* The same, but it seeks no processes: the caller adds them to each step's tree. */
struct meter *meter_create_fed(struct record *record, struct tree_listener listener);
void meter_destroy(struct meter *meter); /* accepts NULL */

/* Start to follow a step's tasks, and keep its figures in entry. Returns NULL if memory runs out.
 */
struct meter_step *meter_begin(struct meter *meter, const struct message *begin, const pid_t *tasks,
                               struct record_step *entry, double now);
/* After a last look, take a step's final figures. end is NULL if the step vanished. */
void meter_end(struct meter *meter, struct meter_step *step, const struct message *end);
/* Free a step that has ended. */
void meter_remove(struct meter *meter, struct meter_step *step);
size_t meter_step_count(const struct meter *meter);
const struct meter_step *meter_steps(const struct meter *meter); /* the newest first */
double meter_needed_bytes(const struct meter *meter);            /* at the last look */

/* Where cgroups give every step's CPU time and memory, a look need not read the processes. */
enum look_depth { LOOK_AS_NEEDED, LOOK_AT_ALL };
/* Read every step. Returns whether it read their processes. */
bool meter_look(struct meter *meter, double now, enum look_depth depth);
/* The cheap readings between looks. Returns how long it may be until the next call. */
double meter_glance(struct meter *meter, double now);
/* The figures of the last look, one row for each probe. Memory is the highest since the last call.
 * A row that was not read has no time. */
void meter_take_rows(struct meter *meter, double now, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH]);

#endif
