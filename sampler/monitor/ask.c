#include "config.h"

#include "common/slurm/command.h"
#include "common/slurm/hostlist.h"
#include "common/slurm/squeue.h"
#include "common/slurm/values.h"
#include "common/text.h"
#include "sampler/monitor/ask.h"

#define TIMEOUT_SECONDS 10.0
enum { MAX_ANSWER_MIB = 32 };

/* These come before the fields that squeue_parse() reads. None is a user's text. */
#define OWN_FORMAT                                                                                 \
    "JobID:|,UserID:|,RestartCnt:|,ArrayJobID:|,ArrayTaskID:|,HetJobID:|,HetJobOffset:|,"          \
    "NumCPUs:|,NumNodes:|,EndTime:|,"
enum { JOB_ID, UID, RESTARTS, ARRAY_ID, ARRAY_TASK, HET_ID, HET_OFFSET, CPUS, NODES, END, FIELDS };

/* All that it printed, for the caller to free; or NULL. */
static char *output_of(const char *const argv[], struct errtext *err)
{
    struct slurm_command *command = slurm_command_start(argv, TIMEOUT_SECONDS, MAX_ANSWER_MIB);
    if (!command) {
        errtext_set(err, "cannot run %s: out of memory", argv[0]);
        return NULL;
    }
    char *output = NULL;
    size_t room = 0;
    const bool printed = getdelim(&output, &room, '\0', slurm_command_output(command)) > 0;
    errtext_set(err, "%s printed nothing", argv[0]);
    if (slurm_command_finish(command, err) == COMMAND_OK && printed)
        return output;
    free(output);
    return NULL;
}

static void take_spool(struct cluster *cluster, const char *directory)
{
    char *next = cluster->spool_pattern;
    for (; *directory && next < cluster->spool_pattern + PATH_MAX - 2; directory++) {
        if (*directory == '%' && (directory[1] == 'n' || directory[1] == 'h')) {
            *next++ = '*';
            directory++;
            continue;
        }
        if (strchr("*?[\\", *directory))
            *next++ = '\\';
        *next++ = *directory;
    }
    *next = '\0';
}

void ask_parse_config(struct cluster *cluster, char *output)
{
    while (output) {
        char *line = strsep(&output, "\n"), key[32];
        int value_at = 0;
        if (sscanf(line, "%31s = %n", key, &value_at) != 1 || value_at == 0)
            continue;
        if (same(key, "ClusterName"))
            snprintf(cluster->name, sizeof(cluster->name), "%s", line + value_at);
        else if (same(key, "SlurmdSpoolDir"))
            take_spool(cluster, line + value_at);
    }
}

int ask_about_cluster(struct cluster *cluster, struct errtext *err)
{
    char *output = output_of((const char *const[]){"scontrol", "show", "config", NULL}, err);
    if (!output)
        return -1;
    ask_parse_config(cluster, output);
    free(output);
    return *cluster->spool_pattern ? 0 : errtext_set(err, "scontrol shows no SlurmdSpoolDir");
}

static double whole_number(const char *text)
{
    return *text && strlen(text) <= 10 && !text[strspn(text, "0123456789")] ? text_to_number(text)
                                                                            : UNKNOWN;
}

static void take_identity(struct record *record, char *const row[])
{
    struct record_job *job = &record->job;
    job->uid = known_or(job->uid, whole_number(row[UID]));
    job->restarts = known_or(job->restarts, whole_number(row[RESTARTS]));
    if (known(whole_number(row[ARRAY_ID]) + whole_number(row[ARRAY_TASK]))) {
        text_set(&job->array_id, row[ARRAY_ID]);
        text_set(&job->array_task, row[ARRAY_TASK]);
    }
    if (whole_number(row[HET_ID]) > 0) {
        text_set(&job->het_id, row[HET_ID]);
        job->het_offset = whole_number(row[HET_OFFSET]);
    }
}

