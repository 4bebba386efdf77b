#include "tests/unit/support/unit.h"

#include "common/run.h"

static void a_run_begins_here_with_a_new_token(void **state)
{
    (void)state;
    struct run first, second;
    run_begin(&first, SCOPE_BATCH);
    run_begin(&second, SCOPE_BATCH);
    assert_text(first.scope, "batch");
    assert_text(first.directory, scratch_path(""));
    assert_int_equal(strlen(first.token), 16);
    assert_string_not_equal(first.token, second.token);
}

static void any_directory_survives_formatting(void **state)
{
    (void)state;
    const char *const scopes[] = {SCOPE_BATCH, SCOPE_SRUN, SCOPE_SALLOC, SCOPE_STEPS,
                                  SCOPE_COMMAND};
    for (int round = 0; round < ROUNDS; round++) {
        struct run run, again;
        run_begin(&run, scopes[random_below(ARRAY_SIZE(scopes))]);
        random_text(run.directory, round % 2 ? 4 : sizeof(run.directory), "/a: \n%\xff");
        char text[RUN_MAX_TEXT];
        run_format(&run, text);
        assert_int_equal(run_parse(&again, text), 0);
        assert_text(again.scope, run.scope);
        assert_text(again.token, run.token);
        assert_text(again.directory, run.directory);
    }
}

static void other_text_is_no_run(void **state)
{
    (void)state;
    const char *const wrong[] = {NULL,
                                 "",
                                 "batch",
                                 "batch:ab12",
                                 "batch::/a",
                                 "job:ab12:/a",
                                 "batch:../x:/a",
                                 "batch:0123456789012345678901234567890123456789:/a"};
    struct run run;
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_int_equal(run_parse(&run, wrong[i]), -1);
}

static void the_notes_address_is_abstract_and_names_the_token(void **state)
{
    (void)state;
    const struct run run = {.token = "ab12"};
    struct sockaddr_un address;
    assert_int_equal(run_notes_address(&run, &address), sizeof(sa_family_t) + 11);
    assert_memory_equal(address.sun_path, "\0nomad/ab12", 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_run_begins_here_with_a_new_token),
        cmocka_unit_test(any_directory_survives_formatting),
        cmocka_unit_test(other_text_is_no_run),
        cmocka_unit_test(the_notes_address_is_abstract_and_names_the_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
