/* A pack has for each run a mask, and the figures and texts that the mask's low bits name: those
 * that differ from the run before. The high bits are its flags. A text is a byte that is 0 for
 * NULL, and a C string. A migration that changes the fields' meaning must empty job_packs. */
#include "config.h"

#include "common/run.h"
#include "sql/jobrows.h"
#include "sql/list.h"
#include "sql/packs.h"

#include <stddef.h>

enum { BLOCK_RUNS = 1024, BLOCKS_A_COMMIT = 8 };
#define BEYOND_ALL_BLOCKS 1e18

#define AT(member) offsetof(struct brief_run, member)
static const size_t figures[] = {AT(run_id),
                                 AT(first_time),
                                 AT(last_time),
                                 AT(job.end_time),
                                 AT(job.wall_seconds),
                                 AT(job.wait_seconds),
                                 AT(job.limit_seconds),
                                 AT(job.nodes),
                                 AT(job.cpus),
                                 AT(job.gpus),
                                 AT(job.memory_requested_bytes),
                                 AT(job.covered_cpus),
                                 AT(job.cpu_seconds),
                                 AT(job.covered_memory_bytes),
                                 AT(job.memory_peak_bytes)};
static const size_t texts[] = {
    AT(cluster),     AT(state),         AT(job.id),   AT(job.user),
    AT(job.account), AT(job.partition), AT(job.name), AT(job.workflow_name),
    AT(job.work_dir)};
static const size_t flags[] = {AT(job.ran_out_of_memory), AT(job.only_steps), AT(is_unfinished),
                               AT(never_started), AT(may_have_gpu_lines)};
enum {
    FIRST_TEXT = ARRAY_SIZE(figures),
    FIRST_FLAG = FIRST_TEXT + ARRAY_SIZE(texts),
};
_Static_assert(FIRST_FLAG + ARRAY_SIZE(flags) <= 32, "a mask has a bit for each field");
#define FIELD(type, run, offset) (*(type *)((char *)(run) + (offset)))

/* In the order of the three lists. Only a job with records has a scope, which spares the others the
 * search for GPUs. */
#define COLUMNS                                                                                    \
    "run_id, " JOBROWS_MOMENT ", " LIST_LAST_TIME ","                                              \
    " coalesce(end_time, start_time + wall_seconds, start_time), wall_seconds,"                    \
    " max(start_time - submit_time, 0), limit_seconds, nodes, cpus, gpus, memory_requested_bytes," \
    " covered_cpus, cpu_seconds, covered_memory_bytes, memory_peak_bytes,"                         \
    " cluster, state, job_id, coalesce(user_name, uid), account, partition, job_name,"             \
    " workflow_name, work_dir,"                                                                    \
    " state = 'OUT_OF_MEMORY', use_source != 'sacct' AND scope = '" SCOPE_STEPS "',"               \
    " unfinished_at NOT NULL OR state IN ('PENDING', 'RUNNING', 'SUSPENDED'),"                     \
    " start_time ISNULL AND coalesce(wall_seconds, 0) = 0, "
#define HAS_RECORDS "scope NOT NULL"
#define HAS_GPU_LINES                                                                              \
    "CASE WHEN " HAS_RECORDS " THEN EXISTS (SELECT 1 FROM job_records AS r"                        \
    " CROSS JOIN record_meters AS m USING (record_id) WHERE r.run_id = jobs.run_id"                \
    " AND m.gpu NOT NULL) END"

static struct brief_run run_of(sqlite3_stmt *row)
{
    struct brief_run run = {0};
    int column = 0;
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        FIELD(double, &run, figures[i]) = db_column_figure(row, column++);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        FIELD(const char *, &run, texts[i]) = db_column_text(row, column++);
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        FIELD(bool, &run, flags[i]) = sqlite3_column_int(row, column++);
    return run;
}

static sqlite3_stmt *select_blocks(struct store *store, double first, double end)
{
    return db_query(store,
                    "SELECT " COLUMNS HAS_GPU_LINES " FROM jobs WHERE run_id >= ? AND run_id < ?",
                    DB_VALUES(db_figure(first * BLOCK_RUNS), db_figure(end * BLOCK_RUNS)));
}

/* The run before, with texts of its own. */
struct packer {
    sqlite3_str *bytes;
    double figures[ARRAY_SIZE(figures)];
    char *texts[ARRAY_SIZE(texts)];
};

static bool is_same_figure(double a, double b)
{
    return a == b || (!known(a) && !known(b));
}

