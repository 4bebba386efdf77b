#include "config.h"

#include "collector/daemon/place.h"
#include "common/json.h"
#include "common/slurm/command.h"
#include "common/slurm/conf.h"
#include "common/slurm/controller.h"
#include "common/slurm/hostlist.h"
#include "common/text.h"

#include <sys/utsname.h>
#include <unistd.h>

enum { SCONTROL_SECONDS = 3 };

struct search {
    struct place *place;
    const char *host;
    size_t nodes_on_host;
};

/* name may go on with a domain or, for a controller, an address in brackets. */
static bool names_host(const char *name, const char *host)
{
    const size_t length = strlen(host);
    return strncasecmp(name, host, length) == 0 && strchr(".(", name[length]);
}

static void look_at_nodes(struct search *search, const char *names, const char *hosts)
{
    struct hostlist name_list, host_list;
    hostlist_expand(&name_list, names);
    hostlist_expand(&host_list, hosts);
    const struct hostlist *machines = host_list.count > 0 ? &host_list : &name_list;
    for (size_t i = 0; i < name_list.count; i++) {
        if (!names_host(machines->names[i < machines->count ? i : 0], search->host))
            continue;
        /* No one name fits a host that runs several. */
        snprintf(search->place->node, SETTINGS_NAME_SIZE, "%s",
                 search->nodes_on_host++ == 0 ? name_list.names[i] : search->host);
        search->place->is_compute_node = true;
    }
    hostlist_clear(&name_list);
    hostlist_clear(&host_list);
}

static void set_cluster(struct place *place, const char *name)
{
    slurm_conf_spell_cluster(place->cluster, sizeof(place->cluster), name);
}

static void look_at_line(void *context, const struct conf_line *line)
{
    static const char *const controllers[] = {"SlurmctldHost", "ControlMachine"};
    struct search *search = context;
    const char *cluster = conf_line_value(line, "ClusterName");
    if (cluster)
        set_cluster(search->place, cluster);
    for (size_t i = 0; i < ARRAY_SIZE(controllers); i++) {
        const char *name = conf_line_value(line, controllers[i]);
        search->place->is_controller |=
            name && (names_host(name, search->host) || names_host(name, "localhost"));
    }
    const char *names = conf_line_value(line, "NodeName");
    if (names)
        look_at_nodes(search, names, conf_line_value(line, "NodeHostname"));
}

bool place_read(struct place *place, const char *slurm_conf, const char *host)
{
    *place = (struct place){0};
    snprintf(place->node, sizeof(place->node), "%s", host);
    struct errtext left_out = {""};
    const bool was_read =
        slurm_conf_each(slurm_conf, look_at_line, &(struct search){place, host, 0}, &left_out);
    if (*left_out.text)
        text_complain("%s", left_out.text);
    return was_read;
}

static bool read_usual_file(struct place *place, const char *host)
{
    /* The first is where slurmd keeps what a configless cluster sends it. */
    static const char *const usual[] = {"/run/slurm/conf/slurm.conf", "/etc/slurm/slurm.conf",
                                        "/etc/slurm-llnl/slurm.conf"};
    const char *named = text_env(environ, "SLURM_CONF");
    if (named)
        return place_read(place, named, host);
    struct errtext ignored;
    char command[PATH_MAX], beside[PATH_MAX + 32];
    if (slurm_command_find(command, "scontrol", &ignored) == 0) {
        *strrchr(command, '/') = '\0';
        snprintf(beside, sizeof(beside), "%s/../etc/slurm.conf", command);
        if (place_read(place, beside, host))
            return true;
    }
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
        if (place_read(place, usual[i], host))
            return true;
    }
    return false;
}

static void ask_controller(struct place *place, const char *host)
{
    cJSON *config = cJSON_CreateObject();
    struct errtext ignored;
    if (slurm_command_run(slurm_config_command, SCONTROL_SECONDS, slurm_config_take, config,
                          &ignored) == COMMAND_OK) {
        const char *file = json_get_text(config, "SLURM_CONF");
        const char *cluster = json_get_text(config, "ClusterName");
        place_read(place, file ? file : "", host);
        set_cluster(place, cluster ? cluster : "");
    }
    cJSON_Delete(config);
}

void place_find(struct place *place, const struct settings *settings)
{
    struct utsname system = {.nodename = "localhost"};
    uname(&system);
    char *host = system.nodename;
    host[strcspn(host, ".")] = '\0';
    if (!read_usual_file(place, host) && !*settings->cluster)
        ask_controller(place, host);
    if (*settings->cluster)
        snprintf(place->cluster, sizeof(place->cluster), "%s", settings->cluster);
    if (*settings->node)
        snprintf(place->node, sizeof(place->node), "%s", settings->node);
}
