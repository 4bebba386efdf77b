/* tables.h - the columns of a job's samples. Each enum gives the places in a row, after the time.
 */
#ifndef RECORD_TABLES_H
#define RECORD_TABLES_H

#include "common/record/series.h"

enum job_probe { PROBE_CPU, PROBE_MEMORY, PROBE_IO, JOB_PROBE_COUNT };
enum { CPU_SECONDS = 1, CPU_PROCESSES };
enum { MEMORY_NEEDED = 1, MEMORY_CACHE };
enum { IO_READ = 1, IO_WRITE, IO_STORAGE_READ, IO_STORAGE_WRITE };
enum { JOB_ROW_WIDTH = 5 };

extern const struct table job_tables[JOB_PROBE_COUNT];

#endif
