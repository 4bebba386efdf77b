#include "config.h"

#include "common/slurm/sacct/ask.h"

#include <errno.h>
#include <sys/random.h>

/* Every version from 22.05 to 26.05 has these. */
static const char format[] =
    "--format=JobID,JobIDRaw,Cluster,User,UID,Group,Account,Partition,QOS,State,ExitCode,Submit,"
    "Eligible,Start,End,ElapsedRaw,Timelimit,NNodes,AllocCPUS,ReqCPUS,NTasks,ReqMem,ReqTRES,"
    "AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,TRESUsageOutTot,NodeList,Reason,Comment,JobName,"
    "WorkDir";

/* sacct escapes nothing, so a job's name could pass for a row of its own if its owner knew the
 * delimiter. The first byte comes only once, so that no text can end in half of it. */
static void invent_delimiter(char *delimiter, size_t length)
{
    if (getrandom(delimiter, length, GRND_NONBLOCK) != (ssize_t)length)
        memset(delimiter, 0, length);
    for (size_t i = 0; i < length; i++)
        delimiter[i] = (char)(i == 0 ? 0x1f : 0x10 + (delimiter[i] & 7));
}

enum command_result sacct_ask(const char *const selection[], double timeout_seconds, FILE *answer,
                              struct errtext *err)
{
    char delimiter[32] = "--delimiter=";
    invent_delimiter(delimiter + strlen(delimiter), 10);
    const char *argv[8 + SACCT_MAX_SELECTION + 1] = {"sacct",        "--local",    "--allusers",
                                                     "--duplicates", "--parsable", "--noconvert",
                                                     delimiter,      format};
    for (size_t i = 0; i < SACCT_MAX_SELECTION && selection[i]; i++)
        argv[8 + i] = selection[i];
    struct slurm_command *command = slurm_command_start(argv, timeout_seconds, COMMAND_MAX_MIB);
    if (!command) {
        errtext_set(err, "cannot run sacct: out of memory");
        return COMMAND_FAILED;
    }
    char piece[16384];
    size_t size;
    while ((size = fread(piece, 1, sizeof(piece), slurm_command_output(command))) > 0 &&
           fwrite(piece, 1, size, answer) == size)
        ;
    const int cause = size > 0 || fflush(answer) != 0 ? errno : 0;
    const enum command_result result = slurm_command_finish(command, err);
    if (!cause)
        return result;
    errtext_set(err, "cannot keep sacct's answer in " P_tmpdir ": %s", strerror(cause));
    return COMMAND_FAILED;
}
