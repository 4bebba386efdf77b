/* policy.h - the [alerts] part of nomad.toml: thresholds, and where messages go. */
#ifndef ALERTS_POLICY_H
#define ALERTS_POLICY_H

#include "common/toml.h"
#include "reporter/alerts/rules.h"
#include "reporter/stats/waste.h"

#include <limits.h>

enum channel_kind { CHANNEL_EMAIL, CHANNEL_SLACK, CHANNEL_WEBHOOK, CHANNEL_COUNT };

/* A text that is not set is NULL, and a path empty. */
struct channel {
    enum channel_kind kind;
    const char *name;
    bool enabled;
    enum severity least;
    const char *url; /* a webhook's is a secret */
    const char *from, *user;
    char url_file[PATH_MAX], password_file[PATH_MAX];
    char ca_file[PATH_MAX];      /* whom to trust, in place of the system's */
    const struct toml_value *to; /* an array of texts */
    size_t to_count;
    bool starttls;
};

struct thresholds {
    bool enabled;
    double warning, critical;
};

/* What is not set is NULL. */
struct digest_policy {
    bool enabled;
    unsigned line;
    const char *domain, *cluster;
    const struct toml_value *users, *except; /* lists of texts */
    double least_hours[WASTE_RESOURCE_COUNT];
};

struct policy {
    double repeat_hours, clear_minutes, timeout_seconds;
    struct thresholds thresholds[RULE_COUNT]; /* in the order of rules */
    struct channel channels[CHANNEL_COUNT];
    struct digest_policy digest;
    struct toml_value file; /* owns the texts */
};

/* A missing file gives the defaults, which send nothing. Returns 0, or -1 with the file and the
 * line in err. Call policy_clear() either way. */
int policy_load(struct policy *policy, const char *path, struct errtext *err);
void policy_clear(struct policy *policy);
/* Whether url has a scheme that suits the channel, and no blank. */
bool channel_takes_url(const struct channel *channel, const char *url);

#endif
