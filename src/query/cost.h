/* A sum of samples. */
#ifndef LC_QUERY_COST_H
#define LC_QUERY_COST_H

#include <stdint.h>

typedef struct {
    double value;
    uint64_t samples;
    double variance; /* of the value, if each sample had been taken or missed on its own */
} lc_cost;

static inline void lc_cost_add(lc_cost *sum, lc_cost more) {
    sum->value += more.value;
    sum->samples += more.samples;
    sum->variance += more.variance;
}

#endif
