/* buffer.h - text that is printed into memory. */
#ifndef RENDER_BUFFER_H
#define RENDER_BUFFER_H

#include <stdio.h>

/* It must stay where it is while it is open. */
struct buffer {
    FILE *out;
    char *text;
    size_t size;
};

/* Returns the stream to print to, or NULL. */
FILE *buffer_open(struct buffer *buffer);
/* Of one that did open. Returns its text, for the caller to free; or NULL if any of it was lost. */
char *buffer_close(struct buffer *buffer);

#endif
