#include "config.h"

#include "common/base.h"
#include "common/slurm/conf.h"
#include "common/slurm/gres.h"
#include "common/slurm/hostlist.h"

#include <stdio.h>
#include <strings.h>

/* A short line can name 65,536 hosts, so the size alone does not bound the time. */
enum { MAX_NAMES = 10000000 };

struct search {
    struct gres_gpus *gpus;
    const char *node;
    bool node_has_own_detection;
    size_t names;
};

static bool count_name(void *names, const char *name, size_t length)
{
    (void)name, (void)length;
    return ++*(size_t *)names <= MAX_NAMES;
}

static bool may_expand(struct search *search, const char *list)
{
    hostlist_visit(list, count_name, &search->names);
    return search->names <= MAX_NAMES;
}

static void add_files(struct search *search, const char *files, size_t most)
{
    struct gres_gpus *gpus = search->gpus;
    if (gpus->count == GRES_MAX_GPUS || !may_expand(search, files))
        return;
    struct hostlist list;
    hostlist_expand(&list, files);
    for (size_t i = 0; i < list.count && i < most && gpus->count < GRES_MAX_GPUS; i++)
        snprintf(gpus->files[gpus->count++], sizeof(gpus->files[0]), "%s", basename(list.names[i]));
    hostlist_clear(&list);
}

static void take_line(void *context, const struct conf_line *line)
{
    struct search *search = context;
    const char *nodes = conf_line_value(line, "NodeName");
    if (nodes &&
        (!search->node || !may_expand(search, nodes) || hostlist_holds(nodes, search->node) != 1))
        return;
    const char *detect = conf_line_value(line, "AutoDetect");
    if (detect && (nodes || !search->node_has_own_detection)) {
        search->gpus->detected = strcasecmp(detect, "off") != 0;
        search->node_has_own_detection = nodes != NULL;
    }
    const char *name = conf_line_value(line, "Name");
    if (!name || strcasecmp(name, "gpu") != 0)
        return;
    const char *files = conf_line_value(line, "File");
    add_files(search, files ? files : conf_line_value(line, "Files"), GRES_MAX_GPUS);
    /* These all belong to one GPU. */
    add_files(search, conf_line_value(line, "MultipleFiles"), 1);
}

void gres_read(struct gres_gpus *gpus, const char *slurm_conf, const char *node)
{
    gpus->detected = false;
    gpus->count = 0;
    struct search search = {.gpus = gpus, .node = node};
    /* With lines left out, the later GPUs would be at the places of others. */
    if (slurm_conf &&
        (!slurm_conf_each_gres(slurm_conf, take_line, &search) || search.names > MAX_NAMES))
        *gpus = (struct gres_gpus){0};
}
