#include "tests/unit/support/unit.h"

#include "common/request.h"

static struct request parsed(const char *options)
{
    struct request request;
    struct errtext err;
    assert_int_equal(request_parse(&request, options, &err), 0);
    return request;
}

static const char *refusal(const char *options)
{
    static struct errtext err;
    struct request request;
    assert_int_equal(request_parse(&request, options, &err), -1);
    return err.text;
}

static void every_spelling_of_a_bare_option_asks_for_everything(void **state)
{
    (void)state;
    const char *const spellings[] = {NULL, "", "(null)", "1", "YES", " , "};
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
        const struct request request = parsed(spellings[i]);
        assert_int_equal(request.mode, MODE_FULL);
        assert_figure(request.interval, 0);
        assert_false(request.mpi);
        assert_text(request.out, "");
    }
}

static void options_combine_in_any_case_and_spacing(void **state)
{
    (void)state;
    const struct request request = parsed("Summary, interval = 2.5 ,out=/a b/c=d,TAG=Run7,mpi");
    assert_int_equal(request.mode, MODE_SUMMARY);
    assert_figure(request.interval, 2.5);
    assert_text(request.out, "/a b/c=d");
    assert_text(request.tag, "Run7");
    assert_true(request.mpi);
}

static void the_last_mode_wins(void **state)
{
    (void)state;
    assert_int_equal(parsed("off,record").mode, MODE_RECORD);
    assert_int_equal(parsed("record,0").mode, MODE_OFF);
}

static void intervals_take_units_and_are_clamped(void **state)
{
    (void)state;
    assert_figure(request_parse_interval("30s"), 30);
    assert_figure(request_parse_interval("2m"), 120);
    assert_figure(request_parse_interval("0.0001"), 0.1);
    assert_figure(request_parse_interval("1e9"), 3600);
    const char *const wrong[] = {"", "0", "-1", "nan", "inf", "s", "5ms", "1 2"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_figure(request_parse_interval(wrong[i]), 0);
}

static void a_refusal_names_the_mistake(void **state)
{
    (void)state;
    assert_text(refusal("mpi,intreval=5"), "unknown option \"intreval=5\"");
    assert_text(refusal("mpi=1"), "unknown option \"mpi=1\"");
    assert_text(refusal("out"), "out= needs a value");
    assert_text(refusal("interval=soon"), "interval= needs seconds above 0, not \"soon\"");
    assert_text(refusal(repeated(',', 2048)), "the options are longer than 2047 bytes");
}

static void a_tag_may_have_64_bytes(void **state)
{
    (void)state;
    char options[80];
    snprintf(options, sizeof(options), "tag=%s", repeated('t', 64));
    assert_int_equal(strlen(parsed(options).tag), 64);
    snprintf(options, sizeof(options), "tag=%s", repeated('t', 65));
    assert_text(refusal(options), "tag= is longer than 64 bytes");
}

static void any_request_survives_formatting(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct request request = {.mode = (enum mode)random_below(4),
                                  .interval = (double)random_below(36001) / 10,
                                  .mpi = random_below(2)};
        random_text(request.tag, sizeof(request.tag), "abZ9=_-");
        random_text(request.out, sizeof(request.out), "abZ9=/.%");
        char text[REQUEST_MAX_TEXT];
        request_format(&request, text);
        const struct request again = parsed(text);
        assert_int_equal(again.mode, request.mode);
        assert_figure(again.interval, request.interval);
        assert_int_equal(again.mpi, request.mpi);
        assert_text(again.tag, request.tag);
        assert_text(again.out, request.out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_bare_option_asks_for_everything),
        cmocka_unit_test(options_combine_in_any_case_and_spacing),
        cmocka_unit_test(the_last_mode_wins),
        cmocka_unit_test(intervals_take_units_and_are_clamped),
        cmocka_unit_test(a_refusal_names_the_mistake),
        cmocka_unit_test(a_tag_may_have_64_bytes),
        cmocka_unit_test(any_request_survives_formatting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
