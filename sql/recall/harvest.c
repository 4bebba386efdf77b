#include "config.h"

#include "sql/recall/harvest.h"

#include "common/text.h"

#include <errno.h>

#define NOT_A_REPLY "the store's reply is not that of a Prometheus query API"
/* In the year 5138. Up to there a double tells milliseconds apart. */
#define LATEST_TIME 1e11

struct point {
    double time, value;
    const struct sheaf *sheaf; /* set while the sheaves of one row's labels are merged */
};

struct sheaf {
    char *labels; /* each ends in a NUL, and a text column's text follows them */
    size_t labels_size;
    size_t column; /* the shape's column_count for the mark of a row that has only NULLs */
    struct point *points;
    size_t point_count;
};

/* Returns the list of series, which is part of *document, or NULL. */
static const cJSON *open_reply(const char *reply, size_t size, cJSON **document,
                               struct errtext *why_not)
{
    errno = 0;
    *document = cJSON_ParseWithLength(reply, size);
    const cJSON *result = json_get(json_get(*document, "data"), "result");
    if (!*document && errno == ENOMEM)
        errtext_set(why_not, "cannot read the store's reply: out of memory");
    else if (!same(json_get_text(*document, "status"), "success") || !cJSON_IsArray(result))
        errtext_set(why_not, NOT_A_REPLY);
    /* A store of several parts says so when one of them is down. */
    else if (cJSON_IsTrue(json_get(*document, "isPartial")) || json_first(*document, "warnings"))
        errtext_set(why_not, "the store says that its reply may not be whole");
    else
        return result;
    return NULL;
}

int harvest_has_series(const char *reply, size_t size, struct errtext *why_not)
{
    cJSON *document;
    const cJSON *result = open_reply(reply, size, &document, why_not);
    const int found = result ? result->child != NULL : -1;
    cJSON_Delete(document);
    return found;
}

static bool find_column(const struct remote_shape *shape, const char *metric, size_t *column)
{
    for (*column = 0; *column < shape->column_count; ++*column) {
        if (same(metric, shape->columns[*column].metric))
            return true;
    }
    char mark[256];
    snprintf(mark, sizeof(mark), REMOTE_METRIC_FORMAT, shape->table, REMOTE_EMPTY_ROW);
    return same(metric, mark);
}

static bool is_text(const struct remote_shape *shape, size_t column)
{
    return column < shape->column_count && shape->columns[column].is_text;
}

static const char *label_of(const cJSON *metric, const char *name)
{
    const char *value = json_get_text(metric, name);
    return value ? value : "";
}

static bool take_labels(struct sheaf *sheaf, const struct remote_shape *shape, const cJSON *metric)
{
    const char *text =
        is_text(shape, sheaf->column) ? label_of(metric, shape->columns[sheaf->column].name) : "";
    size_t size = strlen(text) + 1;
    for (size_t i = 0; i < shape->label_count; i++)
        size += strlen(label_of(metric, shape->labels[i])) + 1;
    char *end = sheaf->labels = malloc(size);
    for (size_t i = 0; end && i <= shape->label_count; i++) {
        const char *value = i < shape->label_count ? label_of(metric, shape->labels[i]) : text;
        sheaf->labels_size = (size_t)(end - sheaf->labels);
        memcpy(end, value, strlen(value) + 1);
        remote_unescape(end);
        end += strlen(end) + 1;
    }
    return end;
}

/* Each is [1798285726.123, "0.5"]. */
static bool take_points(struct sheaf *sheaf, const cJSON *values)
{
    for (const cJSON *pair = values->child; pair; pair = pair->next) {
        const cJSON *time = cJSON_IsArray(pair) ? pair->child : NULL;
        const char *digits = time ? cJSON_GetStringValue(time->next) : NULL;
        if (!digits || !cJSON_IsNumber(time) || !(fabs(time->valuedouble) < LATEST_TIME))
            return false;
        char *end;
        const double value = strtod(digits, &end);
        if (*end || end == digits)
            return false;
        sheaf->points[sheaf->point_count++] =
            (struct point){.time = round(time->valuedouble * 1000) / 1000, .value = value};
    }
    return true;
}

