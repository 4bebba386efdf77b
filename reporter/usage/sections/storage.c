/* storage.c - section 9: how the file systems fill. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/tally.h"

#include <stdio.h>

/* A greater fall is a clean-up, or the end of a spike. */
#define FALL 0.05
#define MONTH_SECONDS (365.25 / 12 * TALLY_DAY)
enum { FARTHEST_YEARS = 50, MOST_CHARTED = 6 };

struct trend {
    const struct usage_filesystem *filesystem;
    struct usage_label name;
    const struct usage_fullest *cleanup;      /* the month of the last one, or NULL */
    const struct usage_fullest *first, *last; /* of the slope */
    bool has_spike;
    double free_bytes, bytes_per_month;
    double full_time; /* UNKNOWN if it does not grow, or hardly */
};

static const struct usage_fullest *latest_of(const struct usage_filesystem *filesystem)
{
    return &filesystem->months[filesystem->month_count - 1];
}

static bool is_fall(double from, double to)
{
    return from - to > FALL * from;
}

static struct trend trend_of(const struct usage_filesystem *filesystem)
{
    const struct usage_fullest *latest = latest_of(filesystem);
    struct trend trend = {.filesystem = filesystem,
                          .name = filesystem->label,
                          .first = filesystem->months,
                          .last = latest,
                          .has_spike = is_fall(latest->used_bytes, filesystem->last_used_bytes),
                          .full_time = UNKNOWN};
    if (filesystem->copies > 1)
        snprintf(trend.name.text, sizeof(trend.name.text), "%.60s (fullest of %zu)",
                 strlen(filesystem->label.text) <= 60 ? filesystem->label.text : "*",
                 filesystem->copies);
    for (const struct usage_fullest *month = trend.first + 1; month <= latest; month++) {
        if (is_fall(month[-1].used_bytes, month->used_bytes))
            trend.first = trend.cleanup = month;
    }
    if (trend.has_spike && trend.last > trend.first)
        trend.last--;
    trend.bytes_per_month =
        ratio(trend.last->used_bytes - trend.first->used_bytes,
              usage_month_number(trend.last->month) - usage_month_number(trend.first->month));
    trend.free_bytes = fmax(0, known_or(filesystem->available_bytes,
                                        filesystem->total_bytes - filesystem->last_used_bytes));
    if (!known(filesystem->available_bytes) && !known(filesystem->total_bytes))
        trend.free_bytes = UNKNOWN;
    const double months =
        trend.free_bytes == 0 ? 0 : ratio(trend.free_bytes, trend.bytes_per_month);
    if (months <= FARTHEST_YEARS * 12)
        trend.full_time = filesystem->last_time + months * MONTH_SECONDS;
    return trend;
}

/* As df counts it: what is kept for root is neither used nor free. */
static double fullness(const struct trend *trend)
{
    const double used = trend->filesystem->last_used_bytes;
    return ratio(used, used + trend->free_bytes);
}

static const char *why_not_full(const struct trend *trend)
{
    return !known(trend->bytes_per_month) ? "too few months to tell"
           : trend->bytes_per_month <= 0  ? "not growing"
           : !known(trend->free_bytes)    ? "its size is not known"
                                          : "not within 50 years";
}

/* The largest first, but those that stand for several copies last. */
static int by_weight(const void *a, const void *b)
{
    const struct usage_filesystem *left = ((const struct trend *)a)->filesystem,
                                  *right = ((const struct trend *)b)->filesystem;
    if ((left->copies > 1) != (right->copies > 1))
        return left->copies > 1 ? 1 : -1;
    if (left->last_used_bytes != right->last_used_bytes)
        return left->last_used_bytes < right->last_used_bytes ? 1 : -1;
    return strcmp(left->label.text, right->label.text);
}

static bool is_more_pressing(const struct trend *trend, const struct trend *other)
{
    if (known(trend->full_time) || known(other->full_time))
        return trend->full_time < known_or(other->full_time, INFINITY);
    return fullness(trend) > fullness(other);
}

/* Neither one node's disk among many nor one that is gone speaks for the site. */
static const struct trend *most_pressing(const struct trend *trends, size_t count)
{
    const bool has_single = trends[0].filesystem->copies <= 1;
    while (has_single && trends[count - 1].filesystem->copies > 1)
        count--;
    const struct trend *chosen = trends;
    for (size_t i = 1; i < count; i++) {
        if (trends[i].filesystem->last_time > chosen->filesystem->last_time)
            chosen = &trends[i];
    }
    const double recent = chosen->filesystem->last_time - MONTH_SECONDS;
    for (size_t i = 0; i < count; i++) {
        if (trends[i].filesystem->last_time >= recent && is_more_pressing(&trends[i], chosen))
            chosen = &trends[i];
    }
    return chosen;
}

