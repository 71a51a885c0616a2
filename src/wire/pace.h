/* How the perf event and the kernel's tick divide a thread's samples between them. The recorder and the agent must
   agree on it. */
#ifndef LC_WIRE_PACE_H
#define LC_WIRE_PACE_H

#include <stdint.h>

/* The time between perf's signals, for one sample every `period` in all. A tick interrupts the thread whether or not it
   is sampled, so it is the cheaper signal, and supplies up to half of the samples. */
static inline int64_t lc_perf_interval(int64_t period, int64_t tick) {
    if (period > tick) return period;
    return 2 * period >= tick ? 2 * period : period * tick / (tick - period);
}

#endif
