/* What `free` can tell about a block without a lock. Signal-safe. */
#ifndef LC_AGENT_HEAP_BLOCK_FILTER_H
#define LC_AGENT_HEAP_BLOCK_FILTER_H

#include "arch/arch.h"

#include LC_ARCH_HEADER(atomics.h)

enum { LC_MARK_BITS = 16 };

typedef struct {
    /* The address of a live block that is counted in no live size yet, or 0. Most blocks are freed before the next one
       comes, and then need never be. Whoever clears this word has taken the block: `free`, or the ledger to file it.
       Only a process with one thread sets it, since blocks of several threads could add up to a peak unseen. */
    _Alignas(64) _Atomic uint64_t deferred;
    uint64_t deferred_site_and_bytes; /* as in lc_site_entry */
    /* How many filed blocks have each hash. One that has reached its largest value stays there. */
    _Alignas(64) _Atomic uint8_t marks[1 << LC_MARK_BITS];
} lc_block_filter;

extern lc_block_filter lc_live_blocks __attribute__((visibility("hidden")));

/* Blocks that lie together have their marks together, in the cache. */
static inline _Atomic uint8_t *lc_mark_of(uintptr_t address) {
    return &lc_live_blocks.marks[(address >> 4 ^ address >> (4 + LC_MARK_BITS)) % (1 << LC_MARK_BITS)];
}

static inline bool lc_is_deferred(const void *block) {
    return atomic_load_explicit(&lc_live_blocks.deferred, memory_order_acquire) == (uintptr_t)block;
}

/* A block is marked before it stops being deferred, so ask in that order. */
static inline bool lc_may_be_in_table(const void *block) {
    return LC_UNLIKELY(atomic_load_explicit(lc_mark_of((uintptr_t)block), memory_order_relaxed));
}

/* For a block that is about to be freed: whether the ledger must be told. A deferred block's address may be filed too,
   if the last block there was freed in some way that has no hook. */
static inline bool lc_free_needs_ledger(const void *block) {
    if (LC_UNLIKELY(lc_is_deferred(block))) {
        if (!block) return false;
        lc_clear_if_equal(&lc_live_blocks.deferred, (uintptr_t)block);
    }
    return lc_may_be_in_table(block);
}

#endif
