/* values.h - durations and sizes as Slurm prints them. Each gives UNKNOWN for other text. */
#ifndef NOMAD_SLURM_VALUES_H
#define NOMAD_SLURM_VALUES_H

/* [[DAYS-]HOURS:]MINUTES:SECONDS */
double slurm_parse_duration(const char *text);
/* The bytes of mem= in a TRES list such as "cpu=2,mem=1.50G,node=1". */
double slurm_parse_tres_memory(const char *tres);

/* A year, in seconds, which Slurm shows at times for a job that has no time limit. */
#define SLURM_FOREVER (365 * 86400.0)
/* A count or an epoch time above 0, or UNKNOWN. Accepts NULL. */
double slurm_parse_count(const char *text);

#endif
