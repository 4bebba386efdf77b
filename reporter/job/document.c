#include "config.h"

#include "common/run.h"
#include "common/text.h"
#include "reporter/aspects/aspect.h"
#include "reporter/job/advice.h"
#include "reporter/job/document.h"
#include "reporter/job/health.h"
#include "reporter/job/timeline.h"

#include <pwd.h>
#include <stdarg.h>
#include <stdint.h>

bool document_has_scope(const cJSON *document, const char *scope)
{
    return same(json_get_text(json_get(document, "job"), "scope"), scope);
}

void document_note(cJSON *document, const char *format, ...)
{
    cJSON *notes = cJSON_GetObjectItemCaseSensitive(document, "notes");
    va_list args;
    va_start(args, format);
    if (cJSON_IsArray(notes))
        cJSON_AddItemToArray(notes, json_sentence(format, args));
    va_end(args);
}

static const char *user_name(const struct record_job *about)
{
    if (about->user || !(about->uid >= 0 && about->uid <= UINT32_MAX))
        return about->user;
    const struct passwd *account = getpwuid((uid_t)about->uid);
    return account ? account->pw_name : NULL;
}

static void add_job(cJSON *document, const struct job *job)
{
    const struct record_job *about = job->about;
    cJSON *object = cJSON_AddObjectToObject(document, "job");
    json_add_text(object, "id", job->id);
    json_add_text(object, "name", about->name);
    json_add_text(object, "user", user_name(about));
    json_add_text(object, "state", job->state);
    json_add_figure(object, "exit_code", job->exit_code);
    json_add_figure(object, "signal", job->signal);
    json_add_text(object, "raw_id", about->id);
    json_add_figure(object, "uid", about->uid);
    json_add_text(object, "cluster", about->cluster);
    json_add_text(object, "partition", job->slurm.partition);
    json_add_text(object, "account", job->slurm.account);
    json_add_text(object, "tag", about->tag);
    json_add_text(object, "scope", about->scope);
    json_add_figure(object, "restarts", about->restarts);
    json_add_figure(object, "submitted", job->slurm.submitted);
    json_add_figure(object, "started", job->started);
    json_add_figure(object, "ended", same(job->state, "UNKNOWN") ? UNKNOWN : job->ended);
}

static void add_nodes(cJSON *document, const struct job *job)
{
    static const char *const statuses[] = {
        [NODE_UNMEASURED] = "not measured", [NODE_IDLE] = "idle", [NODE_MEASURED] = "measured"};
    cJSON *coverage = cJSON_AddObjectToObject(document, "coverage");
    json_add_figure(coverage, "nodes", (double)job->host_count);
    json_add_figure(coverage, "covered_nodes", (double)job->covered_host_count);
    cJSON *array = cJSON_AddArrayToObject(document, "nodes");
    for (size_t i = 0; i < job->node_count; i++) {
        const struct job_node *node = &job->nodes[i];
        cJSON *object = json_append_object(array);
        json_add_text(object, "name", node->name);
        json_add_text(object, "status", statuses[node->coverage]);
        json_add_text(object, "raw_id", node->allocation->id);
        json_add_figure(object, "cores", node->cpus);
        json_add_figure(object, "cpu_seconds", node->use.cpu_seconds);
        json_add_figure(object, "cpu_efficiency",
                        ratio(node->use.cpu_seconds, node->cpus * job->wall_seconds));
        json_add_figure(object, "memory_peak_bytes", node->use.memory_peak_bytes);
        json_add_figure(object, "memory_requested_bytes", node->memory_limit_bytes);
        json_add_figure(object, "read_bytes", node->use.read_bytes);
        json_add_figure(object, "write_bytes", node->use.write_bytes);
    }
}

static void add_steps(cJSON *document, const struct job *job)
{
    cJSON *array = cJSON_AddArrayToObject(document, "steps");
    for (size_t i = 0; i < job->step_count; i++) {
        const struct record_step *step = &job->steps[i].total;
        cJSON *object = json_append_object(array);
        json_add_text(object, "id", step->id);
        json_add_figure(object, "component", job->steps[i].component);
        json_add_text(object, "name", step->name);
        json_add_figure(object, "exit_code", step->exit_code);
        json_add_figure(object, "signal", step->signal);
        json_add_figure(object, "started", step->started);
        const struct job_step *listed = job->steps[i].state ? &job->steps[i] : NULL;
        json_add_figure(object, "wall_seconds",
                        listed ? listed->wall_seconds : step->ended - step->started);
        if (listed)
            json_add_text(object, "state", listed->state);
        json_add_figure(object, "nodes",
                        job->steps[i].nodes ? (double)job->steps[i].nodes : UNKNOWN);
        json_add_figure(object, "tasks", step->tasks);
        json_add_figure(object, "cores", step->cpus);
        json_add_figure(object, "cpu_seconds", step->cpu_seconds);
        json_add_figure(object, "memory_peak_bytes", step->memory_peak_bytes);
        json_add_figure(object, "read_bytes", step->read_bytes);
        json_add_figure(object, "write_bytes", step->write_bytes);
        json_add_figure(object, "oom_kills", step->oom_kills);
    }
}

