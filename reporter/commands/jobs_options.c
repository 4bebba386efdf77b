#include "config.h"

#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "reporter/commands/jobs_options.h"
#include "sql/list.h"

static const struct job_key keys[] = {
    {"time", "wall_seconds", KEY_FIGURE, UNIT_SECONDS, NULL},
    {"wait", "wait_seconds", KEY_FIGURE, UNIT_SECONDS, "WAIT"},
    {"cpus", "cpus", KEY_FIGURE, UNIT_COUNT, "CPUS"},
    {"nodes", "nodes", KEY_FIGURE, UNIT_COUNT, "NODES"},
    {"gpus", "gpus", KEY_FIGURE, UNIT_COUNT, "GPUS"},
    {"efficiency", "cpu_efficiency", KEY_FIGURE, UNIT_SHARE, NULL},
    {"cpu", "cpu_efficiency", KEY_FIGURE, UNIT_SHARE, NULL},
    {"cpu-time", "cpu_seconds", KEY_FIGURE, UNIT_SECONDS, "CPU TIME"},
    {"idle", "idle_cpu_seconds", KEY_FIGURE, UNIT_SECONDS, "IDLE"},
    {"memory", "memory_peak_bytes", KEY_FIGURE, UNIT_BYTES, NULL},
    {"memory-efficiency", "memory_efficiency", KEY_FIGURE, UNIT_SHARE, "OF LIMIT"},
    {"time-efficiency", "time_efficiency", KEY_FIGURE, UNIT_SHARE, "OF LIMIT"},
    {"read", "read_bytes", KEY_FIGURE, UNIT_BYTES, "READ"},
    {"written", "write_bytes", KEY_FIGURE, UNIT_BYTES, "WRITTEN"},
    {"exit-code", "exit_code", KEY_FIGURE, UNIT_COUNT, "EXIT"},
    {"id", "id", KEY_TEXT, UNIT_COUNT, NULL},
    {"name", "name", KEY_TEXT, UNIT_COUNT, NULL},
    {"user", "user", KEY_TEXT, UNIT_COUNT, NULL},
    {"state", "state", KEY_TEXT, UNIT_COUNT, NULL},
    {"account", "account", KEY_TEXT, UNIT_COUNT, "ACCOUNT"},
    {"partition", "partition", KEY_TEXT, UNIT_COUNT, "PARTITION"},
    {"submit", "submit_time", KEY_MOMENT, UNIT_COUNT, "SUBMITTED"},
    {"start", "start_time", KEY_MOMENT, UNIT_COUNT, NULL},
    {"end", "end_time", KEY_MOMENT, UNIT_COUNT, "ENDED"},
};

static bool is_word(const char *text, size_t length, const char *word)
{
    return word && strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static const struct job_key *find_key(const char *text, size_t length)
{
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
        if (is_word(text, length, keys[i].word) || is_word(text, length, keys[i].key))
            return &keys[i];
    }
    return NULL;
}

int jobs_take_sort(void *owner, const char *text, struct errtext *err)
{
    struct jobs_options *options = owner;
    const char *word = text + (*text == '-' || *text == '+');
    static const struct job_key health = {.key = LIST_HEALTH};
    options->lead =
        options->has_health && same(word, LIST_HEALTH) ? &health : find_key(word, strlen(word));
    if (!options->lead)
        return errtext_set(err, "cannot sort by \"%.40s\"; try time, efficiency or memory", word);
    options->filter.sort_key = options->lead->key;
    options->filter.descending = *text == '-';
    return 0;
}

