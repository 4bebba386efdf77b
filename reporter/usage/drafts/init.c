/* init.c - nomad usage-report init: a report.toml to correct. */
#include "config.h"

#include "common/text.h"
#include "reporter/usage/config/report_toml.h"
#include "reporter/usage/drafts/draft.h"
#include "reporter/usage/drafts/inventory.h"
#include "reporter/usage/subcommands.h"

#include <sys/stat.h>
#include <unistd.h>

static int write_draft(struct inventory *inventory, const char *path, struct errtext *err)
{
    FILE *out = draft_create(path, err);
    if (!out)
        return -1;
    if (inventory_print(inventory, out) == 0)
        return draft_finish(out, path, err);
    fclose(out);
    unlink(path);
    return errtext_set(err, "cannot write %s: out of memory", path);
}

int usage_init(const struct usage_request *request)
{
    const char *named = request->out ? request->out : request->report_toml;
    char *path = named ? draft_path(named, "report.toml") : usage_config_default_path();
    if (!path)
        return text_complain("found no place for report.toml; name one with --out");
    struct errtext err;
    struct inventory inventory = {0};
    struct stat status;
    int result =
        lstat(path, &status) == 0
            ? errtext_set(&err, "%s exists and is kept; name another file with --out", path)
            : inventory_read(&inventory, request, &err);
    if (result == 0)
        result = write_draft(&inventory, path, &err);
    const char *next_step = inventory.from_jobs
                                ? "Name its tiers, mark the labs' nodes, and fill in the cores."
                                : "Name its tiers, and mark the labs' nodes.";
    const int exit_status = result == 0 ? draft_announce(path, inventory.count, "node", "nodes",
                                                         request->json, next_step)
                                        : text_complain("%s", err.text);
    inventory_clear(&inventory);
    free(path);
    return exit_status;
}
