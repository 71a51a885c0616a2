#include "record/build/stalls/loop_syntax.h"
#include "runtimes/julia/julia.h"
#include "support/unit.h"

static uint32_t ask(uint32_t (*question)(const lc_stripped_source *, uint32_t), lc_language language, const char *text,
                    uint32_t line) {
    lc_stripped_source source = lc_strip_source(lc_text_of(text), "", language);
    uint32_t answer = question(&source, line);
    lc_stripped_source_free(&source);
    return answer;
}

static uint32_t end_of_first(lc_language language, const char *text) {
    return ask(lc_end_of_loop, language, text, 1);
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
    lc_stripped_source lines = lc_strip_source(lc_text_of(text), "", LC_LANGUAGE_C);
    assert_int_equal(lc_loop_around(&lines, 3, 3, 0), 2);
    assert_int_equal(lc_loop_around(&lines, 3, 4, 0), 1);
    assert_int_equal(lc_loop_around(&lines, 6, 6, 0), 0);
    assert_int_equal(lc_loop_around(&lines, 900, 900, 0), 0);
    lc_stripped_source_free(&lines);
}

TEST(a_loop_may_start_anywhere_on_its_line) {
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "void f(){for(;;){\na++;\n}\nb++;\n}"), 3);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "if (x) for (;;)\na++;\nelse\nb++;"), 2);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "again:while (a) {\n}"), 2);
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "for (;;) a++; /* then */ for (;;) {\n}"), 2);
    assert_int_equal(end_of_first(LC_LANGUAGE_RUST, "let x = if a { for (i, j) in b {\n}\n};"), 2);
    assert_int_equal(end_of_first(LC_LANGUAGE_FORTRAN, "s = 0; rows:do i=1,n\nx=1\nend do rows"), 3);
    assert_int_equal(end_of_first(LC_LANGUAGE_FORTRAN, "do i=1,n; x=1; end do\nend do"), 1);
    assert_int_equal(end_of_first(LC_LANGUAGE_JULIA, "f(a) = for i in a\n  g(i)\nend"), 3);
}

TEST(a_keyword_is_not_always_a_loop) {
    assert_int_equal(end_of_first(LC_LANGUAGE_C, "f(\"for (;;) {\"); // while (a) {\n}"), 0);
    assert_int_equal(ask(lc_end_of_loop, LC_LANGUAGE_C, "/*\nfor (;;) {\n*/ }", 2), 0);
    assert_int_equal(ask(lc_end_of_loop, LC_LANGUAGE_C, "#define EACH \\\nfor (;;)\na++;", 2), 0);
    assert_int_equal(ask(lc_end_of_loop, LC_LANGUAGE_C, "do {\na++;\n} while (a);", 3), 0);
    assert_int_equal(ask(lc_end_of_loop, LC_LANGUAGE_C, "if (a) {\nb++;\n} while (*c++);", 3), 3);
    assert_int_equal(end_of_first(LC_LANGUAGE_RUST, "impl Add for Point {\nfor i in a {}\n}"), 0);
    assert_int_equal(end_of_first(LC_LANGUAGE_JULIA, "b = [f(i) for i in a]"), 0);
}

TEST(a_macro_that_has_a_body_may_be_a_loop) {
    assert_int_equal(ask(lc_end_of_macro_block, LC_LANGUAGE_C, "EACH(i, (n))\n{\na++;\n}", 1), 4);
    assert_int_equal(ask(lc_end_of_macro_block, LC_LANGUAGE_C, "EACH(i, n)\na++;", 1), 2);
    assert_int_equal(ask(lc_end_of_macro_block, LC_LANGUAGE_C, "f(i, n);\na++;", 1), 0);
    assert_int_equal(ask(lc_end_of_macro_block, LC_LANGUAGE_C, "if (a) {\n}", 1), 0);
}

static uint32_t directive(const lc_stripped_source *source, uint32_t line) {
    return lc_directive_of_loop(source, line);
}

TEST(a_directive_applies_to_the_next_loop_and_to_those_that_it_collapses) {
    assert_int_equal(ask(directive, LC_LANGUAGE_FORTRAN, "!$OMP PARALLEL &\n!$OMP DO\n\ndo i=1,n\nend do", 4),
                     LC_DIRECTIVE_PARALLEL);
    assert_int_equal(ask(directive, LC_LANGUAGE_FORTRAN, "do concurrent (i=1:n)\nend do", 1), LC_DIRECTIVE_CONCURRENT);
    assert_int_equal(ask(directive, LC_LANGUAGE_FORTRAN, "!$omp end do\ndo i=1,n\nend do", 2), LC_DIRECTIVE_NONE);
    assert_int_equal(ask(directive, LC_LANGUAGE_C, "#pragma omp for \\\nsimd\nfor (;;) a++;", 3), LC_DIRECTIVE_SIMD);
    assert_int_equal(ask(directive, LC_LANGUAGE_C, "#pragma omp for\nfor (;;)\nfor (;;) a++;", 3), LC_DIRECTIVE_NONE);
    assert_int_equal(ask(lc_past_directive, LC_LANGUAGE_C, "#pragma omp simd\n\nfor (;;) a++;", 1), 3);
    assert_int_equal(ask(directive, LC_LANGUAGE_C, "#pragma omp for collapse(2)\nfor (;;)\nfor (;;) a++;", 3),
                     LC_DIRECTIVE_PARALLEL);
}

static uint32_t alternates(const lc_stripped_source *source, uint32_t line) {
    return lc_alternates_variable(source, 1, line);
}

TEST(a_variable_that_alternates_is_seen) {
    static const char *const flips[] = {"s += x; sign = -sign;", "odd=1-odd;", "sign *= -1.0;", "up = !up;"};
    static const char *const others[] = {"a[i] = -a[i];", "x = -xs;", "x *= -10;", "if (x == -x) y = -x;", "// s = -s"};
    for (size_t i = 0; i < LC_COUNT_OF(flips); i++) assert_true(ask(alternates, LC_LANGUAGE_C, flips[i], 1));
    for (size_t i = 0; i < LC_COUNT_OF(others); i++) assert_false(ask(alternates, LC_LANGUAGE_C, others[i], 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_with_brackets_ends_with_its_statement_however_it_is_indented),
        cmocka_unit_test(a_fortran_loop_ends_at_its_label_or_its_end_do),
        cmocka_unit_test(a_julia_loop_goes_by_indentation_and_may_follow_macros),
        cmocka_unit_test(the_loop_around_lines_is_the_innermost_that_holds_them_all),
        cmocka_unit_test(a_loop_may_start_anywhere_on_its_line),
        cmocka_unit_test(a_keyword_is_not_always_a_loop),
        cmocka_unit_test(a_macro_that_has_a_body_may_be_a_loop),
        cmocka_unit_test(a_directive_applies_to_the_next_loop_and_to_those_that_it_collapses),
        cmocka_unit_test(a_variable_that_alternates_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
