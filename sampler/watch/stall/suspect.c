#include "config.h"

#include "probes/files/descriptors.h"
#include "probes/process.h"
#include "probes/source.h"
#include "sampler/watch/stall/suspect.h"

#include <stdio.h>

/* A client whose server is silent wakes to send again, Lustre's every second. */
#define RETRIES_PER_SECOND 1.5

static double switches_of(pid_t pid, pid_t thread)
{
    char text[16384];
    source_read(NULL, text, sizeof(text), "/proc/%d/task/%d/status", pid, thread);
    return source_value(text, "voluntary_ctxt_switches");
}

static bool is_about_files(pid_t pid, const struct call *call)
{
    char name[24], path[PATH_MAX];
    snprintf(name, sizeof(name), "fd/%d", call->fd);
    return call->kind == CALL_ON_PATH ||
           (call->name && descriptors_link(pid, name, path, sizeof(path)) &&
            descriptors_is_file(path));
}

bool suspect_examine(struct suspect *suspect, pid_t pid, pid_t thread, double now)
{
    const char state = process_thread_state(pid, thread);
    if (state != 'D' && state != 'S' && state != 'I')
        return false;
    *suspect = (struct suspect){.pid = pid, .thread = thread, .since = now};
    waiting_read_sleep(pid, thread, &suspect->sleep);
    const enum sleep_kind kind = suspect->sleep.kind;
    if (kind != SLEEP_ON_SERVER && (state == 'S' || kind == SLEEP_UNRELATED))
        return false;
    waiting_read_call(pid, thread, &suspect->call);
    if (kind != SLEEP_ON_SERVER && kind != SLEEP_ON_STORAGE && !is_about_files(pid, &suspect->call))
        return false;
    suspect->switches = switches_of(pid, thread);
    return known(suspect->switches);
}

bool suspect_is_stuck(const struct suspect *suspect, double now)
{
    struct suspect later;
    if (!suspect_examine(&later, suspect->pid, suspect->thread, now) ||
        !same(later.call.line, suspect->call.line))
        return false;
    const bool retries =
        suspect->sleep.kind == SLEEP_ON_SERVER && !same(suspect->sleep.type, "fuse");
    /* A signal that the wait outlasts wakes it too. */
    const double allowed = retries ? 2 + RETRIES_PER_SECOND * (now - suspect->since) : 2;
    return later.switches - suspect->switches <= allowed;
}
