#include "config.h"

#include "common/slurm/jobid.h"
#include "common/slurm/sacct/rows.h"

enum { MAX_TITLE_LINES = 100, MAX_LINES_IN_ROW = 2000, MAX_TRIES = 8 };

static const char *explain_no_header(const struct line *line)
{
    if (line->length >= 15 && memcmp(line->text, "SQLite format 3", 15) == 0)
        return "it is a database; \"nomad import nomad-db\" reads those of the Python NOMAD";
    if (line->length >= 4 && memcmp(line->text, "PK\3\4", 4) == 0)
        return "it is a workbook or a zip archive; save it as \"CSV UTF-8\", or unpack it";
    if (memchr(line->text, '\0', line->length))
        return "it is not text in UTF-8, or in UTF-16 with a byte-order mark; from a spreadsheet, "
               "save it as \"CSV UTF-8\"";
    if (memmem(line->text, line->length, "JobID  ", 7) ||
        memmem(line->text, line->length, " JobID ", 7))
        return "its columns are padded and may be cut short; export it again with sacct -P";
    return NULL;
}

int sacct_rows_find_header(struct rows *rows, struct errtext *why)
{
    struct line line;
    const char *hint = NULL;
    while (rows->lines.number <= MAX_TITLE_LINES && sacct_lines_peek(&rows->lines, 0, &line)) {
        const bool found = sacct_layout_from_header(&rows->layout, line.text, line.length);
        hint = hint ? hint : explain_no_header(&line);
        sacct_lines_drop(&rows->lines, line.next, 1);
        if (found)
            return 0;
    }
    if (rows->lines.failure)
        return errtext_set(why, "%s", rows->lines.failure);
    if (rows->lines.number == 1)
        return errtext_set(why, "it is empty");
    return errtext_set(why, "%s",
                       hint ? hint
                            : "it has no header line with JobID or JobIDRaw and another of sacct's "
                              "columns; export it with sacct -P, and without -n");
}

void sacct_rows_rewind(struct rows *rows)
{
    struct errtext ignored;
    sacct_lines_rewind(&rows->lines);
    rows->line = rows->hopeless_until = 0;
    rows->follows_row = false;
    sacct_rows_find_header(rows, &ignored);
}

/* Spreadsheets save an empty row as bare delimiters, and a copy from a web page has its fences. */
static bool is_blank(const struct rows *rows, const struct line *line)
{
    for (size_t i = 0; i < line->length; i++) {
        const char c = line->text[i];
        if (!strchr(" \t\"`,;", c) && !strchr(rows->layout.delimiter, c))
            return false;
    }
    return true;
}

static size_t count_pieces(const struct sacct_layout *layout, const struct line *line)
{
    size_t count = 1;
    const char *rest = line->text, *end = rest + line->length;
    while (
        (rest = memmem(rest, (size_t)(end - rest), layout->delimiter, layout->delimiter_length))) {
        rest += layout->delimiter_length;
        count++;
    }
    return count;
}

/* Whether the pieces last cut have a job id where a row has. */
static bool has_id(const struct rows *rows)
{
    const int *places = rows->layout.places;
    const size_t place =
        (size_t)places[places[SACCT_JOB_ID] >= 0 ? SACCT_JOB_ID : SACCT_JOB_ID_RAW];
    struct jobid id;
    return place < rows->fields.count ? jobid_parse(&id, rows->fields.pieces[place])
                                      : rows->fields.count > 2;
}

/* So that a row which was cut short does not take the next one with it, even a bad one. */
static bool stands_alone(struct rows *rows, const struct line *line, size_t pieces)
{
    struct sacct_layout layout;
    struct sacct_row row;
    struct errtext ignored;
    if (pieces >= rows->layout.count &&
        (sacct_fields_read(&rows->fields, &rows->layout, line->text, line->length, false, &row,
                           &ignored) ||
         (rows->fields.count == rows->layout.count && has_id(rows))))
        return true;
    return memmem(line->text, line->length, "JobID", 5) &&
           sacct_layout_from_header(&layout, line->text, line->length);
}

/* A command with enough bars in its first line can pass for the rest of its row, but seldom well.
 */
