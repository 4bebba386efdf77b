/* main.c - nomad-receiver, which puts what nodes and relays send into the outbox. */
#include "config.h"

#include "collector/stop.h"
#include "collector/tree/receiver/intake.h"
#include "collector/tree/receiver/receipt.h"
#include "collector/tree/receiver/refusals.h"
#include "collector/tree/wire.h"
#include "common/files.h"
#include "common/install.h"
#include "common/text.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

/* 10,000 nodes make 167 requests a second, so these connections cover syncs of three seconds. */
static const struct server_limits limits = {
    .body_bytes = BUNDLE_MAX_BYTES,
    .all_bodies_bytes = BUNDLE_MAX_BYTES + (8 << 20),
    .connections = 512,
    .connections_per_address = 64,
    .seconds = 10,
    .bytes_per_second = 64 * KIB,
};

struct receiver {
    struct post post;
    struct gate gate;
};

static void admit(void *context, struct server_request *request)
{
    const struct receiver *receiver = context;
    if (!same(request->path, WIRE_PATH)) {
        server_refuse(request, 404, "there is only POST " WIRE_PATH);
    } else if (!same(request->method, "POST")) {
        server_refuse(request, 405, "there is only POST " WIRE_PATH);
        server_add_header(request, "Allow", "POST");
    } else {
        gate_check_headers(&receiver->gate, request, request->note);
    }
}

static void answer(void *context, struct server_request *request)
{
    const struct receiver *receiver = context;
    const struct pass *pass = request->note;
    if (gate_check_body(request, pass) &&
        intake_spool(&receiver->post, &receiver->gate, pass, request))
        receipt_give(&receiver->post, &receiver->gate, pass, request);
}

static void prepare_for_many_threads(void)
{
    /* Otherwise each of many heaps would keep the largest bundle that it ever held. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    files_limit_open(RLIM_INFINITY);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    stop_listen();
}

static struct server *start(struct receiver *receiver, struct errtext *err)
{
    const struct tree_settings *tree = &receiver->post.tree;
    struct address address;
    const struct server_setup setup = {
        .listener = address_listen(tree->listen, &address, err),
        .certificate = tree->certificate,
        .key = tree->key,
        .limits = limits,
        .hangs_up = true,
        .context = receiver,
        .note_size = sizeof(struct pass),
        .admit = admit,
        .answer = answer,
        .refused = refusals_note,
    };
    if (setup.listener < 0)
        return NULL;
    if (gate_open(&receiver->gate, tree, &address, err) == 0)
        return server_start(&setup, err);
    close(setup.listener);
    return NULL;
}

static void turn_all_away(void *context, struct server_request *request)
{
    (void)context;
    server_refuse(request, 503, "this is only a trial of the settings");
}

/* The real port may be the running receiver's, so it tries another of the same address. */
static int try_settings(struct receiver *receiver)
{
    const struct tree_settings *tree = &receiver->post.tree;
    const char *port = strrchr(tree->listen, ':');
    char any_port[sizeof(tree->listen) + 2];
    snprintf(any_port, sizeof(any_port), "%.*s:0", port ? (int)(port - tree->listen) : 0,
             tree->listen);
    struct address address;
    struct errtext err;
    const struct server_setup setup = {.listener = address_listen(any_port, &address, &err),
                                       .certificate = tree->certificate,
                                       .key = tree->key,
                                       .admit = turn_all_away,
                                       .answer = turn_all_away};
    snprintf(address.text, sizeof(address.text), "%.79s", tree->listen);
    struct server *server = setup.listener < 0 ? NULL : server_start(&setup, &err);
    const bool is_sound = server && gate_open(&receiver->gate, tree, &address, &err) == 0;
    server_stop(server);
    if (!is_sound)
        return text_complain("%s", err.text);
    puts("{}");
    return EXIT_SUCCESS;
}

static int serve(struct receiver *receiver)
{
    struct errtext err;
    prepare_for_many_threads();
    struct server *server = start(receiver, &err);
    if (!server)
        return text_complain("%s", err.text);
    post_ready(&receiver->post);
    while (!stop_wait(receiver->post.tree.send_interval))
        refusals_sum_up(&receiver->post, false);
    server_stop(server);
    refusals_sum_up(&receiver->post, true);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static struct receiver receiver;
    install_locate(INSTALLED_RECEIVER, NULL);
    int status = post_open(&receiver.post, argc, argv);
    if (status == 0)
        status = receiver.post.check ? try_settings(&receiver) : serve(&receiver);
    post_close(&receiver.post);
    return status;
}
