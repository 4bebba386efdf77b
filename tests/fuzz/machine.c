#include "tests/fuzz/support/root.h"

#include "probes/machine/machine.h"
#include "probes/machine/placement.h"
#include "probes/machine/processors.h"

static const char *const paths[] = {"proc/stat",
                                    "proc/meminfo",
                                    "proc/vmstat",
                                    "proc/interrupts",
                                    "proc/1/numa_maps",
                                    "proc/1/status",
                                    "proc/1/task/1/stat",
                                    "sys/devices/system/node/node0/cpulist",
                                    "sys/devices/system/node/node0/meminfo",
                                    "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq",
                                    "sys/class/powercap/intel-rapl:0/name",
                                    "sys/class/powercap/intel-rapl:0/energy_uj",
                                    "sys/class/hwmon/hwmon0/name",
                                    "sys/class/hwmon/hwmon0/temp1_label",
                                    "sys/class/hwmon/hwmon0/temp1_input"};

static void check_row(void *context, const char *const labels[], const double *values)
{
    const struct table *table = context;
    for (size_t i = 0; i < table_label_count(table); i++)
        REQUIRE(labels[i]);
    for (size_t i = 0; i < table->column_count; i++)
        REQUIRE(!isinf(values[i]));
}

void fuzz_one(char *text, size_t size)
{
    root_link(paths, ARRAY_SIZE(paths));
    root_set_input(text, size);
    struct errtext err;
    for (const struct probe *const *probe = machine_probes; *probe; probe++) {
        void *state = (*probe)->open(&err);
        if (!state)
            continue;
        (*probe)->read(state, &(struct probe_sink){check_row, (void *)&(*probe)->table}, &err);
        (*probe)->close(state);
    }
    processors_allowed(1, &(struct idset){0});
    struct topology *topology = topology_create(&err);
    REQUIRE(topology);
    topology_take_answer(topology, text);
    struct placement placement = {0};
    placement_add(&placement, topology, (const double[]){GIB}, 1);
    REQUIRE(placement.bytes[0] >= 0 && placement.remote_threads <= placement.threads[0]);
    topology_destroy(topology);
}
