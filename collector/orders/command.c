/* command.c - nomad probe enable, disable, reset and orders. */
#include "config.h"

#include "collector/commands.h"
#include "collector/orders/book.h"
#include "collector/orders/bulletin.h"
#include "collector/orders/display.h"
#include "collector/orders/request.h"
#include "collector/say.h"
#include "common/cli.h"
#include "common/clock.h"
#include "common/json.h"
#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "common/units.h"
#include "sql/clusters.h"

#include <pwd.h>
#include <unistd.h>

struct work {
    struct order_request *request;
    const struct plan *plan;
    struct store *store;
    double now;
};

/* Accepts a NULL store. */
static bool has_heard_of(struct store *store, const char *probe)
{
    return store && db_run(store,
                           "SELECT EXISTS (SELECT 1 FROM probe_orders WHERE probe = ?1) OR EXISTS "
                           "(SELECT 1 FROM collectors WHERE collector = ?1 COLLATE NOCASE)",
                           DB_VALUES(db_text(probe)));
}

static int refuse_name(const struct plan *plan, const char *name)
{
    struct errtext names = {""};
    for (size_t i = 0; i < plan->task_count; i++) {
        if (!task_is_chore(&plan->tasks[i]))
            errtext_set(&names, "%s%s%s", names.text, *names.text ? ", " : "", plan->tasks[i].name);
    }
    return cli_misuse(
        ORDERS_COMMAND,
        "no probe is named \"%.40s\"; there are %s. For one that only the nodes have, "
        "add --site-probe",
        name, names.text);
}

/* A slip of the finger must not pass for a site's probe. */
static int resolve_names(const struct work *work)
{
    struct order_request *request = work->request;
    for (size_t i = 0; i < request->probe_count; i++) {
        const char *name = request->probes[i];
        const struct task *task = plan_find(work->plan, name);
        if (task ? task_is_chore(task) : same(name, "monitor"))
            return cli_misuse(ORDERS_COMMAND, "%s is no probe of a node, and takes no orders",
                              name);
        if (task)
            request->probes[i] = task->name;
        else if (!request->trusts_names && !has_heard_of(work->store, name))
            return refuse_name(work->plan, name);
    }
    return CLI_PROCEED;
}

/* A site's token gets only the orders that spell its cluster as it does. */
static void resolve_cluster(const struct work *work)
{
    struct order_request *request = work->request;
    struct order *order = &request->order;
    sqlite3_stmt *row = db_query(work->store,
                                 "SELECT cluster FROM collectors WHERE cluster = ?1 COLLATE NOCASE "
                                 "ORDER BY cluster != ?1 LIMIT 1",
                                 DB_VALUES(db_text(order->cluster)));
    while (db_next(work->store, row)) {
        snprintf(request->cluster, sizeof(request->cluster), "%s", db_column_text(row, 0));
        order->cluster = request->cluster;
    }
}

/* They may be down, or new, so the order stands. */
static void mention_unknown_nodes(const struct work *work)
{
    struct store *store = work->store;
    const struct order *order = &work->request->order;
    struct hostlist nodes;
    hostlist_expand(&nodes, order->nodes);
    db_script(store, "CREATE TEMP TABLE heard (node TEXT COLLATE NOCASE PRIMARY KEY)");
    db_run(store,
           "INSERT OR IGNORE INTO heard SELECT node FROM collectors WHERE coalesce(cluster = ?, 1)",
           DB_VALUES(db_text(order->cluster)));
    size_t count = 0;
    const char *first = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        if (!db_run(store, "SELECT ? IN heard", DB_VALUES(db_text(nodes.names[i]))) && count++ == 0)
            first = nodes.names[i];
    }
    if (!db_run(store, "SELECT count(*) FROM heard", NULL))
        text_complain("no node%s%.128s has reported to %s yet", order->cluster ? " of " : "",
                      order->cluster ? order->cluster : "", store->path);
    else if (count > 0)
        text_complain("%s of the list %s not reported here yet: %s%s",
                      units_count((double)count, "node").text, count > 1 ? "have" : "has", first,
                      count > 1 ? " and more" : "");
    hostlist_clear(&nodes);
}

static cJSON *probes_to_order(const struct work *work)
{
    const struct order_request *request = work->request;
    cJSON *names = cJSON_CreateArray();
    for (size_t i = 0; i < request->probe_count; i++)
        json_add_text(json_append_object(names), "name", request->probes[i]);
    if (!request->resets_all)
        return names;
    sqlite3_stmt *row = db_query(
        work->store, "SELECT DISTINCT probe FROM probe_orders WHERE coalesce(until_time > ?, 1)",
        DB_VALUES(db_figure(work->now)));
    while (db_next(work->store, row))
        json_add_text(json_append_object(names), "name", db_column_text(row, 0));
    return names;
}

static void confirm(const struct work *work, const cJSON *probes)
{
    struct order order = work->request->order;
    if (!probes->child)
        say("There were no orders.");
    for (const cJSON *probe = probes->child; probe; probe = probe->next) {
        order.probe = json_get_text(probe, "name");
        display_confirm(&order, cJSON_IsTrue(json_get(probe, "met")), work->now);
    }
}

