#include "config.h"

#include "collector/tree/address.h"
#include "collector/tree/settings.h"
#include "common/keys.h"
#include "common/slurm/hostlist.h"

#include <pwd.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum { USUAL_SEND_INTERVAL = 60, RELAY_SEND_INTERVAL = 5, USUAL_CAP_MIB = 256 };

/* The settings, with what is kept only while they are read. */
struct draft {
    struct tree_settings tree;
    double spool_cap_mib;
    const struct toml_value *send, *user; /* where they were last set; NULL for a flag */
    bool has_own_send;
};

typedef int (*text_take_f)(struct tree_settings *tree, const char *text, struct errtext *err);

static int take_words(struct tree_settings *tree, const char *text, text_take_f take,
                      struct errtext *err)
{
    while (*(text += strspn(text, ", "))) {
        const size_t length = strcspn(text, ", ");
        char word[TREE_URL_SIZE];
        if (snprintf(word, sizeof(word), "%.*s", (int)length, text) >= (int)sizeof(word))
            return errtext_set(err, "\"%.40s...\" is too long: over %zu bytes", text,
                               sizeof(word) - 1);
        if (take(tree, word, err) != 0)
            return -1;
        text += length;
    }
    return 0;
}

/* A list of texts, or one text with commas. */
static int take_texts(struct tree_settings *tree, const struct toml_value *entry, text_take_f take,
                      struct errtext *err)
{
    const bool is_list = entry->type == TOML_LIST;
    for (size_t i = 0; i < (is_list ? entry->count : 1); i++) {
        const struct toml_value *item = is_list ? &entry->items[i] : entry;
        if (item->type != TOML_TEXT)
            return errtext_set(err, "%s must be a list of texts in quotes, or [] for none",
                               entry->key);
        if (take_words(tree, item->text, take, err) != 0)
            return -1;
    }
    return 0;
}

static int add_parent(struct tree_settings *tree, const char *text, struct errtext *err)
{
    if (tree->parent_count == TREE_MAX_PARENTS)
        return errtext_set(err, "more than %d hosts to send to", TREE_MAX_PARENTS);
    return address_tidy_url(tree->parents[tree->parent_count++], text, err);
}

static int take_send(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct draft *draft = owner;
    draft->send = entry;
    draft->tree.parent_count = 0;
    return take_texts(&draft->tree, entry, add_parent, err);
}

static int add_drop(struct tree_settings *tree, const char *text, struct errtext *err)
{
    if (tree->drop_count == TREE_MAX_DROPS)
        return errtext_set(err, "more than %d names to drop", TREE_MAX_DROPS);
    return keys_set_text(tree->drops[tree->drop_count++], SETTINGS_NAME_SIZE, text, err);
}

static int take_drop(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct draft *draft = owner;
    draft->tree.drop_count = 0;
    return take_texts(&draft->tree, entry, add_drop, err);
}

static int take_listen(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct draft *draft = owner;
    if (entry->type != TOML_TEXT)
        return errtext_set(err, "listen must be in quotes, such as \"0.0.0.0:8426\"");
    draft->tree.listen[0] = '\0';
    return *entry->text ? address_tidy_listen(draft->tree.listen, entry->text, err) : 0;
}

/* It is looked up only on the hosts that it is meant for. */
static int take_user(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct draft *draft = owner;
    draft->user = entry;
    return entry->type == TOML_TEXT ? 0 : errtext_set(err, "user must be a name in quotes");
}

static int take_sites(void *owner, const struct toml_value *entry, struct errtext *err)
{
    struct tree_settings *tree = &((struct draft *)owner)->tree;
    if (entry->type != TOML_TABLE || entry->count > TREE_MAX_SITES)
        return errtext_set(err, "[tree.sites] takes up to %d lines of CLUSTER = \"/TOKEN/FILE\"",
                           TREE_MAX_SITES);
    tree_settings_clear(tree);
    tree->sites = calloc(entry->count + 1, sizeof(*tree->sites));
    if (!tree->sites)
        return errtext_set(err, "out of memory");
    for (size_t i = 0; i < entry->count; i++) {
        const struct toml_value *line = &entry->items[i];
        struct tree_site *site = &tree->sites[tree->site_count++];
        const struct key keys[] = {{.name = line->key, .type = KEY_PATH}, {0}};
        if (keys_set_text(site->cluster, sizeof(site->cluster), line->key, err) != 0 ||
            keys_take(site->token_file, keys, line, err) != 0)
            return -1;
    }
    return 0;
}

