/* A thread that waits in OpenMP, BLAS or MPI spins for a while and then sleeps, often in one and the same function.
   Causes go by stacks, so the stack of such a sleep gets one more frame, which stands for it. */
#ifndef LC_RECORD_BUILD_METRICS_SLEEPS_H
#define LC_RECORD_BUILD_METRICS_SLEEPS_H

#include "query/causes/classifier.h"

/* Zeroed to start with. */
typedef struct {
    lc_classifier *classifier; /* NULL until it is needed */
    lc_map marked;             /* by stack: the result */
} lc_sleeps;

/* The stack of a thread that is blocked, or on its way into or out of that, with that frame if it would otherwise read
 * as busy waiting. */
lc_stack_id lc_mark_sleep(lc_sleeps *sleeps, lc_profile *profile, lc_stack_id stack);
void lc_sleeps_free(lc_sleeps *sleeps);

#endif
