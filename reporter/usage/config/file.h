/* file.h - report.toml while it is being read, and its values by type. Only the first mistake is
 * kept, so a caller reads on and asks once at the end. A value that is NULL was not given, and
 * leaves its field as it is. */
#ifndef USAGE_CONFIG_FILE_H
#define USAGE_CONFIG_FILE_H

#include "common/toml.h"
#include "reporter/usage/config/report_toml.h"

struct config_file {
    const char *path;
    struct errtext *err;
    bool failed;
    struct {
        struct errtext list; /* as many as fit */
        size_t count, listed;
    } ignored;
};

void config_fail(struct config_file *file, const struct toml_value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Returns memory, and fails the file if that is NULL. */
void *config_allocated(struct config_file *file, void *memory);
/* Note for the warning each key of the table that was not taken. Accepts NULL. */
void config_ignore_rest(struct config_file *file, const struct toml_value *table);

/* Takes key from both tables, and returns the cluster's own value if it has one. */
const struct toml_value *config_inherited(const struct toml_value *for_all,
                                          const struct toml_value *own, const char *key);
/* value if it is of that type, or else NULL. example shows one. */
const struct toml_value *config_typed(struct config_file *file, const struct toml_value *value,
                                      enum toml_type type, const char *example);
/* Borrowed from value; NULL also if it is empty. */
const char *config_text(struct config_file *file, const struct toml_value *value);
void config_label(struct config_file *file, const struct toml_value *at, const char *text,
                  struct usage_label *field);
void config_number(struct config_file *file, const struct toml_value *value, double least,
                   double most, double *field);
void config_count(struct config_file *file, const struct toml_value *value, double least,
                  double most, double *field);
void config_date(struct config_file *file, const struct toml_value *value, double *field);
/* Adds those of a list, or of one text with commas between. */
void config_texts(struct config_file *file, const struct toml_value *value,
                  struct usage_texts *field);
void config_pairs(struct config_file *file, const struct toml_value *value, const char *example,
                  struct usage_pairs *field);
void config_clear_texts(struct usage_texts *texts);
void config_clear_pairs(struct usage_pairs *pairs);

/* The larger parts, each in a file of its own. */

void config_read_nodes(struct config_file *file, const struct toml_value *cluster,
                       struct usage_config *config);
/* The cluster's own keys outrank those for all clusters. */
void config_read_capacity(struct config_file *file, const struct toml_value *for_all,
                          const struct toml_value *own, struct usage_capacity *capacity);
struct families *config_read_families(struct config_file *file, const struct toml_value *value);
void families_destroy(struct families *families); /* accepts NULL */

#endif
