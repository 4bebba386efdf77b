#include "config.h"

#include "common/settings.h"
#include "common/text.h"
#include "common/visitor.h"
#include "reporter/usage/config/file.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_KIB = 4096, MAX_MIN_CELL = 1000, MAX_TEACHING_CORES = 100000 };

char *usage_config_default_path(void)
{
    /* sudo may leave root with another user's HOME. */
    const char *home = text_env(environ, "HOME");
    struct stat status;
    if (!home || (geteuid() == 0 && (stat(home, &status) != 0 || status.st_uid != 0))) {
        const struct passwd *user = getpwuid(geteuid());
        home = user ? user->pw_dir : NULL;
    }
    char *path = NULL;
    if (home)
        text_setf(&path, "%s/.config/nomad/report.toml", home);
    return path;
}

static struct errtext keys_of(const struct toml_value *table)
{
    struct errtext keys = {0};
    for (size_t i = 0; i < table->count; i++)
        errtext_set(&keys, "%s%s%s", keys.text, i ? ", " : "", table->items[i].key);
    return keys;
}

static const struct toml_value *choose_cluster(struct config_file *file,
                                               const struct toml_value *report, const char *name)
{
    const struct toml_value *clusters =
        config_typed(file, toml_take(report, "clusters"), TOML_TABLE, "[report.clusters.NAME]");
    if (!clusters || clusters->count == 0)
        return NULL;
    if (!name || !*name) {
        if (clusters->count > 1)
            config_fail(file, clusters, "there are several clusters; name one%s: %s",
                        visitor_hint(" with --cluster"), keys_of(clusters).text);
        name = clusters->items[0].key;
    }
    const struct toml_value *cluster = toml_take(clusters, name);
    if (!cluster)
        text_complain("%s has no [report.clusters.%s], so all nodes are one tier; it has: %s",
                      file->path, name, keys_of(clusters).text);
    return config_typed(file, cluster, TOML_TABLE, "[report.clusters.NAME]");
}

/* The tier of that name, or NULL with the file failed. */
static struct config_tier *find_tier(struct config_file *file, const struct usage_config *config,
                                     const struct toml_value *at, const char *name,
                                     const char *other_choices)
{
    for (size_t i = 0; i < config->tier_count; i++) {
        if (same(config->tiers[i].name, name))
            return &config->tiers[i];
    }
    struct errtext names = {0};
    for (size_t i = 0; !file->failed && i < config->tier_count; i++)
        errtext_set(&names, "%s%s%s", names.text, i ? ", " : "", config->tiers[i].name);
    config_fail(file, at, "\"%.60s\" is not %sa tier; %s%s", name, other_choices,
                config->tier_count ? "the tiers are " : "this cluster has no tiers", names.text);
    return NULL;
}

/* The entry of a list that may stand on a line of its own, or else the list. */
static const struct toml_value *place_of(const struct toml_value *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (same(list->items[i].text, text))
            return &list->items[i];
    }
    return list;
}

static void read_tier_lists(struct config_file *file, const struct toml_value *cluster,
                            struct usage_config *config)
{
    const struct toml_value *list = toml_take(cluster, "institutional_tiers");
    struct usage_texts own = {0};
    config_texts(file, list, &own);
    for (size_t i = 0; i < config->tier_count; i++)
        config->tiers[i].institutional = own.count == 0 && !same(config->tiers[i].name, "condo");
    for (size_t i = 0; !file->failed && i < own.count; i++) {
        struct config_tier *tier =
            find_tier(file, config, place_of(list, own.list[i]), own.list[i], "");
        if (tier)
            tier->institutional = true;
    }
    config_clear_texts(&own);

    list = toml_take(cluster, "wait_tiers");
    const struct usage_texts *waits = &config->wait_tiers;
    config_texts(file, list, &config->wait_tiers);
    for (size_t i = 0; !file->failed && i < waits->count; i++)
        find_tier(file, config, place_of(list, waits->list[i]), waits->list[i], "");
}

/* Without a tier map, a site may class its partitions by any words. */
static const char *read_class(struct config_file *file, const struct toml_value *value,
                              const struct usage_config *config)
{
    const char *class = config_text(file, value);
    config_label(file, value, class, &(struct usage_label){0});
    if (class && config->tier_count > 0 && !same(class, "overlay") && !same(class, "condo") &&
        !same(class, "other"))
        find_tier(file, config, value, class, "overlay, condo, other or ");
    return class;
}

static void read_classes(struct config_file *file, const struct toml_value *table,
                         const struct usage_config *config, struct usage_pairs *classes)
{
    config_pairs(file, table, "{ short = \"basic\" }", classes);
    for (size_t i = 0; table && !file->failed && i < table->count; i++)
        read_class(file, &table->items[i], config);
}

static void read_partitions(struct config_file *file, const struct toml_value *cluster,
                            struct usage_config *config)
{
    read_classes(file, toml_take(cluster, "partition_classes"), config, &config->partition_classes);
    read_classes(file, toml_take(cluster, "tier_partitions"), config, &config->tier_partitions);
    config_texts(file, toml_take(cluster, "gpu_partitions"), &config->gpu_partitions);
    config_texts(file, toml_take(cluster, "overlay_partitions"), &config->overlay_partitions);
    const char *class = read_class(file, toml_take(cluster, "unlisted_partitions"), config);
    config->unlisted_partitions = config_allocated(file, strdup(class ? class : "other"));
}

