#include "config.h"

#include "probes/machine/machine.h"
#include "probes/machine/sensors.h"

#include <fnmatch.h>

/* Sets of meters that do not overlap, the best first. A RAPL package holds its core and uncore
 * zones but not its dram; psys holds the packages; intel-rapl-mmio is the same meters again. */
static const struct choice {
    const char *method, *chip, *device, *label;
    bool only_first;
} choices[] = {
    {"Cray pm_counters: the whole node", "cray", "*", "energy", false},
    {"RAPL: processors and memory", "rapl", "!(*mmio*)", "@(package*|dram)", false},
    {"RAPL: the platform", "rapl", "*", "psys", true},
    {"RAPL: processors and memory", "rapl", "*", "@(package*|dram)", false},
    {"hwmon: the Grace modules", "power_meter", "*", "Module Power Socket*", false},
    {"hwmon: the Grace processors", "power_meter", "*", "Grace Power Socket*", false},
    {"hwmon: the ACPI power meter", "power_meter", "*", "!(* Power Socket*)", true},
    {"hwmon: processors", "amd_energy", "*", "Esocket*", false},
    {"hwmon: processors", "amd_hsmp_hwmon", "*", "*", false},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *choose(struct sensors *sensors)
{
    for (const struct choice *choice = choices; choice < choices + ARRAY_SIZE(choices); choice++) {
        bool any = false, any_dram = false;
        for (size_t i = 0; i < sensors->count; i++) {
            struct sensor *sensor = &sensors->items[i];
            sensor->counted = !(any && choice->only_first) && same(choice->chip, sensor->chip) &&
                              matches(choice->device, sensor->device) &&
                              matches(choice->label, sensor->label);
            any |= sensor->counted;
            any_dram |= sensor->counted && same(sensor->label, "dram");
        }
        if (any)
            return strstr(choice->label, "dram") && !any_dram ? "RAPL: processors" : choice->method;
    }
    return NULL;
}

const char *sensors_find_power(struct sensors *sensors, bool all)
{
    sensors_add_cray(sensors, SENSOR_JOULES);
    sensors_add_rapl(sensors);
    if (all)
        sensors_add_cray(sensors, SENSOR_WATTS);
    if (all || !choose(sensors)) {
        sensors_add_hwmon(sensors, SENSOR_JOULES, all ? "*" : "amd_energy");
        sensors_add_hwmon(sensors, SENSOR_WATTS, all ? "*" : "@(power_meter|amd_hsmp_hwmon)");
    }
    return choose(sensors);
}

const char *sensors_why_no_power(const struct sensors *sensors)
{
    return sensors->denied ? "only root may read the energy counters"
                           : "no RAPL, Cray pm_counters or hwmon power meter";
}

static const struct column columns[] = {
    [POWER_JOULES] = {"energy_joules", "joules", COUNTER, .help = "An energy meter's reading"},
    [POWER_WATTS] = {"power_watts", "watts", GAUGE, .help = "A power meter's reading"},
    [POWER_WRAP] = {"wrap_joules", "joules", GAUGE, .help = "Where the energy starts again from 0"},
    [POWER_COUNTED] =
        {"counted", "count", GAUGE,
         .help = "1 for the meters that add up to the node's figure; the rest overlap them"},
};

static void power_close(void *state)
{
    sensors_clear(state);
    free(state);
}

static void *power_open(struct errtext *why_not)
{
    struct sensors *sensors = calloc(1, sizeof(*sensors));
    if (!sensors) {
        errtext_set(why_not, "out of memory");
        return NULL;
    }
    sensors_find_power(sensors, true);
    if (sensors->count > 0)
        return sensors;
    errtext_set(why_not, "%s", sensors_why_no_power(sensors));
    power_close(sensors);
    return NULL;
}

static int power_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    (void)err;
    const struct sensors *sensors = state;
    for (size_t i = 0; i < sensors->count; i++) {
        struct sensor *sensor = &sensors->items[i];
        double values[] = {UNKNOWN, UNKNOWN, sensor->wrap_joules, sensor->counted};
        values[sensor->unit == SENSOR_WATTS] = sensor_read(sensor);
        sensor_report(sensor, sink, values);
    }
    return 0;
}

const struct probe power_probe = {
    .table = {"power", TABLE_COLUMNS(columns), SENSOR_LABELS, "The node's energy and power meters"},
    .source = "/sys/class/powercap, /sys/cray/pm_counters and /sys/class/hwmon",
    .tried = TRIED_ON_CAPTURES,
    .open = power_open,
    .read = power_read,
    .close = power_close,
};
