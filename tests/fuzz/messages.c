/* The input stands for the packets that steps send to their sampler, with a line "--" between. */
#include "tests/fuzz/support/root.h"

#include "common/record/read.h"
#include "sampler/server.h"
#include "sampler/summary.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define BETWEEN "\n--\n"
/* Linux gives out no pid this high, so no real process can be taken for the job's. */
#define TASK "5000000"
#define TASK_STAT                                                                                  \
    TASK " (solver) S 77 77 77 0 -1 0 900 0 0 0 100 0 0 0 20 0 1 0 5 0 2048 0 0 0 0 0 0 0 0 0 0\n"

/* These five replace the sampler's own, which would write wherever the input says. */
bool publisher_start(struct publisher *publisher, struct recorder *recorder,
                     const struct jobdir_owner *owner, bool claims)
{
    (void)publisher, (void)recorder, (void)owner, (void)claims;
    return false;
}

bool publisher_wait(struct publisher *publisher, struct recorder *recorder, double deadline)
{
    (void)publisher, (void)recorder, (void)deadline;
    return true;
}

void publisher_give_up(struct publisher *publisher, const struct jobdir_owner *owner)
{
    (void)publisher, (void)owner;
}

void publisher_clear(struct publisher *publisher)
{
    (void)publisher;
}

void summary_make(struct follower *follower, char text[REPLY_MAX_TEXT], double deadline)
{
    (void)follower, (void)deadline;
    *text = '\0';
}

/* Version 0 asks for the right version and length, which few mutations would keep. */
static void complete(char *packet, size_t size)
{
    struct message message;
    if (size < sizeof(message))
        return;
    memcpy(&message, packet, sizeof(message));
    if (message.version != 0)
        return;
    message.version = MESSAGE_VERSION;
    message.env_bytes = (uint32_t)(size - sizeof(message) - message.task_count * sizeof(pid_t));
    memcpy(packet, &message, sizeof(message));
}

static void send_packets(int fd, char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        const char *end = memmem(text + at, size - at, BETWEEN, strlen(BETWEEN));
        const size_t length = end ? (size_t)(end - text) - at : size - at;
        complete(text + at, length);
        send(fd, text + at, length, MSG_DONTWAIT);
        at += length + strlen(BETWEEN);
    }
    shutdown(fd, SHUT_WR);
}

static void check_replies(int fd)
{
    static struct reply reply;
    for (ssize_t size; (size = recv(fd, &reply, sizeof(reply), MSG_DONTWAIT)) > 0;)
        REQUIRE((size_t)size == offsetof(struct reply, text) + strlen(reply.text) + 1);
}

/* Whatever a step says, the collector can read the record, and it is of the job that root named. */
static void check_record(FILE *spooled)
{
    struct errtext err;
    rewind(spooled);
    if (ungetc(getc(spooled), spooled) == EOF)
        return;
    struct record *record = record_read(spooled, "spooled", NULL, &err);
    REQUIRE(record && same(record->job.id, "7") && same(record->node.name, "n1"));
    REQUIRE(record->job.uid == 1000);
    record_destroy(record);
}

void fuzz_one(char *text, size_t size)
{
    root_link((const char *const[]){"proc/" TASK "/stat"}, 1);
    root_set_input(TASK_STAT, strlen(TASK_STAT));
    int ends[2];
    FILE *spooled = fdopen(memfd_create("record", 0), "r");
    REQUIRE(spooled && socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    send_packets(ends[0], text, size);

    const struct follower_setup setup = {
        .job = "7", .node = "n1", .uid = 1000, .spool_fd = dup(fileno(spooled))};
    const mode_t usual = umask(022);
    REQUIRE(server_run(&setup, &(struct server_sockets){-1, ends[1], -1}) == EXIT_SUCCESS);
    umask(usual);
    check_replies(ends[0]);
    check_record(spooled);
    close(ends[0]);
    fclose(spooled);
}
