#include "config.h"

#include "common/json.h"
#include "common/record/read.h"
#include "common/record/write.h"
#include "common/text.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_RECORD_MIB = 256, MAX_PLAIN_DIGITS = 15 };

static bool is_figure(const cJSON *value)
{
    return cJSON_IsNull(value) || (cJSON_IsNumber(value) && value->valuedouble >= 0 &&
                                   value->valuedouble < RECORD_MAX_FIGURE);
}

static bool is_identifier(const char *name)
{
    return name && *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static int read_section(struct record *record, enum section section, const cJSON *object,
                        struct errtext *err)
{
    const struct section_shape *shape = &record_sections[section];
    void *item = (char *)record + shape->offset;
    if (!cJSON_IsObject(object))
        return errtext_set(err, "\"%s\" is not an object", shape->name);
    if (shape->item_size) {
        const char *id = json_get_text(object, "id");
        if (!id || !*id)
            return errtext_set(err, "\"%s\" has no id", shape->name);
        item = record_item(record, section, id);
        if (!item)
            return errtext_set(err, "more than %d of \"%s\"", RECORD_MAX_ITEMS, shape->name);
    }
    /* An item's first field is the id that it already has. */
    for (const struct field *field = shape->fields + !!shape->item_size; field->key; field++) {
        const cJSON *value = json_get(object, field->key);
        void *member = (char *)item + field->offset;
        if (value && !cJSON_IsNull(value) &&
            !(field->is_text ? cJSON_IsString(value) : is_figure(value)))
            return errtext_set(err, "%s.%s is not %s", shape->name, field->key,
                               field->is_text ? "text" : "a number of 0 or more");
        if (field->is_text)
            text_set(member, cJSON_GetStringValue(value));
        else
            *(double *)member = cJSON_GetNumberValue(value);
    }
    return 0;
}

static int read_table(struct record *record, const cJSON *probe, struct errtext *err)
{
    struct column columns[SERIES_MAX_COLUMNS];
    struct table table = {.name = json_get_text(probe, "name"), .columns = columns};
    if (!is_identifier(table.name))
        return errtext_set(err, "a probe needs a name of a-z, 0-9 and _");
    const cJSON *list = json_get(probe, "columns");
    for (const cJSON *column = list ? list->child : NULL; column; column = column->next) {
        const char *name = json_get_text(column, "name");
        const char *unit = json_get_text(column, "unit");
        const bool counter = same(json_get_text(column, "kind"), "counter");
        if (table.column_count == SERIES_MAX_COLUMNS || !is_identifier(name) || !unit)
            return errtext_set(err, "probe %s has a bad column, or more than %d", table.name,
                               SERIES_MAX_COLUMNS);
        columns[table.column_count++] =
            (struct column){.name = name, .unit = unit, .kind = counter ? COUNTER : GAUGE};
    }
    struct series *series = table.column_count > 0 ? record_add_series(record, &table) : NULL;
    if (!series)
        return errtext_set(err, "probe %s has no columns, or is one too many", table.name);
    const double rows = json_get_figure(probe, "rows");
    if (rows > 0)
        series_limit(series, (size_t)fmin(rows, SERIES_MAX_ROWS));
    return 0;
}

static int read_detail(struct record *record, cJSON *object, struct errtext *err)
{
    cJSON *value = cJSON_IsObject(object) ? object->child : NULL;
    char name[64];
    if (!value || !is_identifier(value->string) ||
        snprintf(name, sizeof(name), "%s", value->string) >= (int)sizeof(name))
        return errtext_set(err, "a detail needs a short name of a-z, 0-9 and _");
    if (record_set_detail(record, name, cJSON_DetachItemViaPointer(object, value)) != 0)
        return errtext_set(err, "more than %d details", RECORD_MAX_DETAILS);
    return 0;
}

static bool follows(const struct series *series, const double *row)
{
    return series->row_count == 0 || row[0] >= series_row(series, series->row_count - 1)[0];
}

static void add_sample(struct series *series, const double *row,
                       const struct sample_listener *listener)
{
    series_add(series, row);
    if (listener)
        listener->heard(listener->context, series, row);
}

static int read_sample(struct record *record, const cJSON *sample,
                       const struct sample_listener *listener, struct errtext *err)
{
    struct series *series =
        (struct series *)record_series(record, cJSON_GetStringValue(sample->child));
    if (!series || !sample->child)
        return errtext_set(err, "a sample of a probe that was not declared");
    double row[SERIES_MAX_COLUMNS + 1];
    const cJSON *value = sample->child->next;
    size_t count = 0;
    for (; value && is_figure(value) && count <= series->table.column_count; value = value->next)
        row[count++] = cJSON_GetNumberValue(value);
    if (value || count <= series->table.column_count || !known(row[0]))
        return errtext_set(err, "a sample of %s needs a time and %zu figures", series->table.name,
                           series->table.column_count);
    if (!follows(series, row))
        return errtext_set(err, "a sample is earlier than the one before it");
    add_sample(series, row, listener);
    return 0;
}

/* Returns what follows a null, or a decimal so short that one division rounds it as strtod() would;
 * NULL for anything else. */
static const char *scan_figure(const char *text, double *figure)
{
    *figure = UNKNOWN;
    if (*text == 'n')
        return after_prefix(text, "null");
    int64_t whole = 0, scale = 0;
    int digits = 0;
    for (;; text++) {
        if (*text == '.' && digits > 0 && scale == 0) {
            scale = 1;
        } else if (*text >= '0' && *text <= '9' && ++digits <= MAX_PLAIN_DIGITS) {
            whole = whole * 10 + (*text - '0');
            scale *= 10;
        } else {
            break;
        }
    }
    *figure = scale > 1 ? (double)whole / (double)scale : (double)whole;
    return digits > 0 && digits <= MAX_PLAIN_DIGITS ? text : NULL;
}

/* A large job's end has millions of figures to read in a second or two, which is too many for
 * cJSON. This takes a sound sample as record_write_sample() spells it, and leaves any other line
 * alone. */
static bool read_plain_sample(struct record *record, const char *text,
                              const struct sample_listener *listener)
{
    const char *name = after_prefix(text, "[\"");
    struct series *series = NULL;
    for (size_t i = 0; name && !series && i < record->series_count; i++) {
        text = after_prefix(name, record->series[i].table.name);
        series = text && *text++ == '"' ? &record->series[i] : NULL;
    }
    if (!series)
        return false;
    double row[SERIES_MAX_COLUMNS + 1] = {UNKNOWN};
    for (size_t i = 0; text && i <= series->table.column_count; i++)
        text = *text == ',' ? scan_figure(text + 1, &row[i]) : NULL;
    if (!same(text, "]\n") || !known(row[0]) || !follows(series, row))
        return false;
    add_sample(series, row, listener);
    return true;
}

static int read_header(const cJSON *line, struct errtext *err)
{
    const double format = json_get_figure(line, RECORD_FORMAT_KEY);
    if (format > RECORD_FORMAT)
        return errtext_set(err, "format %.0f needs a newer version of nomad", format);
    return format == RECORD_FORMAT ? 0 : errtext_set(err, "not a job record");
}

static int read_entry(struct record *record, const cJSON *line,
                      const struct sample_listener *listener, struct errtext *err)
{
    if (cJSON_IsArray(line))
        return read_sample(record, line, listener, err);
    if (!line || !cJSON_IsObject(line) || !line->child)
        return errtext_set(err, "not a line of a job record");
    if (same(line->child->string, "probe"))
        return read_table(record, line->child, err);
    if (same(line->child->string, "detail"))
        return read_detail(record, line->child, err);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        if (same(line->child->string, record_sections[section].name))
            return read_section(record, section, line->child, err);
    }
    return 0;
}

