/* capacity.c - the assumptions behind the projection. */
#include "config.h"

#include "reporter/usage/config/file.h"

#include <stdio.h>

#define LEAST_WEIGHT 0.1
#define MOST_WEIGHT 10
#define PLANNED_EXAMPLE "{ label = \"new nodes\", cores = 896 }"
enum { MAX_PLANNED = 100, MAX_PLANNED_CORES = 100000000, LEAP_YEAR_HOURS = 8784 };

static const struct usage_capacity defaults = {
    .practical = 0.75,
    .core_weight = 1.45,
    .core_weight_low = 1.3,
    .core_weight_high = 1.6,
    .hours_per_year = UNKNOWN,
    .growth_low = UNKNOWN,
    .growth_central = UNKNOWN,
    .growth_high = UNKNOWN,
    .horizon_years = 10,
};

static void read_weight_range(struct config_file *file, const struct toml_value *range,
                              struct usage_capacity *capacity)
{
    double ends[2] = {capacity->core_weight, capacity->core_weight};
    if (range && (range->type != TOML_LIST || range->count != 2)) {
        config_fail(file, range, "core_weight_range must be two numbers, such as [1.3, 1.6]");
    } else if (range) {
        config_number(file, &range->items[0], LEAST_WEIGHT, MOST_WEIGHT, &ends[0]);
        config_number(file, &range->items[1], LEAST_WEIGHT, MOST_WEIGHT, &ends[1]);
    } else if (ends[0] >= defaults.core_weight_low && ends[0] <= defaults.core_weight_high) {
        /* The default range says nothing about a weight outside it. */
        return;
    }
    capacity->core_weight_low = fmin(ends[0], ends[1]);
    capacity->core_weight_high = fmax(ends[0], ends[1]);
}

static void read_base(struct config_file *file, const struct toml_value *base,
                      struct usage_capacity *capacity)
{
    const char *text = config_text(file, base);
    capacity->from_whole_runs = text && strcasecmp(text, "whole") == 0;
    if (text && !capacity->from_whole_runs && strcasecmp(text, "clipped") != 0)
        config_fail(file, base, "base must be \"clipped\" or \"whole\"");
}

static void read_growth(struct config_file *file, const struct toml_value *growth,
                        struct usage_capacity *capacity)
{
    static const char *const keys[] = {"low", "central", "high"};
    double *rates[] = {&capacity->growth_low, &capacity->growth_central, &capacity->growth_high};
    for (size_t i = 0; growth && i < ARRAY_SIZE(keys); i++) {
        const struct toml_value *rate = toml_take(growth, keys[i]);
        if (!rate || rate->number > 5)
            config_fail(file, rate ? rate : growth,
                        "growth needs low, central and high as shares, such as 0.20 for 20%%");
        config_number(file, rate, -0.9, 5, rates[i]);
    }
    if (!file->failed)
        config_ignore_rest(file, growth);
}

static void read_planned(struct config_file *file, const struct toml_value *value,
                         struct usage_capacity *capacity)
{
    const struct toml_value *list = config_typed(file, value, TOML_LIST, "[" PLANNED_EXAMPLE "]");
    if (!list || list->count == 0)
        return;
    if (list->count > MAX_PLANNED)
        config_fail(file, list, "planned may have %d entries at most", MAX_PLANNED);
    capacity->planned = config_allocated(file, calloc(list->count, sizeof(*capacity->planned)));
    for (size_t i = 0; !file->failed && i < list->count; i++) {
        const struct toml_value *entry =
            config_typed(file, &list->items[i], TOML_TABLE, PLANNED_EXAMPLE);
        const struct toml_value *label = toml_take(entry, "label");
        struct usage_planned *planned = &capacity->planned[capacity->planned_count++];
        *planned = (struct usage_planned){.cores = UNKNOWN, .weight = capacity->core_weight};
        snprintf(planned->label.text, sizeof(planned->label.text), "planned %zu", i + 1);
        config_label(file, label, config_text(file, label), &planned->label);
        config_number(file, toml_take(entry, "cores"), 0, MAX_PLANNED_CORES, &planned->cores);
        config_number(file, toml_take(entry, "weight"), LEAST_WEIGHT, MOST_WEIGHT,
                      &planned->weight);
        if (!known(planned->cores))
            config_fail(file, &list->items[i], "each entry of planned needs cores");
        config_ignore_rest(file, entry);
    }
}

void config_read_capacity(struct config_file *file, const struct toml_value *for_all,
                          const struct toml_value *own, struct usage_capacity *capacity)
{
    for_all = config_typed(file, for_all, TOML_TABLE, "{ practical = 0.75 }");
    own = config_typed(file, own, TOML_TABLE, "{ practical = 0.75 }");
    *capacity = defaults;
    config_number(file, config_inherited(for_all, own, "practical"), 0.05, 1, &capacity->practical);
    config_number(file, config_inherited(for_all, own, "core_weight"), LEAST_WEIGHT, MOST_WEIGHT,
                  &capacity->core_weight);
    read_weight_range(file, config_inherited(for_all, own, "core_weight_range"), capacity);
    config_number(file, config_inherited(for_all, own, "hours_per_year"), 1, LEAP_YEAR_HOURS,
                  &capacity->hours_per_year);
    read_base(file, config_inherited(for_all, own, "base"), capacity);
    read_growth(file, config_inherited(for_all, own, "growth"), capacity);
    read_planned(file, config_inherited(for_all, own, "planned"), capacity);
    double years = defaults.horizon_years;
    config_count(file, config_inherited(for_all, own, "horizon_years"), 1, 50, &years);
    capacity->horizon_years = (int)years;
    config_ignore_rest(file, for_all);
    config_ignore_rest(file, own);
}