/* For all the probes or none. */
static int give_orders(const struct work *work, struct errtext *err)
{
    struct order *order = &work->request->order;
    const struct passwd *user = getpwuid(geteuid());
    order->until = work->now + work->request->duration;
    db_script(work->store, "BEGIN IMMEDIATE");
    cJSON *probes = probes_to_order(work);
    if (!probes) {
        db_fail(work->store, "out of memory");
        return db_finish(work->store, err);
    }
    for (cJSON *probe = probes->child; probe; probe = probe->next) {
        order->probe = json_get_text(probe, "name");
        cJSON_AddBoolToObject(probe, "met",
                              book_add(work->store, order, user ? user->pw_name : NULL, work->now));
    }
    db_script(work->store, "COMMIT");
    const int result = db_finish(work->store, err);
    if (result == 0)
        bulletin_ring(work->store->path);
    if (result == 0 && !work->request->json)
        confirm(work, probes);
    if (result == 0 && order->action != ACTION_RESET)
        mention_unknown_nodes(work);
    cJSON_Delete(probes);
    return result;
}

static void keep_for_cluster(cJSON *entries, const char *cluster)
{
    for (cJSON *entry = entries ? entries->child : NULL, *next; entry; entry = next) {
        next = entry->next;
        const char *named = json_get_text(entry, "cluster");
        if (named && strcasecmp(named, cluster) != 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(entries, entry));
    }
}

static int show_orders(const struct work *work)
{
    struct errtext err;
    cJSON *report = cJSON_CreateObject();
    cJSON *entries = store_list_orders(work->store, work->now, true);
    if (work->request->order.cluster)
        keep_for_cluster(entries, work->request->order.cluster);
    json_add_figure(report, "time", work->now);
    cJSON_AddItemToObject(report, "orders", entries);
    int status = EXIT_SUCCESS;
    if (db_finish(work->store, &err) != 0)
        status = text_complain("%s", err.text);
    else if (work->request->json)
        status = json_print(report);
    else
        display_print(entries, work->now);
    cJSON_Delete(report);
    return status;
}

static int change_orders(struct work *work)
{
    const char *database = work->plan->settings.database;
    if (work->store && geteuid() != 0 && !store_is_owned_by(work->store, geteuid()))
        return text_complain("only root and the owner of %s may give orders", database);
    const int status = resolve_names(work);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    store_close(work->store);
    work->store = store_open(database, STORE_WRITE, &err);
    if (!work->store)
        return text_complain("%s", err.text);
    resolve_cluster(work);
    work->now = clock_read(CLOCK_REALTIME);
    if (give_orders(work, &err) != 0)
        return text_complain("%s", err.text);
    return work->request->json ? show_orders(work) : EXIT_SUCCESS;
}

/* The host whose collector stores here itself: its last run came in no parcel. "" if none has. */
static void find_keeper(struct store *store, char name[SETTINGS_NAME_SIZE])
{
    static const char sql[] =
        "SELECT node FROM collectors LEFT JOIN senders USING (cluster, node)"
        " WHERE coalesce(time > max(heard_time, parcel_time), 1) ORDER BY time DESC LIMIT 1";
    *name = '\0';
    for (sqlite3_stmt *row = db_query(store, sql, NULL); db_next(store, row);)
        snprintf(name, SETTINGS_NAME_SIZE, "%s", db_column_text(row, 0));
}

/* The collector may have its name or its role from flags, which only its database gives away. */
static int require_hub(const struct order_request *request, const struct plan *plan)
{
    struct errtext ignored;
    struct store *store = store_open(plan->settings.database, STORE_READ, &ignored);
    char keeper[SETTINGS_NAME_SIZE] = "";
    bool is_sent_to = false;
    if (store) {
        find_keeper(store, keeper);
        is_sent_to = db_run(store, "SELECT 1 FROM senders WHERE heard_time > ? - 86400 LIMIT 1",
                            DB_VALUES(db_figure(clock_read(CLOCK_REALTIME))));
    }
    store_close(store);

    static struct tree_settings keepers;
    const bool has_keeper = *keeper && tree_settings_load(&keepers, &plan->settings, keeper,
                                                          &(struct tree_flags){0}, &ignored) == 0;
    tree_settings_clear(&keepers);
    const struct tree_settings *tree = has_keeper ? &keepers : &plan->tree;
    const bool is_site_hub = has_keeper && tree_sends(tree) && tree->keep;
    if (!is_site_hub && (request->settings.database || !tree_sends(&plan->tree) ||
                         !tree_sends(tree) || (is_sent_to && !tree->keep)))
        return CLI_PROCEED;
    return text_complain("%s takes its orders from %s; run this on the hub. \"nomad collect "
                         "--list\" shows those that hold here",
                         has_keeper ? keeper : "this host", tree->parents[0]);
}

static int run(struct order_request *request, const struct plan *plan)
{
    if (require_hub(request, plan) != CLI_PROCEED)
        return EXIT_FAILURE;
    struct work work = {request, plan, .now = clock_read(CLOCK_REALTIME)};
    struct errtext err;
    /* An order may be given before the hub's first start. */
    const bool may_create = !request->lists && request->order.action != ACTION_RESET;
    if (!may_create || access(plan->settings.database, F_OK) == 0) {
        work.store = store_open(plan->settings.database, STORE_READ, &err);
        if (!work.store)
            return text_complain("%s", err.text);
    }
    if (!may_create) {
        resolve_cluster(&work);
        store_warn_of_cluster(work.store, request->order.cluster);
    }
    const int status = request->lists ? show_orders(&work) : change_orders(&work);
    store_close(work.store);
    return status;
}

int command_orders(int argc, char **argv)
{
    struct order_request request;
    int status = order_request_parse(&request, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    static struct plan plan;
    struct errtext err;
    if (plan_make(&plan, &(struct collector_options){.settings = request.settings}, &err) ==
        PLAN_MADE)
        status = run(&request, &plan);
    else
        status = text_complain("%s", err.text);
    plan_clear(&plan);
    return status;
}
