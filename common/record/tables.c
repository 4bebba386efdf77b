#include "config.h"

#include "common/base.h"
#include "common/record/tables.h"

static const struct column cpu_columns[] = {
    {"cpu_seconds", "seconds", COUNTER,
     .help = "CPU time of all the job's processes, living or not"},
    {"processes", "count", GAUGE, .help = "Processes alive"},
};

static const struct column memory_columns[] = {
    {"needed_bytes", "bytes", GAUGE, .help = "Anonymous and shared pages, each counted once"},
    {"cache_bytes", "bytes", GAUGE, .help = "Page cache charged to the job's cgroup"},
};

static const struct column io_columns[] = {
    {"read_bytes", "bytes", COUNTER, .help = "Returned by read calls, on files and pipes alike"},
    {"write_bytes", "bytes", COUNTER, .help = "Passed to write calls, on files and pipes alike"},
    {"storage_read_bytes", "bytes", COUNTER, .help = "Fetched from storage, past the page cache"},
    {"storage_write_bytes", "bytes", COUNTER, .help = "Bound for storage"},
};

const struct table job_tables[JOB_PROBE_COUNT] = {
    [PROBE_CPU] = {"cpu", TABLE_COLUMNS(cpu_columns), .help = "The job's CPU time on the node"},
    [PROBE_MEMORY] = {"memory", TABLE_COLUMNS(memory_columns),
                      .help = "The job's memory on the node"},
    [PROBE_IO] = {"io", TABLE_COLUMNS(io_columns),
                  .help = "The job's reads and writes on the node"},
};
