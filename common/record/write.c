#include "config.h"

#include "common/json.h"
#include "common/record/write.h"

#include <stdlib.h>

/* Takes over line. */
static void write_line(FILE *out, cJSON *line)
{
    char *text = cJSON_PrintUnformatted(line);
    if (text)
        fprintf(out, "%s\n", text);
    free(text);
    cJSON_Delete(line);
}

void record_write_header(FILE *out)
{
    fprintf(out, "{\"" RECORD_FORMAT_KEY "\":%d}\n", RECORD_FORMAT);
}

void record_write_item(FILE *out, enum section section, const void *item)
{
    cJSON *line = cJSON_CreateObject();
    cJSON *object = cJSON_AddObjectToObject(line, record_sections[section].name);
    for (const struct field *field = record_sections[section].fields; field->key; field++) {
        const void *member = (const char *)item + field->offset;
        if (field->is_text && *(char *const *)member)
            json_add_text(object, field->key, *(char *const *)member);
        else if (!field->is_text && known(*(const double *)member))
            json_add_figure(object, field->key, *(const double *)member);
    }
    write_line(out, line);
}

void record_write_section(FILE *out, const struct record *record, enum section section)
{
    const void *member = (const char *)record + record_sections[section].offset;
    if (!record_sections[section].item_size) {
        record_write_item(out, section, member);
        return;
    }
    const struct record_list *list = member;
    for (size_t i = 0; i < list->count; i++)
        record_write_item(out, section, list->items[i]);
}

void record_write_table(FILE *out, const struct table *table)
{
    cJSON *line = cJSON_CreateObject();
    cJSON *probe = cJSON_AddObjectToObject(line, "probe");
    json_add_text(probe, "name", table->name);
    cJSON *columns = cJSON_AddArrayToObject(probe, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        cJSON *column = json_append_object(columns);
        json_add_text(column, "name", table->columns[i].name);
        json_add_text(column, "unit", table->columns[i].unit);
        json_add_text(column, "kind", table->columns[i].kind == COUNTER ? "counter" : "gauge");
    }
    write_line(out, line);
}

void record_write_values(FILE *out, const struct table *table, const double *row,
                         const char *unknown)
{
    fprintf(out, "%.3f", row[0]);
    for (size_t i = 1; i <= table->column_count; i++) {
        if (known(row[i]))
            fprintf(out, ",%.*f", row[i] == floor(row[i]) ? 0 : 4, row[i]);
        else
            fprintf(out, ",%s", unknown);
    }
}

void record_write_sample(FILE *out, const struct table *table, const double *row)
{
    fprintf(out, "[\"%s\",", table->name);
    record_write_values(out, table, row, "null");
    fputs("]\n", out);
}

char *record_to_text(const struct record *record)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    record_write_header(out);
    for (enum section section = 0; section < SECTION_COUNT; section++)
        record_write_section(out, record, section);
    for (size_t i = 0; i < record->series_count; i++) {
        const struct series *series = &record->series[i];
        record_write_table(out, &series->table);
        for (size_t row = 0; row < series->row_count; row++)
            record_write_sample(out, &series->table, series_row(series, row));
    }
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
