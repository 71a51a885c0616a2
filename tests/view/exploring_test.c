/* Callers, orders, folding and flags, on profiles whose answers are worked out by hand. */
#include "support/sketch.h"
#include "view/annotations.h"
#include "view/callers.h"
#include "view/flags.h"
#include "view/outline.h"
#include "view/top.h"

static void assert_call(const lc_call_row *row, const char *name, int milliseconds) {
    assert_string_equal(row->label.name, name);
    assert_true(row->cost.value == MILLISECONDS(milliseconds));
}

TEST(a_library_function_is_called_from_my_lines_and_calls_its_own_kind) {
    lc_profile *profile = sketch_solver();
    sketch(profile, "_start;init;qsort", 50);
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_callers_view view;
    lc_error error;
    assert_true(lc_view_callers(&selection, "qsort", (lc_order){0}, &view, &error));
    assert_true(view.callers.count == 2 && view.callees.count == 2);
    assert_call(&view.callers.items[0], "solve.c:2", 600);
    assert_call(&view.callers.items[1], "(no line of yours)", 50);
    assert_call(&view.callees.items[0], "msort", 600);
    assert_call(&view.callees.items[1], "(its own work)", 50);
    lc_callers_view_free(&view);
    assert_false(lc_view_callers(&selection, "qsrot", (lc_order){0}, &view, &error));
    assert_non_null(strstr(error.message, "Did you mean qsort"));
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

static void assert_order(const lc_selection *selection, lc_order order, const char *expected) {
    lc_top_view view = lc_view_top(selection, LC_BY_LINE, order, 0);
    lc_buffer names = {0};
    for (size_t i = 0; i < view.rows.count; i++) lc_buffer_format(&names, "%s ", view.rows.items[i].label.name);
    assert_string_equal(lc_buffer_text(&names), expected);
    LC_ARRAY_FREE(names);
    lc_top_view_free(&view);
}

TEST(rows_sort_by_each_column_either_way_and_lines_by_number) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "main@/a.c:10", 1);
    sketch(profile, "main@/a.c:10;f@/a.c:9", 3);
    sketch(profile, "main@/a.c:10;g@/b.c:1;malloc", 2);
    lc_selection selection = select_by(profile, (lc_query){0});
    assert_order(&selection, (lc_order){LC_SORT_COST, false}, "a.c:9 b.c:1 a.c:10 ");
    assert_order(&selection, (lc_order){LC_SORT_SELF, true}, "a.c:10 b.c:1 a.c:9 ");
    assert_order(&selection, (lc_order){LC_SORT_TOTAL, false}, "a.c:10 a.c:9 b.c:1 ");
    assert_order(&selection, (lc_order){LC_SORT_NAME, false}, "a.c:9 a.c:10 b.c:1 ");
    assert_order(&selection, (lc_order){LC_SORT_NAME, true}, "b.c:1 a.c:10 a.c:9 ");
    assert_order(&selection, (lc_order){LC_SORT_WHY, false}, "b.c:1 a.c:9 a.c:10 ");
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(an_unfolded_row_stays_unfolded_under_another_filter) {
    lc_profile *profile = sketch_solver();
    lc_map open = {0};
    for (int filtered = 0; filtered < 2; filtered++) {
        lc_query query = {WITH_FILTERS({LC_FILTER_UNDER, filtered ? "memcpy" : "_start"})};
        lc_selection selection = select_by(profile, query);
        lc_outline_view view = lc_view_foldable_outline(&selection, LC_TREE_BY_LINE, (lc_order){0});
        lc_outline_unfold(&view, &open);
        assert_int_equal(view.places.count, filtered ? 2 : 3);
        uint64_t hottest = lc_outline_open_hottest(&view, view.places.items[0], &open);
        lc_outline_unfold(&view, &open);
        size_t at = filtered ? 1 : 2;
        assert_int_equal(view.places.items[at].path, hottest);
        lc_outline_row row = lc_outline_row_at(&view, at);
        assert_string_equal(filtered ? row.chain_end : row.label.name, "memcpy");
        lc_outline_view_free(&view);
        lc_selection_free(&selection);
    }
    lc_map_free(&open);
    lc_profile_free(profile);
}

TEST(a_loop_under_a_macro_counts_in_the_function_around_it) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/home/me/a.jl:2;simd;macro expansion@/home/me/a.jl:3;sin", 30);
    sketch(profile, "g@/home/me/a.jl:7;macro expansion@/home/me/a.jl:8", 10);
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_groups groups = lc_group_by(&selection, LC_BY_FUNCTION);
    assert_int_equal(groups.count, 2);
    assert_string_equal(lc_profile_text(profile, lc_frame_function(profile, groups.items[0].frame)->name), "f");
    assert_string_equal(lc_profile_text(profile, groups.items[0].mostly_in), "sin");
    assert_true(groups.items[0].self.value == MILLISECONDS(30) && groups.items[1].self.value == MILLISECONDS(10));
    LC_ARRAY_FREE(groups);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(a_line_knows_the_total_of_its_function) {
    lc_profile *profile = sketch_solver();
    sketch(profile, "_start;main@/home/me/solve.c:7", 25);
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_annotations annotations = lc_view_annotations(&selection);
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/solve.c", 3) == MILLISECONDS(900));
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/solve.c", 6) == MILLISECONDS(925));
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/solve.c", 4) == 0);
    lc_annotations_free(&annotations);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(flags_are_quoted_for_a_shell) {
    lc_query query = {WITH_FILTERS({LC_FILTER_UNDER, "file:a.c:3"}, {LC_FILTER_HIDE, "it's $x!"}),
                      .all = true,
                      .by_time = true,
                      .from = 1500000000,
                      .to = INT64_MAX,
                      .order = {LC_SORT_NAME, true}};
    lc_buffer flags = {0};
    lc_write_flags(&query, &flags);
    assert_string_equal(lc_buffer_text(&flags),
                        " --all --under file:a.c:3 --hide 'it'\\''s $x!' --time 1.5: --sort name --reverse");
    LC_ARRAY_FREE(flags);
}

TEST(the_pattern_for_a_row_matches_it_whatever_its_name) {
    static const char *const names[] = {"/", "ns::f", "file:x", "operator[]", "a.b:(c)", "/x/", "cause:gc"};
    lc_profile *profile = lc_profile_new();
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) sketch(profile, names[i], 1 + i);
    lc_arena arena = {0};
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        const char *pattern =
            lc_pattern_for(&arena, &(lc_label){.name = names[i], .function = names[i]}, LC_BY_FUNCTION);
        lc_selection selection = select_by(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, pattern})});
        assert_int_equal(selection.cost.samples, 1 + i);
        lc_selection_free(&selection);
    }
    lc_arena_free(&arena);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_function_is_called_from_my_lines_and_calls_its_own_kind),
        cmocka_unit_test(rows_sort_by_each_column_either_way_and_lines_by_number),
        cmocka_unit_test(an_unfolded_row_stays_unfolded_under_another_filter),
        cmocka_unit_test(a_loop_under_a_macro_counts_in_the_function_around_it),
        cmocka_unit_test(a_line_knows_the_total_of_its_function),
        cmocka_unit_test(flags_are_quoted_for_a_shell),
        cmocka_unit_test(the_pattern_for_a_row_matches_it_whatever_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
