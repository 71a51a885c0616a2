/* The largest size that the heap has had, kept with no lock, and mostly with no write that other threads see.

   The room between the heap's size and its peak is either spare, or lent to a thread as credit. A thread allocates out
   of its credit and frees into it. One that finds too little there and too little spare first calls in all credit; only
   what is then still missing raises the peak. So every new peak is noticed, however many threads add up to it. The one
   error is credit that another thread is moving at that very moment, and credit is small. Signal-safe. */
#ifndef LC_AGENT_HEAP_PEAK_H
#define LC_AGENT_HEAP_PEAK_H

#include "arch/arch.h"

#include LC_ARCH_HEADER(atomics.h)

/* A block smaller than this may be left pending (agent/heap/blocks.h) if the credit covers it. */
enum { LC_LARGEST_PENDING = 4 << 10 };

/* One thread at a time may use it. It starts zeroed, and must last as long as the process. */
typedef struct {
    _Atomic int64_t bytes_and_one; /* 0 while the thread is not listed as having credit */
    _Atomic uint64_t pending;      /* the address of a block that it covers and is not yet reduced by, or 0 */
    uint32_t number;               /* from 1, or 0 before its first credit */
} lc_credit;

/* The peak, and the spare room. */
extern lc_word_pair lc_heap_room __attribute__((visibility("hidden")));

/* It only rises, so its value also tells one peak from the next. */
static inline int64_t lc_heap_peak(void) {
    return atomic_load_explicit(&lc_heap_room.first, memory_order_relaxed);
}

static inline int64_t lc_spare_room(void) {
    return atomic_load_explicit(&lc_heap_room.second, memory_order_relaxed);
}

static inline bool lc_credit_covers(const lc_credit *credit, uint64_t bytes) {
    return bytes < LC_LARGEST_PENDING && (int64_t)bytes < credit->bytes_and_one;
}

/* Counts another thread's pending block as live, for the thread with `own`. Returns its size, or 0 if it has gone. */
typedef int64_t lc_pending_counter(lc_credit *own, uint64_t address);

void lc_heap_grows(lc_credit *credit, int64_t bytes, lc_pending_counter *count_pending);
void lc_heap_shrinks(lc_credit *credit, int64_t bytes);
/* Back to an empty heap with no peak, once every credit has been zeroed. */
void lc_peak_forget(void);

#endif
