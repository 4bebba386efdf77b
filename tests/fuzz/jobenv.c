#include "tests/fuzz/support/fuzz.h"

#include "common/record/read.h"
#include "common/record/write.h"
#include "common/slurm/jobenv.h"
#include "common/text.h"

static void require_readable(struct record *record)
{
    text_set(&record->node.name, "n1");
    record->node.started = 1;
    struct errtext err;
    char *written = record_to_text(record);
    struct record *again = record_from_text(written, "again", &err);
    REQUIRE(again);
    record_destroy(again);
    free(written);
}

/* A variable on each line. */
void fuzz_one(char *text, size_t size)
{
    (void)size;
    char *env[64] = {0};
    for (size_t i = 0; text && i + 1 < ARRAY_SIZE(env); i++)
        env[i] = strsep(&text, "\n");
    struct record *record = record_create();
    if (jobenv_read(record, env, NULL) == 0) {
        const size_t nodes = jobenv_node_count(record);
        REQUIRE(!known(jobenv_cpus_on(record, "n1")) || nodes > 0);
        require_readable(record);
    }
    record_destroy(record);
}
