#include "config.h"

#include "common/keys.h"

#include <stdio.h>

int keys_set_text(char *field, size_t size, const char *value, struct errtext *err)
{
    if (value && (size_t)snprintf(field, size, "%s", value) >= size)
        return errtext_set(err, "\"%.40s...\" is too long: over %zu bytes", value, size - 1);
    return 0;
}

static int take_number(double *field, const struct key *key, double number, struct errtext *err)
{
    *field = number;
    if (known(number) && number >= key->least && number <= key->most)
        return 0;
    if (!known(key->most))
        return errtext_set(err, "%s must be a number, without quotes", key->name);
    return errtext_set(err, "%s must be a number from %.15g to %.15g, without quotes", key->name,
                       key->least, key->most);
}

static int take_value(void *owner, const struct key *key, const struct toml_value *entry,
                      struct errtext *err)
{
    void *field = (char *)owner + key->offset;
    const char *text = entry->type == TOML_TEXT ? entry->text : NULL;
    switch (key->type) {
    case KEY_PATH:
        if (!text || *text != '/')
            return errtext_set(err, "%s must be an absolute path in quotes", key->name);
        return keys_set_text(field, PATH_MAX, text, err);
    case KEY_NAME:
        if (!text || !*text || strpbrk(text, " \t\r\n"))
            return errtext_set(err, "%s must be one word in quotes", key->name);
        return keys_set_text(field, SETTINGS_NAME_SIZE, text, err);
    case KEY_ARGUMENT:
        if (!text)
            return errtext_set(err, "%s must be in quotes", key->name);
        return keys_set_text(field, SETTINGS_ARGUMENT_SIZE, text, err);
    case KEY_NUMBER:
        return take_number(field, key, entry->number, err);
    default:
        if (entry->type != TOML_FLAG)
            return errtext_set(err, "%s must be true or false, without quotes", key->name);
        if (key->type == KEY_FLAG)
            *(bool *)field = entry->flag;
        else
            *(enum choice *)field = entry->flag ? CHOICE_YES : CHOICE_NO;
        return 0;
    }
}

const struct key *keys_find(const struct key *keys, const char *name)
{
    while (keys->name && strcasecmp(keys->name, name) != 0)
        keys++;
    return keys->name ? keys : NULL;
}

int keys_take(void *owner, const struct key *keys, const struct toml_value *entry,
              struct errtext *err)
{
    const struct key *key = keys_find(keys, entry->key);
    if (key)
        return key->take ? key->take(owner, entry, err) : take_value(owner, key, entry, err);
    errtext_set(err, "unknown setting \"%.40s\"; there are %s", entry->key, keys->name);
    for (key = keys + 1; key->name; key++)
        errtext_set(err, "%s, %s", err->text, key->name);
    return -1;
}
