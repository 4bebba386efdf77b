#include "config.h"

#include "common/slurm/sacct/lines.h"

#include <errno.h>
#include <stdint.h>

/* Small enough to be in the cache still when it is parsed. */
enum { READ_SIZE = 128 * 1024 };
/* A spreadsheet may save a million empty rows, each as its bare delimiters. */
enum { MAX_BARREN_BYTES = 256 << 20, MAX_BARREN_LINES = 2000000 };

int sacct_lines_open(struct lines *lines, int fd)
{
    *lines = (struct lines){.number = 1, .source = sacct_source_open(fd)};
    if (!lines->source)
        return -1;
    lines->can_rewind = sacct_source_can_rewind(lines->source);
    lines->buffer = malloc(SACCT_MAX_ROW + READ_SIZE);
    return lines->buffer ? 0 : -1;
}

static void stop_decoding(struct lines *lines)
{
    if (lines->wide)
        iconv_close(lines->decoder);
    free(lines->wide);
}

void sacct_lines_rewind(struct lines *lines)
{
    stop_decoding(lines);
    sacct_source_rewind(lines->source);
    *lines = (struct lines){
        .number = 1, .can_rewind = true, .source = lines->source, .buffer = lines->buffer};
}

void sacct_lines_close(struct lines *lines)
{
    stop_decoding(lines);
    sacct_source_close(lines->source);
    free(lines->buffer);
}

static void fail(struct lines *lines, const char *why)
{
    lines->ended = true;
    lines->failure = why;
}

/* Half a character waits for the next piece. */
static void decode(struct lines *lines, size_t count)
{
    char *in = lines->wide, *out = lines->buffer + lines->end;
    size_t room = READ_SIZE;
    lines->wide_length += count;
    if (iconv(lines->decoder, &in, &lines->wide_length, &out, &room) == (size_t)-1 &&
        errno != EINVAL)
        fail(lines, "its UTF-16 is damaged");
    memmove(lines->wide, in, lines->wide_length);
    lines->end += READ_SIZE - room;
}

/* A spreadsheet's "Unicode text" begins with UTF-16's byte-order mark. */
static void take_first_piece(struct lines *lines, size_t count)
{
    lines->begun = true;
    if (count < 2 ||
        (memcmp(lines->buffer, "\xff\xfe", 2) != 0 && memcmp(lines->buffer, "\xfe\xff", 2) != 0)) {
        lines->end = count;
        return;
    }
    lines->decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)lines->decoder == -1) {
        fail(lines, "the C library cannot decode UTF-16");
    } else if ((lines->wide = malloc(READ_SIZE))) {
        memcpy(lines->wide, lines->buffer, count);
        decode(lines, count);
    } else {
        iconv_close(lines->decoder);
        fail(lines, "out of memory");
    }
}

static void read_more(struct lines *lines)
{
    if (lines->barren_bytes > MAX_BARREN_BYTES || lines->barren_lines > MAX_BARREN_LINES) {
        fail(lines, "it has had no readable row for 256 MiB or 2000000 lines");
        return;
    }
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    /* UTF-16 may grow by half. */
    const size_t count = sacct_source_read(
        lines->source, lines->wide ? lines->wide + lines->wide_length : lines->buffer + lines->end,
        lines->wide || !lines->begun ? READ_SIZE / 2 : READ_SIZE);
    if (count > 0) {
        if (!lines->begun)
            take_first_piece(lines, count);
        else if (lines->wide)
            decode(lines, count);
        else
            lines->end += count;
        return;
    }
    const char *failure = sacct_source_failure(lines->source);
    fail(lines, !failure && lines->wide_length ? "its UTF-16 stops short" : failure);
}

/* A file with no \n in its first piece, but a \r, is from an old Mac. */
static const char *find_end(struct lines *lines, const char *text, size_t size)
{
    if (!lines->line_end && size > 0)
        lines->line_end = !memchr(text, '\n', size) && memchr(text, '\r', size) ? '\r' : '\n';
    return memchr(text, lines->line_end, size);
}

bool sacct_lines_peek(struct lines *lines, size_t offset, struct line *line)
{
    for (;; read_more(lines)) {
        const size_t held = lines->end - lines->start;
        const size_t size = (held < SACCT_MAX_ROW ? held : SACCT_MAX_ROW) - offset;
        const char *text = lines->buffer + lines->start + offset;
        const char *end = find_end(lines, text, size);
        const bool cut = !end && held >= SACCT_MAX_ROW;
        if (!end && !cut && !lines->ended)
            continue;
        if (!end && !cut && (size == 0 || lines->failure))
            return false;
        size_t length = end ? (size_t)(end - text) : size;
        const size_t next = offset + length + (end != NULL);
        while (length > 0 && text[length - 1] == '\r')
            length--;
        *line = (struct line){text, length, next, cut};
        return true;
    }
}

void sacct_lines_drop(struct lines *lines, size_t offset, size_t count)
{
    lines->start += offset;
    lines->number += count;
    lines->barren_bytes += offset;
    lines->barren_lines += count;
}

void sacct_lines_found_row(struct lines *lines)
{
    lines->barren_bytes = lines->barren_lines = 0;
}
