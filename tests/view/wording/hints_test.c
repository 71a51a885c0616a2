#include "view/wording/hints.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query/runtimes.h"
#include "support/unit.h"

static lc_hint_style shell(lc_front_end front_end) {
    return (lc_hint_style){front_end, NULL};
}

static lc_hint_style julia(lc_front_end front_end) {
    return (lc_hint_style){front_end, lc_runtime_of_interpreter("julia")};
}

static void expect(const char *text, lc_hint_style style, const char *expected) {
    char *reworded = lc_reword_hints(text, style);
    assert_string_equal(reworded, expected);
    free(reworded);
}

TEST(a_hint_has_the_words_of_its_place) {
    static const char hint[] = "Record with --wall. --all shows it.";
    expect(hint, shell(LC_IN_TEXT), hint);
    expect(hint, julia(LC_IN_TEXT), "Record with wall=true. all=true shows it.");
    expect(hint, julia(LC_IN_TUI), "Record with wall=true. The key a shows it.");
    expect(hint, shell(LC_IN_PAGE), "Record with --wall. “All code” shows it.");
    expect(hint, shell(LC_IN_SERVED_PAGE), "Record with “Waits”. “All code” shows it.");
    expect("--allocs=all is exact; --allocs is not.", julia(LC_IN_TEXT), "allocs=:all is exact; allocs=true is not.");
}

TEST(a_value_stays_as_the_user_gave_it) {
    expect("No sample is left after --under file:a.jl:3.", julia(LC_IN_TEXT),
           "No sample is left after under=\"file:a.jl:3\".");
    expect("--hide 'it'\\''s --all $x' matches", julia(LC_IN_TEXT), "hide=\"it's --all \\$x\" matches");
    expect("--not-under 'a b' matches", shell(LC_IN_PAGE), "The filter “Not under a b” matches");
    expect("add --perf-basic-prof to /a/--all or --wallpaper", julia(LC_IN_TEXT),
           "add --perf-basic-prof to /a/--all or --wallpaper");
    expect("--under 'open", shell(LC_IN_TUI), "--under 'open");
}

/* Returns how many of the file's strings name an option. */
static int check_strings_of(const char *path) {
    FILE *source = fopen(path, "r");
    assert_non_null(source);
    int count = 0;
    for (char line[1000]; fgets(line, sizeof line, source);) {
        const char *open = strchr(line, '"'), *flag = open ? strstr(open, "--") : NULL;
        if (!flag || flag[2] < 'a' || flag[2] > 'z' || (flag[-1] != ' ' && flag[-1] != '"')) continue;
        for (char *quote = line; (quote = strchr(quote, '"'));) *quote = ' ';
        char *reworded = lc_reword_hints(flag, julia(LC_IN_TEXT));
        /* Only a shell has the commands that take --of, and records with --no-source. */
        if (strstr(reworded, "--") && !strstr(reworded, "--of ") && !lc_starts_with(flag, "--no-source"))
            fail_msg("%s: %s", path, reworded);
        free(reworded);
        count++;
    }
    assert_int_equal(fclose(source), 0);
    return count;
}

TEST(every_option_that_a_view_names_has_a_keyword_in_julia) {
    glob_t found;
    assert_int_equal(glob(TESTS_FOLDER "/../src/{query,query/*,view,view/*,ui/text}/*.c", GLOB_BRACE, NULL, &found), 0);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!strstr(found.gl_pathv[i], "/hints.c") && !strstr(found.gl_pathv[i], "/query_flags.c"))
            count += check_strings_of(found.gl_pathv[i]);
    assert_true(count > 20);
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hint_has_the_words_of_its_place),
        cmocka_unit_test(a_value_stays_as_the_user_gave_it),
        cmocka_unit_test(every_option_that_a_view_names_has_a_keyword_in_julia),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
