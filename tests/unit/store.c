/* How records become runs, and how runs are found again. */
#include "config.h"

#include "common/record/tables.h"
#include "common/record/write.h"
#include "common/text.h"
#include "sql/db.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static char directory[PATH_MAX], path[PATH_MAX];
static struct store *store;
static struct stored_run found;
static struct errtext err;

static int set_up(void **state)
{
    (void)state;
    const char *temporary = text_env(environ, "TMPDIR");
    snprintf(directory, sizeof(directory), "%s/nomad-store-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(directory));
    snprintf(path, sizeof(path), "%s/nomad.db", directory);
    store = store_open(path, STORE_WRITE, &err);
    return store ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    stored_run_clear(&found);
    store_close(store);
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof(file), "%s%s", path, suffixes[i]);
        unlink(file);
    }
    return rmdir(directory);
}

/* One node's part in a job. It uses 10 CPU-seconds, and has one sample of each probe. */
struct part {
    const char *id, *node, *cluster, *token, *state;
    const char *array_id, *array_task, *het_id;
    double het_offset, start, end;
    uint32_t uid;
};

static char *part_to_text(const struct part *part)
{
    struct record *record = record_create();
    assert_non_null(record);
    text_set(&record->job.id, part->id);
    text_set(&record->job.cluster, part->cluster);
    text_set(&record->job.run, part->token);
    text_set(&record->job.scope, "batch");
    text_set(&record->job.user, "claimed");
    text_set(&record->job.array_id, part->array_id);
    text_set(&record->job.array_task, part->array_task);
    text_set(&record->job.het_id, part->het_id);
    text_set(&record->slurm.state, part->state);
    text_set(&record->node.name, "claimed");
    record->job.uid = 4242;
    record->job.het_offset = part->het_id ? part->het_offset : UNKNOWN;
    record->node.started = part->start;
    record->node.ended = part->end;
    record->node.cpu_seconds = 10;
    for (size_t i = 0; i < JOB_PROBE_COUNT; i++)
        series_add(record_add_series(record, &job_tables[i]),
                   (double[JOB_ROW_WIDTH]){part->start, 1, 2, 3, 4});
    char *text = record_to_text(record);
    record_destroy(record);
    return text;
}

static void add_uncommitted(const struct part *part)
{
    struct spool_name name = {.uid = part->uid, .started_ms = (uint64_t)(part->start * 1000)};
    snprintf(name.job, sizeof(name.job), "%s", part->id);
    snprintf(name.node, sizeof(name.node), "%s", part->node ? part->node : "n1");
    char *text = part_to_text(part);
    FILE *in = fmemopen(text, strlen(text), "r");
    assert_int_equal(store_add(store, in, "part", &name, &err), STORE_ADDED);
    fclose(in);
    free(text);
}

static void add(const struct part *part)
{
    assert_int_equal(store_begin(store, &err), 0);
    add_uncommitted(part);
    assert_int_equal(store_commit(store, &err), 0);
}

#define ADD(...) add(&(struct part){__VA_ARGS__})

static void assert_query(const char *sql, const char *wanted)
{
    sqlite3_stmt *row = db_query(store, sql, NULL);
    assert_true(db_next(store, row));
    assert_non_null(db_column_text(row, 0));
    assert_string_equal(db_column_text(row, 0), wanted);
    sqlite3_reset(row);
}

/* Each run as ID:NODES, in order of start. */
static void assert_runs(const char *wanted)
{
    assert_query("SELECT group_concat(job_id || ':' || nodes, ' ')"
                 " FROM (SELECT * FROM jobs ORDER BY start_time, job_id)",
                 wanted);
}

static int find(const char *id, const char *cluster, size_t number)
{
    stored_run_clear(&found);
    return store_find_run(store, &(struct run_query){id, cluster, number}, &found, &err);
}

static void assert_not_found(const char *id, size_t number, const char *words)
{
    assert_int_equal(find(id, NULL, number), -1);
    assert_non_null(strstr(err.text, words));
    assert_int_equal(found.records.count, 0);
}

