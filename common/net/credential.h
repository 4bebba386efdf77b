/* credential.h - MUNGE's proof of who is asking. A socket that is NULL or "" is munged's usual one.
 * Safe in threads. */
#ifndef NET_CREDENTIAL_H
#define NET_CREDENTIAL_H

#include "common/errtext.h"

#include <sys/types.h>

struct credential {
    uid_t uid;
    char payload[256]; /* what it was made for, which the caller must check */
};

enum credential_result {
    CREDENTIAL_GOOD,
    CREDENTIAL_BAD,       /* of another key, expired, seen before, or none at all */
    CREDENTIAL_UNCHECKED, /* our own munged does not answer */
};

/* It is good for one use. Returns it for the caller to free, or NULL. */
char *credential_make(const char *socket, const char *payload, struct errtext *err);
enum credential_result credential_read(struct credential *credential, const char *socket,
                                       const char *text, struct errtext *err);

#endif
