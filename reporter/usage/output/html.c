#include "config.h"

#include "reporter/usage/output/html.h"

#include "reporter/usage/data.h"
#include "reporter/usage/output/html_chart.h"
#include "reporter/usage/output/html_text.h"

#include "reporter/render/buffer.h"
#include "reporter/usage/output/html_style.inc"

/* A longer table may be split between printed pages. */
enum { SHORT_TABLE_ROWS = 16 };

static void put_head(FILE *out, const cJSON *document)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src '%s'; base-uri 'none'; form-action 'none'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
            report_style_hash);
    html_put(out, "<title>", json_get_text(document, "title"), "</title>\n");
    fprintf(out, "<style>%s</style>\n</head>\n", report_style);
}

static const char *attributes_of(const cJSON *cell, const cJSON *column)
{
    const bool is_absent = cJSON_IsNull(json_get(cell, "value"));
    const char *unit = json_get_text(cell, "unit");
    if (cJSON_IsTrue(json_get(column, "numeric")))
        return is_absent ? " class=\"figure absent\"" : " class=\"figure\"";
    if (is_absent)
        return " class=\"absent\"";
    return same(unit, "month") || same(unit, "date") ? " class=\"date\"" : "";
}

static void put_cells(FILE *out, const cJSON *cell, const cJSON *column, const char *tag,
                      const char *key)
{
    fputs("<tr>", out);
    for (; cell && column; cell = cell->next, column = column->next) {
        fprintf(out, "<%s%s>", tag, attributes_of(cell, column));
        html_put(out, "", json_get_text(cell, key), "");
        fprintf(out, "</%s>", tag);
    }
    fputs("</tr>\n", out);
}

static void put_table(FILE *out, const cJSON *table)
{
    const int rows = cJSON_GetArraySize(json_get(table, "rows"));
    const cJSON *columns = json_first(table, "columns");
    if (rows == 0)
        return;
    fprintf(out, "<figure%s>\n", rows > SHORT_TABLE_ROWS ? " class=\"long\"" : "");
    html_put(out, "<figcaption>", json_get_text(table, "caption"), "</figcaption>\n");
    fputs("<div class=\"table\"><table>\n<thead>", out);
    put_cells(out, columns, columns, "th", "title");
    fputs("</thead>\n<tbody>\n", out);
    for (const cJSON *row = json_first(table, "rows"); row; row = row->next)
        put_cells(out, row->child, columns, "td", "text");
    fputs("</tbody>\n</table></div>\n</figure>\n", out);
}

static void put_list(FILE *out, const cJSON *list)
{
    fputs("<ul>\n", out);
    for (const cJSON *item = json_first(list, "items"); item; item = item->next)
        html_put(out, "<li>", cJSON_GetStringValue(item), "</li>\n");
    fputs("</ul>\n", out);
}

static void put_blocks(FILE *out, const cJSON *part)
{
    for (const cJSON *block = json_first(part, "blocks"); block; block = block->next) {
        const char *type = json_get_text(block, "type");
        if (same(type, "paragraph"))
            html_put(out, "<p>", json_get_text(block, "text"), "</p>\n");
        else if (same(type, "table"))
            put_table(out, block);
        else if (same(type, "list"))
            put_list(out, block);
        else if (same(type, "chart"))
            html_put_chart(out, block);
    }
}

static void put_finding(FILE *out, const cJSON *section)
{
    const bool measured = cJSON_IsTrue(json_get(section, "measured"));
    html_put(out, measured ? "<p class=\"finding\">" : "<p class=\"finding absent\">",
             json_get_text(section, "finding"), "</p>");
}

static void put_summary(FILE *out, const cJSON *document)
{
    fputs("<nav>\n<h2>Findings</h2>\n<ol>\n", out);
    for (const cJSON *part = json_first(document, "sections"); part; part = part->next) {
        fprintf(out, "<li><a href=\"#section-%.0f\">", json_get_figure(part, "number"));
        html_put(out, "", json_get_text(part, "title"), "");
        fputs("</a>", out);
        put_finding(out, part);
        fputs("</li>\n", out);
    }
    fputs("</ol>\n</nav>\n", out);
}

static void put_parts(FILE *out, const cJSON *document)
{
    for (const cJSON *part = json_first(document, "sections"); part; part = part->next) {
        const double number = json_get_figure(part, "number");
        fprintf(out, "<section id=\"section-%.0f\">\n<h2>%.0f. ", number, number);
        html_put(out, "", json_get_text(part, "title"), "");
        fputs("</h2>\n", out);
        put_finding(out, part);
        put_blocks(out, part);
        fputs("</section>\n", out);
    }
    for (const cJSON *part = json_first(document, "appendices"); part; part = part->next) {
        fputs("<section class=\"appendix\">\n", out);
        html_put(out, "<h2>", json_get_text(part, "title"), "</h2>\n");
        put_blocks(out, part);
        fputs("</section>\n", out);
    }
}

char *usage_html(const cJSON *document)
{
    struct buffer buffer;
    FILE *out = buffer_open(&buffer);
    if (!out)
        return NULL;
    const char *notice = json_get_text(document, "notice");
    put_head(out, document);
    fputs(same(notice, USAGE_MADE_UP_NOTICE) ? "<body class=\"made-up\">\n" : "<body>\n", out);
    html_put_chart_shapes(out);
    html_put(out, "<p class=\"notice\">", notice, "</p>\n");
    html_put(out, "<h1>", json_get_text(document, "title"), "</h1>\n");
    html_put(out, "<p class=\"period\">", json_get_text(json_get(document, "period"), "text"),
             "</p>\n");
    put_summary(out, document);
    put_parts(out, document);
    fputs("</body>\n</html>\n", out);
    return buffer_close(&buffer);
}