static int refuse_hosts(void *owner, const struct toml_value *entry, struct errtext *err)
{
    (void)owner, (void)entry;
    return errtext_set(err, "hosts have sections of their own, headed [tree.hosts.\"HOST LIST\"]");
}

#define TREE_KEY(member) .name = #member, .offset = offsetof(struct draft, tree.member)

static const struct key tree_keys[] = {
    {.name = "send", .take = take_send},
    {.name = "listen", .take = take_listen},
    {TREE_KEY(keep), .type = KEY_FLAG},
    {TREE_KEY(for_cluster), .type = KEY_CHOICE},
    {TREE_KEY(send_interval), KEY_SECONDS},
    {KEY(draft, spool_cap_mib), .type = KEY_NUMBER, .least = 0.01, .most = 1 << 24},
    {TREE_KEY(token_file), .type = KEY_PATH},
    {TREE_KEY(munge_socket), .type = KEY_PATH},
    {.name = "user", .take = take_user},
    {TREE_KEY(certificate), .type = KEY_PATH},
    {TREE_KEY(key), .type = KEY_PATH},
    {TREE_KEY(authority), .type = KEY_PATH},
    {TREE_KEY(reduce), .type = KEY_FLAG},
    {.name = "drop", .take = take_drop},
    {.name = "sites", .take = take_sites},
    {.name = "hosts", .take = refuse_hosts},
    {0},
};

static int take_key(struct draft *draft, const struct toml_value *entry, struct errtext *err)
{
    /* So that a host's section can undo what [tree] gives to all. */
    const struct key *key = keys_find(tree_keys, entry->key);
    if (key && !key->take && key->type == KEY_PATH && same(entry->text, ""))
        return keys_set_text((char *)draft + key->offset, PATH_MAX, "", err);
    const int result = settings_take_key(draft, tree_keys, entry, err);
    if (result != 0 && !key && entry->type == TOML_TABLE)
        errtext_set(err, "%s. A host's section is headed [tree.hosts.\"SHORT NAME\"]", err->text);
    return result;
}

static int take_section(struct draft *draft, const struct settings *settings,
                        const struct toml_value *section, const struct toml_value *skipped,
                        struct errtext *err)
{
    if (section->type != TOML_TABLE) {
        errtext_set(err, "%.40s must head a section: [tree] or [tree.hosts.\"HOST LIST\"]",
                    section->key);
        return settings_fail_at(settings, section, err);
    }
    for (size_t i = 0; i < section->count; i++) {
        const struct toml_value *entry = &section->items[i];
        if (entry != skipped && take_key(draft, entry, err) != 0)
            return settings_fail_at(settings, entry, err);
    }
    return 0;
}

struct search {
    const char *node;
    bool is_found;
};

static bool find_with_domain(void *context, const char *name, size_t length)
{
    struct search *search = context;
    const size_t short_length = strlen(search->node);
    search->is_found |= length > short_length && name[short_length] == '.' &&
                        strncasecmp(name, search->node, short_length) == 0;
    return true;
}

/* Other hosts' sections are read too, so that a mistake shows wherever the file is checked. */
static int take_hosts(struct draft *draft, const struct settings *settings,
                      const struct toml_value *section, const char *node, struct errtext *err)
{
    const int is_named = hostlist_holds(section->key, node);
    /* A pattern would name no host, and say nothing of it. */
    if (is_named < 0 || strpbrk(section->key, "*?{}")) {
        errtext_set(err, "\"%.60s\" is not a list of hosts, such as \"relay[1-2]\"", section->key);
        return settings_fail_at(settings, section, err);
    }
    if (is_named) {
        draft->has_own_send |= toml_take(section, "send") != NULL;
        return take_section(draft, settings, section, NULL, err);
    }
    struct search search = {.node = node};
    hostlist_visit(section->key, find_with_domain, &search);
    if (search.is_found) {
        errtext_set(err, "this host is \"%.60s\"; name it without its domain", node);
        return settings_fail_at(settings, section, err);
    }
    struct draft other = {0};
    const int result = take_section(&other, settings, section, NULL, err);
    tree_settings_clear(&other.tree);
    return result;
}

