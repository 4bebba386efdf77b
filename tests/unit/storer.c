/* How a hub stores parcels: once each, whatever their order and whatever else they hold. */
#include "tests/unit/support/unit.h"

#include "collector/hub/storer.h"
#include "common/clock.h"
#include "common/text.h"
#include "sql/nodeuse.h"
#include "sql/receipts.h"
#include "sql/rollup/rollup.h"

#define HOUR 1700002800.0

static struct post post;
static struct store *store;
static struct errtext err;
static double now;

static int set_up(void **state)
{
    scratch_enter(state);
    post = (struct post){.cluster = "home", .node = "hub", .once = true};
    strcpy(post.settings.database, scratch_path("nomad.db"));
    strcpy(post.settings.spool, scratch_path("spool"));
    post.outbox = outbox_open(post.settings.spool, GIB, post.cluster, post.node, &err);
    store = store_open(post.settings.database, STORE_WRITE, &err);
    now = floor(clock_read(CLOCK_REALTIME));
    return post.outbox && store ? 0 : -1;
}

static int tear_down(void **state)
{
    store_close(store);
    outbox_close(post.outbox);
    return scratch_leave(state);
}

/* The rows with spaces between, and their columns with commas. */
static const char *ask(const char *sql)
{
    static char answer[4096];
    FILE *out = fmemopen(answer, sizeof(answer), "w");
    *answer = '\0';
    sqlite3_stmt *row = db_prepare(store, "%s", sql);
    for (int count = 0; db_next(store, row); count++) {
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            const char *before = i ? "," : count ? " " : "";
            if (known(db_column_figure(row, i)))
                fprintf(out, "%s%.12g", before, db_column_figure(row, i));
            else
                fprintf(out, "%s%s", before, db_column_text(row, i) ? db_column_text(row, i) : "-");
        }
    }
    sqlite3_finalize(row);
    fclose(out);
    assert_text(db_finish(store, &err) == 0 ? NULL : err.text, NULL);
    return answer;
}

static cJSON *parcel_of(const char *cluster, const char *node, size_t number)
{
    struct stream stream = {.last_number = number - 1};
    snprintf(stream.name, sizeof(stream.name), "%s", node);
    return parcel_create(&stream, cluster, node);
}

