#include "tests/fuzz/support/fuzz.h"

#include "common/units.h"

void fuzz_one(char *text, size_t size)
{
    (void)size;
    const double start = units_parse_date(text, false), end = units_parse_date(text, true);
    REQUIRE(known(start) == known(end) && !(end < start));
}
