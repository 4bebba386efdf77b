#include "config.h"

#include "common/files.h"
#include "common/slurm/conf.h"
#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_INCLUDE_DEPTH = 4, MAX_FILES = 4096, MAX_GRES_FILES = 16, MAX_MIB = 16 };
#define BLANKS " \t\r\n"

struct reading {
    const char *main_file;
    conf_visit_f visit;
    void *context;
    off_t bytes_left;
    int files_left;
    struct errtext *left_out;
    bool is_past_limit;
    char cluster[NAME_MAX + 1]; /* as far as it has been read, in lower case */
};

const char *conf_line_value(const struct conf_line *line, const char *key)
{
    for (size_t i = 0; i < line->count; i++) {
        if (strcasecmp(line->keys[i], key) == 0)
            return line->values[i];
    }
    return NULL;
}

/* Slurm allows blanks around the sign. */
static void split_line(struct conf_line *line, char *text)
{
    for (line->count = 0; line->count < CONF_MAX_WORDS && strchr(text, '='); line->count++) {
        char *key = strsep(&text, "=");
        key += strspn(key, BLANKS);
        key[strcspn(key, BLANKS)] = '\0';
        text += strspn(text, BLANKS);
        const bool is_quoted = *text == '"';
        char *value = text + is_quoted;
        text = value + strcspn(value, is_quoted ? "\"" : BLANKS);
        if (*text)
            *text++ = '\0';
        line->keys[line->count] = key;
        line->values[line->count] = value;
    }
}

/* Cuts off a line, without its comment. One that ends in a backslash goes on in the next. */
static char *next_line(char **rest)
{
    char *line = *rest, *end = line;
    for (bool goes_on = true; goes_on && *rest;) {
        const char *part = strsep(rest, "\n");
        size_t length = strcspn(part, "#");
        while (length > 0 && strchr(BLANKS, part[length - 1]))
            length--;
        goes_on = length > 0 && part[length - 1] == '\\';
        length -= goes_on;
        memmove(end, part, length);
        end += length;
    }
    *end = '\0';
    return line;
}

static bool read_file(struct reading *reading, const char *path, int depth);

static void read_beside(struct reading *reading, const char *name, int depth)
{
    const char *slash = strrchr(reading->main_file, '/');
    const int folder = slash && *name != '/' ? (int)(slash - reading->main_file + 1) : 0;
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%.*s", folder, reading->main_file);
    /* Slurm puts the cluster's name for each %c. */
    for (const char *mark; (mark = strstr(name, "%c")); name = mark + 2)
        text_append(path, sizeof(path), "", "%.*s%s", (int)(mark - name), name, reading->cluster);
    text_append(path, sizeof(path), "", "%s", name);
    if (depth > MAX_INCLUDE_DEPTH) {
        reading->is_past_limit = true;
        errtext_set(reading->left_out, "%s was left out: Include goes at most %d deep", path,
                    MAX_INCLUDE_DEPTH);
    } else if (!read_file(reading, path, depth) && errno != EFBIG) {
        errtext_set(reading->left_out, "%s was left out: %s", path, strerror(errno));
    }
}

void slurm_conf_spell_cluster(char *spelled, size_t size, const char *name)
{
    snprintf(spelled, size, "%s", name);
    for (char *letter = spelled; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
}

static void take_line(struct reading *reading, char *text, int depth)
{
    static const char directive[] = "Include";
    text += strspn(text, BLANKS);
    const size_t length = strcspn(text, BLANKS);
    if (length != strlen(directive) || strncasecmp(text, directive, length) != 0) {
        struct conf_line line;
        split_line(&line, text);
        const char *cluster = conf_line_value(&line, "ClusterName");
        if (cluster)
            slurm_conf_spell_cluster(reading->cluster, sizeof(reading->cluster), cluster);
        reading->visit(reading->context, &line);
        return;
    }
    char *name = text + length + strspn(text + length, BLANKS);
    name[strcspn(name, BLANKS)] = '\0';
    if (*name)
        read_beside(reading, name, depth + 1);
}

static bool read_file(struct reading *reading, const char *path, int depth)
{
    errno = EFBIG;
    FILE *file = reading->files_left-- > 0 ? files_read_within(path, &reading->bytes_left) : NULL;
    if (!file && errno == EFBIG) {
        reading->is_past_limit = true;
        errtext_set(reading->left_out,
                    "%s was left out: slurm.conf and what it includes must be at most %d plain "
                    "files, of %d MiB in all",
                    path, MAX_FILES, MAX_MIB);
    }
    if (!file)
        return false;
    char *text = NULL;
    for (size_t size = 0; getdelim(&text, &size, '\0', file) > 0;) {
        for (char *rest = text; rest;)
            take_line(reading, next_line(&rest), depth);
    }
    free(text);
    fclose(file);
    return true;
}

bool slurm_conf_each(const char *path, conf_visit_f visit, void *context, struct errtext *left_out)
{
    struct reading reading = {path, visit, context, MAX_MIB << 20, MAX_FILES, left_out, false, ""};
    return read_file(&reading, path, 0);
}

bool slurm_conf_each_gres(const char *path, conf_visit_f visit, void *context)
{
    struct errtext ignored;
    struct reading reading = {path,           visit,    context, MAX_MIB << 20,
                              MAX_GRES_FILES, &ignored, false,   ""};
    read_beside(&reading, "gres.conf", 0);
    return !reading.is_past_limit;
}

struct search {
    double mebibytes, cpus;
    bool found;
};

static void look_for_memory(void *context, const struct conf_line *line)
{
    struct search *search = context;
    const double sizes[] = {text_to_number(conf_line_value(line, "DefMemPerCPU")) * search->cpus,
                            text_to_number(conf_line_value(line, "DefMemPerNode")),
                            text_to_number(conf_line_value(line, "RealMemory"))};
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
        search->found |= sizes[i] == search->mebibytes;
}

bool slurm_conf_is_standard_memory(const char *path, double bytes, double cpus)
{
    struct search search = {.mebibytes = bytes / MIB, .cpus = cpus};
    struct errtext ignored;
    return path && slurm_conf_each(path, look_for_memory, &search, &ignored) && search.found;
}
