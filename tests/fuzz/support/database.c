#include "tests/fuzz/support/fuzz.h"

#include "tests/fuzz/support/database.h"

struct store *fuzz_empty_store(void)
{
    static struct store *empty, *store;
    struct errtext err;
    if (!store) {
        empty = store_open_scratch("empty", &err);
        store = store_open_scratch("fuzz", &err);
    }
    REQUIRE(empty && store);
    db_forget_inserts(store);
    sqlite3_backup *copy = sqlite3_backup_init(store->db, "main", empty->db, "main");
    REQUIRE(copy && sqlite3_backup_step(copy, -1) == SQLITE_DONE);
    sqlite3_backup_finish(copy);
    return store;
}
