#include "config.h"

#include "common/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

void text_set(char **owned, const char *value)
{
    char *copy = value && *value ? strdup(value) : NULL;
    free(*owned);
    *owned = copy;
}

void text_setf(char **owned, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    free(*owned);
    *owned = text;
}

void text_append(char *text, size_t size, const char *gap, const char *format, ...)
{
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s", used ? gap : "");
    used += strlen(text + used);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, size - used, format, args);
    va_end(args);
}

double text_to_number(const char *text)
{
    if (!text)
        return UNKNOWN;
    char *end;
    const double number = strtod(text, &end);
    return end > text && !*end && known(number) ? number : UNKNOWN;
}

size_t text_to_count(const char *text, double most)
{
    const double number = text_to_number(text);
    return number >= 1 && number <= most && number == (double)(size_t)number ? (size_t)number : 0;
}

const char *text_env(char *const env[], const char *name)
{
    /* After clearenv(), environ is NULL. */
    for (; env && *env; env++) {
        const char *rest = after_prefix(*env, name);
        if (rest && *rest == '=')
            return rest[1] ? rest + 1 : NULL;
    }
    return NULL;
}

bool text_env_is_utf8(char *const env[])
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *locale = text_env(env, names[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

struct character {
    size_t bytes;
    bool valid;
    int columns; /* -1 if it must not reach a terminal */
};

static bool changes_direction(wchar_t c)
{
    return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static struct character next_character(const char *text)
{
    const unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return (struct character){1, true, first >= ' ' && first < 0x7f ? 1 : -1};

    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t previous = uselocale(utf8);
    struct character found = {1, false, -1};
    mbstate_t state = {0};
    wchar_t c;
    const size_t bytes = mbrtowc(&c, text, strnlen(text, 4), &state);
    if (bytes >= 2 && bytes <= 4 && c <= 0x10ffff)
        found = (struct character){bytes, true, changes_direction(c) ? -1 : wcwidth(c)};
    uselocale(previous);
    return found;
}

uint64_t text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

void text_repair(char *text)
{
    while (text && *text) {
        const struct character c = next_character(text);
        if (!c.valid)
            *text = '?';
        text += c.bytes;
    }
}

int text_for_display(char *shown, size_t size, const char *text, int max_columns, bool utf8)
{
    size_t used = 0, used_at_cut = 0;
    int columns = 0, columns_at_cut = 0;
    for (struct character c; *text; text += c.bytes) {
        c = next_character(text);
        const bool safe = c.columns >= 0 && (utf8 || c.bytes == 1);
        const size_t bytes = safe ? c.bytes : 1;
        columns += safe ? c.columns : 1;
        if (columns > max_columns || used + bytes + sizeof("..") > size) {
            snprintf(shown + used_at_cut, size - used_at_cut, "..");
            return columns_at_cut + 2;
        }
        /* In ASCII our own name is NOMAD. */
        memcpy(shown + used, safe ? text : after_prefix(text, "ØMAD") ? "O" : "?", bytes);
        used += bytes;
        if (columns <= max_columns - 2) {
            used_at_cut = used;
            columns_at_cut = columns;
        }
    }
    shown[used] = '\0';
    return columns;
}

size_t text_fitting(const char *shown, int max_columns)
{
    const char *end = shown;
    for (struct character c; *end; end += c.bytes) {
        c = next_character(end);
        max_columns -= c.columns;
        if (max_columns < 0)
            break;
    }
    return (size_t)(end - shown);
}

int text_complain(const char *format, ...)
{
    char message[2048], shown[sizeof(message)];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    text_for_display(shown, sizeof(shown), message, (int)sizeof(shown), text_env_is_utf8(environ));
    fprintf(stderr, "nomad: %s\n", shown);
    return EXIT_FAILURE;
}
