#include "record/build/stalls/subnormal_cost.h"

#include <float.h>

#include "base/memory.h"
#include "os/clock.h"

enum { TRIES = 4, MULTIPLICATIONS = 256, SLOW = 3 };

/* The quickest try is the one that nothing interrupted. */
static int64_t time_to_multiply(double start) {
    int64_t least = INT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        volatile double value = start;
        int64_t began = lc_now();
        for (int i = 0; i < MULTIPLICATIONS; i++) value *= 1.0000001;
        int64_t taken = lc_now() - began;
        least = LC_MIN(least, taken);
    }
    return least;
}

bool lc_subnormals_are_slow(void) {
    return time_to_multiply(DBL_MIN / 16) > SLOW * time_to_multiply(1);
}
