/* grid.h - a table of text whose columns line up. Cells may hold users' text. */
#ifndef GRID_H
#define GRID_H

#include "reporter/render/page.h"

enum { GRID_MAX_COLUMNS = 16 };

struct grid_column {
    const char *title;
    bool right;   /* aligned to the right, as figures are */
    bool shrinks; /* cut short where the line would be too wide */
};

struct grid;

/* Borrows columns. Returns NULL if memory runs out; the other calls accept that. */
struct grid *grid_create(const struct grid_column *columns, size_t count);
void grid_destroy(struct grid *grid);
/* One cell for each column. NULL shows as "-". */
void grid_add_row(struct grid *grid, const char *const cells[]);
/* Print it, and destroy it. */
void grid_finish(struct grid *grid, const struct page *page, int indent, int width);
/* The same after a blank line, as one of a summary's tables. */
void grid_finish_apart(struct grid *grid, const struct page *page);

#endif
