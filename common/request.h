/* request.h - what a user asks for with --nomad=OPTION,... or NOMAD=OPTION,... Uses libc alone. */
#ifndef NOMAD_REQUEST_H
#define NOMAD_REQUEST_H

#include "common/errtext.h"

#define REQUEST_OPTIONS "interval=SECONDS, out=DIR, tag=NAME, mpi, summary, record, off"

/* Each gives all that the one before it does. */
enum mode { MODE_OFF, MODE_RECORD, MODE_SUMMARY, MODE_FULL };

struct request {
    enum mode mode;
    double interval; /* 0: fast at first, and slower as the job ages */
    bool mpi;
    char tag[65];
    char out[1024];
};

enum { REQUEST_MAX_TEXT = 2048 };

/* No options at all mean MODE_FULL. Accepts NULL. Returns 0, or -1 with the reason in err. */
int request_parse(struct request *request, const char *options, struct errtext *err);
/* A shell leaves the ~ of out=~/DIR alone. home may be NULL. */
void request_expand_home(struct request *request, const char *home);
/* The text that request_parse() turns back into request. */
void request_format(const struct request *request, char text[REQUEST_MAX_TEXT]);
/* A positive number of seconds, clamped to what the sampler allows; 0 if text is not one. */
double request_parse_interval(const char *text);
/* Returns 0, or -1 if word names no mode. */
int request_parse_mode(const char *word, enum mode *mode);

#endif
