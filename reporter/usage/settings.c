#include "config.h"

#include "reporter/usage/settings.h"

#include "common/keys.h"

static int take_allowed(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct usage_request *request = &((struct report_settings *)owner)->request;
    size_t count = 0;
    for (; entry->type == TOML_LIST && count < entry->count && count < USAGE_MAX_ALLOWED &&
           entry->items[count].type == TOML_TEXT;
         count++)
        request->allowed[count] = entry->items[count].text;
    request->allowed_count = count;
    if (entry->type == TOML_LIST && count == entry->count)
        return 0;
    return errtext_set(err, "allow must be a list of up to %d words, such as [\"march\"]",
                       USAGE_MAX_ALLOWED);
}

static const struct key keys[] = {
    {KEY(report_settings, config), .type = KEY_PATH},
    {KEY(report_settings, user_map), .type = KEY_PATH},
    {KEY(report_settings, teaching), .type = KEY_NAME},
    {.name = "allow", .take = take_allowed},
    {0},
};

static const char *if_set(const char *text)
{
    return *text ? text : NULL;
}

int report_settings_load(struct report_settings *own, const struct settings *site,
                         struct errtext *err)
{
    *own = (struct report_settings){.request = {.database = site->database, .min_cell = UNKNOWN}};
    if (settings_read_again(&own->root, site, err) != 0 ||
        settings_take_section(own, keys, toml_take(&own->root, "usage_report"), site, err) != 0)
        return -1;
    own->request.report_toml = if_set(own->config);
    own->request.user_map = if_set(own->user_map);
    own->request.teaching = if_set(own->teaching);
    return 0;
}
