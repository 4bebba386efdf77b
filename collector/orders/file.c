#include "config.h"

#include "collector/daemon/bytes.h"
#include "collector/orders/file.h"
#include "collector/tree/line.h"
#include "common/clock.h"
#include "common/files.h"
#include "common/units.h"
#include "common/way.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_VERSION_LENGTH = 128 };

static bool fits_header(const char *version)
{
    size_t length = 0;
    while (version && version[length] >= ' ' && version[length] <= '~')
        length++;
    return length > 0 && length <= MAX_VERSION_LENGTH && !version[length];
}

/* The spool's folders are its owner's alone, but a site may have left the spool itself open. */
static bool is_trusted(FILE *in, const char *spool)
{
    struct stat file, folder;
    return fstat(fileno(in), &file) == 0 && stat(spool, &folder) == 0 &&
           (file.st_uid == 0 || file.st_uid == geteuid() || file.st_uid == folder.st_uid);
}

static cJSON *parse(const struct bytes *text, const char *path, struct errtext *err)
{
    if (text->size > ORDERS_FILE_MAX_BYTES) {
        errtext_set(err, "%s is larger than %s", path, units_bytes(ORDERS_FILE_MAX_BYTES).text);
        return NULL;
    }
    if (line_check(bytes_span(text), err) != 0) {
        errtext_set(err, "%s: %s", path, err->text);
        return NULL;
    }
    cJSON *document = cJSON_ParseWithLength(text->data, text->size);
    if (fits_header(json_get_text(document, "version")))
        return document;
    errtext_set(err, "%s %s", path, document ? "has no version" : "is not JSON");
    cJSON_Delete(document);
    return NULL;
}

cJSON *orders_file_read(const char *spool, struct errtext *err)
{
    char path[PATH_MAX + sizeof(ORDERS_FILE)], block[4096];
    snprintf(path, sizeof(path), "%s/" ORDERS_FILE, spool);
    FILE *in = files_read_at(AT_FDCWD, path);
    if (!in) {
        errtext_set(err, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct bytes text = {0};
    for (size_t size; text.size <= ORDERS_FILE_MAX_BYTES && !text.overflowed &&
                      (size = fread(block, 1, sizeof(block), in));)
        bytes_add(&text, block, size);
    errtext_set(err, "%s belongs to another user", path);
    cJSON *document = is_trusted(in, spool) ? parse(&text, path, err) : NULL;
    fclose(in);
    bytes_clear(&text);
    errno = EBADMSG;
    return document;
}

static cJSON *copy_without_stamp(const cJSON *document)
{
    cJSON *copy = cJSON_Duplicate(document, true);
    cJSON_DeleteItemFromObjectCaseSensitive(copy, "stamp");
    return copy;
}

static char *stamped_text(const cJSON *document)
{
    cJSON *copy = copy_without_stamp(document);
    if (json_get(copy, "time")) {
        cJSON *stamp = cJSON_AddObjectToObject(copy, "stamp");
        json_add_text(stamp, "boot", clock_boot().id);
        json_add_figure(stamp, "uptime", clock_read(CLOCK_BOOTTIME));
        json_add_figure(stamp, "time", clock_read(CLOCK_REALTIME));
    }
    char *text = cJSON_PrintUnformatted(copy);
    cJSON_Delete(copy);
    return text;
}

int orders_file_write(const char *spool, const cJSON *document, struct errtext *err)
{
    int dir = way_open_folder(spool, false, err);
    if (dir < 0)
        return errtext_set(err, "cannot write %s/" ORDERS_FILE ": %s", spool, err->text);
    char *text = stamped_text(document);
    int result = 0;
    if (!text || files_replace(dir, ORDERS_FILE, text, strlen(text)) != 0)
        result = errtext_set(err, "cannot write %s/" ORDERS_FILE ": %s", spool, strerror(errno));
    files_close(&dir);
    free(text);
    return result;
}

bool orders_file_is_stale(const cJSON *document)
{
    const cJSON *stamp = json_get(document, "stamp");
    return stamp && !(same(json_get_text(stamp, "boot"), clock_boot().id) &&
                      json_get_figure(stamp, "uptime") <= clock_read(CLOCK_BOOTTIME) + 1);
}

double orders_file_hub_time(const cJSON *document)
{
    const cJSON *stamp = json_get(document, "stamp");
    const double then = json_get_figure(document, "time"), uptime = clock_read(CLOCK_BOOTTIME);
    if (!stamp)
        return fmax(then, clock_read(CLOCK_REALTIME));
    if (!orders_file_is_stale(document))
        return then + uptime - json_get_figure(stamp, "uptime");
    /* Even if this host's clock has gone back, the time since the boot has passed. */
    return then + fmax(uptime, clock_read(CLOCK_REALTIME) - json_get_figure(stamp, "time"));
}

cJSON *orders_file_pass_on(const cJSON *document)
{
    cJSON *copy = copy_without_stamp(document);
    if (json_get(copy, "time"))
        cJSON_ReplaceItemInObjectCaseSensitive(copy, "time",
                                               json_figure(orders_file_hub_time(document)));
    return copy;
}