static int take_series(struct harvest *harvest, const cJSON *series, struct errtext *why_not)
{
    const cJSON *metric = json_get(series, "metric"), *values = json_get(series, "values");
    if (!cJSON_IsObject(metric) || !cJSON_IsArray(values))
        return errtext_set(why_not, NOT_A_REPLY);
    size_t column;
    const size_t count = (size_t)cJSON_GetArraySize(values);
    if (count == 0 || !find_column(harvest->shape, json_get_text(metric, "__name__"), &column))
        return 0;
    harvest->sample_count += count;
    if (harvest->sample_count > HARVEST_MAX_SAMPLES)
        return errtext_set(why_not, "the store gave more than %d samples", HARVEST_MAX_SAMPLES);
    struct sheaf *sheaves = with_room(harvest->sheaves, harvest->sheaf_count, sizeof(*sheaves));
    if (!sheaves)
        return errtext_set(why_not, "out of memory");
    harvest->sheaves = sheaves;
    struct sheaf *sheaf = &sheaves[harvest->sheaf_count++];
    *sheaf = (struct sheaf){.column = column, .points = calloc(count, sizeof(*sheaf->points))};
    if (!sheaf->points || !take_labels(sheaf, harvest->shape, metric))
        return errtext_set(why_not, "out of memory");
    return take_points(sheaf, values) ? 0 : errtext_set(why_not, NOT_A_REPLY);
}

int harvest_add(struct harvest *harvest, const char *reply, size_t size, struct errtext *why_not)
{
    cJSON *document;
    const cJSON *result = open_reply(reply, size, &document, why_not);
    int outcome = result ? 0 : -1;
    for (const cJSON *series = result ? result->child : NULL; series && outcome == 0;
         series = series->next)
        outcome = take_series(harvest, series, why_not);
    cJSON_Delete(document);
    return outcome;
}

static int by_labels(const void *left, const void *right)
{
    const struct sheaf *a = left, *b = right;
    /* Both have as many NULs, so neither is the start of the other. */
    return memcmp(a->labels, b->labels,
                  a->labels_size < b->labels_size ? a->labels_size : b->labels_size);
}

static int by_time(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* The points of sheaves that share their labels, by time; for the caller to free. */
static struct point *merge(const struct sheaf *first, const struct sheaf *end, size_t count)
{
    struct point *points = calloc(count, sizeof(*points)), *next = points;
    if (!points)
        return NULL;
    for (const struct sheaf *sheaf = first; sheaf < end; sheaf++) {
        for (size_t i = 0; i < sheaf->point_count; i++)
            *next++ = (struct point){sheaf->points[i].time, sheaf->points[i].value, sheaf};
    }
    qsort(points, count, sizeof(*points), by_time);
    return points;
}

static void visit_points(const struct remote_shape *shape, const struct point *points, size_t count,
                         struct db_value *row, harvest_visit_f visit, void *context)
{
    const char *label = points->sheaf->labels;
    for (size_t i = 0; i < shape->label_count; i++, label += strlen(label) + 1)
        row[1 + i] = db_text(label);
    struct db_value *cells = row + 1 + shape->label_count;
    for (const struct point *point = points; point < points + count;) {
        row[0] = db_figure(point->time);
        for (size_t i = 0; i < shape->column_count; i++)
            cells[i] = db_text(NULL);
        for (; point < points + count && point->time == row[0].figure; point++) {
            const struct sheaf *sheaf = point->sheaf;
            cells[sheaf->column] = is_text(shape, sheaf->column)
                                       ? db_text(sheaf->labels + sheaf->labels_size)
                                       : db_figure(point->value);
        }
        visit(context, row);
    }
}

bool harvest_visit(struct harvest *harvest, harvest_visit_f visit, void *context)
{
    const struct remote_shape *shape = harvest->shape;
    if (harvest->sheaf_count == 0)
        return true;
    qsort(harvest->sheaves, harvest->sheaf_count, sizeof(*harvest->sheaves), by_labels);
    /* The cell past the columns takes the mark of an empty row. */
    struct db_value *row = calloc(1 + shape->label_count + shape->column_count + 1, sizeof(*row));
    const struct sheaf *sheaf = harvest->sheaves, *end = sheaf + harvest->sheaf_count;
    bool has_memory = row;
    while (has_memory && sheaf < end) {
        const struct sheaf *first = sheaf;
        size_t count = first->point_count;
        while (++sheaf < end && by_labels(first, sheaf) == 0)
            count += sheaf->point_count;
        struct point *points = merge(first, sheaf, count);
        has_memory = points;
        if (points)
            visit_points(shape, points, count, row, visit, context);
        free(points);
    }
    free(row);
    return has_memory;
}

void harvest_clear(struct harvest *harvest)
{
    for (size_t i = 0; i < harvest->sheaf_count; i++) {
        free(harvest->sheaves[i].labels);
        free(harvest->sheaves[i].points);
    }
    free(harvest->sheaves);
    *harvest = (struct harvest){.shape = harvest->shape};
}
