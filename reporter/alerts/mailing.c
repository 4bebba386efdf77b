#include "config.h"

#include "reporter/alerts/mailing.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/units.h"
#include "reporter/alerts/notify.h"
#include "reporter/alerts/send.h"
#include "reporter/render/page.h"
#include "sql/db.h"

#define RETRY_SECONDS 3600.0
/* Alerts wait while a check sends digests. */
#define TURN_SECONDS 30.0
#define ALL_USERS ""

struct mailing {
    struct store *store;
    const struct policy *policy;
    enum mailing_mode mode;
    struct week week;
    double began, sent;
};

struct attempt {
    double time; /* UNKNOWN if there was none */
    struct errtext failure;
};

static struct attempt last_attempt(const struct mailing *mailing, const char *user)
{
    struct attempt attempt = {.time = UNKNOWN};
    /* The week's end moves with the time zone of whoever asks. */
    sqlite3_stmt *row = db_query(mailing->store,
                                 "SELECT tried_time, coalesce(failure, '') FROM digests"
                                 " WHERE week_time BETWEEN ?1 - 172800 AND ?1 + 172800"
                                 " AND user_name = ?2 ORDER BY failure ISNULL, tried_time",
                                 DB_VALUES(db_figure(mailing->week.to), db_text(user)));
    while (db_next(mailing->store, row)) {
        attempt.time = db_column_figure(row, 0);
        errtext_set(&attempt.failure, "%s", db_column_text(row, 1));
    }
    return attempt;
}

static void record(const struct mailing *mailing, const char *user, const struct attempt *attempt)
{
    db_run(mailing->store, "REPLACE INTO digests VALUES (?, ?, ?, nullif(?, ''))",
           DB_VALUES(db_figure(mailing->week.to), db_text(user), db_figure(attempt->time),
                     db_text(attempt->failure.text)));
}

static bool is_due(const struct mailing *mailing, const struct attempt *last)
{
    return !known(last->time) ||
           (*last->failure.text &&
            (mailing->mode == MAILING_NOW || mailing->began - last->time >= RETRY_SECONDS));
}

static struct attempt send_one(struct mailing *mailing, const cJSON *digest)
{
    const struct toml_value to = {.type = TOML_TEXT, .text = (char *)json_get_text(digest, "to")};
    struct channel channel = mailing->policy->channels[CHANNEL_EMAIL];
    channel.to = &to;
    channel.to_count = 1;
    struct attempt attempt = {.time = clock_now()};
    if (send_message(&channel, digest, mailing->policy->timeout_seconds, &attempt.failure) == 0)
        mailing->sent++;
    record(mailing, json_get_text(digest, "user"), &attempt);
    return attempt;
}

static int go_through(struct mailing *mailing, cJSON *document, struct errtext *err)
{
    struct attempt pass = {.time = mailing->began};
    double failures = 0;
    bool is_whole = true;
    for (cJSON *digest = (cJSON *)json_first(document, "digests"); digest; digest = digest->next) {
        struct attempt attempt = last_attempt(mailing, json_get_text(digest, "user"));
        const bool is_owed = mailing->mode != MAILING_DRY_RUN && json_get_text(digest, "to");
        /* A mail that cannot be recorded would be sent again. */
        if (is_owed && is_due(mailing, &attempt) && !mailing->store->failed) {
            is_whole = mailing->mode == MAILING_NOW || clock_now() < mailing->began + TURN_SECONDS;
            if (!is_whole)
                break;
            attempt = send_one(mailing, digest);
        }
        const char *failure = *attempt.failure.text ? attempt.failure.text : NULL;
        json_add_figure(digest, "sent_time", failure ? UNKNOWN : attempt.time);
        json_add_text(digest, "failure", failure);
        if (is_owed && failure && failures++ == 0)
            errtext_set(&pass.failure, "%s: %s", json_get_text(digest, "to"), failure);
    }
    json_add_figure(document, "sent", mailing->sent);
    if (mailing->mode != MAILING_DRY_RUN && is_whole)
        record(mailing, ALL_USERS, &pass);
    return failures == 0 ? 0
                         : errtext_set(err, "cannot send %s; the first is to %s",
                                       units_count(failures, "digest").text, pass.failure.text);
}

int mailing_run(struct store *store, const struct policy *policy, const struct rates *rates,
                enum mailing_mode mode, cJSON *document, struct errtext *err)
{
    const double now = clock_now();
    struct mailing mailing = {store, policy, mode, digest_week(now), now, 0};
    int lock = mode == MAILING_DRY_RUN ? -1 : notify_take_turn(store, err);
    if (mode != MAILING_DRY_RUN && lock < 0)
        return -1;
    const struct attempt pass = last_attempt(&mailing, ALL_USERS);
    int result = 0;
    if (mode != MAILING_IF_DUE || is_due(&mailing, &pass)) {
        if (mode != MAILING_DRY_RUN)
            db_run(store, "DELETE FROM digests WHERE week_time < ? - 366 * 86400",
                   DB_VALUES(db_figure(now)));
        result = digest_compose(store, policy, rates, mailing.week, document, err) == 0
                     ? go_through(&mailing, document, err)
                     : -1;
    }
    files_close(&lock);
    return db_finish(store, err) == 0 ? result : -1;
}

static void print_digest(const struct page *page, const cJSON *digest)
{
    if (known(json_get_figure(digest, "sent_time")))
        page_paragraph(page, "Already sent to ", "%s", json_get_text(digest, "user"));
    else if (json_get_text(digest, "to"))
        page_paragraph(page, "To: ", "%s", json_get_text(digest, "to"));
    else
        page_paragraph(page, "Not to ", "%s: %s", json_get_text(digest, "user"),
                       json_get_text(digest, "withheld"));
    if (json_get_text(digest, "failure"))
        page_paragraph(page, "Last try: ", "%s", json_get_text(digest, "failure"));
    fprintf(page->out, "Subject: %s\n\n%s\n", json_get_text(digest, "subject"),
            json_get_text(digest, "text"));
}

void mailing_print(const cJSON *document, enum mailing_mode mode)
{
    const struct page page = page_of_stdout();
    double users = 0, done = 0, withheld = 0;
    for (const cJSON *digest = json_first(document, "digests"); digest; digest = digest->next) {
        const bool is_sent = known(json_get_figure(digest, "sent_time"));
        users++;
        done += is_sent;
        withheld += !is_sent && !json_get_text(digest, "to");
        if (mode == MAILING_DRY_RUN)
            print_digest(&page, digest);
    }
    const double sent = json_get_figure(document, "sent");
    page_paragraph(
        &page, "",
        "%s %s. Last week had %s, and %s with enough waste. Sent before: %.0f. "
        "Withheld: %.0f.",
        mode == MAILING_DRY_RUN ? "Would send" : "Sent",
        units_count(mode == MAILING_DRY_RUN ? users - done - withheld : sent, "mail").text,
        units_count(json_get_figure(document, "jobs"), "job").text, units_count(users, "user").text,
        done - sent, withheld);
}
