/* aspect.h - one subject of a job's report beyond its CPU, memory and time, such as its GPUs.
 *
 * An aspect turns the details of the nodes' records into keys of the document, judges from those,
 * and prints them. A record or a saved document may be old or edited, so any key may be missing or
 * of the wrong type. Every callback may be NULL. */
#ifndef ASPECT_H
#define ASPECT_H

#include "common/job/job.h"
#include "common/json.h"
#include "reporter/render/page.h"

/* Where a verdict stands among the pieces of advice, the most pressing first. */
enum urgency {
    URGENCY_STALL,
    URGENCY_IDLE_HARDWARE, /* hides the lesser notes */
    URGENCY_CAUSE, /* says why the cores were idle or slow, in place of the general advice */
    URGENCY_NOTE,
};

struct verdicts;

/* text names what was seen and the fix. id is a literal such as "idle-gpu". */
void verdicts_add(struct verdicts *verdicts, enum urgency urgency, const char *id,
                  const char *format, ...) PRINTF_LIKE(4, 5);

struct aspect {
    /* The document already has the job, nodes, steps, cpu, memory, time and io, and what the
     * aspects before this one added. */
    void (*add)(cJSON *document, const struct job *job);
    /* Called once all have added. */
    void (*judge)(struct verdicts *verdicts, const cJSON *document);
    /* Its lines among the summary's first, each with a lead of ten columns such as "  GPU     ".
     * Prints nothing where there is nothing that a user needs to know. */
    void (*print_line)(const struct page *page, const cJSON *document);
    /* Its tables, for "nomad job --all". */
    void (*print_details)(const struct page *page, const cJSON *document);
};

/* Ends with NULL. */
extern const struct aspect *const aspect_list[];

/* Whether job->records[index] is of one of the job's nodes, and not another component's. */
bool aspect_covers(const struct job *job, size_t index);
/* What a watch found on the node of job->records[index], or NULL. */
const cJSON *aspect_detail(const struct job *job, size_t index, const char *watch);
/* One of its figures, added up over the nodes that have it; or UNKNOWN. */
double aspect_sum(const struct job *job, const char *watch, const char *key);
/* That node's entry in the document's "nodes", or NULL. */
cJSON *aspect_node(cJSON *document, const struct job *job, size_t index);
/* Append a new object to rows: "node", and a copy of every key of found but the one to leave out,
 * which may be NULL. Returns it. */
cJSON *aspect_add_row(cJSON *rows, const char *node, const cJSON *found, const char *left_out);
/* Why no node has figures from a source. Never NULL. */
const char *aspect_why_absent(const struct job *job, const char *source);
/* Give the reason why a key, such as "cpu.frequency_hz", is null. */
void aspect_explain(cJSON *document, const char *key, const char *reason);

#endif
