/* pack_document.h - a job's document as JSON that is small, and safe inside a script element.
 *
 * A list of objects becomes {"$keys": [...], "rows": [[...], ...], "total": N}. script/data.js
 * undoes this. */
#ifndef PACK_DOCUMENT_H
#define PACK_DOCUMENT_H

#include "common/json.h"

/* Accepts any JSON, and NULL. To stay within max_bytes, the longest lists keep only their first
 * rows; "nodes" is the last to be cut. out must come from buffer_open(), which ends its text
 * where it was last positioned. */
void pack_document(FILE *out, const cJSON *document, long max_bytes);
/* A JSON string with no '<' in it, or null. */
void pack_text(FILE *out, const char *text);
/* A JSON number, or null. */
void pack_figure(FILE *out, double figure);

#endif
