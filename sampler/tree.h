/* tree.h - the processes of one step, and what those that have gone had used.
 *
 * The kernel adds a process's CPU time and I/O to its parent's when the parent reaps it, so the sum
 * over the living misses nothing, however short a child's life. What it does miss, orphans and the
 * children of a parent that ignores SIGCHLD, is kept here from the last time that it was seen. */
#ifndef TREE_H
#define TREE_H

#include "probes/process.h"

enum { MEMBER_SLOTS = 16 };

struct member {
    pid_t pid;
    struct member *parent; /* NULL for a task or an orphan */
    bool orphan;           /* nobody whom we follow will reap it */
    bool is_task;
    bool is_parent; /* or once was */
    bool gone;
    int dozing_looks; /* at which it had run too little for its files to be read */
    double found_at;
    struct process_files files;
    struct process_stat stat;
    double own_seconds;
    double read_at_seconds;  /* its CPU time when its files were last read */
    double departed_seconds; /* the least that its children that have gone had used */
    struct process_io io;
    struct process_memory memory;

    /* For footprint.c. */
    bool shares;
    double needed, earlier_needed;
    double held; /* the larger of its last two readings above 0, since a dying process shrinks */
    double file_peak, judged_high_water;
    double proportional;

    void *slots[MEMBER_SLOTS]; /* see scene_member_state() */
};

struct tally {
    double cpu_seconds;
    struct process_io io;
};

/* Told of each member that goes, children before their parents, while both can still be read. */
struct tree_listener {
    void (*departed)(void *context, struct member *member);
    void *context;
};

struct tree {
    struct tree_listener listener;
    pid_t reaper;            /* the tasks' parent */
    struct member **members; /* parents before their children */
    size_t count;
    struct member **by_pid;
    struct tally reaped;  /* gone to the reaper, as last seen */
    struct tally orphans; /* gone unreaped, as last seen */
};

void tree_init(struct tree *tree, pid_t reaper, struct tree_listener listener);
void tree_clear(struct tree *tree);
struct member *tree_find(const struct tree *tree, pid_t pid);
/* Follow a process whose parent is the reaper, a member, or (an orphan) anyone else. */
void tree_add(struct tree *tree, pid_t pid, const struct process_stat *stat, double now);
/* Read every member that has run since the last look, and account for those that have gone.
 * Unless thorough, a large tree's members that have barely run have only their clocks read. */
void tree_look(struct tree *tree, bool thorough);
/* Read only the CPU time of those whose time is lost when they exit. Returns how long it may be
 * until the next call; infinity if there are none. */
double tree_watch_orphans(struct tree *tree, double now);
/* What the step has used. `reaped` is the reaper's own count, as far as that is known. */
struct tally tree_total(const struct tree *tree, const struct tally *reaped);

#endif
