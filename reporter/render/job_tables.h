/* job_tables.h - the summary's tables of nodes and steps. Each is left out if it has one row. */
#ifndef JOB_TABLES_H
#define JOB_TABLES_H

#include "reporter/render/page.h"

/* Past max_rows, the rows that say the most are kept and the rest are counted. */
void job_tables_print(const struct page *page, const cJSON *document, size_t max_rows);

#endif
