/* nomad-shipper - one run of the collector remote_write. It is a program of its own so that the
 * daemon does without libcurl. */
#include "config.h"

#include "collector/remote/release.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/settings_options.h"
#include "common/text.h"
#include "common/units.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#define COMMAND "nomad-shipper"

enum { REQUEST_SECONDS = 30 };

static const char help[] =
    "Usage: " COMMAND " [--db FILE] [--config FILE]\n\n"
    "Send new samples to the store that [remote_write] names, delete those that the database no\n"
    "longer needs, and print the counts as JSON. \"nomad collect\" runs this by itself.\n";

/* Two at once would send a series out of order. Locking the database's own file would undo
 * SQLite's locks. */
static int take_lock(const char *database, struct errtext *err)
{
    char path[PATH_MAX + 16];
    snprintf(path, sizeof(path), "%s.shipping", database);
    const int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return errtext_set(err, "cannot open %s: %s", path, strerror(errno));
    if (flock(fd, LOCK_EX) == 0)
        return 0;
    return errtext_set(err, "cannot lock %s: %s", path, strerror(errno));
}

static int work(struct shipping *shipping, struct errtext *err)
{
    if (ship_queue(shipping, err) != 0)
        return errtext_set(err, "%s; samples wait in the database", err->text);
    if (release_hours(shipping, err) != 0)
        return -1;
    if (shipping->refused_rows == 0)
        return 0;
    return errtext_set(err, "%s refused, and kept in the database until keep_days: %s",
                       units_count((double)shipping->refused_rows, "row").text,
                       shipping->refusal.text);
}

static int run(const struct settings_flags *flags, struct shipping *shipping, struct errtext *err)
{
    static struct settings settings;
    static struct remote_settings remote;
    if (settings_load(&settings, flags, err) != 0 ||
        remote_settings_load(&remote, &settings, err) != 0)
        return -1;
    if (!*remote.url)
        return errtext_set(err, "%s has no [remote_write]", settings.file);
    shipping->remote = &remote;
    shipping->link = remote_link_create(&remote, REQUEST_SECONDS, err);
    shipping->store = shipping->link ? store_open(settings.database, STORE_WRITE, err) : NULL;
    if (!shipping->store || take_lock(settings.database, err) != 0)
        return -1;
    shipping->now = clock_read(CLOCK_REALTIME);
    return work(shipping, err);
}

static void print_counts(const struct shipping *shipping)
{
    cJSON *counts = cJSON_CreateObject();
    json_add_figure(counts, "shipped", (double)shipping->shipped_rows);
    json_add_figure(counts, "deleted", (double)shipping->moved_rows);
    json_print(counts);
    cJSON_Delete(counts);
}

int main(int argc, char **argv)
{
    install_locate(INSTALLED_SHIPPER, NULL);
    signal(SIGXFSZ, SIG_IGN);
    struct settings_flags flags = {0};
    const struct cli_option list[] = {
        SETTINGS_OPTIONS(&flags),
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COMMAND, help, list, .refuses_empty = false}, argc, argv);
    if (status != CLI_PROCEED)
        return cli_finish(status);
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected \"%s\"", argv[optind]);
    struct shipping shipping = {.oldest_shipped = UNKNOWN};
    struct errtext err;
    const int result = run(&flags, &shipping, &err);
    store_close(shipping.store);
    remote_link_destroy(shipping.link);
    if (result != 0)
        return text_complain("%s", err.text);
    print_counts(&shipping);
    return cli_finish(EXIT_SUCCESS);
}
