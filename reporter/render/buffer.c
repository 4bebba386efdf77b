#include "config.h"

#include "reporter/render/buffer.h"

#include <stdbool.h>
#include <stdlib.h>

FILE *buffer_open(struct buffer *buffer)
{
    *buffer = (struct buffer){0};
    buffer->out = open_memstream(&buffer->text, &buffer->size);
    return buffer->out;
}

char *buffer_close(struct buffer *buffer)
{
    const bool failed = ferror(buffer->out);
    if (fclose(buffer->out) == 0 && !failed)
        return buffer->text;
    free(buffer->text);
    return NULL;
}
