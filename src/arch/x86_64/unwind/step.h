/* One step of a walk, from a frame to its caller. Signal-safe. */
#ifndef LC_ARCH_X86_64_UNWIND_STEP_H
#define LC_ARCH_X86_64_UNWIND_STEP_H

#include "unwind/cache.h"

typedef struct {
    lc_unwind_target *target;
    lc_cache_view cache;
    bool is_careful; /* it has met a frame that may need more registers than rbp */
} lc_unwinder;

typedef struct {
    lc_registers registers;
    lc_rule rule;
    bool interrupted; /* rip is the next instruction to run, and no return address */
} lc_unwind_frame;

static inline uint64_t lc_unwind_address(const lc_unwind_frame *frame) {
    return frame->registers.value[LC_RIP] - !frame->interrupted;
}

/* From the cache, or else derived and cached. */
lc_rule lc_unwind_rule(const lc_unwinder *walk, uint64_t pc, bool interrupted);

/* Finds the caller that `rule` gives, with its own rule. That is LC_RULE_NONE if the return address is not credible. */
bool lc_step(const lc_unwinder *walk, const lc_unwind_frame *frame, lc_rule rule, lc_unwind_frame *caller);

/* The fast path: steps for as long as the rules are cached and plain, and the stack is in the window. Writes the
   address of each frame that it comes to, from index `first` on, and gives the index after the last. */
uint32_t lc_step_while_cached(lc_unwinder *walk, lc_unwind_frame *frame, uint64_t *frames, uint32_t first,
                              uint32_t capacity);

#endif
