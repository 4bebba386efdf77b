#include "config.h"

#include "reporter/analysis/features.h"

#include <stdio.h>

#define NO_FIGURE "neither Slurm's accounting nor a sampler gave the figures"
#define NO_SAMPLER "no sampler read its swap; --nomad starts one"
#define NO_SAMPLES "no such sample of its nodes at that time is stored"
/* A node's figures also hold the other jobs on it. */
#define OF_NODE 0.25
#define READING_UNITS (4.0 * PLACE_STEPS * PLACE_STEPS)

const struct feature_kind feature_kinds[FEATURE_COUNT] = {
    {"health_score", "health", AS_SHARE, 0, 0, 0, "its end is not recorded"},
    {"cpu_efficiency", "CPU efficiency", AS_SHARE, 1, 0, 0, NO_FIGURE},
    {"memory_efficiency", "memory efficiency", AS_SHARE, 1, 0, 0, NO_FIGURE},
    {"used_gpu", "used a GPU", AS_FLAG, 1, 0, 0, "no reading of a GPU of its own is stored"},
    {"had_swap", "swapped", AS_FLAG, 1, 0, 0, NO_SAMPLER},
    {"write_bytes", "written", AS_BYTES, 1, MIB, 10240 * GIB, NO_FIGURE},
    {"write_bytes_per_second", "write rate", AS_RATE, 1, 10 * KIB, 10 * GIB, NO_FIGURE},
    {"nfs_ratio", "share of writes to NFS", AS_SHARE, 1, 0, 0,
     "no sampler saw it write to a file system"},
    {"runtime_seconds", "run time", AS_SECONDS, 4, 10, 30 * 86400, NO_FIGURE},
    {"write_bytes_per_cpu_second", "written per CPU-second", AS_BYTES, 0.5, 10 * KIB, 10 * GIB,
     NO_FIGURE},
    {"avg_iowait", "nodes' I/O wait", AS_SHARE, OF_NODE, 0.01, 1, NO_SAMPLES},
    {"peak_iowait", "nodes' peak I/O wait", AS_SHARE, OF_NODE, 0.01, 1, NO_SAMPLES},
    {"avg_device_util", "nodes' busiest disk", AS_SHARE, OF_NODE, 0, 0, NO_SAMPLES},
    {"avg_core_busy", "nodes' CPU use", AS_SHARE, OF_NODE, 0, 0, NO_SAMPLES},
    {"core_imbalance", "nodes' core imbalance", AS_SHARE, OF_NODE, 0, 0, NO_SAMPLES},
    {"max_core_busy", "nodes' busiest core", AS_SHARE, OF_NODE, 0, 0, NO_SAMPLES},
    {"avg_memory_pressure", "nodes' memory use", AS_SHARE, OF_NODE, 0, 0, NO_SAMPLES},
    {"peak_swap_bytes_per_second", "nodes' peak swapping", AS_RATE, OF_NODE, 10 * KIB, GIB,
     NO_SAMPLES},
    {"avg_procs_blocked", "nodes' blocked processes", AS_NUMBER, OF_NODE, 1, 1000, NO_SAMPLES},
    {"cores", "cores", AS_NUMBER, 4, 0, 0, NO_FIGURE},
    {"held_gpu", "held a GPU", AS_FLAG, 1, 0, 0, NO_FIGURE},
};

/* Cores start at 1, and each doubling is a whole number of steps. */
#define CORE_DOUBLINGS (PLACE_STEPS / 18.0)

struct label feature_label(enum feature feature, double value)
{
    struct label label = {"-"};
    if (!known(value))
        return label;
    switch (feature_kinds[feature].unit) {
    case AS_SHARE:
        return units_percent(value);
    case AS_BYTES:
        return units_bytes(value);
    case AS_SECONDS:
        return units_duration(value);
    case AS_NUMBER:
        return units_cores(value);
    case AS_RATE:
        label = units_label("%.30s/s", units_bytes(value).text);
        break;
    case AS_FLAG:
        label = units_label("%s", value >= 0.5 ? "yes" : "no");
        break;
    }
    return label;
}

static double scaled(enum feature feature, double value)
{
    const struct feature_kind *kind = &feature_kinds[feature];
    if (feature == FEATURE_CORES)
        return log2(fmax(value, 1)) / CORE_DOUBLINGS;
    return kind->knee > 0 ? log1p(value / kind->knee) / log1p(kind->top / kind->knee) : value;
}

struct place place_of(const double values[FEATURE_COUNT])
{
    struct place place;
    for (int feature = FIRST_COMPARED; feature < FEATURE_COUNT; feature++) {
        const double value = values[feature];
        place.steps[feature - FIRST_COMPARED] =
            known(value) ? (uint8_t)lround(PLACE_STEPS * fmin(1, scaled(feature, fmax(value, 0))))
                         : PLACE_MISSING;
    }
    return place;
}

double place_value(const struct place *place, enum feature feature)
{
    const struct feature_kind *kind = &feature_kinds[feature];
    const uint8_t step = place->steps[feature - FIRST_COMPARED];
    const double share = step == PLACE_MISSING ? UNKNOWN : (double)step / PLACE_STEPS;
    if (feature == FEATURE_CORES)
        return round(exp2(share * CORE_DOUBLINGS));
    return kind->knee > 0 ? kind->knee * expm1(share * log1p(kind->top / kind->knee)) : share;
}

double ruler_distance(uint32_t reading)
{
    return sqrt(reading / READING_UNITS);
}

uint32_t ruler_reading(double distance)
{
    return (uint32_t)(distance * distance * READING_UNITS + 0.5);
}

static uint32_t cost(size_t axis, int from, int to, double gap)
{
    if (from == PLACE_MISSING)
        return 0;
    const double difference = to == PLACE_MISSING ? gap : (double)(from - to) / PLACE_STEPS;
    const double weight = feature_kinds[axis + FIRST_COMPARED].weight;
    return (uint32_t)(weight * difference * difference * READING_UNITS + 0.5);
}

static void set(struct ruler *ruler, const struct place *fixed, double gap, bool is_start)
{
    /* The weightiest come first, so that most readings pass their limit early. */
    static const enum feature first[] = {FEATURE_RUNTIME, FEATURE_CORES, FEATURE_HELD_GPU};
    ruler->count = 0;
    bool taken[PLACE_SIZE] = {0};
    for (size_t i = 0; i < ARRAY_SIZE(first) + PLACE_SIZE; i++) {
        const size_t axis =
            i < ARRAY_SIZE(first) ? (size_t)first[i] - FIRST_COMPARED : i - ARRAY_SIZE(first);
        const int own = fixed->steps[axis];
        if (taken[axis] || (is_start && own == PLACE_MISSING))
            continue;
        taken[axis] = true;
        ruler->terms[ruler->count].axis = axis;
        for (int step = 0; step <= UINT8_MAX; step++)
            ruler->terms[ruler->count].costs[step] =
                is_start ? cost(axis, own, step, gap) : cost(axis, step, own, gap);
        ruler->count++;
    }
}

void ruler_set(struct ruler *ruler, const struct place *from, double gap)
{
    set(ruler, from, gap, true);
}

void ruler_set_towards(struct ruler *ruler, const struct place *to, double gap)
{
    set(ruler, to, gap, false);
}
