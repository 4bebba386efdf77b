/* ledger.h - the runs that may matter to a report, each once, whether exports or the database told
 * of them. */
#ifndef USAGE_LEDGER_H
#define USAGE_LEDGER_H

#include "common/slurm/sacct/job.h"
#include "reporter/usage/read/reading.h"
#include "reporter/usage/textset.h"

/* For how long before the period a job that still waits may have been submitted. */
#define LEDGER_WAIT_SECONDS (30 * 86400.0)

/* An export may have either of a job's two ids. A number that it lacks is 0. */
struct ledger_id {
    uint32_t raw;
    uint32_t base, part; /* 15_3 or 63+1 */
};

struct ledger_entry {
    /* Its person is still a number in names, and its placement one in node_lists. Its start is
     * UNKNOWN if it never started. */
    struct usage_run run;
    struct ledger_id id;
    int32_t partition; /* in partitions, or USAGE_NONE */
    bool is_pending, is_unfinished, has_length, has_allocation, whole_minutes;
    uint16_t node_count; /* as recorded; 0 if it is not */
};

/* A step whose row stood apart from its job's. */
struct stray_step {
    struct ledger_id id;
    float memory_peak_bytes;
    double start;
};

/* The fields of a record that figures need. */
enum ledger_field {
    FIELD_START,
    FIELD_LENGTH,
    FIELD_USER,
    FIELD_SUBMIT,
    FIELD_CPUS,
    FIELD_NODES,
    FIELD_PARTITION,
    FIELD_STATE,
    FIELD_LIMIT,
    FIELD_WORK_DIR,
    FIELD_NAME,
    FIELD_GPUS,
    FIELD_MEMORY_REQUESTED,
    FIELD_MEMORY_PEAK,
    FIELD_CPU_SECONDS,
    FIELD_COUNT,
};

enum { LEDGER_MAX_NODES = 262144 };

struct ledger {
    struct reading *reading;
    struct usage_span year_before, months;
    struct ledger_entry *entries;
    size_t count;
    struct textset node_lists, partitions;
    struct stray_step *strays;
    size_t stray_count;
    struct ledger_record {
        size_t entry;
        int64_t run_id;
    } * records; /* the entries of which the database has a sampler's records */
    size_t record_count;
    bool lacks_raw_ids;
    bool failed; /* for lack of memory */
    bool has_too_many_nodes;

    /* Of all the cluster's records, whatever their dates. */
    size_t seen;
    size_t undated;       /* they ran, but nothing says when */
    unsigned fields_seen; /* 1 << field */
    double first_time, first_end, last_time, first_gpus_held, first_gpus_asked;

    unsigned missing_columns;   /* 1 << field, if no export has a column for it */
    size_t unaccounted;         /* runs that only the sampler or the monitor saw */
    bool lacks_partition_nodes; /* nothing tells which nodes some partition holds */
    bool has_rows, has_steps, counts_unaccounted;
};

/* reading needs its period and months. Its configuration may follow, before the first job. */
void ledger_begin(struct ledger *ledger, struct reading *reading);
void ledger_clear(struct ledger *ledger);

struct ledger_id ledger_id_of(const struct sacct_job *job);
void ledger_add(struct ledger *ledger, const struct sacct_job *job);
/* After the last job: put the entries in order, and make one of those that are the same run. */
void ledger_settle(struct ledger *ledger);
/* After that: the job's run that was under way at a time, or its last if that is UNKNOWN; or NULL.
 */
struct ledger_entry *ledger_find(const struct ledger *ledger, const struct sacct_job *job,
                                 double time);

/* Whether it was submitted, waited or ran in span. */
bool ledger_belongs(const struct ledger_entry *entry, struct usage_span span);

#endif