static void read_storage_paths(struct config_file *file, const struct toml_value *list,
                               struct usage_texts *paths)
{
    config_texts(file, list, paths);
    for (size_t i = 0; i < paths->count; i++) {
        char *path = paths->list[i];
        for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
            path[end - 1] = '\0';
    }
}

static void read_teaching(struct config_file *file, const struct toml_value *value,
                          struct usage_config *config)
{
    const struct toml_value *teaching = config_typed(file, value, TOML_TABLE, "[report.teaching]");
    config_count(file, toml_take(teaching, "cores"), 1, MAX_TEACHING_CORES,
                 &config->teaching_cores);
    config_pairs(file, toml_take(teaching, "roles"), "{ student = \"students\" }",
                 &config->teaching_roles);
    config_ignore_rest(file, teaching);
}

static void read_tables(struct config_file *file, const struct toml_value *root, const char *name,
                        struct usage_config *config)
{
    const struct toml_value *report =
        config_typed(file, toml_take(root, "report"), TOML_TABLE, "[report]");
    const struct toml_value *cluster = choose_cluster(file, report, name);
    text_set(&config->cluster, cluster ? cluster->key : NULL);

    config_texts(file, toml_take(report, "exclude_users"), &config->exclude_users);
    config_texts(file, toml_take(cluster, "exclude_users"), &config->exclude_users);
    config_count(file, config_inherited(report, cluster, "min_cell"), 0, MAX_MIN_CELL,
                 &config->min_cell);
    config_date(file, toml_take(cluster, "gpu_accounting_start"), &config->gpu_accounting_start);
    config_read_nodes(file, cluster, config);
    read_tier_lists(file, cluster, config);
    read_partitions(file, cluster, config);
    read_storage_paths(file, toml_take(cluster, "storage_paths"), &config->storage_paths);
    read_teaching(file, toml_take(report, "teaching"), config);
    config_read_capacity(file, toml_take(report, "capacity"), toml_take(cluster, "capacity"),
                         &config->capacity);
    config->gpu_families =
        config_read_families(file, config_inherited(report, cluster, "gpu_families"));
    const struct toml_value *families = config_inherited(report, cluster, "families");
    config->families = families ? config_read_families(file, families) : config->gpu_families;

    config_ignore_rest(file, cluster);
    config_ignore_rest(file, report);
    config_ignore_rest(file, root);
}

static void warn_of_ignored(const struct config_file *file)
{
    struct errtext list = file->ignored.list;
    if (file->ignored.count > file->ignored.listed)
        errtext_set(&list, "%s and %zu more", list.text,
                    file->ignored.count - file->ignored.listed);
    if (file->ignored.count > 0)
        text_complain("%s: ignoring keys that mean nothing where they stand: %s", file->path,
                      list.text);
}

/* The --config of every other command takes nomad.toml. */
static bool is_nomad_toml(const char *path, const struct toml_value *root)
{
    static struct settings settings;
    struct errtext ignored;
    if (toml_take(root, "report"))
        return false;
    return same(basename(path), "nomad.toml") ||
           (root->count > 0 &&
            settings_load(&settings, &(struct settings_flags){.file = path}, &ignored) == 0);
}

int usage_config_read(struct usage_config *config, const char *path, const char *cluster,
                      struct errtext *err)
{
    *config = (struct usage_config){
        .path = path ? strdup(path) : usage_config_default_path(),
        .min_cell = UNKNOWN,
        .gpu_accounting_start = UNKNOWN,
        .teaching_cores = UNKNOWN,
    };
    if (!path && config->path && euidaccess(config->path, F_OK) != 0 &&
        (errno == ENOENT || errno == ENOTDIR))
        text_set(&config->path, NULL);

    struct config_file file = {.path = path ? path : config->path, .err = err};
    struct toml_value root = {0};
    file.failed = file.path && toml_read(&root, file.path, MAX_FILE_KIB, err) != 0;
    if (!file.failed)
        read_tables(&file, &root, cluster, config);
    if (!file.failed && path && is_nomad_toml(path, &root))
        text_complain(
            "ignoring %s: this option takes a report.toml, and NOMAD_CONFIG names a nomad.toml",
            path);
    else if (!file.failed)
        warn_of_ignored(&file);
    toml_clear(&root);
    return file.failed ? -1 : 0;
}

void usage_config_clear(struct usage_config *config)
{
    for (size_t i = 0; i < config->tier_count; i++)
        free(config->tiers[i].name);
    for (size_t i = 0; i < config->node_count; i++)
        free(config->nodes[i].name);
    free(config->tiers);
    free(config->nodes);
    free(config->path);
    free(config->cluster);
    free(config->unlisted_partitions);
    free(config->capacity.planned);
    config_clear_texts(&config->exclude_users);
    config_clear_texts(&config->wait_tiers);
    config_clear_texts(&config->gpu_partitions);
    config_clear_texts(&config->overlay_partitions);
    config_clear_texts(&config->storage_paths);
    config_clear_pairs(&config->partition_classes);
    config_clear_pairs(&config->tier_partitions);
    config_clear_pairs(&config->teaching_roles);
    if (config->families != config->gpu_families)
        families_destroy(config->families);
    families_destroy(config->gpu_families);
    *config = (struct usage_config){0};
}
