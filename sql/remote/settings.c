#include "config.h"

#include "sql/remote/settings.h"

#include "common/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define WRITE_PATH "/api/v1/write"
#define PUSH_PATH "/api/v1/push"

static bool is_word(const char *text)
{
    const char *end = text;
    while (isgraph((unsigned char)*end))
        end++;
    return end > text && !*end;
}

/* NULL unless it is an HTTP address. */
static const char *host_of(const char *url)
{
    const bool is_http =
        strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    return is_http ? strstr(url, "//") + 2 : NULL;
}

static bool cut_ending(char *text, const char *ending)
{
    const size_t length = strlen(text), cut = strlen(ending);
    if (length < cut || !same(text + length - cut, ending))
        return false;
    text[length - cut] = '\0';
    return true;
}

static int take_address(char field[REMOTE_URL_SIZE], const char *name,
                        const struct toml_value *entry, struct errtext *err)
{
    const char *host = entry->type == TOML_TEXT ? host_of(entry->text) : NULL;
    if (!host || !is_word(host) || strchr("/?", *host))
        return errtext_set(err, "%s must be an address in quotes, such as \"http://store:8428\"",
                           name);
    if (memchr(host, '@', strcspn(host, "/")))
        return errtext_set(err, "%s must hold no password; set user and password_file", name);
    if (strpbrk(host, "?#"))
        return errtext_set(err, "%s must end with its path, before any ? or #", name);
    /* A path may yet be added. */
    if (keys_set_text(field, REMOTE_URL_SIZE - strlen(WRITE_PATH), entry->text, err) != 0)
        return -1;
    while (cut_ending(field, "/"))
        continue;
    return 0;
}

static int take_url(void *remote, const struct toml_value *entry, struct errtext *err)
{
    return take_address(((struct remote_settings *)remote)->url, "url", entry, err);
}

static int take_query_url(void *remote, const struct toml_value *entry, struct errtext *err)
{
    return take_address(((struct remote_settings *)remote)->query_url, "query_url", entry, err);
}

static const struct key keys[] = {
    {KEY(remote_settings, url), .take = take_url},
    {KEY(remote_settings, query_url), .take = take_query_url},
    {KEY(remote_settings, token_file), .type = KEY_PATH},
    {KEY(remote_settings, user), .type = KEY_NAME},
    {KEY(remote_settings, password_file), .type = KEY_PATH},
    {KEY(remote_settings, ca_file), .type = KEY_PATH},
    {KEY(remote_settings, tenant), .type = KEY_NAME},
    {0},
};

static void append(char url[REMOTE_URL_SIZE], const char *path)
{
    snprintf(url + strlen(url), REMOTE_URL_SIZE - strlen(url), "%s", path);
}

static bool derive_query_url(struct remote_settings *remote)
{
    memcpy(remote->query_url, remote->url, REMOTE_URL_SIZE);
    /* A cluster of VictoriaMetrics writes and reads on different hosts. */
    if (strstr(host_of(remote->url), "/insert/"))
        return false;
    if (!cut_ending(remote->query_url, PUSH_PATH))
        return cut_ending(remote->query_url, WRITE_PATH);
    append(remote->query_url, "/prometheus");
    return true;
}

static int complete(struct remote_settings *remote, struct errtext *err)
{
    if (!*remote->url)
        return errtext_set(err, "[remote_write] needs url = \"http://HOST:PORT" WRITE_PATH "\"");
    if (!*remote->user != !*remote->password_file)
        return errtext_set(err, "user and password_file go together");
    if (*remote->user && *remote->token_file)
        return errtext_set(err, "set token_file or password_file, not both");
    if (!strchr(host_of(remote->url), '/'))
        append(remote->url, WRITE_PATH);
    cut_ending(remote->query_url, "/api/v1/query");
    if (*remote->query_url || derive_query_url(remote))
        return 0;
    return errtext_set(err, "that url does not tell where the store takes queries; in "
                            "[remote_write], set query_url to what stands before /api/v1/query");
}

static int take_section(struct remote_settings *remote, const struct toml_value *section,
                        unsigned *line, struct errtext *err)
{
    *line = section->line;
    if (section->type != TOML_TABLE)
        return take_url(remote, section, err) == 0 ? complete(remote, err) : -1;
    for (size_t i = 0; i < section->count; i++) {
        if (settings_take_key(remote, keys, &section->items[i], err) != 0) {
            *line = section->items[i].line;
            return -1;
        }
    }
    return complete(remote, err);
}

int remote_settings_load(struct remote_settings *remote, const struct settings *settings,
                         struct errtext *err)
{
    *remote = (struct remote_settings){0};
    if (!settings->has_remote_write)
        return 0;
    struct toml_value root;
    int result = settings_read_again(&root, settings, err);
    const struct toml_value *section = result == 0 ? toml_take(&root, "remote_write") : NULL;
    unsigned line;
    if (section && take_section(remote, section, &line, err) != 0)
        result = errtext_set(err, "%s:%u: %s", settings->file, line, err->text);
    toml_clear(&root);
    return result;
}
