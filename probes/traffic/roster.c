#include "config.h"

#include "probes/traffic/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

void *roster_open(const char *path, struct errtext *why_not)
{
    const int fd = source_open(O_RDONLY, "%s", path);
    struct roster *roster = fd < 0 ? NULL : calloc(1, sizeof(*roster));
    if (roster) {
        roster->file.fd = fd;
        return roster;
    }
    errtext_set(why_not, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return NULL;
}

void roster_close(void *state)
{
    struct roster *roster = state;
    source_text_close(&roster->file);
    free(roster->entries);
    free(roster);
}

struct roster_entry *roster_at(struct roster *roster, size_t index, const char *name)
{
    if (!*name || strlen(name) >= sizeof(roster->entries->name))
        return NULL;
    if (index == roster->count) {
        struct roster_entry *entries = with_room(roster->entries, index, sizeof(*entries));
        if (!entries)
            return NULL;
        roster->entries = entries;
        entries[roster->count++] = (struct roster_entry){0};
    }
    struct roster_entry *entry = &roster->entries[index];
    if (!same(entry->name, name)) {
        *entry = (struct roster_entry){.rate = UNKNOWN};
        snprintf(entry->name, sizeof(entry->name), "%s", name);
    }
    return entry;
}

bool roster_has(const char *group, const char *name, const char *part)
{
    return source_exists("/sys/%s/%s/%s", group, name, part);
}
