#include "config.h"

#include "reporter/usage/output/markdown.h"

#include "common/base.h"
#include "reporter/render/buffer.h"

#include <ctype.h>

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c);
}

/* Whether the sign at c would be markup, or make a link. Others stay as they are, since the file is
 * also read as plain text. */
static bool is_markup(const char *text, const char *c, bool opens_line)
{
    if (strchr("\\`*[]<>|~$@", *c))
        return true;
    const size_t at = (size_t)(c - text);
    switch (*c) {
    case '_':
        return at == 0 || !is_word_character(c[-1]) || !is_word_character(c[1]);
    case '&':
    case ':':
        return c[1] && c[1] != ' ' && !(*c == ':' && isdigit((unsigned char)c[1]));
    case '#':
        return at == 0 || c[-1] == ' ';
    case '+':
    case '-':
        return opens_line && at == 0;
    case '.':
    case ')':
        if (at >= 3 && strncasecmp(c - 3, "www.", 4) == 0)
            return true;
        return opens_line && at > 0 && at == strspn(text, "0123456789") && (!c[1] || c[1] == ' ');
    default:
        return false;
    }
}

static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, out);
    const bool opens_line = !*before || same(before, "\n") || same(before, "- ");
    text += strspn(text, " ");
    for (const char *c = text; *c; c++) {
        if (is_markup(text, c, opens_line))
            fputc('\\', out);
        fputc(*c, out);
    }
    fputs(after, out);
}

static void put_table(FILE *out, const cJSON *table)
{
    if (!json_first(table, "rows"))
        return;
    put_text(out, "\n*", json_get_text(table, "caption"), "*\n");
    fputs("\n|", out);
    for (const cJSON *column = json_first(table, "columns"); column; column = column->next)
        put_text(out, " ", json_get_text(column, "title"), " |");
    fputs("\n|", out);
    for (const cJSON *column = json_first(table, "columns"); column; column = column->next)
        fputs(cJSON_IsTrue(json_get(column, "numeric")) ? "---:|" : "---|", out);
    for (const cJSON *row = json_first(table, "rows"); row; row = row->next) {
        fputs("\n|", out);
        for (const cJSON *cell = row->child; cell; cell = cell->next)
            put_text(out, " ", json_get_text(cell, "text"), " |");
    }
    fputc('\n', out);
}

static void put_blocks(FILE *out, const cJSON *part)
{
    for (const cJSON *block = json_first(part, "blocks"); block; block = block->next) {
        const char *type = json_get_text(block, "type");
        if (same(type, "paragraph")) {
            put_text(out, "\n", json_get_text(block, "text"), "\n");
        } else if (same(type, "table")) {
            put_table(out, block);
        } else if (same(type, "list")) {
            fputc('\n', out);
            for (const cJSON *item = json_first(block, "items"); item; item = item->next)
                put_text(out, "- ", cJSON_GetStringValue(item), "\n");
        }
    }
}

char *usage_markdown(const cJSON *document)
{
    struct buffer buffer;
    FILE *out = buffer_open(&buffer);
    if (!out)
        return NULL;
    put_text(out, "# ", json_get_text(document, "title"), "\n");
    put_text(out, "\n> **", json_get_text(document, "notice"), "**\n");
    put_text(out, "\n", json_get_text(json_get(document, "period"), "text"), "\n");
    for (const cJSON *part = json_first(document, "sections"); part; part = part->next) {
        fprintf(out, "\n## %.0f.", json_get_figure(part, "number"));
        put_text(out, " ", json_get_text(part, "title"), "\n");
        put_text(out, "\n**", json_get_text(part, "finding"), "**\n");
        put_blocks(out, part);
    }
    for (const cJSON *part = json_first(document, "appendices"); part; part = part->next) {
        put_text(out, "\n## ", json_get_text(part, "title"), "\n");
        put_blocks(out, part);
    }
    return buffer_close(&buffer);
}
