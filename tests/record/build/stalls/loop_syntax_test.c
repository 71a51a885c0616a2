#include <string.h>

#include "record/build/stalls/loop_syntax.h"
#include "runtimes/julia/julia.h"
#include "support/unit.h"

static uint32_t end_of_first(lc_language language, const char *text) {
    lc_lines lines = lc_split_lines(text, strlen(text));
    uint32_t end = lc_end_of_loop(&lines, language, 1);
    LC_ARRAY_FREE(lines);
    return end;
}

TEST(a_loop_with_brackets_ends_with_its_statement_however_it_is_indented) {
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "for (;;) a++;\nb++;"), 1);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "for (;;)\r\nfor (;;)\r\n{\r\na++;\r\n}\r\nb++;"), 5);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "while (a)\nif (b) c();\nelse\nd();\ne();"), 4);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "while (a) b();\nelse\nc();"), 1);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "do {\na++;\n}\nwhile (a);\nb++;"), 4);
    assert_int_equal(
        end_of_first(LC_LANGUAGE_CPP, "for (a : b) { // }\nf(\"}\", '}'); /* }\n} */\n#define A }\n}\nb++;"), 5);
    assert_int_equal(end_of_first(LC_LANGUAGE_RUST, "'outer: loop {\nf::<'a>(|x| { x });\n}\nb();"), 3);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "format(a);"), 0);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "for (;;) {\na++;"), 1);
}

TEST(a_fortran_loop_ends_at_its_label_or_its_end_do) {
    assert_int_equal(end_of_first(LC_LANGUAGE_FORTRAN, "rows: DO k=1,n\nDO j=1,n\nx=1\nENDDO\nend do rows\ny=1"), 5);
    assert_int_equal(end_of_first(LC_LANGUAGE_FORTRAN,
                                  "      do 10 i=1,n\n      do 100 j=1,n\n100   continue\n10    continue\n      y=1"),
                     4);
    assert_int_equal(end_of_first(LC_LANGUAGE_FORTRAN, "double precision x"), 0);
}

TEST(a_julia_loop_goes_by_indentation_and_may_follow_macros) {
    assert_int_equal(end_of_first(LC_LANGUAGE_JULIA,
                                  "  Threads.@threads :static for i in a\n    f(i)\n\n# why\n    g(i)\n  end\n  h()"),
                     6);
    assert_int_equal(end_of_first(LC_LANGUAGE_JULIA, "  @inbounds for i in a; f(i); end\nend"), 1);
}

TEST(the_loop_around_lines_is_the_innermost_that_holds_them_all) {
    const char *text = "for (;;) {\nfor (;;)\na++;\nb++;\n}\nc++;";
    lc_lines lines = lc_split_lines(text, strlen(text));
    assert_int_equal(lc_loop_around(&lines, LC_LANGUAGE_C, 3, 3, 0), 2);
    assert_int_equal(lc_loop_around(&lines, LC_LANGUAGE_C, 3, 4, 0), 1);
    assert_int_equal(lc_loop_around(&lines, LC_LANGUAGE_C, 6, 6, 0), 0);
    assert_int_equal(lc_loop_around(&lines, LC_LANGUAGE_C, 900, 900, 0), 0);
    LC_ARRAY_FREE(lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_with_brackets_ends_with_its_statement_however_it_is_indented),
        cmocka_unit_test(a_fortran_loop_ends_at_its_label_or_its_end_do),
        cmocka_unit_test(a_julia_loop_goes_by_indentation_and_may_follow_macros),
        cmocka_unit_test(the_loop_around_lines_is_the_innermost_that_holds_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
