#include <stdio.h>

#include "model/profile.h"
#include "support/unit.h"

TEST(equal_rows_share_an_id) {
    lc_profile *profile = lc_profile_new();
    for (uint32_t i = 0; i < 2000; i++) {
        uint32_t id = i % 1000 + 1;
        assert_int_equal(lc_profile_add_function(profile, (lc_function){.line = id}), id);
        assert_int_equal(lc_profile_add_frame(profile, (lc_frame){.function = id}), id);
        assert_int_equal(lc_profile_add_stack(profile, id - 1, id), id);
        assert_int_equal(lc_profile_add_context(profile, (lc_context){.task = id}), id);
    }
    lc_stack_id root = lc_profile_truncated_root(profile);
    assert_int_equal(lc_profile_truncated_root(profile), root);
    assert_int_equal(lc_frame_function(profile, profile->stacks.items[root].frame)->flags, LC_FUNCTION_TRUNCATED);
    lc_profile_free(profile);
}

TEST(rows_that_a_reader_pushed_are_found_later) {
    lc_profile *profile = lc_profile_new();
    lc_profile_add_stack(profile, 0, 7);
    LC_PUSH(profile->stacks, (lc_stack){1, 8});
    assert_int_equal(lc_profile_add_stack(profile, 1, 8), 2);
    assert_int_equal(lc_profile_add_stack(profile, 1, 9), 3);
    lc_profile_free(profile);
}

TEST(metrics_are_found_by_name_up_to_their_limit) {
    lc_profile *profile = lc_profile_new();
    lc_metric_id id;
    for (int i = 0; i <= LC_MAX_METRICS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "m%d", i);
        assert_int_equal(lc_profile_add_metric(profile, name, "ns", &id), i < LC_MAX_METRICS);
    }
    assert_true(lc_profile_add_metric(profile, "m5", "ns", &id));
    assert_int_equal(id, 5);
    assert_false(lc_profile_find_metric(profile, "m64", &id));
    lc_profile_free(profile);
}

TEST(the_latest_source_wins_and_a_note_is_kept_once) {
    lc_profile *profile = lc_profile_new();
    lc_string path = lc_profile_intern(profile, "/a.c");
    lc_profile_add_source(profile, (lc_source){.path = path, .text = "old", .length = 3});
    lc_profile_add_source(profile, (lc_source){.path = path, .text = "newer", .length = 3});
    assert_string_equal(lc_profile_find_source(profile, path)->text, "new");
    assert_null(lc_profile_find_source(profile, 0));
    for (int i = 0; i < 4; i++) lc_profile_add_note(profile, "note %d", i % 2);
    assert_int_equal(profile->notes.count, 2);
    lc_profile_free(profile);
}

TEST(a_metric_that_comes_late_weighs_nothing_in_other_rows) {
    lc_samples samples = {0};
    for (int i = 0; i < 1000; i++)
        lc_samples_add(&samples, (lc_sample){.time = i, .count = 1}, &(lc_weight){i == 500 ? 3 : 0, -0.5}, 1);
    for (size_t row = 0; row < 1000; row++) {
        lc_weight weights[LC_MAX_METRICS];
        assert_int_equal(lc_samples_weights(&samples, row, weights), 1);
        assert_true(weights[0].metric == (row == 500 ? 3 : 0) && weights[0].value == -0.5);
    }
    lc_samples_free(&samples);
}

TEST(totals_add_up_by_stack_context_and_metric) {
    lc_samples totals = {.totals_only = true};
    for (uint32_t i = 0; i < 3000; i++)
        lc_samples_add(&totals, (lc_sample){i, i % 5, i % 3, 1, 0}, &(lc_weight){i % 2, 0.25}, 1);
    assert_int_equal(totals.count, 30);
    for (size_t row = 0; row < 30; row++) {
        assert_int_equal(totals.times[row], row);
        assert_int_equal(totals.counts[row], 100);
        assert_true(totals.weights[row % 2][row] == 25 && totals.weights[1 - row % 2][row] == 0);
    }
    lc_samples_free(&totals);
}

TEST(a_total_whose_count_would_overflow_starts_a_new_row) {
    lc_samples totals = {.totals_only = true};
    for (int i = 0; i < 2; i++) lc_samples_add(&totals, (lc_sample){.count = UINT32_MAX}, &(lc_weight){0, 1}, 1);
    assert_int_equal(totals.count, 2);
    lc_samples_free(&totals);
}

TEST(a_finding_is_kept_once) {
    lc_profile *profile = lc_profile_new();
    for (uint32_t i = 0; i < 9; i++) lc_profile_add_finding(profile, (lc_finding){.line = i % 3});
    assert_int_equal(profile->findings.count, 3);
    for (uint32_t i = 0; i < 3; i++) assert_int_equal(profile->findings.items[i].line, i);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_rows_share_an_id),
        cmocka_unit_test(rows_that_a_reader_pushed_are_found_later),
        cmocka_unit_test(metrics_are_found_by_name_up_to_their_limit),
        cmocka_unit_test(the_latest_source_wins_and_a_note_is_kept_once),
        cmocka_unit_test(a_metric_that_comes_late_weighs_nothing_in_other_rows),
        cmocka_unit_test(totals_add_up_by_stack_context_and_metric),
        cmocka_unit_test(a_total_whose_count_would_overflow_starts_a_new_row),
        cmocka_unit_test(a_finding_is_kept_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
