#include "config.h"

#include "common/cause.h"
#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "common/visitor.h"
#include "reporter/group/members.h"
#include "reporter/job/progress.h"

#include <pwd.h>
#include <stdint.h>

/* A longer pause between two starts means that the array's id has come round again. */
#define MAX_PAUSE_SECONDS (60 * 86400.0)

const struct member_column member_columns[MEMBER_FIGURE_COUNT] = {
    [MEMBER_WALL] = {"wall_seconds", "wall_seconds", "time", UNIT_SECONDS},
    [MEMBER_CPU] = {"cpu_seconds", "cpu.seconds", "CPU time", UNIT_SECONDS},
    [MEMBER_CPU_USE] = {"cpu_efficiency", "cpu.efficiency", "CPU use", UNIT_SHARE},
    [MEMBER_MEMORY] = {"memory_peak_bytes", "memory.peak_bytes", "memory", UNIT_BYTES},
    [MEMBER_READ] = {"read_bytes", "io.read_bytes", "read", UNIT_BYTES},
    [MEMBER_WRITTEN] = {"write_bytes", "io.write_bytes", "written", UNIT_BYTES},
    [MEMBER_CPUS] = {"covered_cpus", "cpu.covered_cores", "CPUs", UNIT_COUNT},
    [MEMBER_TIME_LIMIT] = {"limit_seconds", "time.limit_seconds", "time limit", UNIT_SECONDS},
    [MEMBER_MEMORY_LIMIT] = {"memory_requested_bytes", "memory.requested_bytes", "memory limit",
                             UNIT_BYTES},
    [MEMBER_EXIT_CODE] = {"exit_code", "job.exit_code", "exit code", UNIT_COUNT},
    [MEMBER_STARTED] = {"start_time", "job.started", "started", UNIT_SECONDS},
};

static void clear_member(struct member *member)
{
    free(member->id);
    free(member->state);
    free(member->name);
    free(member->cluster);
    free(member->user);
    free(member->node);
    free(member->directory);
}

/* about has the keys that a row and a document's "job" share. */
static struct member *add_member(struct members *members, const cJSON *about, const char *state)
{
    struct member member = {.uid = json_get_figure(about, "uid"), .submitted = UNKNOWN, .tasks = 1};
    const char *id = json_get_text(about, "id");
    member.id = strdup(id ? id : "-");
    member.state = strdup(state ? state : "UNKNOWN");
    text_set(&member.name, json_get_text(about, "name"));
    text_set(&member.cluster, json_get_text(about, "cluster"));
    text_set(&member.user, json_get_text(about, "user"));
    struct member *items = member.id && member.state && members->count < MEMBERS_MAX
                               ? with_room(members->items, members->count, sizeof(*items))
                               : NULL;
    if (!items) {
        clear_member(&member);
        members->overflowed = true;
        return NULL;
    }
    members->items = items;
    items[members->count] = member;
    return &items[members->count++];
}

/* A saved summary may have been edited. */
static double plausible(double figure)
{
    return figure >= 0 && figure < RECORD_MAX_FIGURE ? figure : UNKNOWN;
}

void members_add_row(void *members, const cJSON *row)
{
    struct member *member = add_member(members, row, json_get_text(row, "state"));
    if (!member)
        return;
    struct hostlist hosts;
    if (hostlist_expand(&hosts, json_get_text(row, "node")) == 0)
        text_set(&member->node, hosts.names[0]);
    hostlist_clear(&hosts);
    const char *source = json_get_text(row, "source");
    member->source = same(source, "sacct")     ? USE_OF_SACCT
                     : same(source, "monitor") ? USE_OF_MONITOR
                                               : USE_OF_SAMPLER;
    member->submitted = json_get_figure(row, "submit_time");
    member->tasks = fmax(1, json_get_figure(row, "waiting_tasks"));
    for (int i = 0; i < MEMBER_FIGURE_COUNT; i++)
        member->figures[i] = plausible(json_get_figure(row, member_columns[i].key));
}

static const char *first_measured_node(const cJSON *document)
{
    const cJSON *node = json_first(document, "nodes");
    while (node && !same(json_get_text(node, "status"), "measured"))
        node = node->next;
    return json_get_text(node, "name");
}

void members_add_document(struct members *members, const cJSON *document, double uid)
{
    const cJSON *job = json_get(document, "job");
    struct member *member = add_member(
        members, job,
        progress_is(document, PROGRESS_RUNNING) ? "RUNNING" : json_get_text(job, "state"));
    if (!member)
        return;
    if (uid >= 0 && uid <= UINT32_MAX && (uid != member->uid || !member->user)) {
        const struct passwd *account = getpwuid((uid_t)uid);
        member->uid = uid;
        text_set(&member->user, account ? account->pw_name : NULL);
    }
    text_set(&member->node, first_measured_node(document));
    text_set(&member->directory, json_get_text(document, "directory"));
    for (int i = 0; i < MEMBER_FIGURE_COUNT; i++)
        member->figures[i] = plausible(quantity_at(document, member_columns[i].path));
}

void members_clear(struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        clear_member(&members->items[i]);
    free(members->items);
    *members = (struct members){0};
}

