/* A sampler that has fewer descriptors than there are steps at its socket. */
#include "tests/unit/support/unit.h"

#include "common/clock.h"
#include "probes/process.h"
#include "sampler/client.h"
#include "sampler/server.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTORS = 24, STEPS = 40, PATIENCE_SECONDS = 60 };

static const struct sockaddr_un address = {AF_UNIX, "sampler.sock"};
static int steps[STEPS];
static pid_t sampler;

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
}

static void start_with_all_steps_waiting(void)
{
    const int listener = new_socket();
    assert_int_equal(bind(listener, (const struct sockaddr *)&address, sizeof(address)), 0);
    assert_int_equal(listen(listener, STEPS), 0);
    for (size_t i = 0; i < STEPS; i++) {
        steps[i] = new_socket();
        assert_int_equal(connect(steps[i], (const struct sockaddr *)&address, sizeof(address)), 0);
    }
    sampler = fork();
    assert_true(sampler >= 0);
    if (sampler == 0) {
        for (size_t i = 0; i < STEPS; i++)
            close(steps[i]);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS});
        const struct follower_setup setup = {.job = "7", .node = "n1", .spool_fd = -1};
        _exit(server_run(&setup, &(struct server_sockets){listener, -1, -1}));
    }
    close(listener);
}

static bool is_answered(int fd)
{
    static struct client client;
    struct message message = client_message(MESSAGE_END);
    client.fd = fd;
    return client_exchange(&client, &message, PATIENCE_SECONDS) == CLIENT_ANSWERED;
}

static bool falls_asleep(void)
{
    struct process_files files = PROCESS_FILES_CLOSED;
    struct process_stat stat = {0};
    const double deadline = clock_now() + PATIENCE_SECONDS;
    while (process_read_stat(sampler, &files, &stat) == 0 && stat.state != 'S' &&
           clock_now() < deadline)
        clock_sleep(0.001);
    process_close(&files);
    return stat.state == 'S';
}

static void it_rests_and_takes_the_others_once_it_has_room(void **state)
{
    (void)state;
    start_with_all_steps_waiting();
    assert_true(is_answered(steps[0]));
    assert_true(falls_asleep());
    assert_true(is_answered(steps[1]));
    for (size_t i = 0; i < STEPS - 1; i++)
        close(steps[i]);
    assert_true(is_answered(steps[STEPS - 1]));
    close(steps[STEPS - 1]);
}

static int leave(void **state)
{
    if (sampler > 0 && kill(sampler, SIGKILL) == 0)
        waitpid(sampler, NULL, 0);
    return scratch_leave(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_rests_and_takes_the_others_once_it_has_room,
                                        scratch_enter, leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
