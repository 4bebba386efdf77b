/* export.c - the made-up jobs as sacct -a -X -P would list them. */
#include "config.h"

#include "common/units.h"
#include "reporter/demo/accounting.h"
#include "reporter/demo/writers.h"

static void put_time(FILE *out, double time, const char *otherwise)
{
    fprintf(out, "%s|", known(time) ? units_moment(time, "%FT%T").text : otherwise);
}

static void put_duration(FILE *out, double duration)
{
    const int seconds = (int)duration;
    if (seconds >= DAY_SECONDS)
        fprintf(out, "%d-", seconds / DAY_SECONDS);
    fprintf(out, "%02d:%02d:%02d|", seconds / HOUR_SECONDS % 24, seconds / 60 % 60, seconds % 60);
}

static void put_resources(FILE *out, const struct sacct_job *run)
{
    fprintf(out, "billing=%d,cpu=%d,", (int)run->cpus, (int)run->cpus);
    if (run->gpu_type)
        fprintf(out, "gres/gpu:%s=%d,gres/gpu=%d,", run->gpu_type, (int)run->gpus_requested,
                (int)run->gpus_requested);
    fprintf(out, "mem=%dG,node=%d", (int)(run->memory_requested_bytes / GIB), (int)run->nodes);
}

static void put_run(FILE *out, const struct sacct_job *run)
{
    const bool started = known(run->start_time);
    fprintf(out, "%s|%s|%s|%s|%s|%d|%s|%s|%s|%s|%s|%d:%d|", run->cluster, run->job_id, run->raw_id,
            run->name, run->user, (int)run->uid, run->group, run->account, run->partition, run->qos,
            run->state, (int)known_or(run->exit_code, 0), (int)known_or(run->signal, 0));
    put_time(out, run->submit_time, "Unknown");
    put_time(out, run->start_time, known(run->end_time) ? "None" : "Unknown");
    put_time(out, run->end_time, "Unknown");
    put_duration(out, known_or(run->wall_seconds, 0));
    if (run->limit_seconds > 0)
        put_duration(out, run->limit_seconds);
    else
        fputs("UNLIMITED|", out);
    fprintf(out, "%d|%d|%d|%dG|", (int)run->nodes, started ? (int)run->cpus : 0, (int)run->cpus,
            (int)(run->memory_requested_bytes / GIB));
    put_resources(out, run);
    fputc('|', out);
    if (started)
        put_resources(out, run);
    fprintf(out, "|%s|%s\n", started ? run->node_list : "None assigned", run->work_dir);
}

void demo_write_export(FILE *out, const struct demo_site *site)
{
    fputs("Cluster|JobID|JobIDRaw|JobName|User|UID|Group|Account|Partition|QOS|State|ExitCode|"
          "Submit|Start|End|Elapsed|Timelimit|NNodes|AllocCPUS|ReqCPUS|ReqMem|ReqTRES|AllocTRES|"
          "NodeList|WorkDir\n",
          out);
    for (size_t i = 0; i < site->job_count; i++) {
        struct demo_account account;
        if (demo_account_for(&account, site, &site->jobs[i]))
            put_run(out, &account.run);
    }
}
