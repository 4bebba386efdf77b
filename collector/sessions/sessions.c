#include "config.h"

#include "collector/sessions/kind.h"
#include "collector/sessions/sessions.h"
#include "probes/census.h"
#include "probes/source.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#define IDLE_CPUS 0.01
#define STALE_SECONDS (24 * 3600.0)
/* A proportional reading costs 16 ms for each GiB, so one gathering makes only so many. */
#define PROPORTIONAL_BYTES (32 * GIB)

enum { UID, START, PROCESSES, MEMORY, BUSY, CPU, IDLE, IDLE_SECONDS, STALE, COLUMNS };

static const struct column columns[COLUMNS] = {
    {"uid", "count", GAUGE, .help = "The user's id"},
    {"start_time", "seconds", GAUGE, .help = "When it started, in epoch seconds"},
    {"processes", "count", GAUGE, .help = "Its own process and those under it"},
    {"memory_bytes", "bytes", GAUGE, .help = "Their anonymous and shared pages"},
    {"busy_cpus", "count", GAUGE, .help = "CPU-seconds per second"},
    {"cpu_seconds", "seconds", GAUGE, .help = "CPU time since it started"},
    {"idle", "share", GAUGE, .help = "1 while it uses under 1% of a CPU"},
    {"idle_seconds", "seconds", GAUGE, .help = "For how long it has been seen idle"},
    {"stale", "share", GAUGE, .help = "1 once it has been idle for 24 hours"},
};

static const struct table table = {"interactive_sessions", TABLE_COLUMNS(columns),
                                   .labels = {"user_name", "kind", "session"},
                                   .help = "Each RStudio session, Jupyter server and kernel"};

struct session {
    struct session *next;
    pid_t pid;
    double born;
    const char *kind;
    char user[64];
    double values[COLUMNS];
    bool has_forks;       /* which share pages */
    bool has_held_others; /* and reaps them, so that its children's time is theirs */
    double counted;       /* CPU time of its living processes and all that they have reaped */
    double counted_before;
};

struct sessions {
    struct census census;
    struct session *list;
    double gathered_at;
    double proportional_bytes; /* that may still be read this time */
};

static void *sessions_open(const struct gatherer *gatherer, const struct settings *settings,
                           struct errtext *why_not)
{
    (void)gatherer, (void)settings;
    struct sessions *sessions = calloc(1, sizeof(*sessions));
    if (sessions)
        sessions->gathered_at = UNKNOWN;
    else
        errtext_set(why_not, "out of memory");
    return sessions;
}

static void sessions_close(void *state)
{
    struct sessions *sessions = state;
    while (sessions->list) {
        struct session *session = sessions->list;
        sessions->list = session->next;
        free(session);
    }
    census_clear(&sessions->census);
    free(sessions);
}

static void forget_ended(struct sessions *sessions)
{
    for (struct session **link = &sessions->list, *session; (session = *link);) {
        struct resident *resident = census_find(&sessions->census, session->pid);
        if (resident && resident->stat.born == session->born && resident->stat.state != 'Z') {
            resident->owner = session;
            session->counted_before = session->counted;
            session->counted = session->values[PROCESSES] = 0;
            session->values[MEMORY] = UNKNOWN;
            session->has_forks = false;
            link = &session->next;
        } else {
            *link = session->next;
            free(session);
        }
    }
}

static const char *read_kind(const struct resident *resident)
{
    /* A fork has its parent's command line. */
    if (!session_kind_is_possible(resident->stat.name) || resident->stat.forked)
        return NULL;
    char words[1024];
    const long size = source_read(NULL, words, sizeof(words), "/proc/%d/cmdline", resident->pid);
    return size > 0 ? session_kind_of(words, (size_t)size) : NULL;
}

static void name_user(struct session *session)
{
    struct passwd entry, *found = NULL;
    char room[4096];
    const uid_t uid = (uid_t)session->values[UID];
    getpwuid_r(uid, &entry, room, sizeof(room), &found);
    if (found)
        snprintf(session->user, sizeof(session->user), "%s", found->pw_name);
    else
        snprintf(session->user, sizeof(session->user), "%u", uid);
}

