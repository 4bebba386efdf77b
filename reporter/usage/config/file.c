#include "config.h"

#include "common/slurm/timestamp.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/usage/config/file.h"

#include <stdarg.h>

enum { MAX_LISTED = 8 };

void config_fail(struct config_file *file, const struct toml_value *at, const char *format, ...)
{
    if (file->failed)
        return;
    struct errtext what;
    va_list args;
    va_start(args, format);
    vsnprintf(what.text, sizeof(what.text), format, args);
    va_end(args);
    errtext_set(file->err, "%s:%u: %s", file->path, at->line, what.text);
    file->failed = true;
}

void *config_allocated(struct config_file *file, void *memory)
{
    if (!memory) {
        errtext_set(file->err, "%s: out of memory", file->path ? file->path : "report.toml");
        file->failed = true;
    }
    return memory;
}

void config_ignore_rest(struct config_file *file, const struct toml_value *table)
{
    struct errtext *list = &file->ignored.list;
    for (size_t i = 0; table && i < table->count; i++) {
        const struct toml_value *item = &table->items[i];
        if (item->taken || file->ignored.count++ >= MAX_LISTED)
            continue;
        errtext_set(list, "%s%s%.40s (line %u)", list->text, file->ignored.listed++ ? ", " : "",
                    item->key, item->line);
    }
}

const struct toml_value *config_inherited(const struct toml_value *for_all,
                                          const struct toml_value *own, const char *key)
{
    const struct toml_value *general = toml_take(for_all, key), *special = toml_take(own, key);
    return special ? special : general;
}

static const char *name_of(const struct toml_value *value)
{
    return value->key ? value->key : "each entry of the list";
}

const struct toml_value *config_typed(struct config_file *file, const struct toml_value *value,
                                      enum toml_type type, const char *example)
{
    if (!value || value->type == type)
        return value;
    config_fail(file, value, "%.60s must be a %s, such as %s", name_of(value),
                type == TOML_LIST ? "list" : "table", example);
    return NULL;
}

const char *config_text(struct config_file *file, const struct toml_value *value)
{
    if (value && !value->text)
        config_fail(file, value, "%.60s must be text in quotes", name_of(value));
    return value && value->text && *value->text ? value->text : NULL;
}

void config_label(struct config_file *file, const struct toml_value *at, const char *text,
                  struct usage_label *field)
{
    if (text && (size_t)snprintf(field->text, sizeof(field->text), "%s", text) >= sizeof(*field))
        config_fail(file, at, "a name may be %zu bytes long at most", sizeof(*field) - 1);
}

/* The Python NØMAD takes a number in quotes too. */
static double number_of(const struct toml_value *value)
{
    return value->text ? text_to_number(value->text) : value->number;
}

void config_number(struct config_file *file, const struct toml_value *value, double least,
                   double most, double *field)
{
    if (value && number_of(value) >= least && number_of(value) <= most)
        *field = number_of(value);
    else if (value)
        config_fail(file, value, "%.60s must be a number from %.10g to %.10g", name_of(value),
                    least, most);
}

void config_count(struct config_file *file, const struct toml_value *value, double least,
                  double most, double *field)
{
    config_number(file, value, least, most, field);
    if (value && number_of(value) != floor(number_of(value)))
        config_fail(file, value, "%.60s must be a whole number", name_of(value));
}

/* Only forms in which the day cannot be mistaken for the month. */
static double parse_date(const char *text)
{
    enum { TO_THE_MINUTE = sizeof("2026-03-01T14:30") - 1 };
    if (strlen(text) <= TO_THE_MINUTE || text[4] != '-' || text[13] != ':')
        return units_parse_date(text, false);
    char full[64];
    snprintf(full, sizeof(full), "%.*s%s%s", TO_THE_MINUTE, text,
             text[TO_THE_MINUTE] == ':' ? "" : ":00", text + TO_THE_MINUTE);
    return timestamp_parse(&(struct zone_memo){0}, full);
}

void config_date(struct config_file *file, const struct toml_value *value, double *field)
{
    if (!value || same(value->text, ""))
        return;
    *field = value->text ? parse_date(value->text) : UNKNOWN;
    if (!known(*field))
        config_fail(file, value, "%s must be a date, such as 2026-03-01 or 2026-03-01T14:30:00",
                    value->key);
}

static void add_text(struct config_file *file, struct usage_texts *texts, const char *text,
                     size_t length)
{
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length == 0)
        return;
    char **list = config_allocated(file, with_room(texts->list, texts->count, sizeof(*list)));
    if (!list)
        return;
    texts->list = list;
    list[texts->count] = config_allocated(file, strndup(text, length));
    texts->count += list[texts->count] != NULL;
}

void config_texts(struct config_file *file, const struct toml_value *value,
                  struct usage_texts *field)
{
    if (value && value->text) {
        for (const char *text = value->text; *text; text += *text == ',') {
            add_text(file, field, text, strcspn(text, ","));
            text += strcspn(text, ",");
        }
        return;
    }
    const struct toml_value *list = config_typed(file, value, TOML_LIST, "[\"a\", \"b\"]");
    for (size_t i = 0; list && i < list->count; i++) {
        const struct toml_value *item = &list->items[i];
        const struct label digits = units_number(item->number);
        const char *text = known(item->number) ? digits.text : config_text(file, item);
        if (text)
            add_text(file, field, text, strlen(text));
    }
}

void config_pairs(struct config_file *file, const struct toml_value *value, const char *example,
                  struct usage_pairs *field)
{
    const struct toml_value *table = config_typed(file, value, TOML_TABLE, example);
    if (!table || table->count == 0)
        return;
    field->list = config_allocated(file, calloc(table->count, sizeof(*field->list)));
    for (size_t i = 0; field->list && i < table->count; i++) {
        const char *text = config_text(file, &table->items[i]);
        if (text)
            field->list[field->count++] = (struct usage_pair){
                .key = config_allocated(file, strdup(table->items[i].key)),
                .value = config_allocated(file, strdup(text)),
            };
    }
}

void config_clear_texts(struct usage_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->list[i]);
    free(texts->list);
}

void config_clear_pairs(struct usage_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->list[i].key);
        free(pairs->list[i].value);
    }
    free(pairs->list);
}
