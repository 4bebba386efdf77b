/* The input is two successive states of every kernel file, with a form feed between. */
#include "tests/fuzz/support/root.h"

#include "collector/source.h"
#include "collector/system/volumes.h"

#include <stdio.h>
#include <unistd.h>

static void check_row(void *context, const struct table *table, double seconds,
                      const char *const labels[], const double *values)
{
    (void)context;
    REQUIRE(!known(seconds) || seconds == 10);
    for (size_t i = 0; i < table_label_count(table); i++)
        REQUIRE(labels[i]);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        REQUIRE(!(same(column->unit, "share") && (values[i] < 0 || values[i] > 1)));
        REQUIRE(!(strstr(column->name, "_per_second") && values[i] < 0));
    }
}

void fuzz_one(char *text, size_t size)
{
    static const struct settings settings;
    static const struct row_sink sink = {check_row, NULL};
    char mountinfo[32];
    snprintf(mountinfo, sizeof(mountinfo), "proc/%d/mountinfo", getpid());
    const char *const paths[] = {"proc/stat",         "proc/meminfo",         "proc/vmstat",
                                 "proc/loadavg",      "proc/diskstats",       "proc/interrupts",
                                 "proc/net/dev",      "proc/self/mountstats", mountinfo,
                                 "proc/pressure/cpu", "proc/pressure/io"};
    root_link(paths, ARRAY_SIZE(paths));
    const char *feed = memchr(text, '\f', size);
    const size_t first = feed ? (size_t)(feed - text) : size, second = feed ? first + 1 : 0;
    struct errtext err;
    const struct gatherer *gatherer;
    for (size_t i = 0; (gatherer = gatherer_at(i)); i++) {
        if (gatherer->may_wait)
            continue;
        root_set_input(text, first);
        void *state = gatherer->open(gatherer, &settings, &err);
        if (!state)
            continue;
        gatherer->gather(state, 0, &sink, &err);
        root_set_input(text + second, size - second);
        gatherer->gather(state, 10, &sink, &err);
        gatherer->close(state);
    }
    struct volumes volumes;
    volumes_find(&volumes, NULL, 0, &err);
    for (size_t i = 1; i < volumes.count; i++)
        REQUIRE(!same(volumes.items[i - 1].mount.point, volumes.items[i].mount.point));
    volumes_clear(&volumes);
}
