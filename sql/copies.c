#include "config.h"

#include "sql/copies.h"

#include "common/files.h"
#include "common/way.h"
#include "sql/backup.h"
#include "sql/jobrows.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEEN "coalesce(end_time, start_time)"
#define DAY 86400.0
#define KEPT_SECONDS (180 * DAY)
/* A job's figures may come this long after its end. Any that come later wait for the daily copy. */
#define SETTLING_SECONDS 1800.0

struct copier {
    struct store *store;
    const char *folder;
    int dir;
    double now;
};

static void copy_rows(struct store *store, sqlite3_stmt *rows, struct store *copy)
{
    const int count = sqlite3_column_count(rows);
    sqlite3_str *places = sqlite3_str_new(NULL);
    for (int i = 0; i < count; i++)
        sqlite3_str_appendall(places, i ? ", ?" : "?");
    sqlite3_stmt *insert =
        db_prepare(copy, "INSERT INTO jobs VALUES (%s)", sqlite3_str_value(places));
    sqlite3_free(sqlite3_str_finish(places));
    db_script(copy, "BEGIN");
    while (db_next(store, rows)) {
        for (int i = 0; insert && i < count; i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
        db_next(copy, insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    db_script(copy, "COMMIT");
}

/* The file is given away only once it is whole, and is never opened again. */
static int hand_over(int dir, const char *name, uid_t uid, const void *data, size_t size)
{
    char draft[40];
    snprintf(draft, sizeof(draft), ".%s", name);
    unlinkat(dir, draft, 0);
    int fd = openat(dir, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    const bool done = fd >= 0 && files_write_all(fd, data, size) == 0 && fsync(fd) == 0 &&
                      fchown(fd, uid, (gid_t)-1) == 0 && renameat(dir, draft, dir, name) == 0;
    files_close(&fd);
    return done ? 0 : -1;
}

/* Each starts from a new database, in which no page has held another user's rows. */
static void write_copy(const struct copier *copier, const char *name, const struct viewer *viewer)
{
    /* clang-format off */
    static const char sql[] =
        "SELECT * FROM jobs WHERE " JOBROWS_OWN " AND run_id IN ("
        "SELECT run_id FROM jobs WHERE " JOBROWS_OF("?1")
        " UNION ALL SELECT run_id FROM jobs WHERE " JOBROWS_OF("?2") ")"
        " AND +" SEEN " >= ?3 ORDER BY +" SEEN " DESC LIMIT 10000";
    /* clang-format on */
    struct store *store = copier->store;
    struct errtext why;
    struct store *copy = store_open_scratch(name, &why);
    if (!copy) {
        db_fail(store, "%s", why.text);
        return;
    }
    copy_rows(store,
              db_query(store, sql,
                       DB_VALUES(VIEWER_VALUES(viewer), db_figure(copier->now - KEPT_SECONDS))),
              copy);
    size_t size;
    void *data = backup_to_memory(copy, store->path, &size);
    if (db_finish(copy, &why) != 0)
        db_fail(store, "%s", why.text);
    else if (!store->failed &&
             (!data || hand_over(copier->dir, name, (uid_t)viewer->uid, data, size) != 0))
        db_fail(store, "cannot write %s/%s and give it to its user: %s", copier->folder, name,
                strerror(errno));
    free(data);
    store_close(copy);
}

static bool is_current(const struct copier *copier, const char *name, double last_seen)
{
    struct stat status;
    return fstatat(copier->dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (double)status.st_mtime > fmax(last_seen + SETTLING_SECONDS, copier->now - DAY) &&
           (double)status.st_mtime < copier->now + SETTLING_SECONDS;
}

/* user is a row with a name, a uid and a time. */
static void update_one(const struct copier *copier, sqlite3_stmt *user)
{
    const char *owner = db_column_text(user, 0);
    const double uid = db_column_figure(user, 1);
    const struct passwd *account = owner                           ? getpwnam(owner)
                                   : uid >= 0 && uid <= UINT32_MAX ? getpwuid((uid_t)uid)
                                                                   : NULL;
    if (!account)
        return;
    struct viewer viewer = {.uid = account->pw_uid};
    snprintf(viewer.name, sizeof(viewer.name), "%s", account->pw_name);
    char name[32];
    snprintf(name, sizeof(name), "%.0f.db", viewer.uid);
    if (!is_current(copier, name, db_column_figure(user, 2)))
        write_copy(copier, name, &viewer);
}

static int open_folder(const char *folder, struct errtext *err)
{
    const bool is_new = way_check(folder, err) == 0 && mkdir(folder, 0755) == 0;
    const int dir = way_open_folder(folder, false, err);
    if (dir < 0)
        return errtext_set(err, "cannot open the history_dir %s: %s", folder, err->text);
    struct stat status;
    if (fstat(dir, &status) != 0 || status.st_uid != geteuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH))) {
        close(dir);
        return errtext_set(err, "the history_dir %s must be root's, and writable by no one else",
                           folder);
    }
    if (is_new)
        fchmod(dir, 0755);
    return dir;
}

int copies_update(struct store *store, const char *folder, double now, struct errtext *err)
{
    static const char users[] = "SELECT user_name, uid, max(" SEEN ") FROM jobs WHERE " SEEN " >= ?"
                                " GROUP BY " JOBROWS_OWNER " ORDER BY 3 DESC";
    struct copier copier = {store, folder, open_folder(folder, err), now};
    if (copier.dir < 0)
        return -1;
    sqlite3_stmt *rows = db_query(store, users, DB_VALUES(db_figure(now - KEPT_SECONDS)));
    while (db_next(store, rows))
        update_one(&copier, rows);
    files_close(&copier.dir);
    return db_finish(store, err);
}

struct store *copies_open_own(const char *folder)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof(path), "%s/%u.db", folder, (unsigned)geteuid());
    struct errtext ignored;
    return store_open(path, STORE_READ, &ignored);
}
