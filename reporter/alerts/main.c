/* main.c - nomad alerts. A program of its own, so that nomad does without libcurl. */
#include "config.h"

#include "common/cli.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/settings.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/alerts/check.h"
#include "reporter/alerts/ledger.h"
#include "reporter/alerts/mailing.h"
#include "reporter/alerts/notify.h"
#include "reporter/alerts/wording.h"
#include "reporter/commands/reporting.h"
#include "reporter/demo/notice.h"
#include "sql/clusters.h"

#include <signal.h>
#include <unistd.h>

#define COMMAND "nomad alerts"

struct call {
    struct settings_flags flags;
    const char *cluster;
    bool json, all, dry_run;
    char **words; /* after the action */
    int word_count;
    struct settings settings;
    struct policy policy;
    struct store *store;
    double now;
    cJSON *document;
    struct errtext err;
};

static const char help[] =
    "Usage: " COMMAND " [ACTION] [OPTION...]\n"
    "Shows what needs an admin's attention. Thresholds and addresses are in nomad.toml.\n\n"
    "  list           the open alerts; the default\n"
    "  ack ID...      send no more reminders of these, unless they worsen\n"
    "  close ID...    end these by hand, as for a node that is gone\n"
    "  check          apply the rules and send what is due, as the collector does\n"
    "  test           send a test to each channel\n"
    "  digest         mail users their largest waste of last week, if not yet done\n\n"
    "A rule's name in place of an ID stands for all its alerts.\n\n"
    "  --all           list those that have cleared too\n"
    "  --cluster NAME  for list, ack and close: only this cluster's\n"
    "  --dry-run       for digest: print the mails, and send none\n"
    "  --node NAME     for check: this host, which is then never taken for silent\n"
    "  --db FILE       the database\n"
    "  --config FILE   read this instead of nomad.toml\n"
    "  --json          print JSON\n";

static int list(struct call *call)
{
    alerts_list(call->store, &call->policy, call->all ? 0 : UNKNOWN, call->document);
    if (db_finish(call->store, &call->err) != 0)
        return -1;
    const struct page page = page_of_stdout();
    if (!call->json)
        wording_print_list(&page, call->document);
    return 0;
}

/* A channel that is broken does not hold up the digests. */
static int send_what_is_due(struct call *call, double *sent)
{
    int result = notify_channels(call->store, &call->policy, call->now, sent, &call->err);
    if (!call->policy.digest.enabled)
        return result;
    cJSON *document = cJSON_CreateObject();
    struct errtext why;
    if (mailing_run(call->store, &call->policy, &call->settings.rates, MAILING_IF_DUE, document,
                    &why) != 0)
        result = errtext_set(&call->err, "%s%s%s", result ? call->err.text : "", result ? "; " : "",
                             why.text);
    *sent += known_or(json_get_figure(document, "sent"), 0);
    cJSON_Delete(document);
    return result;
}

static int digest(struct call *call)
{
    if (!call->dry_run && !call->policy.digest.enabled)
        return errtext_set(&call->err, "the digest is off until [alerts.digest] has enabled = "
                                       "true; --dry-run shows what it would send");
    const enum mailing_mode mode = call->dry_run ? MAILING_DRY_RUN : MAILING_NOW;
    if (mailing_run(call->store, &call->policy, &call->settings.rates, mode, call->document,
                    &call->err) != 0)
        return -1;
    if (!call->json)
        mailing_print(call->document, mode);
    return 0;
}

static int check(struct call *call)
{
    struct check_counts counts;
    double sent = 0;
    if (check_rules(call->store, &call->policy, call->flags.node, call->now, &counts, &call->err) ||
        send_what_is_due(call, &sent))
        return -1;
    json_add_figure(call->document, "readings", counts.readings);
    json_add_figure(call->document, "raised", counts.raised);
    json_add_figure(call->document, "cleared", counts.cleared);
    json_add_figure(call->document, "sent", sent);
    if (!call->json)
        printf("Checked %s: raised %.0f, cleared %.0f, sent %s.\n",
               units_count(counts.readings, "reading").text, counts.raised, counts.cleared,
               units_count(sent, "message").text);
    return 0;
}

/* If one of the words names nothing, nothing changes. */
static int change(struct call *call, bool closing)
{
    double total = 0;
    db_script(call->store, "BEGIN IMMEDIATE");
    for (int i = 0; i < call->word_count; i++) {
        const char *which = call->words[i];
        const int count = closing ? alerts_close(call->store, which, call->now)
                                  : alerts_acknowledge(call->store, which);
        if (count == 0)
            db_fail(call->store, "no open alert has the id or rule \"%.40s\"", which);
        total += count;
    }
    db_script(call->store, "COMMIT");
    if (db_finish(call->store, &call->err) != 0)
        return -1;
    json_add_figure(call->document, closing ? "closed" : "acknowledged", total);
    if (!call->json)
        printf("%s %s.\n", closing ? "Closed" : "Acknowledged", units_count(total, "alert").text);
    return 0;
}

