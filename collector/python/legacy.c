#include "config.h"

#include "collector/python/legacy.h"
#include "sql/foreign.h"
#include "sql/migrate.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { HEADER_BYTES = 100, HEADER_JOURNAL_AT = 18, JOURNAL_WAL = 2 };

static int read_header(const char *path, char header[HEADER_BYTES], struct errtext *err)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    const bool whole = fread(header, HEADER_BYTES, 1, in) == 1;
    fclose(in);
    if (whole && memcmp(header, "SQLite format 3", 16) == 0)
        return 0;
    return errtext_set(err,
                       "%s is not an SQLite database; unpack it if it is compressed, or load it "
                       "with sqlite3 if it is a dump",
                       path);
}

static int connect_to(struct legacy *source, const char *path, struct errtext *err)
{
    char real[PATH_MAX], wal[PATH_MAX + 4], header[HEADER_BYTES] = "";
    if (!realpath(path, real) || stat(real, &source->opened) != 0)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(source->opened.st_mode))
        return errtext_set(err, "%s is not a plain file", path);
    if (read_header(path, header, err) != 0)
        return -1;
    /* To lock it, SQLite would make a WAL that the file's owner might not be able to write. */
    snprintf(wal, sizeof(wal), "%s-wal", real);
    source->unlocked = header[HEADER_JOURNAL_AT] == JOURNAL_WAL && access(wal, F_OK) != 0;
    source->store = source->unlocked ? foreign_open_as_it_lies(real, err)
                                     : db_open(real, real, SQLITE_OPEN_READONLY, err);
    return source->store ? 0 : -1;
}

int legacy_open(struct legacy *source, const char *path, struct errtext *err)
{
    *source = (struct legacy){0};
    if (connect_to(source, path, err) != 0)
        return -1;
    struct store *store = source->store;
    if (migrate_is_ours(store))
        db_fail(store, "%s is this nomad's database already, and needs no import; --db names it",
                path);
    else if (!foreign_is_python(store))
        db_fail(store, "%s has none of the Python nomad's tables", path);
    source->is_hub = db_run(store,
                            "SELECT 1 FROM sqlite_master WHERE type = 'table'"
                            " AND name IN ('jobs', 'filesystems', 'node_state', 'iostat_cpu',"
                            " 'gpu_stats', 'cluster_usage') AND sql LIKE '%source_site%'",
                            NULL);
    if (db_finish(store, err) == 0)
        return 0;
    legacy_close(source);
    return -1;
}

void legacy_close(struct legacy *source)
{
    store_close(source->store);
    source->store = NULL;
}

void legacy_check_unchanged(struct legacy *source)
{
    struct stat now;
    if (source->unlocked && stat(source->store->path, &now) == 0 &&
        now.st_ino == source->opened.st_ino &&
        (now.st_mtim.tv_sec != source->opened.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != source->opened.st_mtim.tv_nsec))
        db_fail(source->store, "%s was written while it was read; run the import again",
                source->store->path);
}

static bool has_column(struct legacy *source, const char *table, const char *column)
{
    return db_run(source->store,
                  "SELECT 1 FROM sqlite_master AS m, pragma_table_info(?1) AS c"
                  " WHERE m.name = ?1 AND m.type = 'table' AND c.name = ?2",
                  DB_VALUES(db_text(table), db_text(column)));
}

enum input_kind { INPUT_TEXT, INPUT_FIGURE, INPUT_TIME };

static void append_input(sqlite3_str *sql, const char *value, const char *name,
                         enum input_kind kind)
{
    if (kind == INPUT_FIGURE)
        sqlite3_str_appendf(sql,
                            ", CASE WHEN CAST(%s AS REAL) = %s THEN CAST(%s AS REAL) END AS %s",
                            value, value, value, name);
    else
        sqlite3_str_appendf(sql, ", %s AS %s", value, name);
    /* Its times are local, and say so nowhere. */
    if (kind == INPUT_TIME)
        sqlite3_str_appendf(sql,
                            ", CASE WHEN %s GLOB '2[01][0-9][0-9]-*' THEN"
                            " round((julianday(%s, 'utc') - 2440587.5) * 86400, 3) END AS %s_epoch",
                            value, value, name);
}

static void append_inputs(struct legacy *source, sqlite3_str *sql, const char *table,
                          const char *names, enum input_kind kind)
{
    while (names && *names) {
        char name[64];
        const size_t length = strcspn(names, " ");
        snprintf(name, sizeof(name), "%.*s", (int)length, names);
        append_input(sql, has_column(source, table, name) ? name : "NULL", name, kind);
        names += length + (names[length] != '\0');
    }
}

char *legacy_select(struct legacy *source, const struct inputs *inputs)
{
    const char *table = inputs->table;
    const bool exists =
        db_run(source->store, "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table'",
               DB_VALUES(db_text(table)));
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "(SELECT %s AS row, %s AS site", exists ? "rowid" : "NULL",
                        has_column(source, table, "source_site") ? "source_site" : "NULL");
    append_inputs(source, sql, table, inputs->texts, INPUT_TEXT);
    append_inputs(source, sql, table, inputs->figures, INPUT_FIGURE);
    append_inputs(source, sql, table, inputs->times, INPUT_TIME);
    sqlite3_str_appendf(sql, exists ? " FROM \"%w\")" : " WHERE 0)", table);
    char *text = sqlite3_str_finish(sql);
    if (!text)
        db_fail(source->store, "out of memory");
    return text;
}
