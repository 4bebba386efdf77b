/* No message here quotes a value, since it may be a secret. */
#include "config.h"

#include "reporter/alerts/policy.h"

#include "common/keys.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_FILE_KIB = 64, MAX_ADDRESS = 254 };

#define RANGE(from, to) .type = KEY_NUMBER, .least = (from), .most = (to)

static bool is_key(const struct toml_value *entry, const char *name)
{
    return strcasecmp(entry->key, name) == 0;
}

/* On failure, line is the wrong key's. */
static int take_keys(void *owner, const struct key *keys, const struct toml_value *section,
                     unsigned *line, struct errtext *err)
{
    for (size_t i = 0; i < section->count; i++) {
        *line = section->items[i].line;
        if (keys_take(owner, keys, &section->items[i], err) != 0)
            return -1;
    }
    *line = section->line;
    return 0;
}

static bool is_one_word(const char *text)
{
    for (const char *at = text; at && *at; at++) {
        if (*at <= ' ' || *at > '~')
            return false;
    }
    return text && *text;
}

static int check_address(const char *key, const char *text, struct errtext *err)
{
    if (is_one_word(text) && !strpbrk(text, "<>,;\"") && strlen(text) <= MAX_ADDRESS)
        return 0;
    return errtext_set(err, "%s takes bare addresses in quotes, as in %s", key,
                       same(key, "to") ? "[\"a@example.org\", \"b@example.org\"]"
                                       : "\"nomad@example.org\"");
}

bool channel_takes_url(const struct channel *channel, const char *url)
{
    const bool is_mail = channel->kind == CHANNEL_EMAIL;
    if (!is_one_word(url) || strncasecmp(url, is_mail ? "smtp" : "http", 4) != 0)
        return false;
    const char *host = after_prefix(url + 4 + (url[4] == 's' || url[4] == 'S'), "://");
    return host && *host && *host != '/' && !(is_mail && strchr(host, '@'));
}

static int take_url(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct channel *channel = owner;
    channel->url = entry->text;
    if (channel_takes_url(channel, entry->text))
        return 0;
    if (channel->kind != CHANNEL_EMAIL)
        return errtext_set(err, "url must begin with https:// or http://, and have no blank");
    return errtext_set(err, "server must be \"smtp://HOST:PORT\" or \"smtps://HOST:PORT\", with no "
                            "user or password");
}

static int take_from(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct channel *channel = owner;
    channel->from = entry->text;
    return check_address("from", entry->text, err);
}

static int take_to(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct channel *channel = owner;
    channel->to = entry->type == TOML_LIST ? entry->items : entry;
    channel->to_count = entry->type == TOML_LIST ? entry->count : 1;
    for (size_t i = 0; i < channel->to_count; i++) {
        if (check_address("to", channel->to[i].text, err) != 0)
            return -1;
    }
    return 0;
}

static int take_user(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct channel *channel = owner;
    channel->user = entry->text;
    return is_one_word(entry->text) ? 0 : errtext_set(err, "user must be one word in quotes");
}

static int take_severity(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct channel *channel = owner;
    const char *text = entry->text ? entry->text : "";
    channel->least = strcasecmp(text, "critical") == 0 ? SEVERITY_CRITICAL : SEVERITY_WARNING;
    return strcasecmp(text, severity_name(channel->least)) == 0
               ? 0
               : errtext_set(err, "severity must be \"warning\" or \"critical\"");
}

static const struct key mail_keys[] = {
    {.name = "server", .take = take_url},
    {.name = "from", .take = take_from},
    {.name = "to", .take = take_to},
    {.name = "user", .take = take_user},
    {KEY(channel, password_file), .type = KEY_PATH},
    {KEY(channel, starttls), .type = KEY_FLAG},
    {KEY(channel, ca_file), .type = KEY_PATH},
    {.name = "severity", .take = take_severity},
    {KEY(channel, enabled), .type = KEY_FLAG},
    {0},
};

static const struct key webhook_keys[] = {
    {.name = "url", .take = take_url},         {KEY(channel, url_file), .type = KEY_PATH},
    {KEY(channel, ca_file), .type = KEY_PATH}, {.name = "severity", .take = take_severity},
    {KEY(channel, enabled), .type = KEY_FLAG}, {0},
};

