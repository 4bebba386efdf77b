#include "config.h"

#include "common/request.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define MIN_INTERVAL 0.1
#define MAX_INTERVAL 3600.0

/* The first word for each mode is the one that request_format() writes. */
static const struct {
    const char *word;
    enum mode mode;
} mode_words[] = {
    {"off", MODE_OFF},
    {"record", MODE_RECORD},
    {"summary", MODE_SUMMARY},
    {"on", MODE_FULL},
    {"1", MODE_FULL},
    {"yes", MODE_FULL},
    {"true", MODE_FULL},
    {"0", MODE_OFF},
    {"no", MODE_OFF},
    {"false", MODE_OFF},
    /* How Slurm spells a bare --nomad when it passes it on. */
    {"(null)", MODE_FULL},
};

int request_parse_mode(const char *word, enum mode *mode)
{
    for (size_t i = 0; i < ARRAY_SIZE(mode_words); i++) {
        if (strcasecmp(word, mode_words[i].word) == 0) {
            *mode = mode_words[i].mode;
            return 0;
        }
    }
    return -1;
}

double request_parse_interval(const char *text)
{
    char *unit;
    double seconds = strtod(text, &unit);
    if (strcasecmp(unit, "m") == 0)
        seconds *= 60;
    else if (*unit && strcasecmp(unit, "s") != 0)
        return 0;
    if (!known(seconds) || seconds <= 0)
        return 0;
    return seconds < MIN_INTERVAL ? MIN_INTERVAL : seconds > MAX_INTERVAL ? MAX_INTERVAL : seconds;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static int copy_value(char *field, size_t size, const char *name, const char *value,
                      struct errtext *err)
{
    if (!*value)
        return errtext_set(err, "%s= needs a value", name);
    if (strlen(value) >= size)
        return errtext_set(err, "%s= is longer than %zu bytes", name, size - 1);
    memcpy(field, value, strlen(value) + 1);
    return 0;
}

static int parse_option(struct request *request, char *option, struct errtext *err)
{
    const char *name = trim(strsep(&option, "="));
    const char *value = option ? trim(option) : "";
    if (strcasecmp(name, "out") == 0)
        return copy_value(request->out, sizeof(request->out), "out", value, err);
    if (strcasecmp(name, "tag") == 0)
        return copy_value(request->tag, sizeof(request->tag), "tag", value, err);
    if (strcasecmp(name, "interval") == 0) {
        request->interval = request_parse_interval(value);
        if (request->interval == 0)
            return errtext_set(err, "interval= needs seconds above 0, not \"%.40s\"", value);
        return 0;
    }
    if (!option && strcasecmp(name, "mpi") == 0) {
        request->mpi = true;
        return 0;
    }
    if (!option && (!*name || request_parse_mode(name, &request->mode) == 0))
        return 0;
    return errtext_set(err, "unknown option \"%.40s%s%.40s\"", name, option ? "=" : "", value);
}

int request_parse(struct request *request, const char *options, struct errtext *err)
{
    *request = (struct request){.mode = MODE_FULL};
    char copy[REQUEST_MAX_TEXT];
    if (snprintf(copy, sizeof(copy), "%s", options ? options : "") >= (int)sizeof(copy))
        return errtext_set(err, "the options are longer than %d bytes", REQUEST_MAX_TEXT - 1);
    for (char *rest = copy; rest;) {
        if (parse_option(request, strsep(&rest, ","), err) != 0)
            return -1;
    }
    return 0;
}

void request_expand_home(struct request *request, const char *home)
{
    char out[sizeof(request->out)];
    const bool at_home = request->out[0] == '~' && (!request->out[1] || request->out[1] == '/');
    if (at_home && home && !strchr(home, ',') &&
        snprintf(out, sizeof(out), "%s%s", home, request->out + 1) < (int)sizeof(out))
        memcpy(request->out, out, strlen(out) + 1);
}

void request_format(const struct request *request, char text[REQUEST_MAX_TEXT])
{
    size_t word = 0;
    while (mode_words[word].mode != request->mode)
        word++;
    char interval[40] = "";
    if (request->interval > 0)
        snprintf(interval, sizeof(interval), ",interval=%g", request->interval);
    snprintf(text, REQUEST_MAX_TEXT, "%s%s%s%s%s%s%s", mode_words[word].word, interval,
             request->mpi ? ",mpi" : "", *request->tag ? ",tag=" : "", request->tag,
             *request->out ? ",out=" : "", request->out);
}
