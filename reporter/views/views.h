/* views.h - the documents that the dashboard needs and no command prints. */
#ifndef VIEWS_H
#define VIEWS_H

#include "reporter/commands/jobs_options.h"

struct view_request {
    struct store *store;
    const struct settings *settings;
    struct jobs_options options; /* the filters of nomad jobs, with --sort and --limit */
    const char *subject;         /* a node or a job; or NULL */
    const char *sought;          /* or NULL */
    size_t offset;
};

/* Returns the document, or NULL with err filled. */
typedef cJSON *view_f(const struct view_request *request, struct errtext *err);

view_f view_job_list;
view_f view_runs;
view_f view_search;
view_f view_backlog, view_collectors, view_node, view_node_timelines, view_nodes;
view_f view_site;
view_f view_totals;
view_f view_usage;

#endif
