/* data.h - all that a section of the usage report may see. People are numbers here, and the only
 * texts are labels: the site's own words from report.toml, ours, or masked ones from the data.
 * Whatever was not measured is UNKNOWN. Times are epoch seconds. */
#ifndef USAGE_DATA_H
#define USAGE_DATA_H

#include "common/base.h"

#include <stdint.h>

enum { USAGE_NONE = -1 }; /* in place of an index */

/* The cluster of `nomad demo`. Its name is the mark, since that travels with an export too. Every
 * format of its report opens with the notice. */
#define USAGE_MADE_UP_CLUSTER "made-up"
#define USAGE_MADE_UP_NOTICE                                                                       \
    "This site is made up. Its people, jobs and figures come from \"nomad demo\", and describe "   \
    "no real cluster."

struct usage_label {
    char text[96];
};

/* From `from` up to, not including, `to`. */
struct usage_span {
    double from, to;
};

/* A local calendar month. */
struct usage_month {
    int year, month; /* 2026, 3 */
    struct usage_span span;
};

/* How many months it is after January of the year 0. */
static inline int usage_month_number(struct usage_month month)
{
    return month.year * 12 + month.month - 1;
}

enum usage_class_kind {
    CLASS_TIER,    /* one of the institution's tiers, or "all nodes" */
    CLASS_CONDO,   /* all other tiers together */
    CLASS_OVERLAY, /* partitions that span classes, and jobs submitted to several */
    CLASS_OTHER,   /* a class that report.toml gives only to partitions */
};

/* A class of nodes or of partitions. */
struct usage_class {
    struct usage_label label; /* the tier's name, "condo", "overlay", ... */
    enum usage_class_kind kind;
    bool has_gpus;     /* one of the institution's GPU tiers */
    bool counts_waits; /* it is among wait_tiers */
};

/* A node of the tier map. The means are over its samples in the period. */
struct usage_node {
    int class;
    bool counts;                      /* towards the maximum: not retired before the period */
    double cores, gpus, memory_bytes; /* report.toml's, else as last seen in the period */
    double sampled_seconds;
    double allocated_cores, load, unavailable_share, gpu_activity;
};

/* The nodes of one or more runs, as far as they are on the map. */
struct usage_placement {
    uint32_t node_count; /* with those that are off the map */
    int class;           /* that all of them are in, or USAGE_NONE */
    /* Of node_count, from 0 to 1. */
    double mapped_share, institutional_share, gpu_tier_share;
    bool counts_waits; /* all are in wait_tiers */
    const struct usage_node_range {
        uint32_t first, count; /* of usage_data.nodes */
    } * ranges;
    uint32_t range_count;
};

enum usage_state {
    STATE_COMPLETED,
    STATE_FAILED,
    STATE_CANCELLED,
    STATE_TIMEOUT,
    STATE_OUT_OF_MEMORY,
    STATE_NODE_FAIL,
    STATE_PREEMPTED,
    STATE_REQUEUED,
    STATE_RUNNING,
    STATE_OTHER,
    STATE_UNKNOWN,
    STATE_COUNT,
};

enum usage_answer { ANSWER_NOT_RECORDED, ANSWER_NO, ANSWER_YES };

/* One run that belongs to the period and was not set aside. It started, though perhaps after the
 * period, and a run still going ends at start + elapsed. There are millions: keep it small. */
struct usage_run {
    double submit, start, end;
    double cpu_seconds;                              /* used, by measured_cpus */
    float memory_requested_bytes, memory_peak_bytes; /* of all its nodes; a peak past any node's is
                                                        UNKNOWN */
    float cpus, measured_cpus, gpus;
    uint32_t elapsed; /* Slurm's, in seconds */
    int32_t person;   /* USAGE_NONE if no user was recorded */
    uint32_t placement;
    int16_t partition_class;
    int16_t family, gpu_family; /* USAGE_NONE if no pattern matched */
    uint8_t state;              /* enum usage_state */
    uint8_t unlimited, in_home; /* enum usage_answer */
    bool sampled;               /* its use is the sampler's or the monitor's, not accounting's */
};

/* What only the sampler knows of a run. */
struct usage_sampled_run {
    uint32_t run;
    uint32_t metered_records; /* one for each node, unless a sampler was restarted */
    double energy_joules;     /* its part of those nodes' */
    double gpu_seconds_measured, gpu_seconds_idle;
};

struct usage_person {
    int department, school; /* USAGE_NONE without a user map, or if it lacks them */
};

struct usage_labels {
    struct usage_label *list;
    size_t count;
};

