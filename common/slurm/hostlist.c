#include "config.h"

#include "common/base.h"
#include "common/slurm/hostlist.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_DIGITS = 9 };

struct range {
    unsigned long first, last;
    int width;
};

/* Each parse_ function returns what follows the part that it read, or NULL. */
static const char *parse_number(const char *text, unsigned long *number)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MAX_DIGITS)
        return NULL;
    *number = strtoul(text, NULL, 10);
    return text + digits;
}

static const char *parse_range(const char *text, struct range *range)
{
    const char *rest = parse_number(text, &range->first);
    if (!rest)
        return NULL;
    range->width = (int)(rest - text);
    range->last = range->first;
    if (*rest == '-')
        rest = parse_number(rest + 1, &range->last);
    return range->last >= range->first ? rest : NULL;
}

static int append(struct hostlist *list, const char *name)
{
    if (list->count == HOSTLIST_MAX_HOSTS || !*name)
        return -1;
    if ((list->count & (list->count - 1)) == 0) {
        char **names = reallocarray(list->names, list->count ? list->count * 2 : 1, sizeof(*names));
        if (!names)
            return -1;
        list->names = names;
    }
    char *copy = strdup(name);
    if (!copy)
        return -1;
    list->names[list->count++] = copy;
    return 0;
}

/* Add the hosts of one pattern, whose first `used` characters are already in name. Each level of
 * recursion lengthens name, which bounds the depth. */
static const char *parse_pattern(struct hostlist *list, char *name, size_t used, const char *text)
{
    const size_t plain = strcspn(text, ",[]");
    if (used + plain + MAX_DIGITS >= HOSTLIST_MAX_NAME)
        return NULL;
    memcpy(name + used, text, plain);
    used += plain;
    name[used] = '\0';
    text += plain;
    if (*text != '[')
        return *text != ']' && append(list, name) == 0 ? text : NULL;

    const char *close = strchr(text, ']');
    const char *end = NULL;
    while (close && text != close) {
        struct range range;
        text = parse_range(text + 1, &range);
        if (!text || (*text != ',' && text != close))
            return NULL;
        for (unsigned long number = range.first; number <= range.last; number++) {
            const int digits =
                snprintf(name + used, HOSTLIST_MAX_NAME - used, "%0*lu", range.width, number);
            end = parse_pattern(list, name, used + (size_t)digits, close + 1);
            if (!end)
                return NULL;
        }
    }
    return end;
}

int hostlist_expand(struct hostlist *list, const char *text)
{
    *list = (struct hostlist){0};
    char name[HOSTLIST_MAX_NAME];
    while (text && (text = parse_pattern(list, name, 0, text))) {
        if (!*text++)
            return 0;
    }
    hostlist_clear(list);
    return -1;
}

void hostlist_clear(struct hostlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (struct hostlist){0};
}

double hostlist_count_at(const char *counts, size_t index)
{
    unsigned long count;
    while (counts && (counts = parse_number(counts, &count))) {
        unsigned long repeats = 1;
        const char *times = after_prefix(counts, "(x");
        if (times && (!(counts = parse_number(times, &repeats)) || *counts++ != ')'))
            break;
        if (index < repeats)
            return (double)count;
        index -= repeats;
        if (*counts++ != ',')
            break;
    }
    return UNKNOWN;
}

double hostlist_range_size(const char *ranges)
{
    double size = 0;
    struct range range;
    while (ranges && (ranges = parse_range(ranges, &range))) {
        size += (double)(range.last - range.first + 1);
        if (!*ranges)
            return size;
        if (*ranges++ != ',')
            break;
    }
    return UNKNOWN;
}