static int read_lines(struct record *record, FILE *in, char *text, size_t *number,
                      const struct sample_listener *listener, struct errtext *err)
{
    bool has_header = false;
    double bytes = 0;
    for (*number = 1; fgets(text, RECORD_MAX_LINE_BYTES, in); ++*number) {
        const size_t length = strlen(text);
        const bool whole = length > 0 && text[length - 1] == '\n';
        bytes += (double)length;
        if (bytes > MAX_RECORD_MIB * MIB)
            return errtext_set(err, "the record is larger than %d MiB", MAX_RECORD_MIB);
        if (!whole && !feof(in))
            return errtext_set(err, "not text, or a line of over %d KiB",
                               RECORD_MAX_LINE_BYTES >> 10);
        if (!text[strspn(text, " \t\r\n")] || read_plain_sample(record, text, listener))
            continue;
        text_repair(text);
        errno = 0;
        cJSON *line = cJSON_ParseWithOpts(text, NULL, true);
        if (!line && errno == ENOMEM)
            return errtext_set(err, "out of memory");
        if (!line && !whole && has_header)
            break;
        const int result =
            has_header ? read_entry(record, line, listener, err) : read_header(line, err);
        cJSON_Delete(line);
        if (result != 0)
            return -1;
        has_header = true;
    }
    if (ferror(in))
        return errtext_set(err, "%s", strerror(errno));
    if (!record->job.id || !record->node.name || !known(record->node.started))
        return errtext_set(err, "the record ends before it names its job and node");
    return 0;
}

struct record *record_read(FILE *in, const char *name, const struct sample_listener *listener,
                           struct errtext *err)
{
    struct stat status;
    if (fstat(fileno(in), &status) == 0 && status.st_size > MAX_RECORD_MIB << 20) {
        errtext_set(err, "%s is larger than %d MiB", name, MAX_RECORD_MIB);
        return NULL;
    }
    struct record *record = record_create();
    char *text = malloc(RECORD_MAX_LINE_BYTES);
    size_t number = 0;
    const int result = record && text ? read_lines(record, in, text, &number, listener, err)
                                      : errtext_set(err, "out of memory");
    free(text);
    if (result == 0)
        return record;
    errtext_set(err, "%s:%zu: %s", name, number, err->text);
    record_destroy(record);
    return NULL;
}

struct record *record_from_text(const char *text, const char *name, struct errtext *err)
{
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    if (!in) {
        errtext_set(err, "cannot read %s: %s", name, strerror(errno));
        return NULL;
    }
    struct record *record = record_read(in, name, NULL, err);
    fclose(in);
    return record;
}
