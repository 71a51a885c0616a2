#include "runtimes/julia/julia.h"
#include "support/sketch.h"
#include "ui/text/draw.h"

static void weigh(lc_profile *profile, const char *metric, const char *stack, int millisecond, double value) {
    lc_weight weight = {.value = value};
    assert_true(lc_profile_find_metric(profile, metric, &weight.metric));
    lc_sample row = {(int64_t)MILLISECONDS(millisecond), sketch_stack(profile, 0, stack), 0, metric[0] == 'a' ? 200 : 0,
                     0};
    lc_samples_add(&profile->samples, row, &weight, 1);
}

static lc_profile *without_allocations(uint32_t flags) {
    static const char *const names[] = {"alloc-bytes", "alloc-count", "leaked-bytes", "peak-bytes"};
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/home/me/a.c:1", 400);
    profile->info.duration = (int64_t)MILLISECONDS(400);
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        lc_metric_id id;
        assert_true(lc_profile_add_metric(profile, names[i], i == 1 ? "count" : "bytes", &id));
        profile->metrics.items[id].flags = flags;
    }
    return profile;
}

/* Line 1 holds 6 MB from 110 to 250 ms. Line 2 leaks 1 MB at 10 ms. */
static lc_profile *with_allocations(uint32_t flags) {
    const char *first = "f@/home/me/a.c:1", *second = "f@/home/me/a.c:2";
    lc_profile *profile = without_allocations(flags);
    weigh(profile, "alloc-bytes", first, 110, 6e6);
    weigh(profile, "alloc-count", first, 110, 1234567);
    weigh(profile, "alloc-bytes", second, 10, 1e6);
    weigh(profile, "alloc-count", second, 10, 200);
    weigh(profile, "leaked-bytes", first, 250, -6e6);
    weigh(profile, "leaked-bytes", first, 110, 6e6);
    weigh(profile, "leaked-bytes", second, 10, 1e6);
    weigh(profile, "peak-bytes", first, 110, 6e6);
    weigh(profile, "peak-bytes", second, 10, 1e6);
    return profile;
}

