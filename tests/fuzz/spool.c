#include "tests/fuzz/support/fuzz.h"

#include "common/spool.h"

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct spool_name name;
    if (spool_parse_name(&name, text) == 0)
        REQUIRE(*name.job && after_prefix(text, name.job) && *name.node && strstr(text, name.node));
}
