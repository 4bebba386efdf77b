#include "config.h"

#include "reporter/alerts/digest.h"

#include "common/dates.h"
#include "common/text.h"
#include "common/units.h"
#include "reporter/job/shares.h"
#include "reporter/render/buffer.h"
#include "reporter/render/page.h"
#include "sql/db.h"

enum { SETTLING_SECONDS = 6 * HOUR_SECONDS, MAX_USER_BYTES = 64 };

static const struct {
    const char *key, *unit, *remedy;
    double good_share; /* as for a job's health */
} resources[WASTE_RESOURCE_COUNT] = {
    [WASTE_CORES] = {"cores", "core-hours", "Ask for fewer CPUs, or have the program use them all.",
                     GOOD_CPU_SHARE},
    [WASTE_GPUS] = {"gpus", "GPU-hours", "Ask for fewer GPUs, or give them more work at a time.",
                    GOOD_GPU_SHARE},
    [WASTE_MEMORY] = {"memory", "GiB-hours of memory", "Ask for less memory.", GOOD_MEMORY_SHARE},
};

struct composer {
    const struct digest_policy *policy;
    const struct rates *rates;
    struct week week;
};

struct week digest_week(double now)
{
    const double settled = now - SETTLING_SECONDS;
    const int since_monday = (dates_local(settled).tm_wday + 6) % 7;
    return (struct week){dates_midnight(settled, -since_monday - 7),
                         dates_midnight(settled, -since_monday)};
}

static struct label hours_of(double hours)
{
    return units_number(hours < 10 ? round(10 * hours) / 10 : round(hours));
}

/* Fill order with the resources that are worth a word, and return how many. Hours of different
 * kinds compare by their price where each has one, and else by their thresholds. */
static size_t rank(const struct composer *composer, const struct waste_row *row,
                   enum waste_resource order[WASTE_RESOURCE_COUNT])
{
    const double *least = composer->policy->least_hours;
    double weights[WASTE_RESOURCE_COUNT];
    size_t count = 0;
    bool priced = true;
    for (enum waste_resource i = 0; i < WASTE_RESOURCE_COUNT; i++) {
        const struct waste *waste = &row->of[i];
        if (waste->idle >= least[i] &&
            waste->idle > (1 - resources[i].good_share) * waste->measured) {
            order[count++] = i;
            priced &= known(waste_rate(composer->rates, i));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const enum waste_resource resource = order[i];
        weights[resource] = row->of[resource].idle *
                            (priced ? waste_rate(composer->rates, resource) : 1 / least[resource]);
        size_t at = i;
        for (; at > 0 && weights[order[at - 1]] < weights[resource]; at--)
            order[at] = order[at - 1];
        order[at] = resource;
    }
    return count;
}

static void add_waste(const struct page *page, cJSON *list, const struct rates *rates,
                      enum waste_resource resource, const struct waste *waste)
{
    const double cost = waste->idle * waste_rate(rates, resource);
    cJSON *entry = json_append_object(list);
    json_add_text(entry, "resource", resources[resource].key);
    json_add_figure(entry, "idle_hours", waste->idle);
    json_add_figure(entry, "measured_hours", waste->measured);
    json_add_figure(entry, "idle_cost", cost);
    json_add_text(entry, "worst_job", waste->worst_job);
    char price[SETTINGS_NAME_SIZE + 64] = "";
    if (known(cost))
        snprintf(price, sizeof(price), ", worth %.2f%s%s", cost, *rates->currency ? " " : "",
                 rates->currency);
    page_paragraph(page, "  - ",
                   "%s %s%s: %s of what was measured, in %s. Job %s left %s of them. %s",
                   hours_of(waste->idle).text, resources[resource].unit, price,
                   units_percent(waste->idle / waste->measured).text,
                   units_count((double)waste->measured_jobs, "job").text, waste->worst_job,
                   hours_of(waste->worst_idle).text, resources[resource].remedy);
}

static bool lists(const struct toml_value *names, const char *user)
{
    for (size_t i = 0; names && i < names->count; i++) {
        if (same(names->items[i].text, user))
            return true;
    }
    return false;
}

static const char *why_withheld(const struct digest_policy *policy, const char *user)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    if (lists(policy->except, user))
        return "except names this user";
    if (policy->users && !lists(policy->users, user))
        return "users does not name this user";
    if (!user[strspn(user, "0123456789")])
        return "only the uid is known";
    if (user[strspn(user, plain)] || strlen(user) > MAX_USER_BYTES)
        return "the user's name makes no address";
    return policy->domain ? NULL : "[alerts.digest] has no domain";
}

