/* power.c - the energy that the node used during the job, and how hot its processors became. */
#include "config.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/run.h"
#include "probes/machine/machine.h"
#include "probes/machine/processors.h"
#include "probes/machine/sensors.h"
#include "sampler/watch/watch.h"

#include <fnmatch.h>
#include <unistd.h>

/* Fine readings of RAPL give away what other users' programs compute, which is why only root may
 * read it. Nothing, not even a step's start or end, makes us read sooner than this. */
#define MIN_SPACING 1.0
#define MAX_SPACING 30.0
/* A meter of watts may ask the node's management controller, and so is read by a child. */
#define CHILD_SPACING 5.0
/* Two readings of watts that lie further apart, as between steps, say nothing of the time between.
 */
#define MAX_WATTS_GAP 300.0

#define PROCESSOR_CHIPS "@(coretemp|k10temp|zenpower|cpu_thermal)"
#define PROCESSOR_LABELS "!(Core *|Tccd*)"

struct account {
    double raw, read_at;
    double joules, seconds; /* that the joules cover */
    double watts;           /* lately */
};

struct power {
    struct sensors meters, thermometers;
    const char *method;
    struct account *accounts; /* one for each meter */
    struct child reader;
    double read_at, allowed_at, ended_at;
    double celsius, peak_celsius, peak_watts;
};

static struct sensors prepared;
static const char *prepared_method;
static bool is_prepared;

static const struct column plot_columns[] = {
    {"energy_joules", "joules", COUNTER, .help = "The sum of the node's meters"},
    {"temperature_celsius", "celsius", GAUGE, .help = "The hottest of its processors"},
};
static const struct table plot_table = {"power", TABLE_COLUMNS(plot_columns),
                                        .help = "The whole node's energy and heat"};

static void power_prepare(void)
{
    prepared_method = sensors_find_power(&prepared, false);
    sensors_prune(&prepared);
    is_prepared = true;
}

/* One for each package: reading a core's would interrupt that core. */
static void find_thermometers(struct sensors *sensors)
{
    sensors_add_cray(sensors, SENSOR_CELSIUS);
    if (sensors->count == 0)
        sensors_add_hwmon(sensors, SENSOR_CELSIUS, PROCESSOR_CHIPS);
    for (size_t i = 0; i < sensors->count; i++) {
        struct sensor *sensor = &sensors->items[i];
        const char *wanted = same(sensor->chip, "cray") ? "cpu*" : PROCESSOR_LABELS;
        sensor->counted = fnmatch(wanted, sensor->label, FNM_EXTMATCH) == 0;
    }
    sensors_prune(sensors);
}

static void take_joules(struct account *account, const struct sensor *meter, double raw, double now)
{
    const double seconds = now - account->read_at;
    const double joules = raw - account->raw + (raw < account->raw ? meter->wrap_joules : 0);
    const bool may_have_lapped =
        seconds > 2 * MAX_SPACING && seconds * RAPL_MOST_WATTS > meter->wrap_joules;
    /* A counter that was reset looks like one that wrapped, but for the power that it implies. */
    const bool was_reset = raw < account->raw && !(joules <= seconds * RAPL_MOST_WATTS);
    if (joules >= 0 && seconds > 0 && !may_have_lapped && !was_reset) {
        account->joules += joules;
        account->seconds += seconds;
        account->watts = joules / seconds;
    }
}

static void take_watts(struct account *account, double watts, double now)
{
    const double seconds = now - account->read_at;
    if (seconds > 0 && seconds <= MAX_WATTS_GAP) {
        account->joules += (account->raw + watts) / 2 * seconds;
        account->seconds += seconds;
    }
    account->watts = watts;
}

/* Only whole joules since the job began leave the sampler, never a meter's own reading. */
static void take_readings(struct power *power, const struct scene *scene, const double raw[])
{
    double joules = 0, watts = 0;
    for (size_t i = 0; i < power->meters.count; i++) {
        const struct sensor *meter = &power->meters.items[i];
        struct account *account = &power->accounts[i];
        if (raw[i] >= 0) {
            if (meter->unit == SENSOR_WATTS)
                take_watts(account, raw[i], power->read_at);
            else
                take_joules(account, meter, raw[i], power->read_at);
            account->raw = raw[i];
            account->read_at = power->read_at;
            recorder_log(
                scene->recorder, &power_probe.table, power->read_at,
                (const char *const[]){meter->chip, meter->device, meter->label},
                (const double[]){round(account->joules), round(account->watts), UNKNOWN, 1});
        }
        joules += account->joules;
        watts += account->watts;
    }
    power->peak_watts = fmax(power->peak_watts, watts);
    recorder_plot(
        scene->recorder, &plot_table,
        (const double[]){power->read_at, power->method ? round(joules) : UNKNOWN, power->celsius});
}

static bool needs_child(const struct power *power)
{
    return power->meters.count > 0 && power->meters.items[0].unit == SENSOR_WATTS;
}

static void read_meters(struct power *power, const struct scene *scene)
{
    const bool in_child = needs_child(power);
    if (in_child && child_fork(&power->reader, -1, -1) != 0)
        return;
    double raw[SENSORS_MAX];
    for (size_t i = 0; i < power->meters.count; i++) {
        /* The child has none of our descriptors. */
        if (in_child)
            power->meters.items[i].fd = -1;
        raw[i] = sensor_read(&power->meters.items[i]);
    }
    if (in_child)
        _exit(files_write_all(STDOUT_FILENO, (const char *)raw,
                              power->meters.count * sizeof(*raw)) != 0);
    take_readings(power, scene, raw);
}

