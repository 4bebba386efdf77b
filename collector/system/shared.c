#include "config.h"

#include "collector/system/shared.h"
#include "probes/source.h"

#define FRESH_SECONDS 0.02

static struct copy {
    const char *path;
    struct source_text source;
    size_t readers;
    uint64_t number;
    double time; /* UNKNOWN while there is no text */
} copies[] = {
    [SHARED_STAT] = {"/proc/stat", .source.fd = -1, .time = UNKNOWN},
    [SHARED_MEMINFO] = {"/proc/meminfo", .source.fd = -1, .time = UNKNOWN},
};

void shared_join(struct shared_reader *reader, enum shared_file file)
{
    *reader = (struct shared_reader){file, copies[file].number, UNKNOWN};
    copies[file].readers++;
}

void shared_leave(struct shared_reader *reader)
{
    struct copy *copy = &copies[reader->file];
    if (--copy->readers == 0)
        source_text_close(&copy->source);
}

const char *shared_read(struct shared_reader *reader, double now, struct errtext *err)
{
    struct copy *copy = &copies[reader->file];
    if (reader->seen == copy->number || !(fabs(now - copy->time) < FRESH_SECONDS)) {
        copy->time = source_read_all(&copy->source, copy->path, err) ? now : UNKNOWN;
        copy->number++;
    }
    reader->seen = copy->number;
    reader->time = copy->time;
    return known(copy->time) ? copy->source.text : NULL;
}
