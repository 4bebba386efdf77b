/* The input is a run's packed rows, whose labels a site probe may fill with anything. */
#include "tests/fuzz/support/fuzz.h"

#include "collector/metrics/exposition.h"

static void check_line(const char *line)
{
    size_t quotes = 0;
    for (const char *c = line; *c; c++) {
        quotes += *c == '"';
        c += *c == '\\' && c[1];
    }
    REQUIRE(after_prefix(line, "# ") || (after_prefix(line, "nomad_") && quotes % 2 == 0));
}

void fuzz_one(char *text, size_t size)
{
    const struct batch run = {.facts = {.kind = BATCH_RUN},
                              .collector = "site",
                              .cluster = "alpha",
                              .node = "n1",
                              .note = "",
                              .rows = {text, size}};
    struct exposition exposition = {0};
    struct bytes page = {0};
    exposition_add(&exposition, &run);
    if (exposition_finish(&exposition, &page) && page.size > 0) {
        REQUIRE(page.data[page.size - 1] == '\n' && !memchr(page.data, '\0', page.size));
        page.data[page.size - 1] = '\0';
        for (char *rest = page.data; rest;)
            check_line(strsep(&rest, "\n"));
    }
    bytes_clear(&page);
}
