#include "config.h"

#include "sampler/tree.h"

#include <stdlib.h>

enum { MAX_MEMBERS = 1 << 17 };
/* An orphan is read every 1% of its life, so that no more than that is lost. */
#define ORPHAN_SHARE 0.01
#define ORPHAN_MIN_SECONDS 0.01
#define ORPHAN_READ_SECONDS 2e-6
/* In less CPU time than this a process touches a few MiB at most. */
#define DOZING_SECONDS 0.001
enum { MOST_DOZING_LOOKS = 7, FEW_MEMBERS = 16 };

void tree_init(struct tree *tree, pid_t reaper, struct tree_listener listener)
{
    *tree = (struct tree){.listener = listener,
                          .reaper = reaper,
                          .reaped.io = PROCESS_IO_UNKNOWN,
                          .orphans.io = PROCESS_IO_UNKNOWN};
}

static void member_destroy(struct member *member)
{
    process_close(&member->files);
    free(member);
}

void tree_clear(struct tree *tree)
{
    for (size_t i = tree->count; i-- > 0;)
        tree->listener.departed(tree->listener.context, tree->members[i]);
    for (size_t i = 0; i < tree->count; i++)
        member_destroy(tree->members[i]);
    free(tree->members);
    free(tree->by_pid);
    tree_init(tree, tree->reaper, tree->listener);
}

/* Where pid is, or belongs, in by_pid. */
static size_t place_of(const struct tree *tree, pid_t pid)
{
    size_t low = 0, high = tree->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (tree->by_pid[middle]->pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct member *tree_find(const struct tree *tree, pid_t pid)
{
    const size_t place = place_of(tree, pid);
    return place < tree->count && tree->by_pid[place]->pid == pid ? tree->by_pid[place] : NULL;
}

static void link_to_parent(const struct tree *tree, struct member *member)
{
    struct member *parent = tree_find(tree, member->stat.parent);
    member->parent = parent && !parent->gone && parent != member ? parent : NULL;
    member->orphan = !member->parent && member->stat.parent != tree->reaper;
    if (member->parent)
        parent->is_parent = true;
}

static bool make_room(struct member ***list, size_t count)
{
    struct member **grown = with_room(*list, count, sizeof(struct member *));
    if (grown)
        *list = grown;
    return grown != NULL;
}

void tree_add(struct tree *tree, pid_t pid, const struct process_stat *stat, double now)
{
    if (tree->count == MAX_MEMBERS || tree_find(tree, pid) ||
        !make_room(&tree->members, tree->count) || !make_room(&tree->by_pid, tree->count))
        return;
    struct member *member = malloc(sizeof(*member));
    if (!member)
        return;
    *member = (struct member){.pid = pid,
                              .found_at = now,
                              .files = PROCESS_FILES_CLOSED,
                              .stat = *stat,
                              .read_at_seconds = UNKNOWN,
                              .io = PROCESS_IO_UNKNOWN,
                              .memory = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    link_to_parent(tree, member);
    const size_t place = place_of(tree, pid);
    memmove(tree->by_pid + place + 1, tree->by_pid + place,
            (tree->count - place) * sizeof(struct member *));
    tree->by_pid[place] = member;
    tree->members[tree->count++] = member;
}

/* A process that only wakes to poll has little to tell. One that has stopped altogether may be
 * stuck or dead, and a parent's counters grow by its children's. */
static bool dozes(const struct member *member, double seconds)
{
    return seconds > member->own_seconds && seconds - member->read_at_seconds < DOZING_SECONDS &&
           member->dozing_looks < MOST_DOZING_LOOKS && !member->is_parent &&
           !member->stat.has_reaped;
}

static void read_member(const struct tree *tree, struct member *member, bool may_doze)
{
    const double seconds = process_cpu_seconds(member->pid);
    const bool lost_parent = member->parent && member->parent->gone;
    if (seconds == member->read_at_seconds && !lost_parent)
        return;
    if (may_doze && !lost_parent && dozes(member, seconds)) {
        member->own_seconds = seconds;
        member->dozing_looks++;
        return;
    }
    member->dozing_looks = 0;
    struct process_stat stat;
    member->gone = process_read_stat(member->pid, &member->files, &stat) != 0 ||
                   stat.born != member->stat.born;
    if (member->gone)
        return;
    /* Memory grows only by a fault, and status is the dearest file to read. */
    const bool resized = !known(member->read_at_seconds) || stat.faults != member->stat.faults ||
                         stat.resident_pages != member->stat.resident_pages;
    member->stat = stat;
    member->read_at_seconds = seconds;
    member->own_seconds = fmax(member->own_seconds, known_or(seconds, stat.own_seconds));
    process_read_io(member->pid, &member->files, &member->io);
    if (resized)
        process_read_memory(member->pid, &member->files, &member->memory);
    if (!member->parent || member->parent->gone || member->parent->pid != stat.parent)
        link_to_parent(tree, member);
}

static double seconds_of(const struct member *member)
{
    return member->own_seconds + fmax(member->stat.reaped_seconds, member->departed_seconds);
}

static void account_for_departed(struct tree *tree, struct member *member)
{
    tree->listener.departed(tree->listener.context, member);
    struct member *parent = member->parent;
    if (parent) {
        parent->departed_seconds += seconds_of(member);
        /* A living parent's own count has it, or will at the next look. */
        if (parent->gone)
            process_io_add(&parent->io, &member->io);
        return;
    }
    struct tally *tally = member->orphan ? &tree->orphans : &tree->reaped;
    tally->cpu_seconds += seconds_of(member);
    process_io_add(&tally->io, &member->io);
}

static size_t drop_departed(struct member **list, size_t count, bool destroy)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!list[i]->gone)
            list[kept++] = list[i];
        else if (destroy)
            member_destroy(list[i]);
    }
    return kept;
}

