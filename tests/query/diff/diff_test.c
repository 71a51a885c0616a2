#include "base/buffer.h"
#include "query/diff/line_match.h"
#include "support/sketch.h"
#include "view/diff.h"
#include "view/flame/text_layout.h"

static uint32_t *match(const char *old, const char *new) {
    lc_lines from = lc_split_lines(old, strlen(old)), to = lc_split_lines(new, strlen(new));
    uint32_t *numbers = lc_match_lines(&from, &to);
    LC_ARRAY_FREE(from);
    LC_ARRAY_FREE(to);
    return numbers;
}

static void expect_lines(const char *old, const char *new, const char *wanted) {
    uint32_t *numbers = match(old, new), line = 0;
    lc_buffer found = {0};
    for (const char *at = old; (at = strchr(at, '\n')); at++) lc_buffer_format(&found, "%u ", numbers[++line]);
    assert_string_equal(lc_buffer_text(&found), wanted);
    LC_ARRAY_FREE(found);
    free(numbers);
}

TEST(lines_follow_insertions_moves_and_indentation) {
    expect_lines("a\n}\nb\n}\n", "new\n\na\n}\nb\n}\n", "3 4 5 6 ");
    expect_lines("f\nx++\n}\ng\nx++\n}\n", "g\nx++\n}\nf\nx++\n}\n", "4 5 6 1 2 3 ");
    expect_lines("a = 1\r\nb\r\n", "if c\n\ta=1\n\tb\nend\n", "2 3 ");
    expect_lines("x\nx\n\nx\n", "x\nx\n\nx\n", "1 2 3 4 ");
    expect_lines("a\nb\n", "", "0 0 ");
}

TEST(an_edited_line_pairs_only_where_that_is_plain) {
    expect_lines("a\nqsort(v)\nb\n", "a\nradix[k]++\nb\n", "1 2 3 ");
    expect_lines("a\nsum += x[i] * y[i];\nb\n", "a\nprefetch(p);\nsum += x[i] * y[j];\nlog();\nb\n", "1 3 5 ");
    expect_lines("a\nqsort(v)\nb\n", "a\nradix[k]++\nflush\nb\n", "1 0 4 ");
    expect_lines("a\ngone\nb\n", "a\nb\n", "1 0 2 ");
}

TEST(random_edits_keep_each_distinct_line_and_never_join_two) {
    enum { LINES = 60 };
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        lc_buffer old = {0}, new = {0};
        uint32_t truth[LINES + 1] = {0}, count = 0;
        for (uint32_t line = 1; line <= LINES; line++) {
            for (; !random_below(&seed, 6); count++) lc_buffer_add_text(&new, random_below(&seed, 2) ? "}\n" : "\n");
            bool distinct = random_below(&seed, 3), kept = random_below(&seed, 8);
            lc_buffer_format(&old, "call_%u();\n", distinct ? line : 0);
            if (kept) lc_buffer_format(&new, "call_%u();\n", distinct ? line : 0);
            count += kept;
            if (kept && distinct) truth[line] = count;
        }
        uint32_t *numbers = match(lc_buffer_text(&old), lc_buffer_text(&new));
        for (uint32_t line = 1; line <= LINES; line++) {
            if (truth[line]) assert_int_equal(numbers[line], truth[line]);
            assert_true(numbers[line] <= count);
            for (uint32_t other = 1; numbers[line] && other < line; other++)
                assert_int_not_equal(numbers[other], numbers[line]);
        }
        free(numbers);
        LC_ARRAY_FREE(old);
        LC_ARRAY_FREE(new);
    }
}

typedef struct {
    lc_profile *old, *new;
    lc_join *join;
    lc_diff diff;
    lc_diff_view view;
} pair;

static pair two_profiles(void) {
    return (pair){.old = lc_profile_new(), .new = lc_profile_new()};
}

static void compare(pair *runs, lc_query query) {
    lc_error error;
    runs->join = lc_join_runs(runs->old, runs->new);
    if (!lc_select_diff(runs->join, &query, &runs->diff, &error)) fail_msg("%s", error.message);
    runs->view = lc_view_diff(&runs->diff, query.by, query.order, SIZE_MAX);
}

static void free_pair(pair *runs) {
    lc_diff_view_free(&runs->view);
    lc_diff_free(&runs->diff);
    lc_join_free(runs->join);
    lc_profile_free(runs->old);
    lc_profile_free(runs->new);
}

/* Each row is its name, the old and the new milliseconds, and `!` if the change is significant. */
static void expect_rows(pair *runs, lc_query query, const char *wanted) {
    compare(runs, query);
    lc_buffer found = {0};
    for (size_t i = 0; i < runs->view.rows.count; i++) {
        const lc_diff_row *row = &runs->view.rows.items[i];
        lc_buffer_format(&found, "%s %g %g%s; ", row->label.name, row->self.cost[LC_OLD] / 1e6,
                         row->self.cost[LC_NEW] / 1e6, row->self.significant ? "!" : "");
    }
    assert_string_equal(lc_buffer_text(&found), wanted);
    LC_ARRAY_FREE(found);
    free_pair(runs);
}

static void store(lc_profile *profile, const char *path, const char *text) {
    lc_profile_add_source(profile, (lc_source){lc_profile_intern(profile, path), 0, text, strlen(text)});
}

