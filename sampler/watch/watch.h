/* watch.h - one thing that the sampler finds out about a job beyond its CPU, memory and I/O totals.
 *
 * A watch runs in the sampler, as the job's user, and must never wait: what can hang belongs in a
 * child. Its findings reach the reporter as a detail of the node's record, and as plotted series.
 * Every callback but create may be NULL. */
#ifndef WATCH_H
#define WATCH_H

#include "common/errtext.h"
#include "common/json.h"
#include "common/request.h"
#include "sampler/meter.h"
#include "sampler/recorder.h"

/* The job on this node, as of the meter's last look. */
struct scene {
    double now;
    double walked_at; /* when the meter last read the processes */
    const struct record *record;
    const struct request *request;
    const struct meter_step *steps; /* those that run, the newest first */
    double needed_bytes;
    struct recorder *recorder; /* for recorder_plot() and recorder_log() */
    cJSON *sources;
    size_t slot;
};

struct watch {
    const char *name; /* of its detail, and the first word of the notes that it hears */
    const struct table *const *tables; /* what it plots or logs, for the docs; ends with NULL */
    /* Its share of the CPU time that the watches may use; 0 stands for 1. A watch that has spent
     * its share misses looks and glances until it has earned more. */
    double weight;
    /* It may look at samples for which the meter read only the cgroups. */
    bool ignores_processes;

    /* Open what only root can. Called before the daemon gives up root, and not under nomad run. */
    void (*prepare)(void);
    /* Called once, as the first step begins. Returns its state. NULL ends the watch, and a reason
     * given with that is listed among the absent sources. */
    void *(*create)(const struct scene *scene, struct errtext *why_not);
    void (*destroy)(void *state);

    /* The job waits for this. The step's tasks exist, but have not called exec. env is the user's,
     * and holds only what client_add_environment() passes. */
    void (*begin)(void *state, const struct scene *scene, const struct meter_step *step,
                  char *const env[]);
    /* With each sample, and always just before a step's end. */
    void (*look)(void *state, const struct scene *scene);
    /* After each look, and again after as many seconds as it returns. */
    double (*glance)(void *state, const struct scene *scene);
    /* A note from a process of the user's, without its first word. See stepnote.h. */
    void (*hear)(void *state, const struct scene *scene, const struct meter_step *step,
                 const char *note);
    /* Whether the meter should take a sample just before this note is heard. */
    bool (*wants_look)(const void *state, const char *note);
    /* A process that has gone, or whose step has. kept is its scene_member_state(), or NULL. */
    void (*forget)(void *state, const struct member *member, void *kept);
    /* The job waits for this too. The tasks have been reaped, and step->used is final. */
    void (*end)(void *state, const struct scene *scene, const struct meter_step *step);
    /* All that it has found so far, as a new object that prints within RECORD_MAX_LINE_BYTES; or
     * NULL. Called whenever the record is saved. Stored records keep these keys for good. */
    cJSON *(*findings)(void *state, const struct scene *scene);
};

/* The processes of all the steps. place must be below their count. */
size_t scene_member_count(const struct scene *scene);
struct member *scene_member_at(const struct scene *scene, size_t place);
/* What this watch keeps about a process: zeroed at first, and freed after forget. May be NULL. */
void *scene_member_state(const struct scene *scene, struct member *member, size_t size);
/* List a source as found or, with a reason, as absent. */
void scene_note_source(const struct scene *scene, const char *name, const char *why_not);

/* Ends with NULL. */
extern const struct watch *const watch_list[];

#endif
