/* sensors.h - the node's meters of energy, power and temperature: RAPL, Cray's pm_counters and
 * hwmon. Finding one opens its file but does not read it. */
#ifndef SENSORS_H
#define SENSORS_H

#include "probes/probe.h"

enum sensor_unit { SENSOR_JOULES, SENSOR_WATTS, SENSOR_CELSIUS };
enum { SENSORS_MAX = 1024 };
/* No zone draws more, so a counter cannot wrap twice in less than its range over this. */
#define RAPL_MOST_WATTS 1000.0

#define SENSOR_LABELS                                                                              \
    {                                                                                              \
        "chip", "device", "sensor"                                                                 \
    }

struct sensor {
    char chip[32];   /* "rapl", "cray", or hwmon's name for it */
    char device[32]; /* "intel-rapl:0:0", "pm_counters", "hwmon3" */
    char name[48];   /* "dram", "cpu_energy", "temp1" */
    char label[48];  /* what the hardware calls it, or else its name */
    enum sensor_unit unit;
    double wrap_joules; /* where it starts again from 0, or UNKNOWN */
    bool counted;       /* see sensors_find_power() */

    char *path;
    int fd;
    double per_unit;
};

struct sensors {
    struct sensor *items;
    size_t count;
    bool denied; /* one was left out for lack of permission */
    const char *wanted_chips;
};

/* Each adds to a list that began zeroed. */
void sensors_add_rapl(struct sensors *sensors);
void sensors_add_cray(struct sensors *sensors, enum sensor_unit unit);
/* Of the chips whose names match an extended shell pattern. */
void sensors_add_hwmon(struct sensors *sensors, enum sensor_unit unit, const char *chips);
void sensors_clear(struct sensors *sensors);
/* Keep only those that are counted. */
void sensors_prune(struct sensors *sensors);
/* In its unit, or UNKNOWN. */
double sensor_read(struct sensor *sensor);
/* Pass on a row under SENSOR_LABELS. */
void sensor_report(const struct sensor *sensor, const struct probe_sink *sink,
                   const double *values);

/* Find the meters of energy and power, and mark as counted the best set that measures no part of
 * the node twice. Unless `all`, the search stops at that set. Returns its name, or NULL. */
const char *sensors_find_power(struct sensors *sensors, bool all);
const char *sensors_why_no_power(const struct sensors *sensors);

#endif
