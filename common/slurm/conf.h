/* conf.h - reading slurm.conf and gres.conf, and the memory sizes that Slurm hands out unasked. */
#ifndef NOMAD_SLURM_CONF_H
#define NOMAD_SLURM_CONF_H

#include "common/errtext.h"

#include <stdbool.h>
#include <stddef.h>

enum { CONF_MAX_WORDS = 64 };

/* The KEY=VALUE words of one line, which last for the visit. */
struct conf_line {
    const char *keys[CONF_MAX_WORDS], *values[CONF_MAX_WORDS];
    size_t count;
};

typedef void (*conf_visit_f)(void *context, const struct conf_line *line);
/* Visit each line of the file and of those that it includes. Returns whether it could be read.
 * left_out names a file that is missing or past the limits, and is otherwise left alone. */
bool slurm_conf_each(const char *path, conf_visit_f visit, void *context, struct errtext *left_out);
/* The same for the gres.conf beside that slurm.conf. Returns whether it is within the limits. */
bool slurm_conf_each_gres(const char *path, conf_visit_f visit, void *context);
/* Copy a ClusterName in lower case, as Slurm uses it. */
void slurm_conf_spell_cluster(char *spelled, size_t size, const char *name);
/* Without its quotes; NULL if the line has no such key, in any case of letters. */
const char *conf_line_value(const struct conf_line *line, const char *key);

/* Whether `bytes` for a node's `cpus` equals any DefMemPerCPU, DefMemPerNode or node's RealMemory
 * in the file or those that it includes. A job cannot be asked whether it chose its size. */
bool slurm_conf_is_standard_memory(const char *path, double bytes, double cpus);

#endif
