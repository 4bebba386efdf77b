#include "config.h"

#include "common/files.h"
#include "probes/files/descriptors.h"
#include "probes/files/mounts.h"
#include "probes/source.h"
#include "probes/traffic/fields.h"

#include <fcntl.h>
#include <limits.h>

enum { MAX_MOUNTS = 16384 };

int mounts_parse(char *line, struct mount *mount)
{
    enum { ID, PARENT, DEVICE, ROOT, POINT, OPTIONS, FIELDS };
    char *field[FIELDS], *end;
    line[strcspn(line, "\n")] = '\0';
    for (int i = 0; i < FIELDS; i++)
        field[i] = strsep(&line, " ");
    while (line && !same(strsep(&line, " "), "-"))
        continue;
    char *const type = strsep(&line, " "), *const source = strsep(&line, " ");
    if (!source || !*type || field[POINT][0] != '/')
        return -1;
    const long id = strtol(field[ID], &end, 10);
    if (end == field[ID] || *end || id < 0 || id > INT_MAX)
        return -1;
    *mount = (struct mount){.id = (int)id,
                            .device = field[DEVICE],
                            .point = fields_unescape(field[POINT]),
                            .type = fields_unescape(type),
                            .source = fields_unescape(source),
                            .read_only = after_prefix(field[OPTIONS], "ro") != NULL};
    const char *owner = line && after_prefix(type, "fuse") ? strstr(line, "user_id=") : NULL;
    mount->owner = owner ? (uid_t)strtoul(owner + strlen("user_id="), NULL, 10) : 0;
    mount_classify(mount);
    return 0;
}

bool mounts_visit(pid_t pid, bool (*visit)(void *context, const struct mount *mount), void *context)
{
    /* Line by line, since a node with automounted homes lists thousands. */
    int fd = source_open(O_RDONLY, "/proc/%d/mountinfo", pid);
    FILE *list = fd < 0 ? NULL : fdopen(fd, "r");
    if (!list) {
        files_close(&fd);
        return false;
    }
    char *line = NULL;
    size_t room = 0;
    bool found = false;
    for (int left = MAX_MOUNTS; !found && left > 0 && getline(&line, &room, list) > 0; left--) {
        struct mount mount;
        found = mounts_parse(line, &mount) == 0 && visit(context, &mount);
    }
    free(line);
    fclose(list);
    return found;
}

unsigned long mounts_namespace(pid_t pid)
{
    char link[64];
    const char *number =
        descriptors_link(pid, "ns/mnt", link, sizeof(link)) ? after_prefix(link, "mnt:[") : NULL;
    return number ? strtoul(number, NULL, 10) : 0;
}
