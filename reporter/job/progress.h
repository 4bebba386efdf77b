/* progress.h - how far a job has come, and which of its nodes have stopped reporting. Where
 * the scheduler has no word on it, this goes by the age of the nodes' records. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include "common/job/job.h"
#include "common/json.h"
#include "reporter/job/standing.h"

#define PROGRESS_RUNNING "running"
#define PROGRESS_BETWEEN_STEPS "between steps" /* or over, which its nodes cannot tell */
#define PROGRESS_SILENT "silent"               /* every node on which a step still ran */
#define PROGRESS_ENDED "ended"

/* Whether a step still ran on any node when that last wrote. */
bool progress_in_step(const struct job *job);
const char *progress_status(const struct job *job, enum standing standing, double now);
/* document_create() for a job that has no summary, with "progress" as of now. While the job runs,
 * it takes back an outcome that only some of its tasks gave. */
cJSON *progress_document(struct job *job, enum standing standing, double now);
/* For a job that is over: add "progress" if a node never reported the end of its steps. */
void progress_add_losses(cJSON *document, const struct job *job);
/* Whether a document has that status. */
bool progress_is(const cJSON *document, const char *status);

#endif