static int acknowledge(struct call *call)
{
    return change(call, false);
}

static int close_by_hand(struct call *call)
{
    return change(call, true);
}

static int test(struct call *call)
{
    cJSON *channels = cJSON_AddArrayToObject(call->document, "channels");
    int result = 0;
    for (size_t i = 0; i < CHANNEL_COUNT; i++) {
        const struct channel *channel = &call->policy.channels[i];
        if (!channel->enabled)
            continue;
        struct errtext why;
        const bool sent = notify_test(&call->policy, channel, &why) == 0;
        cJSON *entry = json_append_object(channels);
        json_add_text(entry, "name", channel->name);
        json_add_text(entry, "failure", sent ? NULL : why.text);
        if (!sent)
            result =
                errtext_set(&call->err, "%s%scannot send by %s: %s", result ? call->err.text : "",
                            result ? "; " : "", channel->name, why.text);
        else if (!call->json)
            printf("Sent a test by %s.\n", channel->name);
    }
    if (!json_first(call->document, "channels"))
        return errtext_set(&call->err, "there is nowhere to send: nomad.toml has no "
                                       "[alerts.email], [alerts.slack] or [alerts.webhook]");
    return result;
}

static const struct action {
    const char *name;
    int (*run)(struct call *call);
    bool reads, writes, takes_ids;
} actions[] = {
    {"list", list, .reads = true},
    {"ack", acknowledge, .reads = true, .writes = true, .takes_ids = true},
    {"close", close_by_hand, .reads = true, .writes = true, .takes_ids = true},
    {"check", check, .reads = true, .writes = true},
    {"digest", digest, .reads = true, .writes = true},
    {"test", test, .reads = false},
};

static int parse_options(struct call *call, int argc, char **argv)
{
    const struct cli_option table[] = {
        {"all", .flag = &call->all},
        {"dry-run", .flag = &call->dry_run},
        {"node", .text = &call->flags.node},
        {"cluster", .text = &call->cluster},
        SETTINGS_OPTIONS(&call->flags),
        {"json", .flag = &call->json},
        {0},
    };
    return cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
}

static int run(struct call *call, const struct action *action)
{
    struct settings *settings = &call->settings;
    if (settings_load(settings, &call->flags, &call->err) != 0 ||
        policy_load(&call->policy, settings->file, &call->err) != 0)
        return -1;
    const bool writes = action->writes && !call->dry_run;
    if (action->reads) {
        /* For reading first, which does not create a database whose name was mistyped. */
        call->store = store_open(settings->database, STORE_READ, &call->err);
        if (call->store && writes) {
            store_close(call->store);
            call->store = store_open(settings->database, STORE_WRITE, &call->err);
        }
        call->store = store_narrow(call->store, call->cluster, &call->err);
        if (!call->store)
            return -1;
        if (!writes)
            demo_notice(call->store);
    }
    call->now = clock_read(CLOCK_REALTIME);
    call->document = cJSON_CreateObject();
    const int result = action->run(call);
    const bool reports = result == 0 || !action->reads;
    if (call->json && reports && json_print(call->document) != EXIT_SUCCESS)
        return errtext_set(&call->err, "the report could not be printed");
    return result;
}

int main(int argc, char **argv)
{
    install_locate(INSTALLED_ALERTS, NULL);
    signal(SIGXFSZ, SIG_IGN);
    static struct call call;
    const int status = parse_options(&call, argc, argv);
    if (status != CLI_PROCEED)
        return cli_finish(status);
    const char *name = optind < argc ? argv[optind++] : "list";
    const struct action *action = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
        if (same(name, actions[i].name))
            action = &actions[i];
    }
    call.words = argv + optind;
    call.word_count = argc - optind;
    if (!action)
        return cli_misuse(COMMAND, "unknown action \"%.40s\"", name);
    if (action->takes_ids && call.word_count == 0)
        return cli_misuse(COMMAND, "%s needs an alert's id or a rule's name", name);
    if (!action->takes_ids && call.word_count > 0)
        return cli_misuse(COMMAND, "unexpected \"%.40s\" after %s", call.words[0], name);
    if (call.flags.node && action->run != check)
        return cli_misuse(COMMAND, "--node is only for check");
    if (call.cluster && (action->run == check || action->run == test))
        return cli_misuse(COMMAND, "%s is for all clusters at once, and takes no --cluster", name);
    if (call.cluster && action->run == digest)
        return cli_misuse(COMMAND, "digest takes its cluster from [alerts.digest], not --cluster");
    if (call.dry_run && action->run != digest)
        return cli_misuse(COMMAND, "--dry-run is only for digest");
    const int result = run(&call, action);
    cJSON_Delete(call.document);
    store_close(call.store);
    policy_clear(&call.policy);
    return cli_finish(result == 0 ? EXIT_SUCCESS : text_complain("%s", call.err.text));
}
