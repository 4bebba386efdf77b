/* The input stands for an argument in plugstack.conf, and for a job's LD_PRELOAD. */
#include "tests/fuzz/support/fuzz.h"

#include "common/install.h"
#include "common/preload.h"
#include "common/site.h"

#define LIBRARY "/opt/" INSTALLED_PMPI

void fuzz_one(char *text, size_t size)
{
    (void)size;
    static struct site site;
    site_init(&site);
    site_take_argument(&site, text);
    REQUIRE(*site.spool == '/' && *site.service_user);
    REQUIRE(site.wait_seconds > 0 && site.wait_seconds <= 20 && site.default_mode != MODE_FULL);

    static char list[PRELOAD_MAX_TEXT], again[PRELOAD_MAX_TEXT];
    if (!preload_compose(list, LIBRARY, text))
        return;
    REQUIRE(after_prefix(list, LIBRARY));
    REQUIRE(preload_compose(again, LIBRARY, list) && strlen(again) <= strlen(list));
}