/* The item's JSON has ' for ". */
static PRINTF_LIKE(2, 3) cJSON *with(cJSON *parcel, const char *format, ...)
{
    char text[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    assert_true(cJSON_AddItemToArray((cJSON *)json_get(parcel, "items"), cJSON_Parse(text)));
    return parcel;
}

static cJSON *with_run(cJSON *parcel, const char *collector, double time, const char *outcome,
                       const char *tables)
{
    return with(parcel,
                "{'kind':'run','type':'run','collector':'%s','time':%f,'interval':60,"
                "'outcome':'%s','row_count':%d,'tables':[%s]}",
                collector, time, outcome, *tables != '\0', tables);
}

#define TABLE(name, column)                                                                        \
    "{'name':'" name "','labels':[],'columns':['" column "'],'rows':[[60,0.5]]}"

static cJSON *with_sample(cJSON *parcel, double time)
{
    return with_run(parcel, "mpstat", time, "ok", TABLE("mpstat_summary", "busy"));
}

/* Of root's job, with a claim to be of the cluster "home". It used 10 CPU-seconds. */
static cJSON *with_record(cJSON *parcel, const char *id, double start, double end)
{
    char name[256], lines[512];
    snprintf(name, sizeof(name), "%s.0.%.0f.%s.jsonl", id, start * 1000,
             json_get_text(parcel, "node"));
    snprintf(lines, sizeof(lines),
             "{'job':{'id':'1','cluster':'home','scope':'batch','user':'claimed'}}\n"
             "{'node':{'name':'claimed','started':%f,'ended':%f,'cpu_seconds':10}}\n",
             start, end);
    char *text = record_text(lines);
    cJSON *item = parcel_add_item(parcel, "record");
    json_add_text(item, "name", name);
    cJSON_AddStringToObject(item, "text", text);
    json_add_text(item, "user", "theirs");
    free(text);
    return parcel;
}

static void queue(cJSON *parcel)
{
    assert_int_equal(outbox_add_parcel(post.outbox, CARGO_SAMPLES, parcel, &err), 0);
    cJSON_Delete(parcel);
}

static void store_all(void)
{
    assert_int_equal(storer_run(&post), 0);
}

static void deliver(cJSON *parcel)
{
    queue(parcel);
    store_all();
}

static void shuffle(size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = random_below(i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

static void receipts_tell_every_repeat_and_end_as_one_range(void **state)
{
    (void)state;
    enum { COUNT = 40 };
    db_script(store, "BEGIN");
    for (int round = 0; round < 30; round++) {
        bool is_known[COUNT] = {false};
        db_script(store, "DELETE FROM receipts");
        for (size_t left = COUNT; left > 0;) {
            const size_t i = random_below(COUNT);
            assert_int_equal(
                receipts_add(store, &(struct receipt){"s", "c", (double)i + 1, now}, now),
                is_known[i] ? RECEIPT_KNOWN : RECEIPT_NEW);
            left -= !is_known[i];
            is_known[i] = true;
        }
        assert_text(ask("SELECT first_number, last_number FROM receipts"), "1,40");
    }
    assert_int_equal(receipts_add(store, &(struct receipt){"s", "other", 1, now}, now),
                     RECEIPT_NEW);
}

static void a_parcel_that_comes_again_after_its_hour_expired_counts_once(void **state)
{
    (void)state;
    size_t rows = 0;
    for (int i = 0; i < 2; i++) {
        deliver(with_sample(parcel_of("a", "n1", 1), HOUR + 60));
        assert_int_equal(rollup_update(store, now, &rows, &err), 0);
        assert_int_equal(rollup_expire(store, now, &rows, &err), 0);
    }
    assert_text(ask("SELECT cluster, node, samples FROM mpstat_summary_hourly"), "a,n1,1");
    assert_text(ask("SELECT count(*) FROM mpstat_summary"), "0");
}

static void samples_as_old_as_pruned_receipts_are_refused_but_not_records(void **state)
{
    (void)state;
    receipts_add(store, &(struct receipt){"n1", "a", 1, HOUR}, HOUR);
    deliver(parcel_of("a", "n2", 1));
    assert_text(ask("SELECT stream FROM receipts"), "n2");
    cJSON *old = with_record(with_sample(parcel_of("a", "n1", 1), HOUR), "7", HOUR - 9, HOUR);
    cJSON_SetNumberHelper((cJSON *)json_get(old, "time"), HOUR);
    deliver(old);
    assert_text(ask("SELECT (SELECT count(*) FROM mpstat_summary), count(*) FROM jobs"), "0,1");
    assert_contains(ask("SELECT reason FROM collection_log"), "may have been stored already");
}

static void bad_items_are_logged_for_their_node_and_keep_nothing_else_out(void **state)
{
    (void)state;
    static const char *const bad[] = {
        TABLE("jobs", "uid"),
        TABLE("queue_state", "extra"),
        TABLE("pragma_table_info", "name"),
        TABLE("changed_runs", "run_id"),
        TABLE("vmstat_hourly", "running"),
        TABLE("x); DROP TABLE jobs; --", "a"),
        TABLE("vmstat", "node"),
        TABLE("fine", "a") "," TABLE("filesystems", "used_bytes"),
        "{'name':'vmstat','labels':[],'columns':['running'],'rows':[[60]]}",
    };
    const int64_t schema = db_run(store, "SELECT sum(length(sql)) FROM sqlite_master", NULL);
    cJSON *parcel = with_sample(parcel_of("a", "n1", 1), now - 1);
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        with_run(parcel, (char[]){(char)('a' + i), '\0'}, now, "ok", bad[i]);
    with(parcel, "{'kind':'of the future'}");
    with(parcel, "{'kind':'run','collector':'other','time':%f}", now);
    queue(with_sample(with_sample(parcel, -5), now));
    deliver(with_sample(parcel_of("a", "n2", 1), now));
    assert_text(ask("SELECT node FROM mpstat_summary"), "n1 n1 n2");
    assert_text(ask("SELECT node, count(*), min(outcome), max(outcome) FROM collection_log"),
                "n1,11,failed,failed");
    assert_text(ask("SELECT reason FROM collectors WHERE collector = 'a'"),
                "the hub refused it: the database uses the name jobs for something else");
    assert_int_equal(db_run(store, "SELECT sum(length(sql)) FROM sqlite_master", NULL), schema);
    deliver(with_run(parcel_of("a", "n1", 2), "h", now, "ok", TABLE("fine", "a")));
    assert_text(ask("SELECT cluster, node, a FROM fine"), "a,n1,0.5");
}

static void tables_and_columns_appear_up_to_their_limits(void **state)
{
    (void)state;
    char table[8000];
    for (size_t i = 0; i < 2; i++) {
        char *end = table + sprintf(table, "{'name':'wide','labels':[],'columns':['c'");
        for (size_t j = 0; j < 300; j++)
            end += sprintf(end, ",'c%zu_%zu'", i, j);
        end += sprintf(end, "],'rows':[[1,1");
        for (size_t j = 0; j < 300; j++)
            end += sprintf(end, ",1");
        sprintf(end, "]]}");
        deliver(with_run(parcel_of("a", "n1", i + 1), "wide", now + (double)i, "ok", table));
    }
    assert_text(ask("SELECT count(*) FROM pragma_table_info('wide')"), "305");
    assert_contains(ask("SELECT reason FROM collectors"), "over 500 columns");
    db_script(store,
              "WITH RECURSIVE n(i) AS (SELECT count(*) + 1 FROM sample_tables UNION ALL"
              " SELECT i + 1 FROM n WHERE i < 256) INSERT INTO sample_tables SELECT i FROM n");
    deliver(with_run(parcel_of("a", "n1", 3), "wide", now + 2, "ok", TABLE("another", "a")));
    assert_contains(ask("SELECT reason FROM collectors"), "the 256 sample tables");
}

static void a_failing_database_leaves_the_parcel_queued(void **state)
{
    (void)state;
    queue(with_sample(parcel_of("a", "n1", 1), now));
    db_script(store, "ALTER TABLE senders RENAME TO away");
    assert_int_equal(storer_run(&post), 1);
    db_script(store, "ALTER TABLE away RENAME TO senders");
    store_all();
    assert_text(ask("SELECT count(*) FROM mpstat_summary"), "1");
}

static void a_damaged_record_is_kept_and_counted_as_lost(void **state)
{
    (void)state;
    cJSON *parcel = with(parcel_of("a", "n1", 1),
                         "{'kind':'record','name':'6.0.1.n1.jsonl','text':'nonsense\\n'}");
    with(parcel, "{'kind':'record','name':'6.0.1.n1/../../n1.jsonl','text':'nonsense\\n'}");
    with(parcel, "{'kind':'loss','time':%f,'runs':12,'records':0,'reason':'full'}", now);
    deliver(with_record(parcel, "7", now - 9, now));
    assert_text(ask("SELECT job_id FROM jobs"), "7");
    assert_text(ask("SELECT node, runs, records FROM losses"), "n1,0,1 n1,0,1 n1,12,0");
    assert_text(read_file("spool/damaged/6.0.1.n1.jsonl"), "nonsense\n");
}

static void a_record_is_of_its_parcels_cluster_and_of_that_sites_user(void **state)
{
    (void)state;
    static const char *const clusters[] = {"", "a", "b"};
    for (size_t round = 0; round < 6; round++) {
        size_t order[ARRAY_SIZE(clusters)];
        shuffle(order, ARRAY_SIZE(order));
        db_script(store, "DELETE FROM job_records; DELETE FROM jobs; DELETE FROM receipts");
        for (size_t i = 0; i < ARRAY_SIZE(order); i++)
            queue(with_record(parcel_of(clusters[order[i]], "n1", 1), "7", now - 9, now));
        store_all();
        assert_text(ask("SELECT cluster, user_name, cpu_seconds FROM jobs ORDER BY cluster"),
                    "-,theirs,10 a,theirs,10 b,theirs,10");
    }
}

static void commands_with_one_process_id_on_two_hosts_stay_two(void **state)
{
    (void)state;
    queue(with_record(parcel_of("a", "n1", 1), "run-77", now - 9, now));
    deliver(with_record(parcel_of("a", "n2", 1), "run-77", now - 9, now));
    assert_text(ask("SELECT cpu_seconds FROM jobs"), "10 10");
}

/* Each node's span meets only its neighbours', and the job is run again a day later. */
static void records_in_any_order_and_repeated_make_the_same_jobs(void **state)
{
    (void)state;
    enum { NODES = 6, PARTS = 2 * NODES };
    for (size_t round = 0; round < 15; round++) {
        size_t order[2 * PARTS];
        shuffle(order, ARRAY_SIZE(order));
        db_script(store, "DELETE FROM job_records; DELETE FROM jobs; DELETE FROM receipts");
        for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
            const size_t node = order[i] % NODES, run = order[i] % PARTS / NODES;
            const double start = HOUR + 86400.0 * (double)run + 100.0 * (double)node;
            queue(with_record(parcel_of("a", (char[]){'n', (char)('0' + node), '\0'}, order[i] + 1),
                              "7", start, start + 110));
            if (random_below(8) == 0)
                store_all();
        }
        store_all();
        assert_text(ask("SELECT start_time - 1700002800, wall_seconds, covered_nodes, cpu_seconds"
                        " FROM jobs ORDER BY 1"),
                    "0,610,6,60 86400,610,6,60");
    }
}

static void an_earlier_run_or_roster_does_not_undo_a_later_run(void **state)
{
    (void)state;
    queue(with_run(parcel_of("a", "n1", 3), "mpstat", HOUR + 120, "absent", ""));
    queue(with_sample(parcel_of("a", "n1", 2), HOUR + 60));
    deliver(with(parcel_of("a", "n1", 1),
                 "{'kind':'run','type':'roster','collector':'','time':%f,'outcome':'ok',"
                 "'row_count':0,'note':',spool,'}",
                 HOUR));
    assert_text(ask("SELECT time - 1700002800, outcome, ok_time - 1700002800 FROM collectors"),
                "120,absent,60");
    assert_text(ask("SELECT count(*) FROM collection_log"), "0");
}

static void a_clock_in_the_future_hides_nothing_once_it_is_set(void **state)
{
    (void)state;
    const double ahead = 365 * 86400;
    cJSON *parcel = with_sample(parcel_of("a", "n1", 1), now + ahead);
    cJSON_SetNumberHelper((cJSON *)json_get(parcel, "time"), now + ahead);
    deliver(parcel);
    assert_text(ask("SELECT round(clock_ahead_seconds / 86400) FROM senders"), "365");
    assert_text(ask("SELECT time < unixepoch() + 1 FROM collectors"), "1");
    deliver(with_sample(with_run(parcel_of("a", "n1", 2), "mpstat", now + 200, "empty", ""), HOUR));
    assert_text(ask("SELECT clock_ahead_seconds, parcel_time < unixepoch() + 1 FROM senders"),
                "-,1");
    assert_text(ask("SELECT outcome FROM collectors"), "empty");
    size_t rows = 0;
    assert_int_equal(rollup_update(store, now, &rows, &err), 0);
    assert_text(ask("SELECT time FROM mpstat_summary_hourly"), "1700002800");
}

static void what_comes_after_the_analysis_has_its_jobs_analysed_again(void **state)
{
    (void)state;
    queue(with_record(parcel_of("a", "n1", 1), "7", HOUR, HOUR + 600));
    queue(with_record(parcel_of("a", "n2", 1), "8", HOUR, HOUR + 600));
    deliver(with_record(parcel_of("a", "n1", 2), "9", HOUR + 3600, HOUR + 4000));
    db_script(store, "INSERT INTO analysis (id, last_run) VALUES (1, 3)");
    static const char queued[] = "SELECT job_id FROM analysis_queue JOIN jobs USING (run_id)";
    queue(with_sample(parcel_of("b", "n2", 1), HOUR + 60));
    deliver(with_sample(parcel_of("a", "n1", 3), HOUR + 630));
    assert_text(ask(queued), "7");
    deliver(with_record(parcel_of("a", "n3", 1), "8", HOUR, HOUR + 600));
    assert_text(ask(queued), "7 8");
}

static void add_seconds(void *context, const struct node_sample *sample)
{
    *(double *)context += sample->seconds;
}

static double seconds_measured(const char *node, double from)
{
    double seconds = 0;
    const struct node_span span = {"a", &node, 1, from, HOUR + 240, false, false};
    assert_int_equal(store_visit_nodes(store, &span, add_seconds, &seconds, &err), 0);
    return seconds;
}

static void one_node_among_many_is_read_by_its_wakeups(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++) {
        char node[16];
        snprintf(node, sizeof(node), "n%d", i);
        cJSON *parcel = parcel_of("a", node, 1);
        for (double time = HOUR + i; time < HOUR + 240; time += 60)
            with_run(with_sample(parcel, time), "vmstat", time + 0.0002, "ok",
                     TABLE("vmstat", "blocked"));
        queue(parcel);
    }
    store_all();
    assert_int_equal(seconds_measured("n1", HOUR), 240);
    db_script(store, "UPDATE mpstat_summary SET time = time - 0.0004");
    assert_int_equal(seconds_measured("n1", HOUR), 240);
    db_script(store, "DELETE FROM wakeups WHERE node = 'n2' OR time = 1700002860");
    assert_int_equal(seconds_measured("n1", HOUR), 180);
    /* Without any for the node, or for the start of the span, every row is read. */
    assert_int_equal(seconds_measured("n2", HOUR), 240);
    assert_int_equal(seconds_measured("n1", HOUR - 1), 240);
    db_script(store, "DELETE FROM wakeups WHERE node = 'n3' AND time = 1700002800");
    assert_int_equal(seconds_measured("n3", HOUR), 240);
    size_t rows = 0;
    assert_int_equal(rollup_expire(store, HOUR + 3600, &rows, &err), 0);
    assert_text(ask("SELECT count(*) FROM wakeups"), "0");
}

#define hub_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        hub_test(receipts_tell_every_repeat_and_end_as_one_range),
        hub_test(a_parcel_that_comes_again_after_its_hour_expired_counts_once),
        hub_test(samples_as_old_as_pruned_receipts_are_refused_but_not_records),
        hub_test(bad_items_are_logged_for_their_node_and_keep_nothing_else_out),
        hub_test(tables_and_columns_appear_up_to_their_limits),
        hub_test(a_failing_database_leaves_the_parcel_queued),
        hub_test(a_damaged_record_is_kept_and_counted_as_lost),
        hub_test(a_record_is_of_its_parcels_cluster_and_of_that_sites_user),
        hub_test(commands_with_one_process_id_on_two_hosts_stay_two),
        hub_test(records_in_any_order_and_repeated_make_the_same_jobs),
        hub_test(an_earlier_run_or_roster_does_not_undo_a_later_run),
        hub_test(a_clock_in_the_future_hides_nothing_once_it_is_set),
        hub_test(what_comes_after_the_analysis_has_its_jobs_analysed_again),
        hub_test(one_node_among_many_is_read_by_its_wakeups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