static int take_file(struct draft *draft, const struct settings *settings,
                     const struct toml_value *section, const char *node, struct errtext *err)
{
    const struct toml_value *hosts = toml_take(section, "hosts");
    if (hosts && hosts->type != TOML_TABLE)
        hosts = NULL;
    int result = take_section(draft, settings, section, hosts, err);
    for (size_t i = 0; result == 0 && hosts && i < hosts->count; i++)
        result = take_hosts(draft, settings, &hosts->items[i], node, err);
    if (result != 0 || !draft->user)
        return result;
    const struct passwd *user = getpwnam(draft->user->text);
    if (user) {
        draft->tree.service_uid = user->pw_uid;
        return 0;
    }
    errtext_set(err, "there is no user \"%.40s\"", draft->user->text);
    return settings_fail_at(settings, draft->user, err);
}

static int take_flags(struct draft *draft, const struct tree_flags *flags, struct errtext *err)
{
    struct tree_settings *tree = &draft->tree;
    if (flags->send) {
        draft->send = NULL;
        draft->has_own_send = true;
        tree->parent_count = 0;
        if (take_words(tree, flags->send, add_parent, err) != 0)
            return -1;
    }
    if ((flags->listen && address_tidy_listen(tree->listen, flags->listen, err) != 0) ||
        keys_set_text(tree->token_file, PATH_MAX, flags->token_file, err) != 0)
        return -1;
    return keys_set_text(tree->munge_socket, PATH_MAX, flags->munge_socket, err);
}

/* The one host that [tree] tells all to send to is the hub. One of several would pass batches
 * round with the others for ever. */
static int refuse_loop(struct draft *draft, const struct settings *settings, const char *node,
                       struct errtext *err)
{
    struct tree_settings *tree = &draft->tree;
    for (size_t i = 0; *tree->listen && i < tree->parent_count; i++) {
        if (!address_is_own(tree->parents[i], tree->listen, node))
            continue;
        if (tree->parent_count == 1 && !draft->has_own_send) {
            tree->parent_count = 0;
            return 0;
        }
        errtext_set(err, "%s would send to itself at %s", node, tree->parents[i]);
        if (!draft->has_own_send)
            errtext_set(err, "%s; its [tree.hosts] section needs a send of its own, or send = []",
                        err->text);
        return draft->send ? settings_fail_at(settings, draft->send, err) : -1;
    }
    return 0;
}

int tree_settings_load(struct tree_settings *tree, const struct settings *settings,
                       const char *node, const struct tree_flags *flags, struct errtext *err)
{
    struct draft draft = {
        .tree = {.service_uid = geteuid(), .reduce = true},
        .spool_cap_mib = USUAL_CAP_MIB,
    };
    struct toml_value root;
    int result = settings_read_again(&root, settings, err);
    const struct toml_value *section = toml_take(&root, "tree");
    if (result == 0 && section)
        result = take_file(&draft, settings, section, node, err);
    if (result == 0)
        result = take_flags(&draft, flags, err);
    if (result == 0)
        result = refuse_loop(&draft, settings, node, err);
    toml_clear(&root);
    *tree = draft.tree;
    const double usual = tree_role(tree) == ROLE_RELAY ? RELAY_SEND_INTERVAL : USUAL_SEND_INTERVAL;
    if (tree->send_interval == 0)
        tree->send_interval = flags->interval > 0 ? fmin(flags->interval, usual) : usual;
    tree->spool_cap_bytes = draft.spool_cap_mib * MIB;
    return result;
}

void tree_settings_clear(struct tree_settings *tree)
{
    free(tree->sites);
    tree->sites = NULL;
    tree->site_count = 0;
}
