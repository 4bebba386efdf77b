/* report_toml.h - report.toml, with the defaults and one cluster's own settings merged. */
#ifndef USAGE_REPORT_TOML_H
#define USAGE_REPORT_TOML_H

#include "common/errtext.h"
#include "reporter/usage/data.h"

struct usage_texts {
    char **list;
    size_t count;
};

static inline bool usage_texts_have(const struct usage_texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (same(texts->list[i], text))
            return true;
    }
    return false;
}

struct usage_pair {
    char *key, *value;
};

struct usage_pairs {
    struct usage_pair *list;
    size_t count;
};

struct config_tier {
    char *name;
    bool institutional;
};

/* Each node that any key names. */
struct config_node {
    char *name;
    int tier;           /* or USAGE_NONE */
    double cores, gpus; /* or UNKNOWN */
};

struct families;

struct usage_config {
    char *path;    /* NULL if there is no file */
    char *cluster; /* whose table was read; NULL if none was */
    struct usage_texts exclude_users;
    double min_cell, gpu_accounting_start; /* or UNKNOWN */
    struct config_tier *tiers;             /* in the file's order; none without a tier map */
    struct config_node *nodes;             /* in strcmp()'s order */
    size_t tier_count, node_count;
    struct usage_texts wait_tiers, gpu_partitions, overlay_partitions, storage_paths;
    struct usage_pairs partition_classes, tier_partitions;
    char *unlisted_partitions;
    struct families *families, *gpu_families; /* never NULL; may be one and the same */
    struct usage_capacity capacity;
    double teaching_cores;
    struct usage_pairs teaching_roles; /* role and group */
};

/* path may be NULL for the default one, which need not exist. cluster may be NULL if the file has
 * one at most. Warnings go to stderr. Returns 0, or -1 with the file and line in err. Call
 * usage_config_clear() either way. */
int usage_config_read(struct usage_config *config, const char *path, const char *cluster,
                      struct errtext *err);
void usage_config_clear(struct usage_config *config);
/* ~/.config/nomad/report.toml, for the caller to free; NULL for someone without a home. */
char *usage_config_default_path(void);
/* Call it after the last families_match(). Fails if a pattern gave up on some job. */
int usage_config_check_matches(const struct usage_config *config, struct errtext *err);

/* The first family that the job's name matches, or else the last two parts of its directory; or
 * USAGE_NONE. Either may be NULL. Answers are remembered, since names repeat. */
int families_match(struct families *families, const char *job_name, const char *work_dir);
/* Borrowed from families. */
struct usage_labels families_labels(const struct families *families);

#endif
