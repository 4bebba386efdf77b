#include "config.h"

#include "collector/orders/file.h"
#include "collector/tree/line.h"
#include "collector/tree/sender/call.h"
#include "collector/tree/wire.h"
#include "common/clock.h"
#include "common/net/credential.h"
#include "common/net/digest.h"
#include "common/net/token.h"
#include "common/text.h"

#define SLOWEST_BYTES_PER_SECOND (32 * KIB)
enum { CONNECT_SECONDS = 5 };

/* Made anew each time: a credential is good once, and a token may have been replaced. */
static char *authorization(const struct tree_settings *tree, struct span bundle,
                           struct errtext *err)
{
    char secret[SECRET_SIZE], *header = NULL;
    errtext_set(err, "out of memory");
    if (*tree->token_file) {
        const char *token = token_read(secret, tree->token_file, err);
        if (token)
            text_setf(&header, "Authorization: Bearer %s", token);
        return header;
    }
    char payload[sizeof(WIRE_PAYLOAD_START) + sizeof(struct digest)];
    snprintf(payload, sizeof(payload), WIRE_PAYLOAD_START "%s",
             digest_of(bundle.data, bundle.size).text);
    char *credential = credential_make(tree->munge_socket, payload, err);
    if (credential)
        text_setf(&header, "Authorization: Munge %s", credential);
    free(credential);
    return header;
}

static char *orders_header(const struct post *post)
{
    char *header = NULL;
    cJSON *orders = orders_file_read(post->settings.spool, &(struct errtext){0});
    if (orders && !orders_file_is_stale(orders))
        text_setf(&header, WIRE_ORDERS_HEADER ": %s", json_get_text(orders, "version"));
    cJSON_Delete(orders);
    return header;
}

/* If this fails, the next reply brings them again. */
static void keep_orders(const struct post *post, const cJSON *orders)
{
    static bool has_complained;
    struct errtext err;
    const bool is_kept = orders_file_write(post->settings.spool, orders, &err) == 0;
    if (!is_kept && !has_complained)
        text_complain("%s", err.text);
    has_complained = !is_kept;
}

/* Some other web server's 200 must not empty the outbox. */
static bool take_receipt(struct call *call, const struct client_reply *reply)
{
    if (line_check((struct span){reply->body, reply->size}, &call->why_not) != 0) {
        errtext_set(&call->why_not, "its answer is refused: %s", call->why_not.text);
        return false;
    }
    cJSON *receipt = cJSON_ParseWithLength(reply->body, reply->size);
    call->clock_ahead = clock_read(CLOCK_REALTIME) - json_get_figure(receipt, "time");
    const bool is_receipt = known(call->clock_ahead);
    const cJSON *orders = json_get(receipt, "orders");
    if (!is_receipt)
        errtext_set(&call->why_not, "what answers there is not a relay or a hub");
    else if (!call->post->check && json_get_text(orders, "version"))
        keep_orders(call->post, orders);
    cJSON_Delete(receipt);
    return is_receipt;
}

static int ask(struct call *call, const char *const headers[], struct span bundle,
               struct client_reply *reply)
{
    char url[TREE_URL_SIZE + sizeof(WIRE_PATH)];
    snprintf(url, sizeof(url), "%s" WIRE_PATH, call->parent);
    const double seconds =
        CONNECT_SECONDS + call->patience + (double)bundle.size / SLOWEST_BYTES_PER_SECOND;
    const struct client_request request = {
        .url = url,
        .headers = headers,
        .body = bundle.data,
        .body_size = bundle.size,
        .authority = call->post->tree.authority,
        .holds_secret = *call->post->tree.token_file,
        .seconds = fmin(seconds, call->deadline - clock_now()),
        .connect_seconds = CONNECT_SECONDS,
        .stall_seconds = call->patience,
        .max_reply_bytes = ORDERS_FILE_MAX_BYTES,
        .is_cancelled = call->is_cancelled,
    };
    struct client *client = client_create();
    const int result = client_ask(client, &request, reply, &call->why_not);
    client_destroy(client);
    return result;
}

bool call_offer(struct call *call, struct span bundle)
{
    struct client_reply reply = {.retry_after = UNKNOWN};
    char *proof = authorization(&call->post->tree, bundle, &call->why_not);
    char *version = orders_header(call->post);
    const char *const headers[] = {"Content-Type: application/zstd", proof, version, NULL};
    bool is_taken = false;
    if (proof && ask(call, headers, bundle, &reply) == 0) {
        errtext_set(&call->why_not, "it answered %ld: %.*s", reply.status,
                    (int)fmin((double)strcspn(reply.body, "\r\n"), 200), reply.body);
        is_taken = reply.status == 200 && take_receipt(call, &reply);
    }
    call->status = reply.status;
    call->retry_after = reply.retry_after;
    free(reply.body);
    free(version);
    free(proof);
    return is_taken;
}
