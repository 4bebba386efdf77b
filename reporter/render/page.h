/* page.h - text for a terminal or a log, 80 columns wide. Whatever is printed through these may
 * hold users' text. */
#ifndef PAGE_H
#define PAGE_H

#include "common/base.h"
#include "common/json.h"

enum { PAGE_WIDTH = 79 };
/* Of the summary's lines that have a bar, figures and a sparkline. */
enum { BAR_COLUMNS = 12, FIGURE_COLUMNS = 34, LINE_COLUMNS = 20 };

struct page {
    FILE *out;
    bool utf8;
};

/* In the character set of the caller's locale. */
struct page page_of_stdout(void);

/* Print lead, which is ours, and then the text, broken between words and indented as far as lead.
 */
void page_paragraph(const struct page *page, const char *lead, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* The same, but each further line has next_lead at the end of its indentation. */
void page_lines(const struct page *page, const char *lead, const char *next_lead, const char *text);
/* A bar that is filled to share, or blanks if that is unknown. */
void page_bar(const struct page *page, double share, int columns);
/* One mark for each number of the array, as high as its share of top. */
void page_sparkline(const struct page *page, const cJSON *numbers, double top, int max_columns);

#endif
