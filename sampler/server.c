#include "config.h"

#include "common/clock.h"
#include "common/files.h"
#include "sampler/describe.h"
#include "sampler/server.h"
#include "sampler/summary.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PEERS = 2048, MAX_VARIABLES = 2048 };
enum { WATCH_LISTENER, WATCH_NOTES, WATCH_PEERS };
/* A million of them add up to RECORD_MAX_FIGURE. */
#define MAX_FIGURE 1e18

/* How long to stay with no step, should job_epilog never come. */
#define LINGER_AFTER_RUN 60.0
#define LINGER_BETWEEN_STEPS 3600.0
#define PAUSE_AFTER_FAILED_ACCEPT 0.1

/* Shares of the time that a step gives us to answer. */
#define SHARE_FOR_CLAIM 0.2
#define SHARE_FOR_OTHER_STEPS 0.2
#define SHARE_FOR_SQUEUE 0.25
#define SHARE_FOR_WRITER 0.3
#define SHARE_IN_ALL 0.95

struct peer {
    int fd;
    struct follower_step step;
    bool waits; /* for the answer to `asked` */
    struct message asked;
    double asked_at;
    bool was_signalled;
};

struct server {
    struct server_sockets sockets;
    struct follower follower;
    struct peer *peers;
    size_t peer_count;
    bool must_save;
    bool stopped;
    double last_heard, accept_at;
    struct pollfd watch[WATCH_PEERS + 2 * MAX_PEERS]; /* the peers, then their notes */
    union {
        struct message message;
        char bytes[sizeof(struct message) + MESSAGE_MAX_TASKS * sizeof(pid_t) +
                   MESSAGE_MAX_ENV_BYTES];
    } packet;
    char *env[MAX_VARIABLES + 1];
    struct reply reply;
};

static void add_peer(struct server *server, int fd)
{
    struct peer *peers = server->peer_count < MAX_PEERS
                             ? reallocarray(server->peers, server->peer_count + 1, sizeof(*peers))
                             : NULL;
    if (!peers) {
        close(fd);
        return;
    }
    server->peers = peers;
    peers[server->peer_count++] = (struct peer){.fd = fd};
}

static void answer(struct server *server, struct peer *peer)
{
    const char *not_spooled = server->follower.record->node.not_spooled;
    snprintf(server->reply.log, sizeof(server->reply.log), "%s", not_spooled ? not_spooled : "");
    server->reply.serial = peer->asked.serial;
    const size_t size = offsetof(struct reply, text) + strlen(server->reply.text) + 1;
    send(peer->fd, &server->reply, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    server->reply.text[0] = '\0';
    peer->waits = false;
}

static void drop_step(struct server *server, struct peer *peer)
{
    if (!peer->step.meter)
        return;
    follower_end(&server->follower, &peer->step, NULL, NULL);
    server->must_save = true;
}

static bool is_flag(const bool *flag)
{
    return *(const unsigned char *)flag <= 1;
}

/* One such figure in the record would make all of it unreadable. */
static void forget_impossible(struct message *message)
{
    struct reaped *reaped = &message->reaped;
    double *const figures[] = {&message->time,
                               &message->seconds_to_answer,
                               &message->parent_resident_bytes,
                               &message->cpus,
                               &message->job_cores,
                               &message->job_memory_bytes,
                               &message->exit_code,
                               &message->signal,
                               &reaped->cpu_seconds,
                               &reaped->max_resident_bytes,
                               &reaped->faults,
                               &reaped->major_faults,
                               &reaped->voluntary_switches,
                               &reaped->involuntary_switches,
                               &reaped->io.read_bytes,
                               &reaped->io.write_bytes,
                               &reaped->io.storage_read_bytes,
                               &reaped->io.storage_write_bytes};
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        if (!(*figures[i] >= 0 && *figures[i] < MAX_FIGURE))
            *figures[i] = UNKNOWN;
    }
    message->seconds_to_answer = known_or(message->seconds_to_answer, 0);
}

/* Point server->env at the packet's variables. Returns whether the packet is well formed. */
static bool unpack(struct server *server, size_t size)
{
    struct message *message = &server->packet.message;
    if (size < sizeof(*message) || message->version != MESSAGE_VERSION ||
        size != sizeof(*message) + (size_t)message->task_count * sizeof(pid_t) + message->env_bytes)
        return false;
    if (!is_flag(&message->first_node) || !is_flag(&message->reports) || !is_flag(&message->adopts))
        return false;
    forget_impossible(message);
    char *const end = server->packet.bytes + size;
    if (message->env_bytes > 0 && end[-1] != '\0')
        return false;
    size_t count = 0;
    for (char *next = end - message->env_bytes; next < end && count < MAX_VARIABLES;
         next += strlen(next) + 1)
        server->env[count++] = next;
    server->env[count] = NULL;
    return true;
}

