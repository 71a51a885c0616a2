/* What `free` can tell about a block without a lock. Signal-safe. */
#ifndef LC_AGENT_HEAP_PRESENCE_H
#define LC_AGENT_HEAP_PRESENCE_H

#include "agent/x86_64/exchange.h"

enum { LC_MARK_BITS = 16 };

typedef struct {
    /* The address of a live block that is counted in no live size yet, or 0. Most blocks are freed before the next one
       comes, and then need never be. Whoever clears this word has taken the block: `free`, or the ledger to file it.
       Only a process with one thread sets it, since blocks of several threads could add up to a peak unseen. */
    _Alignas(64) _Atomic uint64_t fleeting;
    uint64_t fleeting_site_and_bytes; /* as in lc_entry */
    /* How many filed blocks have each hash. One that has reached its largest value stays there. */
    _Alignas(64) _Atomic uint8_t marks[1 << LC_MARK_BITS];
} lc_block_presence;

extern lc_block_presence lc_presence __attribute__((visibility("hidden")));

/* Blocks that lie together have their marks together, in the cache. */
static inline _Atomic uint8_t *lc_mark_of(uintptr_t address) {
    return &lc_presence.marks[(address >> 4 ^ address >> (4 + LC_MARK_BITS)) % (1 << LC_MARK_BITS)];
}

static inline bool lc_is_fleeting(const void *block) {
    return atomic_load_explicit(&lc_presence.fleeting, memory_order_acquire) == (uintptr_t)block;
}

/* A block is marked before it stops being fleeting, so ask in that order. */
static inline bool lc_may_be_filed(const void *block) {
    return LC_RARELY(atomic_load_explicit(lc_mark_of((uintptr_t)block), memory_order_relaxed));
}

/* For a block that is about to be freed: whether the ledger must be told. A fleeting block's address may be filed too,
   if the last block there was freed in some way that has no hook. */
static inline bool lc_ending_needs_ledger(const void *block) {
    if (LC_RARELY(lc_is_fleeting(block))) {
        if (!block) return false;
        lc_clear_if_equal(&lc_presence.fleeting, (uintptr_t)block);
    }
    return lc_may_be_filed(block);
}

#endif
