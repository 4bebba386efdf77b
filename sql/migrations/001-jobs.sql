-- Times are epoch seconds and sizes are bytes. What was not measured is NULL.

-- One run of one raw job id. Its figures are derived from its records.
CREATE TABLE jobs (
    run_id INTEGER PRIMARY KEY,
    cluster TEXT,
    raw_id TEXT NOT NULL,
    job_id TEXT NOT NULL, -- as Slurm shows it: 48213, 15_3 or 63+1
    array_id TEXT,
    array_task TEXT,
    het_id TEXT,
    het_offset INTEGER,
    uid INTEGER,
    user_name TEXT,
    job_name TEXT,
    tag TEXT,
    scope TEXT,
    partition TEXT,
    account TEXT,
    state TEXT NOT NULL DEFAULT 'UNKNOWN',
    exit_code INTEGER,
    signal INTEGER,
    submit_time REAL,
    start_time REAL,
    end_time REAL,
    wall_seconds REAL,
    limit_seconds REAL, -- 0: unlimited
    nodes INTEGER,
    covered_nodes INTEGER, -- measured, or known to have been idle
    cpus REAL,
    covered_cpus REAL, -- what cpu_seconds compares with
    cpu_seconds REAL,
    memory_peak_bytes INTEGER,
    memory_requested_bytes INTEGER,
    covered_memory_bytes INTEGER, -- what memory_peak_bytes compares with
    read_bytes INTEGER,
    write_bytes INTEGER
);
CREATE INDEX jobs_by_raw_id ON jobs (raw_id);
CREATE INDEX jobs_by_job_id ON jobs (job_id);
CREATE INDEX jobs_by_array_id ON jobs (array_id) WHERE array_id IS NOT NULL;
CREATE INDEX jobs_by_het_id ON jobs (het_id) WHERE het_id IS NOT NULL;
CREATE INDEX jobs_by_last_seen ON jobs (coalesce(end_time, start_time), start_time);

-- What one sampler learned on one node.
CREATE TABLE job_records (
    record_id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES jobs,
    cluster TEXT,
    raw_id TEXT NOT NULL,
    node TEXT NOT NULL,
    started_ms INTEGER NOT NULL, -- from the name of the spool file
    token TEXT,
    first_time REAL NOT NULL, -- the record's samples lie between these two
    last_time REAL NOT NULL,
    record TEXT NOT NULL -- JSON lines, with thinned series
);
-- NULLs are all distinct in a unique index, so a missing cluster needs a stand-in.
CREATE UNIQUE INDEX job_records_once
    ON job_records (raw_id, node, started_ms, coalesce(cluster, ''));
CREATE INDEX job_records_by_run ON job_records (run_id, node, started_ms);

-- Samples are keyed by time first, so that new rows land together and old ones expire together.
-- record_id is no foreign key: without an index of its own, each check would scan the table.
CREATE TABLE job_metrics (
    time REAL NOT NULL,
    record_id INTEGER NOT NULL,
    cpu_seconds REAL,
    processes INTEGER,
    needed_bytes INTEGER,
    cache_bytes INTEGER,
    PRIMARY KEY (time, record_id)
) WITHOUT ROWID;

CREATE TABLE job_io_samples (
    time REAL NOT NULL,
    record_id INTEGER NOT NULL,
    read_bytes INTEGER,
    write_bytes INTEGER,
    storage_read_bytes INTEGER,
    storage_write_bytes INTEGER,
    PRIMARY KEY (time, record_id)
) WITHOUT ROWID;
