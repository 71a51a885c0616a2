/* Callers, orders, folding and flags, on profiles whose answers are worked out by hand. */
#include "query/source_files.h"
#include "support/sketch.h"
#include "view/callers.h"
#include "view/outline.h"
#include "view/source/annotations.h"
#include "view/top.h"
#include "view/wording/query_flags.h"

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
    assert_order(&selection, (lc_order){LC_SORT_CAUSE, false}, "b.c:1 a.c:9 a.c:10 ");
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

static uint64_t samples_under(const lc_profile *profile, const char *pattern) {
    lc_selection selection = select_by(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, pattern})});
    uint64_t samples = selection.cost.samples;
    lc_selection_free(&selection);
    return samples;
}

static void add_function(lc_profile *profile, const char *module, const char *name, const char *file, uint32_t flags,
                         uint32_t samples) {
    lc_function function = {.name = lc_profile_intern(profile, name),
                            .module = lc_profile_intern(profile, module),
                            .file = lc_profile_intern(profile, file),
                            .language = lc_language_of_source("a.jl"),
                            .flags = flags};
    lc_frame frame = {lc_profile_add_function(profile, function), function.file, 3, 0};
    lc_stack_id stack = lc_profile_add_stack(profile, 0, lc_profile_add_frame(profile, frame));
    sketch_sample(profile, (lc_sample){.stack = stack, .count = samples});
}

TEST(the_pattern_for_a_row_matches_it_alone_whatever_its_name) {
    static const char *const frames[] = {"/",
                                         "ns::f",
                                         "f",
                                         "file:x",
                                         "operator[]",
                                         "a.b:(c)",
                                         ":",
                                         "/x/",
                                         "main",
                                         "cause:gc",
                                         "main@/a/m.jl:1",
                                         "main@/b/m.jl:1",
                                         "main@/usr/include/b/m.jl:1"};
    lc_profile *profile = lc_profile_new();
    for (size_t i = 0; i < LC_COUNT_OF(frames); i++) sketch(profile, frames[i], 1 + i);
    add_function(profile, "Main", "@m", "/@s/n.jl", 0, 20);
    add_function(profile, "Main", "@m", "/@s/n.jl", LC_FUNCTION_COMPILED, 21);
    add_function(profile, "Base", "g", "array.jl", 0, 22);
    add_function(profile, "Main", "g", "/me/array.jl", 0, 23);
    add_function(profile, "", "g", "", 0, 24);
    lc_selection selection = select_by(profile, (lc_query){.all = true});
    lc_top_view view = lc_view_top(&selection, LC_BY_FUNCTION, (lc_order){0}, 0);
    assert_int_equal(view.rows.count, LC_COUNT_OF(frames) + 5);
    for (const lc_top_row *row = view.rows.items; row <= &LC_LAST(view.rows); row++) {
        const char *pattern = lc_pattern_for(&view.labeller.arena, &row->label, LC_BY_FUNCTION);
        if (samples_under(profile, pattern) != row->self.samples) fail_msg("%s", pattern);
    }
    lc_top_view_free(&view);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(a_julia_function_is_named_through_its_module) {
    lc_profile *profile = lc_profile_new();
    add_function(profile, "Main.Solver", "advance", "/s.jl", 0, 1);
    add_function(profile, "Main.Solver.Grids", "advance", "/g.jl", 0, 2);
    add_function(profile, "Main.MySolver", "advance", "/m.jl", 0, 4);
    add_function(profile, "Base.Sort", "sort!", "sort.jl", 0, 8);
    add_function(profile, "Base", "==", "int.jl", 0, 16);
    add_function(profile, "Pkg", "add", "/p.jl", 0, 32);
    static const struct {
        const char *pattern;
        uint64_t samples;
    } cases[] = {{"Solver.advance", 1},
                 {"Main.Solver.advance", 1},
                 {"Solver.Grids.advance", 2},
                 {"advance", 7},
                 {"Base.sort!", 8},
                 {"Base.:(==)", 16},
                 {"Base.:==", 16},
                 {"Main.Pkg.add", 32},
                 {"Base.advance", 0},
                 {"olver.advance", 0},
                 {".advance", 0},
                 {"Main..add", 0}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++)
        if (samples_under(profile, cases[i].pattern) != cases[i].samples) fail_msg("%s", cases[i].pattern);
    lc_selection selection = select_by(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "Grids.advnce"})});
    assert_non_null(strstr(selection.warnings.items[0], "Did you mean Grids.advance"));
    lc_selection_free(&selection);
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
        cmocka_unit_test(the_pattern_for_a_row_matches_it_alone_whatever_its_name),
        cmocka_unit_test(a_julia_function_is_named_through_its_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
