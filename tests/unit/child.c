#include "tests/unit/support/unit.h"

#include "common/child.h"
#include "common/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60 };

static struct child started(const char *script, int input, int errors)
{
    struct child child;
    assert_int_equal(
        child_spawn(&child, (const char *[]){"/bin/sh", "-c", script, NULL}, input, errors), 0);
    return child;
}

static void finish(struct child *child)
{
    assert_true(child_wait(child, clock_now() + PATIENCE_SECONDS));
}

static void output_larger_than_a_pipe_is_gathered(void **state)
{
    (void)state;
    struct child child = started("printf %0200000d 7", -1, -1);
    finish(&child);
    assert_true(child.succeeded);
    assert_int_equal(child.output_size, 200000);
    assert_text(child.output + 199998, "07");
    child_release(&child);
}

static void a_failure_or_a_missing_program_is_no_success(void **state)
{
    (void)state;
    struct child child = started("exit 3", -1, -1);
    finish(&child);
    assert_false(child.succeeded);
    assert_null(child.output);
    child_release(&child);
    assert_int_equal(child_spawn(&child, (const char *[]){"/nonexistent", NULL}, -1, -1), 0);
    finish(&child);
    assert_false(child.succeeded);
    child_release(&child);
}

static void a_missed_deadline_can_be_waited_past(void **state)
{
    (void)state;
    int input[2];
    assert_int_equal(pipe(input), 0);
    struct child child = started("read -r word; echo \"got $word\"", input[0], -1);
    assert_false(child_wait(&child, clock_now() + 0.01));
    assert_int_equal(write(input[1], "it\n", 3), 3);
    finish(&child);
    assert_text(child.output, "got it\n");
    child_release(&child);
    close(input[0]);
    close(input[1]);
}

static void releasing_kills_the_childs_children_too(void **state)
{
    (void)state;
    int errors[2];
    char byte;
    assert_int_equal(pipe(errors), 0);
    struct child child = started("sleep 600 & printf x >&2; wait", -1, errors[1]);
    close(errors[1]);
    assert_int_equal(read(errors[0], &byte, 1), 1);
    child_release(&child);
    assert_true(clock_await(errors[0], POLLIN, clock_now() + PATIENCE_SECONDS));
    assert_int_equal(read(errors[0], &byte, 1), 0);
    close(errors[0]);
}

static bool is_isolated(int parents_fd)
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    return fcntl(parents_fd, F_GETFD) < 0 && getsid(0) == getpid() &&
           !sigismember(&blocked, SIGUSR1) && signal(SIGUSR2, SIG_DFL) == SIG_DFL;
}

static void a_child_inherits_no_descriptor_session_or_signal_setting(void **state)
{
    (void)state;
    const int fd = open("/dev/null", O_RDONLY);
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    sigprocmask(SIG_BLOCK, &one, NULL);
    signal(SIGUSR2, SIG_IGN);
    struct child child;
    if (child_fork(&child, -1, -1) == 0)
        _exit(!is_isolated(fd));
    finish(&child);
    assert_true(child.succeeded);
    child_release(&child);
    close(fd);
}

static void the_output_arrives_where_sigchld_is_ignored(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    struct child child = started("echo done", -1, -1);
    finish(&child);
    signal(SIGCHLD, SIG_DFL);
    assert_true(child.succeeded);
    assert_text(child.output, "done\n");
    child_release(&child);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_larger_than_a_pipe_is_gathered),
        cmocka_unit_test(a_failure_or_a_missing_program_is_no_success),
        cmocka_unit_test(a_missed_deadline_can_be_waited_past),
        cmocka_unit_test(releasing_kills_the_childs_children_too),
        cmocka_unit_test(a_child_inherits_no_descriptor_session_or_signal_setting),
        cmocka_unit_test(the_output_arrives_where_sigchld_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
