/* Knowing a stack again without walking it. A thread remembers where the return addresses of its recent stacks lay.
   If they all lie there still, the stack is the same, which a few independent loads can tell. Signal-safe. */
#ifndef LC_AGENT_HEAP_MEMO_H
#define LC_AGENT_HEAP_MEMO_H

#include <stdint.h>

enum { LC_MEMO_SETS = 64, LC_MEMO_WAYS = 4, LC_MEMO_FRAMES = 96, LC_MEMO_ADDRESS_BITS = 48 };

/* A stack's identity, beside its return addresses. */
typedef struct {
    const uint64_t *base; /* an address in the frame of the function that asks */
    uint64_t setting;     /* a hash of whatever else the answer depends on */
} lc_memo_key;

/* Zeroed while it is empty. Its pages are touched only as they are used. */
typedef struct {
    struct {
        struct {
            lc_memo_key key;
            uint32_t answer, count;
        } ways[LC_MEMO_WAYS];
        uint32_t next_way;
    } sets[LC_MEMO_SETS];
    /* Each is a return address, with its distance in words from the base above it. */
    uint64_t returns[LC_MEMO_SETS][LC_MEMO_WAYS][LC_MEMO_FRAMES];
} lc_stack_memo;

static inline uint32_t lc_memo_set(lc_memo_key key) {
    return (uint32_t)(((uintptr_t)key.base ^ key.setting) * 0x9e3779b97f4a7c15U >> 32) % LC_MEMO_SETS;
}

/* The answer that was kept for the caller's stack, or 0. */
static inline uint32_t lc_memo_find(const lc_stack_memo *memo, lc_memo_key key) {
    uint32_t set = lc_memo_set(key);
    for (uint32_t way = 0; way < LC_MEMO_WAYS; way++) {
        if (memo->sets[set].ways[way].key.base != key.base || memo->sets[set].ways[way].key.setting != key.setting)
            continue;
        const uint64_t *each = memo->returns[set][way], *end = each + memo->sets[set].ways[way].count;
        /* From the inside out, so that each frame that is found vouches for the memory of the next. */
        while (each < end && key.base[*each >> LC_MEMO_ADDRESS_BITS] == *each % (UINT64_C(1) << LC_MEMO_ADDRESS_BITS))
            each++;
        if (each == end) return memo->sets[set].ways[way].answer;
    }
    return 0;
}

/* Keeps an answer for a stack that has just been walked, unless it is too deep or is not made of plain calls. */
void lc_memo_keep(lc_stack_memo *memo, lc_memo_key key, const uint64_t *frames, const uint64_t *stack_pointers,
                  uint32_t count, uint32_t answer);

#endif
