/* Simulated runs, in which the truth is known: how often does --fail-above fail? */
#include <math.h>
#include <stdio.h>

#include "support/sketch.h"
#include "view/diff.h"

enum { TRIALS = 200, MOST_FALSE_ALARMS = 4 };

/* Row i has a true cost in proportion to 1 / (i + 1), and row 2 has `factor` times that. */
typedef struct {
    int rows;
    double first_cost, step, factor;
} program;

typedef void recorder(lc_profile *profile, lc_stack_id stack, double cost, double step, uint64_t *seed);

static uint32_t poisson(double mean, uint64_t *seed) {
    uint32_t count = 0;
    while ((mean += log((double)((random_word(seed) >> 11) + 1) / 0x1p53)) > 0) count++;
    return count;
}

static lc_metric_id metric(lc_profile *profile, const char *name, const char *unit, uint32_t flags) {
    lc_metric_id id;
    assert_true(lc_profile_add_metric(profile, name, unit, &id));
    profile->metrics.items[id].flags = flags;
    return id;
}

static void record_cpu(lc_profile *profile, lc_stack_id stack, double cost, double step, uint64_t *seed) {
    lc_sample sample = {.stack = stack, .count = poisson(cost / step, seed)};
    lc_weight weight = {metric(profile, "cpu", "ns", 0), sample.count * step};
    if (sample.count) lc_samples_add(&profile->samples, sample, &weight, 1);
}

/* A folded file is one row for many samples. */
static void record_folded(lc_profile *profile, lc_stack_id stack, double cost, double step, uint64_t *seed) {
    lc_weight weight = {metric(profile, "samples", "samples", 0), poisson(cost / step, seed)};
    lc_samples_add(&profile->samples, (lc_sample){.stack = stack, .count = 1}, &weight, 1);
}

/* Half of the cost is in samples that weigh ten times as much as the others. */
static void record_uneven(lc_profile *profile, lc_stack_id stack, double cost, double step, uint64_t *seed) {
    record_cpu(profile, stack, cost / 2, step, seed);
    record_cpu(profile, stack, cost / 2, step * 10, seed);
}

static void add_block(lc_profile *profile, lc_stack_id stack, double size, double chance, uint32_t seen) {
    lc_weight weights[] = {{metric(profile, "alloc-bytes", "bytes", LC_METRIC_ESTIMATED), seen * size / chance},
                           {metric(profile, "alloc-count", "count", LC_METRIC_ESTIMATED), seen / chance}};
    lc_weight leak = {metric(profile, "leaked-bytes", "bytes", LC_METRIC_ESTIMATED), weights[0].value};
    lc_samples_add(&profile->samples, (lc_sample){.stack = stack, .count = seen}, weights, 2);
    lc_samples_add(&profile->samples, (lc_sample){.stack = stack}, &leak, 1);
}

static void record_heap(lc_profile *profile, lc_stack_id stack, double cost, double step, uint64_t *seed) {
    add_block(profile, stack, step / 1000, 0.001, poisson(cost / step, seed));
}

static void record_one_block(lc_profile *profile, lc_stack_id stack, double cost, double step __attribute__((unused)),
                             uint64_t *seed __attribute__((unused))) {
    add_block(profile, stack, cost, 1, 1);
}

static void record_exactly(lc_profile *profile, lc_stack_id stack, double cost, double step __attribute__((unused)),
                           uint64_t *seed __attribute__((unused))) {
    lc_weight weight = {metric(profile, "Ir", "count", LC_METRIC_EXACT), cost};
    lc_samples_add(&profile->samples, (lc_sample){.stack = stack, .count = 1}, &weight, 1);
}

static void record_one_wait(lc_profile *profile, lc_stack_id stack, double cost, double step,
                            uint64_t *seed __attribute__((unused))) {
    profile->info.asked_rate = (uint32_t)(1e9 / step);
    lc_weight weight = {metric(profile, "wall", "ns", 0), cost};
    lc_samples_add(&profile->samples, (lc_sample){.stack = stack, .count = 1}, &weight, 1);
}

