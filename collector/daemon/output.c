#include "config.h"

#include "collector/daemon/output.h"
#include "collector/say.h"
#include "common/text.h"
#include "common/units.h"

#include <unistd.h>

static void print_json(cJSON *document)
{
    json_print_line(document);
    cJSON_Delete(document);
}

static cJSON *tally_to_json(const struct tally *tally)
{
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "stored", (double)tally->stored);
    json_add_figure(document, "duplicates", (double)tally->duplicates);
    json_add_figure(document, "damaged", (double)tally->damaged);
    json_add_figure(document, "running", (double)tally->running);
    json_add_figure(document, "stuck", (double)tally->stuck);
    return document;
}

static void print_count(size_t count, const char *what)
{
    if (count > 0)
        printf("; %zu %s", count, what);
}

static void print_tally(const struct tally *tally, const struct plan *plan)
{
    const struct label records = units_count((double)tally->stored, "record");
    if (tree_stores(&plan->tree))
        printf("Stored %s in %s", records.text, plan->settings.database);
    else
        printf("Put %s in the outbox", records.text);
    print_count(tally->duplicates, "already there");
    print_count(tally->damaged, "damaged");
    print_count(tally->running, "still being written");
    print_count(tally->stuck, "stuck in the spool");
    puts(".");
}

static bool took_any(const struct tally *tally)
{
    return tally->stored + tally->duplicates + tally->damaged > 0;
}

void output_tally(const struct tally *tally, const struct plan *plan, bool json)
{
    if (took_any(tally) && json)
        print_json(tally_to_json(tally));
    else if (took_any(tally))
        print_tally(tally, plan);
    fflush(stdout);
}

static int name_width(const struct plan *plan, bool of_all)
{
    size_t width = 0;
    for (size_t i = 0; i < plan->task_count; i++) {
        const struct task *task = &plan->tasks[i];
        if ((of_all || task->is_on || task->why_off) && strlen(task->name) > width)
            width = strlen(task->name);
    }
    return (int)width;
}

static cJSON *add_place(cJSON *document, const struct plan *plan)
{
    json_add_text(document, "cluster", *plan->place.cluster ? plan->place.cluster : NULL);
    json_add_text(document, "node", plan->place.node);
    return cJSON_AddArrayToObject(document, "collectors");
}

static void print_runs_as_json(const struct plan *plan, const struct tally *tally, bool has_sent)
{
    cJSON *document = tally_to_json(tally);
    if (tree_sends(&plan->tree))
        cJSON_AddBoolToObject(document, "sent", has_sent);
    cJSON *runs = add_place(document, plan);
    for (size_t i = 0; i < plan->task_count; i++) {
        const struct result *last = &plan->tasks[i].state.last;
        if (plan->tasks[i].state.runs == 0)
            continue;
        cJSON *run = json_append_object(runs);
        json_add_text(run, "name", plan->tasks[i].name);
        json_add_text(run, "outcome", outcome_name(last->outcome));
        json_add_figure(run, "rows", (double)last->rows);
        json_add_text(run, "reason", *last->note.text ? last->note.text : NULL);
    }
    print_json(document);
}

static void print_run(const struct task *task, int width)
{
    const struct result *last = &task->state.last;
    const bool has_rows = last->rows > 0 || last->outcome == OUTCOME_OK;
    /* A failure's reason has gone to stderr. */
    const char *note = last->outcome == OUTCOME_FAILED ? "" : last->note.text;
    if (task->state.runs == 0 && task->why_off)
        say("%-*s  %-6s  %s", width, task->name, "off", task->why_off);
    else if (task->state.runs > 0 && !has_rows && !*note)
        say("%-*s  %s", width, task->name, outcome_name(last->outcome));
    else if (task->state.runs > 0)
        say("%-*s  %-6s  %s%s%s", width, task->name, outcome_name(last->outcome),
            has_rows ? units_count((double)last->rows, "row").text : "",
            has_rows && *note ? "; " : "", note);
}

void output_runs(const struct plan *plan, bool has_sent, bool json)
{
    const struct task_state *spool = &plan_find(plan, "spool")->state;
    const struct tally *tally = &spool->last.tally;
    if (json) {
        print_runs_as_json(plan, tally, has_sent);
        return;
    }
    for (size_t i = 0; i < plan->task_count; i++) {
        if (plan->tasks[i].kind != TASK_SPOOL)
            print_run(&plan->tasks[i], name_width(plan, false));
    }
    if (spool->runs > 0 &&
        (spool->last.outcome != OUTCOME_FAILED || took_any(tally) || tally->stuck > 0))
        print_tally(tally, plan);
    if (tree_sends(&plan->tree) && has_sent)
        puts("Sent all that waited.");
}

/* A site's probe may have one of its own, which only running it shows. */
static bool is_interval_open(const struct task *task)
{
    return task->kind == TASK_SITE_PROBE && !task->has_site_interval && task->order.interval == 0;
}

