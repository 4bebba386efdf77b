#include "config.h"

#include "common/base.h"
#include "common/slurm/values.h"
#include "common/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

struct label units_label(const char *format, ...)
{
    struct label label;
    va_list args;
    va_start(args, format);
    vsnprintf(label.text, sizeof(label.text), format, args);
    va_end(args);
    return label;
}

/* The compiler checks the format where this is called. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
struct label units_moment(double moment, const char *format)
{
    struct label label = {"-"};
    struct tm local;
    if (moment >= 0 && moment < 1e11 && localtime_r(&(time_t){(time_t)moment}, &local))
        strftime(label.text, sizeof(label.text), format, &local);
    return label;
}
#pragma GCC diagnostic pop

struct label units_bytes(double bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    if (!known(bytes))
        return units_label("-");
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(names); unit++)
        bytes /= KIB;
    return units_label("%.*f %s", unit > 0 && bytes < 9.95 ? 1 : 0, bytes, names[unit]);
}

static struct label two_units(double small_count, double per_large, char large, char small)
{
    const double rest = fmod(small_count, per_large);
    const double whole = (small_count - rest) / per_large;
    if (rest == 0)
        return units_label("%.0f%c", whole, large);
    return units_label("%.0f%c %.0f%c", whole, large, rest, small);
}

struct label units_duration(double seconds)
{
    if (!known(seconds))
        return units_label("-");
    if (seconds > 0 && seconds < 0.0005)
        return units_label("<0.001s");
    if (seconds < 59.5) {
        /* Each bound is where rounding reaches the next form, so that a figure has only one. */
        const int decimals =
            seconds == 0 ? 0 : (seconds < 0.0095) + (seconds < 0.995) + (seconds < 9.95);
        return units_label("%.*fs", decimals, seconds);
    }
    if (round(seconds) < HOUR)
        return two_units(round(seconds), 60, 'm', 's');
    if (round(seconds / MINUTE) * MINUTE < DAY)
        return two_units(round(seconds / MINUTE), 60, 'h', 'm');
    return two_units(round(seconds / HOUR), 24, 'd', 'h');
}

struct label units_percent(double share)
{
    if (!known(share))
        return units_label("-");
    return share > 0 && share < 0.005 ? units_label("<1%%")
                                      : units_label("%.0f%%", round(share * 100));
}

struct label units_count(double count, const char *noun)
{
    if (!known(count))
        return units_label("-");
    return units_label("%.0f %s%s", round(count), noun, round(count) == 1 ? "" : "s");
}

struct label units_number(double number)
{
    return known(number) ? units_label("%.12g", number) : units_label("-");
}

struct label units_cores(double cores)
{
    if (!known(cores))
        return units_label("-");
    return cores > 0 && cores < 0.05 ? units_label("<0.1")
                                     : units_label("%.10g", round(cores * 10) / 10);
}

static double round_up(double value, double step)
{
    return fmax(1, ceil(value / step)) * step;
}

double units_tidy_memory(double bytes)
{
    if (bytes >= 4 * GIB || (bytes > 0 && fmod(bytes, GIB) == 0))
        return round_up(bytes, GIB);
    return round_up(fmax(bytes, 100 * MIB), bytes < GIB ? 50 * MIB : 100 * MIB);
}

double units_tidy_time(double seconds)
{
    const double step = seconds <= HOUR ? 5 * MINUTE : seconds <= 6 * HOUR ? 15 * MINUTE : HOUR;
    return round_up(seconds, step);
}

struct label units_slurm_memory(double bytes)
{
    if (!known(bytes))
        return units_label("-");
    const double tidy = units_tidy_memory(bytes);
    return fmod(tidy, GIB) == 0 ? units_label("%.0fG", tidy / GIB)
                                : units_label("%.0fM", tidy / MIB);
}

struct label units_slurm_time(double seconds)
{
    if (!known(seconds))
        return units_label("-");
    const double total = units_tidy_time(seconds);
    const double hours = floor(fmod(total, DAY) / HOUR);
    const double minutes = fmod(total, HOUR) / MINUTE;
    if (total >= DAY)
        return units_label("%.0f-%02.0f:%02.0f:00", floor(total / DAY), hours, minutes);
    return units_label("%.0f:%02.0f:00", hours, minutes);
}

/* Returns what follows the date in text, or NULL. */
static const char *parse_day(const char *text, struct tm *date)
{
    /* Year first or month by name: 01/02/2026 means different days in different countries. */
    static const char *const formats[] = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",
                                          "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
    const bool yesterday = strcasecmp(text, "yesterday") == 0;
    if (yesterday || strcasecmp(text, "today") == 0) {
        const time_t now = time(NULL);
        struct tm local;
        localtime_r(&now, &local);
        /* By the calendar, since a day may have 23 or 25 hours. */
        *date = (struct tm){
            .tm_year = local.tm_year, .tm_mon = local.tm_mon, .tm_mday = local.tm_mday - yesterday};
        timegm(date);
        return "";
    }
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        *date = (struct tm){0};
        const char *rest = strptime(text, formats[i], date);
        if (rest && date->tm_year >= 70)
            return rest;
    }
    return NULL;
}

double units_parse_date(const char *text, int end_of_day)
{
    struct tm date;
    const char *rest = parse_day(text, &date);
    if (!rest)
        return UNKNOWN;
    const bool has_time = *rest == 'T' || *rest == 't' || *rest == ' ';
    if (has_time)
        rest = strptime(rest + 1, "%H:%M", &date);
    if (rest && has_time && *rest == ':')
        rest = strptime(rest + 1, "%S", &date);
    struct tm normal = date;
    timegm(&normal);
    if (!rest || *rest || normal.tm_mday != date.tm_mday)
        return UNKNOWN;
    date.tm_mday += end_of_day && !has_time;
    date.tm_isdst = -1;
    return (double)mktime(&date);
}

double units_parse_duration(const char *text)
{
    static const struct {
        double seconds;
        const char *spellings[4];
    } suffixes[] = {
        {1, {"s", "sec", "second", "seconds"}}, {MINUTE, {"m", "min", "minute", "minutes"}},
        {HOUR, {"h", "hr", "hour", "hours"}},   {DAY, {"d", "day", "days"}},
        {7 * DAY, {"w", "week", "weeks"}},
    };
    if (strchr(text, ':'))
        return slurm_parse_duration(text);
    char *end;
    const double number = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || !(number < 1e20))
        return UNKNOWN;
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        for (size_t s = 0; s < ARRAY_SIZE(suffixes->spellings) && suffixes[i].spellings[s]; s++) {
            if (strcasecmp(end + (*end == ' '), suffixes[i].spellings[s]) == 0)
                return number * suffixes[i].seconds;
        }
    }
    return number == 0 && !*end ? 0 : UNKNOWN;
}
