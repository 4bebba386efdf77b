#include "config.h"

#include "probes/machine/machine.h"
#include "probes/machine/sensors.h"

static const struct column columns[] = {
    {"temperature_celsius", "celsius", GAUGE, .help = "The sensor's reading"},
};

static void hwmon_close(void *state)
{
    sensors_clear(state);
    free(state);
}

static void *hwmon_open(struct errtext *why_not)
{
    struct sensors *sensors = calloc(1, sizeof(*sensors));
    if (!sensors) {
        errtext_set(why_not, "out of memory");
        return NULL;
    }
    sensors_add_hwmon(sensors, SENSOR_CELSIUS, "*");
    sensors_add_cray(sensors, SENSOR_CELSIUS);
    if (sensors->count > 0)
        return sensors;
    errtext_set(why_not, "no temperature sensor");
    hwmon_close(sensors);
    return NULL;
}

static int hwmon_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    (void)err;
    const struct sensors *sensors = state;
    for (size_t i = 0; i < sensors->count; i++) {
        const double celsius = sensor_read(&sensors->items[i]);
        sensor_report(&sensors->items[i], sink, &celsius);
    }
    return 0;
}

const struct probe hwmon_probe = {
    .table = {"hwmon", TABLE_COLUMNS(columns), SENSOR_LABELS, "The node's temperatures"},
    .source = "/sys/class/hwmon and /sys/cray/pm_counters",
    .tried = TRIED_ON_CAPTURES,
    .open = hwmon_open,
    .read = hwmon_read,
    .close = hwmon_close,
};
