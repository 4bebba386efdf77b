#include "config.h"

#include "common/dates.h"
#include "common/units.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/samples.h"

#include <stdarg.h>

/* A node that was out for more of the period than this is as good as retired. */
#define ALWAYS_OUT_SHARE 0.99

static const struct {
    enum usage_source_kind kind;
    const char *origin, *why_empty;
} sources[] = {
    {SOURCE_SAMPLER, "NØMAD's sampler", "the sampler measured no job in the period"},
    {SOURCE_TOTALS, "sreport",
     "the database has none of Slurm's monthly totals up to the period's end"},
    {SOURCE_NODES, "Slurm's view of each node", "no node was sampled in the period"},
    {SOURCE_GPUS, "the cards' drivers", "no GPU's activity was sampled in the period"},
    {SOURCE_FILESYSTEMS, "the nodes that mount them", "no file system was sampled in the period"},
    {SOURCE_SESSIONS, "the teaching server",
     "no interactive session was sampled on the teaching server in the period"},
};

struct history_query samples_query(const struct reading *reading)
{
    const struct usage_span period = reading->data.period;
    return (struct history_query){reading->store, reading->cluster, period.from, period.to};
}

void samples_note_gap(struct usage_source *source, const char *format, ...)
{
    char clause[sizeof(source->gaps)];
    va_list args;
    va_start(args, format);
    vsnprintf(clause, sizeof(clause), format, args);
    va_end(args);
    const size_t used = strlen(source->gaps);
    if (used + strlen("; ") + strlen(clause) < sizeof(source->gaps))
        stpcpy(stpcpy(source->gaps + used, used ? "; " : ""), clause);
}

static bool take_totals(void *context, const struct month_totals *totals)
{
    struct usage_data *data = context;
    const struct usage_month month = calendar_month(totals->year * 12 + totals->month - 1);
    if (month.span.from >= data->period.to)
        return true;
    struct usage_totals *list = with_room(data->totals, data->total_count, sizeof(*list));
    if (!list)
        return false;
    data->totals = list;
    list[data->total_count++] = (struct usage_totals){
        .month = month,
        .allocated_core_hours = totals->allocated / HOUR_SECONDS,
        .idle_core_hours = totals->idle / HOUR_SECONDS,
        .planned_core_hours = totals->planned / HOUR_SECONDS,
        .down_core_hours = totals->down / HOUR_SECONDS,
        .reported_core_hours = totals->reported / HOUR_SECONDS,
        .may_be_revised = totals->may_be_revised,
    };
    return true;
}

static int add_totals(struct reading *reading, struct errtext *err)
{
    struct usage_data *data = &reading->data;
    const struct history_query query = samples_query(reading);
    if (history_totals(&query, take_totals, data, err) != 0)
        return -1;
    if (data->total_count == 0)
        return 0;
    struct usage_source *source = &data->sources[SOURCE_TOTALS];
    const struct usage_month first = data->totals[0].month,
                             last = data->totals[data->total_count - 1].month;
    source->absence = NULL;
    source->covered = (struct usage_span){first.span.from, last.span.to};
    const int missing =
        usage_month_number(last) - usage_month_number(first) + 1 - (int)data->total_count;
    int open = 0;
    for (size_t i = 0; i < data->total_count; i++)
        open += data->totals[i].may_be_revised;
    if (missing > 0)
        samples_note_gap(source, "%s missing", units_count(missing, "month").text);
    if (open > 0)
        samples_note_gap(source, "%s not final", units_count(open, "month").text);
    return 0;
}

static int describe_table(struct reading *reading, const char *table, enum usage_source_kind kind,
                          bool has_figures, struct errtext *err)
{
    struct usage_source *source = &reading->data.sources[kind];
    const struct history_query query = samples_query(reading);
    struct sample_coverage coverage;
    if (history_coverage(&query, table, &coverage, err) != 0)
        return -1;
    if (has_figures) {
        source->absence = NULL;
        source->covered = (struct usage_span){coverage.from, coverage.to};
    }
    if (has_figures && coverage.days_missed > 0)
        samples_note_gap(source, "%s without samples",
                         units_count(coverage.days_missed, "day").text);
    if (coverage.has_late_rows)
        samples_note_gap(source, "some samples are left out until the collector has added them up");
    return 0;
}