static double share_of(const struct peer *peer, double share)
{
    return fmin(clock_now() + share * peer->asked.seconds_to_answer,
                peer->asked_at + SHARE_IN_ALL * peer->asked.seconds_to_answer);
}

static bool take_begin(struct server *server, struct peer *peer)
{
    struct follower *follower = &server->follower;
    const pid_t *tasks = (const pid_t *)(&server->packet.message + 1);
    const bool first_step = !follower->begun;
    if (peer->step.meter || follower_begin(follower, &peer->step, &peer->asked, tasks, server->env))
        return false;
    /* The other nodes write only to a directory that they find claimed. */
    if (first_step && follower->owns_run)
        follower_save(follower, share_of(peer, SHARE_FOR_CLAIM));
    answer(server, peer);
    return true;
}

static void take_end(struct server *server, struct peer *peer)
{
    struct follower *follower = &server->follower;
    follower_end(follower, &peer->step, &peer->asked, server->env);
    /* By its Epilog, a cancelled salloc looks just like one that was given back. */
    const bool may_be_slurm = peer->asked.signal == SIGTERM || peer->asked.signal == SIGKILL;
    if (may_be_slurm && !peer->asked.reports && same(follower->run.scope, SCOPE_SALLOC))
        describe_verdict(follower, SQUEUE_BEFORE_END, true, share_of(peer, SHARE_FOR_SQUEUE));
}

static void take_stop(struct server *server, const struct message *stop)
{
    for (size_t i = 0; i < server->peer_count; i++)
        drop_step(server, &server->peers[i]);
    follower_close(&server->follower, stop, server->env);
    server->stopped = true;
}

