#include "config.h"

#include "reporter/usage/output/refusal.h"

#include "common/text.h"
#include "reporter/render/buffer.h"
#include "reporter/usage/output/file_set.h"
#include "reporter/usage/read/names.h"

#include <limits.h>

static const char *const kind_names[NAME_KIND_COUNT] = {
    [NAME_USER] = "username",
    [NAME_GROUP] = "group",
    [NAME_ACCOUNT] = "account",
    [NAME_JOB] = "job name",
    [NAME_DIRECTORY] = "directory name",
    [NAME_PARTITION] = "partition",
    [NAME_CONDO] = "condo tier",
    [NAME_USER_MAP] = "user map name",
};

static bool is_of_kind(const struct textset *leaks, size_t number, int kind)
{
    return textset_marks(leaks, (int32_t)number) >> kind & 1;
}

static int write_details(const struct textset *leaks, const char *path, struct errtext *err)
{
    struct buffer buffer;
    FILE *out = buffer_open(&buffer);
    for (int kind = 0; out && kind < NAME_KIND_COUNT; kind++) {
        for (size_t i = 0; i < leaks->count; i++) {
            if (!is_of_kind(leaks, i, kind))
                continue;
            char shown[PATH_MAX];
            text_for_display(shown, sizeof(shown), leaks->texts[i], PATH_MAX, true);
            fprintf(out, "%s: %s\n", kind_names[kind], shown);
        }
    }
    char *text = out ? buffer_close(&buffer) : NULL;
    const int status = text ? file_set_write(&(struct file_text){path, text}, 1, 0600, err)
                            : errtext_set(err, "cannot write %s: out of memory", path);
    free(text);
    return status;
}

int usage_refuse(const struct textset *leaks, const char *details_path, struct errtext *err)
{
    char counts[NAME_KIND_COUNT * 48] = "";
    for (int kind = 0; kind < NAME_KIND_COUNT; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < leaks->count; i++)
            count += is_of_kind(leaks, i, kind);
        if (count > 0)
            text_append(counts, sizeof(counts), ", ", "%zu %s%s", count, kind_names[kind],
                        count == 1 ? "" : "s");
    }
    struct errtext details = {"--guard-details FILE lists them"};
    if (details_path && write_details(leaks, details_path, &details) == 0)
        errtext_set(&details, "they are listed in %s", details_path);
    return errtext_set(err,
                       "no report was written, since it would show names from the data (%s); %s; "
                       "--allow WORD lets through one that names nobody",
                       counts, details.text);
}
