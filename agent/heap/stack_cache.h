/* Knowing a stack again without walking it. A thread remembers where the return addresses of its recent stacks lay.
   If they all lie there still, the stack is the same, which a few independent loads can tell. Signal-safe. */
#ifndef LC_AGENT_HEAP_STACK_CACHE_H
#define LC_AGENT_HEAP_STACK_CACHE_H

#include <stdint.h>

#include "agent/support/compiler.h"

enum {
    LC_STACK_CACHE_SET_BITS = 6,
    LC_STACK_CACHE_SETS = 1 << LC_STACK_CACHE_SET_BITS,
    LC_STACK_CACHE_WAYS = 4,
    LC_STACK_CACHE_FRAMES = 96
};
enum { LC_STACK_CACHE_FIRST_RETURNS = 1024 };

/* A stack's identity, beside its return addresses. */
typedef struct {
    const uint64_t *base; /* where the return address of the function that asks lies */
    uint64_t caller;      /* that return address */
    uint64_t setting;     /* a hash of whatever else the answer depends on */
} lc_stack_cache_key;

typedef struct {
    const uint64_t *place;
    uint64_t address;
} lc_stack_cache_return;

typedef struct {
    lc_stack_cache_key key;
    const lc_stack_cache_return *returns;
} lc_stack_cache_way;

/* Zeroed while it is empty. Its pages are touched only as they are used. */
typedef struct {
    lc_stack_cache_way ways[LC_STACK_CACHE_SETS][LC_STACK_CACHE_WAYS];
    uint8_t next_way[LC_STACK_CACHE_SETS];
    uint64_t zero;
    /* After a stack's last return address comes one whose place is `zero`, and whose `address` is the answer.
       The first stacks lie one after another. A thread that has more gets a mapping, with a place for each way. */
    lc_stack_cache_return (*by_way)[LC_STACK_CACHE_WAYS][LC_STACK_CACHE_FRAMES + 1];
    uint32_t first_returns_used;
    lc_stack_cache_return first_returns[LC_STACK_CACHE_FIRST_RETURNS];
} lc_stack_cache;

static inline uint32_t lc_stack_cache_set(lc_stack_cache_key key) {
    return (uint32_t)((uintptr_t)key.base ^ key.caller) * 0x9e3779b9U >> (32 - LC_STACK_CACHE_SET_BITS);
}

/* From the inside out, so that each frame that is found vouches for the memory of the next. */
static inline const lc_stack_cache_return *lc_first_missing_return(const lc_stack_cache_return *returns) {
    for (;; returns += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            if (LC_UNLIKELY(*returns[i].place != returns[i].address)) return &returns[i];
    }
}

/* The answer that was kept for the caller's stack, or 0. */
static inline uint32_t lc_stack_cache_find(const lc_stack_cache *cache, lc_stack_cache_key key) {
    for (const lc_stack_cache_way *way = cache->ways[lc_stack_cache_set(key)], *last = way + LC_STACK_CACHE_WAYS;
         way < last; way++) {
        if (LC_UNLIKELY(way->key.caller != key.caller) || LC_UNLIKELY(way->key.base != key.base) ||
            LC_UNLIKELY(way->key.setting != key.setting))
            continue;
        const lc_stack_cache_return *missing = lc_first_missing_return(way->returns);
        if (LC_LIKELY(missing->place == &cache->zero)) return (uint32_t)missing->address;
    }
    return 0;
}

/* Keeps an answer other than 0 for a stack that has just been walked, unless it is too deep or is not made of plain
 * calls. */
void lc_stack_cache_keep(lc_stack_cache *cache, lc_stack_cache_key key, const uint64_t *frames,
                         const uint64_t *stack_pointers, uint32_t count, uint32_t answer);

#endif
