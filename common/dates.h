/* dates.h - days of the local calendar, as epoch seconds. */
#ifndef NOMAD_DATES_H
#define NOMAD_DATES_H

#include <time.h>

/* A day on which the clocks change is longer or shorter; step over days with dates_midnight(). */
enum { HOUR_SECONDS = 3600, DAY_SECONDS = 24 * HOUR_SECONDS };

static inline struct tm dates_local(double time)
{
    struct tm date = {0};
    localtime_r(&(time_t){(time_t)time}, &date);
    return date;
}

/* The midnight that begins a date. Months and days count from 1, and may run past either end. */
static inline double dates_start(int year, int month, int day)
{
    return (double)mktime(
        &(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day, .tm_isdst = -1});
}

/* The midnight that begins the day so many days after time's. */
static inline double dates_midnight(double time, int days_later)
{
    const struct tm date = dates_local(time);
    return dates_start(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday + days_later);
}

#endif
