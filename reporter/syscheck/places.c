/* places.c - checks that no user can change the places that root's collector relies on. */
#include "config.h"

#include "common/way.h"
#include "reporter/syscheck/checkup.h"
#include "reporter/syscheck/paths.h"

#include <libgen.h>
#include <unistd.h>

#define ID "places"

/* guarded is path, or the folder of a file that another account may own. */
static void check_place(struct checkup *checkup, const char *path, const char *guarded,
                        const char *harm)
{
    struct errtext why;
    char culprit[PATH_MAX];
    if (way_check(path, &why) != 0) {
        checkup_note(checkup, ID, FINDING_FAILED, "on the way to %s, %s", path, why.text);
        checkup_fix(checkup, "remove the link, or chown -h it to root if it is the site's");
    } else if (path_is_exposed(guarded, 0, culprit)) {
        checkup_note(checkup, ID, FINDING_WARNING, "others can change %s, and so %s", culprit,
                     harm);
        checkup_fix(checkup, "keep %s where only root can write", path);
    }
}

void check_places(struct checkup *checkup)
{
    const struct settings *settings = checkup->settings;
    if (!settings || geteuid() != 0)
        return;
    char database[PATH_MAX];
    snprintf(database, sizeof(database), "%s", settings->database);
    check_place(checkup, settings->file, settings->file, "run their own code as root");
    check_place(checkup, settings->spool, settings->spool, "drop records and switch probes");
    check_place(checkup, settings->database, dirname(database), "read and forge everyone's jobs");
}
