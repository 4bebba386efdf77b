#include "config.h"

#include "common/clock.h"
#include "common/text.h"
#include "sampler/reading.h"

enum { GAP = 2, MAX_CELL_COLUMNS = 200 };

struct collection {
    const struct table *table;
    cJSON *rows;
    bool lacks_memory;
};

static void add_row(void *context, const char *const labels[], const double *values)
{
    struct collection *collection = context;
    if (collection->lacks_memory)
        return;
    const struct table *table = collection->table;
    cJSON *row = json_append_object(collection->rows);
    for (size_t i = 0; i < table_label_count(table); i++)
        json_add_text(row, table->labels[i], labels[i]);
    for (size_t i = 0; i < table->column_count; i++)
        json_add_figure(row, table->columns[i].name, values[i]);
    collection->lacks_memory =
        (size_t)cJSON_GetArraySize(row) < table_label_count(table) + table->column_count;
}

static cJSON *describe(const struct probe *probe)
{
    const struct table *table = &probe->table;
    cJSON *reading = cJSON_CreateObject();
    json_add_text(reading, "probe", table->name);
    json_add_text(reading, "source", probe->source);
    json_add_figure(reading, "time", clock_read(CLOCK_REALTIME));
    cJSON *labels = cJSON_AddArrayToObject(reading, "labels");
    for (size_t i = 0; i < table_label_count(table); i++)
        cJSON_AddItemToArray(labels, cJSON_CreateString(table->labels[i]));
    cJSON *columns = cJSON_AddArrayToObject(reading, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        cJSON *column = json_append_object(columns);
        json_add_text(column, "name", table->columns[i].name);
        json_add_text(column, "unit", table->columns[i].unit);
        json_add_text(column, "kind", table->columns[i].kind == COUNTER ? "counter" : "gauge");
    }
    return reading;
}

cJSON *reading_take(const struct probe *probe, struct errtext *why_not)
{
    errtext_set(why_not, "out of memory");
    void *state = probe->open(why_not);
    if (!state)
        return NULL;
    cJSON *reading = describe(probe);
    struct collection collection = {&probe->table, cJSON_AddArrayToObject(reading, "rows"), false};
    const int result = probe->read(state, &(struct probe_sink){add_row, &collection}, why_not);
    probe->close(state);
    if (result == 0 && !collection.lacks_memory)
        return reading;
    cJSON_Delete(reading);
    if (collection.lacks_memory)
        errtext_set(why_not, "out of memory");
    return NULL;
}

struct cell {
    char text[4 * MAX_CELL_COLUMNS + 4];
    int columns;
};

static struct cell show(const cJSON *item, bool utf8)
{
    struct cell cell;
    const char *label = cJSON_GetStringValue(item);
    const double figure = cJSON_GetNumberValue(item);
    if (known(figure))
        cell.columns = snprintf(cell.text, sizeof(cell.text),
                                figure == round(figure) ? "%.0f" : "%.15g", figure);
    else
        cell.columns = text_for_display(cell.text, sizeof(cell.text), label && *label ? label : "-",
                                        MAX_CELL_COLUMNS, utf8);
    return cell;
}

/* Fills the width of each label and column, heading included. Returns that of the whole table. */
static int measure(const cJSON *rows, int *widths, bool utf8)
{
    int total = -GAP;
    for (const cJSON *row = rows; row; row = row->next) {
        int *width = widths;
        for (const cJSON *item = row->child; item; item = item->next, width++) {
            *width = (int)fmax(*width, fmax(show(item, utf8).columns, (int)strlen(item->string)));
            total += row->next ? 0 : *width + GAP;
        }
    }
    return total;
}

static void print_line(const cJSON *row, const int *widths, size_t label_count, bool headings,
                       bool utf8)
{
    int owed = 0;
    size_t i = 0;
    for (const cJSON *item = row->child; item; item = item->next, i++) {
        struct cell cell = show(item, utf8);
        if (headings)
            cell.columns = snprintf(cell.text, sizeof(cell.text), "%s", item->string);
        const int padding = widths[i] - cell.columns;
        printf("%*s%s", owed + (i < label_count ? 0 : padding), "", cell.text);
        owed = GAP + (i < label_count ? padding : 0);
    }
    putchar('\n');
}

static void print_block(const struct table *table, const cJSON *row, bool utf8)
{
    const size_t label_count = table_label_count(table);
    for (size_t i = 0; i < label_count; i++)
        printf("%s %s%s", table->labels[i], show(json_get(row, table->labels[i]), utf8).text,
               i + 1 < label_count ? ", " : "\n");
    int name_width = 0, figure_width = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        name_width = (int)fmax(name_width, (int)strlen(name));
        figure_width = (int)fmax(figure_width, show(json_get(row, name), utf8).columns);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        printf("%s%-*s%*s\n", label_count ? "  " : "", name_width, name, figure_width + GAP,
               show(json_get(row, name), utf8).text);
    }
}

void reading_print(const struct table *table, const cJSON *reading, int width, bool utf8)
{
    const cJSON *rows = json_first(reading, "rows");
    const size_t label_count = table_label_count(table);
    int *widths = calloc(label_count + table->column_count, sizeof(*widths));
    const bool tabular = rows && rows->next && widths && measure(rows, widths, utf8) <= width;
    if (tabular)
        print_line(rows, widths, label_count, true, utf8);
    for (const cJSON *row = rows; row; row = row->next) {
        if (tabular)
            print_line(row, widths, label_count, false, utf8);
        else
            print_block(table, row, utf8);
    }
    free(widths);
}
