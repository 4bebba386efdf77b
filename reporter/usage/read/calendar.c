#include "config.h"

#include "reporter/usage/read/calendar.h"

#include "common/dates.h"

struct usage_month calendar_month(int number)
{
    const int year = number / 12, month = number % 12 + 1;
    return (struct usage_month){
        year, month, {dates_start(year, month, 1), dates_start(year, month + 1, 1)}};
}

double calendar_years_on(double time, int years)
{
    const struct tm date = dates_local(time);
    return dates_start(date.tm_year + 1900 + years, date.tm_mon + 1, date.tm_mday);
}

bool calendar_list_months(struct usage_data *data)
{
    const struct tm first = dates_local(data->period.from);
    for (int number = (first.tm_year + 1900) * 12 + first.tm_mon;; number++) {
        const struct usage_month month = calendar_month(number);
        if (month.span.from >= data->period.to)
            return true;
        struct usage_month *months = with_room(data->months, data->month_count, sizeof(*months));
        if (!months)
            return false;
        data->months = months;
        months[data->month_count++] = month;
    }
}

struct usage_label calendar_date(double time)
{
    struct usage_label label;
    const struct tm date = dates_local(time);
    strftime(label.text, sizeof(label.text), "%Y-%m-%d", &date);
    return label;
}
