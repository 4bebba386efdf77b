#include "config.h"

#include "reporter/alerts/wording.h"

#include "common/errtext.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/render/buffer.h"

#include <time.h>

/* Chat services cut or refuse long messages. */
enum { MOST_ENTRIES_IN_MESSAGE = 40, SUBJECT_COLUMNS = 160 };

static struct label local_time(const cJSON *object, const char *key)
{
    return units_moment(json_get_figure(object, key), "%F %R");
}

static bool is_cleared(const cJSON *entry)
{
    return same(json_get_text(entry, "event"), "cleared");
}

static const char *standing_of(const cJSON *entry)
{
    return is_cleared(entry) ? "cleared" : json_get_text(entry, "severity");
}

static struct errtext headline_of(const cJSON *entry, bool with_cluster)
{
    const char *object = json_get_text(entry, "object"), *nodes = json_get_text(entry, "nodes");
    const char *cluster = json_get_text(entry, "cluster");
    const double count = json_get_figure(entry, "count");
    struct errtext words;
    errtext_set(&words, "%s", json_get_text(entry, "title"));
    if (object)
        errtext_set(&words, "%s: %.120s", words.text, object);
    if (nodes && count > 1)
        errtext_set(&words, "%s on %.0f nodes, %.200s%s", words.text, count, nodes,
                    strlen(nodes) > 200 ? ".." : "");
    else if (nodes)
        errtext_set(&words, "%s on %s", words.text, nodes);
    if (cluster && with_cluster)
        errtext_set(&words, "%s (%s)", words.text, cluster);
    return words;
}

static void print_entry(const struct page *page, const cJSON *entry)
{
    const char *event = json_get_text(entry, "event"), *worst = json_get_text(entry, "worst_node");
    const bool varies = worst && json_get_figure(entry, "count") > 1 &&
                        !same(json_get_text(entry, "rule"), "node-out");
    struct errtext history;
    if (is_cleared(entry))
        errtext_set(&history, "From %s to %s.", local_time(entry, "first_time").text,
                    local_time(entry, "cleared_time").text);
    else
        errtext_set(&history, "%s %s.",
                    same(event, "worse")      ? "Worse now; open since"
                    : same(event, "reminder") ? "Still open since"
                                              : "Since",
                    local_time(entry, "first_time").text);
    if (cJSON_IsTrue(json_get(entry, "stale")))
        errtext_set(&history, "%s Not measured since %s.", history.text,
                    local_time(entry, "measured_time").text);
    if (cJSON_IsTrue(json_get(entry, "acknowledged")) && !is_cleared(entry))
        errtext_set(&history, "%s Acknowledged.", history.text);
    char lead[48];
    const int width = snprintf(lead, sizeof(lead), "%4.0f  %-9s ", json_get_figure(entry, "id"),
                               standing_of(entry));
    page_paragraph(page, lead, "%s", headline_of(entry, true).text);
    snprintf(lead, sizeof(lead), "%*s", width, "");
    page_paragraph(page, lead, "%s%s%s. %s", json_get_text(entry, "detail"), varies ? " on " : "",
                   varies ? worst : "", history.text);
}

static void print_state(const struct page *page, const cJSON *document)
{
    struct errtext names = {""};
    for (const cJSON *rule = json_first(document, "not_measured"); rule; rule = rule->next)
        errtext_set(&names, "%s%s%s", names.text, *names.text ? ", " : "", rule->valuestring);
    page_paragraph(page, "", "Last checked %s.", local_time(document, "checked_time").text);
    if (*names.text)
        page_paragraph(page, "", "Not measured, for lack of recent data: %s.", names.text);
    if (cJSON_IsTrue(json_get(document, "only_own")))
        page_paragraph(page, "", "Alerts about other users' jobs are not shown.");
    const cJSON *channel = json_first(document, "channels");
    if (!channel)
        page_paragraph(page, "", "Nothing is sent: nomad.toml names no email, slack or webhook.");
    for (; channel; channel = channel->next) {
        if (json_get_text(channel, "failure"))
            page_paragraph(page, "", "Sending by %s has failed since %s: %s.",
                           json_get_text(channel, "name"), local_time(channel, "failing_time").text,
                           json_get_text(channel, "failure"));
    }
}

void wording_print_list(const struct page *page, const cJSON *document)
{
    const cJSON *entry = json_first(document, "alerts");
    if (!entry && !known(json_get_figure(document, "checked_time"))) {
        page_paragraph(page, "",
                       "Nothing has been checked yet. The collector does that every minute, and "
                       "\"nomad alerts check\" does it now.");
        return;
    }
    if (!entry || is_cleared(entry))
        fputs("No alert is open.\n", page->out);
    for (; entry; entry = entry->next)
        print_entry(page, entry);
    fputc('\n', page->out);
    print_state(page, document);
}

void wording_add_message(cJSON *message)
{
    const cJSON *entry = json_first(message, "alerts");
    const int count = cJSON_GetArraySize(json_get(message, "alerts"));
    struct buffer buffer;
    const struct page page = {entry ? buffer_open(&buffer) : NULL, true};
    if (!page.out)
        return;
    const char *cluster = json_get_text(entry, "cluster");
    struct errtext words;
    errtext_set(&words, "[nomad%s%s] %s: %s", cluster ? " " : "", cluster ? cluster : "",
                standing_of(entry), headline_of(entry, false).text);
    char subject[SUBJECT_COLUMNS + 40];
    text_for_display(subject, sizeof(subject), words.text, SUBJECT_COLUMNS, false);
    if (count > 1)
        text_append(subject, sizeof(subject), "", ", and %d more", count - 1);
    for (int i = 0; entry && i < MOST_ENTRIES_IN_MESSAGE; i++, entry = entry->next)
        print_entry(&page, entry);
    if (entry)
        fprintf(page.out, "\n\"nomad alerts --all\" has the other %d.\n",
                count - MOST_ENTRIES_IN_MESSAGE);
    char *text = buffer_close(&buffer);
    json_add_text(message, "subject", subject);
    json_add_text(message, "text", text);
    free(text);
}
