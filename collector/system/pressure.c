#include "config.h"

#include "collector/system/derived.h"
#include "collector/system/system.h"
#include "probes/machine/machine.h"

/* In the probe's order. */
static const struct column columns[PRESSURE_COLUMNS] = {
    {"cpu_some", "share", GAUGE, .help = "Some task waited for a CPU"},
    {"memory_some", "share", GAUGE, .help = "Some task waited for memory"},
    {"memory_full", "share", GAUGE, .help = "All that were not idle waited for memory"},
    {"io_some", "share", GAUGE, .help = "Some task waited for I/O"},
    {"io_full", "share", GAUGE, .help = "All that were not idle waited for I/O"},
};

static const struct table table = {"pressure", TABLE_COLUMNS(columns),
                                   .help = "Shares of the time in which the node's tasks stalled"};

static bool derive_shares(const struct table *raw, const struct change *change, double *values)
{
    derive_rates(raw, change, values);
    for (size_t i = 0; i < PRESSURE_COLUMNS; i++)
        values[i] = values[i] > 1 ? 1 : values[i];
    return true;
}

const struct gatherer pressure_gatherer = {
    .name = "pressure",
    .tables = SYSTEM_TABLES(&table),
    .has_rates = true,
    .probe = &pressure_probe,
    .derive = derive_shares,
    .open = derived_open,
    .gather = derived_gather,
    .close = derived_close,
};
