#include "base/buffer.h"
#include "query/merge.h"
#include "support/loop_sketch.h"
#include "view/diff.h"
#include "view/top.h"

/* Each row as `name self/total xLANES;`, in ms. */
static void assert_loops(const lc_profile *profile, lc_query query, const char *expected) {
    lc_selection selection = select_by(profile, query);
    lc_top_view view = lc_view_top(&selection, LC_BY_LOOP, query.order, query.limit);
    lc_buffer text = {0};
    for (const lc_top_row *row = view.rows.items; row < view.rows.items + view.rows.count; row++)
        lc_buffer_format(&text, "%s %g/%g x%u;", row->label.name, row->self.value / 1e6, row->total / 1e6,
                         row->label.lanes);
    assert_string_equal(lc_buffer_text(&text), expected);
    LC_ARRAY_FREE(text);
    lc_top_view_free(&view);
    lc_selection_free(&selection);
}

TEST(self_leaves_out_inner_loops_and_total_takes_them_in_through_calls) {
    lc_profile *profile = sketch_kernel();
    assert_loops(profile, (lc_query){0},
                 "kernel.c:4-5 750/750 x4;kernel.c:9-10 50/800 x0;kernel.c:3-5 0/750 x0;(in no loop) 200/200 x0;");
    assert_loops(profile, (lc_query){WITH_FILTERS({LC_FILTER_HIDE, "sum"})},
                 "kernel.c:9-10 800/800 x0;(in no loop) 200/200 x0;");
    assert_loops(profile, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "file:kernel.c:3-4"})},
                 "kernel.c:4-5 100/100 x4;kernel.c:3-5 0/100 x0;kernel.c:9-10 0/100 x0;");
    lc_profile_free(profile);
}

TEST(a_function_with_no_loop_counts_for_the_loop_that_calls_it_and_recursion_counts_once) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "walk@/a.c:3;walk@/a.c:3;leaf@/a.c:9", 30);
    sketch(profile, "walk@/a.c:3;other@/b.c:3", 10);
    sketch_loop(profile, "walk@/a.c:2", 4, 1);
    assert_loops(profile, (lc_query){0}, "a.c:2-4 40/40 x1;");
    lc_profile_free(profile);
}

TEST(the_time_in_no_loop_comes_last_in_any_order_and_within_a_limit) {
    lc_profile *profile = sketch_kernel();
    sketch(profile, "main@" KERNEL_PATH ":11", 5000);
    assert_loops(profile, (lc_query){.limit = 2}, "kernel.c:4-5 750/750 x4;(in no loop) 5200/5200 x0;");
    assert_loops(profile, (lc_query){.limit = 1}, "kernel.c:4-5 750/750 x4;");
    assert_loops(profile, (lc_query){.limit = 2, .order.column = LC_SORT_TOTAL},
                 "kernel.c:9-10 50/800 x0;(in no loop) 5200/5200 x0;");
    lc_profile_free(profile);
}

TEST(a_comparison_follows_a_loop_that_moved_and_whose_body_was_rewritten) {
    static const char moved[] = "// New.\n// Lines.\ndouble sum(double **grid, int n) {\n    double total = 0;\n"
                                "    for (int j = 0; j < n; j++)\n        for (int i = 0; i < n; i++)\n"
                                "        {\n            fast();\n        }\n    return total;\n}\n";
    lc_profile *old = sketch_kernel(), *new = lc_profile_new();
    sketch(new, "sum@" KERNEL_PATH ":8", 70);
    sketch_loop(new, "sum@" KERNEL_PATH ":6", 9, 8);
    lc_profile_add_source(new, (lc_source){lc_profile_intern(new, KERNEL_PATH), 0, moved, sizeof moved - 1});
    lc_join *join = lc_join_runs(old, new);
    lc_diff diff;
    lc_error error;
    assert_true(lc_select_diff(join, &(lc_query){0}, &diff, &error));
    lc_diff_view view = lc_view_diff(&diff, LC_BY_LOOP, (lc_order){0}, 0);
    assert_string_equal(view.rows.items[0].label.name, "kernel.c:6-9");
    assert_true(view.rows.items[0].self.cost[LC_OLD] == MILLISECONDS(750));
    assert_true(view.rows.items[0].self.cost[LC_NEW] == MILLISECONDS(70));
    lc_diff_view_free(&view);

    /* The old run's findings are gone with its code. */
    view = lc_view_diff(&diff, LC_BY_LINE, (lc_order){0}, 0);
    for (size_t i = 0; i < view.rows.count; i++) assert_int_equal(view.rows.items[i].label.findings.count, 0);
    lc_diff_view_free(&view);
    lc_diff_free(&diff);
    lc_join_free(join);
    lc_profile_free(old);
    lc_profile_free(new);
}

TEST(a_merge_keeps_one_of_each_loop_instruction_and_finding_and_does_not_grow) {
    lc_merger merger = lc_merger_new();
    size_t strings = 0;
    for (uint32_t rank = 0; rank < 10; rank++) {
        lc_profile *input = sketch_kernel();
        char *message = lc_format("It goes through %u MB.", rank);
        sketch_finding(input, 4, "streaming", message, rank == 3 ? 50 : 10);
        sketch_finding(input, 4, "unstable", "x", 0);
        sketch_finding(input, 4, "unstable", "y", 0);
        lc_error error;
        assert_true(lc_merge(&merger, input, (lc_placement){0}, "input", &error));
        if (!rank) strings = lc_strings_count(&merger.profile->strings);
        free(message);
        lc_profile_free(input);
    }
    const lc_profile *merged = merger.profile;
    assert_int_equal(lc_strings_count(&merged->strings), strings);
    lc_merger_finish(&merger);
    assert_true(merged->instructions.count == 7 && merged->loops.count == 3);
    assert_loops(merged, (lc_query){.limit = 1}, "kernel.c:4-5 7500/7500 x4;");
    lc_buffer text = {0};
    for (const lc_finding *each = merged->findings.items; each < merged->findings.items + merged->findings.count;
         each++)
        lc_buffer_format(&text, "%u %s ", each->stake, lc_profile_text(merged, each->message));
    assert_string_equal(lc_buffer_text(&text), "0 x 0 y 1000 Its operands are subnormal. 6000 Each step jumps 16 KiB. "
                                               "Swap the loops. 140 It goes through 3 MB. ");
    LC_ARRAY_FREE(text);
    lc_merger_free(&merger);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(self_leaves_out_inner_loops_and_total_takes_them_in_through_calls),
        cmocka_unit_test(a_function_with_no_loop_counts_for_the_loop_that_calls_it_and_recursion_counts_once),
        cmocka_unit_test(the_time_in_no_loop_comes_last_in_any_order_and_within_a_limit),
        cmocka_unit_test(a_comparison_follows_a_loop_that_moved_and_whose_body_was_rewritten),
        cmocka_unit_test(a_merge_keeps_one_of_each_loop_instruction_and_finding_and_does_not_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
