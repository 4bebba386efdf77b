/* The input is a parcel, as the hub's storer gets it. */
#include "tests/fuzz/support/fuzz.h"

#include "collector/hub/unpack.h"
#include "collector/tree/line.h"
#include "collector/tree/parcel.h"
#include "sql/derive.h"
#include "sql/revisit.h"
#include "tests/fuzz/support/database.h"

/* A parcel that failed the transaction would be tried for ever, ahead of all others. */
void fuzz_one(char *text, size_t size)
{
    const struct span line = {text, size};
    struct errtext err;
    cJSON *parcel = line_check(line, &err) == 0 ? line_parse(line) : NULL;
    if (parcel && parcel_check(parcel, &err) == 0) {
        struct store *store = fuzz_empty_store();
        struct hub hub = {.cluster = "home", .intake.store = store, .now = 1798582800};
        revisit_prepare(store);
        db_script(store, "BEGIN");
        unpack_parcel(&hub, parcel);
        while (derive_each_changed_run(store, &err) != 0)
            continue;
        revisit_jobs(store);
        db_script(store, "COMMIT");
        REQUIRE(db_finish(store, &err) == 0);
        bytes_clear(&hub.rows);
        bytes_clear(&hub.intake.declared);
    }
    cJSON_Delete(parcel);
}
