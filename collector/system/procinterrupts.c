#include "config.h"

#include "collector/system/derived.h"
#include "collector/system/system.h"
#include "probes/machine/machine.h"

static const struct column counts[] = {{.name = "interrupts", .kind = COUNTER}};
static const struct column columns[] = {
    {"interrupts_per_second", "count/s", GAUGE,
     .help = "Served; the CPU is \"all\" if the kernel has one count"},
};

static const struct table table = {"procinterrupts",
                                   TABLE_COLUMNS(columns),
                                   {"irq", "cpu", "name"},
                                   "Interrupts by source and CPU, where that CPU has served any"};

static void pass_if_ever_served(void *context, const char *const labels[], const double *values)
{
    const struct probe_sink *sink = context;
    if (values[0] > 0)
        sink->take(sink->context, labels, values);
}

static void *served_open(struct errtext *why_not)
{
    return procinterrupts_probe.open(why_not);
}

static int served_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    struct probe_sink next = *sink;
    return procinterrupts_probe.read(state, &(struct probe_sink){pass_if_ever_served, &next}, err);
}

/* A device's queue is tied to one CPU, so a large node has tens of thousands of zeros. */
static const struct probe served_probe = {
    .table = {"procinterrupts", TABLE_COLUMNS(counts), .labels = {"irq", "cpu", "name"}},
    .open = served_open,
    .read = served_read,
    .close = machine_file_close,
};

const struct gatherer procinterrupts_gatherer = {
    .name = "procinterrupts",
    .tables = SYSTEM_TABLES(&table),
    .has_rates = true,
    .probe = &served_probe,
    .derive = derive_rates,
    .open = derived_open,
    .gather = derived_gather,
    .close = derived_close,
};
