-- What was swapped out was needed too, and memory_peak_bytes leaves it out. NULL for a job that
-- was not sampled, or was stored before this column.
ALTER TABLE jobs ADD COLUMN swap_peak_bytes INTEGER;
