#include "config.h"

#include "common/text.h"
#include "reporter/render/page.h"

#include <stdarg.h>

enum { MAX_TEXT = 2048 };

void page_paragraph(const struct page *page, const char *lead, const char *format, ...)
{
    char text[MAX_TEXT], shown[MAX_TEXT];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    const int indent = (int)strlen(lead);
    int column = indent;
    fputs(lead, page->out);
    char *rest;
    for (const char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const int width = text_for_display(shown, sizeof(shown), word, MAX_TEXT, page->utf8);
        if (column > indent && column + 1 + width > PAGE_WIDTH) {
            fprintf(page->out, "\n%*s", indent, "");
            column = indent;
        }
        fprintf(page->out, "%s%s", column > indent ? " " : "", shown);
        column += width + (column > indent);
    }
    fputc('\n', page->out);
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
