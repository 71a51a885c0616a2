#include "unwind/unwind.h"

#include "unwind/x86_64/caller.h"

/* A caller lies above its callee, unless it is on another stack. Limiting the exceptions ends every loop. */
enum { MAX_STACK_SWITCHES = 32 };

void lc_rule_cache_forget(lc_rule_cache *cache) {
    atomic_fetch_add_explicit(&cache->epoch, 1, memory_order_release);
}

/* A planted return address has no call before it, so the byte before it belongs to some other function. */
static uint64_t address_to_report(const lc_walk_frame *frame) {
    bool planted = frame->rule == LC_RULE_SIGNAL || frame->rule == LC_RULE_CONTEXT_ROOT;
    return planted ? frame->registers.value[LC_RIP] : lc_walk_address(frame);
}

lc_unwind_result lc_unwind(lc_unwind_target *target, const lc_registers *registers, uint64_t *frames,
                           uint32_t capacity) {
    const lc_walk walk = {target, lc_cache_open(target->cache)};
    lc_walk_frame pair[2];
    lc_walk_frame *frame = &pair[0];
    lc_walk_frame *caller = &pair[1];
    frame->registers = *registers;
    frame->interrupted = true;
    frame->rule = lc_walk_rule(&walk, registers->value[LC_RIP], true);

    uint32_t count = 0;
    for (unsigned switches = 0; count < capacity && switches <= MAX_STACK_SWITCHES;) {
        if (target->stack_pointers) target->stack_pointers[count] = frame->registers.value[LC_RSP];
        frames[count++] = address_to_report(frame);
        count = lc_step_while_cached(&walk, frame, frames, count, capacity);
        lc_caller_search search = lc_find_caller(&walk, frame, caller);
        if (search != LC_CALLER_FOUND) return (lc_unwind_result){count, search == LC_CALLER_NONE};
        switches += caller->registers.value[LC_RSP] <= frame->registers.value[LC_RSP];
        lc_walk_frame *spent = frame;
        frame = caller;
        caller = spent;
    }
    return (lc_unwind_result){count, false};
}
