#include "config.h"

#include "common/dates.h"
#include "reporter/job/gpu_idle.h"
#include "reporter/stats/waste.h"

/* One job's, in the resource's unit times seconds. */
struct holding {
    double held, measured, idle;
};

/* Not fmax(), which would turn a use that is unknown into nothing idle. */
static double unused(double held, double used)
{
    return used > held ? 0 : held - used;
}

static struct holding cores_of(const struct ended_job *job)
{
    const double measured = job->only_steps ? UNKNOWN : job->covered_cpus * job->wall_seconds;
    return (struct holding){job->cpus * job->wall_seconds, measured,
                            unused(measured, job->cpu_seconds)};
}

static struct holding gpus_of(const struct ended_job *job)
{
    struct holding holding = {job->gpus * job->wall_seconds, UNKNOWN, UNKNOWN};
    if (!job->gpu_lines)
        return holding;
    cJSON *lines = cJSON_Parse(job->gpu_lines);
    for (const cJSON *line = lines ? lines->child : NULL; line; line = line->next)
        gpu_idle_add(line, &holding.measured, &holding.idle);
    cJSON_Delete(lines);
    return holding;
}

/* A job that was killed for memory needed all that it had, whatever peak was last seen. */
static struct holding memory_of(const struct ended_job *job)
{
    const double covered = job->only_steps ? UNKNOWN : job->covered_memory_bytes;
    const double needed = job->ran_out_of_memory ? covered : job->memory_peak_bytes;
    const double scale = job->wall_seconds / GIB;
    return (struct holding){job->memory_requested_bytes * scale, covered * scale,
                            unused(covered, needed) * scale};
}

/* No less is held than was measured. */
static struct holding in_hours(struct holding holding)
{
    const bool is_more = holding.measured > holding.held || isnan(holding.held);
    return (struct holding){(is_more ? holding.measured : holding.held) / HOUR_SECONDS,
                            holding.measured / HOUR_SECONDS, holding.idle / HOUR_SECONDS};
}

static inline void add_holding(struct waste *waste, struct holding holding, const char *id)
{
    const double idle = holding.idle;
    if (!(holding.held > 0))
        return;
    waste->jobs++;
    waste->held = add_known(waste->held, holding.held);
    if (!known(idle) || !(holding.measured > 0))
        return;
    waste->measured_jobs++;
    waste->measured = add_known(waste->measured, holding.measured);
    waste->idle = add_known(waste->idle, idle);
    if (idle > waste->worst_idle) {
        waste->worst_idle = idle;
        snprintf(waste->worst_job, sizeof(waste->worst_job), "%s", id ? id : "");
    }
}

static struct waste_row empty_row(const char *name)
{
    struct waste_row row = {.name = name};
    for (size_t i = 0; i < WASTE_RESOURCE_COUNT; i++)
        row.of[i].held = row.of[i].measured = row.of[i].idle = UNKNOWN;
    return row;
}

static bool add_job(void *context, const struct ended_job *job)
{
    struct waste_table *table = context;
    const int32_t group = grouping_place(&table->grouping, job);
    if (group == USAGE_NONE)
        return false;
    if ((size_t)group == table->row_count) {
        struct waste_row *rows = with_room(table->rows, table->row_count, sizeof(*rows));
        if (!rows)
            return false;
        table->rows = rows;
        rows[table->row_count++] = empty_row(grouping_name(&table->grouping, (size_t)group));
    }
    const struct holding holdings[WASTE_RESOURCE_COUNT] = {[WASTE_CORES] = cores_of(job),
                                                           [WASTE_GPUS] = gpus_of(job),
                                                           [WASTE_MEMORY] = memory_of(job)};
    for (size_t i = 0; i < WASTE_RESOURCE_COUNT; i++) {
        const struct holding hours = in_hours(holdings[i]);
        add_holding(&table->total.of[i], hours, job->id);
        add_holding(&table->rows[group].of[i], hours, job->id);
    }
    return true;
}

int waste_table_read(struct waste_table *table, struct store *store,
                     const struct stats_query *query, struct errtext *err)
{
    *table = (struct waste_table){.total = empty_row(""),
                                  .grouping = {.by = query->by, .families = query->families}};
    return ended_visit(store, &query->filter, true, add_job, table, &table->counts, err);
}

void waste_table_clear(struct waste_table *table)
{
    free(table->rows);
    textset_clear(&table->grouping.names);
    *table = (struct waste_table){0};
}

double waste_rate(const struct rates *rates, enum waste_resource resource)
{
    return resource == WASTE_CORES  ? rates->core_hour
           : resource == WASTE_GPUS ? rates->gpu_hour
                                    : rates->gib_hour;
}
