#include "query/groups/statements.h"

#include "base/buffer.h"
#include "base/lines.h"
#include "support/sketch.h"

/* The statements of several lines, as `2-4 `. The caller frees the text. */
static char *statements_in(const char *path, const char *text) {
    lc_profile *profile = lc_profile_new();
    lc_string file = lc_profile_intern(profile, path);
    lc_profile_add_source(profile, (lc_source){file, 0, text, strlen(text)});
    lc_statements statements = {.profile = profile};
    lc_lines lines = lc_split_lines(text, strlen(text));
    lc_buffer found = {0};
    for (uint32_t line = 1; line <= lines.count; line++) {
        lc_line_range range = lc_statement_at(&statements, lc_profile_add_frame(profile, (lc_frame){0, file, line, 0}));
        assert_true(!range.first || (range.first <= line && line <= range.last && range.last <= lines.count));
        if (range.first == line) lc_buffer_format(&found, "%u-%u ", range.first, range.last);
    }
    LC_ARRAY_FREE(lines);
    lc_statements_free(&statements);
    lc_profile_free(profile);
    return lc_buffer_text(&found);
}

static void expect(const char *path, const char *text, const char *expected) {
    char *found = statements_in(path, text);
    assert_string_equal(found, expected);
    free(found);
}

TEST(brackets_and_operators_carry_a_statement_on) {
    expect("/a.c", "x = a +\r\n    b;\r\ny = f(a, // )\r\n\r\n      \")\", ')');\r\nz = a\r\n  * b;\r\n",
           "1-2 3-5 6-7 ");
    expect("/a.rs", "let s: &'a str = xs.iter()\n    .sum();\nlet t = 1;\n", "1-2 ");
    expect("/a.jl", "y = A' * f(a, # (\n    b)\nz = 1 +\n    2\n-z\n", "1-2 3-4 ");
    expect("/a.py", "\"\"\"a (\n+\n\"\"\"\ny = {1: '}',\n  2: 3}\nz = 1\n", "4-5 ");
    expect("/a.f90", "x = a & ! (\n  + b\ny = 2\n", "1-2 ");
    expect("/a.f", "      x = a\nC (\n     &  + b\n      y = 2\n", "1-3 ");
}

TEST(the_statements_of_a_body_stay_apart) {
    expect("/a.c", "for (i = 0; i < n; i++)\n    *p = 1;\nif (x)\n    ++i;\nelse\n    g(); /* (\n*/\n#if (A\nh();\n",
           "");
    expect("/a.cpp", "run(n, [&](int i) {\n    f(i);\n    g(i,\n      i);\n});\nh();\n", "3-4 ");
    expect("/a.jl", "push!(ys, map(xs) do x\n    f(x)\n    g(x)\nend)\nwait(@spawn begin\n    f()\n    g()\nend)\n",
           "");
    expect("/a.go", "i++\nf()\ng()\n", "");
}

TEST(any_text_gives_statements_that_lie_within_it) {
    static const char letters[] = "(([{}])\"'\\/*#=+ .a\n\n\n";
    static const char *const paths[] = {"/a.c", "/a.jl", "/a.py", "/a.f", "/a.f90"};
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        char text[60] = "";
        for (int i = rand_r(&seed) % 59; i >= 0; i--) text[i] = letters[rand_r(&seed) % (sizeof letters - 1)];
        free(statements_in(paths[round % LC_COUNT_OF(paths)], text));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brackets_and_operators_carry_a_statement_on),
        cmocka_unit_test(the_statements_of_a_body_stay_apart),
        cmocka_unit_test(any_text_gives_statements_that_lie_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
