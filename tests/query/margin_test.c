/* Simulated recordings, whose truth is known, against the margins that they are given. */
#include "query/margin.h"

#include <math.h>

#include "support/unit.h"
#include "view/top.h"
#include "view/wording/units.h"

enum { RUNS = 400, LINES = 3 };

static double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

typedef struct {
    lc_profile *profile;
    lc_stack_id lines[LINES];
} simulation;

static simulation start(const char *metric, const char *unit, uint32_t flags, bool totals_only) {
    simulation run = {.profile = lc_profile_new()};
    run.profile->samples.totals_only = totals_only;
    lc_profile_add_metric(run.profile, metric, unit, &(lc_metric_id){0});
    run.profile->metrics.items[0].flags = flags;
    for (uint32_t i = 0; i < LINES; i++) {
        lc_frame frame = {.file = lc_profile_intern(run.profile, "/a.c"), .line = i + 1};
        run.lines[i] = lc_profile_add_stack(run.profile, 0, lc_profile_add_frame(run.profile, frame));
    }
    return run;
}

typedef struct {
    double self[LINES], margin[LINES];
    size_t tied;
} result;

static result finish(simulation *run) {
    lc_selection selection;
    lc_error error;
    assert_true(lc_select(run->profile, &(lc_query){0}, &selection, &error));
    lc_top_view view = lc_view_top(&selection, LC_BY_LINE, (lc_order){0}, 0);
    result found = {.tied = view.tied};
    for (size_t i = 0; i < view.rows.count; i++) {
        found.self[view.rows.items[i].label.line - 1] = view.rows.items[i].self.value;
        found.margin[view.rows.items[i].label.line - 1] = view.rows.items[i].margin;
    }
    lc_top_view_free(&view);
    lc_selection_free(&selection);
    lc_profile_free(run->profile);
    return found;
}

/* Weights are exponential, which doubles the variance, and add up to the run's time. */
static result sample_time(const double shares[LINES], double whole, bool totals_only, uint64_t *state) {
    simulation run = start("cpu", "ns", 0, totals_only);
    for (double left = whole; left > 0;) {
        double weight = fmin(-log(uniform(state)), left), draw = uniform(state);
        size_t line = draw < shares[0] ? 0 : draw < shares[0] + shares[1] ? 1 : 2;
        lc_samples_add(&run.profile->samples, (lc_sample){.stack = run.lines[line], .count = 1},
                       &(lc_weight){0, weight}, 1);
        left -= weight;
    }
    return finish(&run);
}

static void assert_coverage(const int covered[LINES]) {
    for (size_t i = 0; i < LINES; i++) assert_in_range(covered[i], RUNS * 91 / 100, RUNS * 985 / 1000);
}

TEST(nineteen_intervals_in_twenty_hold_the_true_time_whether_or_not_samples_are_folded) {
    static const double shares[LINES] = {0.8, 0.15, 0.05}, wholes[] = {300, 2000};
    uint64_t seed = 1;
    for (size_t kind = 0; kind < 2 * LC_COUNT_OF(wholes); kind++) {
        int covered[LINES] = {0};
        for (int run = 0; run < RUNS; run++) {
            result found = sample_time(shares, wholes[kind / 2], kind % 2, &seed);
            for (size_t i = 0; i < LINES; i++)
                covered[i] += fabs(found.self[i] - shares[i] * wholes[kind / 2]) <= found.margin[i];
        }
        assert_coverage(covered);
    }
}

TEST(sampled_allocations_are_covered_too) {
    static const double sizes[LINES] = {16, 300, 1500}, counts[LINES] = {2500, 400, 60}, interval = 1000;
    uint64_t seed = 2;
    int covered[LINES] = {0};
    for (int i = 0; i < RUNS; i++) {
        simulation run = start("alloc-bytes", "bytes", LC_METRIC_ESTIMATED, true);
        lc_profile_add_metric(run.profile, "alloc-count", "count", &(lc_metric_id){0});
        for (size_t line = 0; line < LINES; line++) {
            double chance = 1 - exp(-sizes[line] / interval);
            for (int n = 0; n < counts[line]; n++)
                if (uniform(&seed) < chance)
                    lc_samples_add(&run.profile->samples, (lc_sample){.stack = run.lines[line], .count = 1},
                                   (lc_weight[]){{0, sizes[line] / chance}, {1, 1 / chance}}, 2);
        }
        result found = finish(&run);
        for (size_t line = 0; line < LINES; line++)
            covered[line] += fabs(found.self[line] - sizes[line] * counts[line]) <= found.margin[line];
    }
    assert_coverage(covered);
}

TEST(equal_rows_are_called_tied_and_distant_ones_are_not) {
    uint64_t seed = 3;
    int equal = 0, distant = 0;
    for (int run = 0; run < RUNS; run++) {
        equal += sample_time((double[]){0.45, 0.45, 0.1}, 1000, true, &seed).tied == 2;
        distant += sample_time((double[]){0.6, 0.3, 0.1}, 1000, true, &seed).tied != 0;
    }
    assert_in_range(equal, RUNS * 91 / 100, RUNS * 985 / 1000);
    assert_int_equal(distant, 0);
}

TEST(an_exact_metric_has_no_margin_and_no_tie) {
    simulation run = start("gpu", "ns", LC_METRIC_EXACT, false);
    for (size_t i = 0; i < LINES; i++)
        lc_samples_add(&run.profile->samples, (lc_sample){.stack = run.lines[i], .count = 1}, &(lc_weight){0, 5}, 1);
    result found = finish(&run);
    assert_true(isnan(found.margin[0]) && !found.tied);
}

TEST(a_figure_ends_at_the_first_digit_that_its_margin_can_change) {
    assert_string_equal(lc_amount_within(1.384e9, 2e7, "ns", false).text, "1.38 s");
    assert_string_equal(lc_amount_within(1.384e9, 2e8, "ns", false).text, "1.4 s");
    assert_string_equal(lc_amount_within(90.7e6, 17e6, "ns", false).text, "90 ms");
    assert_string_equal(lc_amount_within(4.2e6, 12e6, "ns", false).text, "4 ms");
    assert_string_equal(lc_amount_within(997e6, 4e7, "ns", false).text, "1.00 s");
    assert_string_equal(lc_amount_within(5.51e6, 3e5, "bytes", true).text, "~5.5 MB");
    assert_string_equal(lc_amount_within(90.7e6, NAN, "ns", false).text, "90.7 ms");
    assert_string_equal(lc_share_within(42, 3, 1000).text, "4.2%");
    assert_string_equal(lc_share_within(42, 13, 1000).text, "4%");
    assert_string_equal(lc_share_within(1, 4, 300).text, "<1%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nineteen_intervals_in_twenty_hold_the_true_time_whether_or_not_samples_are_folded),
        cmocka_unit_test(sampled_allocations_are_covered_too),
        cmocka_unit_test(equal_rows_are_called_tied_and_distant_ones_are_not),
        cmocka_unit_test(an_exact_metric_has_no_margin_and_no_tie),
        cmocka_unit_test(a_figure_ends_at_the_first_digit_that_its_margin_can_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