static int describe_nodes(struct reading *reading, struct errtext *err)
{
    size_t with_activity = 0, without = 0;
    for (size_t i = 0; i < reading->sampled.count; i++) {
        const struct usage_node *node = &reading->sampled.list[i].figures;
        with_activity += known(node->gpu_activity);
        without += node->gpus > 0 && !known(node->gpu_activity);
    }
    if (with_activity > 0 && without > 0)
        samples_note_gap(&reading->data.sources[SOURCE_GPUS], "none from %s",
                         units_count((double)without, "GPU node").text);
    if (describe_table(reading, "node_state", SOURCE_NODES, reading->sampled.count > 0, err) != 0)
        return -1;
    return describe_table(reading, "gpu_stats", SOURCE_GPUS, with_activity > 0, err);
}

static bool take_outage_hour(void *context, double hour, double share)
{
    struct usage_data *data = context;
    const struct usage_span span = {fmax(hour, data->period.from),
                                    fmin(hour + HOUR_SECONDS, data->period.to)};
    struct usage_outage *last = data->outage_count ? &data->outages[data->outage_count - 1] : NULL;
    if (last && span.from <= last->span.to) {
        last->span.to = span.to;
        last->node_share = fmax(last->node_share, share);
        return true;
    }
    struct usage_outage *list = with_room(data->outages, data->outage_count, sizeof(*list));
    if (!list)
        return false;
    data->outages = list;
    list[data->outage_count++] = (struct usage_outage){span, share};
    return true;
}

static int add_outages(struct reading *reading, struct errtext *err)
{
    const struct sampled_nodes *sampled = &reading->sampled;
    const char **nodes = calloc(sampled->count + 1, sizeof(*nodes));
    if (!nodes)
        return samples_out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < sampled->count; i++) {
        if (sampled->list[i].figures.unavailable_share <= ALWAYS_OUT_SHARE)
            nodes[count++] = sampled->list[i].name;
    }
    /* If none was ever in service, the outage is all of the period. */
    for (const bool none = count == 0; none && count < sampled->count; count++)
        nodes[count] = sampled->list[count].name;
    const struct history_query query = samples_query(reading);
    const int result = history_outage_hours(&query, nodes, count, USAGE_OUTAGE_SHARE,
                                            take_outage_hour, &reading->data, err);
    free((void *)nodes);
    return result;
}

int reading_add_samples(struct reading *reading, struct errtext *err)
{
    static int (*const parts[])(struct reading *, struct errtext *) = {
        add_totals,           describe_nodes,          add_outages,
        samples_add_sessions, samples_add_filesystems, samples_add_meters};
    struct usage_data *data = &reading->data;
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
        data->sources[sources[i].kind] = (struct usage_source){
            .origin = sources[i].origin,
            .absence = reading->store ? sources[i].why_empty
                                      : "this needs a NØMAD database, and none was read",
            .covered = {UNKNOWN, UNKNOWN}};
    if (!reading->request->teaching)
        data->sources[SOURCE_SESSIONS].absence = "no teaching server was named with --teaching";
    for (size_t i = 0; reading->store && i < ARRAY_SIZE(parts); i++) {
        if (parts[i](reading, err) != 0)
            return -1;
    }
    return 0;
}

void reading_clear_samples(struct usage_data *data)
{
    for (size_t i = 0; i < data->filesystem_count; i++)
        free(data->filesystems[i].months);
    free(data->filesystems);
    free(data->totals);
    free(data->outages);
    free(data->teaching.sessions);
    free(data->teaching.kinds.list);
    free(data->teaching.roles.list);
    data->filesystems = NULL;
    data->totals = NULL;
    data->outages = NULL;
    data->filesystem_count = data->total_count = data->outage_count = 0;
    data->teaching = (struct usage_teaching){0};
}
