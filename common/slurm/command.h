/* command.h - running one of Slurm's commands with a fixed environment and a time-out. Times in its
 * output are epoch seconds, and an array's list of tasks is never cut short. */
#ifndef NOMAD_SLURM_COMMAND_H
#define NOMAD_SLURM_COMMAND_H

#include "common/errtext.h"

#include <limits.h>
#include <stdio.h>

enum command_result {
    COMMAND_OK,
    COMMAND_MISSING, /* it is not installed, or this host has no cluster or no accounting */
    COMMAND_FAILED,
};

struct slurm_command;

/* Of output that is taken as it comes. */
enum { COMMAND_MAX_MIB = 1024 };

/* Take the commands from this directory alone: settings.slurm_bin. With "", as at the start, they
 * are looked for on PATH, then where configure found Slurm. */
void slurm_commands_from(const char *directory);
/* Fill path with the place of the command of that name. Returns 0, or -1 with err filled. */
int slurm_command_find(char path[PATH_MAX], const char *name, struct errtext *err);

/* argv[0] is a name such as "sacct". Returns NULL only for lack of memory. */
struct slurm_command *slurm_command_start(const char *const argv[], double timeout_seconds,
                                          int max_mib);
/* Its output, which ends early at the time-out, past max_mib, or at too long or too many lines. */
FILE *slurm_command_output(const struct slurm_command *command);
/* Ends and frees it. Only COMMAND_OK means that the output was whole; otherwise err says why. */
enum command_result slurm_command_finish(struct slurm_command *command, struct errtext *err);

/* Takes a line without its newline, and may change it. Returns 0, or -1 with err filled to stop. */
typedef int (*slurm_line_f)(void *context, char *line, struct errtext *err);
/* The three in one. Discard what was taken unless this returns COMMAND_OK. */
enum command_result slurm_command_run(const char *const argv[], double timeout_seconds,
                                      slurm_line_f take, void *context, struct errtext *err);

#endif
