#include "config.h"

#include "common/text.h"
#include "reporter/render/grid.h"

#include <stdlib.h>

enum { GAP = 2, MIN_SHRUNK = 6, MAX_CELL_COLUMNS = 200 };

struct grid {
    const struct grid_column *columns;
    size_t column_count;
    char **cells; /* the titles first */
    size_t row_count, capacity;
};

struct grid *grid_create(const struct grid_column *columns, size_t count)
{
    struct grid *grid = count > 0 && count <= GRID_MAX_COLUMNS ? calloc(1, sizeof(*grid)) : NULL;
    if (!grid)
        return NULL;
    grid->columns = columns;
    grid->column_count = count;
    const char *titles[GRID_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++)
        titles[i] = columns[i].title;
    grid_add_row(grid, titles);
    return grid;
}

void grid_destroy(struct grid *grid)
{
    if (!grid)
        return;
    for (size_t i = 0; i < grid->row_count * grid->column_count; i++)
        free(grid->cells[i]);
    free(grid->cells);
    free(grid);
}

void grid_add_row(struct grid *grid, const char *const cells[])
{
    if (!grid)
        return;
    if (grid->row_count == grid->capacity) {
        const size_t capacity = grid->capacity * 2 + 16;
        char **grown = reallocarray(grid->cells, capacity, grid->column_count * sizeof(*grown));
        if (!grown)
            return;
        grid->cells = grown;
        grid->capacity = capacity;
    }
    char **row = grid->cells + grid->row_count++ * grid->column_count;
    for (size_t i = 0; i < grid->column_count; i++)
        row[i] = cells[i] ? strdup(cells[i]) : NULL;
}

struct cell {
    char text[4 * MAX_CELL_COLUMNS + 4];
    int columns;
};

static void show(struct cell *cell, const char *text, int max_columns, bool utf8)
{
    cell->columns =
        text_for_display(cell->text, sizeof(cell->text), text ? text : "-", max_columns, utf8);
}

static void fit_widths(const struct grid *grid, int widths[], int room, bool utf8)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        for (size_t row = 0; row < grid->row_count; row++) {
            struct cell cell;
            show(&cell, grid->cells[row * grid->column_count + i], MAX_CELL_COLUMNS, utf8);
            widths[i] = cell.columns > widths[i] ? cell.columns : widths[i];
        }
        room -= widths[i] + (i > 0 ? GAP : 0);
    }
    for (; room < 0; room++) {
        int *widest = NULL;
        for (size_t i = 0; i < grid->column_count; i++) {
            if (grid->columns[i].shrinks && widths[i] > (widest ? *widest : MIN_SHRUNK))
                widest = &widths[i];
        }
        if (!widest)
            return;
        --*widest;
    }
}

void grid_finish(struct grid *grid, const struct page *page, int indent, int width)
{
    if (!grid)
        return;
    int widths[GRID_MAX_COLUMNS] = {0};
    fit_widths(grid, widths, width - indent, page->utf8);
    for (size_t row = 0; row < grid->row_count; row++) {
        /* Spaces are owed until text follows them, so that no line ends in any. */
        int owed = indent;
        for (size_t i = 0; i < grid->column_count; i++) {
            struct cell cell;
            show(&cell, grid->cells[row * grid->column_count + i], widths[i], page->utf8);
            const int padding = widths[i] - cell.columns;
            const bool right = grid->columns[i].right;
            owed += right ? padding : 0;
            if (*cell.text) {
                fprintf(page->out, "%*s%s", owed, "", cell.text);
                owed = 0;
            }
            owed += (right ? 0 : padding) + GAP;
        }
        fputc('\n', page->out);
    }
    grid_destroy(grid);
}

void grid_finish_apart(struct grid *grid, const struct page *page)
{
    fputc('\n', page->out);
    grid_finish(grid, page, 2, PAGE_WIDTH);
}