static void add_cpu(cJSON *document, const struct job *job, const struct shares *shares)
{
    cJSON *cpu = cJSON_AddObjectToObject(document, "cpu");
    json_add_figure(cpu, "seconds", job->use.cpu_seconds);
    json_add_figure(cpu, "cores", job->cpus);
    json_add_figure(cpu, "efficiency", shares->cpu);
    json_add_figure(cpu, "covered_cores", job->covered_cpus);
    json_add_figure(cpu, "judged_cores", shares->judged_cores);
    json_add_figure(cpu, "judged_efficiency", shares->judged_cpu);
    json_add_text(cpu, "method", job->cpu_method);
}

static void add_memory(cJSON *document, const struct job *job, const struct shares *shares)
{
    cJSON *memory = cJSON_AddObjectToObject(document, "memory");
    json_add_figure(memory, "peak_bytes", job->use.memory_peak_bytes);
    json_add_figure(memory, "ceiling_bytes",
                    fmax(job->use.memory_peak_bytes, job->use.memory_ceiling_bytes));
    json_add_figure(memory, "requested_bytes", job->memory_requested_bytes);
    json_add_figure(memory, "efficiency", shares->memory);
    json_add_text(memory, "method", known(job->use.memory_peak_bytes) ? job->memory_method : NULL);
    json_add_figure(memory, "covered_bytes", job->covered_memory_bytes);
    json_add_figure(memory, "cache_peak_bytes", job->use.cache_peak_bytes);
    json_add_figure(memory, "oom_kills", job->use.oom_kills);
}

static void add_time_and_io(cJSON *document, const struct job *job, const struct shares *shares)
{
    const double limit = job->slurm.limit_seconds;
    cJSON *time = cJSON_AddObjectToObject(document, "time");
    json_add_figure(time, "limit_seconds", limit > 0 ? limit : UNKNOWN);
    json_add_figure(time, "efficiency", shares->time);
    cJSON *io = cJSON_AddObjectToObject(document, "io");
    json_add_figure(io, "read_bytes", job->use.read_bytes);
    json_add_figure(io, "write_bytes", job->use.write_bytes);
    json_add_figure(io, "storage_read_bytes", job->use.storage_read_bytes);
    json_add_figure(io, "storage_write_bytes", job->use.storage_write_bytes);
}

static void add_sources(cJSON *document, const struct job *job)
{
    cJSON *sources = cJSON_AddObjectToObject(document, "sources");
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *listed = aspect_detail(job, i, "sources");
        for (const cJSON *item = cJSON_IsObject(listed) ? listed->child : NULL; item;
             item = item->next) {
            const cJSON *before = json_get(sources, item->string);
            if (!before && cJSON_GetArraySize(sources) == RECORD_MAX_DETAILS)
                break;
            const double nodes = known_or(json_get_figure(before, "nodes"), 0) + cJSON_IsTrue(item);
            cJSON *source = json_object_at(sources, item->string);
            cJSON_DeleteItemFromObjectCaseSensitive(source, "nodes");
            json_add_figure(source, "nodes", nodes);
            if (cJSON_IsString(item) && !json_get(source, "reason"))
                json_add_text(source, "reason", item->valuestring);
        }
    }
}

static void add_overhead(cJSON *document, const struct job *job)
{
    cJSON *overhead = cJSON_AddObjectToObject(document, "overhead");
    json_add_figure(overhead, "cpu_seconds", job->sampler_cpu_seconds);
    json_add_figure(overhead, "samples", job->samples);
    json_add_figure(overhead, "peak_rss_bytes", job->sampler_peak_bytes);
}

static void explain_null(cJSON *reasons, const char *key, double figure, const char *reason)
{
    if (!known(figure))
        json_add_text(reasons, key, reason);
}

