#include <string.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "runtimes/julia/symbol/syntax.h"
#include "support/unit.h"

static lc_text text_of(const char *text) {
    return (lc_text){text, strlen(text)};
}

static void what_looks_like_a_keyword_does_not_close_a_loop(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "a[end] = a[begin] + a[f(end - 1)]",
        "b = [x for x in a if x > 0]",
        "s = sum(x for x in a if x > 0)",
        "f(if x 1 else 2 end)",
        "(for j in a; g(j); end)",
        "map(a) do x; x; end",
        "s = \"end \\\" $(f(\"end\")) for\"",
        "s = \"\"\"a \" end\"\"\" * r\"$(\" * `end`",
        "c = '\"'; d = '\\''; e = a' * b'; g = '#'; if c end",
        "#= end #= end =# end =# x = 1 # end",
        "x = :end; y = range.end; append!(endless, x)",
        "abstract type T end; type = 1",
    };
    for (size_t i = 0; i < LC_COUNT_OF(bodies); i++) {
        char *text = lc_format("function Base.f(a)\n  for i in a\n    %s\n  end # done\nend\n", bodies[i]);
        lc_julia_syntax syntax = lc_julia_scan(text);
        const lc_julia_block *loop = lc_julia_block_at(&syntax, 4, LC_BLOCK_LOOP);
        const lc_julia_block *function = lc_julia_block_at(&syntax, 5, LC_BLOCK_FUNCTION);
        if (!loop || !function || loop->first_line != 2 || loop->last_line != 4 || !loop->ends_alone)
            fail_msg("misread: %s", bodies[i]);
        else
            assert_true(function->name.length == 1 && function->name.text[0] == 'f');
        lc_julia_syntax_free(&syntax);
        free(text);
    }
}

static void knows_what_a_line_calls(void **state) {
    (void)state;
    assert_true(lc_julia_line_calls(text_of("x = push!(a, 1)"), text_of("push!")));
    assert_true(lc_julia_line_calls(text_of("x = a * b"), text_of("*")));
    assert_true(lc_julia_line_calls(text_of("x = a[1]"), text_of("getindex")));
    assert_false(lc_julia_line_calls(text_of("x = other_spin(1) # spin"), text_of("spin")));

    lc_julia_syntax syntax = lc_julia_scan("function apply(work, g)\n  work(1)\n  g.f(1)\n  Base.sin(apply(1))\nend\n");
    assert_true(lc_julia_line_calls_variable(&syntax, 2));
    assert_true(lc_julia_line_calls_variable(&syntax, 3));
    assert_false(lc_julia_line_calls_variable(&syntax, 4));
    lc_julia_syntax_free(&syntax);

    assert_true(lc_julia_line_only_interpolates(text_of("  local value = $(esc(code)) # here")));
    assert_true(lc_julia_line_only_interpolates(text_of("$code")));
    assert_false(lc_julia_line_only_interpolates(text_of("$(esc(a)) * b")));
    assert_false(lc_julia_line_only_interpolates(text_of("spin($n)")));
    assert_false(lc_julia_line_only_interpolates(text_of("")));
}

static void any_text_gives_blocks_that_lie_within_it(void **state) {
    (void)state;
    static const char *const pieces[] = {"for ", "end", "\n",     "function f", "macro m", "(",    ")",  "[",
                                         "]",    "\"",  "\"\"\"", "$(",         "'",       "\\",   "#=", "=#",
                                         "#",    "@m ", "new",    " ",          ".",       "\xce", "$"};
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        lc_buffer text = {0};
        for (uint64_t i = 0; i < seed % 40; i++)
            lc_buffer_add_text(&text, pieces[lc_hash_word(seed * 64 + i) % LC_COUNT_OF(pieces)]);
        lc_julia_syntax syntax = lc_julia_scan(lc_buffer_text(&text));
        for (size_t i = 0; i < syntax.blocks.count; i++) {
            lc_julia_block block = syntax.blocks.items[i];
            assert_in_range(block.first_line, 1, syntax.lines.count);
            if (block.last_line) assert_in_range(block.last_line, block.first_line, syntax.lines.count);
        }
        for (uint32_t line = 0; line <= syntax.lines.count + 1; line++) {
            lc_julia_line_calls_variable(&syntax, line);
            lc_julia_line_only_interpolates(lc_julia_line(&syntax, line));
        }
        lc_julia_syntax_free(&syntax);
        LC_ARRAY_FREE(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_looks_like_a_keyword_does_not_close_a_loop),
        cmocka_unit_test(knows_what_a_line_calls),
        cmocka_unit_test(any_text_gives_blocks_that_lie_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