void tree_look(struct tree *tree, bool thorough)
{
    /* Parents first: read after its child, a parent could already hold the child's time. */
    for (size_t i = 0; i < tree->count; i++)
        read_member(tree, tree->members[i], !thorough && tree->count > FEW_MEMBERS);
    for (size_t i = tree->count; i-- > 0;) {
        struct member *member = tree->members[i];
        if (member->gone)
            account_for_departed(tree, member);
        else if (member->parent && member->parent->gone)
            link_to_parent(tree, member);
    }
    drop_departed(tree->by_pid, tree->count, false);
    tree->count = drop_departed(tree->members, tree->count, true);
}

double tree_watch_orphans(struct tree *tree, double now)
{
    double wait = INFINITY, cost = 0;
    for (size_t i = 0; i < tree->count; i++) {
        struct member *member = tree->members[i];
        if (!member->orphan && !(member->parent && member->parent->stat.ignores_children))
            continue;
        member->own_seconds = fmax(member->own_seconds, process_cpu_seconds(member->pid));
        wait = fmin(wait, fmax(ORPHAN_MIN_SECONDS, (now - member->found_at) * ORPHAN_SHARE));
        cost += ORPHAN_READ_SECONDS;
    }
    return fmax(wait, cost / ORPHAN_SHARE);
}

struct tally tree_total(const struct tree *tree, const struct tally *reaped)
{
    struct tally total = tree->reaped;
    total.cpu_seconds = fmax(total.cpu_seconds, reaped->cpu_seconds);
    process_io_raise(&total.io, &reaped->io);
    total.cpu_seconds += tree->orphans.cpu_seconds;
    process_io_add(&total.io, &tree->orphans.io);
    for (size_t i = 0; i < tree->count; i++) {
        total.cpu_seconds += seconds_of(tree->members[i]);
        process_io_add(&total.io, &tree->members[i]->io);
    }
    return total;
}
