/* conf.h - the memory sizes that slurm.conf hands out unasked. */
#ifndef NOMAD_SLURM_CONF_H
#define NOMAD_SLURM_CONF_H

#include <stdbool.h>

/* Whether `bytes` for a node's `cpus` equals any DefMemPerCPU, DefMemPerNode or node's RealMemory
 * in the file or those that it includes. A job cannot be asked whether it chose its size. */
bool slurm_conf_is_standard_memory(const char *path, double bytes, double cpus);

#endif
