/* Each line of the input, TABLE COLUMN VALUE, changes a made-up site of the Python NØMAD. */
#include "tests/fuzz/support/fuzz.h"

#include "collector/python/history.h"
#include "tests/fuzz/support/database.h"

static struct store *open_site(void)
{
    static char script[16 << 10];
    if (!*script) {
        FILE *file = fopen(FIXTURES "/python-site.sql", "r");
        REQUIRE(file && fread(script, 1, sizeof(script) - 1, file) > 0 && feof(file));
        fclose(file);
    }
    struct store *site = db_open("site", ":memory:", SQLITE_OPEN_READWRITE, &(struct errtext){0});
    REQUIRE(site);
    db_script(site, script);
    return site;
}

static void change(struct store *site, char *line)
{
    const char *table = strsep(&line, " "), *column = strsep(&line, " ");
    if (column)
        db_scriptf(site, "UPDATE OR IGNORE \"%w\" SET \"%w\" = %Q", table, column, line);
    db_finish(site, &(struct errtext){0});
}

/* No value in the old database may stop the import. */
void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct legacy source = {.store = open_site()};
    while (text)
        change(source.store, strsep(&text, "\n"));
    struct store *store = fuzz_empty_store();
    cJSON *report = history_run(&source, store, &(struct history_plan){NULL, "alpha", "head"});
    struct errtext err;
    REQUIRE(db_finish(store, &err) == 0 && json_first(report, "tables"));
    cJSON_Delete(report);
    legacy_close(&source);
}
