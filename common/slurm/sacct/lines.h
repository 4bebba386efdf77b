/* lines.h - the lines of a plain or gzipped file, in UTF-8 or UTF-16, with a look ahead. */
#ifndef NOMAD_SACCT_LINES_H
#define NOMAD_SACCT_LINES_H

#include "common/slurm/sacct/source.h"

#include <iconv.h>

enum { SACCT_MAX_ROW = 1 << 20 };

struct lines {
    struct sacct_source *source;
    char *buffer;
    size_t start, end;                 /* of what is read and not yet dropped */
    size_t number;                     /* of the line at start */
    size_t barren_bytes, barren_lines; /* dropped since sacct_lines_found_row() */
    char line_end;                     /* 0 until the first has been seen */
    bool begun, ended, can_rewind;
    char *wide; /* UTF-16 that has yet to be decoded; NULL for other files */
    size_t wide_length;
    iconv_t decoder;
    const char *failure; /* why the file ended early */
};

struct line {
    const char *text; /* valid until the next call */
    size_t length;    /* without its line end */
    size_t next;      /* the offset of what follows */
    bool cut;         /* at SACCT_MAX_ROW from the start, and the rest follows */
};

/* Takes over fd, also when it fails for lack of memory and returns -1. */
int sacct_lines_open(struct lines *lines, int fd);
void sacct_lines_close(struct lines *lines);
/* Back to the first line. Only if can_rewind. */
void sacct_lines_rewind(struct lines *lines);

/* The line at offset, which is 0 or an earlier line's next. Returns false at the end. */
bool sacct_lines_peek(struct lines *lines, size_t offset, struct line *line);
/* Move past count lines, to that offset. */
void sacct_lines_drop(struct lines *lines, size_t offset, size_t count);
/* The file ends early where too much passes without a call of this. */
void sacct_lines_found_row(struct lines *lines);

#endif
