/* machine.h - the probes of the node's processors, memory, power and heat. */
#ifndef MACHINE_H
#define MACHINE_H

#include "probes/probe.h"

extern const struct probe mpstat_probe, cpufreq_probe, meminfo_probe, vmstat_probe,
    procinterrupts_probe, pressure_probe, numa_probe, power_probe, hwmon_probe;

/* numa_probe with the node's number as its only label, so that it never waits for hwloc. Its state
 * is a struct topology. */
extern const struct probe numa_counts_probe;

enum mpstat_column {
    MPSTAT_USER,
    MPSTAT_NICE,
    MPSTAT_SYSTEM,
    MPSTAT_IDLE,
    MPSTAT_IOWAIT,
    MPSTAT_IRQ,
    MPSTAT_SOFTIRQ,
    MPSTAT_STEAL,
    MPSTAT_GUEST,
    MPSTAT_GUEST_NICE,
    MPSTAT_COLUMNS
};

/* mpstat_probe's rows, from the text of /proc/stat. */
void mpstat_parse(const char *text, const struct probe_sink *sink);

enum power_column { POWER_JOULES, POWER_WATTS, POWER_WRAP, POWER_COUNTED };

enum { PRESSURE_COLUMNS = 5 };

enum numa_column { NUMA_TOTAL, NUMA_FREE, NUMA_HITS = 4, NUMA_MISSES };

enum cpufreq_column { CPUFREQ_NOW, CPUFREQ_MIN, CPUFREQ_MAX, CPUFREQ_COLUMNS };

#define CPUFREQ_ABSENT "no cpufreq driver reports a frequency"
/* Unlike a reading, this never waits. */
bool cpufreq_is_present(void);
/* One row of cpufreq_probe. Returns whether the CPU has a frequency. */
bool cpufreq_read_cpu(int cpu, double values[CPUFREQ_COLUMNS]);

/* For a probe of one file, whose state is a struct source_text. */
void *machine_file_open(const char *path, struct errtext *why_not);
char *machine_file_read(void *state, const char *path, struct errtext *err); /* or NULL */
void machine_file_close(void *state);

#endif
