#include "config.h"

#include "reporter/usage/sections/tally.h"

const char tally_why_no_jobs[] = "no job in the records ran in the period";
const char tally_why_no_memory[] = "the report ran out of memory";
const char tally_why_no_maximum[] = "the cores of some nodes are given neither by node samples nor "
                                    "by cores_per_node in report.toml";
const char tally_note_above_maximum[] =
    "A share above 100% means that the maximum is too low: cores_per_node in report.toml may be "
    "counting cores where Slurm counts threads.";

const char *tally_why_no_core_hours(const struct usage_data *data)
{
    return tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.cpus);
}

const char *tally_why_no_energy(const struct usage_data *data)
{
    return tally_either(data->sources[SOURCE_SAMPLER].absence,
                        "the sampler read no energy meter during these jobs");
}

struct tally_core_hours tally_core_hours(const struct usage_data *data)
{
    if (tally_why_no_core_hours(data))
        return (struct tally_core_hours){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    struct tally_core_hours sum = {0};
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        const struct usage_placement *placement = &data->placements[run->placement];
        const double whole = tally_run_core_hours(run);
        const double clipped = whole * tally_share_in(run, data->period);
        sum.clipped += clipped * placement->mapped_share;
        sum.clipped_institutional += clipped * placement->institutional_share;
        sum.whole += whole * placement->mapped_share;
        sum.whole_institutional += whole * placement->institutional_share;
    }
    return sum;
}

static bool is_in_class(const struct usage_data *data, const struct usage_node *node, int class)
{
    if (class == TALLY_INSTITUTIONAL)
        return data->classes[node->class].kind == CLASS_TIER;
    if (class == TALLY_GPU_TIERS)
        return data->classes[node->class].has_gpus;
    return class == TALLY_ALL_NODES || node->class == class;
}

struct tally_nodes tally_nodes(const struct usage_data *data, int class)
{
    struct tally_nodes sum = {0};
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        if (!node->counts || !is_in_class(data, node, class))
            continue;
        sum.count++;
        sum.cores += node->cores;
        sum.gpus += node->gpus;
        sum.memory_bytes += node->memory_bytes;
    }
    return sum.count ? sum : (struct tally_nodes){0, UNKNOWN, UNKNOWN, UNKNOWN};
}

double tally_sampled_share(const struct usage_data *data, int class)
{
    double sampled = 0, whole = 0;
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        if (!node->counts || !is_in_class(data, node, class))
            continue;
        sampled += known_or(node->sampled_seconds, 0);
        whole += data->period.to - data->period.from;
    }
    return ratio(sampled < whole ? sampled : whole, whole);
}

double tally_maximum(const struct usage_data *data, int class)
{
    return tally_nodes(data, class).cores * tally_hours(data->period);
}

struct usage_span tally_gpu_span(const struct usage_data *data)
{
    return (struct usage_span){fmax(data->period.from, data->gpu_accounting_start),
                               data->period.to};
}

const char *tally_why_no_gpus(const struct usage_data *data)
{
    const char *why = tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.gpus);
    if (data->gpu_accounting_start >= data->period.to)
        return tally_either(why, "Slurm began to account for GPUs only after the period");
    if (why || known(data->gpu_accounting_start))
        return why;
    /* Records without allocations have no first one with GPUs, but their requests count. */
    for (size_t i = 0; i < data->run_count; i++)
        if (data->runs[i].gpus > 0)
            return NULL;
    return "no job in the records was given a GPU, so Slurm may not be accounting for them";
}

int tally_month_of(const struct usage_data *data, double time)
{
    const struct usage_month *months = data->months;
    const size_t count = data->month_count;
    if (!count || !(time >= months[0].span.from && time < months[count - 1].span.to))
        return USAGE_NONE;
    /* A guess from the mean length of a month is at most one out. */
    size_t at = (size_t)((time - months[0].span.from) * (1 / (30.436875 * TALLY_DAY)));
    if (at >= count)
        at = count - 1;
    while (time < months[at].span.from)
        at--;
    while (time >= months[at].span.to)
        at++;
    return (int)at;
}

const struct usage_totals *tally_settled_totals(const struct usage_data *data, size_t month)
{
    const struct usage_month *wanted = &data->months[month];
    if (wanted->span.from < data->period.from || wanted->span.to > data->period.to)
        return NULL;
    for (size_t i = 0; i < data->total_count; i++) {
        const struct usage_totals *totals = &data->totals[i];
        if (totals->month.year == wanted->year && totals->month.month == wanted->month)
            return totals->may_be_revised ? NULL : totals;
    }
    return NULL;
}

const char *tally_why_no_totals(const struct usage_data *data)
{
    return tally_either(data->sources[SOURCE_TOTALS].absence,
                        "Slurm's final totals cover no whole month of the period");
}

bool tally_people_begin(struct tally_people *people, size_t group_count, size_t person_count)
{
    people->words = person_count / 64 + 1;
    people->bits = calloc(group_count + 1, people->words * sizeof(*people->bits));
    return people->bits != NULL;
}

void tally_people_clear(struct tally_people *people)
{
    free(people->bits);
    people->bits = NULL;
}

size_t tally_people_count(const struct tally_people *people, size_t group)
{
    size_t count = 0;
    for (size_t i = 0; i < people->words; i++)
        count += (size_t)__builtin_popcountll(people->bits[group * people->words + i]);
    return count;
}