/* Returns false if the connection is over. */
static bool hear(struct server *server, struct peer *peer)
{
    const ssize_t size = recv(peer->fd, &server->packet, sizeof(server->packet), MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (size <= 0 || !unpack(server, (size_t)size))
        return false;
    const struct message *message = &server->packet.message;
    peer->asked = *message;
    peer->asked_at = server->last_heard = clock_now();
    peer->waits = true;
    peer->was_signalled |= message->signal > 0;
    if (message->kind == MESSAGE_BEGIN)
        return take_begin(server, peer);
    if (message->kind == MESSAGE_STOP) {
        take_stop(server, message);
        answer(server, peer);
    }
    if (message->kind == MESSAGE_END && peer->step.meter)
        take_end(server, peer);
    /* A batch step's FINISH follows at once, and saves then. */
    if (message->kind == MESSAGE_END && message->step == STEP_BATCH)
        answer(server, peer);
    return true;
}

/* When a batch script is killed, its steps end a moment after it. */
static double ready_at(const struct server *server, const struct peer *peer)
{
    const bool others_run =
        peer->asked.kind == MESSAGE_FINISH && meter_step_count(server->follower.meter) > 0;
    return peer->asked_at +
           (others_run ? SHARE_FOR_OTHER_STEPS * peer->asked.seconds_to_answer : 0);
}

static void conclude(struct server *server, struct peer *peer)
{
    struct follower *follower = &server->follower;
    if (peer->step.guest) {
        follower_save(follower, share_of(peer, SHARE_FOR_WRITER));
        if (follower->request.mode >= MODE_SUMMARY)
            snprintf(server->reply.text, sizeof(server->reply.text),
                     "nomad: this step counts in job %s, whose summary comes at its end\n",
                     follower->setup.job);
        return;
    }
    follower_read_notes(follower);
    if (follower->owns_run && peer->asked.kind == MESSAGE_FINISH) {
        for (size_t i = 0; i < server->peer_count; i++)
            drop_step(server, &server->peers[i]);
    }
    describe_verdict(follower, SQUEUE_BEFORE_END, peer->was_signalled,
                     share_of(peer, SHARE_FOR_SQUEUE));
    follower_save(follower, share_of(peer, SHARE_FOR_WRITER));
    summary_make(follower, server->reply.text, share_of(peer, SHARE_IN_ALL));
    follower->run_is_over |=
        peer->asked.kind == MESSAGE_FINISH || same(follower->run.scope, SCOPE_SRUN);
}

/* Steps that end together share one save. Returns when to call again. */
static double answer_waiting(struct server *server)
{
    double next = INFINITY;
    bool saved = false;
    for (size_t i = 0; i < server->peer_count; i++) {
        struct peer *peer = &server->peers[i];
        if (!peer->waits)
            continue;
        if (ready_at(server, peer) > clock_now()) {
            next = fmin(next, ready_at(server, peer));
            continue;
        }
        if (peer->asked.reports && server->follower.begun)
            conclude(server, peer);
        else if (!saved)
            follower_save_step(&server->follower, share_of(peer, SHARE_FOR_WRITER));
        saved = true;
        answer(server, peer);
    }
    if (server->must_save && !saved)
        follower_save(&server->follower, clock_now() + 0.5);
    server->must_save = false;
    return next;
}

static void hear_peers(struct server *server, size_t watched)
{
    size_t kept = 0;
    for (size_t i = 0; i < watched && !server->stopped; i++) {
        struct peer *peer = &server->peers[i];
        if (server->watch[WATCH_PEERS + i].revents && !hear(server, peer)) {
            drop_step(server, peer);
            files_close(&peer->fd);
        }
    }
    for (size_t i = 0; i < server->peer_count; i++) {
        if (server->peers[i].fd >= 0)
            server->peers[kept++] = server->peers[i];
    }
    server->peer_count = kept;
}

static void accept_peers(struct server *server)
{
    for (int fd; (fd = accept4(server->sockets.listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        add_peer(server, fd);
    /* For lack of descriptors or memory the step stays queued, and the listener readable. */
    if (errno != EAGAIN)
        server->accept_at = clock_now() + PAUSE_AFTER_FAILED_ACCEPT;
}

static void wait_and_hear(struct server *server, double until)
{
    const size_t count = server->peer_count;
    struct pollfd *watch = server->watch;
    const bool accepts = clock_now() >= server->accept_at;
    watch[WATCH_LISTENER] = (struct pollfd){accepts ? server->sockets.listener : -1, POLLIN, 0};
    watch[WATCH_NOTES] = (struct pollfd){server->follower.notes_fd, POLLIN, 0};
    struct pollfd *notes = watch + WATCH_PEERS + count;
    for (size_t i = 0; i < count; i++) {
        const struct peer *peer = &server->peers[i];
        watch[WATCH_PEERS + i] = (struct pollfd){peer->fd, POLLIN, 0};
        notes[i] = (struct pollfd){peer->step.meter ? peer->step.notes_fd : -1, POLLIN, 0};
    }
    if (!clock_await_any(watch, WATCH_PEERS + 2 * count,
                         accepts ? until : fmin(until, server->accept_at)))
        return;
    if (watch[WATCH_NOTES].revents)
        follower_read_notes(&server->follower);
    for (size_t i = 0; i < count; i++) {
        if (notes[i].revents)
            follower_hear_step(&server->follower, &server->peers[i].step);
    }
    hear_peers(server, count);
    if (watch[WATCH_LISTENER].revents)
        accept_peers(server);
}

/* A step that had no answer lengthens the lock file, to spare later steps the wait. */
static void show_alive(const struct server *server)
{
    struct stat status;
    if (server->sockets.lock >= 0 && fstat(server->sockets.lock, &status) == 0 &&
        status.st_size > 0)
        (void)!ftruncate(server->sockets.lock, 0);
}

static double leave_at(const struct server *server)
{
    const struct follower *follower = &server->follower;
    if (server->peer_count > 0)
        return INFINITY;
    if (server->sockets.listener < 0)
        return 0;
    const bool expects_steps = follower->begun && !follower->run_is_over;
    return server->last_heard + (expects_steps ? LINGER_BETWEEN_STEPS : LINGER_AFTER_RUN);
}

static void serve(struct server *server)
{
    server->last_heard = clock_now();
    if (server->sockets.connection >= 0)
        add_peer(server, server->sockets.connection);
    while (!server->stopped && clock_now() < leave_at(server)) {
        const double next_answer = answer_waiting(server);
        const double next_sample = follower_tick(&server->follower);
        show_alive(server);
        wait_and_hear(server, fmin(fmin(next_answer, next_sample), leave_at(server)));
    }
    if (!server->stopped)
        take_stop(server, NULL);
}

int server_run(const struct follower_setup *setup, const struct server_sockets *sockets)
{
    struct server *server = calloc(1, sizeof(*server));
    if (!server)
        return EXIT_FAILURE;
    server->sockets = *sockets;
    const int result = follower_init(&server->follower, setup);
    if (result == 0)
        serve(server);
    follower_clear(&server->follower);
    for (size_t i = 0; i < server->peer_count; i++)
        files_close(&server->peers[i].fd);
    free(server->peers);
    free(server);
    return result == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
