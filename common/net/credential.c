#include "config.h"

#include "common/net/credential.h"

#include <munge.h>

static munge_ctx_t open_context(const char *socket, struct errtext *err)
{
    munge_ctx_t context = munge_ctx_create();
    if (context &&
        (!socket || !*socket || munge_ctx_set(context, MUNGE_OPT_SOCKET, socket) == EMUNGE_SUCCESS))
        return context;
    munge_ctx_destroy(context);
    errtext_set(err, "out of memory");
    return NULL;
}

static void blame_munged(munge_ctx_t context, munge_err_t code, struct errtext *err)
{
    const char *detail = munge_ctx_strerror(context);
    errtext_set(err, "munged does not answer: %s", detail ? detail : munge_strerror(code));
}

char *credential_make(const char *socket, const char *payload, struct errtext *err)
{
    munge_ctx_t context = open_context(socket, err);
    if (!context)
        return NULL;
    char *text = NULL;
    const munge_err_t code = munge_encode(&text, context, payload, (int)strlen(payload));
    if (code != EMUNGE_SUCCESS)
        blame_munged(context, code, err);
    munge_ctx_destroy(context);
    return text;
}

static const char *fault_of(munge_err_t code)
{
    switch (code) {
    case EMUNGE_CRED_INVALID:
        return "was made with another key, or changed";
    case EMUNGE_CRED_EXPIRED:
        return "has expired; compare the two hosts' clocks";
    case EMUNGE_CRED_REWOUND:
        return "is from the future; compare the two hosts' clocks";
    case EMUNGE_CRED_REPLAYED:
        return "has been used before";
    default:
        return "is malformed";
    }
}

enum credential_result credential_read(struct credential *credential, const char *socket,
                                       const char *text, struct errtext *err)
{
    *credential = (struct credential){.uid = (uid_t)-1};
    munge_ctx_t context = open_context(socket, err);
    if (!context)
        return CREDENTIAL_UNCHECKED;
    void *payload = NULL;
    int size = 0;
    uid_t uid;
    const munge_err_t code = munge_decode(text, context, &payload, &size, &uid, NULL);
    enum credential_result result = CREDENTIAL_BAD;
    if (code == EMUNGE_SOCKET || code == EMUNGE_TIMEOUT || code == EMUNGE_NO_MEMORY) {
        blame_munged(context, code, err);
        result = CREDENTIAL_UNCHECKED;
    } else if (code != EMUNGE_SUCCESS || (size_t)size >= sizeof(credential->payload)) {
        errtext_set(err, "the MUNGE credential %s", fault_of(code));
    } else {
        *credential = (struct credential){.uid = uid};
        if (payload)
            memcpy(credential->payload, payload, (size_t)size);
        result = CREDENTIAL_GOOD;
    }
    free(payload);
    munge_ctx_destroy(context);
    return result;
}
