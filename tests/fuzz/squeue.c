#include "tests/fuzz/support/fuzz.h"

#include "common/record/read.h"
#include "common/record/write.h"
#include "common/slurm/squeue.h"
#include "common/text.h"

/* No answer may make the record one that cannot be read back. */
void fuzz_one(char *text, size_t size)
{
    struct record *record = record_create();
    text_set(&record->job.id, "42");
    text_set(&record->node.name, "n1");
    record->node.started = 1;
    record_item(record, SECTION_ALLOCATION, "42");
    squeue_parse(record, text, (enum squeue_moment)(size % 3));

    struct errtext err;
    char *written = record_to_text(record);
    struct record *again = record_from_text(written, "again", &err);
    REQUIRE(again);
    record_destroy(again);
    record_destroy(record);
    free(written);
}
