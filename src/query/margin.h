/* How far sampling alone can have moved a cost from its true value. */
#ifndef LC_QUERY_MARGIN_H
#define LC_QUERY_MARGIN_H

#include "query/cost.h"
#include "query/filter/sample_scope.h"

/* What each row of the samples adds to the variance of a sum. It borrows the samples. */
typedef struct {
    bool is_exact;
    double *by_row;    /* NULL where a weight and a count are enough to tell */
    double *by_bucket; /* for totals: the factor that folding unequal weights has hidden; or NULL */
} lc_variances;

lc_variances lc_find_variances(const lc_profile *profile, const double *weights);
void lc_variances_free(lc_variances *variances);

static inline double lc_variance_of(const lc_variances *variances, const lc_samples *samples, const double *weights,
                                    size_t row) {
    if (variances->is_exact) return 0;
    if (variances->by_row) return variances->by_row[row];
    double square = lc_square_sum(weights[row], samples->counts[row]);
    return variances->by_bucket ? square * variances->by_bucket[lc_bucket_of(samples->stacks[row])] : square;
}

/* What the margins of one metric have in common. */
typedef struct {
    bool is_exact;
    bool whole_is_known; /* as CPU time is, so that what one row gains by chance the others lose */
    lc_cost whole;       /* of all samples in the time asked for, whatever the other filters */
} lc_sampling;

/* Half the width of the cost's 95% interval, or NAN if the metric is exact. */
double lc_margin_of(const lc_sampling *sampling, lc_cost cost);
/* The same for a value whose samples are taken to weigh what the others do. */
double lc_typical_margin(const lc_sampling *sampling, double value);
/* The weight that one sample typically has, or 0 if the metric is exact. */
double lc_typical_weight(const lc_sampling *sampling);

/* Whether two costs that share no sample differ by more than chance would, 19 times in 20. */
bool lc_can_tell_apart(const lc_sampling *sampling, lc_cost a, lc_cost b);

#endif
