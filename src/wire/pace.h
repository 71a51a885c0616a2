/* How the perf event and the kernel's tick divide a thread's samples between them. The recorder and the agent must
   agree on it. */
#ifndef LC_WIRE_PACE_H
#define LC_WIRE_PACE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "os/clock.h"

/* The recorder closes the event of a thread that has sent no sample for this long. */
#define LC_LONGEST_PERF_SILENCE (2 * LC_SECOND)

/* A thread's slot is the one numbered as the recorder's descriptor of its event, which each signal carries. */
typedef struct {
    _Atomic int64_t interval;  /* that the event has now */
    _Atomic int64_t call_time; /* ns in system calls that the ticks cannot place, for the recorder to take */
    _Atomic bool can_trace;    /* the recorder can place it */
} lc_perf_slot;

/* Without perf, the agent asks the recorder to sample a thread that keeps step with the ticks, and stops sampling it
   once that is taken on. Both fields are an lc_thread_key, or 0. */
typedef struct {
    _Atomic uint64_t asked, taken;
} lc_handover_slot;

enum { LC_PERF_SLOTS = 4096, LC_HANDOVER_SLOTS = 256 };

typedef struct {
    /* For the notes, in ns. */
    _Atomic int64_t time_in_step;        /* of threads that kept step with the ticks, with no remedy */
    _Atomic int64_t unplaced_time;       /* in the kernel, and in no sample */
    _Atomic int64_t time_in_dense_calls; /* shared among calls that were too many to time well */
    lc_perf_slot slots[LC_PERF_SLOTS];
    lc_handover_slot handovers[LC_HANDOVER_SLOTS];
} lc_pace;

static inline uint64_t lc_thread_key(uint32_t pid, uint32_t tid) {
    return (uint64_t)pid << 32 | tid;
}

static inline lc_handover_slot *lc_handover_slot_of(lc_pace *pace, uint32_t tid) {
    return &pace->handovers[tid % LC_HANDOVER_SLOTS];
}

/* The time between perf's signals, for one sample every `period` in all. A tick interrupts the thread whether or not it
   is sampled, so it is the cheaper signal, and supplies up to half of the samples. */
static inline int64_t lc_perf_interval(int64_t period, int64_t tick) {
    if (period > tick) return period;
    return 2 * period >= tick ? 2 * period : period * tick / (tick - period);
}

/* An interval whose rate is within a fifth of the mean's, by `random`. One that is drawn anew now and then keeps step
   with no loop of the program's. */
static inline int64_t lc_random_interval(int64_t mean, uint64_t random) {
    enum { STEPS = 1 << 16 };
    return (int64_t)((double)mean / (0.8 + 0.4 * (double)(random % STEPS) / STEPS));
}

#endif
