/* Statistics that a few wild values do not move, such as a first call that had to be compiled. */
#ifndef LC_QUERY_SPANS_GROWTH_H
#define LC_QUERY_SPANS_GROWTH_H

#include <stddef.h>

/* The least value that this share of the values does not exceed. It reorders them, and there must be one. */
double lc_quantile(double *values, size_t count, double share);
/* Likewise; of an even count, the mean of the middle two. */
double lc_median(double *values, size_t count);

typedef struct {
    double size, time;
} lc_point;

typedef enum {
    LC_GROWTH_UNKNOWN, /* too few points, or sizes too much alike */
    LC_GROWTH_NOISY,   /* size explains little of the time */
    LC_GROWTH_FITTED,
} lc_growth_verdict;

/* time = factor * size^exponent */
typedef struct {
    lc_growth_verdict verdict;
    double factor, exponent;
} lc_power_law;

lc_power_law lc_fit_growth(const lc_point *points, size_t count);

#endif
