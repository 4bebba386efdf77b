#include "config.h"

#include "common/base.h"
#include "common/files.h"
#include "common/slurm/conf.h"
#include "common/slurm/gres.h"
#include "common/slurm/hostlist.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_FILES = 16 };
#define BLANKS " \t\r\n"

struct reading {
    struct gres_gpus *gpus;
    const char *slurm_conf, *node;
    int files_left;
    off_t bytes_left;
    bool node_has_own_detection;
};

/* Each is NULL where the line lacks it. */
struct line {
    const char *nodes, *name, *detect, *files, *files_of_one;
};

static struct line split_line(char *word, char *rest)
{
    struct line line = {0};
    const struct {
        const char *key, **value;
    } keys[] = {{"NodeName", &line.nodes},    {"Name", &line.name},
                {"AutoDetect", &line.detect}, {"File", &line.files},
                {"Files", &line.files},       {"MultipleFiles", &line.files_of_one}};
    for (; word; word = strtok_r(NULL, BLANKS, &rest)) {
        const char *key = strsep(&word, "=");
        for (size_t i = 0; word && i < ARRAY_SIZE(keys); i++) {
            if (strcasecmp(key, keys[i].key) != 0)
                continue;
            word += *word == '"';
            word[strcspn(word, "\"")] = '\0';
            *keys[i].value = word;
        }
    }
    return line;
}

static bool names_node(const char *nodes, const char *node)
{
    struct hostlist list;
    bool found = false;
    hostlist_expand(&list, nodes);
    for (size_t i = 0; i < list.count && !found; i++)
        found = same(list.names[i], node);
    hostlist_clear(&list);
    return found;
}

static void add_files(struct gres_gpus *gpus, const char *files, size_t most)
{
    struct hostlist list;
    hostlist_expand(&list, files);
    for (size_t i = 0; i < list.count && i < most && gpus->count < GRES_MAX_GPUS; i++)
        snprintf(gpus->files[gpus->count++], sizeof(gpus->files[0]), "%s", basename(list.names[i]));
    hostlist_clear(&list);
}

static void take_line(struct reading *reading, const struct line *line)
{
    if (line->nodes && !names_node(line->nodes, reading->node))
        return;
    if (line->detect && (line->nodes || !reading->node_has_own_detection)) {
        reading->gpus->detected = strcasecmp(line->detect, "off") != 0;
        reading->node_has_own_detection = line->nodes != NULL;
    }
    if (!line->name || strcasecmp(line->name, "gpu") != 0)
        return;
    add_files(reading->gpus, line->files, GRES_MAX_GPUS);
    add_files(reading->gpus, line->files_of_one, 1);
}

/* Blanks out comments, and joins each line that ends in a backslash to the next. */
static void tidy(char *text)
{
    for (char *next = text; (next = strchr(next, '#'));)
        memset(next, ' ', strcspn(next, "\n"));
    for (char *next = text; (next = strchr(next, '\\')); next++) {
        const size_t blanks = strspn(next + 1, " \t\r");
        if (next[blanks + 1] == '\n')
            memset(next, ' ', blanks + 2);
    }
}

static void read_file(struct reading *reading, const char *name)
{
    const char *slash = strrchr(reading->slurm_conf, '/');
    const int folder = slash && *name != '/' ? (int)(slash - reading->slurm_conf + 1) : 0;
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof(path), "%.*s%s", folder, reading->slurm_conf, name);
    FILE *file = reading->files_left-- > 0 ? files_read_within(path, &reading->bytes_left) : NULL;
    if (!file)
        return;
    size_t size = 0;
    const bool has_text = getdelim(&text, &size, '\0', file) > 0;
    fclose(file);
    if (has_text)
        tidy(text);
    for (char *lines = has_text ? text : NULL; lines;) {
        char *rest, *word = strtok_r(strsep(&lines, "\n"), BLANKS, &rest);
        if (!word || strcasecmp(word, "Include") != 0) {
            const struct line line = split_line(word, rest);
            take_line(reading, &line);
        } else if ((word = strtok_r(NULL, BLANKS, &rest))) {
            read_file(reading, word);
        }
    }
    free(text);
}

void gres_read(struct gres_gpus *gpus, const char *slurm_conf, const char *node)
{
    struct reading reading = {gpus, slurm_conf, node, .files_left = MAX_FILES,
                              .bytes_left = CONF_MAX_MIB << 20};
    gpus->detected = false;
    gpus->count = 0;
    if (slurm_conf)
        read_file(&reading, "gres.conf");
}
