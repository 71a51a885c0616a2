#include "base/buffer.h"
#include "support/sketch.h"
#include "view/top.h"

/* Each row as `name self/total`, in milliseconds, and then the warnings. */
static void expect(const lc_profile *profile, lc_query query, const char *expected) {
    lc_selection selection = select_by(profile, query);
    lc_top_view view = lc_view_top(&selection, query.by, (lc_order){0}, query.limit);
    lc_buffer text = {0};
    for (size_t i = 0; i < view.rows.count; i++) {
        const lc_top_row *row = &view.rows.items[i];
        lc_buffer_format(&text, "%s %g/%g, ", row->label.name, row->self.value / 1e6, row->total / 1e6);
    }
    for (size_t i = 0; i < selection.warnings.count; i++) lc_buffer_format(&text, "[%s]", selection.warnings.items[i]);
    assert_string_equal(lc_buffer_text(&text), expected);
    LC_ARRAY_FREE(text);
    lc_top_view_free(&view);
    lc_selection_free(&selection);
}

TEST(library_code_is_charged_to_the_line_that_called_it) {
    lc_profile *profile = sketch_solver();
    expect(profile, (lc_query){0},
           "solve.c:2 600/600, solve.c:3 300/300, (code that is not yours) 100/100, solve.c:6 0/900, ");
    expect(profile, (lc_query){.by = LC_BY_FUNCTION, .all = true, .limit = 3},
           "memcpy 400/400, step 300/900, strcmp 200/200, ");
    expect(profile, (lc_query){.by = LC_BY_MODULE, .all = true}, "libc.so.6 700/1000, app 300/900, ");
    lc_profile_free(profile);
}

TEST(filters_keep_samples_and_hide_frames) {
    lc_profile *profile = sketch_solver();
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "/^str/"})}, "solve.c:2 200/200, solve.c:6 0/200, ");
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "module:app"}, {LC_FILTER_NOT_UNDER, "file:solve.c:2"})},
           "solve.c:3 300/300, solve.c:6 0/300, ");
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_HIDE, "step"})},
           "solve.c:6 900/900, (no frame shown) 100/100, ");
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_ONLY, "qsort"})}, "qsort 600/600, (no frame shown) 400/400, ");
    expect(profile,
           (lc_query){.limit = 1, WITH_FILTERS({LC_FILTER_LIBRARY, "/home/me/"}, {LC_FILTER_MINE, "libc.so.6"})},
           "memcpy 400/400, ");
    lc_profile_free(profile);
}

TEST(a_filter_that_finds_or_leaves_nothing_says_so) {
    lc_profile *profile = sketch_solver();
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "setp"})},
           "[--under setp matches no frame. Did you mean step?][No sample is left after --under setp.]");
    expect(profile,
           (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "init"}, {LC_FILTER_UNDER, "main"}, {LC_FILTER_UNDER, "qsort"})},
           "[No sample is left after --under main.]");
    expect(profile, (lc_query){.limit = 1, WITH_FILTERS({LC_FILTER_HIDE, "solve.c:3"})},
           "solve.c:2 600/600, [--hide solve.c:3 matches no frame. Did you mean file:solve.c:3?]");
    lc_selection selection;
    lc_error error;
    assert_false(lc_select(profile, &(lc_query){WITH_FILTERS({LC_FILTER_HIDE, "/a(/"})}, &selection, &error));
    assert_true(lc_starts_with(error.message, "/a(/ is not a regular expression: "));
    assert_false(lc_select(profile, &(lc_query){.metric = "wall"}, &selection, &error));
    assert_string_equal(error.message, "this profile has no metric 'wall'; it has cpu. To get it, record with --wall");
    lc_profile_free(profile);
}

TEST(threads_and_times_select_samples) {
    lc_profile *profile = lc_profile_new();
    lc_stack_id stack = sketch_stack(profile, 0, "f@/a.c:1");
    for (uint32_t i = 1; i <= 3; i++) {
        lc_thread thread = {.tid = 10 + i, .name = lc_profile_intern(profile, i == 1 ? "main" : "worker")};
        lc_context context = {.thread = lc_profile_add_thread(profile, thread)};
        sketch_sample(profile, (lc_sample){i, stack, lc_profile_add_context(profile, context), 100 * i, 0});
    }
    expect(profile, (lc_query){.by = LC_BY_THREAD, WITH_FILTERS({LC_FILTER_THREAD, "worker"})},
           "worker (13) 300/300, worker (12) 200/200, ");
    expect(profile, (lc_query){WITH_FILTERS({LC_FILTER_THREAD, "main"}, {LC_FILTER_THREAD, "13"})}, "a.c:1 400/400, ");
    expect(profile, (lc_query){.by_time = true, .from = 2, .to = 3}, "a.c:1 200/200, ");
    expect(profile, (lc_query){.by = LC_BY_ZONE}, "(no zone) 600/600, ");
    lc_profile_free(profile);
}

TEST(a_line_is_one_row_and_counts_once_however_deep) {
    lc_profile *profile = lc_profile_new();
    lc_stack_id stack = 0;
    for (int level = 0; level < 15000; level++) {
        stack = sketch_stack(profile, stack, "fib@/x/a.c:4;closure@/x/a.c:4");
        sketch_sample(profile, (lc_sample){.stack = stack, .count = 1});
    }
    sketch(profile, "other@/y/a.c:4", 5);
    expect(profile, (lc_query){0}, "x/a.c:4 15000/15000, y/a.c:4 5/5, ");
    lc_profile_free(profile);
}

TEST(a_callee_is_named_only_if_it_has_most_of_a_line) {
    static const struct {
        int through_b;
        const char *named;
    } cases[] = {{2, "none"}, {4, "none"}, {5, "memcpy"}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_profile *profile = lc_profile_new();
        sketch(profile, "a@/x/a.c:1;step@/x/a.c:9;memcpy", 3);
        sketch(profile, "a@/x/a.c:1;step@/x/a.c:9;strcmp", 4);
        sketch(profile, "b@/x/a.c:2;step@/x/a.c:9;memcpy", cases[i].through_b);
        sketch(profile, "b@/x/a.c:2;step@/x/a.c:9;strlen", 3);
        lc_selection selection = select_by(profile, (lc_query){0});
        lc_top_view view = lc_view_top(&selection, LC_BY_LINE, (lc_order){0}, 1);
        assert_string_equal(view.rows.items->mostly_in ? view.rows.items->mostly_in : "none", cases[i].named);
        lc_top_view_free(&view);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(library_code_is_charged_to_the_line_that_called_it),
        cmocka_unit_test(filters_keep_samples_and_hide_frames),
        cmocka_unit_test(a_filter_that_finds_or_leaves_nothing_says_so),
        cmocka_unit_test(threads_and_times_select_samples),
        cmocka_unit_test(a_line_is_one_row_and_counts_once_however_deep),
        cmocka_unit_test(a_callee_is_named_only_if_it_has_most_of_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
