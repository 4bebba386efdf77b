/* routes.h - the API's routes. Each is a command of nomad's, so that the two give the same. */
#ifndef WEB_ROUTES_H
#define WEB_ROUTES_H

#include "common/errtext.h"
#include "common/net/server.h"

#define ROUTES_PREFIX "/api/v1/"

enum { ROUTES_MAX_PARAMETERS = 24, ROUTES_MAX_WORDS = 40, ROUTES_MAX_ROWS = 10000 };
/* Just under what child_wait() reads. */
enum { ROUTES_MAX_ANSWER_MIB = 15 };

struct route {
    const char *path;       /* after the prefix. ID is a job's id, and NAME any one part */
    const char *command;    /* its words; a last word ID or NAME stands for that part */
    const char *parameters; /* the options that a query may give; "name=" takes a value, and
                               "name=ID" a job's id */
    bool is_for_admins;
    bool is_slow;     /* answered with 202 while it is being made */
    const char *type; /* NULL for JSON */
};

/* A request as a command line. */
struct call {
    const struct route *route;
    char *words[ROUTES_MAX_WORDS + 1]; /* after the program's name; ended by NULL */
    size_t count;
};

/* Returns 200, or else the status to refuse with. Call call_clear() either way. */
unsigned routes_resolve(struct call *call, const char *path, const struct server_pair *query,
                        size_t query_count, struct errtext *err);
/* Whether both are the same command line. */
bool call_equals(const struct call *a, const struct call *b);
void call_clear(struct call *call);

#endif
