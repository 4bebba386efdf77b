#include "config.h"

#include "collector/finished.h"
#include "collector/handover.h"
#include "common/files.h"
#include "common/spool.h"

#include <errno.h>

static bool is_wanted(const char *file_name, const char *job, const char *node)
{
    struct spool_name name;
    return spool_parse_name(&name, file_name) == 0 && same(name.job, job) &&
           (!node || same(name.node, node));
}

static int move_records(int active, int done, const char *job, const char *node,
                        struct errtext *err)
{
    DIR *listing = files_list_at(active, ".");
    if (!listing)
        return errtext_set(err, "cannot list the spool: %s", strerror(errno));
    int moved = 0;
    bool failed = false;
    for (const char *name; (name = files_next(listing));) {
        FILE *in = is_wanted(name, job, node) ? finished_open(active, name) : NULL;
        if (!in)
            continue;
        if (renameat(active, name, done, name) == 0) {
            moved++;
        } else if (errno != ENOENT) { /* a collector was quicker */
            errtext_set(err, "cannot hand over %s: %s", name, strerror(errno));
            failed = true;
        }
        fclose(in);
    }
    closedir(listing);
    return failed ? -1 : moved;
}

int handover_job(const char *spool, const char *job, const char *node, struct errtext *err)
{
    int active = spool_open(spool, SPOOL_ACTIVE, err);
    int done = active < 0 ? -1 : spool_open(spool, SPOOL_DONE, err);
    const int moved = done < 0 ? -1 : move_records(active, done, job, node, err);
    files_close(&done);
    files_close(&active);
    return moved;
}
