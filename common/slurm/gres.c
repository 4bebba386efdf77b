#include "config.h"

#include "common/base.h"
#include "common/slurm/conf.h"
#include "common/slurm/gres.h"
#include "common/slurm/hostlist.h"

#include <stdio.h>
#include <strings.h>

struct search {
    struct gres_gpus *gpus;
    const char *node;
    bool node_has_own_detection;
};

static void add_files(struct gres_gpus *gpus, const char *files, size_t most)
{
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
    if (nodes && (!search->node || hostlist_holds(nodes, search->node) != 1))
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
    add_files(search->gpus, files ? files : conf_line_value(line, "Files"), GRES_MAX_GPUS);
    /* These all belong to one GPU. */
    add_files(search->gpus, conf_line_value(line, "MultipleFiles"), 1);
}

void gres_read(struct gres_gpus *gpus, const char *slurm_conf, const char *node)
{
    gpus->detected = false;
    gpus->count = 0;
    if (slurm_conf)
        slurm_conf_each_gres(slurm_conf, take_line, &(struct search){.gpus = gpus, .node = node});
}
