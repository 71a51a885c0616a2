#include "query/stripped_source.h"
#include "record/build/stacks/load_syntax.h"
#include "runtimes/julia/julia.h"
#include "support/unit.h"

static uint32_t loader(const char *source, lc_language language, uint32_t line, uint32_t address_line) {
    lc_stripped_source stripped = lc_strip_source(lc_text_of(source), "", language);
    uint32_t found = lc_line_that_loads_operand((lc_source_line){stripped.text, language, line, 1}, address_line);
    lc_stripped_source_free(&stripped);
    return found;
}

TEST(an_operand_is_loaded_where_it_was_last_assigned) {
    assert_int_equal(loader("double u = x[k];\nn++;\nt += 2 * u; // u[k]", LC_LANGUAGE_C, 3, 0), 1);
    assert_int_equal(loader("u = x[k];\n/* not\nu = 3; */\nt += u;", LC_LANGUAGE_C, 4, 0), 1);
    assert_int_equal(loader("u = *p;\nb[j] = u;", LC_LANGUAGE_C, 2, 0), 1);
    assert_int_equal(loader("let u: f64 = p.u;\nif (u > 0.5) {", LC_LANGUAGE_RUST, 2, 0), 1);
    assert_int_equal(loader("u = x(k)\nt = t + u ! f(x)", LC_LANGUAGE_FORTRAN, 2, 0), 1);
    assert_int_equal(loader("u = x[k]\nt += 2u # x[k]", LC_LANGUAGE_JULIA, 2, 0), 1);
    assert_int_equal(loader("u = x[k];\nu = 3;\nt += u;", LC_LANGUAGE_C, 3, 0), 0);
    assert_int_equal(loader("p->u = x[k];\nif (u == x[k])\nt += u;", LC_LANGUAGE_C, 3, 0), 0);
}

TEST(a_line_that_may_read_memory_keeps_its_load) {
    const char *sources[] = {"u = x[k];\nt += u * w[k];", "u = x[k];\nt += u->w;", "u = x[k];\nt += u * *w;",
                             "u = x[k];\nt += size(u);",  "u = x[k];\nb[j] += u;", "u = x[k];\nb[c[j]] = u;"};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        assert_int_equal(loader(sources[i], LC_LANGUAGE_C, 2, 1), 0);
}

TEST(the_line_that_made_the_address_decides_between_two_operands) {
    const char *source = "u = x[col[k]];\nw = weight[k];\nt += w * u;";
    assert_int_equal(loader(source, LC_LANGUAGE_C, 3, 1), 1);
    assert_int_equal(loader(source, LC_LANGUAGE_C, 3, 0), 0);
    source = "for (auto &item : list) {\nw = weight[k];\nt += w * item;";
    assert_int_equal(loader(source, LC_LANGUAGE_CPP, 3, 1), 1);
    assert_int_equal(loader("count += 1\np = p.next", LC_LANGUAGE_JULIA, 1, 2), 2);
}

TEST(a_link_is_followed_within_the_function) {
    lc_source_line at = {"while (p) {\n  s = s + a[i];\n  p = p->next;\n  }\n}", LC_LANGUAGE_C, 1, 1};
    assert_int_equal(lc_line_that_follows_link(at), 3);
    at.source = "while (p) {}\n}\np = p->next;";
    assert_int_equal(lc_line_that_follows_link(at), 0);
}

TEST(a_line_beyond_the_text_has_no_answer) {
    assert_int_equal(loader("u = x[k];", LC_LANGUAGE_C, 9, 0), 0);
    assert_int_equal(lc_line_that_follows_link((lc_source_line){"", LC_LANGUAGE_C, 9, 1}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operand_is_loaded_where_it_was_last_assigned),
        cmocka_unit_test(a_line_that_may_read_memory_keeps_its_load),
        cmocka_unit_test(the_line_that_made_the_address_decides_between_two_operands),
        cmocka_unit_test(a_link_is_followed_within_the_function),
        cmocka_unit_test(a_line_beyond_the_text_has_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