static uint32_t mask_of(const struct packer *packer, const struct brief_run *run)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        mask |= (uint32_t)!is_same_figure(packer->figures[i], FIELD(double, run, figures[i])) << i;
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        const char *text = FIELD(const char *, run, texts[i]), *last = packer->texts[i];
        mask |= (uint32_t)(text && last ? !same(text, last) : text != last) << (FIRST_TEXT + i);
    }
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        mask |= (uint32_t)FIELD(bool, run, flags[i]) << (FIRST_FLAG + i);
    return mask;
}

static void put_run(struct store *store, struct packer *packer, const struct brief_run *run)
{
    const uint32_t mask = mask_of(packer, run);
    sqlite3_str_append(packer->bytes, (const char *)&mask, sizeof(mask));
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        packer->figures[i] = FIELD(double, run, figures[i]);
        if (mask >> i & 1)
            sqlite3_str_append(packer->bytes, (const char *)&packer->figures[i], sizeof(double));
    }
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
        const char *text = FIELD(const char *, run, texts[i]);
        if (!(mask >> (FIRST_TEXT + i) & 1))
            continue;
        sqlite3_str_appendf(packer->bytes, "%c%s%c", text != NULL, text, 0);
        free(packer->texts[i]);
        packer->texts[i] = text ? strdup(text) : NULL;
        if (text && !packer->texts[i])
            db_fail(store, "cannot pack the jobs: out of memory");
    }
}

static void pack_block(struct store *store, double block)
{
    struct packer packer = {.bytes = sqlite3_str_new(store->db)};
    double first_time = UNKNOWN, last_time = UNKNOWN;
    sqlite3_stmt *rows = select_blocks(store, block, block + 1);
    while (db_next(store, rows)) {
        const struct brief_run run = run_of(rows);
        first_time = fmin(first_time, run.first_time);
        last_time = fmax(last_time, run.last_time);
        put_run(store, &packer, &run);
    }
    if (sqlite3_str_errcode(packer.bytes) != SQLITE_OK)
        db_fail(store, "cannot pack the jobs: out of memory");
    sqlite3_stmt *insert = db_query(
        store, "INSERT OR REPLACE INTO job_packs VALUES (?, ?, ?, coalesce(?, x''))",
        DB_VALUES(db_figure(block), db_figure(first_time), db_figure(last_time), db_text(NULL)));
    if (insert &&
        sqlite3_bind_blob(insert, 4, sqlite3_str_value(packer.bytes),
                          sqlite3_str_length(packer.bytes), SQLITE_TRANSIENT) != SQLITE_OK)
        db_fail_from_sqlite(store);
    db_next(store, insert);
    sqlite3_free(sqlite3_str_finish(packer.bytes));
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        free(packer.texts[i]);
}

#define NEXT_BLOCK "(SELECT min(run_id) >> 10 FROM jobs WHERE run_id >= (number + 1) * 1024)"

/* The first from block on that has runs and no pack, or -1. The last block is still filling. */
static double next_unpacked(struct store *store, double block)
{
    static const char sql[] = "WITH RECURSIVE blocks(number) AS (SELECT ? - 1 UNION ALL"
                              " SELECT " NEXT_BLOCK " FROM blocks WHERE number NOT NULL)"
                              " SELECT number + 1 FROM blocks WHERE number >= ?1"
                              " AND number < (SELECT max(run_id) >> 10 FROM jobs)"
                              " AND NOT EXISTS (SELECT 1 FROM job_packs WHERE block = number)";
    return (double)db_run(store, sql, DB_VALUES(db_figure(block))) - 1;
}

void packs_update(struct store *store)
{
    for (double block = next_unpacked(store, 0); block >= 0;) {
        db_script(store, "BEGIN IMMEDIATE");
        for (int i = 0; i < BLOCKS_A_COMMIT && block >= 0; i++) {
            pack_block(store, block);
            block = next_unpacked(store, block + 1);
        }
        db_commit_and_yield(store);
    }
}

/* Changes run into the one at *at, and passes it. Returns false if that is cut short. */
static bool take_run(struct brief_run *run, const char **at, const char *end)
{
    uint32_t mask;
    const char *next = *at + sizeof(mask);
    if (end - *at < (ptrdiff_t)sizeof(mask))
        return false;
    memcpy(&mask, *at, sizeof(mask));
    for (uint32_t left = mask & ((1U << FIRST_FLAG) - 1); left; left &= left - 1) {
        const int field = __builtin_ctz(left);
        if (field < FIRST_TEXT) {
            if (end - next < (ptrdiff_t)sizeof(double))
                return false;
            memcpy(&FIELD(double, run, figures[field]), next, sizeof(double));
            next += sizeof(double);
            continue;
        }
        const char *last = end - next > 1 ? memchr(next + 1, 0, (size_t)(end - next - 1)) : NULL;
        if (!last)
            return false;
        FIELD(const char *, run, texts[field - FIRST_TEXT]) = *next ? next + 1 : NULL;
        next = last + 1;
    }
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        FIELD(bool, run, flags[i]) = mask >> (FIRST_FLAG + i) & 1;
    *at = next;
    return true;
}

