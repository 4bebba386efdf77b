/* report.h - a job's document, with the records behind it where they are at hand. */
#ifndef REPORT_H
#define REPORT_H

#include "common/job/job.h"
#include "common/json.h"

struct report {
    cJSON *document;
    struct job *job; /* NULL where only the document was kept */
    struct record_set records;
    char *component; /* for job_create() */
    cJSON *rows;     /* of a stored job, which borrows their text */
    char *page;      /* its report.html, where the server made that */
};

void report_clear(struct report *report);

#endif
