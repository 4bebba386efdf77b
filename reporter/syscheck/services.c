/* services.c - checks [remote_write], [alerts] and [usage_report], and the files that they name.
 * Nothing is sent: a store or a channel that refuses shows as a failing collector. */
#include "config.h"

#include "common/net/secret.h"
#include "common/text.h"
#include "reporter/alerts/policy.h"
#include "reporter/syscheck/checkup.h"
#include "reporter/usage/settings.h"
#include "sql/remote/settings.h"

#include <errno.h>
#include <unistd.h>

static void note_mistake(struct checkup *checkup, const char *id, const struct errtext *err)
{
    checkup_note(checkup, id, FINDING_FAILED, "%s", err->text);
    checkup_fix(checkup, "mend that, or [%s] in %s", id, checkup->settings->file);
}

/* Where one nomad.toml serves every host, only those that use a secret need to have it. */
static bool runs_here(const struct checkup *checkup, const char *collector)
{
    const cJSON *entry = json_first(checkup->plan, "collectors");
    while (entry && !same(json_get_text(entry, "name"), collector))
        entry = entry->next;
    return cJSON_IsTrue(json_get(entry, "enabled"));
}

static int try_secret(const char *path, struct errtext *err)
{
    char secret[SECRET_SIZE];
    return !*path || secret_read(secret, path, err) ? 0 : -1;
}

static int try_reading(const char *path, struct errtext *err)
{
    if (*path && euidaccess(path, R_OK) != 0)
        return errtext_set(err, "cannot read %s: %s", path, strerror(errno));
    return 0;
}

static int try_store_files(const struct remote_settings *remote, struct errtext *err)
{
    if (try_reading(remote->ca_file, err) != 0)
        return -1;
    return try_secret(*remote->token_file ? remote->token_file : remote->password_file, err);
}

static void check_remote_write(struct checkup *checkup)
{
    static const char id[] = "remote_write";
    const bool is_used = runs_here(checkup, id);
    struct remote_settings remote;
    struct errtext err;
    if (remote_settings_load(&remote, checkup->settings, &err) != 0 ||
        (is_used && try_store_files(&remote, &err) != 0))
        note_mistake(checkup, id, &err);
    else if (is_used && *remote.url)
        checkup_note(checkup, id, FINDING_OK, "samples go to %s", remote.url);
}

static int try_channel_files(const struct channel *channel, struct errtext *err)
{
    if (try_reading(channel->ca_file, err) != 0)
        return -1;
    if (!*channel->url_file)
        return try_secret(channel->password_file, err);
    char secret[SECRET_SIZE];
    const char *url = secret_read(secret, channel->url_file, err);
    if (url && !channel_takes_url(channel, url))
        return errtext_set(err, "%s must hold a URL that begins with https:// or http://",
                           channel->url_file);
    return url ? 0 : -1;
}

static void check_alerts(struct checkup *checkup)
{
    static const char id[] = "alerts";
    struct policy policy;
    struct errtext err;
    char names[128] = "";
    int result = policy_load(&policy, checkup->settings->file, &err);
    for (size_t i = 0; result == 0 && i < CHANNEL_COUNT && runs_here(checkup, id); i++) {
        const struct channel *channel = &policy.channels[i];
        if (!channel->enabled)
            continue;
        result = try_channel_files(channel, &err);
        text_append(names, sizeof(names), ", ", "%s", channel->name);
    }
    if (result != 0)
        note_mistake(checkup, id, &err);
    else if (*names)
        checkup_note(checkup, id, FINDING_OK, "go by %s; \"nomad alerts test\" tries that", names);
    policy_clear(&policy);
}

/* The server reads its files, and runs where the database can be read. */
static void check_usage_report(struct checkup *checkup)
{
    static const char id[] = "usage_report";
    const bool is_used = euidaccess(checkup->settings->database, R_OK) == 0;
    struct report_settings own;
    struct errtext err;
    if (report_settings_load(&own, checkup->settings, &err) != 0 ||
        (is_used && (try_reading(own.config, &err) != 0 || try_reading(own.user_map, &err) != 0)))
        note_mistake(checkup, id, &err);
    else if (is_used && (*own.config || *own.user_map))
        checkup_note(checkup, id, FINDING_OK, "its files can be read");
    toml_clear(&own.root);
}

void check_services(struct checkup *checkup)
{
    if (!checkup->settings)
        return;
    check_remote_write(checkup);
    check_alerts(checkup);
    check_usage_report(checkup);
}