struct sweep {
    struct store *store;
    const struct job_filter *filter;
    brief_visit_f *visit;
    void *context;
};

static void offer(const struct sweep *sweep, const struct brief_run *run)
{
    const struct job_filter *filter = sweep->filter;
    if ((!known(filter->from) || run->last_time >= filter->from) &&
        (!known(filter->to) || run->first_time < filter->to) &&
        (!filter->cluster || same(run->cluster, filter->cluster)))
        sweep->visit(sweep->context, run);
}

static void sweep_rows(const struct sweep *sweep, double first_block, double end_block)
{
    sqlite3_stmt *rows = select_blocks(sweep->store, first_block, end_block);
    while (db_next(sweep->store, rows)) {
        const struct brief_run run = run_of(rows);
        offer(sweep, &run);
    }
}

static void sweep_pack(const struct sweep *sweep, const char *at, int size)
{
    struct store *store = sweep->store;
    struct brief_run run = {0};
    for (const char *end = at + size; at < end && !store->failed;) {
        if (take_run(&run, &at, end) && run.state)
            offer(sweep, &run);
        else
            db_fail(store, "job_packs in %s is damaged; \"nomad analyze --full\" makes it anew",
                    store->path);
    }
}

#define IN_PERIOD "(?1 ISNULL OR last_time >= ?1) AND (?2 ISNULL OR first_time < ?2)"

static void sweep_blocks(const struct sweep *sweep)
{
    struct store *store = sweep->store;
    db_script(store, "SAVEPOINT packs");
    sqlite3_stmt *packs = db_query(
        store, "SELECT block, iif(" IN_PERIOD ", runs, NULL) FROM job_packs ORDER BY block",
        DB_VALUES(db_figure(sweep->filter->from), db_figure(sweep->filter->to)));
    double next = -BEYOND_ALL_BLOCKS;
    while (db_next(store, packs)) {
        const double block = sqlite3_column_double(packs, 0);
        if (next < block)
            sweep_rows(sweep, next, block);
        const char *bytes = sqlite3_column_blob(packs, 1);
        if (bytes)
            sweep_pack(sweep, bytes, sqlite3_column_bytes(packs, 1));
        next = block + 1;
    }
    sweep_rows(sweep, next, BEYOND_ALL_BLOCKS);
    db_script(store, "RELEASE packs");
}

/* Every block without a pack is read whole, so there must be no more of those than of use. */
bool packs_cover(struct store *store, const struct job_filter *filter)
{
    return db_run(store,
                  "SELECT total(" IN_PERIOD ") + count(*) > (SELECT max(run_id) >> 10 FROM jobs)"
                  " FROM job_packs",
                  DB_VALUES(db_figure(filter->from), db_figure(filter->to)));
}

bool packs_serve(struct store *store, const struct job_filter *filter)
{
    return list_is_of_everyone(store, filter) && packs_cover(store, filter);
}

void packs_add_period(sqlite3_str *sql, const struct job_filter *filter)
{
    sqlite3_str_appendf(sql,
                        "(WITH RECURSIVE blocks(number) AS (SELECT min(run_id) >> 10 FROM jobs"
                        " UNION ALL SELECT " NEXT_BLOCK " FROM blocks WHERE number NOT NULL)"
                        " SELECT number FROM blocks WHERE NOT EXISTS (SELECT 1 FROM job_packs"
                        " WHERE block = number AND (last_time < %!.17g OR first_time >= %!.17g)))"
                        " CROSS JOIN jobs NOT INDEXED"
                        " ON run_id >= number * 1024 AND run_id < (number + 1) * 1024",
                        known_or(filter->from, -1e300), known_or(filter->to, 1e300));
}

void packs_visit(struct store *store, const struct job_filter *filter, brief_visit_f *visit,
                 void *context)
{
    if (packs_serve(store, filter)) {
        sweep_blocks(&(struct sweep){store, filter, visit, context});
        return;
    }
    sqlite3_stmt *rows = list_select(store, COLUMNS HAS_RECORDS, filter);
    while (db_next(store, rows)) {
        const struct brief_run run = run_of(rows);
        visit(context, &run);
    }
    sqlite3_finalize(rows);
}
