#include "config.h"

#include "common/base.h"
#include "probes/job.h"

static const struct column cpu_columns[] = {
    {"cpu_seconds", "seconds", COUNTER, "CPU time of all the job's processes, living or not"},
    {"processes", "count", GAUGE, "Processes alive"},
};

static const struct column memory_columns[] = {
    {"needed_bytes", "bytes", GAUGE, "Anonymous and shared pages, each counted once"},
    {"cache_bytes", "bytes", GAUGE, "Page cache charged to the job's cgroup"},
};

static const struct column io_columns[] = {
    {"read_bytes", "bytes", COUNTER, "Returned by read calls, on files and pipes alike"},
    {"write_bytes", "bytes", COUNTER, "Passed to write calls, on files and pipes alike"},
    {"storage_read_bytes", "bytes", COUNTER, "Fetched from storage, past the page cache"},
    {"storage_write_bytes", "bytes", COUNTER, "Bound for storage"},
};

const struct table job_tables[JOB_PROBE_COUNT] = {
    [PROBE_CPU] = {"cpu", cpu_columns, ARRAY_SIZE(cpu_columns)},
    [PROBE_MEMORY] = {"memory", memory_columns, ARRAY_SIZE(memory_columns)},
    [PROBE_IO] = {"io", io_columns, ARRAY_SIZE(io_columns)},
};
