/* How far sampling alone can move a cost, and whether a change goes beyond that. */
#ifndef LC_QUERY_DIFF_NOISE_H
#define LC_QUERY_DIFF_NOISE_H

#include "model/profile.h"

/* The chance that any of a family of changes is called significant, when nothing has changed. */
#define LC_FALSE_ALARMS 0.002

/* False if every event was counted. */
bool lc_is_sampled(const lc_profile *profile, lc_metric_id metric);

/* For each row of the samples, what it adds to the variance of a sum. NULL if the metric is exact. The caller frees
   it. */
double *lc_sample_variances(const lc_profile *profile, lc_metric_id metric);

/* A cost, as a Poisson count of steps. An exact one has the step 0. */
typedef struct {
    double value, step;
} lc_estimate;

/* The chance that two estimates of one cost lie at least this far apart. */
double lc_chance_of_gap(lc_estimate a, lc_estimate b);

#endif