static int check_channel(const struct channel *channel, struct errtext *err)
{
    if (channel->kind != CHANNEL_EMAIL)
        return !channel->url != !*channel->url_file
                   ? 0
                   : errtext_set(err, "[alerts.%s] needs either url or url_file", channel->name);
    if (!channel->url || !channel->from || channel->to_count == 0)
        return errtext_set(err, "[alerts.email] needs server, from and to");
    return 0;
}

static int take_channel(struct channel *channel, const struct toml_value *section, unsigned *line,
                        struct errtext *err)
{
    channel->enabled = true;
    channel->starttls = toml_take(section, "user") != NULL;
    const struct key *keys = channel->kind == CHANNEL_EMAIL ? mail_keys : webhook_keys;
    if (take_keys(channel, keys, section, line, err) != 0)
        return -1;
    /* The digest logs in with these even where the channel is off. */
    if (!channel->user != !*channel->password_file)
        return errtext_set(err, "user and password_file go together");
    return channel->enabled ? check_channel(channel, err) : 0;
}

static int take_rule_key(struct thresholds *thresholds, const struct rule *rule,
                         const struct toml_value *entry, struct errtext *err)
{
    const double most = rule->unit == UNIT_SHARE ? 1 : 100000;
    const struct key keys[] = {
        {KEY(thresholds, warning), RANGE(0.0001, most)},
        {KEY(thresholds, critical), RANGE(0.0001, most)},
        {KEY(thresholds, enabled), .type = KEY_FLAG},
        {0},
    };
    if (rule->unit == UNIT_STATE && !is_key(entry, "enabled"))
        return errtext_set(err, "unknown setting \"%.40s\"; there is only enabled", entry->key);
    const bool is_threshold = is_key(entry, "warning") || is_key(entry, "critical");
    if (is_threshold && rule->unit == UNIT_SHARE && entry->number > 1 && entry->number <= 100)
        return errtext_set(err, "%s is a share from 0 to 1; for %g%%, write %g", entry->key,
                           entry->number, entry->number / 100);
    if (is_threshold && rule->unit == UNIT_SECONDS && entry->number >= 10 && known(entry->number))
        return errtext_set(err, "%s is in seconds; for %g ms, write %g", entry->key, entry->number,
                           entry->number / 1000);
    return keys_take(thresholds, keys, entry, err);
}

static int take_rule(struct thresholds *thresholds, const struct rule *rule,
                     const struct toml_value *section, unsigned *line, struct errtext *err)
{
    for (size_t i = 0; i < section->count; i++) {
        *line = section->items[i].line;
        if (take_rule_key(thresholds, rule, &section->items[i], err) != 0)
            return -1;
    }
    *line = section->line;
    if (rule->falls ? thresholds->critical <= thresholds->warning
                    : thresholds->critical >= thresholds->warning)
        return 0;
    return errtext_set(err, "%s would be critical at %g, before its warning at %g; set both",
                       rule->name, thresholds->critical, thresholds->warning);
}

static int take_names(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct digest_policy *digest = owner;
    *(is_key(entry, "users") ? &digest->users : &digest->except) = entry;
    bool sound = entry->type == TOML_LIST;
    for (size_t i = 0; sound && i < entry->count; i++)
        sound = is_one_word(entry->items[i].text) && !strchr(entry->items[i].text, ',');
    return sound ? 0
                 : errtext_set(err, "%s must be a list of names, as in [\"ann\", \"bob\"]",
                               entry->key);
}

static int take_cluster(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct digest_policy *digest = owner;
    digest->cluster = entry->text;
    return is_one_word(entry->text) ? 0 : errtext_set(err, "cluster must be a name in quotes");
}

static int take_domain(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct digest_policy *digest = owner;
    digest->domain = entry->text ? entry->text + (*entry->text == '@') : "";
    return check_address("domain", digest->domain, err) == 0 && !strpbrk(digest->domain, "@/:")
               ? 0
               : errtext_set(err, "domain is what follows the @, as in \"example.org\"");
}

#define LEAST_HOURS(resource)                                                                      \
    .offset = offsetof(struct digest_policy, least_hours[resource]), RANGE(0.1, 1e9)