static void read_thermometers(struct power *power, const struct scene *scene)
{
    double hottest = UNKNOWN;
    for (size_t i = 0; i < power->thermometers.count; i++) {
        struct sensor *sensor = &power->thermometers.items[i];
        const double celsius = sensor_read(sensor);
        recorder_log(scene->recorder, &hwmon_probe.table, scene->now,
                     (const char *const[]){sensor->chip, sensor->device, sensor->label}, &celsius);
        hottest = fmax(hottest, celsius);
    }
    power->peak_celsius = fmax(power->peak_celsius, hottest);
    power->celsius = hottest;
}

/* Returns whether no child is at work. */
static bool collect(struct power *power, const struct scene *scene)
{
    struct child *reader = &power->reader;
    if (!child_wait(reader, 0))
        return false;
    if (reader->succeeded && reader->output_size == power->meters.count * sizeof(double))
        take_readings(power, scene, (const double *)reader->output);
    child_release(reader);
    return true;
}

/* Returns when the next reading is due, if no look brings it sooner. */
static double read_if_allowed(struct power *power, const struct scene *scene)
{
    /* The scene's time is that of the look's start, which may be well past. */
    const double now = fmax(scene->now, clock_now());
    if (!collect(power, scene))
        return MIN_SPACING;
    if (now < power->allowed_at)
        return power->read_at + MAX_SPACING - now;
    power->read_at = now;
    read_thermometers(power, scene);
    read_meters(power, scene);
    power->allowed_at = fmax(now, clock_now()) + (needs_child(power) ? CHILD_SPACING : MIN_SPACING);
    return MAX_SPACING;
}

static void power_destroy(void *state)
{
    struct power *power = state;
    child_release(&power->reader);
    sensors_clear(&power->meters);
    sensors_clear(&power->thermometers);
    free(power->accounts);
    free(power);
}

static void *power_create(const struct scene *scene, struct errtext *why_not)
{
    (void)why_not;
    struct power *power = malloc(sizeof(*power));
    if (!power)
        return NULL;
    if (!is_prepared)
        power_prepare();
    *power = (struct power){.meters = prepared,
                            .method = prepared_method,
                            .accounts = calloc(prepared.count + 1, sizeof(struct account)),
                            .peak_watts = UNKNOWN,
                            .peak_celsius = UNKNOWN};
    prepared = (struct sensors){0};
    is_prepared = false;
    find_thermometers(&power->thermometers);
    scene_note_source(scene, "power", power->method ? NULL : sensors_why_no_power(&power->meters));
    scene_note_source(scene, "hwmon",
                      power->thermometers.count > 0 ? NULL : "no processor reports a temperature");
    if (!power->accounts || power->meters.count + power->thermometers.count == 0) {
        power_destroy(power);
        return NULL;
    }
    for (size_t i = 0; i < power->meters.count; i++)
        power->accounts[i] = (struct account){UNKNOWN, UNKNOWN, .watts = UNKNOWN};
    return power;
}

static double power_glance(void *state, const struct scene *scene)
{
    return read_if_allowed(state, scene);
}

static void power_end(void *state, const struct scene *scene, const struct meter_step *step)
{
    (void)step;
    struct power *power = state;
    power->ended_at = scene->now;
    if (!needs_child(power))
        read_if_allowed(power, scene);
    collect(power, scene);
}

/* The share of the node's CPUs that are the job's. */
static double share_of_node(const struct scene *scene)
{
    const struct processors processors = processors_read();
    if (same(scene->record->job.scope, SCOPE_COMMAND))
        return UNKNOWN;
    return processors_in_cores(&processors, scene->record->node.cores) / processors.online;
}

static cJSON *power_findings(void *state, const struct scene *scene)
{
    const struct power *power = state;
    double joules = UNKNOWN, seconds = UNKNOWN;
    for (size_t i = 0; i < power->meters.count; i++) {
        /* The moments since the last reading that was allowed are taken to be like those before. */
        const struct account *account = &power->accounts[i];
        const double rest = fmin(fmax(power->ended_at - account->read_at, 0), 2 * MAX_SPACING);
        if (!known(account->watts) || account->seconds + rest == 0)
            continue;
        joules = add_known(joules, account->joules + account->watts * rest);
        seconds = fmax(seconds, account->seconds + rest);
    }
    cJSON *findings = cJSON_CreateObject();
    json_add_text(findings, "method", power->method);
    /* Some virtual machines have counters that stand still. */
    json_add_figure(findings, "joules", joules > 0 ? round(joules) : UNKNOWN);
    json_add_figure(findings, "seconds", seconds);
    json_add_figure(findings, "peak_watts", joules > 0 ? round(power->peak_watts) : UNKNOWN);
    json_add_figure(findings, "temperature_peak_celsius", power->peak_celsius);
    json_add_figure(findings, "share_of_node", share_of_node(scene));
    return findings;
}

const struct watch power_watch = {
    .name = "power",
    .tables =
        (const struct table *const[]){&power_probe.table, &hwmon_probe.table, &plot_table, NULL},
    .weight = 3,
    .prepare = power_prepare,
    .create = power_create,
    .destroy = power_destroy,
    .glance = power_glance,
    .end = power_end,
    .findings = power_findings,
};
