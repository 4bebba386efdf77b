#include "tests/fuzz/support/fuzz.h"

#include "common/text.h"

void fuzz_one(char *text, size_t size)
{
    char shown[32];
    const int max_columns = 2 + (int)(size % 40);
    REQUIRE(text_for_display(shown, sizeof(shown), text, max_columns, size % 3) <= max_columns);
    for (const char *c = shown; *c; c++)
        REQUIRE((unsigned char)*c >= ' ' && *c != 0x7f);
    text_repair(text);
    REQUIRE(!strchr(text, '\xff'));
}
