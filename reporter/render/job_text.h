/* job_text.h - a job's document as the summary that people read. */
#ifndef JOB_TEXT_H
#define JOB_TEXT_H

#include "common/base.h"
#include "common/json.h"

enum { JOB_TEXT_ROWS = 8 };

/* Accepts any JSON. max_rows is for each table. The caller frees the text, which may be NULL. */
char *job_text(const cJSON *document, bool utf8, size_t max_rows);

#endif
