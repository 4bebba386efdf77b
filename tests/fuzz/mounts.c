#include "tests/fuzz/support/fuzz.h"

#include "common/job/job.h"
#include "common/text.h"
#include "probes/files/descriptors.h"
#include "probes/files/mounts.h"
#include "probes/files/waiting.h"
#include "reporter/job/document.h"
#include "reporter/render/job_text.h"

static void try_as_detail(const char *text)
{
    struct record *record = record_create();
    text_set(&record->job.id, "1");
    text_set(&record->node.name, "n1");
    record->node.started = 100;
    record->node.ended = 200;
    record->node.read_bytes = record->node.write_bytes = 1e8;
    record_set_detail(record, "files", cJSON_Parse(text));
    record_set_detail(record, "stall", cJSON_Parse(text));
    struct job *job = job_create(&record, 1, NULL);
    cJSON *document = document_create(job);
    char *shown = job_text(document, false, SIZE_MAX);
    REQUIRE(shown && !strchr(shown, '\033'));
    free(shown);
    cJSON_Delete(document);
    job_destroy(job);
    record_destroy(record);
}

/* The input stands for a line of mountinfo, for fdinfo, syscall and wchan, and for a detail. */
void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct descriptor descriptor;
    if (descriptors_parse(text, &descriptor) == 0)
        REQUIRE(descriptor.offset >= 0 && descriptor.mount_id >= 0);
    struct call call;
    waiting_parse_call(text, &call);
    REQUIRE(call.fd >= -1 && (call.name || call.fd == -1));
    struct sleep sleep;
    waiting_parse_sleep(text, &sleep);
    REQUIRE(*sleep.function || sleep.kind == SLEEP_UNKNOWN);
    try_as_detail(text);
    struct mount mount;
    if (mounts_parse(text, &mount) == 0)
        REQUIRE(mount.id >= 0 && *mount.type && mount_leads_to("/", mount.point));
}
