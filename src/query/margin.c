#include "query/margin.h"

#include <math.h>
#include <string.h>

#include "query/diff/noise.h"
#include "query/metric.h"

#define STANDARD_ERRORS 1.96
/* Few samples understate their own spread: none at all would have none. Agresti and Coull's remedy is to reckon with
   two more samples inside the row, and two more outside it. */
#define ADDED_SAMPLES 2

static double *hidden_factors(const lc_samples *samples, lc_metric_id metric) {
    if (!samples->squares[metric]) return NULL;
    double *factors = lc_alloc(LC_SQUARE_BUCKETS, sizeof *factors);
    for (size_t row = 0; row < samples->count; row++)
        factors[lc_bucket_of(samples->stacks[row])] +=
            lc_square_sum(samples->weights[metric][row], samples->counts[row]);
    for (size_t i = 0; i < LC_SQUARE_BUCKETS; i++)
        factors[i] = factors[i] > 0 ? fmax(samples->squares[metric][i] / factors[i], 1) : 1;
    return factors;
}

lc_variances lc_find_variances(const lc_profile *profile, const double *weights) {
    lc_metric_id metric = 0, counts;
    while (metric < profile->metrics.count && profile->samples.weights[metric] != weights) metric++;
    if (!weights || metric == profile->metrics.count) return (lc_variances){.is_exact = true};
    const lc_metric *of = &profile->metrics.items[metric];
    /* The common case needs no column as long as the samples. */
    if (lc_measure_named(lc_profile_text(profile, of->name)) == LC_MEASURE_CPU && !(of->flags & LC_METRIC_EXACT) &&
        strcmp(lc_profile_text(profile, of->unit), "samples") != 0 &&
        !lc_profile_find_metric(profile, "samples", &counts))
        return (lc_variances){.by_bucket = hidden_factors(&profile->samples, metric)};
    double *by_row = lc_sample_variances(profile, metric);
    return (lc_variances){.is_exact = !by_row, .by_row = by_row};
}

void lc_variances_free(lc_variances *variances) {
    free(variances->by_row);
    free(variances->by_bucket);
}

static double weight_in(lc_cost cost) {
    return cost.value != 0 ? fabs(cost.variance / cost.value) : 0;
}

double lc_typical_weight(const lc_sampling *sampling) {
    return sampling->is_exact ? 0 : weight_in(sampling->whole);
}

/* A row of large allocations, each certain to be seen, has a value and no variance. */
static double padded_variance(const lc_sampling *sampling, lc_cost cost) {
    double weight = cost.value != 0 ? weight_in(cost) : 0;
    if (sampling->whole_is_known || cost.value == 0) weight = fmax(weight, lc_typical_weight(sampling));
    return fabs(cost.variance) + ADDED_SAMPLES * weight * weight;
}

double lc_margin_of(const lc_sampling *sampling, lc_cost cost) {
    if (sampling->is_exact) return NAN;
    double inside = padded_variance(sampling, cost);
    if (!sampling->whole_is_known || !(sampling->whole.value > 0)) return STANDARD_ERRORS * sqrt(inside);
    lc_cost rest = {fmax(sampling->whole.value - cost.value, 0), 0, fmax(sampling->whole.variance - cost.variance, 0)};
    double weight = lc_typical_weight(sampling), outside = rest.variance + ADDED_SAMPLES * weight * weight;
    double share = (cost.value + ADDED_SAMPLES * weight) / (cost.value + rest.value + 2 * ADDED_SAMPLES * weight);
    return STANDARD_ERRORS * sqrt(inside * (1 - share) * (1 - share) + outside * share * share);
}

double lc_typical_margin(const lc_sampling *sampling, double value) {
    return lc_margin_of(sampling, (lc_cost){fabs(value), 0, fabs(value) * lc_typical_weight(sampling)});
}

bool lc_can_tell_apart(const lc_sampling *sampling, lc_cost a, lc_cost b) {
    return sampling->is_exact || fabs(a.value - b.value) >= STANDARD_ERRORS * sqrt(fabs(a.variance) + fabs(b.variance));
}
