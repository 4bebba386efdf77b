#include "tests/fuzz/support/fuzz.h"

#include "common/request.h"
#include "common/run.h"

static void try_request(const char *text)
{
    struct request request, again;
    struct errtext err;
    if (request_parse(&request, text, &err) != 0)
        return;
    REQUIRE(request.interval == 0 || (request.interval >= 0.1 && request.interval <= 3600));
    char formatted[REQUEST_MAX_TEXT];
    request_format(&request, formatted);
    REQUIRE(request_parse(&again, formatted, &err) == 0);
    REQUIRE(again.mode == request.mode && again.mpi == request.mpi);
    REQUIRE(same(again.tag, request.tag) && same(again.out, request.out));
}

static void try_run(const char *text)
{
    struct run run;
    if (run_parse(&run, text) != 0)
        return;
    char formatted[RUN_MAX_TEXT];
    run_format(&run, formatted);
    REQUIRE(after_prefix(text, formatted));
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    try_request(text);
    try_run(text);
}