static void tell_finding(struct usage_sheet *sheet, const struct trend *trend)
{
    const struct usage_value name = LABEL(trend->name.text), share = VALUE(SHARE, fullness(trend));
    const struct usage_value used = VALUE(STORAGE_BYTES, trend->filesystem->last_used_bytes);
    const struct usage_value date = VALUE(DATE, trend->filesystem->last_time);
    if (trend->free_bytes == 0)
        sheet_finding(sheet, "The file system {} was full on {}, with {} stored.",
                      VALUES(name, date, used));
    else if (known(trend->full_time))
        sheet_finding(sheet,
                      "The file system {} was {} full on {} and grows by {} a month; at that rate "
                      "it is full in {}.",
                      VALUES(name, share, date, VALUE(STORAGE_BYTES, trend->bytes_per_month),
                             VALUE(MONTH, trend->full_time)));
    else
        sheet_finding(sheet,
                      known(trend->bytes_per_month)
                          ? "The file system {} was {} full on {}, with {} stored, and is not on "
                            "course to fill up."
                          : "The file system {} was {} full on {}, with {} stored; there are too "
                            "few months of readings to tell when it will be full.",
                      VALUES(name, share, date, used));
}

static void add_facts(struct usage_sheet *sheet, const struct trend *trend)
{
    const struct usage_filesystem *filesystem = trend->filesystem;
    const char *label = filesystem->label.text, *unread = "the readings lack it";
    const struct {
        const char *name;
        struct usage_value value;
        const char *why;
    } facts[] = {
        {"size_bytes", VALUE(STORAGE_BYTES, filesystem->total_bytes), unread},
        {"last_reading_bytes", VALUE(STORAGE_BYTES, filesystem->last_used_bytes), unread},
        {"last_reading_date", VALUE(DATE, filesystem->last_time), unread},
        {"free_bytes", VALUE(STORAGE_BYTES, trend->free_bytes), unread},
        {"latest_highest_bytes", VALUE(STORAGE_BYTES, latest_of(filesystem)->used_bytes), unread},
        {"cleanup_month", VALUE(MONTH, trend->cleanup ? trend->cleanup->month.span.from : UNKNOWN),
         "no month's highest fell by more than 5%"},
        {"growth_bytes_per_month", VALUE(STORAGE_BYTES, trend->bytes_per_month),
         why_not_full(trend)},
        {"full_month", VALUE(MONTH, trend->full_time), why_not_full(trend)},
    };
    for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
        sheet_fact(sheet, facts[i].value, facts[i].why, "storage.%s.%s", facts[i].name, label);
}

static void tell_state(struct usage_sheet *sheet, const struct trend *trends, size_t count)
{
    sheet_table(sheet, "File systems at the period's end",
                (const char *const[]){"File system", "Size", "Last read", "Used then", "Free then",
                                      "Highest that month", NULL});
    for (const struct trend *trend = trends; trend < trends + count; trend++) {
        const struct usage_filesystem *filesystem = trend->filesystem;
        sheet_row(sheet,
                  VALUES(LABEL(trend->name.text), VALUE(STORAGE_BYTES, filesystem->total_bytes),
                         VALUE(DATE, filesystem->last_time),
                         VALUE(STORAGE_BYTES, filesystem->last_used_bytes),
                         VALUE(STORAGE_BYTES, trend->free_bytes),
                         VALUE(STORAGE_BYTES, latest_of(filesystem)->used_bytes)));
        add_facts(sheet, trend);
    }
}