static const struct key digest_keys[] = {
    {KEY(digest_policy, enabled), .type = KEY_FLAG},
    {.name = "domain", .take = take_domain},
    {.name = "users", .take = take_names},
    {.name = "except", .take = take_names},
    {.name = "cluster", .take = take_cluster},
    {.name = "core_hours", LEAST_HOURS(WASTE_CORES)},
    {.name = "gpu_hours", LEAST_HOURS(WASTE_GPUS)},
    {.name = "gib_hours", LEAST_HOURS(WASTE_MEMORY)},
    {0},
};

static const struct key top_keys[] = {
    {KEY(policy, repeat_hours), RANGE(1, 8760)},
    {KEY(policy, clear_minutes), RANGE(0, 1440)},
    {.name = "timeout", .offset = offsetof(struct policy, timeout_seconds), RANGE(0.1, 300)},
    {0},
};

static int take_entry(struct policy *policy, const struct toml_value *entry, unsigned *line,
                      struct errtext *err)
{
    *line = entry->line;
    if (keys_find(top_keys, entry->key))
        return keys_take(policy, top_keys, entry, err);
    const struct rule *rule = rule_find(entry->key);
    struct channel *channel = NULL;
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        if (is_key(entry, policy->channels[i].name))
            channel = &policy->channels[i];
    }
    const bool is_digest = is_key(entry, "digest");
    if ((rule || channel || is_digest) && entry->type != TOML_TABLE)
        return errtext_set(err, "%s has a section of its own, headed [alerts.%s]", entry->key,
                           entry->key);
    if (is_digest) {
        policy->digest.line = entry->line;
        return take_keys(&policy->digest, digest_keys, entry, line, err);
    }
    if (rule)
        return take_rule(&policy->thresholds[rule - rules], rule, entry, line, err);
    if (channel)
        return take_channel(channel, entry, line, err);
    errtext_set(err,
                "unknown setting \"%.40s\"; [alerts] has repeat_hours, clear_minutes and timeout, "
                "and the sections email, slack, webhook, digest",
                entry->key);
    for (size_t i = 0; i < RULE_COUNT; i++)
        errtext_set(err, "%s, %s", err->text, rules[i].name);
    return -1;
}

int policy_load(struct policy *policy, const char *path, struct errtext *err)
{
    static const char *const names[CHANNEL_COUNT] = {"email", "slack", "webhook"};
    *policy = (struct policy){.repeat_hours = 24, .clear_minutes = 10, .timeout_seconds = 20};
    policy->digest = (struct digest_policy){
        .least_hours = {[WASTE_CORES] = 100, [WASTE_GPUS] = 5, [WASTE_MEMORY] = 1000}};
    for (size_t i = 0; i < RULE_COUNT; i++)
        policy->thresholds[i] = (struct thresholds){true, rules[i].warning, rules[i].critical};
    for (enum channel_kind kind = 0; kind < CHANNEL_COUNT; kind++)
        policy->channels[kind] =
            (struct channel){.kind = kind, .name = names[kind], .least = SEVERITY_WARNING};
    if (euidaccess(path, F_OK) != 0 && errno == ENOENT)
        return 0;
    if (toml_read(&policy->file, path, MAX_FILE_KIB, err) != 0)
        return -1;
    for (size_t i = 0; i < policy->file.count; i++) {
        const struct toml_value *section = &policy->file.items[i];
        if (!is_key(section, "alerts"))
            continue;
        unsigned line = section->line;
        if (section->type != TOML_TABLE)
            return errtext_set(err, "%s:%u: alerts is a section, headed [alerts]", path, line);
        for (size_t at = 0; at < section->count; at++) {
            if (take_entry(policy, &section->items[at], &line, err) != 0)
                return errtext_set(err, "%s:%u: %s", path, line, err->text);
        }
    }
    const struct channel *mail = &policy->channels[CHANNEL_EMAIL];
    if (policy->digest.enabled && !(policy->digest.domain && mail->url && mail->from))
        return errtext_set(err,
                           "%s:%u: the digest needs a domain, and [alerts.email]'s server and from",
                           path, policy->digest.line);
    return 0;
}

void policy_clear(struct policy *policy)
{
    toml_clear(&policy->file);
}
