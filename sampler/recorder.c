#include "config.h"

#include "common/files.h"
#include "common/record/write.h"
#include "common/text.h"
#include "sampler/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Spooled samples are at least the job's age over this apart, which bounds a record's size. */
#define SAMPLES_PER_AGE 20000.0
#define MAX_QUEUED_ROW_BYTES (8 * MIB)
#define MIN_FREE_SHARE 0.05
#define AMPLE_FREE_BYTES GIB

static bool buffer_open(struct text_buffer *buffer)
{
    buffer->stream = open_memstream(&buffer->text, &buffer->size);
    return buffer->stream != NULL;
}

static void buffer_close(struct text_buffer *buffer)
{
    if (buffer->stream)
        fclose(buffer->stream);
    free(buffer->text);
    *buffer = (struct text_buffer){0};
}

int recorder_init(struct recorder *recorder, struct record *record, int spool_fd)
{
    *recorder = (struct recorder){.record = record, .spool_fd = spool_fd};
    if (!buffer_open(&recorder->lines))
        return -1;
    record_write_header(recorder->lines.stream);
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++) {
        if (!buffer_open(&recorder->rows[probe]) || !record_add_series(record, &job_tables[probe]))
            return -1;
        record_write_table(recorder->lines.stream, &job_tables[probe]);
    }
    return 0;
}

void recorder_clear(struct recorder *recorder)
{
    files_close(&recorder->spool_fd);
    buffer_close(&recorder->lines);
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++)
        buffer_close(&recorder->rows[probe]);
}

void recorder_add_section(struct recorder *recorder, enum section section)
{
    if (recorder->spool_fd >= 0)
        record_write_section(recorder->lines.stream, recorder->record, section);
}

void recorder_add_item(struct recorder *recorder, enum section section, const void *item)
{
    if (recorder->spool_fd >= 0)
        record_write_item(recorder->lines.stream, section, item);
}

static void add_row(struct recorder *recorder, int probe, const double *row)
{
    FILE *stream = recorder->rows[probe].stream;
    if ((double)ftell(stream) > MAX_QUEUED_ROW_BYTES)
        return;
    record_write_values(stream, &job_tables[probe], row, "");
    fputc('\n', stream);
}

void recorder_add_samples(struct recorder *recorder, double rows[JOB_PROBE_COUNT][JOB_ROW_WIDTH])
{
    struct record *record = recorder->record;
    const double now = rows[0][0];
    const bool spooled =
        recorder->spool_fd >= 0 && !recorder->spool_is_tight &&
        now - recorder->last_spooled_sample >= (now - record->node.started) / SAMPLES_PER_AGE;
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++) {
        series_add(&record->series[probe], rows[probe]);
        if (spooled)
            record_write_sample(recorder->lines.stream, &job_tables[probe], rows[probe]);
        if (recorder->keeps_rows)
            add_row(recorder, probe, rows[probe]);
    }
    if (spooled)
        recorder->last_spooled_sample = now;
    record->node.samples = known_or(record->node.samples, 0) + 1;
}

static bool is_tight(int fd)
{
    struct statvfs space;
    return fstatvfs(fd, &space) == 0 &&
           (double)space.f_bavail < MIN_FREE_SHARE * (double)space.f_blocks &&
           (double)space.f_bavail * (double)space.f_frsize < AMPLE_FREE_BYTES;
}

void recorder_flush(struct recorder *recorder)
{
    struct text_buffer *lines = &recorder->lines;
    if (recorder->spool_fd < 0)
        return;
    recorder_add_section(recorder, SECTION_NODE);
    /* After a failed write the record may end in mid-line, so nothing more can follow. */
    if (fflush(lines->stream) != 0 ||
        files_write_all(recorder->spool_fd, lines->text, lines->size) != 0) {
        text_setf(&recorder->record->node.not_spooled, "cannot write to the spool: %s",
                  strerror(errno));
        files_close(&recorder->spool_fd);
        return;
    }
    rewind(lines->stream);
    recorder->spool_is_tight = is_tight(recorder->spool_fd);
}

void recorder_keep_rows(struct recorder *recorder)
{
    for (int probe = 0; !recorder->keeps_rows && probe < JOB_PROBE_COUNT; probe++) {
        const struct series *series = &recorder->record->series[probe];
        for (size_t row = 0; row < series->row_count; row++)
            add_row(recorder, probe, series_row(series, row));
    }
    recorder->keeps_rows = true;
}

void recorder_settle_rows(struct recorder *recorder)
{
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++)
        fflush(recorder->rows[probe].stream);
}

void recorder_drop_rows(struct recorder *recorder, const size_t bytes[JOB_PROBE_COUNT])
{
    recorder_settle_rows(recorder);
    for (int probe = 0; probe < JOB_PROBE_COUNT; probe++) {
        const struct text_buffer *rows = &recorder->rows[probe];
        const size_t left = rows->size - bytes[probe];
        memmove(rows->text, rows->text + bytes[probe], left);
        fseek(rows->stream, (long)left, SEEK_SET);
    }
}