static void every_column_of_the_probes_is_stored(void **state)
{
    (void)state;
    ADD("5", .start = 100, .end = 200);
    for (size_t probe = 0; probe < JOB_PROBE_COUNT; probe++) {
        for (size_t i = 0; i < job_tables[probe].column_count; i++) {
            char *sql = sqlite3_mprintf("SELECT %s FROM job_metrics JOIN job_io_samples",
                                        job_tables[probe].columns[i].name);
            sqlite3_stmt *row;
            assert_int_equal(sqlite3_prepare_v2(store->db, sql, -1, &row, NULL), SQLITE_OK);
            assert_int_equal(sqlite3_step(row), SQLITE_ROW);
            assert_int_equal(sqlite3_column_int(row, 0), i + 1);
            sqlite3_finalize(row);
            sqlite3_free(sql);
        }
    }
}

static void a_record_cannot_claim_an_owner(void **state)
{
    (void)state;
    ADD("5", .uid = 3999999999, .start = 100, .end = 200);
    assert_query("SELECT uid || ' ' || (user_name IS NULL) FROM jobs", "3999999999 1");
    assert_int_equal(find("5", NULL, 0), 0);
    assert_null(found.records.items[0]->job.user);
    assert_string_equal(found.records.items[0]->node.name, "n1");
    assert_non_null(record_series(found.records.items[0], "cpu"));
}

static void a_token_joins_records_that_do_not_overlap(void **state)
{
    (void)state;
    ADD("5", "n1", .token = "a", .start = 100, .end = 200);
    ADD("5", "n2", .token = "a", .start = 300, .end = 400);
    assert_runs("5:2");
    assert_query("SELECT cpu_seconds || ' ' || wall_seconds FROM jobs", "20.0 300.0");
}

static void the_order_of_arrival_does_not_matter(void **state)
{
    (void)state;
    /* Only the second shows that the others belong together. */
    const struct part parts[] = {
        {"5", "n1", .cluster = "alpha", .start = 100, .end = 200},
        {"5", "n2", .start = 150, .end = 350},
        {"5", "n3", .cluster = "alpha", .state = "TIMEOUT", .start = 300, .end = 400},
    };
    static const char *const orders[] = {"012", "021", "102", "120", "201", "210"};
    for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
        db_script(store, "DELETE FROM job_records; DELETE FROM jobs");
        for (const char *next = orders[i]; *next; next++)
            add(&parts[*next - '0']);
        assert_runs("5:3");
        assert_query("SELECT cluster || ' ' || state || ' ' || cpu_seconds FROM jobs",
                     "alpha TIMEOUT 30.0");
    }
}

static void users_and_clusters_are_kept_apart(void **state)
{
    (void)state;
    ADD("5", "n1", "alpha", "a", .start = 100, .end = 200);
    ADD("5", "n2", "alpha", "a", .uid = 1, .start = 101, .end = 200);
    ADD("5", "n3", "beta", "a", .start = 102, .end = 200);
    ADD("5", "n4", NULL, "a", .start = 103, .end = 200);
    assert_runs("5:2 5:1 5:1");
    assert_not_found("5", 0, "several clusters");
    assert_int_equal(find("5", "beta", 0), 0);
    assert_int_equal(found.count, 1);
}

static void a_requeued_job_keeps_both_runs(void **state)
{
    (void)state;
    ADD("5", .token = "b", .start = 300, .end = 400);
    ADD("5", .token = "a", .start = 100, .end = UNKNOWN);
    assert_runs("5:1 5:1");
    assert_int_equal(find("5", NULL, 0), 0);
    assert_int_equal(found.number, 2);
    assert_int_equal(found.count, 2);
    assert_string_equal(found.records.items[0]->job.run, "b");
    assert_int_equal(find("5", NULL, 1), 0);
    assert_string_equal(found.records.items[0]->job.run, "a");
    assert_not_found("5", 3, "has 2 runs");
}

