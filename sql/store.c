/* store.c - opening and closing the database. */
#include "config.h"

#include "common/cause.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/way.h"
#include "sql/foreign.h"
#include "sql/migrate.h"
#include "sql/older.h"
#include "sql/privacy.h"
#include "sql/recall/recall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* SQLite would create the file readable by all. */
static int create_if_missing(const char *path, struct errtext *err)
{
    if (access(path, F_OK) == 0)
        return 0;
    int fd = -1;
    if (files_make_parents(path, 0755) == 0)
        fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return errtext_set(err, "cannot create %s: %s", path, strerror(errno));
    close(fd);
    return 0;
}

static int check_file(const char *path, bool writing, struct errtext *err)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return errtext_set(err, "%s is not a plain file, so it cannot be the database", path);
    /* SQLite would take it for empty, and overwrite it. */
    if (exists && status.st_size == 1)
        return errtext_set(err, DB_NOT_A_DATABASE, path);
    if (exists && foreign_refuse_file(path, err) != 0)
        return -1;
    if (eaccess(path, writing ? R_OK | W_OK : R_OK) == 0)
        return 0;
    if (errno == ENOENT)
        return errtext_set(err,
                           "there is no database at %s; --db names another, such as the site's, "
                           "and \"nomad collect --once\" creates one, unless this host sends to a "
                           "hub",
                           path);
    return errtext_set(err, "cannot %s the database %s: %s", writing ? "write to" : "read", path,
                       strerror(errno));
}

static void choose_journal(struct store *store)
{
    /* WAL needs memory that all the database's users share, which hosts cannot. */
    const char *pragma = files_is_on_network(store->path) ? "PRAGMA journal_mode = DELETE"
                                                          : "PRAGMA journal_mode = WAL";
    /* A change of mode does not wait for a lock by itself. */
    const double deadline = clock_now() + DB_BUSY_SECONDS;
    int code;
    while ((code = sqlite3_exec(store->db, pragma, NULL, NULL, NULL)) == SQLITE_BUSY &&
           clock_now() < deadline)
        clock_sleep(0.01);
    if (code != SQLITE_OK)
        db_fail_from_sqlite(store);
}

static void prepare_to_write(struct store *store)
{
    /* Closing would otherwise fold the WAL into a database that turns out not to be ours. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    migrate_apply(store);
    if (store->failed)
        return;
    privacy_restore(store->path);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    choose_journal(store);
    /* A reader that may not write to the directory needs the WAL's files to be there. With a size
     * limit, the WAL is emptied on closing. */
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    db_script(store, "PRAGMA journal_size_limit = 16777216");
    /* A record's file is deleted after its commit, so the commit must outlast a power cut. */
    db_script(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                     "PRAGMA temp_store = MEMORY;"
                     "CREATE TEMP TABLE changed_runs (run_id INTEGER PRIMARY KEY)");
}

static void prepare_to_read(struct store *store)
{
    if (migrate_require(store) < migrate_latest())
        older_fill_in(store);
}

static struct store *open_file(const char *path, enum store_access access, struct errtext *err)
{
    const bool writing = access == STORE_WRITE;
    if (way_check(path, err) != 0) {
        errtext_set(err, "cannot open %s: %s", path, err->text);
        return NULL;
    }
    if ((writing && create_if_missing(path, err) != 0) || check_file(path, writing, err) != 0)
        return NULL;
    /* An absolute path is never taken for ":memory:" or a URI. */
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        errtext_set(err, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    struct store *store =
        db_open(real, real, writing ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, err);
    if (!store)
        return NULL;
    if (writing)
        prepare_to_write(store);
    else
        prepare_to_read(store);
    if (db_finish(store, err) == 0)
        return store;
    store_close(store);
    return NULL;
}

struct store *store_open(const char *path, enum store_access access, struct errtext *err)
{
    struct store *store = open_file(path, access, err);
    if (!store)
        cause_note(CAUSE_SITE);
    return store;
}

struct store *store_open_scratch(const char *name, struct errtext *err)
{
    struct store *store = db_open(name, ":memory:", SQLITE_OPEN_READWRITE, err);
    if (!store)
        return NULL;
    migrate_apply(store);
    db_script(store, "PRAGMA temp_store = MEMORY;"
                     "CREATE TEMP TABLE changed_runs (run_id INTEGER PRIMARY KEY)");
    if (db_finish(store, err) == 0)
        return store;
    store_close(store);
    return NULL;
}

bool store_is_scratch(const struct store *store)
{
    const char *file = sqlite3_db_filename(store->db, "main");
    return !file || !*file;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    db_forget_inserts(store);
    recall_destroy(store->recall);
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}

bool store_is_owned_by(const struct store *store, uid_t uid)
{
    struct stat status;
    return stat(store->path, &status) == 0 && status.st_uid == uid;
}
