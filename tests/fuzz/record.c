#include "tests/fuzz/support/fuzz.h"

#include "common/job/job.h"
#include "common/record/read.h"
#include "common/record/write.h"

static void try_rewriting(const struct record *record)
{
    struct errtext err;
    char *text = record_to_text(record);
    struct record *again = record_from_text(text, "again", &err);
    REQUIRE(again && again->series_count == record->series_count);
    record_destroy(again);
    free(text);
}

static void try_job(const struct record_set *set, const char *component)
{
    struct job *job = job_create(set->items, set->count, component);
    if (!job)
        return;
    REQUIRE(job->state && !(job->wall_seconds < 0));
    REQUIRE(job->covered_host_count <= job->host_count && job->host_count <= job->node_count);
    job_destroy(job);
}

/* A form feed separates the records of a job's nodes. */
void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct record_set set = {0};
    while (text) {
        struct errtext err;
        struct record *record = record_from_text(strsep(&text, "\f"), "input", &err);
        if (!record)
            continue;
        try_rewriting(record);
        REQUIRE(record_set_add(&set, record) == 0);
    }
    if (set.count > 0) {
        try_job(&set, NULL);
        try_job(&set, set.items[set.count - 1]->job.id);
    }
    record_set_clear(&set);
}