static void an_array_id_is_also_one_tasks_id(void **state)
{
    (void)state;
    ADD("16", .array_id = "15", .array_task = "3", .start = 100, .end = 200);
    assert_not_found("15", 0, "such as 15_3");
    ADD("15", .array_id = "15", .array_task = "4", .start = 100, .end = 200);
    assert_int_equal(find("15", NULL, 0), 0);
    assert_true(found.names_array);
    assert_int_equal(find("15_4", NULL, 0), 0);
    assert_false(found.names_array);
    assert_int_equal(find("16", NULL, 0), 0);
    assert_string_equal(found.records.items[0]->job.array_task, "3");
}

static void a_heterogeneous_job_is_found_whole_or_by_component(void **state)
{
    (void)state;
    ADD("64", "n2", .het_id = "63", .het_offset = 1, .start = 110, .end = 200);
    assert_int_equal(find("63", NULL, 0), 0);
    assert_null(found.component);
    ADD("63", "n1", .het_id = "63", .state = "TIMEOUT", .start = 100, .end = 200);
    ADD("63", "n1", .het_id = "63", .start = 500, .end = 600);
    assert_runs("63+0:1 63+1:1 63+0:1");
    assert_query("SELECT state || ' ' || cpu_seconds FROM jobs WHERE raw_id = '64'",
                 "TIMEOUT 10.0");
    assert_int_equal(find("63", NULL, 1), 0);
    assert_null(found.component);
    assert_int_equal(found.count, 2);
    assert_int_equal(found.records.count, 2);
    assert_int_equal(find("63", NULL, 2), 0);
    assert_int_equal(found.records.count, 1);
    assert_int_equal(find("63+0", NULL, 0), 0);
    assert_string_equal(found.component, "63");
    assert_int_equal(find("63+1", NULL, 0), 0);
    assert_string_equal(found.component, "64");
}

static void a_command_is_found_and_an_unknown_id_explained(void **state)
{
    (void)state;
    ADD("run-1234", .start = 100, .end = 200);
    assert_int_equal(find("run-1234", NULL, 0), 0);
    assert_null(found.component);
    assert_not_found("' OR 1=1 --", 0, "\"nomad jobs\" lists");
}

static void a_full_database_drops_the_whole_batch(void **state)
{
    (void)state;
    db_script(store, "PRAGMA max_page_count = 1");
    assert_int_equal(store_begin(store, &err), 0);
    add_uncommitted(&(struct part){"5", .start = 100, .end = 200});
    char *text = NULL;
    text_setf(&text,
              "{\"nomad_record\":1}\n{\"job\":{\"id\":\"6\",\"name\":\"%50000s\"}}\n"
              "{\"node\":{\"name\":\"n1\",\"started\":1}}\n",
              "");
    FILE *in = fmemopen(text, strlen(text), "r");
    const struct spool_name name = {.job = "6", .node = "n1"};
    assert_int_equal(store_add(store, in, "large", &name, &err), STORE_FAILED);
    fclose(in);
    free(text);
    assert_non_null(strstr(err.text, "full"));
    assert_query("SELECT count(*) FROM job_metrics", "0");
    ADD("5", .start = 100, .end = 200);
    assert_runs("5:1");
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(every_column_of_the_probes_is_stored),
        STORE_TEST(a_record_cannot_claim_an_owner),
        STORE_TEST(a_token_joins_records_that_do_not_overlap),
        STORE_TEST(the_order_of_arrival_does_not_matter),
        STORE_TEST(users_and_clusters_are_kept_apart),
        STORE_TEST(a_requeued_job_keeps_both_runs),
        STORE_TEST(an_array_id_is_also_one_tasks_id),
        STORE_TEST(a_heterogeneous_job_is_found_whole_or_by_component),
        STORE_TEST(a_command_is_found_and_an_unknown_id_explained),
        STORE_TEST(a_full_database_drops_the_whole_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
