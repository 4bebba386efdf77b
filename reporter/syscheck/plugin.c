/* plugin.c - checks the line in plugstack.conf, and the plugin that it names. */
#include "config.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/site.h"
#include "common/slurm/plugstack.h"
#include "common/text.h"
#include "reporter/syscheck/checkup.h"
#include "reporter/syscheck/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <pwd.h>
#include <unistd.h>

#define LOAD_SECONDS 20.0
#define LINE "optional %s default=summary"
#define REBUILD "configure with --with-slurm=PREFIX, Slurm's own, then run \"make clean install\""

/* Slurm looks for a bare name in each folder of PluginDir. */
static void locate(const struct checkup *checkup, const char *name, char path[PATH_MAX])
{
    const char *rest = *name == '/' ? NULL : checkup_slurm_setting(checkup, "PluginDir");
    while (rest && *rest) {
        const size_t length = strcspn(rest, ":");
        if (snprintf(path, PATH_MAX, "%.*s/%s", (int)length, rest, name) < PATH_MAX &&
            access(path, F_OK) == 0)
            return;
        rest += length + (rest[length] == ':');
    }
    snprintf(path, PATH_MAX, "%s", name);
}

static bool check_arguments(struct checkup *checkup, struct plugstack *stack)
{
    struct site site;
    site_init(&site);
    bool good = true;
    char *rest;
    for (const char *word = strtok_r(stack->arguments, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        if (site_take_argument(&site, word))
            continue;
        checkup_note(checkup, "plugstack", FINDING_FAILED, "%s: the plugin ignores \"%s\"",
                     stack->place, word);
        checkup_fix(checkup, "use only " SITE_ARGUMENTS);
        good = false;
    }
    if (!getpwnam(site.service_user)) {
        checkup_note(checkup, "plugstack", FINDING_FAILED, "%s: there is no account \"%s\"",
                     stack->place, site.service_user);
        checkup_fix(checkup, "create it, or name another with user=NAME");
        good = false;
    }
    if (*site.squeue && euidaccess(site.squeue, X_OK) != 0) {
        checkup_note(checkup, "plugstack", FINDING_WARNING,
                     "%s: there is no %s to tell why a job ended", stack->place, site.squeue);
        checkup_fix(checkup, "add squeue=/PATH to that line, or squeue=off");
        good = false;
    }
    memcpy(checkup->plugin_spool, site.spool, sizeof(site.spool));
    return good;
}

/* Returns whether Slurm would try to load the plugin. */
static bool check_line(struct checkup *checkup, struct plugstack *stack, const char *ours)
{
    char path[PATH_MAX];
    const char *named = checkup_slurm_setting(checkup, "PlugStackConfig");
    checkup_slurm_file(checkup, named ? named : "plugstack.conf", path);
    struct errtext err;
    if (plugstack_read(stack, path, &err) != 0) {
        checkup_note(checkup, "plugstack", FINDING_FAILED, "%s", err.text);
        checkup_fix(checkup, "make it a text file that all may read, with the line: " LINE, ours);
        return false;
    }
    if (stack->flaw) {
        checkup_note(checkup, "plugstack", FINDING_FAILED, "Slurm misreads %s, since %s",
                     stack->place, stack->flaw);
        checkup_fix(checkup, "type that line anew; the plugin's is: " LINE, ours);
        return false;
    }
    if (stack->count == 0 && checkup->plugin_is_optional) {
        checkup_note(checkup, "plugstack", FINDING_SKIPPED,
                     "%s does not name the plugin; nomad monitor needs none", path);
        checkup->has_no_plugin = true;
        return false;
    }
    if (stack->count == 0) {
        checkup_note(checkup, "plugstack", FINDING_FAILED,
                     "%s does not name the plugin, so --nomad is unknown", path);
        checkup_fix(checkup, "add the line: " LINE, ours);
        return false;
    }
    bool good = check_arguments(checkup, stack);
    if (stack->count > 1) {
        checkup_note(checkup, "plugstack", FINDING_FAILED, "both %s and %s name the plugin",
                     stack->place, stack->second_place);
        checkup_fix(checkup, "delete one of those lines");
        good = false;
    }
    if (stack->required) {
        checkup_note(checkup, "plugstack", FINDING_WARNING,
                     "%s: with \"required\", every job fails once Slurm is upgraded", stack->place);
        checkup_fix(checkup, "change it to \"optional\"");
        good = false;
    }
    if (good)
        checkup_note(checkup, "plugstack", FINDING_OK, "%s", stack->place);
    return true;
}

/* In a child, since loading a damaged library can crash. Returns its release as 2205, or 0. */
static unsigned release_of(const char *plugin, struct errtext *err)
{
    struct child child;
    if (child_fork(&child, -1, -1) == 0) {
        void *library = dlopen(plugin, RTLD_LAZY);
        const unsigned *version = library ? dlsym(library, "plugin_version") : NULL;
        if (version)
            dprintf(STDOUT_FILENO, "%u", (*version >> 16) * 100 + (*version >> 8 & 0xff));
        else
            dprintf(STDOUT_FILENO, "%s", dlerror());
        _exit(EXIT_SUCCESS);
    }
    child_wait(&child, clock_now() + LOAD_SECONDS);
    const unsigned release = (unsigned)known_or(text_to_number(child.output), 0);
    if (!release && child.output)
        errtext_set(err, "cannot load %s", child.output);
    else if (!release)
        errtext_set(err, "cannot load %s: it is damaged", plugin);
    child_release(&child);
    return release;
}

/* slurmstepd runs all of these. */
static bool check_ownership(struct checkup *checkup, const char *plugin)
{
    static const char *const installed[] = {INSTALLED_SAMPLER, INSTALLED_REPORTER,
                                            INSTALLED_COLLECTOR, INSTALLED_EPILOG};
    char path[PATH_MAX], culprit[PATH_MAX];
    bool exposed = path_is_exposed(plugin, checkup->slurmd_user, culprit);
    for (size_t i = 0; !exposed && i < ARRAY_SIZE(installed); i++)
        exposed = path_is_exposed(install_path(path, installed[i]), checkup->slurmd_user, culprit);
    if (exposed) {
        checkup_note(checkup, "plugin", FINDING_FAILED,
                     "others can change %s, and so run their own code as root", culprit);
        checkup_fix(checkup, "chown root %s; chmod go-w %s", culprit, culprit);
    }
    return !exposed;
}

static void check_library(struct checkup *checkup, const char *plugin, const char *ours)
{
    if (*plugin != '/' || euidaccess(plugin, R_OK) != 0) {
        checkup_note(checkup, "plugin", FINDING_FAILED, "cannot read %s: %s", plugin,
                     *plugin != '/' ? "it is not in PluginDir" : strerror(errno));
        if (access(ours, F_OK) == 0 && !same(plugin, ours))
            checkup_fix(checkup, "in plugstack.conf, name %s", ours);
        else
            checkup_fix(checkup, REBUILD);
        return;
    }
    if (!check_ownership(checkup, plugin))
        return;
    struct errtext err;
    const unsigned release = release_of(plugin, &err), slurm = checkup->release;
    if (!release) {
        checkup_note(checkup, "plugin", FINDING_FAILED, "%s", err.text);
        checkup_fix(checkup, REBUILD);
    } else if (release != slurm) {
        checkup_note(checkup, "plugin", FINDING_FAILED,
                     "was built for Slurm %u.%02u, so %u.%02u does not load it", release / 100,
                     release % 100, slurm / 100, slurm % 100);
        checkup_fix(checkup, REBUILD);
    } else if (!path_is_same(plugin, ours)) {
        checkup_note(checkup, "plugin", FINDING_WARNING,
                     "%s is not this installation's, so an upgrade will miss it", plugin);
        checkup_fix(checkup, "in plugstack.conf, name %s", ours);
    } else {
        checkup_note(checkup, "plugin", FINDING_OK, "built for Slurm %u.%02u", release / 100,
                     release % 100);
    }
}

void check_plugin(struct checkup *checkup)
{
    char ours[PATH_MAX], plugin[PATH_MAX];
    install_path(ours, INSTALLED_PLUGIN);
    struct plugstack stack = {0};
    if (!checkup->slurm) {
        checkup_note(checkup, "plugstack", FINDING_SKIPPED, "needs the controller");
        checkup_note(checkup, "plugin", FINDING_SKIPPED, "needs the controller");
        return;
    }
    locate(checkup, check_line(checkup, &stack, ours) ? stack.plugin : ours, plugin);
    if (checkup->has_no_plugin) {
        /* Root still runs the programs. */
        if (check_ownership(checkup, install_path(plugin, INSTALLED_SAMPLER)))
            checkup_note(checkup, "plugin", FINDING_SKIPPED, "is not used");
        return;
    }
    check_library(checkup, plugin, ours);
}
