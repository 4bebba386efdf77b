#include "config.h"

#include "probes/machine/machine.h"
#include "probes/source.h"

#include <errno.h>
#include <fcntl.h>

void *machine_file_open(const char *path, struct errtext *why_not)
{
    struct source_text *file = calloc(1, sizeof(*file));
    if (file && (file->fd = source_open(O_RDONLY, "%s", path)) >= 0)
        return file;
    errtext_set(why_not, "cannot read %s: %s", path, strerror(errno));
    free(file);
    return NULL;
}

char *machine_file_read(void *state, const char *path, struct errtext *err)
{
    return source_read_all(state, path, err);
}

void machine_file_close(void *state)
{
    source_text_close(state);
    free(state);
}
