/* checkup.h - the findings of nomad syscheck, and the checks that make them. No check changes
 * anything. docs/install.md lists the ids. */
#ifndef SYSCHECK_CHECKUP_H
#define SYSCHECK_CHECKUP_H

#include "common/json.h"
#include "common/settings.h"

#include <sys/types.h>

enum finding { FINDING_OK, FINDING_WARNING, FINDING_FAILED, FINDING_SKIPPED };

enum { CHECKUP_MAX_WORDS = 18 };

struct checkup {
    cJSON *findings;
    const char *words[CHECKUP_MAX_WORDS]; /* the collector's flags that were given, and values */
    cJSON *plan;                          /* its --list; NULL if that could not be had */
    const struct settings *settings;      /* NULL if nomad.toml has a mistake */
    char node[SETTINGS_NAME_SIZE];        /* as the collector calls this host */
    char cluster[SETTINGS_NAME_SIZE];     /* and its cluster; "" if it has none */
    bool plugin_is_optional;              /* the site uses nomad monitor, or has said so */
    bool has_no_plugin;                   /* and check_plugin() found that it is indeed not named */
    /* Filled by check_slurm(). */
    cJSON *slurm;                /* the controller's settings; NULL if they could not be had */
    unsigned release;            /* of this host's commands, as 2205; 0 if not known */
    uid_t slurmd_user;           /* who runs the plugin and the Epilog */
    char plugin_spool[PATH_MAX]; /* filled by check_plugin(); "" if there is no plugin */
};

void checkup_note(struct checkup *checkup, const char *id, enum finding finding, const char *format,
                  ...) PRINTF_LIKE(4, 5);
/* What to do about the last finding. Every warning and failure has one. */
void checkup_fix(struct checkup *checkup, const char *format, ...) PRINTF_LIKE(2, 3);
/* The report, which takes over the findings. */
cJSON *checkup_document(struct checkup *checkup);
void checkup_print(const cJSON *document);

/* In this order. */
void check_settings(struct checkup *checkup, struct settings *settings,
                    const struct settings_flags *flags);
void check_host(struct checkup *checkup);
void check_slurm(struct checkup *checkup);
/* Whether the database shows a nomad monitor in service on any node. It makes no finding. */
bool checkup_knows_monitor(const struct checkup *checkup);
void check_plugin(struct checkup *checkup);
void check_epilog(struct checkup *checkup);
void check_spool(struct checkup *checkup);
void check_database(struct checkup *checkup);
void check_places(struct checkup *checkup);
void check_tree(struct checkup *checkup);
void check_services(struct checkup *checkup);
void check_server(struct checkup *checkup);

/* Run one of our programs with that flag and the words. answer, for the caller to delete, is NULL
 * unless it succeeded, and err says why. Returns -1 if the program itself complained, else 0. */
int checkup_ask(const struct checkup *checkup, const char *installed, const char *flag,
                double seconds, cJSON **answer, struct errtext *err);
/* One of the controller's settings; NULL where it is not set. */
const char *checkup_slurm_setting(const struct checkup *checkup, const char *key);
/* Fill path with the place of a file that Slurm names, perhaps relative to slurm.conf. */
void checkup_slurm_file(const struct checkup *checkup, const char *name, char path[PATH_MAX]);

#endif
