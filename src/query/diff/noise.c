#include "query/diff/noise.h"

#include <math.h>
#include <string.h>

#include "query/metric.h"

/* Sums of equal weights in another order differ by this share at most. */
#define ROUNDING 1e-9
/* Blocked threads are looked at every second period on average, and random gaps double the variance. */
enum { WAIT_STEP_PERIODS = 4 };

static const double *column_named(const lc_profile *profile, const char *name) {
    lc_metric_id id;
    return lc_profile_find_metric(profile, name, &id) ? profile->samples.weights[id] : NULL;
}

/* An allocation that had the chance p stands for 1/p of its kind, so the count tells p. A large one is certain to be
   seen, and adds no noise. Rows of leaks and peaks count nothing, and take the step of their stack's allocations. */
static void weigh_allocations(const lc_profile *profile, const double *weights, bool is_balance, double *variances) {
    const lc_samples *samples = &profile->samples;
    const double *counts = column_named(profile, "alloc-count");
    const double *sizes = is_balance ? column_named(profile, "alloc-bytes") : weights;
    struct {
        double size, variance;
    } *stacks = lc_alloc(profile->stacks.count, sizeof *stacks);
    for (size_t row = 0; sizes && row < samples->count; row++) {
        double seen = LC_MAX(samples->counts[row], 1U), chance = counts && counts[row] > 0 ? seen / counts[row] : 0;
        variances[row] = sizes[row] * sizes[row] / seen * fmax(1 - chance, 0);
        stacks[samples->stacks[row]].size += sizes[row];
        stacks[samples->stacks[row]].variance += variances[row];
    }
    for (size_t row = 0; is_balance && row < samples->count; row++) {
        lc_stack_id stack = samples->stacks[row];
        variances[row] = stacks[stack].size > 0 ? weights[row] * stacks[stack].variance / stacks[stack].size : 0;
    }
    free(stacks);
}

/* A wait is timed, so one long wait is as sure as the many samples that would have covered it. */
static void weigh_samples(const lc_profile *profile, const double *weights, lc_measure measure, double *variances) {
    const double *counts = column_named(profile, "samples"), *running = column_named(profile, "cpu");
    bool times_waits =
        (measure == LC_MEASURE_WALL || (measure == LC_MEASURE_ELAPSED && column_named(profile, "wall"))) &&
        profile->info.asked_rate;
    for (size_t row = 0; row < profile->samples.count; row++) {
        double seen = counts && counts[row] > 0 ? counts[row] : LC_MAX(profile->samples.counts[row], 1U);
        double step = fabs(weights[row]) / seen;
        if (times_waits && (!running || running[row] == 0))
            step = fmin(step, WAIT_STEP_PERIODS * 1e9 / profile->info.asked_rate);
        variances[row] = fabs(weights[row]) * step;
    }
}

bool lc_is_sampled(const lc_profile *profile, lc_metric_id metric) {
    if (metric >= profile->metrics.count) return false;
    const lc_metric *of = &profile->metrics.items[metric];
    bool is_memory = lc_measure_words_for(lc_measure_named(lc_profile_text(profile, of->name)))->phrase != NULL;
    return !(of->flags & LC_METRIC_EXACT) && (!is_memory || of->flags & LC_METRIC_ESTIMATED);
}

double *lc_sample_variances(const lc_profile *profile, lc_metric_id metric) {
    if (!lc_is_sampled(profile, metric)) return NULL;
    const double *weights = profile->samples.weights[metric];
    const lc_metric *of = &profile->metrics.items[metric];
    lc_measure measure = lc_measure_named(lc_profile_text(profile, of->name));
    bool is_memory = lc_measure_words_for(measure)->phrase != NULL;
    double *variances = lc_alloc(profile->samples.count + 1, sizeof *variances);
    if (!weights) return variances;
    if (is_memory)
        weigh_allocations(profile, weights, lc_is_balance(measure), variances);
    else if (strcmp(lc_profile_text(profile, of->unit), "samples") == 0)
        memcpy(variances, weights, profile->samples.count * sizeof *weights);
    else
        weigh_samples(profile, weights, measure, variances);
    return variances;
}

static double deviance(lc_estimate seen, double mean) {
    if (seen.step == 0) return 0;
    if (mean == 0) return INFINITY;
    return 2 * ((seen.value > 0 ? seen.value * log(seen.value / mean) : 0) - seen.value + mean) / seen.step;
}

/* The likelihood ratio, which unlike a difference over its error holds for few samples and for unequal rates. Each
   side first gives up half a step, because counts are whole. */
double lc_chance_of_gap(lc_estimate a, lc_estimate b) {
    lc_estimate low = a.value < b.value ? a : b, high = a.value < b.value ? b : a;
    low.value += low.step / 2;
    high.value -= high.step / 2;
    double gap = high.value - low.value, steps = low.step + high.step;
    if (!(gap > ROUNDING * fabs(high.value))) return 1;
    if (steps == 0) return 0;
    /* A heap that shrank is no count. */
    if (low.value < 0) return erfc(gap / sqrt(2 * (fabs(low.value) * low.step + fabs(high.value) * high.step)));
    double mean = (low.value * high.step + high.value * low.step) / steps;
    return erfc(sqrt(fmax(deviance(low, mean) + deviance(high, mean), 0) / 2));
}
