#include "unwind/unwind.h"

#include "arch/arch.h"
#include "unwind/memory.h"

#include LC_ARCH_HEADER(unwind_caller.h)

/* A caller lies above its callee, unless it is on another stack. Limiting the exceptions ends every loop. */
enum { MAX_STACK_SWITCHES = 32 };
enum { FRAMES_OF_LANDING = 2, LONGEST_FALSE_TRAIL = 4, LANDING_BYTES = 16 << 10 };

void lc_rule_cache_forget(lc_rule_cache *cache) {
    atomic_fetch_add_explicit(&cache->epoch, 1, memory_order_release);
}

/* A planted return address has no call before it, so the byte before it belongs to some other function. */
static uint64_t address_to_report(const lc_unwind_frame *frame) {
    bool planted = frame->rule == LC_RULE_SIGNAL || frame->rule == LC_RULE_CONTEXT_ROOT;
    return planted ? frame->registers.value[LC_PC] : lc_unwind_address(frame);
}

/* Moves the frame up to the next copy of its return address. */
static bool move_to_original(lc_unwind_target *target, lc_unwind_frame *frame) {
    uint64_t *value = frame->registers.value, word;
    for (uint64_t at = value[LC_SP]; at - value[LC_SP] < LANDING_BYTES && lc_stack_read(target, at, &word); at += 8) {
        if (word != value[LC_PC]) continue;
        value[LC_SP] = at + 8;
        return true;
    }
    return false;
}

/* `copied` is the number of a frame whose return address may be a copy, or 0. */
static lc_unwind_result walk_stack(lc_unwind_target *target, const lc_registers *registers, uint64_t *frames,
                                   uint32_t capacity, uint32_t copied) {
    lc_unwinder walk = {.target = target, .cache = lc_cache_open(target->cache)};
    lc_unwind_frame pair[2];
    lc_unwind_frame *frame = &pair[0];
    lc_unwind_frame *caller = &pair[1];
    frame->registers = *registers;
    frame->interrupted = true;
    frame->rule = lc_unwind_rule(&walk, registers->value[LC_PC], true);

    uint32_t count = 0;
    for (unsigned switches = 0; count < capacity && switches <= MAX_STACK_SWITCHES;) {
        if (count && count == copied && !move_to_original(target, frame)) break;
        if (target->stack_pointers) target->stack_pointers[count] = frame->registers.value[LC_SP];
        frames[count++] = address_to_report(frame);
        if (count > copied) count = lc_step_while_cached(&walk, frame, frames, count, capacity);
        lc_caller_search search = lc_find_caller(&walk, frame, caller);
        if (search != LC_CALLER_FOUND) return (lc_unwind_result){count, search == LC_CALLER_NONE};
        switches += caller->registers.value[LC_SP] <= frame->registers.value[LC_SP];
        lc_unwind_frame *spent = frame;
        frame = caller;
        caller = spent;
    }
    return (lc_unwind_result){count, false};
}

/* To land an exception, libgcc copies the catching frame's return address over its own, and only later moves the stack
   pointer. A walk that ends within a few frames may have met that. */
lc_unwind_result lc_unwind(lc_unwind_target *target, const lc_registers *registers, uint64_t *frames,
                           uint32_t capacity) {
    lc_unwind_result result = walk_stack(target, registers, frames, capacity, 0);
    if (result.complete || result.count < 2 || result.count > FRAMES_OF_LANDING + LONGEST_FALSE_TRAIL) return result;
    for (uint32_t copied = 1; copied <= FRAMES_OF_LANDING; copied++)
        if ((result = walk_stack(target, registers, frames, capacity, copied)).complete) return result;
    return walk_stack(target, registers, frames, capacity, 0);
}
