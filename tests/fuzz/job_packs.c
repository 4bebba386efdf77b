/* The input is a block of job_packs. */
#include "tests/fuzz/support/fuzz.h"

#include "sql/packs.h"
#include "tests/fuzz/support/database.h"

static void check_run(void *context, const struct brief_run *run)
{
    const size_t *size = context;
    const char *const texts[] = {run->cluster,  run->state,        run->job.id,
                                 run->job.user, run->job.account,  run->job.partition,
                                 run->job.name, run->job.work_dir, run->job.workflow_name};
    REQUIRE(run->state);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        REQUIRE(!texts[i] || strlen(texts[i]) < *size);
}

void fuzz_one(char *text, size_t size)
{
    struct store *store = fuzz_empty_store();
    db_script(store, "INSERT INTO jobs (run_id, raw_id, job_id) VALUES (1, '1', '1')");
    sqlite3_stmt *insert =
        db_query(store, "INSERT INTO job_packs VALUES (0, 0, 0, ?)", DB_VALUES(db_text(NULL)));
    sqlite3_bind_blob(insert, 1, text, (int)size, SQLITE_TRANSIENT);
    db_next(store, insert);
    const struct job_filter everyone = {.from = UNKNOWN, .to = UNKNOWN};
    REQUIRE(packs_serve(store, &everyone));
    packs_visit(store, &everyone, check_run, &size);
    struct errtext err;
    REQUIRE(db_finish(store, &err) == 0 || strstr(err.text, "is damaged"));
}