static lc_profile *simulate(recorder *record, program what, uint64_t *seed) {
    lc_profile *profile = lc_profile_new();
    for (int row = 0; row < what.rows; row++) {
        char place[32];
        (void)snprintf(place, sizeof place, "f@/a.c:%d", row + 1);
        double cost = what.first_cost / (row + 1) * (row == 2 ? what.factor : 1);
        record(profile, sketch_stack(profile, 0, place), cost, what.step, seed);
    }
    return profile;
}

static int failures(recorder *record, const char *name, program before, program after, double percent) {
    uint64_t seed = 7;
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        lc_profile *old = simulate(record, before, &seed), *new = simulate(record, after, &seed);
        lc_join *join = lc_join_runs(old, new);
        lc_diff diff;
        lc_error error;
        assert_true(lc_select_diff(join, &(lc_query){.metric = name}, &diff, &error));
        char *regression = lc_find_regression(&diff, LC_BY_LINE, percent);
        count += regression != NULL;
        free(regression);
        lc_diff_free(&diff);
        lc_join_free(join);
        lc_profile_free(old);
        lc_profile_free(new);
    }
    return count;
}

static const struct {
    recorder *record;
    const char *metric;
} sampled[] = {
    {record_cpu, NULL},  {record_folded, NULL},         {record_uneven, NULL},
    {record_heap, NULL}, {record_heap, "leaked-bytes"},
};

TEST(equal_programs_rarely_fail_even_with_no_allowance) {
    program many = {200, 5e8, 1e6, 1}, brief = {5, 4e6, 1e6, 1};
    for (size_t i = 0; i < LC_COUNT_OF(sampled); i++) {
        assert_true(failures(sampled[i].record, sampled[i].metric, many, many, 0) <= MOST_FALSE_ALARMS);
        assert_true(failures(sampled[i].record, sampled[i].metric, brief, brief, 0) <= MOST_FALSE_ALARMS);
    }
}

TEST(another_rate_is_no_change) {
    program slow = {100, 1e8, 4e6, 1}, fast = {100, 1e8, 1e5, 1};
    assert_true(failures(record_cpu, NULL, slow, fast, 0) <= MOST_FALSE_ALARMS);
    assert_true(failures(record_cpu, NULL, fast, slow, 0) <= MOST_FALSE_ALARMS);
}

/* Row 2 is 7% of the total, and grows by 15% of it. */
TEST(a_regression_fails_unless_it_is_allowed) {
    program before = {50, 1e9, 1e6, 1}, after = {50, 1e9, 1e6, 3};
    for (size_t i = 0; i < LC_COUNT_OF(sampled); i++)
        assert_true(failures(sampled[i].record, sampled[i].metric, before, after, 5) >= TRIALS * 95 / 100);
    assert_int_equal(failures(record_cpu, NULL, before, after, 30), 0);
    assert_int_equal(failures(record_cpu, NULL, after, before, 5), 0);
}

TEST(what_was_not_sampled_has_no_noise) {
    program before = {3, 3e9, 1e6, 1}, barely = {3, 3e9, 1e6, 1.000001}, doubled = {3, 3e9, 1e6, 2};
    assert_int_equal(failures(record_exactly, NULL, before, before, 0), 0);
    assert_int_equal(failures(record_exactly, NULL, before, barely, 0), TRIALS);
    assert_int_equal(failures(record_one_block, NULL, before, barely, 0), TRIALS);
    assert_int_equal(failures(record_one_wait, NULL, before, barely, 0), 0);
    assert_int_equal(failures(record_one_wait, NULL, before, doubled, 0), TRIALS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_programs_rarely_fail_even_with_no_allowance),
        cmocka_unit_test(another_rate_is_no_change),
        cmocka_unit_test(a_regression_fails_unless_it_is_allowed),
        cmocka_unit_test(what_was_not_sampled_has_no_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
