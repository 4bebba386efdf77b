#include "tests/unit/support/unit.h"

#include "common/text.h"

static char shown[64];

static int show(const char *text, int max_columns, bool utf8)
{
    return text_for_display(shown, sizeof(shown), text, max_columns, utf8);
}

static void owned_text_may_be_set_from_itself(void **state)
{
    (void)state;
    char *text = NULL;
    text_set(&text, "relax");
    text_set(&text, text + 2);
    text_setf(&text, "%s-%d", text, 7);
    assert_text(text, "lax-7");
    text_set(&text, "");
    assert_null(text);
}

static void a_number_is_the_whole_text(void **state)
{
    (void)state;
    assert_figure(text_to_number("-2.5e1"), -25);
    const char *const wrong[] = {NULL, "", "1x", "1 ", "nan", "inf", "1e999"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
        assert_unknown(text_to_number(wrong[i]));
}

static void a_variable_is_found_by_its_whole_name(void **state)
{
    (void)state;
    char *const env[] = {"NOMAD_DB=/db", "NOMAD=a=b", "EMPTY=", "BARE", NULL};
    assert_text(text_env(env, "NOMAD"), "a=b");
    assert_null(text_env(env, "NOM"));
    assert_null(text_env(env, "EMPTY"));
    assert_null(text_env(env, "BARE"));
    assert_null(text_env(NULL, "NOMAD"));
}

static void the_first_locale_variable_decides(void **state)
{
    (void)state;
    assert_true(text_env_is_utf8((char *[]){"LANG=de_DE.utf8", "LC_ALL=", NULL}));
    assert_false(text_env_is_utf8((char *[]){"LANG=C.UTF-8", "LC_ALL=C", NULL}));
    assert_false(text_env_is_utf8((char *[]){NULL}));
}

static void repair_keeps_only_valid_utf8(void **state)
{
    (void)state;
    char text[] = "Ø \xff \xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82";
    text_repair(text);
    assert_text(text, "Ø ? ?? ??? ???? ??");
}

static void nothing_shown_can_act_on_a_terminal(void **state)
{
    (void)state;
    assert_int_equal(show("a\033[2J\n\x7f\xc2\x9b\xe2\x80\x8f", 40, true), 9);
    assert_text(shown, "a?[2J????");
}

static void width_is_counted_in_columns(void **state)
{
    (void)state;
    assert_int_equal(show("Ø計算", 40, true), 5);
    assert_text(shown, "Ø計算");
    assert_int_equal(show("Ø計算", 40, false), 3);
    assert_text(shown, "???");
}

static void long_text_is_cut_between_characters(void **state)
{
    (void)state;
    assert_int_equal(show("abcdef", 6, true), 6);
    assert_text(shown, "abcdef");
    assert_int_equal(show("abcdefg", 6, true), 6);
    assert_text(shown, "abcd..");
    assert_int_equal(show("計算計算", 5, true), 4);
    assert_text(shown, "計..");
}

static void any_text_fits_and_is_safe_to_show(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        char text[100], repaired[sizeof(shown)];
        random_text(text, sizeof(text), "abc \n\033Ø計\xff");
        const int max_columns = 2 + (int)random_below(80);
        assert_in_range(show(text, max_columns, round % 2), 0, max_columns);
        assert_null(strpbrk(shown, "\n\033"));
        memcpy(repaired, shown, sizeof(shown));
        text_repair(repaired);
        assert_text(repaired, shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owned_text_may_be_set_from_itself),
        cmocka_unit_test(a_number_is_the_whole_text),
        cmocka_unit_test(a_variable_is_found_by_its_whole_name),
        cmocka_unit_test(the_first_locale_variable_decides),
        cmocka_unit_test(repair_keeps_only_valid_utf8),
        cmocka_unit_test(nothing_shown_can_act_on_a_terminal),
        cmocka_unit_test(width_is_counted_in_columns),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(any_text_fits_and_is_safe_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
