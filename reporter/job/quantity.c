#include "config.h"

#include "reporter/job/quantity.h"

static const struct {
    const char *name, *symbol;
    double floor;
} units[] = {
    [UNIT_COUNT] = {"count", "", 1},
    [UNIT_SECONDS] = {"seconds", NULL, 1},
    [UNIT_LATENCY] = {"latency_seconds", NULL, 0.002},
    [UNIT_BYTES] = {"bytes", NULL, 32 * MIB},
    [UNIT_SHARE] = {"share", NULL, 1},
    [UNIT_SCORE] = {"score", NULL, 1},
    [UNIT_JOULES] = {"joules", "J", 100},
    [UNIT_WATTS] = {"watts", "W", 20},
    [UNIT_HERTZ] = {"hertz", "Hz", 1e8},
    [UNIT_CELSIUS] = {"celsius", "C", 100},
    [UNIT_GRAMS] = {"grams", "g", 1},
};

const char *quantity_unit_name(enum unit unit)
{
    return units[unit].name;
}

enum unit quantity_unit(const char *name)
{
    for (size_t unit = 0; unit < ARRAY_SIZE(units); unit++) {
        if (same(name, units[unit].name))
            return (enum unit)unit;
    }
    return UNIT_COUNT;
}

static struct label with_prefix(double figure, const char *symbol)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    for (; fabs(figure) >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
        figure /= 1000;
    return units_label("%.3g%s%s%s", figure, *symbol ? " " : "", prefixes[prefix], symbol);
}

struct label quantity_label(enum unit unit, double figure)
{
    struct label label = {"-"};
    if (!known(figure))
        return label;
    if (unit == UNIT_SECONDS)
        return units_duration(figure);
    if (unit == UNIT_BYTES)
        return units_bytes(figure);
    if (unit == UNIT_SHARE)
        return units_percent(figure);
    if (unit == UNIT_LATENCY)
        label = units_label(figure < 1 ? "%.3g ms" : "%.6g ms", figure * 1000);
    else if (unit == UNIT_SCORE)
        label = units_label("%.3g/100", round(figure * 100));
    else if (unit == UNIT_COUNT && fabs(figure) < 1e6)
        label = units_label("%.7g", round(figure * 10) / 10);
    else
        return with_prefix(figure, units[unit].symbol);
    return label;
}

struct label quantity_change(enum unit unit, double from, double to)
{
    struct label label = {""};
    const double times = ratio(to, from), points = round(to * 100) - round(from * 100);
    if (!known(to - from))
        return label;
    if (to == from)
        label = units_label("same");
    else if (unit == UNIT_SHARE || unit == UNIT_SCORE)
        label = units_label("%+.6g point%s", points, fabs(points) == 1 ? "" : "s");
    else if (unit == UNIT_CELSIUS)
        label = units_label("%+.3g C", round(to - from));
    else if (times >= 999.5)
        label = units_label("over x1000");
    else if (times >= 1.995)
        label = units_label("x%.*f", times < 9.95, times);
    else if (times > 0 && times < 0.005)
        label = units_label("under 1/200");
    else if (known(times))
        label = units_label("%+.0f%%", (times - 1) * 100);
    return label;
}

static double scale_of(enum unit unit, const char *suffix)
{
    static const struct {
        enum unit unit;
        double scale;
        const char *spellings[4];
    } suffixes[] = {
        {UNIT_COUNT, 1, {""}},
        {UNIT_SHARE, 0.01, {"%"}},
        {UNIT_BYTES, 1, {"B"}},
        {UNIT_BYTES, KIB, {"K", "KB", "KiB"}},
        {UNIT_BYTES, MIB, {"M", "MB", "MiB"}},
        {UNIT_BYTES, GIB, {"G", "GB", "GiB"}},
        {UNIT_BYTES, KIB * GIB, {"T", "TB", "TiB"}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        for (size_t s = 0; s < ARRAY_SIZE(suffixes->spellings) && suffixes[i].spellings[s]; s++) {
            if (suffixes[i].unit == unit && strcasecmp(suffix, suffixes[i].spellings[s]) == 0)
                return suffixes[i].scale;
        }
    }
    return UNKNOWN;
}

double quantity_parse(enum unit unit, const char *text)
{
    if (unit == UNIT_SECONDS)
        return units_parse_duration(text);
    char *end;
    const double number = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || !(number < 1e20))
        return UNKNOWN;
    if (!*end && (number == 0 || (unit == UNIT_SHARE && number <= 1)))
        return number;
    return number * scale_of(unit, end + (*end == ' '));
}

double quantity_floor(enum unit unit)
{
    return units[unit].floor;
}

double quantity_distance(enum unit unit, double a, double b, double whole)
{
    const double scale = fmax(fmax(fabs(a), fabs(b)), fmax(units[unit].floor, whole));
    return known(a) && known(b) ? fmin(1, fabs(b / scale - a / scale)) : UNKNOWN;
}

const cJSON *quantity_item_at(const cJSON *document, const char *path)
{
    while (document && *path) {
        char key[64];
        const size_t length = strcspn(path, ".");
        snprintf(key, sizeof(key), "%.*s", (int)length, path);
        document = json_get(document, key);
        path += length + (path[length] == '.');
    }
    return document;
}

double quantity_at(const cJSON *document, const char *path)
{
    return known_or(cJSON_GetNumberValue(quantity_item_at(document, path)), UNKNOWN);
}
