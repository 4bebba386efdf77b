#include "config.h"

#include "sql/migrate.h"

#include "sql/migrations.inc"

enum { LATEST = ARRAY_SIZE(migrations) };

/* 0 for an empty database. Call inside a transaction, so that the answers belong together. */
static int64_t read_version(struct store *store)
{
    const int64_t application = db_run(store, "PRAGMA application_id", NULL);
    const int64_t version = db_run(store, "PRAGMA user_version", NULL);
    const bool empty = application == 0 && version == 0 &&
                       db_run(store, "SELECT count(*) FROM sqlite_master", NULL) == 0;
    if (!empty && (application != APPLICATION_ID || version < 1))
        db_fail(store, "%s is another program's database; name another with --db", store->path);
    else if (version > LATEST)
        db_fail(store, "%s needs a newer nomad: its schema is version %lld, and this reads %d",
                store->path, (long long)version, LATEST);
    return version;
}

static int64_t peek_version(struct store *store)
{
    db_script(store, "BEGIN");
    const int64_t version = read_version(store);
    db_script(store, "COMMIT");
    return version;
}

void migrate_require(struct store *store)
{
    const int64_t version = peek_version(store);
    if (version < LATEST)
        db_fail(store, "%s %s; \"nomad collect --once\" brings it up to date", store->path,
                version == 0 ? "is empty" : "has an older schema");
}

void migrate_apply(struct store *store)
{
    if (peek_version(store) == LATEST)
        return;
    db_script(store, "BEGIN IMMEDIATE");
    /* Another process may have done the work while this one waited for the lock. */
    for (int64_t version = read_version(store); !store->failed && version < LATEST; version++)
        db_script(store, migrations[version]);
    char stamp[96];
    snprintf(stamp, sizeof(stamp), "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, LATEST);
    db_script(store, stamp);
    db_script(store, "COMMIT");
}