static int take_bound(struct jobs_options *options, const char *text, bool is_upper,
                      struct errtext *err)
{
    static const char *const examples[] = {[UNIT_COUNT] = "a number",
                                           [UNIT_SECONDS] = "a time such as 90s, 30m or 2h",
                                           [UNIT_BYTES] = "a size such as 500M or 4G",
                                           [UNIT_SHARE] = "a share such as 20% or 0.2"};
    struct job_filter *filter = &options->filter;
    const size_t length = strcspn(text, "=");
    const struct job_key *key = find_key(text, length);
    if (!key || key->kind != KEY_FIGURE || !text[length])
        return errtext_set(err, "\"%.40s\" is not a figure and a value, such as time=2h", text);
    const double value = quantity_parse(key->unit, text + length + 1);
    if (!known(value))
        return errtext_set(err, "%s needs %s, not \"%.40s\"", key->word, examples[key->unit],
                           text + length + 1);
    if (filter->bound_count == FILTER_MAX_BOUNDS)
        return errtext_set(err, "give --min and --max at most %d times", FILTER_MAX_BOUNDS);
    filter->bounds[filter->bound_count++] = (struct job_bound){key->key, value, is_upper};
    if (!options->lead && key->title)
        options->lead = key;
    return 0;
}

int jobs_take_min(void *owner, const char *text, struct errtext *err)
{
    return take_bound(owner, text, false, err);
}

int jobs_take_max(void *owner, const char *text, struct errtext *err)
{
    return take_bound(owner, text, true, err);
}

static const char *find_state(const char *text, size_t length)
{
    static const char *const states[][3] = {
        {"BOOT_FAIL", "BF"},      {"CANCELLED", "CA", "CANCELED"},
        {"COMPLETED", "CD"},      {"DEADLINE", "DL"},
        {"FAILED", "F"},          {"NODE_FAIL", "NF"},
        {"OUT_OF_MEMORY", "OOM"}, {"PENDING", "PD"},
        {"PREEMPTED", "PR"},      {"REQUEUED", "RQ"},
        {"RESIZING", "RS"},       {"REVOKED", "RV"},
        {"RUNNING", "R"},         {"SUSPENDED", "S"},
        {"TIMEOUT", "TO"},        {"UNKNOWN"}};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        for (size_t spelling = 0; spelling < ARRAY_SIZE(*states); spelling++) {
            if (is_word(text, length, states[i][spelling]))
                return states[i][0];
        }
    }
    return NULL;
}

int jobs_take_states(void *owner, const char *text, struct errtext *err)
{
    struct jobs_options *options = owner;
    options->filter.states = options->states;
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        length = strcspn(text, ", ");
        const char *state = find_state(text, length);
        if (!state)
            return errtext_set(err, "\"%.*s\" is not a state such as completed, failed or oom",
                               (int)fmin((double)length, 40), text);
        if (!strstr(options->states, state))
            text_append(options->states, sizeof(options->states), "", "%s,", state);
    }
    return 0;
}

int jobs_check_sources(void *owner, const char *text, struct errtext *err)
{
    (void)owner;
    for (size_t length; *(text += strspn(text, ", ")); text += length) {
        length = strcspn(text, ", ");
        if (!is_word(text, length, "sampler") && !is_word(text, length, "monitor") &&
            !is_word(text, length, "sacct"))
            return errtext_set(err, "--source takes sampler, monitor or sacct");
    }
    return 0;
}

int jobs_check_name(void *owner, const char *text, struct errtext *err)
{
    /* SQLite takes 50,000, and a bracket becomes three. */
    enum { MAX_PATTERN_BYTES = 4096 };
    (void)owner;
    if (strlen(text) > MAX_PATTERN_BYTES)
        return errtext_set(err, "--name takes a pattern of at most %d bytes", MAX_PATTERN_BYTES);
    return 0;
}

int jobs_check_nodes(void *owner, const char *text, struct errtext *err)
{
    (void)owner;
    struct hostlist hosts;
    if (hostlist_expand(&hosts, text) != 0)
        return errtext_set(err, "\"%.40s\" is not a list of up to %d nodes, such as n[01-04]", text,
                           HOSTLIST_MAX_HOSTS);
    hostlist_clear(&hosts);
    return 0;
}

int jobs_take_limit(void *owner, const char *text, struct errtext *err)
{
    struct jobs_options *options = owner;
    options->limit = text_to_count(text, 1e9);
    if (!options->limit)
        return errtext_set(err, "--limit needs a number from 1, not \"%.40s\"", text);
    return 0;
}
