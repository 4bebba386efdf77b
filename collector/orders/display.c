#include "config.h"

#include "collector/orders/display.h"
#include "collector/say.h"
#include "common/settings.h"
#include "common/units.h"

enum { PROBE, ORDER, ENDS, GIVEN, WHERE, COLUMN_COUNT };
enum { CELL_SIZE = 2 * SETTINGS_NAME_SIZE, MAX_LIST_SHOWN = 100 };

struct line {
    char cells[COLUMN_COUNT][CELL_SIZE];
};

static void describe_reach(char text[CELL_SIZE], const struct order *order)
{
    const char *nodes = order->nodes ? order->nodes : "all nodes";
    snprintf(text, CELL_SIZE, "%.*s%s%s%s", MAX_LIST_SHOWN, nodes,
             strlen(nodes) > MAX_LIST_SHOWN ? ".." : "", order->cluster ? " of " : "",
             order->cluster ? order->cluster : "");
}

static void describe_action(char text[CELL_SIZE], const struct order *order)
{
    const char *reduced = order->is_reduced ? ", reduced" : "";
    if (order->action != ACTION_ENABLE)
        snprintf(text, CELL_SIZE, "%s", order->action == ACTION_DISABLE ? "off" : "as nomad.toml");
    else if (known(order->interval))
        snprintf(text, CELL_SIZE, "every %g s%s", order->interval, reduced);
    else
        snprintf(text, CELL_SIZE, "on%s", reduced);
}

static struct line line_of(const cJSON *entry, double now)
{
    struct line line = {{[ENDS] = "never"}};
    struct order order;
    struct errtext damage;
    const char *user = json_get_text(entry, "user");
    const bool is_sound = orders_parse_one(&order, entry, &damage) == 0;
    snprintf(line.cells[PROBE], CELL_SIZE, "%s", order.probe ? order.probe : "?");
    describe_action(line.cells[ORDER], &order);
    if (!is_sound)
        snprintf(line.cells[ORDER], CELL_SIZE, "damaged: %.100s", damage.text);
    if (known(order.until))
        snprintf(line.cells[ENDS], CELL_SIZE, "in %s", units_duration(order.until - now).text);
    snprintf(line.cells[GIVEN], CELL_SIZE, "%s by %s",
             units_moment(json_get_figure(entry, "given"), "%F %R").text, user ? user : "?");
    describe_reach(line.cells[WHERE], &order);
    return line;
}

static void widen(int widths[COLUMN_COUNT], const struct line *line)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        widths[i] = (int)fmax(widths[i], (double)strlen(line->cells[i]));
}

static void print_line(const struct line *line, const int widths[COLUMN_COUNT])
{
    say("%-*s  %-*s  %-*s  %-*s  %s", widths[PROBE], line->cells[PROBE], widths[ORDER],
        line->cells[ORDER], widths[ENDS], line->cells[ENDS], widths[GIVEN], line->cells[GIVEN],
        line->cells[WHERE]);
}

void display_print(const cJSON *entries, double now)
{
    static const struct line heading = {{"PROBE", "ORDER", "ENDS", "GIVEN", "NODES"}};
    if (cJSON_GetArraySize(entries) == 0) {
        say("There are no orders: each node runs its probes as its nomad.toml says.");
        return;
    }
    int widths[COLUMN_COUNT] = {0};
    widen(widths, &heading);
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        const struct line line = line_of(entry, now);
        widen(widths, &line);
    }
    print_line(&heading, widths);
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        const struct line line = line_of(entry, now);
        print_line(&line, widths);
    }
}

void display_confirm(const struct order *order, bool has_met_order, double now)
{
    char action[CELL_SIZE], reach[CELL_SIZE];
    describe_action(action, order);
    describe_reach(reach, order);
    if (order->action == ACTION_RESET && has_met_order)
        say("%s: as nomad.toml says again, on %s.", order->probe, reach);
    else if (order->action == ACTION_RESET)
        say("%s: there was no order for %s.", order->probe, reach);
    else if (known(order->until))
        say("%s: %s, on %s, for %s (until %s).", order->probe, action, reach,
            units_duration(order->until - now).text, units_moment(order->until, "%F %R").text);
    else
        say("%s: %s, on %s, until it is reset.", order->probe, action, reach);
}
