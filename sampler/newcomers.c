#include "config.h"

#include "common/files.h"
#include "probes/source.h"
#include "sampler/newcomers.h"

#include <stdlib.h>

/* Asking after a pid costs about as much as listing one, and a node has hundreds to list. */
enum { MOST_ASKED_PIDS = 64 };
/* The pids could have gone all the way round, so a listing is never put off for long. */
enum { MOST_LOOKS_UNLISTED = 32 };

/* The last that the kernel handed out, or 0. */
static long newest_pid(struct newcomers *newcomers)
{
    char text[128];
    source_read(&newcomers->load_fd, text, sizeof(text), "/proc/loadavg");
    const char *last_field = strrchr(text, ' ');
    return last_field ? strtol(last_field, NULL, 10) : 0;
}

static void add_found(struct newcomers *newcomers, pid_t pid)
{
    struct newcomer *found = with_room(newcomers->found, newcomers->count, sizeof(*found));
    if (!found)
        return;
    newcomers->found = found;
    found[newcomers->count].pid = pid;
    if (process_read_stat(pid, NULL, &found[newcomers->count].stat) == 0)
        newcomers->count++;
}

static void list_processes(struct newcomers *newcomers, bool report)
{
    struct sighting *seen = NULL;
    size_t count = 0, old = 0;
    rewinddir(newcomers->proc);
    /* The kernel lists them in order of pid. */
    for (const struct dirent *entry; (entry = readdir(newcomers->proc));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct sighting *grown = pid > 0 ? with_room(seen, count, sizeof(*seen)) : NULL;
        if (!grown)
            continue;
        seen = grown;
        seen[count++] = (struct sighting){pid, entry->d_ino};
        while (old < newcomers->seen_count && newcomers->seen[old].pid < pid)
            old++;
        const bool familiar = old < newcomers->seen_count && newcomers->seen[old].pid == pid &&
                              newcomers->seen[old].inode == entry->d_ino;
        if (report && !familiar)
            add_found(newcomers, pid);
    }
    free(newcomers->seen);
    newcomers->seen = seen;
    newcomers->seen_count = count;
    newcomers->looks_unlisted = 0;
}

static void ask_after(struct newcomers *newcomers, long first, long last)
{
    newcomers->looks_unlisted++;
    for (pid_t pid = (pid_t)first; pid <= last; pid++) {
        /* A thread has a folder in /proc too, but no process's clock. */
        if (known(process_cpu_seconds(pid)))
            add_found(newcomers, pid);
    }
}

void newcomers_init(struct newcomers *newcomers)
{
    *newcomers = (struct newcomers){.proc = source_list("/proc"), .load_fd = -1};
    if (newcomers->proc)
        list_processes(newcomers, false);
}

void newcomers_clear(struct newcomers *newcomers)
{
    if (newcomers->proc)
        closedir(newcomers->proc);
    files_close(&newcomers->load_fd);
    free(newcomers->seen);
    free(newcomers->found);
    *newcomers = (struct newcomers){.load_fd = -1};
}

static int by_age(const void *left, const void *right)
{
    const struct newcomer *a = left, *b = right;
    if (a->stat.born != b->stat.born)
        return a->stat.born < b->stat.born ? -1 : 1;
    /* Within one clock tick, pids that are far apart have wrapped. */
    const int gap = a->pid - b->pid;
    return abs(gap) < 16384 ? gap : -gap;
}

void newcomers_look(struct newcomers *newcomers)
{
    newcomers->count = 0;
    /* A pid is handed out a moment before its process shows, so each is sought at two looks. */
    const long settled = newcomers->earlier_pid, newest = newest_pid(newcomers);
    const bool in_order =
        settled > 0 && settled <= newcomers->last_pid && newcomers->last_pid <= newest;
    newcomers->earlier_pid = newcomers->last_pid;
    newcomers->last_pid = newest;
    if (!newcomers->proc || (in_order && settled == newest))
        return;
    if (in_order && newest - settled <= MOST_ASKED_PIDS &&
        newcomers->looks_unlisted < MOST_LOOKS_UNLISTED)
        ask_after(newcomers, settled + 1, newest);
    else
        list_processes(newcomers, true);
    if (newcomers->count > 1)
        qsort(newcomers->found, newcomers->count, sizeof(*newcomers->found), by_age);
}
