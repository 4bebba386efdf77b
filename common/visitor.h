/* visitor.h - the person for whom the server runs a command. The server names them in the command's
 * environment. That can only narrow what the command's own user may see. */
#ifndef NOMAD_VISITOR_H
#define NOMAD_VISITOR_H

#include "common/json.h"

#include <stdbool.h>
#include <sys/types.h>

#define VISITOR_VARIABLE "NOMAD_VISITOR"
#define VISITOR_NOBODY ((uid_t)-1)

struct visitor {
    uid_t uid;
    char name[256]; /* "" if the uid has none */
    bool is_admin;
};

/* The variable's content, which is also the answer of /api/v1/me. */
cJSON *visitor_to_json(const struct visitor *visitor);
/* NULL without the variable. One that cannot be read stands for somebody who has no jobs. */
const struct visitor *visitor_of_process(void);
/* Advice on what to type. It is "" for a visitor, unless the output is for their terminal. */
const char *visitor_hint(const char *hint);
void visitor_grant_terminal(void);

#endif
