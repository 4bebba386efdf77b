#include "config.h"

#include "common/base.h"
#include "common/slurm/values.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>

/* No real value comes near this, and a record that held a far larger one could not be read. */
static double plausible(double value)
{
    return value < 1e20 ? value : UNKNOWN;
}

double slurm_parse_duration(const char *text)
{
    double days = 0, seconds = 0;
    bool has_days = false;
    for (int parts = 0; isdigit((unsigned char)*text) && parts < 3;) {
        char *end;
        const double number = (double)strtoul(text, &end, 10);
        if (*end == '-' && parts == 0 && !has_days) {
            days = number;
            has_days = true;
        } else {
            seconds = seconds * 60 + number;
            parts++;
            if (*end != ':')
                return !*end && parts >= 2 + has_days ? plausible(days * 86400 + seconds) : UNKNOWN;
        }
        text = end + 1;
    }
    return UNKNOWN;
}

double slurm_parse_tres_memory(const char *tres)
{
    static const char units[] = "KMGTP";
    const char *inner = strstr(tres, ",mem=");
    const char *size = after_prefix(inner ? inner + 1 : tres, "mem=");
    if (!size || !isdigit((unsigned char)*size))
        return UNKNOWN;
    char *end;
    const double number = strtod(size, &end);
    const char *unit = strchr(units, *end && *end != ',' ? *end : 'M');
    return unit ? plausible(number * pow(KIB, (double)(unit - units + 1))) : UNKNOWN;
}

double slurm_parse_count(const char *text)
{
    const double number = text_to_number(text);
    return number > 0 && number < 1e12 ? number : UNKNOWN;
}
