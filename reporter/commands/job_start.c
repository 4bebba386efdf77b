/* job_start.c - nomad-report job-start "STEP NODES": srun is about to launch a step. Claims the
 * job's directory for the nodes to write to, and succeeds if there is one. */
#include "config.h"

#include "common/cli.h"
#include "reporter/commands/commands.h"
#include "reporter/commands/launcher.h"

#include <stdlib.h>

int command_job_start(int argc, char **argv)
{
    struct launcher launcher = {0};
    if (argc != 2 || launcher_read(&launcher, NULL) != 0) {
        launcher_clear(&launcher);
        return cli_misuse("nomad", "job-start is for the plugin's own use");
    }
    const struct jobdir_owner owner = launcher_directory(&launcher);
    struct jobdir dir;
    struct errtext err;
    const bool claimed = jobdir_is_wanted(&launcher.request, &launcher.run, launcher.record) &&
                         jobdir_claim(&dir, &owner, &err) == 0;
    if (claimed)
        jobdir_add_launch(dir.fd, argv[1]);
    launcher_clear(&launcher);
    return claimed ? EXIT_SUCCESS : EXIT_FAILURE;
}
