#include "config.h"

#include "common/slurm/plugstack.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

#define PLUGIN_NAME "spank_nomad.so"
#define BLANKS " \t\n"
#define MAX_FILE_BYTES MIB

static const char *flaw_of(const char *line)
{
    if (strchr(line, '\r'))
        return "it ends in a carriage return, as Windows saves files";
    if (after_prefix(line, "\xef\xbb\xbf"))
        return "it starts with a byte order mark";
    return strstr(line, "\xc2\xa0") ? "it has a no-break space" : NULL;
}

const char *plugstack_take(struct plugstack *stack, char *line, const char *path, size_t number)
{
    line[strcspn(line, "#\n")] = '\0';
    const bool ours = strstr(line, PLUGIN_NAME);
    const char *flaw = flaw_of(line);
    char *rest;
    const char *kind = strtok_r(line, BLANKS, &rest);
    const char *file = kind ? strtok_r(NULL, BLANKS, &rest) : NULL;
    if (same(kind, "include") && (!flaw || stack->count > 0 || ours))
        return file;
    if (same(kind, "include") && file) {
        /* Ours may be in what Slurm fails to include. */
        snprintf(stack->place, sizeof(stack->place), "%s:%zu", path, number);
        stack->flaw = flaw;
    }
    if (!ours)
        return NULL;
    if (++stack->count == 2)
        snprintf(stack->second_place, sizeof(stack->second_place), "%s:%zu", path, number);
    if (stack->count > 1)
        return NULL;
    snprintf(stack->place, sizeof(stack->place), "%s:%zu", path, number);
    snprintf(stack->plugin, sizeof(stack->plugin), "%s", file ? file : "");
    snprintf(stack->arguments, sizeof(stack->arguments), "%s", file && rest ? rest : "");
    stack->required = same(kind, "required");
    if (!flaw && (!file || !(stack->required || same(kind, "optional"))))
        flaw = "it does not start with the word \"optional\"";
    if (!flaw && strpbrk(file, "\"'"))
        flaw = "its path is in quotes";
    stack->flaw = flaw;
    return NULL;
}

static int read_included(struct plugstack *stack, const char *path, const char *name,
                         struct errtext *err)
{
    const char *slash = strrchr(path, '/');
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof(pattern), "%.*s%s",
             slash && *name != '/' ? (int)(slash - path + 1) : 0, path, name);
    glob_t found = {0};
    int result = 0;
    glob(pattern, 0, NULL, &found);
    stack->depth++;
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        result = plugstack_read(stack, found.gl_pathv[i], err);
    stack->depth--;
    globfree(&found);
    return result;
}

int plugstack_read(struct plugstack *stack, const char *path, struct errtext *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? 0 : errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || (double)status.st_size > MAX_FILE_BYTES)
        return errtext_set(err, "%s is not a plain file of at most 1 MiB", path);
    if (stack->depth > PLUGSTACK_MAX_DEPTH)
        return errtext_set(err, "%s includes itself, or is included over %d deep", path,
                           PLUGSTACK_MAX_DEPTH);
    if (++stack->files_read > PLUGSTACK_MAX_FILES)
        return errtext_set(err, "%s is one of over %d included files", path, PLUGSTACK_MAX_FILES);
    FILE *file = fopen(path, "re");
    if (!file)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    size_t size = 0, number = 0;
    int result = 0;
    for (ssize_t length; result == 0 && (length = getline(&line, &size, file)) > 0;) {
        if (strlen(line) < (size_t)length) {
            result = errtext_set(err, "%s is not plain text; it may be UTF-16", path);
            break;
        }
        const char *pattern = plugstack_take(stack, line, path, ++number);
        if (pattern && ++stack->includes > PLUGSTACK_MAX_FILES)
            result = errtext_set(err, "%s:%zu: there are over %d includes", path, number,
                                 PLUGSTACK_MAX_FILES);
        else if (pattern)
            result = read_included(stack, path, pattern, err);
    }
    free(line);
    fclose(file);
    return result;
}