static void tell_growth(struct usage_sheet *sheet, const struct trend *trends, size_t count)
{
    sheet_paragraph(sheet,
                    "Growth is measured from each month's highest use, since the last clean-up: a "
                    "fall of more than 5% from one month to the next. When a file system will be "
                    "full is a projection from its last reading, which holds only if that growth "
                    "goes on and nobody cleans up.",
                    NULL);
    sheet_table(sheet, "Growth, and when each is full",
                (const char *const[]){"File system", "Last clean-up", "Measured from", "To",
                                      "Growth a month", "Full (projected)", NULL});
    for (const struct trend *trend = trends; trend < trends + count; trend++)
        sheet_row(sheet, VALUES(LABEL(trend->name.text),
                                trend->cleanup ? VALUE(MONTH, trend->cleanup->month.span.from)
                                               : LABEL("none seen"),
                                VALUE(MONTH, trend->first->month.span.from),
                                VALUE(MONTH, trend->last->month.span.from),
                                VALUE(STORAGE_BYTES, trend->bytes_per_month),
                                known(trend->full_time) ? VALUE(MONTH, trend->full_time)
                                                        : LABEL(why_not_full(trend))));
    for (const struct trend *trend = trends; trend < trends + count; trend++) {
        const struct usage_fullest *latest = latest_of(trend->filesystem);
        if (trend->has_spike)
            sheet_paragraph(sheet,
                            "The file system {} reached {} in {} and was back at {} when last "
                            "read. That spike is left out of its growth.",
                            VALUES(LABEL(trend->name.text),
                                   VALUE(STORAGE_BYTES, latest->used_bytes),
                                   VALUE(MONTH, latest->month.span.from),
                                   VALUE(STORAGE_BYTES, trend->filesystem->last_used_bytes)));
    }
}

/* From the period's first month, or the first of any slope. */
static void add_months(struct usage_sheet *sheet, const struct usage_data *data,
                       const struct trend *trends, size_t count,
                       void (*add)(struct usage_sheet *, const struct usage_value *))
{
    double from = data->period.from;
    for (size_t i = 0; i < count; i++)
        from = fmin(from, trends[i].first->month.span.from);
    for (;;) {
        struct usage_value cells[1 + MOST_CHARTED + 1] = {0};
        struct usage_span next = {INFINITY, INFINITY};
        const struct usage_fullest *months[MOST_CHARTED];
        for (size_t i = 0; i < count; i++) {
            months[i] = trends[i].filesystem->months;
            while (months[i] < latest_of(trends[i].filesystem) && months[i]->month.span.to <= from)
                months[i]++;
            if (months[i]->month.span.to > from && months[i]->month.span.from < next.from)
                next = months[i]->month.span;
        }
        if (!known(next.from))
            return;
        cells[0] = VALUE(MONTH, next.from);
        for (size_t i = 0; i < count; i++)
            cells[1 + i] =
                VALUE(STORAGE_BYTES,
                      months[i]->month.span.from == next.from ? months[i]->used_bytes : UNKNOWN);
        add(sheet, cells);
        from = next.to;
    }
}

static void tell_months(struct usage_sheet *sheet, const struct usage_data *data,
                        const struct trend *trends, size_t count)
{
    const char *titles[1 + MOST_CHARTED + 1] = {"Month"};
    for (size_t i = 0; i < count; i++)
        titles[1 + i] = trends[i].name.text;
    sheet_chart(sheet, CHART_LINES, "Storage growth", titles + 1);
    add_months(sheet, data, trends, count, sheet_point);
    if (count == 1 && known(trends->filesystem->total_bytes))
        sheet_level(sheet, "Size", VALUE(STORAGE_BYTES, trends->filesystem->total_bytes));
    sheet_table(sheet, "Highest use in each month", titles);
    add_months(sheet, data, trends, count, sheet_row);
}

void usage_storage(struct usage_sheet *sheet, const struct usage_data *data)
{
    const size_t count = data->filesystem_count;
    sheet_source(sheet, SOURCE_FILESYSTEMS, BASIS_MEASURED);
    struct trend *trends = count ? calloc(count, sizeof(*trends)) : NULL;
    if (!trends) {
        sheet_not_measured(sheet,
                           count ? tally_why_no_memory : data->sources[SOURCE_FILESYSTEMS].absence);
        return;
    }
    for (size_t i = 0; i < count; i++)
        trends[i] = trend_of(&data->filesystems[i]);
    qsort(trends, count, sizeof(*trends), by_weight);
    sheet_source(sheet, SOURCE_FILESYSTEMS, BASIS_PROJECTED);
    tell_finding(sheet, most_pressing(trends, count));
    tell_state(sheet, trends, count);
    tell_growth(sheet, trends, count);
    for (size_t i = 0; i < count; i += MOST_CHARTED)
        tell_months(sheet, data, trends + i, count - i < MOST_CHARTED ? count - i : MOST_CHARTED);
    sheet_assumption(
        sheet,
        "Storage is in decimal terabytes (TB), of a million million bytes each. A file "
        "system that many nodes share counts once.",
        NULL);
    free(trends);
}