static void add_digest(cJSON *digests, const struct composer *composer, const struct waste_row *row)
{
    enum waste_resource order[WASTE_RESOURCE_COUNT];
    const size_t count = rank(composer, row, order);
    char *user = NULL;
    struct buffer buffer;
    const struct page page = {count && *row->name ? buffer_open(&buffer) : NULL, true};
    if (!page.out)
        return;
    cJSON *digest = json_append_object(digests);
    text_set(&user, row->name);
    text_repair(user);
    json_add_text(digest, "user", user);
    const char *withheld = why_withheld(composer->policy, row->name);
    char line[512];
    if (!withheld)
        snprintf(line, sizeof(line), "%s@%s", user, composer->policy->domain);
    json_add_text(digest, "to", withheld ? NULL : line);
    json_add_text(digest, "withheld", withheld);

    const struct waste *largest = &row->of[order[0]];
    page_paragraph(&page, "", "Your jobs that ended from %s to %s held this and left it idle:",
                   units_moment(composer->week.from, "%F").text,
                   units_moment(composer->week.to - 1, "%F").text);
    fputc('\n', page.out);
    cJSON *list = cJSON_AddArrayToObject(digest, "waste");
    for (size_t i = 0; i < count; i++)
        add_waste(&page, list, composer->rates, order[i], &row->of[order[i]]);
    fputc('\n', page.out);
    page_paragraph(&page, "",
                   "Smaller jobs start sooner. To see what job %s used, run:", largest->worst_job);
    page_paragraph(&page, "  ", "nomad job %s", largest->worst_job);
    char *text = buffer_close(&buffer);
    snprintf(line, sizeof(line), "[nomad] Your jobs left %s %s idle last week",
             hours_of(largest->idle).text, resources[order[0]].unit);
    json_add_text(digest, "subject", line);
    json_add_text(digest, "text", text);
    free(text);
    free(user);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct waste_row *)left)->name, ((const struct waste_row *)right)->name);
}

int digest_compose(struct store *store, const struct policy *policy, const struct rates *rates,
                   struct week week, cJSON *document, struct errtext *err)
{
    const struct composer composer = {&policy->digest, rates, week};
    if (!policy->digest.cluster && db_run(store, "SELECT 1 FROM foreign_clusters", NULL))
        return errtext_set(err, "other clusters report here, whose users may be other people of "
                                "the same names; set cluster in [alerts.digest]");
    const struct stats_query query = {
        .filter = {.cluster = policy->digest.cluster, .from = week.from, .to = week.to},
        .by = BY_USER};
    struct waste_table table;
    const int result = waste_table_read(&table, store, &query, err);
    json_add_figure(document, "from_time", week.from);
    json_add_figure(document, "to_time", week.to);
    json_add_figure(document, "jobs", (double)table.counts.ended);
    cJSON *digests = cJSON_AddArrayToObject(document, "digests");
    if (result == 0 && table.row_count > 0) {
        qsort(table.rows, table.row_count, sizeof(*table.rows), by_name);
        for (size_t i = 0; i < table.row_count; i++)
            add_digest(digests, &composer, &table.rows[i]);
    }
    waste_table_clear(&table);
    return result;
}
