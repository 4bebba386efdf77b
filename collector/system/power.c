#include "config.h"

#include "collector/system/derived.h"
#include "collector/system/system.h"
#include "probes/machine/machine.h"
#include "probes/machine/sensors.h"

static const struct column columns[] = {
    {"power_watts", "watts", GAUGE,
     .help = "An energy meter's mean over the interval, or a power meter's reading"},
    {"counted", "count", GAUGE,
     .help = "1 for the meters that add up to the node's figure; the rest overlap them"},
};

static const struct table table = {"power", TABLE_COLUMNS(columns), SENSOR_LABELS,
                                   "The node's energy and power meters"};

static double mean_watts(const struct change *change)
{
    const double wrap = change->values[POWER_WRAP];
    const double most_joules = change->seconds * RAPL_MOST_WATTS;
    if (!change->before || !known(wrap))
        return change_rate(change, POWER_JOULES);
    /* In that long it could have gone round unseen. */
    if (most_joules > wrap)
        return UNKNOWN;
    const double gain = change->values[POWER_JOULES] - change->before[POWER_JOULES];
    const double joules = gain < 0 ? gain + wrap : gain;
    /* A reset looks like a wrap, but for the power that it implies. */
    return joules >= 0 && joules <= most_joules ? ratio(joules, change->seconds) : UNKNOWN;
}

static bool derive_meter(const struct table *raw, const struct change *change, double *values)
{
    (void)raw;
    values[0] = known_or(change->values[POWER_WATTS], mean_watts(change));
    values[1] = change->values[POWER_COUNTED];
    return true;
}

const struct gatherer power_gatherer = {
    .name = "power",
    .tables = SYSTEM_TABLES(&table),
    .may_wait = true,
    .has_rates = true,
    .probe = &power_probe,
    .derive = derive_meter,
    .open = derived_open,
    .gather = derived_gather,
    .close = derived_close,
};
