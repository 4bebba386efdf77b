/* document.h - a job's report as the JSON of summary.json, from which every other form is drawn. */
#ifndef DOCUMENT_H
#define DOCUMENT_H

#include "common/job/job.h"
#include "common/json.h"

enum { DOCUMENT_FORMAT = 1 };

/* Returns NULL if memory runs out. */
cJSON *document_create(const struct job *job);
/* scope is one of those in common/run.h. */
bool document_has_scope(const cJSON *document, const char *scope);
/* Add a sentence to "notes". Accepts NULL for document. */
void document_note(cJSON *document, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
