#include "agent/heap/poisson.h"

#define LOG_OF_2 0.6931471805599453

enum { SERIES_TERMS = 8, HALVINGS = 8, CERTAIN_AT_INTERVALS = 32 };

/* Of a fraction of 2^64. */
static double negative_log(uint64_t fraction) {
    int zeros = __builtin_clzll(fraction | 1);
    double mantissa = (double)((fraction | 1) << zeros) * 0x1p-63;
    double ratio = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int term = SERIES_TERMS - 1; term >= 0; term--) sum = sum * ratio * ratio + 1.0 / (2 * term + 1);
    return (zeros + 1) * LOG_OF_2 - 2 * ratio * sum;
}

int64_t lc_next_gap(uint64_t random, uint64_t interval) {
    return interval <= 1 ? 1 : (int64_t)(negative_log(random) * (double)interval) + 1;
}

/* 1 - exp(-x): the series for a small part of x, and then the probability of either of two such parts, again and again.
 */
double lc_sampling_probability(uint64_t size, uint64_t interval) {
    if (interval <= 1 || size / CERTAIN_AT_INTERVALS >= interval) return 1;
    double part = (double)(size ? size : 1) / (double)interval / (1 << HALVINGS);
    double probability = part * (1 - part / 2 * (1 - part / 3 * (1 - part / 4 * (1 - part / 5))));
    for (int i = 0; i < HALVINGS; i++) probability *= 2 - probability;
    return probability;
}
