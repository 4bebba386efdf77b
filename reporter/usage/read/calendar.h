/* calendar.h - the period's dates, in local time. */
#ifndef USAGE_CALENDAR_H
#define USAGE_CALENDAR_H

#include "reporter/usage/data.h"

/* The reverse of usage_month_number(). */
struct usage_month calendar_month(int number);
/* The start of the day with time's date, so many years later. */
double calendar_years_on(double time, int years);
/* Fill data's months from its period. Returns false if memory runs out. */
bool calendar_list_months(struct usage_data *data);
/* "2026-03-01" */
struct usage_label calendar_date(double time);

#endif