/* Why a figure is missing, where nothing more particular is known. */
static const char *general_reason(const struct job *job)
{
    for (size_t i = 0; i < job->node_count; i++) {
        if (job->nodes[i].coverage == NODE_MEASURED)
            return "the sampler stopped before it recorded this";
    }
    return job->covered_host_count > 0 ? "no step ran" : "no node left a record";
}

static void explain_use(cJSON *reasons, const struct job *job)
{
    const struct job_use *use = &job->use;
    const char *general = general_reason(job);
    const bool sampled = known(job->samples);
    const char *no_cgroup = sampled ? "no memory cgroup" : general;
    const char *no_io = sampled ? "the kernel gave no I/O counts" : general;
    explain_null(reasons, "wall_seconds", job->wall_seconds, general);
    explain_null(reasons, "cpu.seconds", use->cpu_seconds, general);
    explain_null(reasons, "memory.peak_bytes", use->memory_peak_bytes,
                 sampled && job->memory_method ? job->memory_method : general);
    explain_null(reasons, "memory.ceiling_bytes",
                 fmax(use->memory_peak_bytes, use->memory_ceiling_bytes), general);
    explain_null(reasons, "memory.cache_peak_bytes", use->cache_peak_bytes, no_cgroup);
    explain_null(reasons, "memory.oom_kills", use->oom_kills, no_cgroup);
    explain_null(reasons, "io.read_bytes", use->read_bytes, no_io);
    explain_null(reasons, "io.write_bytes", use->write_bytes, no_io);
    explain_null(reasons, "io.storage_read_bytes", use->storage_read_bytes, no_io);
    explain_null(reasons, "io.storage_write_bytes", use->storage_write_bytes, no_io);
    explain_null(reasons, "overhead.cpu_seconds", job->sampler_cpu_seconds, general);
    explain_null(reasons, "overhead.samples", job->samples, general);
    explain_null(reasons, "overhead.peak_rss_bytes", job->sampler_peak_bytes, general);
}

static void add_reasons(cJSON *document, const struct job *job, const struct shares *shares)
{
    cJSON *reasons = json_object_at(document, "not_measured");
    explain_use(reasons, job);
    explain_null(reasons, "cpu.cores", job->cpus, "not known for every node");
    explain_null(reasons, "memory.requested_bytes", job->memory_requested_bytes,
                 !shares->under_slurm ? "not a Slurm job"
                 : known(job->samples) && !known(shares->largest_limit_bytes)
                     ? "Slurm set no limit"
                     : "not known for every node");
    /* A limit of 0 is null too, but with no reason: there was none. */
    explain_null(reasons, "time.limit_seconds", job->slurm.limit_seconds,
                 !shares->under_slurm   ? "not a Slurm job"
                 : job->slurm.not_asked ? job->slurm.not_asked
                                        : "Slurm did not tell it");
}

static void add_notes(cJSON *document, const struct job *job)
{
    cJSON_AddArrayToObject(document, "notes");
    if (same(job->about->scope, SCOPE_STEPS))
        document_note(document, "Only the steps that were started with --nomad are counted. To "
                                "cover the whole job, give --nomad to sbatch or salloc.");
    for (size_t i = 0; i < job->step_count; i++) {
        if (!known(job->steps[i].total.ended) && !job->steps[i].state) {
            document_note(document, "Step %s had not ended, so the figures may fall short.",
                          job->steps[i].total.id);
            break;
        }
    }
    for (size_t i = 0; i < job->record_count; i++) {
        const struct record_node *node = &job->records[i]->node;
        if (node->name && node->not_spooled) {
            document_note(document, "The database will lack %s: %s.", node->name,
                          node->not_spooled);
            break;
        }
    }
}

cJSON *document_create(const struct job *job)
{
    const struct shares shares = shares_of(job);
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "format", DOCUMENT_FORMAT);
    add_job(document, job);
    json_add_figure(document, "wall_seconds", job->wall_seconds);
    add_nodes(document, job);
    add_steps(document, job);
    add_cpu(document, job, &shares);
    add_memory(document, job, &shares);
    add_time_and_io(document, job, &shares);
    add_notes(document, job);
    for (const struct aspect *const *aspect = aspect_list; *aspect; aspect++) {
        if ((*aspect)->add)
            (*aspect)->add(document, job);
    }
    add_sources(document, job);
    timeline_add(document, job);
    health_add(document, job, &shares);
    advice_add(document, job, &shares);
    add_overhead(document, job);
    add_reasons(document, job, &shares);
    return document;
}
