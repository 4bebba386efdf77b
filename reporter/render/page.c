#include "config.h"

#include "common/text.h"
#include "reporter/render/page.h"

#include <stdarg.h>
#include <unistd.h>

enum { MAX_TEXT = 2048 };

struct page page_of_stdout(void)
{
    return (struct page){stdout, text_env_is_utf8(environ)};
}

/* The longest start of shown that fits: whole words, unless the first is too long by itself. */
static size_t line_length(const char *shown, int room)
{
    const size_t fitting = text_fitting(shown, room);
    size_t length = fitting;
    while (length > 0 && shown[length] && shown[length] != ' ')
        length--;
    while (length > 0 && shown[length - 1] == ' ')
        length--;
    return length > 0 ? length : fitting;
}

void page_lines(const struct page *page, const char *lead, const char *next_lead, const char *text)
{
    char shown[MAX_TEXT];
    text_for_display(shown, sizeof(shown), text, MAX_TEXT, page->utf8);
    const int indent = (int)strlen(lead);
    const char *rest = shown + strspn(shown, " ");
    do {
        const size_t length = line_length(rest, PAGE_WIDTH - indent);
        fprintf(page->out, "%*s%.*s\n", indent, lead, (int)length, rest);
        rest += length + strspn(rest + length, " ");
        lead = next_lead;
    } while (*rest);
}

void page_paragraph(const struct page *page, const char *lead, const char *format, ...)
{
    char text[MAX_TEXT + 1];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    page_lines(page, lead, "", text);
}

void page_bar(const struct page *page, double share, int columns)
{
    const double filled = round(fmin(share, 1) * columns);
    for (int i = 0; i < columns; i++) {
        const char *full = page->utf8 ? "█" : "#", *empty = page->utf8 ? "░" : ".";
        fputs(!known(share) ? " " : i < filled ? full : empty, page->out);
    }
}

void page_sparkline(const struct page *page, const cJSON *numbers, double top, int max_columns)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const size_t highest = ARRAY_SIZE(blocks) - 1;
    int blanks = 0;
    const cJSON *number = cJSON_IsArray(numbers) ? numbers->child : NULL;
    for (; number && max_columns-- > 0; number = number->next) {
        const double share = ratio(cJSON_GetNumberValue(number), top);
        if (!known(share)) {
            blanks++;
            continue;
        }
        const size_t level = (size_t)round(fmin(fmax(share, 0), 1) * (double)highest);
        fprintf(page->out, "%*s%s", blanks, "", page->utf8 ? blocks[level] : ascii[level]);
        blanks = 0;
    }
}
