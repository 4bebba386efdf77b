/* main.c - nomad-sender, which empties the outbox into a parent's. */
#include "config.h"

#include "collector/stop.h"
#include "collector/tree/sender/load.h"
#include "collector/tree/sender/trial.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/text.h"

#include <poll.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

/* Between looks for facts, so that a relay passes on those of many nodes together. */
#define GATHER_SECONDS 0.05
enum { FIRST_SEND_SECONDS = 10, FLUSH_SECONDS = 10, RETRY_SECONDS = 1 };

/* Returns whether the outbox is empty. The last round reports what the others counted lost. */
static bool send_everything(struct parents *parents, bool must_call)
{
    static const enum cargo rounds[] = {CARGO_FACTS, CARGO_SAMPLES, CARGO_FACTS};
    enum progress progress = PROGRESS_DONE;
    for (size_t i = 0; progress == PROGRESS_DONE && i < ARRAY_SIZE(rounds); i++) {
        do
            progress = load_send(parents, rounds[i], must_call && rounds[i] == CARGO_SAMPLES);
        while (progress == PROGRESS_MORE);
    }
    return progress == PROGRESS_DONE;
}

static void await_bundle(struct outbox *outbox, int stop_signals, double deadline)
{
    if (stop_wait(fmin(GATHER_SECONDS, deadline - clock_now())))
        return;
    struct pollfd watches[] = {{.fd = stop_signals, .events = POLLIN},
                               {.fd = outbox_watch(outbox), .events = POLLIN}};
    /* A user can take all of a host's inotify watches. */
    if (watches[0].fd < 0 || watches[1].fd < 0)
        deadline = fmin(deadline, clock_now() + RETRY_SECONDS);
    poll(watches, ARRAY_SIZE(watches), clock_poll_timeout(deadline));
}

/* Facts go first, and between the loads of a long backlog of samples. */
static void send_until_stopped(struct parents *parents)
{
    const double interval = parents->post->tree.send_interval, phase = drand48();
    const double first_beat = clock_now() + phase * interval;
    double samples_due = clock_now() + phase * fmin(interval, FIRST_SEND_SECONDS);
    const int stop_signals = stop_open_descriptor();
    outbox_watch(parents->post->outbox);
    while (!stop_wait(0)) {
        enum progress progress = load_send(parents, CARGO_FACTS, false);
        if (progress == PROGRESS_DONE && clock_now() >= samples_due) {
            progress = load_send(parents, CARGO_SAMPLES, true);
            if (progress == PROGRESS_DONE) {
                samples_due =
                    first_beat + interval * (floor((clock_now() - first_beat) / interval) + 1);
                /* Taking samples has reset the watch, which may have been for facts. */
                progress = load_send(parents, CARGO_FACTS, false);
            }
        }
        if (progress == PROGRESS_STUCK) {
            const double rest = parents_next_try(parents) - clock_now();
            stop_wait(rest > 0 ? rest : fmin(interval, RETRY_SECONDS));
        } else if (progress == PROGRESS_DONE) {
            await_bundle(parents->post->outbox, stop_signals, samples_due);
        }
    }
    close(stop_signals);
}

static int send_as_asked(struct post *post)
{
    if (post->tree.parent_count == 0)
        return text_complain("there is no host to send to");
    long seed;
    if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) < 0)
        seed = (long)(fmod(clock_now(), 1) * 1e9);
    srand48(seed);
    signal(SIGXFSZ, SIG_IGN);
    stop_listen();
    post_ready(post);

    struct parents parents = {.post = post, .clock_ahead = UNKNOWN};
    if (!post->once)
        send_until_stopped(&parents);
    else if (send_everything(&parents, true))
        return EXIT_SUCCESS;
    if (!stop_wait(0))
        return EXIT_FAILURE;
    parents.deadline = clock_now() + FLUSH_SECONDS;
    /* Neither a name's look-up nor munged heeds the deadline. */
    alarm(FLUSH_SECONDS + 1);
    return send_everything(&parents, false) || !post->once ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static struct post post;
    install_locate(INSTALLED_SENDER, NULL);
    signal(SIGPIPE, SIG_IGN);
    int status = post_open(&post, argc, argv);
    if (status == 0)
        status = post.check ? trial_run(&post) : send_as_asked(&post);
    post_close(&post);
    return status;
}