/* Returns how many were dropped. */
static size_t keep_if(struct members *members,
                      bool (*is_kept)(const struct member *member, const void *context),
                      const void *context)
{
    const size_t before = members->count;
    members->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (is_kept(&members->items[i], context))
            members->items[members->count++] = members->items[i];
        else
            clear_member(&members->items[i]);
    }
    return before - members->count;
}

static double start_of(const struct member *member)
{
    return known_or(member->figures[MEMBER_STARTED], known_or(member->submitted, 0));
}

static bool is_asked_for(const struct member *member, const void *context)
{
    const struct job_filter *filter = context;
    const double end = start_of(member) + known_or(member->figures[MEMBER_WALL], 0);
    return !(end < filter->from) && !(start_of(member) >= filter->to) &&
           (!filter->cluster || same(member->cluster, filter->cluster)) &&
           (!filter->user || same(member->user, filter->user) ||
            member->uid == text_to_number(filter->user));
}

struct owner {
    double uid;
    char name[256];
};

static struct owner owner_of(const struct member *member)
{
    struct owner owner = {.uid = member->uid};
    snprintf(owner.name, sizeof(owner.name), "%s", member->user ? member->user : "");
    return owner;
}

/* An export may give a user's name and no uid. */
static bool has_owner(const struct member *member, const void *context)
{
    const struct owner *owner = context;
    if (known(member->uid) && known(owner->uid))
        return member->uid == owner->uid;
    return same(member->user ? member->user : "", owner->name);
}

static int choose_user(struct members *members, const struct job_filter *filter, double caller,
                       struct errtext *err)
{
    struct owner owner = owner_of(&members->items[members->count - 1]);
    const struct member *own = NULL;
    bool several = false;
    for (size_t i = 0; i < members->count; i++) {
        several |= !has_owner(&members->items[i], &owner);
        own = members->items[i].uid == caller ? &members->items[i] : own;
    }
    if (filter->tag && several && !own) {
        cause_note(CAUSE_UNFIT);
        return errtext_set(err, "several users have jobs with the tag \"%.64s\"; choose one%s",
                           filter->tag, visitor_hint(" with --user"));
    }
    if (filter->tag && own)
        owner = owner_of(own);
    const size_t dropped = keep_if(members, has_owner, &owner);
    members->strangers += filter->tag ? 0 : dropped;
    return 0;
}

static int check_clusters(const struct members *members, struct errtext *err)
{
    const char *first = NULL;
    for (size_t i = 0; i < members->count; i++) {
        const char *cluster = members->items[i].cluster;
        first = first ? first : cluster;
        if (cluster && !same(cluster, first)) {
            cause_note(CAUSE_UNFIT);
            return errtext_set(err, "several clusters have such jobs (%.64s, %.64s); choose one%s",
                               first, cluster, visitor_hint(" with --cluster"));
        }
    }
    return 0;
}

struct latest_array {
    char prefix[48]; /* "15_" */
    double since;
};

static bool is_of_array(const struct member *member, const void *context)
{
    const struct latest_array *array = context;
    return start_of(member) >= array->since && after_prefix(member->id, array->prefix);
}

/* One out= may hold the tasks of several arrays, and a database an id that was given twice. */
static void choose_latest_array(struct members *members)
{
    size_t first = members->count - 1;
    const char *id = members->items[first].id;
    while (first > 0 && start_of(&members->items[first]) - start_of(&members->items[first - 1]) <
                            MAX_PAUSE_SECONDS)
        first--;
    struct latest_array array = {.since = start_of(&members->items[first])};
    snprintf(array.prefix, sizeof(array.prefix), "%.*s", (int)strcspn(id, "_") + 1, id);
    members->strangers += keep_if(members, is_of_array, &array);
}

static int by_start(const void *left, const void *right)
{
    const double a = start_of(left), b = start_of(right);
    return (a > b) - (a < b);
}

static int by_id_then_start(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    const int order = strverscmp(a->id, b->id);
    return order ? order : by_start(a, b);
}

static void keep_last_runs(struct members *members)
{
    qsort(members->items, members->count, sizeof(*members->items), by_id_then_start);
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        struct member *member = &members->items[i];
        const struct member *next = i + 1 < members->count ? member + 1 : NULL;
        const bool is_copy = next && same(next->id, member->id) && by_start(member, next) == 0;
        /* The id of "nomad run" is a pid, which any other run may have had. */
        const bool is_earlier =
            next && same(next->id, member->id) && !after_prefix(member->id, "run-");
        members->earlier_runs += is_earlier && !is_copy;
        if (is_copy || is_earlier)
            clear_member(member);
        else
            members->items[kept++] = *member;
    }
    members->count = kept;
}

int members_choose(struct members *members, const struct job_filter *filter, double caller,
                   struct errtext *err)
{
    if (members->overflowed) {
        cause_note(CAUSE_UNFIT);
        return errtext_set(err,
                           "there are too many jobs for one summary, which takes up to %d; --from "
                           "and --to choose among stored ones",
                           MEMBERS_MAX);
    }
    keep_if(members, is_asked_for, filter);
    if (members->count == 0)
        return 0;
    qsort(members->items, members->count, sizeof(*members->items), by_start);
    if ((!filter->tag && check_clusters(members, err) != 0) ||
        choose_user(members, filter, caller, err) != 0 || check_clusters(members, err) != 0)
        return -1;
    if (!filter->tag)
        choose_latest_array(members);
    keep_last_runs(members);
    return 0;
}
