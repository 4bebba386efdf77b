/* packs.h - what statistics need of each run, from its row or from the copy in job_packs. */
#ifndef NOMAD_PACKS_H
#define NOMAD_PACKS_H

#include "sql/db.h"
#include "sql/ended.h"

struct brief_run {
    struct ended_job job; /* without its gpu_lines */
    const char *cluster, *state;
    double run_id;
    double first_time, last_time; /* a period has it if it ends after one and begins by the other */
    bool is_unfinished, never_started, may_have_gpu_lines;
};

typedef void brief_visit_f(void *context, const struct brief_run *run);

/* Whether there are packs enough to find the filter's period by. */
bool packs_cover(struct store *store, const struct job_filter *filter);
/* In place of "jobs" in a FROM: at least the period's rows, without the blocks outside it. */
void packs_add_period(sqlite3_str *sql, const struct job_filter *filter);
/* Whether packs_visit() will be quick for a long period. */
bool packs_serve(struct store *store, const struct job_filter *filter);
/* Visit, in no order, the filter's runs that the caller may see. */
void packs_visit(struct store *store, const struct job_filter *filter, brief_visit_f *visit,
                 void *context);
/* Make the packs that are missing, in short transactions. */
void packs_update(struct store *store);

#endif
