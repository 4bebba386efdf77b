/* lookup.h - the job, array or tag that a user's words stand for. */
#ifndef LOOKUP_H
#define LOOKUP_H

#include "common/settings.h"
#include "reporter/job/report.h"
#include "sql/store.h"

#define LOOKUP_TAG_PREFIX "tag="
#define LOOKUP_MAX_RUN 1000000

struct lookup {
    const char *name; /* an id, a directory, a summary.json or tag=NAME */
    size_t run;       /* 1 is the first, and 0 the last */
    struct job_filter filter;
    char *const *places; /* directories that hold a tag's jobs, ending with NULL; or NULL */
    struct settings_flags flags;
    bool asks_slurm;
    bool only_steps; /* of a stored job that did not opt in, those that did */
    bool wants_page, is_compared;
};

/* What a search came to. Only after FOUND_NOTHING is sacct worth asking. */
enum found { FOUND_TROUBLE = -1, FOUND_NOTHING, FOUND_IT };

struct search {
    enum found found;
    bool has_database;
};

/* Fill in report, which is to be cleared even if this fails. A group's has a document alone, with
 * "group" in place of "job". Returns 0 or -1. */
int lookup_report(const struct lookup *lookup, struct report *report, struct errtext *err);
/* The same in the database alone, so name is never taken for a path. */
struct search lookup_stored(const struct lookup *lookup, struct report *report,
                            struct errtext *err);

#endif
