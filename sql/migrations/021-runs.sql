-- All the runs of a scrontab job have one id, and a year may bring a hundred thousand.
DROP INDEX jobs_by_raw_id;
CREATE INDEX jobs_by_raw_id ON jobs (raw_id, submit_time);
