/* tally.h - the arithmetic that the sections share. */
#ifndef USAGE_TALLY_H
#define USAGE_TALLY_H

#include "reporter/usage/data.h"

#define TALLY_HOUR 3600.0
#define TALLY_DAY (24 * TALLY_HOUR)
#define TALLY_KWH 3.6e6 /* joules */

static inline double tally_hours(struct usage_span span)
{
    return span.to > span.from ? (span.to - span.from) / TALLY_HOUR : 0;
}

/* A run of no length ran where it started. */
static inline bool tally_ran_in(const struct usage_run *run, struct usage_span span)
{
    return run->start < span.to && (run->end > span.from || run->start >= span.from);
}

/* How much of its start-to-end lies in span, from 0 to 1. */
static inline double tally_share_in(const struct usage_run *run, struct usage_span span)
{
    if (!tally_ran_in(run, span))
        return 0;
    if (run->start >= span.from && run->end <= span.to)
        return 1;
    const double from = run->start > span.from ? run->start : span.from;
    const double to = run->end < span.to ? run->end : span.to;
    return (to - from) / (run->end - run->start);
}

/* Of all its nodes, on the map or off it, and not clipped. A run whose CPUs are not recorded adds
 * nothing to a sum. */
static inline double tally_run_core_hours(const struct usage_run *run)
{
    return run->cpus > 0 ? (double)run->cpus * run->elapsed * (1 / TALLY_HOUR) : 0;
}

/* Of all its nodes, clipped to span. */
static inline double tally_gpu_hours(const struct usage_run *run, struct usage_span span)
{
    return (double)run->gpus * run->elapsed / TALLY_HOUR * tally_share_in(run, span);
}

/* How much of it counts: what lies in the period, on the nodes of the map. */
static inline double tally_part(const struct usage_data *data, const struct usage_run *run)
{
    return tally_share_in(run, data->period) * data->placements[run->placement].mapped_share;
}

/* The core-hours of that part, which most figures are made of. */
static inline double tally_delivered(const struct usage_data *data, const struct usage_run *run)
{
    return tally_run_core_hours(run) * tally_part(data, run);
}

/* The share of its nodes that its energy is of. */
static inline double tally_metered_share(const struct usage_data *data,
                                         const struct usage_sampled_run *sampled)
{
    const uint32_t nodes = data->placements[data->runs[sampled->run].placement].node_count;
    return fmin(1, ratio(sampled->metered_records, nodes));
}

/* A reason why a figure is not measured is NULL if it is. This is the first of two that holds. */
static inline const char *tally_either(const char *why, const char *or_why)
{
    return why ? why : or_why;
}

static inline double tally_unless(const char *why, double figure)
{
    return why ? UNKNOWN : figure;
}

extern const char tally_why_no_jobs[], tally_why_no_memory[];

/* Why there are no core-hours to give, or NULL if there are. */
const char *tally_why_no_core_hours(const struct usage_data *data);
/* For when no run has any. */
const char *tally_why_no_energy(const struct usage_data *data);

/* Of the runs that ran in the period, on the nodes of the map. */
struct tally_core_hours {
    double clipped, clipped_institutional;
    double whole, whole_institutional;
};

/* All are UNKNOWN where tally_why_no_core_hours() has a reason. */
struct tally_core_hours tally_core_hours(const struct usage_data *data);

static inline bool tally_is_node_class(const struct usage_class *class)
{
    return class->kind == CLASS_TIER || class->kind == CLASS_CONDO;
}

/* In place of a class. */
enum { TALLY_INSTITUTIONAL = -2, TALLY_ALL_NODES = -3, TALLY_GPU_TIERS = -4 };

/* The nodes of a class that count towards the maximum. */
struct tally_nodes {
    size_t count;
    double cores, gpus, memory_bytes; /* in all; UNKNOWN if any node's is, or there are no nodes */
};

struct tally_nodes tally_nodes(const struct usage_data *data, int class);
/* How much of the period their samples cover, from 0 to 1; UNKNOWN if there are no such nodes. */
double tally_sampled_share(const struct usage_data *data, int class);
/* Their cores times the period's exact hours, or UNKNOWN. */
double tally_maximum(const struct usage_data *data, int class);
/* For wherever that is UNKNOWN. */
extern const char tally_why_no_maximum[];
/* A paragraph for wherever a share of it is above 1. */
extern const char tally_note_above_maximum[];

/* The part of the period in which Slurm accounted GPUs, unless the next has a reason. */
struct usage_span tally_gpu_span(const struct usage_data *data);
const char *tally_why_no_gpus(const struct usage_data *data);

/* Which of data->months holds time, or USAGE_NONE. */
int tally_month_of(const struct usage_data *data, double time);

/* Slurm's totals for one of data->months; NULL unless it lies wholly in the period and Slurm will
 * not revise it. */
const struct usage_totals *tally_settled_totals(const struct usage_data *data, size_t month);
/* For when that holds for no month. */
const char *tally_why_no_totals(const struct usage_data *data);

/* Values that wait for their median. Starts as {0}; the caller frees list. */
struct tally_values {
    double *list;
    size_t count;
};

/* Returns false if memory runs out. */
static inline bool tally_values_add(struct tally_values *values, double value)
{
    double *list = with_room(values->list, values->count, sizeof(*list));
    if (!list)
        return false;
    list[values->count++] = value;
    values->list = list;
    return true;
}

/* Which people were seen in each of some groups. */
struct tally_people {
    uint64_t *bits;
    size_t words; /* for each group */
};

/* Returns false if memory runs out; clear it either way. */
bool tally_people_begin(struct tally_people *people, size_t group_count, size_t person_count);
void tally_people_clear(struct tally_people *people);

/* person may be USAGE_NONE, who is nobody. */
static inline void tally_people_add(struct tally_people *people, size_t group, int32_t person)
{
    if (person >= 0)
        people->bits[group * people->words + (size_t)person / 64] |= UINT64_C(1)
                                                                     << (size_t)person % 64;
}

static inline bool tally_people_has(const struct tally_people *people, size_t group, size_t person)
{
    return people->bits[group * people->words + person / 64] >> person % 64 & 1;
}

size_t tally_people_count(const struct tally_people *people, size_t group);

#endif
