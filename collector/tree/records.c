/* records.c - a job's record as an item. A spooled one may reach 256 MiB, mostly of lines that
 * later ones replace, so a large one is written anew without those. */
#include "config.h"

#include "collector/tree/bundle.h"
#include "common/record/read.h"
#include "common/record/tables.h"
#include "common/record/write.h"
#include "common/spool.h"

#include <pwd.h>

/* Escaping makes a byte six at most. */
enum { AS_IT_IS_BYTES = BUNDLE_MAX_PLAIN_BYTES / 8 };
/* For a record once it is escaped; about five weeks of samples at 30 s. */
#define ROOM_BYTES (BUNDLE_MAX_PLAIN_BYTES - MIB)
/* A sample's two quotes and its newline. */
enum { ESCAPES_PER_SAMPLE = 3 };

struct track {
    struct series *series;
    double row[SERIES_MAX_COLUMNS + 1]; /* the last, with the peaks of those not yet written */
    size_t heard, waiting;
};

struct copy {
    /* The hub stores each sample of these series. The others are thinned already. */
    struct track tracks[JOB_PROBE_COUNT];
    size_t stride; /* this many samples become one */
    FILE *out;
};

static void write_track(struct copy *copy, struct track *track)
{
    if (track->waiting > 0)
        record_write_sample(copy->out, &track->series->table, track->row);
    track->waiting = 0;
}

static void hear(void *context, const struct series *series, const double *row)
{
    struct copy *copy = context;
    for (size_t i = 0; i < JOB_PROBE_COUNT; i++) {
        struct track *track = &copy->tracks[i];
        const struct table *table = &series->table;
        /* A heading that comes again brings earlier samples with it. */
        if (!same(table->name, job_tables[i].name) || !track->series ||
            table->column_count != track->series->table.column_count ||
            (track->heard > 0 && row[0] < track->row[0]))
            continue;
        track->row[0] = row[0];
        for (size_t j = 1; j <= table->column_count; j++) {
            const bool keeps_peak = track->waiting > 0 && table->columns[j - 1].kind == GAUGE;
            track->row[j] = keeps_peak ? fmax(track->row[j], row[j]) : row[j];
        }
        track->waiting++;
        if (track->heard++ % copy->stride == 0)
            write_track(copy, track);
    }
}

/* totals, and then the samples that in has. Returns NULL with err filled. */
static char *copy_samples(struct copy copy, const char *totals, FILE *in, const char *name,
                          struct errtext *err)
{
    char *text = NULL;
    size_t size;
    copy.out = open_memstream(&text, &size);
    errtext_set(err, "%s: out of memory", name);
    if (!copy.out)
        return NULL;
    fputs(totals, copy.out);
    rewind(in);
    struct record *again = record_read(in, name, &(struct sample_listener){hear, &copy}, err);
    for (size_t i = 0; i < JOB_PROBE_COUNT; i++)
        write_track(&copy, &copy.tracks[i]);
    const bool ok = again && !ferror(copy.out);
    record_destroy(again);
    if (fclose(copy.out) == 0 && ok)
        return text;
    free(text);
    return NULL;
}

static double escaped_size(const char *text)
{
    double size = 0;
    for (; *text; text++)
        size += *text == '"' || *text == '\\' || *text == '\n' ? 2 : 1;
    return size;
}

/* What the lines of the sampled series will take. */
static double measure_samples(FILE *in)
{
    double bytes = 0;
    char line[SERIES_MAX_COLUMNS * 32];
    for (rewind(in); fgets(line, sizeof(line), in);) {
        for (size_t i = 0; i < JOB_PROBE_COUNT; i++) {
            const char *rest = after_prefix(line, "[\"");
            rest = rest ? after_prefix(rest, job_tables[i].name) : NULL;
            bytes += rest && *rest == '"' ? (double)strlen(line) + ESCAPES_PER_SAMPLE : 0;
        }
    }
    return bytes;
}

static char *write_anew(FILE *in, const char *name, struct errtext *err)
{
    rewind(in);
    struct record *record = record_read(in, name, NULL, err);
    if (!record)
        return NULL;
    struct copy copy = {0};
    for (size_t i = 0; i < JOB_PROBE_COUNT; i++) {
        copy.tracks[i].series = (struct series *)record_series(record, job_tables[i].name);
        if (copy.tracks[i].series)
            copy.tracks[i].series->row_count = 0;
    }
    char *totals = record_to_text(record), *text = NULL;
    if (totals) {
        const double room = fmax(ROOM_BYTES - escaped_size(totals), MIB);
        copy.stride = (size_t)(measure_samples(in) / room) + 1;
        text = copy_samples(copy, totals, in, name, err);
    } else {
        errtext_set(err, "%s: out of memory", name);
    }
    free(totals);
    record_destroy(record);
    return text;
}

/* At the hub, the same uid may be someone else's. */
static const char *name_of_owner(const char *file_name)
{
    struct spool_name name;
    const struct passwd *user = spool_parse_name(&name, file_name) == 0 ? getpwuid(name.uid) : NULL;
    return user ? user->pw_name : NULL;
}

int parcel_add_record(cJSON *parcel, const char *name, FILE *in, struct errtext *err)
{
    char *text = malloc(AS_IT_IS_BYTES + 1);
    if (!text)
        return errtext_set(err, "%s: out of memory", name);
    const size_t size = fread(text, 1, AS_IT_IS_BYTES, in);
    text[size] = '\0';
    /* The reader also knows what to make of the NULs that a crash leaves. */
    if (!feof(in) || strlen(text) < size) {
        free(text);
        text = write_anew(in, name, err);
    }
    if (!text)
        return -1;
    cJSON *item = parcel_add_item(parcel, "record");
    const char *user = name_of_owner(name);
    const bool ok = cJSON_AddStringToObject(item, "name", name) &&
                    cJSON_AddStringToObject(item, "text", text) &&
                    (!user || cJSON_AddStringToObject(item, "user", user));
    free(text);
    return ok ? 0 : errtext_set(err, "%s: out of memory", name);
}