/* Returns NULL unless the process is a session's own. */
static struct session *recognize(struct sessions *sessions, const struct resident *resident)
{
    const char *kind = read_kind(resident);
    const double uid = kind ? process_real_uid(resident->pid) : UNKNOWN;
    struct session *session = known(uid) ? malloc(sizeof(*session)) : NULL;
    if (!session)
        return NULL;
    *session =
        (struct session){.next = sessions->list,
                         .pid = resident->pid,
                         .born = resident->stat.born,
                         .kind = kind,
                         .values = {[UID] = uid,
                                    [START] = round(census_start_time(&sessions->census, resident)),
                                    [MEMORY] = UNKNOWN},
                         .has_held_others = same(kind, "jupyter-server"),
                         .counted_before = UNKNOWN};
    name_user(session);
    sessions->list = session;
    return session;
}

static void assign_processes(struct sessions *sessions)
{
    for (size_t i = 0; i < sessions->census.count; i++) {
        struct resident *resident = sessions->census.by_age[i];
        const struct resident *parent = census_find(&sessions->census, resident->stat.parent);
        struct session *above = parent ? parent->owner : NULL;
        struct session *session = resident->owner ? resident->owner : recognize(sessions, resident);
        if (session && above)
            above->has_held_others = true;
        session = resident->owner = session ? session : above;
        if (session)
            session->has_forks |= resident->stat.forked;
    }
}

static double needed_bytes(struct sessions *sessions, const struct session *session, pid_t pid)
{
    struct process_memory memory = {.anonymous = UNKNOWN};
    process_read_memory(pid, NULL, &memory);
    const double resident = memory.anonymous + known_or(memory.shared, 0);
    if (!session->has_forks || !(resident <= sessions->proportional_bytes))
        return resident;
    sessions->proportional_bytes -= resident;
    return fmin(resident, process_proportional_bytes(pid));
}

static void add_up(struct sessions *sessions)
{
    sessions->proportional_bytes = PROPORTIONAL_BYTES;
    for (size_t i = 0; i < sessions->census.count; i++) {
        const struct resident *resident = &sessions->census.by_pid[i];
        struct session *session = resident->owner;
        if (!session)
            continue;
        session->values[PROCESSES]++;
        session->values[MEMORY] =
            add_known(session->values[MEMORY], needed_bytes(sessions, session, resident->pid));
        session->counted +=
            known_or(process_cpu_seconds(resident->pid), resident->stat.own_seconds);
        if (!session->has_held_others)
            session->counted += resident->stat.reaped_seconds;
    }
}

static void judge(struct session *session, double seconds)
{
    double *values = session->values;
    /* The count falls when a process leaves without being reaped. */
    const double used =
        session->counted < session->counted_before ? 0 : session->counted - session->counted_before;
    values[CPU] = known(used) ? values[CPU] + used : session->counted;
    values[BUSY] = ratio(used, seconds);
    if (!known(values[BUSY])) {
        values[IDLE] = values[IDLE_SECONDS] = values[STALE] = UNKNOWN;
        return;
    }
    values[IDLE] = values[BUSY] < IDLE_CPUS;
    values[IDLE_SECONDS] = values[IDLE] ? known_or(values[IDLE_SECONDS], 0) + seconds : 0;
    values[STALE] = values[IDLE_SECONDS] >= STALE_SECONDS;
}

static int sessions_gather(void *state, double now, const struct row_sink *sink,
                           struct errtext *note)
{
    struct sessions *sessions = state;
    if (census_take(&sessions->census) != 0)
        return errtext_set(note, "cannot list the processes: %s", strerror(errno));
    forget_ended(sessions);
    assign_processes(sessions);
    add_up(sessions);
    const double seconds = now - sessions->gathered_at;
    sessions->gathered_at = now;
    for (struct session *session = sessions->list; session; session = session->next) {
        char id[48];
        snprintf(id, sizeof(id), "%d-%.0f", session->pid, session->born);
        judge(session, seconds);
        sink->take(sink->context, &table, seconds,
                   (const char *const[]){session->user, session->kind, id}, session->values);
    }
    if (!sessions->list)
        errtext_set(note, "no RStudio or Jupyter session is running");
    census_clear(&sessions->census);
    return 0;
}

const struct gatherer sessions_gatherer = {
    .name = "sessions",
    .tables = (const struct table *const[]){&table, NULL},
    /* A command line is read from the process's memory, and a name from a directory server. */
    .may_wait = true,
    .has_rates = true,
    .off_by_default = true,
    .open = sessions_open,
    .gather = sessions_gather,
    .close = sessions_close,
};