struct usage_set_aside {
    size_t not_people, never_started, impossible_start, outside_tiers;
    size_t memory_peaks;  /* larger than any node; the run itself stays */
    bool peaks_unchecked; /* no node's memory is known */
    size_t repeated, unreadable_rows;
};

/* Slurm's own totals of a month, from sreport. */
struct usage_totals {
    struct usage_month month;
    double allocated_core_hours, idle_core_hours, planned_core_hours, down_core_hours;
    double reported_core_hours;
    bool may_be_revised;
};

struct usage_filesystem {
    struct usage_label label;
    struct usage_fullest {
        struct usage_month month;
        double used_bytes;
    } * months; /* in order, those with a reading up to the period's end */
    size_t month_count;
    double last_time, last_used_bytes, total_bytes, available_bytes;
    size_t
        copies; /* separate ones with this label, such as each node's /tmp; this is the fullest */
    bool is_listed; /* in storage_paths of report.toml */
};

/* Whole hours of the period in which at least this share of the nodes took no jobs. Nodes that
 * were out all through the period are not counted. */
#define USAGE_OUTAGE_SHARE 0.5
struct usage_outage {
    struct usage_span span;
    double node_share; /* in its worst hour */
};

/* One interactive session of the teaching server. */
struct usage_session {
    int32_t person; /* numbered apart from the cluster's people */
    int kind, role; /* of usage_teaching's; role may be USAGE_NONE */
    struct usage_span span;
    double open_seconds, memory_peak_bytes, cpu_seconds, idle_seconds; /* in the period */
};

struct usage_teaching {
    struct usage_label site; /* "" without --teaching */
    double cores;
    struct usage_labels kinds, roles;
    struct usage_session *sessions;
    size_t session_count, person_count;
    double peak_sessions, peak_busy_cores, peak_memory_bytes; /* at one time */
};

struct usage_capacity {
    double practical, core_weight, core_weight_low, core_weight_high;
    double hours_per_year;                          /* UNKNOWN: each year's exact hours */
    bool from_whole_runs;                           /* base = "whole" */
    double growth_low, growth_central, growth_high; /* UNKNOWN: from Slurm's totals */
    struct usage_planned {
        struct usage_label label;
        double cores, weight;
    } * planned;
    size_t planned_count;
    int horizon_years;
};

enum usage_source_kind {
    SOURCE_JOBS,
    SOURCE_JOB_USE, /* CPU time and peak memory */
    SOURCE_SAMPLER,
    SOURCE_TOTALS,
    SOURCE_NODES,
    SOURCE_GPUS,
    SOURCE_FILESYSTEMS,
    SOURCE_SESSIONS,
    SOURCE_USER_MAP,
    SOURCE_CONFIG,
    SOURCE_COUNT,
};

struct usage_source {
    const char *origin;  /* "an sacct export"; never a path */
    const char *absence; /* NULL if it has data; else why not, as a clause */
    struct usage_span covered;
    char gaps[160]; /* "" if none are known */
};

/* What a run's field needs. Each is NULL if the runs have it, or else the reason, which names the
 * missing column. */
struct usage_lacks {
    const char *people, *submit, *cpus, *nodes, *partition, *state, *limit, *work_dir, *names;
    const char *gpus, *memory_requested, *memory_peak, *cpu_seconds;
};

struct usage_data {
    struct usage_label cluster;
    struct usage_span period;
    double now;
    struct usage_month *months; /* that the period touches, whole */
    size_t month_count;
    double gpu_accounting_start;
    struct usage_capacity capacity;

    struct usage_class *classes;
    struct usage_node *nodes;
    struct usage_placement *placements;
    struct usage_run *runs; /* in an order that the input's does not change */
    struct usage_sampled_run *sampled_runs;
    struct usage_person *people; /* all who ran or waited in the period */
    size_t class_count, node_count, placement_count, run_count, sampled_run_count, person_count;
    struct usage_labels families, gpu_families, departments, schools;
    struct usage_set_aside set_aside;
    struct usage_lacks lacks;
    /* Clipped, from the runs of the same dates a year earlier; UNKNOWN if the records do not reach
     * back so far. */
    double core_hours_year_before;
    /* For each of months, every run's clipped core-hours with none set aside, as sreport counts. */
    double *all_core_hours;

    struct usage_totals *totals; /* in order, every month up to the period's end */
    struct usage_filesystem *filesystems;
    struct usage_outage *outages;
    size_t total_count, filesystem_count, outage_count;
    struct usage_teaching teaching;

    struct usage_source sources[SOURCE_COUNT];
};

#endif