static bool is_odd(const struct sacct_layout *layout, const struct sacct_row *row)
{
    for (size_t i = 0; i < SACCT_FILLED_COUNT; i++) {
        if (!row->texts[sacct_filled_columns[i]] && layout->places[sacct_filled_columns[i]] >= 0)
            return true;
    }
    const char *directory = row->texts[SACCT_WORK_DIR];
    return directory ? *directory != '/'
                     : layout->places[SACCT_WORK_DIR] >= 0 && row->texts[SACCT_USER];
}

/* Try the first line together with more and more of those that follow. */
static bool read_joined(struct rows *rows, bool may_be_odd, struct sacct_row *row)
{
    struct line line;
    if (rows->line < rows->hopeless_until || !sacct_lines_peek(&rows->lines, 0, &line))
        return false;
    const struct sacct_layout *layout = &rows->layout;
    size_t pieces = count_pieces(layout, &line), length = line.length, count = 1, tries = 0;
    memcpy(rows->joined, line.text, length);
    while (count < MAX_LINES_IN_ROW && tries < MAX_TRIES &&
           sacct_lines_peek(&rows->lines, line.next, &line) && !line.cut) {
        const size_t more = count_pieces(layout, &line);
        if (stands_alone(rows, &line, more))
            break;
        rows->joined[length++] = '\n';
        memcpy(rows->joined + length, line.text, line.length);
        length += line.length;
        pieces += more - 1;
        count++;
        const bool may_end = more > 1 || memchr(line.text, '"', line.length);
        if (pieces < layout->count || !may_end)
            continue;
        struct errtext ignored;
        if (sacct_fields_read(&rows->fields, layout, rows->joined, length, true, row, &ignored) &&
            (may_be_odd || !is_odd(layout, row))) {
            sacct_lines_drop(&rows->lines, line.next, count);
            sacct_lines_found_row(&rows->lines);
            return true;
        }
        tries++;
    }
    if (pieces < layout->count)
        rows->hopeless_until = rows->lines.number + count;
    return false;
}

/* Where a name or a command is the last column, its further lines follow a row that is whole. */
static bool continues_last_text(const struct rows *rows, size_t piece_count, bool begins_with_id)
{
    const enum sacct_kind last = rows->layout.kinds[rows->layout.count - 1];
    return rows->follows_row && (last == KIND_TEXT || last == KIND_COMMAND) &&
           piece_count < rows->layout.count && !begins_with_id;
}

static void drop_long_line(struct rows *rows, struct line line)
{
    do
        sacct_lines_drop(&rows->lines, line.next, !line.cut);
    while (line.cut && sacct_lines_peek(&rows->lines, 0, &line));
}

static bool read_alone(struct rows *rows, struct line *line, struct sacct_row *row,
                       struct errtext *why)
{
    return sacct_lines_peek(&rows->lines, 0, line) &&
           sacct_fields_read(&rows->fields, &rows->layout, line->text, line->length, false, row,
                             why);
}

enum row_result sacct_rows_next(struct rows *rows, struct sacct_row *row, struct errtext *why)
{
    for (struct line line; sacct_lines_peek(&rows->lines, 0, &line);) {
        rows->line = rows->lines.number;
        if (line.cut) {
            drop_long_line(rows, line);
            errtext_set(why, "it is longer than 1 MiB");
            return ROW_UNREADABLE;
        }
        const bool is_row = sacct_fields_read(&rows->fields, &rows->layout, line.text, line.length,
                                              false, row, why);
        if (!is_row && (is_blank(rows, &line) ||
                        sacct_layout_from_header(&rows->layout, line.text, line.length))) {
            sacct_lines_drop(&rows->lines, line.next, 1);
            continue;
        }
        const bool is_rest = !is_row && continues_last_text(rows, rows->fields.count, has_id(rows));
        rows->follows_row = true;
        if (!is_row || is_odd(&rows->layout, row)) {
            if (read_joined(rows, false, row) || (!is_row && read_joined(rows, true, row)))
                return ROW_READ;
            /* The attempt has overwritten it. */
            if (is_row)
                read_alone(rows, &line, row, why);
        }
        sacct_lines_drop(&rows->lines, line.next, 1);
        if (is_row)
            sacct_lines_found_row(&rows->lines);
        if (!is_rest) {
            rows->follows_row = is_row;
            return is_row ? ROW_READ : ROW_UNREADABLE;
        }
    }
    return ROW_END;
}
