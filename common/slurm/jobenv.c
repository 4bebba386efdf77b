#include "config.h"

#include "common/slurm/hostlist.h"
#include "common/slurm/jobenv.h"
#include "common/slurm/values.h"
#include "common/text.h"

enum { MAX_COMPONENTS = 128, MAX_LABEL_BYTES = 200, MAX_LIST_BYTES = 32768 };

static const char *as_id(const char *text)
{
    const size_t digits = text ? strspn(text, "0123456789") : 0;
    return digits > 0 && digits <= 10 && !text[digits] ? text : NULL;
}

static void set_label(char **label, const char *text)
{
    if (text)
        text_setf(label, "%.*s", MAX_LABEL_BYTES, text);
}

/* A control character takes six bytes in JSON, which could make the record's line too long. */
static void set_list(char **list, const char *text)
{
    size_t length = 0;
    while (text && (unsigned char)text[length] >= ' ')
        length++;
    text_set(list, text && !text[length] && length <= MAX_LIST_BYTES ? text : NULL);
}

/* A variable of one component, or of the job if component is negative. */
static const char *variable(char *const env[], const char *name, int component)
{
    if (component < 0)
        return text_env(env, name);
    /* sbatch and salloc use the first spelling; some versions of srun only the second. */
    char full[96];
    snprintf(full, sizeof(full), "%s_HET_GROUP_%d", name, component);
    const char *value = text_env(env, full);
    snprintf(full, sizeof(full), "%s_PACK_GROUP_%d", name, component);
    return value ? value : text_env(env, full);
}

static void read_allocation(struct record *record, char *const env[], const char *id, int component)
{
    struct record_allocation *allocation = record_item(record, SECTION_ALLOCATION, id);
    if (!allocation)
        return;
    const char *nodes = variable(env, "SLURM_JOB_NODELIST", component);
    /* In its own environment a stand-alone srun has only the older name. */
    set_list(&allocation->nodes, nodes ? nodes : variable(env, "SLURM_NODELIST", component));
    set_list(&allocation->cpus_per_node, variable(env, "SLURM_JOB_CPUS_PER_NODE", component));
    allocation->tasks = slurm_parse_count(variable(env, "SLURM_NTASKS", component));
    allocation->cpus_per_task = slurm_parse_count(variable(env, "SLURM_CPUS_PER_TASK", component));
    if (!variable(env, "SLURM_MEM_PER_NODE", component))
        allocation->memory_per_cpu_bytes =
            MIB * slurm_parse_count(variable(env, "SLURM_MEM_PER_CPU", component));
}

static void read_allocations(struct record *record, char *const env[])
{
    struct record_job *job = &record->job;
    int count = 0, own = -1;
    for (const char *id;
         count < MAX_COMPONENTS && (id = as_id(variable(env, "SLURM_JOB_ID", count))); count++) {
        if (same(id, job->id))
            own = count;
    }
    /* A job submitted from inside a heterogeneous one inherits variables that are not about it. */
    if (own < 0) {
        read_allocation(record, env, job->id, -1);
        return;
    }
    text_set(&job->het_id, variable(env, "SLURM_JOB_ID", 0));
    job->het_offset = own;
    for (int i = 0; i < count; i++)
        read_allocation(record, env, variable(env, "SLURM_JOB_ID", i), i);
}

int jobenv_read(struct record *record, char *const env[], const char *id)
{
    struct record_job *job = &record->job;
    text_set(&job->id, as_id(id ? id : text_env(env, "SLURM_JOB_ID")));
    if (!job->id)
        return -1;
    set_label(&job->name, text_env(env, "SLURM_JOB_NAME"));
    set_label(&job->cluster, text_env(env, "SLURM_CLUSTER_NAME"));
    const char *array_id = as_id(text_env(env, "SLURM_ARRAY_JOB_ID"));
    const char *array_task = as_id(text_env(env, "SLURM_ARRAY_TASK_ID"));
    if (array_id && array_task) {
        text_set(&job->array_id, array_id);
        text_set(&job->array_task, array_task);
    }
    job->restarts = known_or(slurm_parse_count(text_env(env, "SLURM_RESTART_COUNT")), 0);
    /* Slurm sets these from 23.02. */
    record->slurm.started = slurm_parse_count(text_env(env, "SLURM_JOB_START_TIME"));
    const double limit =
        slurm_parse_count(text_env(env, "SLURM_JOB_END_TIME")) - record->slurm.started;
    if (limit > 0)
        record->slurm.limit_seconds = limit < SLURM_FOREVER ? limit : 0;
    read_allocations(record, env);
    return 0;
}

double jobenv_cpus_on(const struct record *record, const char *node)
{
    double cpus = UNKNOWN;
    for (size_t i = 0; i < record->allocations.count; i++) {
        const struct record_allocation *allocation = record->allocations.items[i];
        struct hostlist hosts;
        if (!same(allocation->id, record->job.id) ||
            hostlist_expand(&hosts, allocation->nodes) != 0)
            continue;
        for (size_t host = 0; host < hosts.count; host++) {
            if (same(hosts.names[host], node))
                cpus = hostlist_count_at(allocation->cpus_per_node, host);
        }
        hostlist_clear(&hosts);
    }
    return cpus;
}

size_t jobenv_node_count(const struct record *record)
{
    size_t count = 0;
    for (size_t i = 0; i < record->allocations.count; i++) {
        const struct record_allocation *allocation = record->allocations.items[i];
        struct hostlist hosts;
        hostlist_expand(&hosts, allocation->nodes);
        count += hosts.count;
        hostlist_clear(&hosts);
    }
    return count;
}