static pair edited_solver(void) {
    pair runs = two_profiles();
    store(runs.old, "/ci/1/s.c", "step();\nsame();\nsort(a, 10);\nend\ncheck();\n");
    sketch(runs.old, "main@/ci/1/s.c:1;step@/ci/1/s.c:2", 500);
    sketch(runs.old, "main@/ci/1/s.c:1;step@/ci/1/s.c:3;qsort", 100);
    sketch(runs.old, "main@/ci/1/s.c:1;step@/ci/1/s.c:5", 200);
    store(runs.new, "/ci/2/s.c", "// a\n// b\nstep();\nsame();\nsort(a, 1000);\nend\n");
    sketch(runs.new, "main@/ci/2/s.c:3;step@/ci/2/s.c:4", 510);
    sketch(runs.new, "main@/ci/2/s.c:3;step@/ci/2/s.c:5;qsort", 900);
    return runs;
}

TEST(rows_and_filters_go_by_the_new_text) {
    pair runs = edited_solver();
    expect_rows(&runs, (lc_query){0}, "s.c:5 100 900!; s.c:5 (old) 200 0!; s.c:4 500 510; ");
    runs = edited_solver();
    expect_rows(&runs, (lc_query){WITH_FILTERS({LC_FILTER_UNDER, "file:s.c:5"})}, "s.c:5 100 900!; ");
    runs = edited_solver();
    expect_rows(&runs, (lc_query){.by = LC_BY_FILE}, "s.c 800 1410!; ");
    runs = edited_solver();
    compare(&runs, (lc_query){0});
    assert_int_equal(runs.view.rows.items[0].old_line, 3);
    assert_string_equal(runs.view.rows.items[0].old_source, "sort(a, 10);");
    assert_string_equal(runs.view.rows.items[1].label.source, "check();");
    assert_null(runs.view.rows.items[2].old_source);
    free_pair(&runs);
}

TEST(the_tree_holds_both_runs) {
    pair runs = edited_solver();
    compare(&runs, (lc_query){0});
    lc_diff_tree both = lc_diff_tree_of(&runs.diff);
    lc_flame boxes = lc_lay_out_flame(&runs.diff.runs[LC_NEW].costs, &both.tree, 0, 221);
    lc_buffer found = {0};
    for (size_t i = 0; i < boxes.count; i++)
        lc_buffer_format(&found, "%u:%d:%.2f ", boxes.items[i].depth, boxes.items[i].width,
                         lc_change_heat(&both.changes.items[boxes.items[i].branch]));
    assert_string_equal(lc_buffer_text(&found), "0:221:0.43 1:221:0.43 2:101:0.00 2:100:0.89 2:20:-1.00 3:100:0.89 ");
    LC_ARRAY_FREE(found);
    LC_ARRAY_FREE(boxes);
    lc_diff_tree_free(&both);
    free_pair(&runs);
}

TEST(files_match_by_their_ending_or_their_functions) {
    pair runs = two_profiles();
    sketch(runs.old, "f@/1/a/util.c:1", 1);
    sketch(runs.old, "f@/1/b/util.c:1", 2);
    sketch(runs.old, "solve@/1/v1.c:1", 3);
    sketch(runs.old, "parse@/1/json/io.c:1", 4);
    sketch(runs.new, "f@/2/b/util.c:1", 2);
    sketch(runs.new, "f@/2/a/util.c:1", 1);
    sketch(runs.new, "solve@/2/v2.c:1", 3);
    sketch(runs.new, "send@/2/net/io.c:1", 5);
    expect_rows(&runs, (lc_query){0}, "net/io.c:1 0 5; json/io.c:1 4 0; v2.c:1 3 3; b/util.c:1 2 2; a/util.c:1 1 1; ");
}

TEST(without_source_a_line_moves_with_its_function) {
    pair runs = two_profiles();
    sketch(runs.old, "f@/a.c:12", 7);
    sketch(runs.new, "f@/a.c:32", 7);
    runs.old->functions.items[1].line = 10;
    runs.new->functions.items[1].line = 30;
    expect_rows(&runs, (lc_query){0}, "a.c:32 7 7; ");
}

static void add_thread(lc_profile *profile, uint32_t tid, const char *name, uint32_t count) {
    if (profile->processes.count == 1) lc_profile_add_process(profile, (lc_process){.pid = tid, .rank = -1});
    lc_thread_id thread = lc_profile_add_thread(profile, (lc_thread){1, tid, lc_profile_intern(profile, name)});
    lc_context_id context = lc_profile_add_context(profile, (lc_context){.thread = thread});
    sketch_sample(profile, (lc_sample){0, sketch_stack(profile, 0, "f"), context, count, 0});
}

TEST(threads_match_by_name_and_order) {
    pair runs = two_profiles();
    add_thread(runs.old, 10, "v1", 4);
    add_thread(runs.old, 11, "io", 3);
    add_thread(runs.old, 12, "pool", 2);
    add_thread(runs.old, 13, "pool", 1);
    add_thread(runs.new, 20, "v2", 4);
    add_thread(runs.new, 21, "pool", 2);
    add_thread(runs.new, 22, "pool", 1);
    add_thread(runs.new, 23, "io", 3);
    expect_rows(&runs, (lc_query){.by = LC_BY_THREAD}, "v2 (20) 4 4; io (23) 3 3; pool (21) 2 2; pool (22) 1 1; ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_follow_insertions_moves_and_indentation),
        cmocka_unit_test(an_edited_line_pairs_only_where_that_is_plain),
        cmocka_unit_test(random_edits_keep_each_distinct_line_and_never_join_two),
        cmocka_unit_test(rows_and_filters_go_by_the_new_text),
        cmocka_unit_test(the_tree_holds_both_runs),
        cmocka_unit_test(files_match_by_their_ending_or_their_functions),
        cmocka_unit_test(without_source_a_line_moves_with_its_function),
        cmocka_unit_test(threads_match_by_name_and_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
