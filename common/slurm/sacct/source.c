#include "config.h"

#include "common/slurm/sacct/source.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

enum { MAX_IDLE_BYTES = 64 << 20 };

enum stage { AT_START, IN_PLAIN, IN_HEADER, IN_MEMBER, AFTER_MEMBER, AT_END };

struct sacct_source {
    int fd;
    off_t origin; /* -1 for a pipe */
    size_t offset;
    size_t asked_at; /* the offset when this read began */
    enum stage stage;
    bool exhausted; /* fd is, though input may hold more */
    const char *failure;
    /* Its next_in and avail_in are what is left of input, in a plain file too. */
    struct inflate_state inflater;
    struct isal_gzip_header header;
    uint8_t input[64 * 1024];
};

static void begin(struct sacct_source *source)
{
    source->offset = source->asked_at = 0;
    source->stage = AT_START;
    source->exhausted = false;
    source->failure = NULL;
    isal_inflate_init(&source->inflater);
}

struct sacct_source *sacct_source_open(int fd)
{
    struct sacct_source *source = calloc(1, sizeof(*source));
    if (!source) {
        close(fd);
        return NULL;
    }
    source->fd = fd;
    source->origin = lseek(fd, 0, SEEK_CUR);
    begin(source);
    return source;
}

void sacct_source_close(struct sacct_source *source)
{
    if (source)
        close(source->fd);
    free(source);
}

static void fail(struct sacct_source *source, const char *why)
{
    source->stage = AT_END;
    source->failure = source->failure ? source->failure : why;
}

static size_t read_fully(struct sacct_source *source, void *out, size_t size)
{
    size_t done = 0;
    while (done < size && !source->exhausted) {
        const ssize_t count = read(source->fd, (char *)out + done, size - done);
        if (count < 0)
            source->failure = strerror(errno);
        source->exhausted = count <= 0;
        done += count > 0 ? (size_t)count : 0;
    }
    source->offset += done;
    return done;
}

/* Whether input holds anything, after filling it if it was empty. */
static bool has_input(struct sacct_source *source)
{
    struct inflate_state *inflater = &source->inflater;
    if (source->offset - source->asked_at > MAX_IDLE_BYTES) {
        source->exhausted = true;
        fail(source, "64 MiB of the gzip data hold next to nothing");
    }
    if (inflater->avail_in == 0) {
        inflater->next_in = source->input;
        inflater->avail_in = (uint32_t)read_fully(source, source->input, sizeof(source->input));
    }
    return inflater->avail_in > 0;
}

static size_t read_plain(struct sacct_source *source, char *out, size_t size)
{
    struct inflate_state *inflater = &source->inflater;
    const size_t held = inflater->avail_in < size ? inflater->avail_in : size;
    memcpy(out, inflater->next_in, held);
    inflater->next_in += held;
    inflater->avail_in -= (uint32_t)held;
    const size_t count = held + read_fully(source, out + held, size - held);
    if (count < size)
        source->stage = AT_END;
    return count;
}

/* Files that were gzipped apart may be joined, and a tape or tar pads the last with zeros. */
static void begin_member(struct sacct_source *source)
{
    struct inflate_state *inflater = &source->inflater;
    for (; has_input(source) && *inflater->next_in == 0; inflater->avail_in--)
        inflater->next_in++;
    if (inflater->avail_in == 0) {
        source->stage = AT_END;
    } else if (*inflater->next_in != 0x1f) {
        fail(source, "something else follows the gzip data");
    } else {
        isal_inflate_reset(inflater);
        source->header = (struct isal_gzip_header){0};
        source->stage = IN_HEADER;
    }
}

/* isal_inflate() would read it too, but loses its place in one that spans two reads. */
static void read_header(struct sacct_source *source)
{
    if (!has_input(source)) {
        fail(source, "the gzip data stops short");
        return;
    }
    const int code = isal_read_gzip_header(&source->inflater, &source->header);
    if (code == ISAL_DECOMP_OK) {
        source->inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
        source->stage = IN_MEMBER;
    } else if (code != ISAL_END_INPUT) {
        fail(source, "the gzip data is damaged");
    }
}

static size_t read_member(struct sacct_source *source, char *out, size_t size)
{
    struct inflate_state *inflater = &source->inflater;
    const bool had_input = has_input(source);
    inflater->next_out = (uint8_t *)out;
    inflater->avail_out = (uint32_t)size;
    const int code = isal_inflate(inflater);
    const size_t count = size - inflater->avail_out;
    if (code != ISAL_DECOMP_OK)
        fail(source, "the gzip data is damaged");
    else if (inflater->block_state == ISAL_BLOCK_FINISH)
        source->stage = AFTER_MEMBER;
    else if (!had_input && count == 0)
        fail(source, "the gzip data stops short");
    return count;
}

static bool begins_as_gzip(struct sacct_source *source)
{
    return has_input(source) && source->inflater.avail_in >= 2 &&
           memcmp(source->input, "\x1f\x8b", 2) == 0;
}

size_t sacct_source_read(struct sacct_source *source, char *out, size_t size)
{
    size_t done = 0;
    source->asked_at = source->offset;
    while (done < size && source->stage != AT_END) {
        if (source->stage == AT_START)
            source->stage = begins_as_gzip(source) ? AFTER_MEMBER : IN_PLAIN;
        else if (source->stage == IN_PLAIN)
            done += read_plain(source, out + done, size - done);
        else if (source->stage == AFTER_MEMBER)
            begin_member(source);
        else if (source->stage == IN_HEADER)
            read_header(source);
        else
            done += read_member(source, out + done, size - done);
    }
    return done;
}

const char *sacct_source_failure(const struct sacct_source *source)
{
    return source->failure;
}

size_t sacct_source_offset(const struct sacct_source *source)
{
    return source->offset - source->inflater.avail_in;
}

bool sacct_source_can_rewind(const struct sacct_source *source)
{
    return source->origin >= 0;
}

void sacct_source_rewind(struct sacct_source *source)
{
    begin(source);
    if (lseek(source->fd, source->origin, SEEK_SET) < 0)
        fail(source, strerror(errno));
}