static void take_share(struct record *record, struct record_allocation *allocation,
                       char *const row[])
{
    struct hostlist hosts;
    if (hostlist_expand(&hosts, allocation->nodes) == 0 && hosts.count > 0)
        record->node.first = same(hosts.names[0], record->node.name);
    hostlist_clear(&hosts);
    /* While a job completes, these counts fall with each node that is done. */
    if (whole_number(row[NODES]) != 1 || !allocation->nodes || known(record->node.cpus))
        return;
    record->node.cpus = slurm_parse_count(row[CPUS]);
    record->node.memory_limit_bytes = allocation->memory_bytes;
    text_set(&allocation->cpus_per_node, known(record->node.cpus) ? row[CPUS] : NULL);
}

bool ask_parse_squeue(struct record *record, char *output)
{
    struct record_allocation *allocation = record_item(record, SECTION_ALLOCATION, record->job.id);
    while (allocation && output) {
        char *line = strsep(&output, "\n"), *row[FIELDS];
        for (size_t i = 0; i < FIELDS; i++)
            row[i] = strsep(&line, "|");
        if (!line || !same(row[JOB_ID], record->job.id))
            continue;
        take_identity(record, row);
        if (!squeue_parse(record, line, SQUEUE_AFTER_END))
            return false;
        take_share(record, allocation, row);
        if (record->slurm.state && !same(record->slurm.state, "REQUEUED"))
            record->slurm.ended = slurm_parse_count(row[END]);
        return true;
    }
    return false;
}

/* "Nodes=n[1-2] CPU_IDs=0-3 Mem=512 GRES=" */
static void take_node_line(struct record_node *node, const char *line)
{
    char nodes[4096], ids[4096], megabytes[16];
    if (sscanf(line, " Nodes=%4095s CPU_IDs=%4095s Mem=%15s", nodes, ids, megabytes) != 3)
        return;
    struct hostlist hosts;
    hostlist_expand(&hosts, nodes);
    for (size_t i = 0; i < hosts.count; i++) {
        if (!same(hosts.names[i], node->name))
            continue;
        node->cpus = hostlist_range_size(ids);
        node->memory_limit_bytes =
            whole_number(megabytes) > 0 ? whole_number(megabytes) * MIB : UNKNOWN;
    }
    hostlist_clear(&hosts);
}

/* A job's name can hold a newline, so only what a user may misstate is taken from here. */
void ask_parse_details(struct record *record, char *output)
{
    char heading[32];
    snprintf(heading, sizeof(heading), "JobId=%s ", record->job.id);
    bool is_ours = false;
    while (output) {
        const char *line = strsep(&output, "\n");
        if (after_prefix(line, "JobId="))
            is_ours = after_prefix(line, heading) != NULL;
        if (!is_ours)
            continue;
        const char *name = strstr(line, " JobName=");
        if (name && !record->job.name) {
            text_setf(&record->job.name, "%.200s", name + strlen(" JobName="));
            text_repair(record->job.name);
        }
        if (!known(record->node.cpus))
            take_node_line(&record->node, line);
    }
}

int ask_about_end(struct record *record, struct errtext *err)
{
    char jobs[32];
    snprintf(jobs, sizeof(jobs), "--jobs=%s", record->job.id);
    const char *const format = "--Format=" OWN_FORMAT SQUEUE_FORMAT;
    char *output = output_of((const char *const[]){"squeue", "--noheader", "--states=all",
                                                   "--noconvert", format, jobs, NULL},
                             err);
    if (!output)
        return -1;
    const bool found = ask_parse_squeue(record, output);
    free(output);
    return found ? 0 : errtext_set(err, "squeue does not list job %s", record->job.id);
}

int ask_about_job(struct record *record, struct errtext *err)
{
    if (ask_about_end(record, err) != 0)
        return -1;
    char *output = output_of(
        (const char *const[]){"scontrol", "--details", "show", "job", record->job.id, NULL}, err);
    if (!output)
        return -1;
    ask_parse_details(record, output);
    free(output);
    return 0;
}