/* Frees the profile. */
static void expect_report(lc_profile *profile, lc_query query, const char *expected) {
    char *text;
    size_t length;
    lc_terminal terminal = {.stream = open_memstream(&text, &length), .width = 80};
    lc_selection selection = select_by(profile, query);
    lc_report report = lc_view_report(&selection, &query, 24);
    lc_draw_report(&terminal, &report);
    assert_int_equal(fclose(terminal.stream), 0);
    if (!strstr(text, expected)) fail_msg("%s", text);
    free(text);
    lc_report_free(&report);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(the_report_has_size_count_and_time_on_one_line_then_the_peak_and_leaks) {
    expect_report(with_allocations(0), (lc_query){0},
                  "Allocated: 7.00 MB in 1,234,767 allocations\n"
                  "    size  share      count    time  line   source\n"
                  " 6.00 MB    86%  1,234,567  400 ms  a.c:1  in f\n"
                  " 1.00 MB    14%        200          a.c:2  in f\n\n"
                  "Live at the peak: 7.00 MB\n"
                  " 6.00 MB    86% ####  a.c:1  in f\n"
                  " 1.00 MB    14% #     a.c:2  in f\n"
                  "Never freed: 1.00 MB\n"
                  " 1.00 MB   100% ####  a.c:2  in f\n"
                  "Heap: _");
}

TEST(estimates_are_marked_and_rounded) {
    expect_report(with_allocations(LC_METRIC_ESTIMATED), (lc_query){.metric = "alloc-count"},
                  "~1.23 M allocations in 400 ms (estimated)\n");
}

TEST(leaks_in_julia_are_said_to_be_native_only) {
    lc_profile *profile = with_allocations(0);
    profile->functions.items[1].language = LC_LANGUAGE_JULIA;
    expect_report(profile, (lc_query){.metric = "leaked-bytes"}, "leaked-bytes covers native memory only");
}

TEST(the_report_names_the_costliest_types) {
    lc_profile *profile = without_allocations(0);
    lc_weight weights[] = {{1, 4800}, {2, 100}};
    lc_context_id context =
        lc_profile_add_context(profile, (lc_context){.type = lc_profile_intern(profile, "Particle")});
    lc_samples_add(&profile->samples, (lc_sample){0, sketch_stack(profile, 0, "f@/home/me/a.c:1"), context, 100, 0},
                   weights, 2);
    expect_report(profile, (lc_query){0}, "    size  share  count  type\n 4.80 kB   100%    100  Particle\n");
}

TEST(cpu_time_that_no_sample_covers_does_not_ask_for_more_work) {
    lc_profile *profile = lc_profile_new();
    profile->info = (lc_info){.duration = 2000000000, .cpu_time = 2000000000, .asked_rate = 1000};
    expect_report(profile, (lc_query){0}, "There are no samples to show. The program did use the CPU");
}

TEST(source_runs_on_where_a_row_has_no_cause) {
    static const char source[] =
        "total += weights[row] * values[row][column] + bias;\nscratch = malloc(rows * columns * sizeof *scratch);\n";
    lc_profile *profile = without_allocations(0);
    sketch(profile, "f@/home/me/a.c:2;malloc", 400);
    lc_profile_add_source(profile,
                          (lc_source){lc_profile_intern(profile, "/home/me/a.c"), 0, source, sizeof source - 1});
    expect_report(profile, (lc_query){0}, "values[row][column] + bias;\n");
}

TEST(a_line_that_only_allocates_much_gets_a_row_while_there_is_room) {
    lc_profile *profile = with_allocations(0);
    weigh(profile, "alloc-bytes", "f@/home/me/a.c:3", 20, 1000);
    lc_query query = {0};
    lc_selection selection = select_by(profile, query);
    static const struct {
        size_t limit;
        bool unsampled;
        uint32_t last_line;
    } cases[] = {{0, true, 2}, {9, true, 2}, {1, true, 1}, {0, false, 1}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_top_view view = lc_view_top_with_side_metrics(&selection, &query, cases[i].limit, cases[i].unsampled);
        assert_int_equal(view.rows.count, cases[i].last_line);
        assert_int_equal(LC_LAST(view.rows).label.line, cases[i].last_line);
        assert_int_equal(view.left_out, 0);
        lc_top_view_free(&view);
    }
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

static void expect_activity(lc_query query, size_t count, const double *expected) {
    lc_profile *profile = with_allocations(0);
    lc_activity activity = lc_measure_activity(profile, query, count);
    assert_int_equal(activity.slices.count, count);
    for (size_t i = 0; i < count; i++) assert_int_equal((int64_t)activity.slices.items[i], (int64_t)expected[i]);
    LC_ARRAY_FREE(activity.slices);
    lc_profile_free(profile);
}

TEST(activity_sums_a_cost_and_follows_the_level_of_the_heap) {
    expect_activity((lc_query){.metric = "alloc-bytes"}, 4, (double[]){1e6, 6e6, 0, 0});
    expect_activity((lc_query){.metric = "leaked-bytes"}, 4, (double[]){1e6, 7e6, 7e6, 1e6});
    expect_activity((lc_query){.metric = "leaked-bytes", .by_time = true, .from = 200000000, .to = INT64_MAX}, 2,
                    (double[]){7e6, 1e6});
    expect_activity((lc_query){.metric = "leaked-bytes", WITH_FILTERS({LC_FILTER_UNDER, "file:a.c:1"})}, 4,
                    (double[]){0, 6e6, 6e6, 0});
}

TEST(a_line_that_freed_everything_is_no_row_and_only_cpu_samples_are_counted) {
    lc_profile *profile = with_allocations(0);
    lc_selection selection = select_by(profile, (lc_query){.metric = "leaked-bytes"});
    lc_top_view view = lc_view_top(&selection, LC_BY_LINE, (lc_order){0}, 0);
    assert_int_equal(view.rows.count, 1);
    assert_string_equal(view.rows.items[0].label.name, "a.c:2");
    assert_int_equal(lc_measure_quality(profile).samples, 400);
    lc_top_view_free(&view);
    lc_selection_free(&selection);
    lc_error error;
    assert_false(lc_select(profile, &(lc_query){.metric = "peak-bytes", .by_time = true, .to = 1}, &selection, &error));
    lc_profile_free(profile);
}

TEST(a_profile_with_no_allocation_opens_and_is_empty) {
    expect_report(without_allocations(LC_METRIC_ESTIMATED), (lc_query){.metric = "alloc-count"},
                  "\n0 allocations in 400 ms");
    expect_report(without_allocations(0), (lc_query){0}, "Note: No allocation was recorded.\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_has_size_count_and_time_on_one_line_then_the_peak_and_leaks),
        cmocka_unit_test(estimates_are_marked_and_rounded),
        cmocka_unit_test(leaks_in_julia_are_said_to_be_native_only),
        cmocka_unit_test(the_report_names_the_costliest_types),
        cmocka_unit_test(cpu_time_that_no_sample_covers_does_not_ask_for_more_work),
        cmocka_unit_test(source_runs_on_where_a_row_has_no_cause),
        cmocka_unit_test(a_line_that_only_allocates_much_gets_a_row_while_there_is_room),
        cmocka_unit_test(activity_sums_a_cost_and_follows_the_level_of_the_heap),
        cmocka_unit_test(a_line_that_freed_everything_is_no_row_and_only_cpu_samples_are_counted),
        cmocka_unit_test(a_profile_with_no_allocation_opens_and_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
