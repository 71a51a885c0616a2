/* Which allocations are sampled. All that an unsampled one costs is a subtraction from its thread's countdown. */
#ifndef LC_AGENT_HEAP_BUDGET_H
#define LC_AGENT_HEAP_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wire/session.h"

/* One for each thread and source of allocations. It starts zeroed. */
typedef struct {
    int64_t bytes_left; /* up to and including the next chosen byte */
    uint64_t interval;  /* that `bytes_left` was drawn with */
    uint64_t random;
    uint32_t recording; /* in which it was drawn */
} lc_countdown;

/* For a new recording. The settings are copied, so that the hooks need no session. */
void lc_budget_begin(const lc_allocation_settings *settings);
void lc_budget_end(void);

typedef struct {
    _Atomic uint32_t recording; /* a number for each recording of allocations; 0 between them */
    bool is_exact;
} lc_budget_state;

extern lc_budget_state lc_budget __attribute__((visibility("hidden")));

/* Counts an allocation that has succeeded. If this is true, call lc_countdown_ran_out. */
static inline bool lc_countdown_spend(lc_countdown *countdown, size_t size) {
    return __builtin_expect((countdown->bytes_left -= (int64_t)(size ? size : 1)) <= 0, 0);
}

/* Starts the next countdown. Returns the chance that this allocation had of being sampled, or 0 if it is not. */
double lc_countdown_ran_out(lc_countdown *countdown, size_t size);

#endif
