/* analyze.c - the chore that runs nomad analyze, which is the reporter's. */
#include "config.h"

#include "collector/program.h"
#include "common/install.h"

static const struct program program = {
    INSTALLED_REPORTER, {"analyzed_jobs"}, "no job has finished since the last analysis"};

static enum outcome analyze(struct errand *errand)
{
    const char *const arguments[] = {"analyze", "--json",
                                     *errand->settings->history_dir ? "--copies" : NULL, NULL};
    return program_run(errand, &program, arguments);
}

const struct chore analyze_chore = {
    .name = "analyze", .interval = 600, .for_cluster = true, .for_hub = true, .run = analyze};
