/* hooks.c - the entry points that Slurm calls. They only dispatch. */
#include "config.h"

#include "spank/step.h"
#include "spank/submit.h"

#include <stdio.h>

SPANK_PLUGIN(nomad, 1)

static struct site site;
static char option_text[REQUEST_MAX_TEXT];
static const char *option;

static int take_option(int value, const char *argument, int remote)
{
    (void)value;
    struct request request;
    struct errtext err;
    if (request_parse(&request, argument, &err) == 0) {
        request_format(&request, option_text);
        option = option_text;
        return 0;
    }
    /* A refusal inside slurmstepd would fail the step. */
    if (remote)
        return 0;
    slurm_error("--nomad: %s; the options are " REQUEST_OPTIONS, err.text);
    return -1;
}

static struct spank_option nomad_option = {
    .name = "nomad",
    .arginfo = "[OPTION,...]",
    .usage = "At the job's end, show what it used and how to size the next one, and save the "
             "samples in nomad-JOBID/. Options: " REQUEST_OPTIONS ".",
    .has_arg = 2,
    .cb = take_option,
};

static bool in_submitter(void)
{
    return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR;
}

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    site_parse(&site, argc, argv, spank_context() == S_CTX_SLURMD);
    if (in_submitter())
        submit_start();
    if (in_submitter() || spank_remote(spank))
        spank_option_register(spank, &nomad_option);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    if (spank_remote(spank))
        step_start(spank, &site, option);
    else if (in_submitter())
        submit_decide(spank, &site, option);
    return 0;
}

int slurm_spank_local_user_init(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    submit_launch(spank, &site);
    return 0;
}

int slurm_spank_user_init(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    step_enter_directory(spank);
    return 0;
}

int slurm_spank_task_post_fork(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    step_task_forked(spank, &site);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    step_task_exited(spank, &site);
    return 0;
}

int slurm_spank_exit(spank_t spank, int argc, char **argv)
{
    (void)argc, (void)argv;
    if (spank_remote(spank))
        step_finish(&site);
    else if (in_submitter())
        submit_finish(&site);
    return 0;
}

int slurm_spank_job_epilog(spank_t spank, int argc, char **argv)
{
    site_parse(&site, argc, argv, false);
    step_job_epilog(spank, &site);
    return 0;
}