static double planned_interval(const struct task *task)
{
    return task->order.interval > 0 ? task->order.interval : task->interval;
}

static void add_role(cJSON *document, const struct plan *plan)
{
    static const char *const names[] = {
        [ROLE_ALONE] = "alone", [ROLE_NODE] = "node", [ROLE_HUB] = "hub", [ROLE_RELAY] = "relay"};
    const struct tree_settings *tree = &plan->tree;
    json_add_text(document, "role", names[tree_role(tree)]);
    json_add_text(document, "database", plan->has_database ? plan->settings.database : NULL);
    json_add_text(document, "listen", *tree->listen ? tree->listen : NULL);
    json_add_text(document, "metrics", *plan->metrics ? plan->metrics : NULL);
    cJSON *parents = cJSON_AddArrayToObject(document, "send");
    for (size_t i = 0; i < tree->parent_count; i++)
        cJSON_AddItemToArray(parents, cJSON_CreateString(tree->parents[i]));
}

static void print_plan_as_json(const struct plan *plan)
{
    cJSON *document = cJSON_CreateObject();
    add_role(document, plan);
    cJSON *entries = add_place(document, plan);
    for (size_t i = 0; i < plan->task_count; i++) {
        const struct task *task = &plan->tasks[i];
        cJSON *entry = json_append_object(entries);
        json_add_text(entry, "name", task->name);
        cJSON_AddBoolToObject(entry, "enabled", task->is_on);
        cJSON_AddBoolToObject(entry, "site_probe", task->kind == TASK_SITE_PROBE);
        json_add_figure(entry, "interval_seconds",
                        is_interval_open(task) ? UNKNOWN : planned_interval(task));
        cJSON_AddBoolToObject(entry, "takes_orders", !task_is_chore(task));
        cJSON_AddBoolToObject(entry, "by_order", task->order.enabled != CHOICE_UNSET);
        json_add_text(entry, "reason", task->why_off);
    }
    entries = cJSON_AddArrayToObject(document, "triggers");
    for (size_t i = 0; i < plan->settings.trigger_count; i++) {
        const struct trigger_settings *rule = &plan->triggers[i].rule;
        cJSON *entry = json_append_object(entries);
        json_add_text(entry, "name", rule->heading.name);
        json_add_text(entry, "when", rule->when);
        json_add_figure(entry, "above", rule->above);
        json_add_figure(entry, "below", rule->below);
        json_add_text(entry, "run", plan->triggers[i].target->name);
        json_add_figure(entry, "interval_seconds", rule->interval);
        json_add_figure(entry, "duration_seconds", rule->duration);
    }
    print_json(document);
}

static void print_trigger(const struct trigger *trigger)
{
    const struct trigger_settings *rule = &trigger->rule;
    char above[40] = "", below[40] = "";
    if (known(rule->above))
        snprintf(above, sizeof(above), "above %g%s", rule->above, known(rule->below) ? " or " : "");
    if (known(rule->below))
        snprintf(below, sizeof(below), "below %g", rule->below);
    say("Trigger %s: when %s goes %s%s, %s runs every %g s for %g s.", rule->heading.name,
        rule->when, above, below, trigger->target->name, rule->interval, rule->duration);
}

static void print_role(const struct plan *plan)
{
    static const char *const names[] = {
        [ROLE_ALONE] = "Node", [ROLE_NODE] = "Node", [ROLE_HUB] = "Hub", [ROLE_RELAY] = "Relay"};
    const struct tree_settings *tree = &plan->tree;
    say("%s %s%s%s%s%s", names[tree_role(tree)], plan->place.node,
        *plan->place.cluster ? " of cluster " : "", plan->place.cluster,
        tree_stores(tree) ? ", into " : "", tree_stores(tree) ? plan->settings.database : "");
    if (*tree->listen)
        say("Listens on %s", tree->listen);
    if (*plan->metrics)
        say("Serves /metrics on %s", plan->metrics);
    if (tree_sends(tree))
        say("Sends every %g s to %s", tree->send_interval, tree->parents[0]);
    for (size_t i = 1; i < tree->parent_count; i++)
        say("  or else to %s", tree->parents[i]);
}

void output_plan(const struct plan *plan, bool json)
{
    if (json) {
        print_plan_as_json(plan);
        return;
    }
    print_role(plan);
    const int width = name_width(plan, true);
    for (size_t i = 0; i < plan->task_count; i++) {
        const struct task *task = &plan->tasks[i];
        const char *by_order = task->order.enabled != CHOICE_UNSET ? ", by order" : "";
        if (task->is_on)
            say("  %-*s  every %g s%s%s", width, task->name, planned_interval(task),
                is_interval_open(task) ? ", or as the probe asks" : "", by_order);
        else
            say("  %-*s  off%s%s", width, task->name, task->why_off ? ": " : by_order,
                task->why_off ? task->why_off : "");
    }
    for (size_t i = 0; i < plan->settings.trigger_count; i++)
        print_trigger(&plan->triggers[i]);
}
