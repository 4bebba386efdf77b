#include "config.h"

#include "collector/sessions/sessions.h"
#include "collector/system/system.h"
#include "probes/machine/machine.h"
#include "probes/traffic/traffic.h"

#include <pthread.h>

static const struct gatherer *const written[] = {
    &filesystems_gatherer, &iostat_gatherer, &mpstat_gatherer,  &vmstat_gatherer,
    &meminfo_gatherer,     &nfs_gatherer,    &gpu_gatherer,     &procinterrupts_gatherer,
    &pressure_gatherer,    &power_gatherer,  &sessions_gatherer};

static const struct {
    const struct probe *probe;
    bool may_wait, off_by_default;
} plain[] = {
    {&net_probe, .may_wait = false},
    {&infiniband_probe, .may_wait = true},
    {&lustre_probe, .may_wait = true},
    {&lnet_probe, .may_wait = true},
    {&dvs_probe, .may_wait = true},
    {&numa_probe, .may_wait = true, .off_by_default = true},
    {&cpufreq_probe, .may_wait = true, .off_by_default = true},
    {&hwmon_probe, .may_wait = true, .off_by_default = true},
};

static struct gatherer *made[ARRAY_SIZE(plain)];

static void make_plain(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(plain); i++) {
        made[i] = gatherer_from_probe(plain[i].probe);
        if (!made[i])
            return;
        made[i]->may_wait = plain[i].may_wait;
        made[i]->off_by_default = plain[i].off_by_default;
    }
}

const struct gatherer *gatherer_at(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (index < ARRAY_SIZE(written))
        return written[index];
    pthread_once(&once, make_plain);
    index -= ARRAY_SIZE(written);
    return index < ARRAY_SIZE(made) ? made[index] : NULL;
}
