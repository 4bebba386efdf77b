#include "config.h"

#include "common/base.h"
#include "common/slurm/values.h"

#include <ctype.h>
#include <stdlib.h>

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
                return !*end && parts >= 2 + has_days ? days * 86400 + seconds : UNKNOWN;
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
    return unit ? known_or(number * pow(KIB, (double)(unit - units + 1)), UNKNOWN) : UNKNOWN;
}
