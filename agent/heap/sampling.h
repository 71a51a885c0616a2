/* Which allocations are sampled. All that an unsampled one costs is a subtraction from its thread's countdown. */
#ifndef LC_AGENT_HEAP_SAMPLING_H
#define LC_AGENT_HEAP_SAMPLING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/support/compiler.h"
#include "agent/support/probe.h"
#include "wire/session.h"

/* One for each thread and source of allocations. It starts zeroed. */
typedef struct {
    int64_t bytes_left; /* up to and including the next chosen byte */
    uint64_t interval;  /* that `bytes_left` was drawn with */
    uint64_t random;
    uint32_t recording; /* in which it was drawn */
} lc_countdown;

/* For a new recording. The settings are copied, so that the hooks need no session. */
void lc_heap_sampling_begin(const lc_allocation_settings *wanted);
void lc_heap_sampling_end(void);
/* In a child of fork, once its ledger is fit for use. */
void lc_heap_sampling_resume(void);

/* The kernel zeroes this page in a child, however it was forked, so no hook there uses the parent's ledger. */
typedef struct {
    _Alignas(LC_PAGE) _Atomic uint32_t recording; /* a number for each recording of allocations; 0 between them */
    bool is_exact;
} lc_heap_sampling_state;

extern lc_heap_sampling_state lc_heap_sampling __attribute__((visibility("hidden")));

/* One that was drawn for another recording says nothing about this one. */
static inline bool lc_countdown_is_stale(const lc_countdown *countdown) {
    return countdown->recording != atomic_load_explicit(&lc_heap_sampling.recording, memory_order_relaxed);
}

/* Counts an allocation that has succeeded. If this is true, call lc_countdown_ran_out. */
static inline bool lc_countdown_spend(lc_countdown *countdown, size_t size) {
    countdown->bytes_left -= (int64_t)(size ? size : 1);
    return LC_UNLIKELY(countdown->bytes_left <= 0 || lc_countdown_is_stale(countdown));
}

/* Starts the next countdown. Returns the probability that this allocation had of being sampled, or 0 if it is not. */
double lc_countdown_ran_out(lc_countdown *countdown, size_t size);

#endif
