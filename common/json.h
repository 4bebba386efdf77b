/* json.h - cJSON with this project's rule that what is unknown is null. All accept NULL. */
#ifndef NOMAD_JSON_H
#define NOMAD_JSON_H

#include "common/base.h"

#include <cJSON.h>
#include <stdarg.h>
#include <stdio.h>

/* A number rounded to six decimals, or null. */
cJSON *json_figure(double figure);
/* A string as vprintf() writes it, made valid UTF-8. */
cJSON *json_sentence(const char *format, va_list args) PRINTF_LIKE(1, 0);
void json_add_figure(cJSON *object, const char *key, double figure);
void json_add_text(cJSON *object, const char *key, const char *text);
/* Append an empty object to array, and return it. */
cJSON *json_append_object(cJSON *array);
/* Put item before the element at place, or last. Takes over item. Use this and not
 * cJSON_InsertItemInArray(), which in Debian 12 refuses every place in the middle. */
void json_insert(cJSON *array, int place, cJSON *item);

const cJSON *json_get(const cJSON *object, const char *key);
double json_get_figure(const cJSON *object, const char *key);    /* or UNKNOWN */
const char *json_get_text(const cJSON *object, const char *key); /* or NULL */
/* UNKNOWN unless it is from 0 to most. */
double json_get_up_to(const cJSON *object, const char *key, double most);
/* The first element of the array under key; NULL if it is empty or no array. */
const cJSON *json_first(const cJSON *object, const char *key);
/* The object under key, which is added if it is missing or anything else. */
cJSON *json_object_at(cJSON *object, const char *key);

/* The document, indented and with a final newline, for the caller to free. */
char *json_format(const cJSON *document);
/* The same to stdout, or as one line. Each returns the status to exit with. */
int json_print(const cJSON *document);
int json_print_line(const cJSON *document);

#endif
