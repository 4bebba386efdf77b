#include "config.h"

#include "common/slurm/jobid.h"

static const char *skip_digits(const char *text)
{
    while (*text >= '0' && *text <= '9')
        text++;
    return text;
}

/* Returns what follows the task, range or component, or NULL. */
static const char *parse_part(struct jobid *id, const char *text)
{
    id->part = text + 1;
    if (text[0] == '_' && text[1] == '[') {
        id->form = JOBID_RANGE;
        /* A long range may come as a hexadecimal mask, or cut short with or without its bracket. */
        const char *end = text + 2 + strspn(text + 2, "0123456789,-:%.xABCDEF");
        return end + (*end == ']');
    }
    id->form = *text == '_' ? JOBID_TASK : JOBID_COMPONENT;
    const char *end = skip_digits(id->part);
    return end > id->part && end - id->part <= 10 ? end : NULL;
}

bool jobid_parse(struct jobid *id, const char *text)
{
    const char *rest = skip_digits(text);
    const size_t digits = (size_t)(rest - text);
    *id = (struct jobid){.form = JOBID_PLAIN};
    if (digits == 0 || digits > 10)
        return false;
    memcpy(id->base, text, digits);
    if (*rest == '_' || *rest == '+')
        rest = parse_part(id, rest);
    if (!rest || *rest != '.')
        return rest && !*rest;
    id->step = rest + 1;
    const size_t length = strspn(id->step, "0123456789+abcdefghijklmnopqrstuvwxyzTBD");
    return length > 0 && length <= 24 && !id->step[length];
}

/* Of the range's tasks, all or, if it is known, the one. */
static double count_tasks(const struct jobid *id, double only)
{
    if (id->form != JOBID_RANGE)
        return UNKNOWN;
    double count = 0;
    char *rest = (char *)id->part;
    do {
        if (skip_digits(rest + 1) == rest + 1)
            return UNKNOWN;
        const double first = (double)strtoul(rest + 1, &rest, 10);
        const double last = *rest == '-' ? (double)strtoul(rest + 1, &rest, 10) : first;
        const double stride = *rest == ':' ? (double)strtoul(rest + 1, &rest, 10) : 1;
        if (last < first || last > 1e10 || stride < 1)
            return UNKNOWN;
        if (known(only))
            count += only >= first && only <= last && fmod(only - first, stride) == 0;
        else
            count += floor((last - first) / stride) + 1;
    } while (*rest == ',');
    return *rest == ']' || *rest == '%' ? count : UNKNOWN;
}

double jobid_count_tasks(const struct jobid *id)
{
    return count_tasks(id, UNKNOWN);
}

bool jobid_has_task(const struct jobid *id, double task)
{
    return known(task) && count_tasks(id, task) > 0;
}

bool jobid_fits_url(const char *text, size_t length)
{
    const char *digits = after_prefix(text, "run-") ? text + strlen("run-") : text;
    return *digits >= '0' && *digits <= '9' &&
           digits + strspn(digits, "0123456789_+") == text + length;
}
