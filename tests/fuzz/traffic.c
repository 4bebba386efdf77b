#include "tests/fuzz/support/root.h"

#include "common/job/job.h"
#include "common/text.h"
#include "probes/traffic/traffic.h"
#include "reporter/job/document.h"
#include "reporter/render/job_text.h"

#include <limits.h>

/* Each is a link to the input. */
static const char *const paths[] = {"proc/net/dev",
                                    "proc/diskstats",
                                    "proc/self/mountstats",
                                    "proc/sys/lnet/stats",
                                    "proc/fs/lustre/llite/work-1/stats",
                                    "proc/fs/dvs/mounts/0/stats",
                                    "proc/fs/dvs/mounts/1/mount",
                                    "sys/class/infiniband/a/ports/1/rate",
                                    "sys/class/infiniband/a/ports/1/counters/port_rcv_data"};

static void make_root(void)
{
    char path[PATH_MAX];
    root_link(paths, ARRAY_SIZE(paths));
    snprintf(path, sizeof(path), "%s/proc/fs/dvs/mounts/0/mount", source_get_root());
    FILE *mount = fopen(path, "w");
    REQUIRE(mount && fputs("local-mount /apps\n", mount) >= 0 && fclose(mount) == 0);
}

static void check_row(void *context, const char *const labels[], const double *values)
{
    const struct table *table = context;
    for (size_t i = 0; i < table_label_count(table); i++)
        REQUIRE(labels[i] && strlen(labels[i]) < 2 * PATH_MAX);
    for (size_t i = 0; i < table->column_count; i++)
        REQUIRE(isnan(values[i]) || (values[i] >= 0 && known(values[i])));
}

static void try_probes(const char *text, size_t size)
{
    if (!*source_get_root())
        make_root();
    root_set_input(text, size);
    for (const struct probe *const *next = traffic_probes; *next; next++) {
        const struct probe *probe = *next;
        struct errtext err;
        void *state = probe->open(&err);
        if (!state)
            continue;
        probe->read(state, &(struct probe_sink){check_row, (void *)&probe->table}, &err);
        probe->close(state);
    }
}

static void try_details(const cJSON *detail)
{
    struct record *record = record_create();
    text_set(&record->node.name, "n1");
    record->node.started = 100;
    record->node.ended = 200;
    record_set_detail(record, "network", cJSON_Duplicate(detail, true));
    record_set_detail(record, "storage", cJSON_Duplicate(detail, true));
    struct job *job = job_create(&record, 1, NULL);
    cJSON *document = document_create(job);
    REQUIRE(!(json_get_figure(json_get(document, "network"), "sent_bytes") < 0));
    free(job_text(document, false, SIZE_MAX));
    cJSON_Delete(document);
    job_destroy(job);
    record_destroy(record);
}

/* The input stands for each file of counters or, if it is JSON, for the watches' details. */
void fuzz_one(char *text, size_t size)
{
    cJSON *detail = cJSON_ParseWithLength(text, size);
    if (cJSON_IsObject(detail))
        try_details(detail);
    else
        try_probes(text, size);
    cJSON_Delete(detail);
}
