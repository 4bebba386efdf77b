#include "config.h"

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/usage/drafts/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

char *draft_path(const char *out, const char *name)
{
    struct stat status;
    const bool has_slash = *out && out[strlen(out) - 1] == '/';
    if (!has_slash && (stat(out, &status) != 0 || !S_ISDIR(status.st_mode)))
        return strdup(out);
    char *path = NULL;
    text_setf(&path, "%s%s%s", out, has_slash ? "" : "/", name);
    return path;
}

FILE *draft_create(const char *path, struct errtext *err)
{
    int fd = files_make_parents(path, 0700) == 0
                 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                 : -1;
    FILE *draft = fd >= 0 ? fdopen(fd, "w") : NULL;
    if (!draft) {
        errtext_set(err, "cannot create %s: %s", path, strerror(errno));
        files_close(&fd);
    }
    return draft;
}

int draft_finish(FILE *draft, const char *path, struct errtext *err)
{
    if (files_finish(draft, path) == 0)
        return 0;
    return errtext_set(err, "cannot write %s: %s", path, strerror(errno));
}

int draft_announce(const char *path, size_t count, const char *noun, const char *key, bool json,
                   const char *next_step)
{
    char shown[PATH_MAX];
    text_for_display(shown, sizeof(shown), path, PATH_MAX, json || text_env_is_utf8(environ));
    if (!json) {
        printf("Wrote %s to %s. %s\n", units_count((double)count, noun).text, shown, next_step);
        return EXIT_SUCCESS;
    }
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "file", shown);
    cJSON_AddNumberToObject(document, key, (double)count);
    const int status = json_print_line(document);
    cJSON_Delete(document);
    return status;
}
