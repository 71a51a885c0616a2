#include "query/activity.h"

#include "support/sketch.h"

static void add_cpu(lc_profile *profile, int64_t time, double weight) {
    lc_weight cpu = {.value = weight};
    lc_profile_add_metric(profile, "cpu", "ns", &cpu.metric);
    lc_samples_add(&profile->samples, (lc_sample){time, sketch_stack(profile, 0, "f@/home/me/a.c:1"), 0, 1, 0}, &cpu,
                   1);
}

TEST(a_thread_that_never_rests_is_level_however_its_samples_are_spaced) {
    enum { DURATION = 1000000 };
    for (uint64_t seed = 1, round = 0; round < 50; round++) {
        lc_profile *profile = lc_profile_new();
        for (int64_t time = 0, weight; time < DURATION; add_cpu(profile, time += weight, (double)weight)) {
            weight = 1 + random_below(&seed, random_below(&seed, 10) ? 1000 : 200000);
            weight = LC_MIN(weight, DURATION - time);
        }
        size_t count = 1 + random_below(&seed, 200);
        lc_activity activity = lc_measure_activity(profile, (lc_query){0}, count);
        assert_int_equal(activity.slices.count, count);
        for (size_t i = 0; i < count; i++) assert_float_equal(activity.slices.items[i] * count / DURATION, 1, 0.001);
        LC_ARRAY_FREE(activity.slices);
        lc_profile_free(profile);
    }
}

TEST(a_sample_that_outweighs_the_time_before_it_keeps_its_weight) {
    lc_profile *profile = lc_profile_new();
    profile->info.duration = 400;
    add_cpu(profile, 0, 7);
    add_cpu(profile, 200, 1000);
    lc_activity activity = lc_measure_activity(profile, (lc_query){0}, 4);
    assert_memory_equal(activity.slices.items, ((double[]){507, 500, 0, 0}), 4 * sizeof(double));
    LC_ARRAY_FREE(activity.slices);
    lc_profile_free(profile);
}

static double sum_of(lc_activity activity) {
    double sum = 0;
    for (size_t i = 0; i < activity.slices.count; i++) sum += activity.slices.items[i];
    LC_ARRAY_FREE(activity.slices);
    return sum;
}

TEST(any_range_of_a_thread_that_only_waits_holds_its_own_length) {
    enum { DURATION = 1000000 };
    for (uint64_t seed = 1, round = 0; round < 100; round++) {
        lc_profile *profile = lc_profile_new();
        lc_weight wall;
        lc_profile_add_metric(profile, "wall", "ns", &wall.metric);
        lc_sample wait = {.stack = sketch_stack(profile, 0, "f@/home/me/a.c:1"), .count = 1};
        while (wait.time < DURATION) {
            wall.value = 1 + random_below(&seed, DURATION / 2);
            wait.time += (int64_t)wall.value;
            lc_samples_add(&profile->samples, wait, &wall, 1);
        }
        lc_query query = {.by_time = true, .from = random_below(&seed, DURATION / 2)};
        query.to = query.from + 1 + random_below(&seed, DURATION / 2);
        lc_selection selection;
        lc_error error;
        assert_true(lc_select(profile, &query, &selection, &error));
        assert_float_equal(selection.cost.value, query.to - query.from, 0.01);
        assert_float_equal(sum_of(lc_measure_activity(profile, query, 7)), query.to - query.from, 0.01);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_that_never_rests_is_level_however_its_samples_are_spaced),
        cmocka_unit_test(a_sample_that_outweighs_the_time_before_it_keeps_its_weight),
        cmocka_unit_test(any_range_of_a_thread_that_only_waits_holds_its_own_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
