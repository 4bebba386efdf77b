-- For an IN of three values SQLite builds a table at each insert, which took a quarter of an import.
DROP INDEX jobs_live;
CREATE INDEX jobs_live ON jobs (state)
WHERE state = 'RUNNING' OR state = 'SUSPENDED' OR state = 'PENDING';
