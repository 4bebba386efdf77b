#include "tests/fuzz/support/fuzz.h"

#include "reporter/render/job_text.h"

static void check(const cJSON *document, bool utf8, size_t max_rows)
{
    char *text = job_text(document, utf8, max_rows);
    REQUIRE(text && after_prefix(text, "nomad: "));
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        REQUIRE(*c == '\n' || (*c >= ' ' && *c != 0x7f));
        /* U+0080 to U+009F are controls too. */
        REQUIRE(utf8 ? c[0] != 0xc2 || c[1] >= 0xa0 : *c < 0x80);
    }
    free(text);
}

void fuzz_one(char *text, size_t size)
{
    cJSON *document = cJSON_ParseWithLength(text, size);
    check(document, false, JOB_TEXT_ROWS);
    check(document, true, size % 3);
    cJSON_Delete(document);
}
