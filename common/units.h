/* units.h - figures as people read them. Each returns a short string by value, so that a call can
 * stand in a printf: units_bytes(size).text. An unknown figure gives "-". */
#ifndef NOMAD_UNITS_H
#define NOMAD_UNITS_H

#include "common/base.h"

struct label {
    char text[40];
};

struct label units_label(const char *format, ...) PRINTF_LIKE(1, 2);
/* Local time, as strftime() writes it. */
struct label units_moment(double moment, const char *format)
    __attribute__((format(strftime, 2, 0)));

struct label units_bytes(double bytes);                   /* "18 GiB", "2.1 MiB" */
struct label units_duration(double seconds);              /* "0.21s", "45s", "1h 12m" */
struct label units_percent(double share);                 /* "31%", "<1%" */
struct label units_count(double count, const char *noun); /* "1 core", "2 cores" */
struct label units_number(double number);                 /* "48213", "0.5" */
struct label units_cores(double cores);                   /* "4", "1.5", "<0.1" */

/* Values for sbatch, rounded up to a tidy size. */
struct label units_slurm_memory(double bytes); /* "350M", "22G" */
struct label units_slurm_time(double seconds); /* "0:30:00", "1-12:00:00" */
/* What those two stand for, in bytes and seconds. The figure must be known. */
double units_tidy_memory(double bytes);
double units_tidy_time(double seconds);

/* The seconds in "90m", "1.5 hours" or "1:30:00". UNKNOWN for anything else, such as a number other
 * than 0 without its unit. */
double units_parse_duration(const char *text);
/* A local date or time: 2026-03-01, 2026/3/1, 2026-03-01T14:30[:00], 1 Mar 2026, Mar 1 2026, today
 * or yesterday. Returns its start as epoch seconds, or UNKNOWN. If end_of_day is set, a date with
 * no time gives the start of the next day. */
double units_parse_date(const char *text, int end_of_day);

#endif
