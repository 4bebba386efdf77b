#include "config.h"

#include "common/json.h"
#include "common/text.h"

#include <stdlib.h>

static void add(cJSON *object, const char *key, cJSON *item)
{
    if (!cJSON_AddItemToObject(object, key, item))
        cJSON_Delete(item);
}

cJSON *json_figure(double figure)
{
    if (!known(figure))
        return cJSON_CreateNull();
    return cJSON_CreateNumber(fabs(figure) < 4e9 ? round(figure * 1e6) / 1e6 : round(figure));
}

cJSON *json_sentence(const char *format, va_list args)
{
    char text[2048];
    vsnprintf(text, sizeof(text), format, args);
    text_repair(text);
    return cJSON_CreateString(text);
}

void json_add_figure(cJSON *object, const char *key, double figure)
{
    add(object, key, json_figure(figure));
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON *item = text ? cJSON_CreateString(text) : cJSON_CreateNull();
    text_repair(cJSON_GetStringValue(item));
    add(object, key, item);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}

void json_insert(cJSON *array, int place, cJSON *item)
{
    cJSON *later = cJSON_GetArrayItem(array, place);
    if (!cJSON_AddItemToArray(array, item)) {
        cJSON_Delete(item);
        return;
    }
    for (cJSON *next; later && later != item; later = next) {
        next = later->next;
        cJSON_AddItemToArray(array, cJSON_DetachItemViaPointer(array, later));
    }
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

double json_get_figure(const cJSON *object, const char *key)
{
    return known_or(cJSON_GetNumberValue(json_get(object, key)), UNKNOWN);
}

double json_get_up_to(const cJSON *object, const char *key, double most)
{
    const double figure = json_get_figure(object, key);
    return figure >= 0 && figure <= most ? figure : UNKNOWN;
}

const char *json_get_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

char *json_format(const cJSON *document)
{
    char *body = cJSON_Print(document);
    char *text = NULL;
    if (body)
        text_setf(&text, "%s\n", body);
    free(body);
    return text;
}

static int print_and_free(char *text)
{
    if (!text)
        return text_complain("out of memory");
    text_repair(text);
    puts(text);
    free(text);
    return EXIT_SUCCESS;
}

int json_print(const cJSON *document)
{
    return print_and_free(cJSON_Print(document));
}

int json_print_line(const cJSON *document)
{
    return print_and_free(cJSON_PrintUnformatted(document));
}

const cJSON *json_first(const cJSON *object, const char *key)
{
    const cJSON *array = json_get(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

cJSON *json_object_at(cJSON *object, const char *key)
{
    cJSON *inner = cJSON_GetObjectItemCaseSensitive(object, key);
    if (cJSON_IsObject(inner))
        return inner;
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    return cJSON_AddObjectToObject(object, key);
}
