#include "config.h"

#include "common/slurm/conf.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_INCLUDE_DEPTH = 4 };
#define BLANKS " \t\r\n"

struct search {
    const char *main_file;
    double mebibytes, cpus;
};

static bool word_matches(const struct search *search, char *word)
{
    const char *key = strsep(&word, "=");
    const double value = text_to_number(word);
    if (strcasecmp(key, "DefMemPerCPU") == 0)
        return value * search->cpus == search->mebibytes;
    return (strcasecmp(key, "DefMemPerNode") == 0 || strcasecmp(key, "RealMemory") == 0) &&
           value == search->mebibytes;
}

static bool file_matches(const struct search *search, const char *path, int depth);

static bool include_matches(const struct search *search, const char *name, int depth)
{
    const char *slash = strrchr(search->main_file, '/');
    const int folder = slash && *name != '/' ? (int)(slash - search->main_file + 1) : 0;
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%.*s%s", folder, search->main_file, name);
    return depth < MAX_INCLUDE_DEPTH && file_matches(search, path, depth + 1);
}

static bool file_matches(const struct search *search, const char *path, int depth)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t size = 0;
    bool found = false;
    while (!found && getline(&line, &size, file) > 0) {
        line[strcspn(line, "#")] = '\0';
        char *rest;
        char *word = strtok_r(line, BLANKS, &rest);
        const bool include = word && strcasecmp(word, "Include") == 0;
        if (include && (word = strtok_r(NULL, BLANKS, &rest)))
            found = include_matches(search, word, depth);
        for (; !include && !found && word; word = strtok_r(NULL, BLANKS, &rest))
            found = word_matches(search, word);
    }
    free(line);
    fclose(file);
    return found;
}

bool slurm_conf_is_standard_memory(const char *path, double bytes, double cpus)
{
    const struct search search = {.main_file = path, .mebibytes = bytes / MIB, .cpus = cpus};
    return path && file_matches(&search, path, 0);
}
