#include "config.h"

#include "common/record/read.h"
#include "common/slurm/jobenv.h"
#include "common/text.h"
#include "reporter/commands/launcher.h"

#include <unistd.h>

static int describe_job(struct launcher *launcher)
{
    struct record *record = launcher->record = record_create();
    if (!record || jobenv_read(record, environ, NULL) != 0)
        return -1;
    struct record_job *job = &record->job;
    text_set(&job->scope, launcher->run.scope);
    text_set(&job->run, launcher->run.token);
    text_set(&job->tag, launcher->request.tag);
    job->uid = getuid();
    /* Only sbatch makes arrays, so any other job has inherited these. */
    if (same(job->scope, SCOPE_SRUN) || same(job->scope, SCOPE_SALLOC)) {
        text_set(&job->array_id, NULL);
        text_set(&job->array_task, NULL);
    }
    return 0;
}

int launcher_read(struct launcher *launcher, FILE *record_file)
{
    struct errtext err;
    if (request_parse(&launcher->request, text_env(environ, RUN_ENV_REQUEST), &err) != 0 ||
        run_parse(&launcher->run, text_env(environ, RUN_ENV_RUN)) != 0)
        return -1;
    if (!record_file)
        return describe_job(launcher);
    launcher->record = record_read(record_file, "stdin", NULL, &err);
    return launcher->record ? 0 : -1;
}

void launcher_clear(struct launcher *launcher)
{
    record_destroy(launcher->record);
    launcher->record = NULL;
}

struct jobdir_owner launcher_directory(const struct launcher *launcher)
{
    return (struct jobdir_owner){&launcher->request, &launcher->run, &launcher->record->job};
}
